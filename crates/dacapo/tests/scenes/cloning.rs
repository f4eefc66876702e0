//! What a registry adds to cloning, to bundles and to inactive entities.

use dacapo::data::json;
use dacapo::{AnyBundle, Inactive};

use super::*;

#[test]
fn a_clone_points_at_the_copies_inside_the_tree_and_at_the_same_entities_outside() {
    let (mut world, registry) = (World::new(), registry());
    let [outsider, root] = [(); 2].map(|()| world.spawn(()));
    let [left, right] = ["left", "right"].map(|name| world.spawn((Name::new(name), ChildOf(root))));
    let grudges = [(left, 1.0), (outsider, 2.0), (Entity::PLACEHOLDER, 3.0)].into();
    world.insert(root, (ChildOf(outsider), Disabled(Squad { members: vec![right, root], grudges }))).unwrap();
    world.insert(left, Turret { bullet: Some(right), ..Turret::default() }).unwrap();
    [right, left].into_iter().for_each(|child| world.insert(child, Chases(root)).unwrap());

    let copy = registry.clone_tree(&mut world, root).unwrap();
    assert_eq!((children(&world, copy), world.get(copy)), (vec!["left", "right"], Some(&ChildOf(outsider))));
    let [new_left, new_right] = Vec::from_iter(world.relations::<ChildOf>().sources(copy))[..] else { panic!() };
    let grudges = [(new_left, 1.0), (outsider, 2.0), (Entity::PLACEHOLDER, 3.0)].into();
    assert_eq!(world.get(copy), Some(&Squad { members: vec![new_right, copy], grudges }));
    assert!(!world.has_enabled::<Squad>(copy));
    assert_eq!(world.require::<Turret>(new_left).unwrap().bullet, Some(new_right));
    assert_eq!(Vec::from_iter(world.relations::<Chases>().sources(copy)), [new_right, new_left]);
    assert_eq!(world.require::<Squad>(root).unwrap().members, [right, root]);
}

#[test]
fn a_tree_that_cannot_be_searched_or_cloned_is_refused_whole() {
    #[derive(Component, Clone)]
    struct Secret;

    let mut world = World::new();
    let unnamed = world.spawn_tree(Tree::new(()).child((Name::new("spy"), Secret)));
    let unique = world.spawn_tree(Tree::new(()).child(Key("gold".into())));
    for (root, parts) in [(unnamed, ["\"spy\"", "Secret is not registered"]), (unique, ["Key", "no_clone"])] {
        let error = registry().clone_tree(&mut world, root).unwrap_err().to_string();
        assert!(parts.iter().all(|part| error.contains(part)), "{error}");
    }
    assert_eq!((world.len(), world.spawn(()).index()), (4, 4));
}

#[test]
fn a_bundle_takes_components_by_name() {
    let (mut world, registry, mut bundle) = (World::new(), registry(), AnyBundle::new());
    bundle.insert(Turret { gun_power: 5, reload: 5, bullet: None });
    registry.insert_into(&mut bundle, "turret", &json!({ "reload": 3 })).unwrap();
    let error = registry.insert_into(&mut bundle, "turret", &json!({ "relaod": 4 })).unwrap_err();
    assert!(error.to_string().contains("did you mean `reload`"), "{error}");
    let entity = world.spawn_any(bundle).unwrap();
    assert_eq!(world.get(entity), Some(&Turret { reload: 3, ..Turret::default() }));
}

#[test]
fn an_inactive_entity_is_written_in_scenes_and_saves() {
    let (mut registry, mut world, mut loaded) = (registry(), World::new(), World::new());
    registry.component::<Inactive>("inactive");
    let text = r#"{ "version": 1, "entities": [{ "name": "pooled", "components": { "inactive": {} } }] }"#;
    world.spawn_scene(&registry.parse_scene("pool.json", text).unwrap()).unwrap();
    registry.load_bytes(&mut loaded, &registry.save_bytes(&world).unwrap()).unwrap();
    assert_eq!((loaded.len(), loaded.query::<&Name>().count()), (1, 0));
    assert!(registry.dump(&loaded).unwrap().contains("\"inactive\""));
}

#[test]
fn being_inactive_shows_in_the_checksum_and_is_sent_in_deltas() {
    let (mut registry, mut server, mut client) = (registry(), World::new(), World::new());
    registry.component::<Inactive>("inactive");
    let (mut sender, mut replica) = (dacapo::data::DeltaSender::new(&registry), dacapo::data::Replica::new());
    let room = server.spawn_tree(Tree::new(Name::new("cellar")).child(Name::new("rat")));
    let mut sync = |server: &mut World| {
        let now = server.snapshot().unwrap();
        replica.apply(&registry, &mut client, &sender.delta(server, &now).unwrap()).unwrap();
        (client.query::<&Name>().count(), registry.checksum(server).unwrap())
    };
    let awake = sync(&mut server);
    server.disable_tree(room).unwrap();
    let asleep = sync(&mut server);
    server.enable_tree(room).unwrap();
    assert_eq!((awake.0, asleep.0, sync(&mut server).0), (2, 0, 2));
    assert_ne!(awake.1, asleep.1);
}
