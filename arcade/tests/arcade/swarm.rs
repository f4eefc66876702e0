use arcade::common::Transform;
use arcade::games::swarm::{Attractors, Swarm};
use arcade::{Session, Setup};
use dacapo::prelude::*;

fn swarm(count: u32) -> Session {
    Session::of::<Swarm>(Setup { seed: 5, count }).unwrap()
}

#[test]
fn steady_share_dies_and_as_many_are_born() {
    let mut session = swarm(3000);
    for _ in 0..7 {
        let before: Vec<_> = session.world.entities().collect();
        session.play(50).unwrap();
        let died = before.iter().filter(|dot| !session.world.contains(**dot)).count();
        assert!((400..600).contains(&died), "{died} died, where a sixth should");
        assert_eq!(session.world.len(), 3000);
    }
}

#[test]
fn dots_gather_at_attractors_that_move() {
    let mut session = swarm(1000);
    let survey = |world: &mut World| {
        let attractors = world.resource::<Attractors>().positions();
        let is_near = |dot: &&Transform| attractors.iter().any(|attractor| attractor.distance(dot.position()) < 100.0);
        (attractors, world.query::<&Transform>().iter().filter(is_near).count())
    };
    let (first, near_at_first) = survey(&mut session.world);
    session.play(150).unwrap();
    let (later, near_later) = survey(&mut session.world);
    assert_ne!(first, later);
    assert!(near_later > near_at_first * 3 / 2, "{near_at_first}, then {near_later}");
}
