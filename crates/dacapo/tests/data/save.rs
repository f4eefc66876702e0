//! Saving, loading, and playing on.

use dacapo::data::DataErrorKind;
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

use crate::game::{self, Bag, Dice, Health, Hit, Plan, Position};
use crate::{reloaded, says, scratch};

#[derive(Component, Clone)]
#[component(transient)]
struct Sprite;

#[derive(Resource)]
#[resource(transient)]
struct Window;

#[derive(Resource)]
#[resource(derived)]
struct Routes;

#[test]
fn loading_and_playing_on_equals_never_stopping() {
    let (registry, schedule) = (game::registry(), game::schedule());
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.usize(0..140);
        let (mut straight, mut stopping) = (game::world(seed, count), game::world(seed, count));
        // A used world to load into, whose tables were made in another order.
        let mut spare = game::world(seed + 100, 70);
        for _ in 0..80 {
            for world in [&mut straight, &mut stopping, &mut spare] {
                game::tick(&schedule, world);
            }
            if random.bool() {
                // Edits and events between ticks, which no change filter or reader has seen yet.
                let victim = straight.entities().nth(random.usize(0..8)).unwrap_or(Entity::PLACEHOLDER);
                for world in [&mut straight, &mut stopping] {
                    world.send(Hit { victim, damage: 1 });
                    _ = world.insert(victim, Health(77));
                }
            }
            match random.u8(0..8) {
                0 => stopping = reloaded(&registry, &stopping),
                1 => {
                    registry.load_bytes(&mut spare, &registry.save_bytes(&stopping).unwrap()).unwrap();
                    std::mem::swap(&mut spare, &mut stopping);
                }
                _ => {}
            }
            assert_eq!(straight.resource::<Dice>().0, stopping.resource::<Dice>().0, "seed {seed}");
            assert!(straight.entities().eq(stopping.entities()), "seed {seed}");
            let sums = [&mut straight, &mut stopping].map(|world| registry.checksum(world).unwrap());
            assert_eq!(sums[0], sums[1], "seed {seed}: {:?}", registry.diff(&straight, &stopping));
        }
        assert!(registry.diff(&straight, &stopping).unwrap().is_empty());
    }
}

#[test]
fn ids_given_out_after_a_load_are_those_of_the_world_that_was_saved() {
    let (registry, mut world) = (game::registry(), World::new());
    let spawned = world.spawn_batch((0..200).map(Health));
    [150, 3, 64, 199, 0].into_iter().for_each(|at| world.despawn(spawned[at]).unwrap());
    let mut other = reloaded(&registry, &world);
    assert!(!other.contains(spawned[3]));
    (0..300).for_each(|_| assert_eq!(world.spawn(()), other.spawn(())));
}

#[test]
fn a_loaded_world_keeps_its_history_and_all_that_is_not_state() {
    let (registry, schedule, mut world) = (game::registry(), game::schedule(), game::world(1, 150));
    let (mut history, mut sums) = (History::new(50), Vec::new());
    for _ in 0..20 {
        game::tick(&schedule, &mut world);
        history.record(&mut world).unwrap();
        sums.push(registry.checksum(&mut world).unwrap());
    }
    let drawn = world.entities().next().unwrap();
    let spark = world.spawn((Cosmetic, Position::default()));
    world.insert(drawn, Sprite).unwrap();
    world.insert_resource(Window);
    world.insert_resource(Routes);
    world.on_add::<Position>(|_, _| panic!("a load fires no hook"));

    let mut other = game::world(2, 10);
    (0..30).for_each(|_| game::tick(&schedule, &mut other));
    registry.load_bytes(&mut world, &registry.save_bytes(&other).unwrap()).unwrap();
    assert_eq!(registry.checksum(&mut world).unwrap(), registry.checksum(&mut other).unwrap());
    assert!(world.contains(spark) && world.get_resource::<Window>().is_some());
    assert!(world.get_resource::<Routes>().is_none() && world.entities().all(|entity| !world.has::<Sprite>(entity)));

    history.record(&mut world).unwrap();
    for (tick, sum) in [(7, sums[6]), (30, registry.checksum(&mut other).unwrap()), (20, sums[19])] {
        history.seek(&mut world, tick).unwrap();
        assert_eq!(registry.checksum(&mut world).unwrap(), sum);
        assert_eq!(registry.checksum(&mut reloaded(&registry, &world)).unwrap(), sum);
    }
}

#[test]
fn a_loaded_entitys_transient_does_not_pass_to_its_namesake_in_a_snapshot() {
    let (registry, mut world) = (game::registry(), World::new());
    let rock = world.spawn(Name::new("rock"));
    let before = world.snapshot().unwrap();
    let mut other = World::new();
    let ship = other.spawn(Name::new("ship"));
    registry.load_bytes(&mut world, &registry.save_bytes(&other).unwrap()).unwrap();
    assert_eq!((world.named("ship"), world.named("rock")), (Some(rock), None));
    world.insert(ship, Sprite).unwrap();
    world.restore(&before).unwrap();
    assert!(!world.has::<Sprite>(rock));
    assert_eq!((world.named("ship"), world.named("rock")), (None, Some(rock)));
}

#[test]
fn a_view_does_not_hear_the_events_in_a_save() {
    let (registry, mut world, mut other) = (game::registry(), World::new(), World::new());
    let heard = std::rc::Rc::new(std::cell::Cell::new(0));
    let count = heard.clone();
    let mut view = View::new().with(move |mut hits: EventReader<Hit>| count.set(count.get() + hits.read().count()));
    view.run(&mut world).unwrap();
    (0..3).for_each(|damage| other.send(Hit { victim: Entity::PLACEHOLDER, damage }));
    registry.load_bytes(&mut world, &registry.save_bytes(&other).unwrap()).unwrap();
    world.send(Hit { victim: Entity::PLACEHOLDER, damage: 9 });
    view.run(&mut world).unwrap();
    assert_eq!((heard.get(), world.events::<Hit>().count()), (1, 4));
}

#[test]
fn every_float_survives_a_save_bit_for_bit() {
    let (registry, mut world) = (game::registry(), World::new());
    let floats = [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0, f32::MIN_POSITIVE / 8.0, 0.1, f32::MAX];
    let spawned = world.spawn_batch(floats.map(|x| Position { x, y: 0.0 }));
    let other = reloaded(&registry, &world);
    for (entity, x) in spawned.into_iter().zip(floats) {
        assert_eq!(other.get::<Position>(entity).unwrap().x.to_bits(), x.to_bits());
    }
}

#[test]
fn tagged_untagged_and_flattened_types_survive_a_save() {
    #[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Order {
        Halt,
        Guard { whom: Entity, range: f32 },
    }
    #[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Amount {
        Exactly(i64),
        Between(f32, f32),
    }
    #[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
    struct Unit {
        #[serde(flatten)]
        place: Position,
        orders: Vec<Order>,
        amounts: [Amount; 2],
        #[serde(skip_serializing_if = "Option::is_none")]
        badge: Option<char>,
    }
    let (mut registry, mut world) = (Registry::new(), World::new());
    let orders = vec![Order::Halt, Order::Guard { whom: world.spawn(()), range: f32::INFINITY }];
    let amounts = [Amount::Exactly(-300), Amount::Between(0.1, 2.0)];
    let unit = Unit { place: Position { x: 0.3, y: -1.0 }, orders, amounts, badge: None };
    let spawned = world.spawn_batch([unit.clone(), Unit { badge: Some('é'), ..unit }]);
    let other = reloaded(registry.component::<Unit>("unit"), &world);
    spawned.into_iter().for_each(|entity| assert_eq!(other.get::<Unit>(entity), world.get(entity)));
}

#[test]
fn the_deepest_value_that_is_saved_is_loaded() {
    let (registry, mut world, mut plan) = (game::registry(), World::new(), Plan::Wait);
    let holder = world.spawn(());
    for level in 1..=64 {
        plan = Plan::Then(Box::new(plan), Box::default());
        world.insert(holder, Bag { plan: plan.clone(), ..Bag::default() }).unwrap();
        if level == 63 {
            assert_eq!(reloaded(&registry, &world).get::<Bag>(holder), world.get(holder));
        }
    }
    assert_eq!(registry.save_bytes(&world).unwrap_err().kind(), DataErrorKind::Limit);
}

#[test]
fn state_that_cannot_be_cloned_is_saved() {
    #[derive(Component, Serialize, Deserialize)]
    #[component(no_clone)]
    #[repr(align(256))]
    struct Ticket(String);
    let (mut registry, mut world) = (Registry::new(), World::new());
    registry.component::<Ticket>("ticket");
    let holder = world.spawn(Ticket("one".repeat(500)));
    let other = reloaded(&registry, &world);
    let ticket = other.get::<Ticket>(holder).unwrap();
    assert_eq!((&*ticket.0, std::ptr::from_ref(ticket).addr() % 256), (&*"one".repeat(500), 0));
}

#[test]
fn a_chain_of_100_000_loads() {
    let (registry, mut world) = (Registry::new(), World::new());
    let root = world.spawn(());
    let leaf = (0..100_000).fold(root, |parent, _| world.spawn(ChildOf(parent)));
    assert_eq!(reloaded(&registry, &world).relations::<ChildOf>().ancestors(leaf).count(), 100_000);
}

#[test]
fn unregistered_state_is_refused_and_listed() {
    let mut world = game::world(0, 1);
    world.spawn((Sprite, Bag::default()));
    world.send(Hit { victim: Entity::PLACEHOLDER, damage: 0 });
    let registry = Registry::new();
    for error in [registry.save_bytes(&world).unwrap_err(), registry.checksum(&mut world).unwrap_err()] {
        assert_eq!(error.kind(), DataErrorKind::Unregistered);
        assert!(!error.to_string().contains("Sprite"));
        says(error, &["component Bag, component Health, component Position", "resource State<Phase>", "event Hit"]);
    }
}

#[test]
fn a_value_that_would_not_come_back_is_refused_with_its_owner() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Maybe(Option<Option<u8>>);
    let (mut registry, mut world) = (Registry::new(), World::new());
    registry.component::<Maybe>("maybe");
    world.spawn(Maybe(Some(Some(1))));
    world.spawn((Maybe(Some(None)), Name::new("odd")));
    says(registry.save_bytes(&world).unwrap_err(), &["maybe: `Some(None)`", r#"entity "odd" (1v1)"#]);
}

#[test]
fn a_save_that_fails_leaves_the_old_file_and_no_litter() {
    let (registry, folder) = (game::registry(), scratch("atomic"));
    let (path, mut world) = (folder.join("quick.sav"), game::world(0, 3));
    registry.save(&World::new(), &path).unwrap();
    registry.save(&world, &path).unwrap();
    Registry::new().save(&world, &path).unwrap_err();
    says(registry.save(&world, folder.join("no/such.sav")).unwrap_err(), &["such.sav: cannot write"]);
    says(registry.load(&mut world, folder.join("none.sav")).unwrap_err(), &["none.sav: cannot read"]);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    let mut other = World::new();
    registry.load(&mut other, &path).unwrap();
    assert_eq!(other.len(), 3);
}

/// The fixture is never made again: whatever changes, it must go on loading to the same state.
#[test]
fn the_save_of_format_1_loads_and_plays_on() {
    let (registry, schedule, mut world) = (game::registry(), game::schedule(), World::new());
    registry.load_bytes(&mut world, include_bytes!("fixtures/format-1.sav")).unwrap();
    let mut straight = game::world(1, 5);
    (0..60).for_each(|_| game::tick(&schedule, &mut straight));
    (world.tick()..60).for_each(|_| game::tick(&schedule, &mut world));
    assert!(registry.diff(&straight, &world).unwrap().is_empty());
}

#[test]
fn a_systems_index_finds_the_saves_entities_after_a_load_into_a_used_world() {
    #[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[component(indexed)]
    struct Tile(u8);

    let (mut registry, mut world) = (Registry::new(), World::new());
    registry.component::<Tile>("tile");
    let [rat, bat] = ["rat", "bat"].map(|name| world.spawn((Name::new(name), Tile(1))));
    world.spawn(Disabled(Tile(1)));
    let save = registry.save_bytes(&world).unwrap();
    world.insert(rat, (Name::new("cat"), Tile(2))).unwrap();
    world.spawn(Tile(1));
    registry.load_bytes(&mut world, &save).unwrap();

    let look = |tiles: Index<Tile>, names: Index<Name>| {
        assert!(tiles.find(&Tile(1)).eq([rat, bat]) && tiles.find(&Tile(2)).eq([]));
        assert!(names.find("rat").eq([rat]) && names.find("cat").eq([]));
    };
    world.run(look).unwrap();
}
