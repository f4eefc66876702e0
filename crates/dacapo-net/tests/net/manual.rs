//! The program in the manual cannot compile without the guide's, so it is compiled as an example.

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The code alone, however it is laid out.
fn tokens(code: &str) -> String {
    code.chars().filter(|&letter| !letter.is_whitespace() && letter != ',').collect()
}

#[test]
fn the_example_is_the_guides_game_with_the_manuals_main() {
    let (page, example) = (read("../../docs/multiplayer.md"), read("examples/catch_online.rs"));
    let shown = page.split_once("```rust,ignore").unwrap().1.split_once("```").unwrap().0;
    let (_, main) = example.split_once(r#"include!("../../dacapo/examples/catch/game.rs");"#).unwrap();
    assert_eq!(tokens(shown), tokens(main));
}
