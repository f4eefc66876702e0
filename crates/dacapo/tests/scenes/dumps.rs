//! Writing worlds as scenes.

use dacapo::data::DataErrorKind;

use super::*;

/// Loads a dump into a world whose ids differ, and checks that it dumps the same again.
#[track_caller]
fn reload(text: &str) -> (World, Vec<Entity>) {
    let mut world = World::new();
    world.spawn_batch([(); 2]).into_iter().rev().for_each(|entity| world.despawn(entity).unwrap());
    let entities = world.spawn_scene(&registry().parse_scene("dump.json", text).unwrap()).unwrap().entities().to_vec();
    assert!(registry().dump(&world).unwrap() == text);
    (world, entities)
}

#[test]
fn a_dump_is_laid_out_for_people() {
    let mut world = World::new();
    let bullet = world.spawn(Disabled(Transform { x: 0.1, y: -2.0 }));
    let tank = world.spawn((Name::new("tank0"), Turret { bullet: Some(bullet), ..Turret::default() }));
    world.spawn((Name::new("flag"), ChildOf(tank)));
    world.insert_resource(Leader(tank));
    let text = r##"{
  "version": 1,
  "entities": [
    {
      "id": "0",
      "components": {
        "transform": { "x": 0.1, "y": -2.0 }
      },
      "disabled": ["transform"]
    },
    {
      "name": "tank0",
      "components": {
        "turret": { "bullet": "#0", "gun_power": 1, "reload": 10 }
      },
      "children": [
        {
          "name": "flag"
        }
      ]
    }
  ],
  "resources": {
    "leader": "tank0"
  }
}
"##;
    assert_eq!(registry().dump(&world).unwrap(), text);
    reload(text);
    reload(&registry().dump(&World::new()).unwrap());
}

#[test]
fn references_survive_whatever_the_entities_are_called() {
    let names = ["twin", "twin", "#0", "#none", "a/b", "a", ".", "..", "", "0v1", "placeholder", "\"\n// */", "🚀"];
    let mut world = World::new();
    let mut members: Vec<_> = names.iter().map(|name| world.spawn(Name::new(name))).collect();
    members.push(world.spawn(()));
    world.spawn(Squad { grudges: [(members[1], 0.5)].into(), members });
    let (world, entities) = reload(&registry().dump(&world).unwrap());
    let squad = world.get::<Squad>(entities[14]).unwrap();
    assert_eq!((&*squad.members, &squad.grudges), (&entities[..14], &[(entities[1], 0.5)].into()));
    assert!(names.iter().zip(entities).all(|(name, entity)| world.get::<Name>(entity).unwrap().as_str() == *name));
}

#[test]
fn every_float_keeps_its_exact_value() {
    let mut rng = fastrand::Rng::with_seed(1);
    let special = [f32::INFINITY, f32::NEG_INFINITY, -0.0, f32::MAX, f32::MIN_POSITIVE, 1e-45, 7.038531e-26];
    let random = std::iter::repeat_with(|| f32::from_bits(rng.u32(..))).filter(|number| !number.is_nan());
    let numbers: Vec<_> = special.into_iter().chain(random.take(2000)).collect();
    let mut world = World::new();
    world.spawn_batch(numbers.iter().map(|&x| Transform { x, y: f32::NAN }));
    let (world, entities) = reload(&registry().dump(&world).unwrap());
    for (number, entity) in numbers.into_iter().zip(entities) {
        let Transform { x, y } = world.get(entity).unwrap();
        assert!(x.to_bits() == number.to_bits() && y.is_nan(), "{number:e}");
    }
}

#[test]
fn a_stale_handle_never_comes_back_as_a_stranger() {
    let mut world = World::new();
    let gone = world.spawn(());
    world.despawn(gone).unwrap();
    world.spawn(Turret { bullet: Some(gone), ..Turret::default() });
    let (world, entities) = reload(&registry().dump(&world).unwrap());
    assert_eq!(world.get::<Turret>(entities[0]).unwrap().bullet, Some(Entity::PLACEHOLDER));
}

#[test]
fn chosen_entities_come_with_their_descendants_and_without_their_parents() {
    let (world, spawned) = load(
        r#""entities": [{ "name": "army", "children": [
            { "name": "tank", "components": { "chases": "prey" }, "children": [{ "name": "b" }, { "name": "a" }] }
        ] }, { "name": "prey" }], "resources": { "score": 1 }"#,
    );
    let [tank, a, prey] = ["tank", "a", "prey"].map(|name| spawned.find(name).unwrap());
    let (copy, entities) = reload(&registry().dump_entities(&world, &[a, tank, prey, tank]).unwrap());
    assert_eq!((copy.len(), children(&copy, entities[0])), (4, vec!["b", "a"]));
    assert_eq!((copy.get(entities[0]), copy.get_resource::<Score>()), (Some(&Chases(entities[3])), None));

    let message =
        "chases: refers to entity \"prey\" (4v1), which is not being dumped (entity \"tank\" (1v1)); dump that one too";
    assert_eq!(registry().dump_entities(&world, &[tank]).unwrap_err().to_string(), message);
}

#[test]
fn a_disabled_name_or_parent_stays_disabled() {
    let mut world = World::new();
    let parent = world.spawn(());
    world.spawn(Disabled((Name::new("hidden"), ChildOf(parent))));
    let (world, entities) = reload(&registry().dump(&world).unwrap());
    assert!(world.has::<Name>(entities[1]) && !world.is_enabled::<Name>(entities[1]));
    assert!(world.has::<ChildOf>(entities[1]) && !world.is_enabled::<ChildOf>(entities[1]));
}

#[test]
fn a_chain_100_000_deep_is_dumped_and_loaded() {
    let mut world = World::new();
    (1..100_000).fold(world.spawn(()), |parent, _| world.spawn(ChildOf(parent)));
    let text = registry().dump(&world).unwrap();
    let mut world = World::new();
    let spawned = world.spawn_scene(&registry().parse_scene("deep.json", text).unwrap()).unwrap();
    assert_eq!(world.relations::<ChildOf>().ancestors(spawned.entities()[99_999]).count(), 99_999);
}

#[test]
fn unregistered_state_is_listed_and_what_is_not_state_is_left_out() {
    #[derive(Component, Resource, Event, Clone)]
    struct Secret;

    #[derive(Component)]
    #[component(transient)]
    struct Sound;

    let mut world = World::new();
    let entity = world.spawn(Sound);
    world.send(Secret);
    reload(&registry().dump(&world).unwrap());

    world.insert(entity, Secret).unwrap();
    world.insert_resource(Secret);
    let error = registry().dump(&world).unwrap_err();
    assert_eq!(error.kind(), DataErrorKind::Unregistered);
    assert!(error.to_string().contains("component Secret, resource Secret"), "{error}");
}
