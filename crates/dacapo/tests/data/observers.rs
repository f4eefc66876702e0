//! Observers and required components in apps, scenes, saves, deltas and the determinism check.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use dacapo::data::{DeltaSender, DeterminismCheck, Divergence, Replica};
use dacapo::lifecycle::{Add, Despawn, Disable};
use dacapo::{App, Game, Observer, On, prelude::*};
use serde::{Deserialize, Serialize};

use crate::says;

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Log(Vec<String>);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Tank;

#[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
struct Fuel(u32);

#[derive(Event, Clone)]
struct Hit;

fn says_name(name: &'static str) -> Observer {
    Observer::new(move |_: On<Hit>, mut log: ResMut<Log>| log.0.push(name.into())).named(name)
}

#[test]
fn a_games_observers_go_by_plugin_name_and_by_constraints() {
    let mut app = App::new();
    app.resource_or_default::<Log>("log");
    app.plugin("loot", |app: &mut App| _ = app.observe(says_name("drop")));
    app.plugin("combat", |app: &mut App| _ = app.observe(says_name("wound")));
    app.plugin("shields", |app: &mut App| {
        app.system((|| {}).named("charge"));
        app.observe(says_name("absorb")).before("combat/wound");
    });
    app.order("loot").after("combat");
    let game = app.build().unwrap();
    let mut world = game.new_world();
    game.install(&mut world);
    world.trigger(Hit).unwrap();
    assert_eq!(world.resource::<Log>().0, ["absorb", "wound", "drop"]);
    assert_eq!(game.to_string(), "1. shields/charge\non Hit: shields/absorb, combat/wound, loot/drop\n");

    says(
        app.clone()
            .plugin("x", |app: &mut App| _ = app.order("loot/drop").after("shields/charge"))
            .build()
            .unwrap_err(),
        &["`loot/drop` after `shields/charge`, but one is an observer and the other a system"],
    );
    app.order("loot/drop").before("shields");
    says(app.build().unwrap_err(), &["the order of the observers has a cycle"]);
    let listen = |app: &mut App| _ = app.observe(Observer::new(|_: On<Hit>, _: EventReader<Hit>| {}).named("listen"));
    says(App::new().plugin("ears", listen).build().unwrap_err(), &["observer `ears/listen` reads events"]);
}

fn garage() -> Game {
    fn count_parts(tank: On<Add<Tank>>, family: Relations, mut log: ResMut<Log>) {
        log.0.push(format!("{} parts", family.descendants(tank.entity()).count()));
    }
    let mut app = App::new();
    app.component::<Tank>("tank").component::<Fuel>("fuel").resource_or_default::<Log>("log");
    app.add_required::<Tank, _>(|| Fuel(50)).observe(count_parts);
    app.observe(|_: On<Disable<Tank>>, mut log: ResMut<Log>| log.0.push("parked".into()));
    app.observe(|_: On<Despawn<Tank>>, mut log: ResMut<Log>| log.0.push("scrapped".into()));
    app.build().unwrap()
}

const SCENE: &str = r#"{
    "version": 1,
    "prefabs": { "tank": { "components": { "tank": null }, "children": [{ "name": "turret", "children": [{}] }] } },
    "entities": [{ "name": "boss", "prefab": "tank" }]
}"#;

#[test]
fn a_scene_or_a_prefab_gains_required_components_and_is_observed_once_it_is_whole() {
    let game = garage();
    let (mut world, scene) = (game.new_world(), game.registry().parse_scene("garage.json", SCENE).unwrap());
    let prefab = scene.prefab("tank").unwrap();
    world.spawn_scene(&scene).unwrap();
    world.spawn_prefab_batch(&prefab, 2).unwrap();
    world.run(|mut commands: Commands| _ = commands.spawn_prefab(&prefab, Fuel(1))).unwrap();
    assert_eq!(world.resource::<Log>().0, ["2 parts"; 4]);
    assert_eq!(world.query::<&Fuel>().iter().map(|fuel| fuel.0).sum::<u32>(), 151);
}

#[test]
fn a_save_a_dump_and_a_delta_add_no_required_component() {
    let (game, mut replica) = (garage(), Replica::new());
    let (registry, mut world) = (game.registry(), game.new_world());
    let tank = world.spawn_tree(Tree::new((Name::new("boss"), Tank)).child(()));
    world.remove::<Fuel>(tank).unwrap();

    let [mut loaded, mut dumped, mut client] = [(); 3].map(|()| game.new_world());
    registry.load_bytes(&mut loaded, &registry.save_bytes(&world).unwrap()).unwrap();
    let dump = registry.dump(&world).unwrap();
    dumped.spawn_scene(&registry.parse_scene("dump.json", &dump).unwrap()).unwrap();
    assert_eq!(registry.dump(&dumped).unwrap(), dump);
    let mut sender = DeltaSender::only(registry, &["name", "child_of", "tank", "fuel"]).unwrap();
    let mut send = |world: &mut World, client: &mut World| {
        let now = world.snapshot().unwrap();
        replica.apply(registry, client, &sender.delta(world, &now).unwrap()).unwrap();
        sender.acknowledge(replica.receipt());
    };
    send(&mut world, &mut client);
    for copy in [&mut loaded, &mut dumped, &mut client] {
        assert_eq!((copy.query::<&Tank>().count(), copy.query::<&Fuel>().count()), (1, 0));
        assert_eq!(copy.resource::<Log>().0, ["1 parts"]);
    }

    registry.disable(&mut world, tank, "tank").unwrap();
    send(&mut world, &mut client);
    world.despawn(tank).unwrap();
    send(&mut world, &mut client);
    assert_eq!(world.resource::<Log>().0, ["1 parts", "parked", "scrapped"]);
    assert_eq!(client.resource::<Log>().0, world.resource::<Log>().0);

    let wrong = registry.parse_scene("dump.json", dump.replace("false", "0"));
    says(wrong.unwrap_err(), &["dump.json:3:", "`true` or `false`"]);
}

#[test]
fn the_determinism_check_passes_observers_and_names_one_that_remembers() {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let check = |last: Observer| {
        let mut app = App::new();
        app.component::<Fuel>("fuel").resource_or_default::<Log>("log");
        app.system((|mut commands: Commands| commands.trigger(Hit)).named("fire"));
        app.observe(|_: On<Hit>, mut commands: Commands| _ = commands.spawn(Fuel(1)));
        app.observe(last.named("last"));
        app.observe(says_name("innocent"));
        let game = app.build().unwrap();
        DeterminismCheck::new(game.registry(), game.schedule()).with_ticks(3).run(|| game.new_world())
    };
    check(says_name("fair")).unwrap();
    let writes = |_: On<Hit>, mut log: ResMut<Log>| log.0.push(COUNT.fetch_add(1, Relaxed).to_string());
    let queues = |_: On<Hit>, mut commands: Commands| _ = commands.spawn(Fuel(COUNT.fetch_add(1, Relaxed)));
    for guilty in [Observer::new(writes), Observer::new(queues)] {
        let error = check(guilty).unwrap_err();
        let found = error.downcast_ref::<Divergence>().unwrap();
        assert_eq!((found.system(), found.observer()), (Some("fire"), Some("last")));
        says(found, &["observer `last`, set off by system `fire`, gave another result in tick 1"]);
    }
}
