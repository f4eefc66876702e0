//! Small inputs that ask for more than a world can hold.

use std::cell::Cell;

use dacapo::data::{DataError, DataErrorKind, Scene};
use dacapo::prelude::*;
use dacapo::{ErrorKind, HeapSize};
use serde::{Deserialize, Serialize};

/// This has 4 kB that the scene does not spell out, and each of the next three has 32 kB.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Inline {
    cells: [[u128; 32]; 8],
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct OnHeap {
    cells: Vec<u64>,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct FieldDefault {
    #[serde(default = "cells")]
    cells: Vec<u64>,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Skipped {
    #[serde(skip, default = "cells")]
    cells: Vec<u64>,
}

fn cells() -> Vec<u64> {
    vec![0; 4096]
}

impl Default for OnHeap {
    fn default() -> Self {
        Self { cells: cells() }
    }
}

impl HeapSize for Skipped {
    fn heap_size(&self) -> usize {
        size_of_val(&*self.cells)
    }
}

/// A scene in which prefab `pN` has 10^N leaves with these components.
fn parse(components: &str, entities: &str) -> Result<Scene, DataError> {
    let mut registry = Registry::new();
    registry.component::<Inline>("inline").component::<OnHeap>("on_heap");
    registry.component::<FieldDefault>("field_default").component::<Skipped>("skipped");
    let tenfold = |below| format!(r#"{{ "prefab": "p{below}" }},"#).repeat(10);
    let above: String = (1..=6).map(|at| format!(r#""p{at}": {{ "children": [{}] }},"#, tenfold(at - 1))).collect();
    let prefabs = format!(r#"{{ {above} "p0": {{ "components": {{ {components} }} }} }}"#);
    registry.parse_scene("test.json", format!(r#"{{ "version": 1, "prefabs": {prefabs}, "entities": [{entities}] }}"#))
}

#[test]
fn a_million_instances_of_a_large_default_are_refused() {
    let assert_refused = |error: DataError, parts: [&str; 2]| {
        let message = error.to_string();
        assert_eq!(error.kind(), DataErrorKind::Limit);
        assert!(parts.iter().chain(&["test.json:", "1024 MiB"]).all(|part| message.contains(part)), "{message}");
    };
    for name in ["inline", "on_heap", "field_default", "skipped"] {
        assert_refused(parse(&format!(r#""{name}": {{}}"#), r#"{ "prefab": "p6" }"#).unwrap_err(), ["the scene", name]);
    }
    assert_refused(parse(r#""inline": {}"#, "").unwrap().prefab("p6").unwrap_err(), ["prefab `p6`", "inline"]);
}

#[test]
fn only_the_values_that_instances_end_up_with_count() {
    assert_eq!(parse(r#""inline": {}"#, r#"{ "prefab": "p4" }"#).unwrap().len(), 11_111);
    let emptied = parse(r#""on_heap": { "cells": [] }"#, &r#"{ "prefab": "p4" },"#.repeat(4));
    assert_eq!(emptied.unwrap().len(), 44_444);
}

#[test]
fn a_batch_that_no_world_could_hold_is_an_error_and_changes_nothing() {
    let (scene, mut world) = (parse(r#""on_heap": {}"#, "").unwrap(), World::new());
    let too_many = [("p0", usize::MAX), ("p0", 1 << 31), ("p1", usize::MAX), ("p1", 1 << 28)];
    for (name, count) in too_many {
        let prefab = scene.prefab(name).unwrap();
        let errors = [
            world.spawn_prefab_batch(&prefab, count).unwrap_err(),
            world.spawn_prefab_batch_with(&prefab, count, |_, _| {}).unwrap_err(),
            world
                .run(|mut commands: Commands| assert_eq!(commands.spawn_prefab_batch(&prefab, count), []))
                .unwrap_err(),
        ];
        for error in errors {
            assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
            assert!(error.to_string().contains(&format!("{count} instances of prefab `{name}`")), "{error}");
        }
    }
    assert_eq!(world.spawn(()), World::new().spawn(()));
}

thread_local! {
    /// How many [`Megabyte`]s exist, and the most that have.
    static ALIVE: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

/// Stands for a mebibyte that the scene does not spell out.
struct Megabyte;

impl Default for Megabyte {
    fn default() -> Self {
        ALIVE.with(|alive| alive.update(|(now, most)| (now + 1, most.max(now + 1))));
        Self
    }
}

impl Clone for Megabyte {
    fn clone(&self) -> Self {
        Default::default()
    }
}

impl Drop for Megabyte {
    fn drop(&mut self) {
        ALIVE.with(|alive| alive.update(|(now, most)| (now - 1, most)));
    }
}

macro_rules! big {
    ($($name:ident: $beyond:expr,)*) => {$(
        #[derive(Component, Clone, Serialize, Deserialize)]
        struct $name {
            number: usize,
            #[serde(skip)]
            _memory: Megabyte,
        }

        impl HeapSize for $name {
            fn heap_size(&self) -> usize {
                1 << 20
            }

            fn heap_size_beyond(&self, _: &Self) -> usize {
                $beyond
            }
        }
    )*};
}

big! {
    Big: 1 << 20,
    SharedByClones: 0,
}

/// Reads `count` instances of a prefab with a `base`. Each has these components, with its number for `N`. Also returns the
/// most mebibytes that were held on the way.
fn overriding(base: &str, own: &str, count: usize) -> (Result<Scene, DataError>, usize) {
    let mut registry = Registry::new();
    registry.component::<Big>("big").component::<SharedByClones>("shared").component::<OnHeap>("on_heap");
    let entity =
        |at: usize| format!(r#"{{ "prefab": "p", "components": {{ {} }} }},"#, own.replace('N', &at.to_string()));
    let prefabs = format!(r#"{{ "p": {{ "components": {{ "{base}": {{ "number": 7 }} }} }} }}"#);
    let entities = String::from_iter((0..count).map(entity));
    ALIVE.with(|alive| alive.update(|(now, _)| (now, now)));
    let text = format!(r#"{{ "version": 1, "prefabs": {prefabs}, "entities": [{entities}] }}"#);
    (registry.parse_scene("test.json", text), ALIVE.get().1)
}

#[test]
fn overrides_that_pass_the_limit_are_refused_before_their_memory_is_taken() {
    for name in ["big", "shared"] {
        let (scene, most) = overriding(name, &format!(r#""{name}": {{ "number": N }}"#), 2000);
        assert_eq!(scene.unwrap_err().kind(), DataErrorKind::Limit);
        assert!(most <= 34, "{most} MiB of `{name}`");
    }
}

#[test]
fn overrides_within_the_limit_all_arrive() {
    let mut world = World::new();
    world.spawn_scene(&overriding("big", r#""big": { "number": N }"#, 100).0.unwrap()).unwrap();
    assert!(world.query::<&Big>().iter().map(|big| big.number).eq(0..100));
}

#[test]
fn an_instance_shares_the_values_that_it_does_not_override() {
    let ((scene, most), mut world) = (overriding("big", r#""on_heap": { "cells": [N] }"#, 100), World::new());
    assert!(most <= 2, "{most} MiB");
    world.spawn_scene(&scene.unwrap()).unwrap();
    let values = world.query::<(&Big, &OnHeap)>();
    assert!(values.iter().map(|(big, own)| (big.number, own.cells[0])).eq((0..100).map(|at| (7, at))));
}
