//! Commands and hooks that pull the world from under the call that runs them.

use dacapo::ErrorKind;
use dacapo::prelude::*;

#[derive(Component, Clone, PartialEq, Debug)]
struct Text(String);

#[derive(Component)]
#[component(transient)]
struct Handle(#[expect(dead_code, reason = "it is there to be freed")] Box<u8>);

fn text(text: &str) -> (Text, Handle) {
    (Text(text.into()), Handle(Box::new(0)))
}

fn texts(world: &mut World) -> Vec<String> {
    assert!(world.query_ref::<Entity, With<Handle>>().iter().all(|entity| world.contains(entity)));
    world.query::<&Text>().iter().map(|text| text.0.clone()).collect()
}

#[test]
fn a_spawn_whose_id_was_lost_to_a_restore_is_refused() {
    let mut world = World::new();
    let empty = world.snapshot().unwrap();
    let outcome = world.run(|mut commands: Commands| {
        let empty = empty.clone();
        commands.try_queue(move |world| world.restore(&empty).map(|()| _ = world.spawn(text("usurper"))));
        commands.spawn(text("late"));
    });
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::NoSuchEntity);
    assert_eq!(texts(&mut world), ["usurper"]);
}

#[test]
fn a_snapshot_taken_while_an_id_is_promised_restores_without_its_entity() {
    let (mut world, (send, receive)) = (World::new(), std::sync::mpsc::channel());
    let outcome = world.run(|mut commands: Commands| {
        let send = send.clone();
        commands.queue(move |world| send.send(world.snapshot().unwrap()).unwrap());
        commands.spawn(text("promised"));
    });
    outcome.unwrap();
    let promised = world.entities().next().unwrap();
    world.restore(&receive.recv().unwrap()).unwrap();
    assert!(world.remove::<Handle>(promised).is_err() && world.insert(promised, text("ghost")).is_err());
    assert_ne!(world.spawn(text("next")), promised);
    assert_eq!(texts(&mut world), ["next"]);
}

#[test]
fn a_hook_may_replace_the_world_in_the_middle_of_a_batch() {
    let mut world = World::new();
    world.on_add(|_: &Text, hook| {
        hook.commands().queue(|world| *world = World::new());
    });
    world.spawn_batch(["first", "second", "third"].map(text));
    assert_eq!(texts(&mut world), ["second", "third"]);
}

#[test]
fn a_system_may_replace_the_world_in_the_middle_of_a_tick() {
    let mut world = World::new();
    world.spawn(text("old"));
    let replace = |world: &mut World| {
        *world = World::new();
        world.spawn((Name::new("other table"), text("new")));
    };
    let shout = |mut texts: Query<&mut Text>| texts.for_each(|text| text.0.push('!'));
    Schedule::new().with(shout).with(replace).with(shout).run(&mut world, 0.0).unwrap();
    assert_eq!(texts(&mut world), ["new!"]);
}

#[test]
fn a_snapshot_may_hold_a_snapshot_and_outlive_its_world() {
    #[derive(Component, Clone)]
    struct Keeps(dacapo::Snapshot);

    let mut world = World::new();
    let entity = world.spawn(text("kept"));
    for _ in 0..3 {
        let snapshot = world.snapshot().unwrap();
        world.insert(entity, Keeps(snapshot)).unwrap();
    }
    let mut fork = world.fork().unwrap();
    drop(world);
    let foreign = fork.remove::<Keeps>(entity).unwrap().0;
    assert_eq!(fork.restore(&foreign).unwrap_err().kind(), ErrorKind::WrongWorld);
    assert_eq!(texts(&mut fork), ["kept"]);
}
