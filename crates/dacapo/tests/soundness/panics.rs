//! One script is run again and again, with a panic in a different call of the user's code each time.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use dacapo::prelude::*;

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

#[derive(Component, Resource, Event, Clone)]
struct Dense(Probe);

#[derive(Component, Clone)]
#[component(sparse)]
struct Sparse(Probe);

#[derive(Component, Clone, PartialEq, Debug)]
#[component(tracked)]
struct Tracked(Probe);

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(indexed)]
struct Indexed(Probe);

#[derive(Component)]
#[component(transient)]
struct Transient(Probe);

#[derive(Component)]
#[component(derived)]
struct Derived(Probe);

#[derive(Component, Clone)]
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
    let mut owners = Vec::new();
    world.query::<(Entity, &Sparse)>().for_each(|(entity, it)| owners.push((entity, it.0.check())));
    world.query::<(Entity, &Indexed)>().for_each(|(entity, it)| owners.push((entity, it.0.check())));
    world.query::<(Entity, &Transient)>().for_each(|(entity, it)| owners.push((entity, it.0.check())));
    world.query::<(Entity, &Derived)>().for_each(|(entity, it)| owners.push((entity, it.0.check())));
    assert!(owners.iter().all(|&(entity, ())| world.contains(entity)));
}

/// Goes on after the panic, so that whatever it left behind is used.
fn script() {
    let (mut world, mut snapshots) = (World::new(), Vec::new());
    let mut step = |step: &mut dyn FnMut(&mut World, Entity)| {
        let last = world.entities().last().unwrap_or(Entity::PLACEHOLDER);
        _ = catch_unwind(AssertUnwindSafe(|| step(&mut world, last)));
        inspect(&mut world);
    };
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

#[test]
fn a_panic_in_any_call_of_user_code_drops_nothing_twice_and_leaves_a_usable_world() {
    for fuse in 0.. {
        FUSE.set(Some(fuse));
        script();
        assert_eq!(MISUSES.get(), 0, "with a panic in call {fuse}");
        if FUSE.take().is_some() {
            assert!(fuse > 200, "the script makes only {fuse} calls");
            assert_eq!(ALIVE.take(), BTreeSet::new(), "leaked without a panic");
            return;
        }
        ALIVE.take();
    }
}
