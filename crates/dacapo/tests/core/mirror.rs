//! Mirrors, against a plain model that reads the whole world each time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dacapo::data::{DeltaSender, Replica};
use dacapo::mirror::{Change, Mirror};
use dacapo::prelude::*;
use dacapo::{Inactive, QueryFilter, ReadOnlyQueryData, Snapshot, Up};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Place(u32);

#[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
#[component(tracked)]
struct Label(String);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(sparse)]
struct Flag(u32);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Hidden;

#[derive(Component)]
#[component(transient)]
struct Tint(u32);

/// Different for each spawn, in any branch of history.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Serial(u32);

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Place>("place").component::<Label>("label").component::<Flag>("flag");
    registry.component::<Hidden>("hidden").component::<Serial>("serial").component::<Inactive>("inactive");
    registry
}

/// Each match, with its serial number and its value.
type Plain = BTreeMap<Entity, (u32, u32)>;

/// A mirror, and a scene that is built from its changes alone.
struct Checked {
    mirror: Mirror<u32>,
    read: Box<dyn Fn(&World) -> Plain>,
    scene: Plain,
    /// Whether there was a load since the last look. It replaces even the things that it brings back.
    loaded: bool,
}

impl Checked {
    fn new<D: ReadOnlyQueryData + 'static, F: QueryFilter + 'static>(
        value: impl Fn(D::ReadOnlyItem<'_>) -> u32 + Copy + Send + Sync + 'static,
    ) -> Self {
        let read = move |world: &World| {
            let matches = world.query_ref::<D, F>();
            let entry = |entity| Some((entity, (world.get::<Serial>(entity)?.0, value(matches.get(entity)?))));
            world.entities().filter_map(entry).collect()
        };
        Self { mirror: Mirror::new::<D, F>(value), read: Box::new(read), scene: Plain::new(), loaded: false }
    }

    /// Counts the changes of each kind in `seen`.
    fn look(&mut self, world: &mut World, seen: &mut [usize; 4]) {
        let (truth, mut last) = ((self.read)(world), 0);
        for (entity, change) in self.mirror.update(world) {
            assert!(std::mem::replace(&mut last, entity.index()) <= entity.index());
            let before = self.scene.remove(&entity);
            let (kind, old, new) = match change {
                Change::Appeared(&new) => (0, None, Some((truth[&entity].0, new))),
                Change::Changed { old, new, .. } => {
                    assert_ne!(old, new);
                    (1, Some(*old), Some((before.unwrap().0, *new)))
                }
                Change::Replaced { old, new, .. } => {
                    assert!(self.loaded || before.unwrap().0 != truth[&entity].0, "{entity} is the same thing");
                    (2, Some(*old), Some((truth[&entity].0, *new)))
                }
                Change::Vanished(&old) => (3, Some(old), None),
                _ => unreachable!(),
            };
            assert_eq!(old, before.map(|before| before.1));
            self.scene.extend(new.map(|new| (entity, new)));
            seen[kind] += 1;
        }
        assert_eq!(self.scene, truth);
        assert_eq!(self.mirror.iter().count(), truth.len());
        assert!(truth.iter().all(|(&entity, held)| self.mirror.get(entity) == Some(&held.1)));
    }
}

fn mirrors() -> Vec<Checked> {
    vec![
        Checked::new::<&Place, ()>(|place| place.0 / 2),
        Checked::new::<(&Place, Option<&Label>, Has<Flag>), Without<Hidden>>(|(place, label, flag)| {
            place.0 * 100 + label.map_or(0, |label| label.0.len() as u32 * 2) + u32::from(flag)
        }),
        Checked::new::<(IncludeDisabled<&Flag>, Has<Inactive>), ()>(|(flag, off)| flag.0 * 2 + u32::from(off)),
        Checked::new::<(), Or<(With<Label>, With<Flag>)>>(|()| 0),
        Checked::new::<&ChildOf, ()>(|parent| parent.0.index()),
        Checked::new::<Up<ChildOf, &Place, Without<Hidden>>, ()>(|place| place.0),
        Checked::new::<(&Place, &Tint), ()>(|(place, tint)| place.0 + tint.0),
    ]
}

/// One random edit. Those that the world refuses change nothing.
fn edit(world: &mut World, rng: &mut Rng, serial: &mut u32) {
    let (all, value, on) = (Vec::from_iter(world.entities()), rng.u32(..6), rng.bool());
    let [entity, other] = [(); 2].map(|()| rng.choice(&all).copied().unwrap_or(Entity::PLACEHOLDER));
    match rng.u32(..18) {
        0..=3 => {
            *serial += 1;
            world.spawn((Serial(*serial), Place(value)));
        }
        4 | 5 => _ = world.despawn(entity),
        6 | 7 => world.get_mut(entity).into_iter().for_each(|place| *place = Place(value)),
        8 if on => _ = world.insert(entity, Label("x".repeat(value as usize))),
        8 => _ = world.remove::<Label>(entity),
        9 if on => _ = world.insert(entity, Flag(value)),
        9 => _ = world.remove::<Flag>(entity),
        10 if on => _ = world.insert(entity, Hidden),
        10 => _ = world.remove::<Hidden>(entity),
        11 if on => _ = world.insert(entity, ChildOf(other)),
        11 => _ = world.remove::<ChildOf>(entity),
        12 if on => _ = (world.disable::<Place>(entity), world.disable::<Flag>(other)),
        12 => _ = (world.enable::<Place>(entity), world.enable::<Flag>(other)),
        13 if on => _ = world.disable_tree(entity),
        13 => _ = world.enable_tree(entity),
        14 => _ = world.insert(entity, Tint(value)),
        15 if on => _ = world.disable::<Hidden>(entity),
        15 => _ = world.disable::<Label>(entity),
        16 => world.query_filtered::<&mut Place, With<Label>>().for_each(|place| place.0 += value),
        _ => Schedule::new().run(world, 1.0).unwrap(),
    }
}

#[test]
fn a_scene_built_from_the_changes_equals_the_world_through_edits_restores_loads_and_deltas() {
    let (registry, mut seen) = (registry(), [0; 4]);
    for seed in 0..12 {
        let (mut rng, mut world, mut serial) = (Rng::with_seed(seed), World::new(), 1000);
        world.spawn_batch((0..[0, 10, 150][seed as usize % 3]).map(|number| (Serial(number), Place(number))));
        let (mut checked, mut kept, mut saves) = (mirrors(), Vec::<(Snapshot, u64)>::new(), Vec::<Vec<u8>>::new());
        let (mut client, mut remote) = (World::new(), mirrors());
        let (mut sender, mut replica) = (DeltaSender::new(&registry), Replica::new());
        for _ in 0..300 {
            match rng.u32(..24) {
                0 | 1 => kept.push((world.snapshot().unwrap(), registry.checksum(&mut world).unwrap())),
                2 | 3 if !kept.is_empty() => {
                    let (snapshot, checksum) = &kept[rng.usize(kept.len().saturating_sub(3)..kept.len())];
                    world.restore(snapshot).unwrap();
                    assert_eq!(registry.checksum(&mut world).unwrap(), *checksum);
                }
                4 if seed % 2 == 0 && rng.bool() => saves.push(registry.save_bytes(&world).unwrap()),
                4 if !saves.is_empty() => {
                    registry.load_bytes(&mut world, rng.choice(&saves).unwrap()).unwrap();
                    checked.iter_mut().for_each(|it| it.loaded = true);
                }
                5 if rng.u32(..4) == 0 => world.shrink_to_fit(),
                6 if seed % 4 == 1 => {
                    // The client keeps its own serial numbers, since a delta reuses a local entity for a replaced one.
                    let now = world.snapshot().unwrap();
                    replica.apply(&registry, &mut client, &sender.delta(&world, &now).unwrap()).unwrap();
                    sender.acknowledge(replica.receipt());
                    client.query::<(&mut Serial, Has<Inactive>)>().for_each(|(serial, _)| serial.0 = 0);
                    remote.iter_mut().for_each(|it| it.look(&mut client, &mut seen));
                }
                _ => edit(&mut world, &mut rng, &mut serial),
            }
            checked.iter_mut().filter(|_| rng.u32(..6) == 0).for_each(|it| it.look(&mut world, &mut seen));
        }
    }
    assert!(seen.iter().all(|&count| count > 100), "{seen:?}");
}

#[test]
fn an_id_that_a_rollback_gives_to_another_spawn_is_replaced_even_if_the_value_is_equal() {
    let (mut world, mut mirror) = (World::new(), Mirror::new::<&Place, ()>(|place| place.0));
    world.spawn(Place(1));
    let before = world.snapshot().unwrap();
    let arrow = world.spawn(Place(5));
    assert_eq!(mirror.update(&mut world).count(), 2);
    world.restore(&before).unwrap();
    assert_eq!(world.spawn(Place(5)), arrow);
    let changes = Vec::from_iter(mirror.update(&mut world));
    assert!(matches!(changes[..], [(id, Change::Replaced { old: 5, new: 5, .. })] if id == arrow));

    let mut other = World::new();
    let first = other.spawn(Place(2));
    let (ids, changes): (Vec<_>, Vec<_>) = mirror.update(&mut other).unzip();
    assert_eq!(ids, [first, arrow]);
    assert!(matches!(changes[..], [Change::Replaced { old: 1, new: 2, .. }, Change::Vanished(5)]));
}

#[test]
fn only_the_entities_that_were_written_or_restored_are_read() {
    let (mut world, reads) = (World::new(), Arc::new(AtomicUsize::new(0)));
    let counter = reads.clone();
    let mut mirror = Mirror::new::<&Place, With<Serial>>(move |place| (counter.fetch_add(1, Relaxed), place.0).1);
    let mut look = |world: &mut World| (mirror.update(world).count(), reads.swap(0, Relaxed));
    let all = world.spawn_batch((0..10_000).map(|number| (Serial(number), Place(number))));
    let start = world.snapshot().unwrap();
    assert_eq!(look(&mut world), (10_000, 10_000));

    world.query::<&mut Serial>().for_each(|serial| serial.0 += 1);
    assert_eq!(look(&mut world), (0, 0));
    all.iter().step_by(1000).for_each(|&entity| world.require_mut::<Place>(entity).unwrap().0 += 1);
    assert_eq!(look(&mut world), (10, 10));
    world.restore(&start).unwrap();
    assert_eq!(look(&mut world), (10, 10));
    world.despawn(all[7]).unwrap();
    // The table's last entity has moved into the gap, which touches at most its block.
    assert!(matches!(look(&mut world), (1, 1..=64)));
}

#[test]
fn a_look_is_no_edit_and_needs_no_clone() {
    #[derive(Component)]
    #[component(no_clone)]
    struct Socket(u32);

    let (mut world, mut history, rules) = (World::new(), History::new(9), Schedule::new());
    let (entity, mut places) = (world.spawn(Place(0)), Mirror::new::<&Place, ()>(|place| place.0));
    for _ in 0..3 {
        rules.run(&mut world, 1.0).unwrap();
        _ = places.update(&mut world);
        history.record(&mut world).unwrap();
    }
    history.rerun(&mut world, &rules, 1).unwrap();

    let mut sockets = Mirror::new::<&Socket, ()>(|socket| socket.0);
    world.insert(entity, (Socket(1), Place(1))).unwrap();
    assert_eq!((places.update(&mut world).count(), sockets.update(&mut world).count()), (1, 1));
    world.require_mut::<Socket>(entity).unwrap().0 = 2;
    let changes = Vec::from_iter(sockets.update(&mut world));
    assert!(matches!(changes[..], [(id, Change::Changed { old: 1, new: 2, .. })] if id == entity));
}

#[test]
fn no_change_is_lost_to_a_panic_in_the_value() {
    let mut mirror = Mirror::new::<&Place, ()>(|place| 6 / place.0);
    let mut world = World::new();
    _ = mirror.update(&mut world);
    let [good, bad] = [1, 0].map(|number| world.spawn(Place(number)));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| mirror.update(&mut world).count())).is_err());
    world.despawn(bad).unwrap();
    assert!(mirror.update(&mut world).eq([(good, Change::Appeared(&6))]));
}

#[test]
#[should_panic = "cannot have `Changed`"]
fn a_change_filter_is_refused() {
    Mirror::new::<(), Changed<Label>>(|()| ());
}
