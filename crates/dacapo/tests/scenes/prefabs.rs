//! Spawning prefabs from code.

use std::panic::{AssertUnwindSafe, catch_unwind};

use dacapo::ErrorKind;
use dacapo::data::Prefab;

use super::*;

fn prefab(name: &str) -> Prefab {
    let text = r#""prefabs": {
        "rock": { "components": { "transform": { "x": 1, "y": 2 }, "turret": {} }, "disabled": ["turret"] },
        "chest": { "components": { "key": "brass" } },
        "tank": {
            "name": "tank",
            "components": { "transform": { "y": 5 }, "turret": { "bullet": "shell" }, "chases": "shell" },
            "children": [{ "name": "shell", "components": { "chases": ".." } }]
        }
    }"#;
    parse(text).unwrap().prefab(name).unwrap()
}

#[track_caller]
fn assert_whole_tank(world: &World, tank: Entity) {
    let shell = world.get::<Turret>(tank).unwrap().bullet.unwrap();
    assert_eq!((world.get(shell), world.get(shell)), (Some(&ChildOf(tank)), Some(&Chases(tank))));
    assert_eq!(world.relations::<Chases>().target(tank), Some(shell));
    assert_eq!(children(world, tank), ["shell"]);
}

#[test]
fn each_instance_refers_to_its_own_children() {
    let mut world = World::new();
    let mut tanks = world.spawn_prefab_batch(&prefab("tank"), 3).unwrap();
    tanks.push(world.spawn_prefab(&prefab("tank"), ()).unwrap());
    assert_eq!(world.len(), 8);
    tanks.into_iter().for_each(|tank| assert_whole_tank(&world, tank));
}

#[test]
fn overrides_replace_and_add_components_before_hooks_see_them() {
    let mut world = World::new();
    world.insert_resource(Score(0));
    world.on_add(|transform: &Transform, hook| hook.resource_mut::<Score>().0 += transform.y as u32);
    let prey = world.spawn(());
    let overrides =
        (Name::new("boss"), Disabled(Transform { x: 0.0, y: 100.0 }), Chases(prey), Health { now: 1, most: 2 });
    let boss = world.spawn_prefab(&prefab("tank"), overrides).unwrap();
    assert_eq!((world.named("boss"), world.named("tank"), world.resource()), (Some(boss), None, &Score(100)));
    assert_eq!(world.get(boss), Some(&Chases(prey)));
    assert!(world.has::<Health>(boss) && world.is_enabled::<Turret>(boss) && !world.is_enabled::<Transform>(boss));
}

#[test]
fn an_init_function_changes_single_fields() {
    let mut world = World::new();
    let init = |index: usize, rock: &mut dacapo::data::Draft| rock.component::<Transform>().x += index as f32;
    let rocks = world.spawn_prefab_batch_with(&prefab("rock"), 3, init).unwrap();
    assert_eq!(world.get(rocks[2]), Some(&Transform { x: 3.0, y: 2.0 }));
    assert_eq!(prefab("rock").get(), Some(&Transform { x: 1.0, y: 2.0 }));
}

#[test]
fn a_batch_equals_spawning_one_by_one() {
    for (name, count) in [("rock", 0), ("rock", 1), ("rock", 200), ("tank", 5), ("chest", 5)] {
        let [mut batched, mut single] = [(); 2].map(|()| {
            let mut world = World::new();
            world.spawn_batch([(); 3]).into_iter().for_each(|entity| world.despawn(entity).unwrap());
            world
        });
        let prefab = prefab(name);
        let roots: Vec<_> = (0..count).map(|_| single.spawn_prefab(&prefab, ()).unwrap()).collect();
        assert_eq!(batched.spawn_prefab_batch(&prefab, count).unwrap(), roots);
        assert_eq!(registry().dump(&batched).unwrap(), registry().dump(&single).unwrap());
    }
}

#[test]
fn a_component_that_cannot_be_cloned_is_read_for_each_instance() {
    let mut world = World::new();
    let chests = world.spawn_prefab_batch(&prefab("chest"), 2).unwrap();
    assert_eq!(world.get(chests[1]), Some(&Key("brass".into())));
}

#[test]
fn commands_know_the_roots_at_once() {
    let (tank, mut world) = (prefab("tank"), World::new());
    let system = move |mut commands: Commands| {
        let garage = commands.spawn(Name::new("garage"));
        let first = commands.spawn_prefab(&tank, ChildOf(garage));
        let second = commands.spawn_prefab_with(&tank, |tank| tank.component::<Transform>().x = 7.0);
        let members = [vec![first, second], commands.spawn_prefab_batch(&tank, 2)].concat();
        commands.insert(garage, Squad { members, ..Squad::default() });
    };
    Schedule::new().with(system).run(&mut world, 0.0).unwrap();
    let garage = world.named("garage").unwrap();
    let members = &world.get::<Squad>(garage).unwrap().members;
    members.iter().for_each(|&tank| assert_whole_tank(&world, tank));
    assert_eq!((world.len(), children(&world, garage)), (9, vec!["tank"]));
    assert_eq!(world.get(members[1]), Some(&Transform { x: 7.0, y: 5.0 }));
}

#[test]
fn a_refused_or_panicking_spawn_changes_nothing_not_even_the_next_id() {
    let (tank, mut world) = (prefab("tank"), World::new());
    let twice = world.spawn_prefab(&tank, (Transform::default(), Transform::default()));
    assert_eq!(twice.unwrap_err().kind(), ErrorKind::DuplicateComponent);
    let orphaned = world.spawn_prefab_batch_with(&tank, 3, |index, tank| {
        if index == 2 {
            tank.insert(ChildOf(Entity::PLACEHOLDER));
        }
    });
    assert_eq!(orphaned.unwrap_err().kind(), ErrorKind::NoSuchEntity);
    let lacking = || world.spawn_prefab_with(&tank, |tank| tank.component::<Health>().now = 1);
    let panic = catch_unwind(AssertUnwindSafe(lacking)).unwrap_err();
    assert_eq!(panic.downcast_ref::<String>().unwrap(), "the prefab has no Health");
    assert!(world.is_empty());
    assert_eq!(world.spawn(()), World::new().spawn(()));
}

#[test]
fn a_refused_command_leaves_no_half_made_instance() {
    let (tank, mut world) = (prefab("tank"), World::new());
    let system =
        move |mut commands: Commands| _ = commands.spawn_prefab(&tank, (Transform::default(), Transform::default()));
    assert_eq!(Schedule::new().with(system).run(&mut world, 0.0).unwrap_err().kind(), ErrorKind::DuplicateComponent);
    assert!(world.is_empty());
    assert!(world.spawn_batch([(); 2]).iter().all(|entity| entity.index() < 2), "the promised slots are free again");
}
