//! The program in the manual cannot compile without the guide's, so it is compiled as an example.

/// The Rust blocks of a page.
fn blocks(page: &str) -> Vec<String> {
    let page = std::fs::read_to_string(format!("{}/../../docs/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let code = |block: &str| block.split("```").next().unwrap().split_once('\n').unwrap().1.to_owned();
    page.split("```rust").skip(1).map(code).collect()
}

/// The code alone, however it is laid out.
fn tokens(code: &str) -> String {
    let code = code.lines().filter(|line| !line.starts_with("//!"));
    code.flat_map(str::chars).filter(|&letter| !letter.is_whitespace() && letter != ',').collect()
}

#[test]
fn the_example_is_the_guides_game_with_the_manuals_main() {
    let guide: String = blocks("guide.md").into_iter().filter(|block| !block.starts_with("fn cheer")).collect();
    let program = guide.split("fn main").next().unwrap().to_owned() + &blocks("multiplayer.md")[0];
    assert_eq!(tokens(&program), tokens(include_str!("../../examples/catch_online.rs")));
}
