//! Twins and their hierarchy, through edits and restores.

use bevy_ecs::prelude as bevy;
use dacapo::prelude::*;
use fastrand::Rng;

use crate::game::*;

#[test]
fn the_twins_and_their_parents_equal_the_world_after_random_edits_and_restores() {
    for seed in 0..8 {
        let (mut rng, mut stage, mut snapshots) = (Rng::with_seed(seed), Stage::local(), Vec::new());
        for _ in 0..150 {
            for _ in 0..rng.u32(1..6) {
                let world = stage.world();
                let all = Vec::from_iter(world.entities());
                let [entity, other] = [(); 2].map(|()| rng.choice(&all).copied().unwrap_or(Entity::PLACEHOLDER));
                match rng.u32(..14) {
                    0..=2 => _ = world.spawn(Colour(rng.usize(..3))),
                    3 => _ = world.despawn(entity),
                    4 => _ = world.insert(entity, Colour(rng.usize(..3))),
                    5 => _ = world.remove::<Colour>(entity),
                    6 => _ = world.insert(entity, Place(0.0)),
                    7 => _ = world.remove::<Place>(entity),
                    8..=10 => _ = world.insert(entity, ChildOf(other)),
                    11 => _ = world.remove::<ChildOf>(entity),
                    12 => snapshots.push(world.snapshot().unwrap()),
                    _ => snapshots.iter().rev().take(1).for_each(|it| world.restore(it).unwrap()),
                }
            }
            let scene = Vec::from_iter(stage.frame(0.0).scene().into_iter().map(|twin| (twin.0, twin.1)));
            let world = stage.world();
            let shown = world.query_ref::<(Entity, Option<&Colour>), Or<(With<Colour>, With<Place>)>>();
            let mut expected = Vec::from_iter(shown.iter().map(|(entity, colour)| (entity, colour.map(|it| it.0))));
            expected.sort();
            assert_eq!(scene, expected);
            for (entity, _) in expected {
                let parent = stage.world().get::<ChildOf>(entity).map(|parent| parent.0);
                let twins_parent = stage.0.world().get::<bevy::ChildOf>(stage.twin(entity).unwrap());
                assert_eq!(twins_parent.map(|it| it.0), parent.and_then(|parent| stage.twin(parent)));
            }
        }
    }
}

#[test]
fn an_id_that_is_given_again_keeps_its_twin_only_if_it_looks_the_same() {
    for (colour, is_kept) in [(1, true), (2, false)] {
        let mut stage = Stage::local();
        let before = stage.world().snapshot().unwrap();
        let shot = stage.world().spawn((Place(0.0), Colour(1)));
        let twin = stage.frame(0.0).twin(shot).unwrap();
        let trail = stage.0.world_mut().spawn(bevy::ChildOf(twin)).id();
        stage.world().restore(&before).unwrap();
        stage.world().spawn((Place(7.0), Colour(colour)));
        assert_eq!(stage.frame(0.0).scene(), [(shot, Some(colour), 7.0)]);
        assert_eq!((stage.twin(shot) == Some(twin), stage.0.world().get_entity(trail).is_ok()), (is_kept, is_kept));
    }
}

#[test]
fn a_new_parent_or_a_snap_shows_at_once_and_a_twin_may_be_despawned_by_hand() {
    let mut stage = Stage::local();
    let [cart, load] = [(); 2].map(|()| stage.world().spawn(Place(0.0)));
    stage.frame(0.0).world().insert(load, (Place(9.0), ChildOf(cart))).unwrap();
    assert_eq!(stage.frame(1.5).scene(), [(cart, None, 0.5), (load, None, 10.0)]);
    stage.0.world_mut().resource_mut::<dacapo_bevy::Twins>().snap(cart);
    assert_eq!(stage.frame(1.0).scene(), [(cart, None, 2.0), (load, None, 10.5)]);

    let twin = stage.twin(load).unwrap();
    stage.0.world_mut().despawn(twin);
    stage.world().insert(load, Colour(1)).unwrap();
    assert_eq!(stage.frame(1.0).scene().len(), 1);
    stage.world().despawn(cart).unwrap();
    assert_eq!(stage.frame(1.0).scene(), []);
}
