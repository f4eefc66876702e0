//! The pages of the manual, so that `cargo test` compiles and runs their examples. Keep the list sorted.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../../", $path))]
        mod $name {}
    )*};
}

pages! {
    coming_from: "docs/coming-from.md",
    determinism: "docs/determinism.md",
    events: "docs/events.md",
    formats: "docs/formats.md",
    outside_state: "docs/outside-state.md",
    queries: "docs/queries.md",
    readme: "README.md",
    relations: "docs/relations.md",
    replication: "docs/replication.md",
    rewinding: "docs/rewinding.md",
    saves: "docs/saves.md",
    scenes: "docs/scenes.md",
    schedules: "docs/schedules.md",
    world: "docs/world.md",
}
