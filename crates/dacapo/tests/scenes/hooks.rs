//! Hooks that reach for an entity that is still on its way, in a scene, a prefab or a delta.

use dacapo::Hook;
use dacapo::data::{DeltaSender, Replica, Scene};
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Tank {
    turret: Entity,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Turret;

#[derive(Component, Clone, PartialEq, Debug)]
struct Paint(u32);

#[derive(Relation, Clone)]
struct Aims(Entity);

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Tank>("tank").component::<Turret>("turret");
    registry
}

fn scene() -> Scene {
    let text = r#"{
        "version": 1,
        "prefabs": {
            "smoke": { "name": "smoke" },
            "tank": {
                "name": "tank",
                "components": { "tank": { "turret": "./turret" } },
                "children": [{ "name": "flag" }, { "name": "turret", "components": { "turret": {} } }]
            }
        },
        "entities": [{ "prefab": "tank" }]
    }"#;
    registry().parse_scene("tank.json", text).unwrap()
}

const ARRIVALS: [fn(&mut World); 4] = [
    |world| _ = world.spawn_scene(&scene()).unwrap(),
    |world| _ = world.spawn_prefab(&scene().prefab("tank").unwrap(), ()).unwrap(),
    |world| {
        world.run(|mut commands: Commands| _ = commands.spawn_prefab(&scene().prefab("tank").unwrap(), ())).unwrap()
    },
    |world| {
        let mut server = World::new();
        server.spawn_scene(&scene()).unwrap();
        let now = server.snapshot().unwrap();
        let delta = DeltaSender::new(&registry()).delta(&server, &now).unwrap();
        Replica::new().apply(&registry(), world, &delta).unwrap();
    },
];

/// Brings a tank in each way, and gives `check` the world, the tank and its turret.
fn after_each_arrival(hook: fn(Entity, &mut Hook<'_>), check: impl Fn(&World, Entity, Entity)) {
    for arrive in ARRIVALS {
        let mut world = World::new();
        world.on_add(move |tank: &Tank, context| {
            assert!(context.get::<Turret>(tank.turret).is_none(), "a hook runs as soon as its entity is there");
            hook(tank.turret, context);
        });
        arrive(&mut world);
        let tank = world.named("tank").unwrap();
        check(&world, tank, world.get::<Tank>(tank).unwrap().turret);
    }
}

#[test]
fn an_insert_waits_for_its_entity() {
    after_each_arrival(
        |turret, hook| hook.commands().insert(turret, Paint(1)),
        |world, _, turret| assert_eq!(world.get(turret), Some(&Paint(1))),
    );
}

#[test]
fn commands_that_wait_keep_their_order() {
    after_each_arrival(
        |turret, hook| {
            let mut commands = hook.commands();
            commands.insert(turret, Paint(1));
            commands.insert(turret, Disabled(Paint(2)));
            commands.enable::<Paint>(turret);
            commands.disable::<Name>(turret);
            commands.remove::<Turret>(turret);
        },
        |world, _, turret| {
            assert_eq!(world.get(turret), Some(&Paint(2)));
            assert!(world.is_enabled::<Paint>(turret) && !world.is_enabled::<Name>(turret));
            assert!(!world.has::<Turret>(turret));
        },
    );
}

#[test]
fn a_despawn_waits_for_its_entity() {
    after_each_arrival(
        |turret, hook| hook.commands().despawn(turret),
        |world, _, turret| assert!(!world.contains(turret) && world.len() == 2),
    );
}

#[test]
fn a_relation_waits_for_its_target() {
    after_each_arrival(
        |turret, hook| {
            let (tank, mut commands) = (hook.entity(), hook.commands());
            commands.insert(tank, Aims(turret));
            let sight = commands.spawn((Name::new("sight"), ChildOf(turret)));
            commands.insert(sight, Paint(3));
            commands.spawn_tree(Tree::new((Name::new("barrel"), ChildOf(turret))).child(Name::new("muzzle")));
            commands.spawn_prefab(&scene().prefab("smoke").unwrap(), ChildOf(turret));
        },
        |world, tank, turret| {
            assert_eq!(world.relations::<Aims>().target(tank), Some(turret));
            assert_eq!(world.get(world.find_path("tank/turret/sight").unwrap()), Some(&Paint(3)));
            assert!(world.find_path("tank/turret/barrel/muzzle").is_some());
            assert!(world.find_path("tank/turret/smoke").is_some());
        },
    );
}

#[test]
fn a_reorder_waits_for_its_entity() {
    let mut world = World::new();
    world.on_add(|tank: &Tank, hook| hook.commands().reorder::<ChildOf>(tank.turret, 0));
    world.spawn_scene(&scene()).unwrap();
    assert_eq!(crate::children(&world, world.named("tank").unwrap()), ["turret", "flag"]);
}

#[test]
fn a_command_that_waited_comes_before_those_of_the_entitys_own_hooks() {
    for arrive in ARRIVALS {
        let mut world = World::new();
        world.on_add(|tank: &Tank, hook| hook.commands().insert(tank.turret, (Paint(1), Aims(tank.turret))));
        world.on_add(|_: &Turret, hook| {
            let turret = hook.entity();
            hook.commands().insert(turret, Paint(2));
        });
        arrive(&mut world);
        let turret = world.named("turret").unwrap();
        assert!(world.has::<Aims>(turret) && world.get(turret) == Some(&Paint(2)));
    }
}

#[test]
fn a_command_that_waited_in_vain_does_not_reach_the_next_holder_of_the_id() {
    let mut world = World::new();
    world.on_add(|tank: &Tank, hook| hook.commands().insert(tank.turret, Paint(1)));
    world.on_add(|name: &Name, _| assert_ne!(name.as_str(), "flag", "planted"));
    let before = world.snapshot().unwrap();
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| ARRIVALS[0](&mut world))).unwrap_err();
    world.restore(&before).unwrap();
    let spawned = [(); 3].map(|()| world.spawn(Turret));
    assert!(spawned.iter().all(|&entity| !world.has::<Paint>(entity)));
}
