//! Each script is run again and again, with a panic in a different call of the user's code each time.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use dacapo::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

thread_local! {
    /// How many more calls go by before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
    static NEXT: Cell<u64> = const { Cell::new(0) };
    static ALIVE: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) };
    /// Uses of a value that is dead or misaligned. A panic would be taken for the fuse's.
    static MISUSES: Cell<u32> = const { Cell::new(0) };
}

fn burn() {
    if !std::thread::panicking() && FUSE.replace(FUSE.get().and_then(|left| left.checked_sub(1))) == Some(0) {
        resume_unwind(Box::new("the fuse"));
    }
}

#[derive(Debug)]
#[repr(align(128))]
struct Probe(u64);

impl Probe {
    fn new() -> Self {
        let id = NEXT.replace(NEXT.get() + 1);
        ALIVE.with_borrow_mut(|alive| alive.insert(id));
        Self(id)
    }

    fn check(&self) {
        let sound = std::ptr::from_ref(self).is_aligned() && ALIVE.with_borrow(|alive| alive.contains(&self.0));
        MISUSES.set(MISUSES.get() + u32::from(!sound));
    }

    fn call(&self) {
        self.check();
        burn();
    }
}

impl Clone for Probe {
    fn clone(&self) -> Self {
        self.call();
        Self::new()
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        self.check();
        ALIVE.with_borrow_mut(|alive| alive.remove(&self.0));
        burn();
    }
}

impl PartialEq for Probe {
    fn eq(&self, other: &Self) -> bool {
        other.check();
        self.call();
        true
    }
}

impl Eq for Probe {}

impl Hash for Probe {
    fn hash<H: Hasher>(&self, _: &mut H) {
        self.call();
    }
}

impl Serialize for Probe {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.call();
        serializer.serialize_u8(0)
    }
}

impl<'de> Deserialize<'de> for Probe {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        burn();
        u8::deserialize(deserializer).map(|_| Self::new())
    }
}

#[derive(Component, Resource, Event, Clone, Serialize, Deserialize)]
struct Dense(Probe);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Second(Probe);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Sparse(Probe);

#[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
#[component(tracked)]
struct Tracked(Probe);

#[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(indexed)]
struct Indexed(Probe);

#[derive(Component)]
#[component(transient)]
struct Transient(Probe);

#[derive(Component)]
#[component(derived)]
struct Derived(Probe);

#[derive(Component, Clone, Serialize, Deserialize)]
#[repr(align(64))]
struct Empty;

#[derive(Bundle)]
struct All(Dense, Sparse, Tracked, Indexed, Transient, Derived, Empty);

fn all() -> All {
    let new = Probe::new;
    All(Dense(new()), Sparse(new()), Tracked(new()), Indexed(new()), Transient(new()), Derived(new()), Empty)
}

fn inspect(world: &mut World) {
    let mut rows = 0;
    world.query::<(Entity, Option<&Dense>, Option<&Tracked>, Option<&Empty>)>().for_each(
        |(_, dense, tracked, empty)| {
            dense.into_iter().for_each(|it| it.0.check());
            tracked.into_iter().for_each(|it| it.0.check());
            assert!(empty.is_none_or(|it| std::ptr::from_ref(it).is_aligned()));
            rows += 1;
        },
    );
    assert_eq!(rows, world.len());
    world.query::<&Second>().for_each(|it| it.0.check());
    world.get_resource::<Dense>().into_iter().for_each(|it| it.0.check());
    let mut owners = Vec::new();
    world.query::<(Entity, &Sparse)>().for_each(|(entity, it)| owners.push((entity, it.0.check())));
    world.query::<(Entity, &Indexed)>().for_each(|(entity, it)| owners.push((entity, it.0.check())));
    world.query::<(Entity, &Transient)>().for_each(|(entity, it)| owners.push((entity, it.0.check())));
    world.query::<(Entity, &Derived)>().for_each(|(entity, it)| owners.push((entity, it.0.check())));
    assert!(owners.iter().all(|&(entity, ())| world.contains(entity)));
}

/// Runs steps on one world. It goes on after a panic, so that whatever that left behind is used.
fn stepper() -> impl FnMut(&mut dyn FnMut(&mut World, Entity)) {
    let mut world = World::new();
    move |step| {
        let last = world.entities().last().unwrap_or(Entity::PLACEHOLDER);
        let stray = catch_unwind(AssertUnwindSafe(|| step(&mut world, last))).is_err() && FUSE.get().is_some();
        assert!(!stray, "a step failed before the fuse had burnt");
        inspect(&mut world);
    }
}

fn changes_and_snapshots() {
    let (mut step, mut snapshots) = (stepper(), Vec::new());
    step(&mut |world, _| _ = world.spawn_batch((0..3).map(|_| (Dense(Probe::new().clone()), Empty))));
    step(&mut |world, _| _ = world.spawn(all()));
    step(&mut |world, _| _ = world.insert_resource(Dense(Probe::new())));
    step(&mut |world, _| snapshots.extend(world.snapshot()));
    step(&mut |world, _| {
        world.on_remove(|it: &Sparse, hook| _ = hook.commands().spawn(Dense(it.0.clone())));
        world.on_add(|it: &Tracked, hook| hook.send(Dense(it.0.clone())));
    });
    step(&mut |world, last| _ = world.insert(last, all()));
    step(&mut |world, last| _ = world.try_spawn((all(), ChildOf(last))));
    step(&mut |world, last| _ = world.clone_tree(last));
    step(&mut |world, last| {
        _ = world.run(|mut commands: Commands| {
            commands.remove::<Tracked>(last);
            commands.spawn(all());
            commands.despawn(last);
            commands.insert(last, all());
        });
    });
    step(&mut |world, _| snapshots.extend(world.snapshot()));
    step(&mut |world, _| snapshots.iter().for_each(|snapshot| world.restore(snapshot).unwrap()));
    step(&mut |world, _| inspect(&mut world.fork().unwrap()));
    step(&mut |world, _| world.clear());
    step(&mut |world, _| snapshots.drain(..).for_each(|snapshot| world.restore(&snapshot).unwrap()));
    step(&mut |world, _| *world = World::new());
}

/// With no hooks and no relations, most of these changes take the storage's short ways.
fn short_ways() {
    let (mut step, new) = (stepper(), Probe::new);
    step(&mut |world, _| _ = world.spawn((Dense(new()), Second(new()), Empty)));
    step(&mut |world, _| _ = world.try_spawn((Dense(new()), Second(new()), Dense(new()))));
    step(&mut |world, _| _ = world.spawn((Second(new()), Dense(new()))));
    for _ in 0..2 {
        step(&mut |world, last| _ = world.insert(last, Sparse(new())));
        step(&mut |world, last| _ = world.insert(last, Sparse(new())));
        step(&mut |world, last| _ = world.remove::<Sparse>(last));
    }
    step(&mut |world, _| _ = world.spawn(Empty));
    step(&mut |world, last| _ = world.insert(last, Sparse(new())));
    step(&mut |world, last| {
        _ = world.despawn(last);
        _ = world.insert(last, Sparse(new()));
    });
    step(&mut |world, last| _ = world.despawn(last));
    step(&mut |world, _| _ = world.run(|mut commands: Commands| _ = commands.spawn((Dense(new()), Empty))));
    for hint in [0, 2, 100] {
        let bundles = || (0..5).map(|_| (Dense(new().clone()), Second(new()), Empty));
        step(&mut |world, _| _ = world.spawn_batch(Boasting(bundles(), hint)));
    }
    step(&mut |world, _| *world = World::new());
}

/// An iterator that claims a length, whatever it has.
struct Boasting<I>(I, usize);

impl<I: Iterator> Iterator for Boasting<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        burn();
        (self.1, Some(self.1))
    }
}

#[cfg(feature = "serde")]
fn files_and_deltas() {
    use dacapo::data::{DeltaSender, Replica};

    const SCENE: &str = r#"{
        "version": 1,
        "prefabs": { "plain": { "components": { "dense": 0, "second": 0, "empty": null } } },
        "entities": [{ "prefab": "plain", "components": { "sparse": 0, "tracked": 0, "indexed": 0 } }],
        "resources": { "single": 0 }
    }"#;
    let mut registry = Registry::new();
    registry.component::<Dense>("dense").component::<Second>("second").component::<Empty>("empty");
    registry.component::<Sparse>("sparse").component::<Tracked>("tracked").component::<Indexed>("indexed");
    registry.resource::<Dense>("single").event::<Dense>("sent");
    let (mut step, mut saves, mut snapshots) = (stepper(), Vec::new(), Vec::new());
    step(&mut |world, _| {
        let scene = registry.parse_scene("probes.json", SCENE).unwrap();
        world.spawn_scene(&scene).unwrap();
        world.spawn_prefab_batch(&scene.prefab("plain").unwrap(), 2).unwrap();
    });
    // The sweep gives the first tracked row a kept copy, which the second then lacks.
    step(&mut |world, _| _ = world.run(|| {}));
    step(&mut |world, _| _ = world.spawn(all()));
    step(&mut |world, _| world.send(Dense(Probe::new())));
    step(&mut |world, _| snapshots.extend(world.snapshot()));
    step(&mut |world, _| saves.push(registry.save_bytes(world).unwrap()));
    step(&mut |world, last| _ = world.despawn(last));
    step(&mut |world, _| saves.iter().for_each(|save| registry.load_bytes(world, save).unwrap()));
    step(&mut |world, _| snapshots.drain(..).for_each(|snapshot| world.restore(&snapshot).unwrap()));
    let (mut client, mut sender, mut replica) = (stepper(), DeltaSender::new(&registry), Replica::new());
    for _ in 0..2 {
        let mut deltas = Vec::new();
        step(&mut |world, _| {
            let now = world.snapshot().unwrap();
            deltas.push(sender.delta(world, &now).unwrap());
        });
        client(&mut |world, _| deltas.iter().for_each(|delta| _ = replica.apply(&registry, world, delta).unwrap()));
    }
    client(&mut |world, _| *world = World::new());
    step(&mut |world, _| {
        // The sender holds a snapshot, and so values.
        drop(std::mem::replace(&mut sender, DeltaSender::new(&registry)));
        *world = World::new();
    });
    step(&mut |world, _| *world = World::new());
}

/// Runs a script once for each of its calls of user code, of which there are at least `calls`.
fn panic_everywhere(script: fn(), calls: u32) {
    for fuse in 0.. {
        FUSE.set(Some(fuse));
        script();
        assert_eq!(MISUSES.get(), 0, "with a panic in call {fuse}");
        if FUSE.take().is_some() {
            assert!(fuse >= calls, "the script makes only {fuse} calls");
            assert_eq!(ALIVE.take(), BTreeSet::new(), "leaked without a panic");
            return;
        }
        ALIVE.take();
    }
}

#[test]
fn a_panic_in_any_call_of_user_code_drops_nothing_twice_and_leaves_a_usable_world() {
    panic_everywhere(changes_and_snapshots, 200);
}

#[test]
fn a_panic_or_a_false_length_on_the_short_ways_drops_nothing_twice() {
    panic_everywhere(short_ways, 60);
}

#[test]
#[cfg(feature = "serde")]
fn a_panic_in_a_scene_a_save_or_a_delta_drops_nothing_twice() {
    panic_everywhere(files_and_deltas, 200);
}
