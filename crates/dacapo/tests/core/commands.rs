//! Commands whose entities come and go before they are applied.

use dacapo::prelude::*;
use dacapo::{Error, ErrorKind};

use crate::support::*;

#[test]
fn commands_for_a_despawned_entity_do_nothing_to_the_slots_next_occupant() {
    let mut world = World::new();
    let doomed = world.spawn(A(1));
    let system = |mut commands: Commands| {
        commands.despawn(doomed);
        commands.queue(|world| _ = world.spawn(A(2)));
        commands.insert(doomed, Owned(Token::new(0)));
        commands.disable::<A>(doomed);
        commands.remove::<A>(doomed);
        commands.despawn(doomed);
    };
    world.run(system).unwrap();
    assert_eq!(Token::live(), 0);
    let next = world.query_filtered::<Entity, With<A>>().single().unwrap();
    assert_eq!(format!("{:?}", world.entity(next).unwrap()), "0v2: A");
}

#[test]
fn a_promised_id_is_the_one_spawned_whatever_else_is_spawned_first() {
    let mut world = World::new();
    let old = world.spawn_batch((0..2).map(A));
    old.iter().for_each(|&entity| world.despawn(entity).unwrap());
    let system = |mut commands: Commands| {
        commands.queue(|world| _ = world.spawn(B(0)));
        Result::<_>::Ok([0, 1, 2].map(|value| commands.spawn(A(value))))
    };
    let promised = world.run(system).unwrap();
    assert_eq!(promised.map(|entity| world.get::<A>(entity).unwrap().0), [0, 1, 2]);
    assert_eq!(world.len(), 4);
}

#[test]
fn a_failing_systems_commands_are_dropped_once_and_its_ids_never_used() {
    let (mut world, mut promised) = (World::new(), Entity::PLACEHOLDER);
    let outcome = world.run(|mut commands: Commands| -> Result {
        promised = commands.spawn(Owned(Token::new(0)));
        commands.insert(promised, SparseOwned(Token::new(0)));
        Err(Error::other("no ammunition"))
    });
    assert_error(outcome, ErrorKind::Other, &["failed: no ammunition"]);
    assert_eq!((world.len(), Token::live()), (0, 0));
    assert_ne!(world.spawn(()), promised);
}

#[test]
fn over_aligned_payloads_stay_aligned_as_the_queue_grows() {
    thread_local!(static DROPS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    macro_rules! aligned {
        ($name:ident, $align:literal, $size:literal) => {
            #[derive(Component, Clone)]
            #[repr(align($align))]
            struct $name([u8; $size]);

            impl Drop for $name {
                fn drop(&mut self) {
                    assert!(std::hint::black_box(std::ptr::from_mut(self)).is_aligned() && self.0 == [7; $size]);
                    DROPS.set(DROPS.get() + 1);
                }
            }
        };
    }
    aligned!(Empty, 32, 0);
    aligned!(Wide, 256, 3);

    // Dropped where they lie in the queue, and then where they lie in their columns.
    for fail in [true, false] {
        let outcome = World::new().run(|mut commands: Commands| {
            for value in 0..100 {
                commands.spawn(A(value));
                commands.spawn(Empty([]));
                commands.spawn(Wide([7; 3]));
            }
            if fail { Err("dropped") } else { Ok(()) }
        });
        assert_eq!((outcome.is_err(), DROPS.take()), (fail, 200));
    }
}

#[test]
fn a_refused_command_fails_the_system_once_the_rest_are_applied() {
    let mut world = World::new();
    let entity = world.spawn(());
    let outcome = world.run(|mut commands: Commands| {
        commands.insert(entity, ChildOf(entity));
        commands.insert(entity, A(1));
    });
    assert_error(outcome, ErrorKind::Cycle, &["own ancestor"]);
    assert!(world.has::<A>(entity));
}
