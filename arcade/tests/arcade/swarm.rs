use arcade::common::{Motion, Transform};
use arcade::games::swarm::{Attractors, Life, Swarm};
use arcade::{Session, Setup};
use dacapo::prelude::*;

fn swarm(count: u32) -> Session {
    Session::of::<Swarm>(Setup { seed: 5, count }).unwrap()
}

/// Every bit of every dot after some ticks, in the order of visits.
fn dots_on(threads: usize) -> Vec<(Entity, [u32; 5])> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        // Several splits, the last of them not a whole number of vectors.
        let mut session = swarm(10_003);
        session.play(40).unwrap();
        let dots = session.world.query::<(Entity, &Transform, &Motion, &Life)>();
        let bits = f32::to_bits;
        dots.iter()
            .map(|(dot, at, by, life)| (dot, [bits(at.x), bits(at.y), bits(by.dx), bits(by.dy), life.0]))
            .collect()
    })
}

/// Only an optimised build vectorises, so CI runs this in one too.
#[test]
fn state_is_equal_on_1_2_and_8_threads_and_off_the_vector_path() {
    let expected = dots_on(1);
    assert!(dots_on(2) == expected && dots_on(8) == expected);
    assert!(!dacapo::__private::use_vector_path(false));
    let scalar = [dots_on(1), dots_on(8)];
    dacapo::__private::use_vector_path(true);
    assert!(scalar.iter().all(|dots| *dots == expected));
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
