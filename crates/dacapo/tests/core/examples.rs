//! The programs that the README and the guide show are the ones in `examples/`, and they run.

/// The code alone, however it is laid out.
fn tokens(code: &str) -> String {
    let code = code.split("#[test]").next().unwrap().lines().filter(|line| !line.starts_with("//!"));
    code.flat_map(str::chars).filter(|&letter| !letter.is_whitespace() && letter != ',').collect()
}

fn assert_shows(page: &str, example: &str) {
    let page = std::fs::read_to_string(format!("{}/../../{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let blocks = page.split("```rust").skip(1).map(|block| block.split("```").next().unwrap());
    assert_eq!(blocks.map(tokens).collect::<String>(), tokens(example));
}

#[test]
fn the_readme_shows_the_first_example() {
    assert_shows("README.md", include_str!("../../examples/first.rs"));
}

#[test]
fn the_guide_shows_the_catch_example() {
    let (main, game) = (include_str!("../../examples/catch.rs"), include_str!("../../examples/catch/game.rs"));
    assert_shows("docs/guide.md", &main.replace(r#"include!("catch/game.rs");"#, game));
}
