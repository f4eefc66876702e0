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
    edges: "docs/edges.md",
    engines: "docs/engines.md",
    events: "docs/events.md",
    formats: "docs/formats.md",
    joins: "docs/joins.md",
    observers: "docs/observers.md",
    outside_state: "docs/outside-state.md",
    plugins: "docs/plugins.md",
    queries: "docs/queries.md",
    readme: "README.md",
    relations: "docs/relations.md",
    replication: "docs/replication.md",
    rewinding: "docs/rewinding.md",
    saves: "docs/saves.md",
    scenes: "docs/scenes.md",
    schedules: "docs/schedules.md",
    schemas: "docs/schemas.md",
    tuning: "docs/tuning.md",
    world: "docs/world.md",
}
