//! The pages of the manual, so that `cargo test` compiles and runs their examples. Keep the list sorted.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../../", $path))]
        mod $name {}
    )*};
}

pages! {
    coming_from: "docs/coming-from.md",
    outside_state: "docs/outside-state.md",
    readme: "README.md",
}
