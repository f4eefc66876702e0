//! A view sees everything and can change no state.

use dacapo::ErrorKind::NotAllowed;
use dacapo::LocalSystem;
use dacapo::prelude::*;

use crate::support::*;

#[derive(Event, Clone)]
struct Click;

#[test]
fn a_view_that_could_change_the_state_is_refused_before_it_runs() {
    fn refused<M>(system: impl LocalSystem<M, Output = ()>, message: &str) {
        let mut view = View::new().with(|| -> () { unreachable!() }).with(system);
        assert_error(view.run(&mut logged_world()), NotAllowed, &[message, "help:"]);
    }
    refused(|_: Query<&mut A>| {}, "writes A");
    refused(|_: Query<Option<Mut<A>>, Or<(With<Cosmetic>, With<B>)>>| {}, "writes A");
    refused(|_: Query<Toggle<A>>| {}, "writes A");
    refused(|_: ResMut<Log>| {}, "resource Log");
    refused(|_: Commands| {}, "`Commands`");
    refused(|_: EventWriter<Click>| {}, "Click");
    refused(|_: &mut World| {}, "`&mut World`");
}

#[test]
fn view_commands_leave_the_state_alone() {
    let mut world = World::new();
    let ship = world.spawn(A(1));
    let attempts: [fn(&mut ViewCommands, Entity); 5] = [
        |commands, ship| commands.despawn(ship),
        |commands, ship| commands.insert(ship, (Sprite(0), B(0))),
        |commands, ship| commands.remove::<A>(ship),
        |commands, ship| commands.disable::<A>(ship),
        |commands, ship| _ = commands.spawn(ChildOf(ship)),
    ];
    for attempt in attempts {
        let outcome = View::new().with(|mut commands: ViewCommands| attempt(&mut commands, ship)).run(&mut world);
        assert_error(outcome, NotAllowed, &["0v1"]);
    }
    View::new().with(|mut commands: ViewCommands| commands.insert(ship, Sprite(7))).run(&mut world).unwrap();
    assert_eq!(format!("{:?}", world.entity(ship).unwrap()), "0v1: A, Sprite");
}

#[test]
fn cosmetic_entities_are_seen_and_moved_only_by_a_view_and_outlive_a_rewind() {
    let mut world = World::new();
    world.spawn((A(1), Sparse(1)));
    let (before, mut seen) = (world.snapshot().unwrap(), Vec::new());
    let mut view = View::new()
        .with(|mut commands: ViewCommands| _ = commands.spawn((A(10), Sparse(2))))
        .with(|mut sparks: Query<&mut A, With<Cosmetic>>| sparks.for_each(|a| a.0 += 1))
        .with(|all: Query<&A, With<Sparse>>, restored: Restored| {
            seen.push((all.iter().map(|a| a.0).collect::<Vec<_>>(), restored.happened()))
        });
    view.run(&mut world).unwrap();
    world.restore(&before).unwrap();
    (0..2).for_each(|_| view.run(&mut world).unwrap());
    drop(view);
    assert_eq!(seen, [(vec![1, 11], false), (vec![1, 12, 11], true), (vec![1, 13, 12, 11], false)]);

    assert_eq!(world.run(|all: Query<&A>| Result::<_>::Ok(all.count())).unwrap(), 1);
    assert_eq!((world.len(), world.spawn(()).to_string().as_str()), (1, "1v1"));
    assert_error(world.run(|_: Query<&A, With<Cosmetic>>| {}), NotAllowed, &["only a view"]);
    assert_error(world.run(|mut commands: Commands| _ = commands.spawn(Cosmetic)), NotAllowed, &["Cosmetic"]);
}
