use arcade::common::Transform;
use arcade::draw::Shape;
use arcade::games::jump::{Body, Camera, GROUND, Jump, Pad, Player, Stance};
use arcade::{Game, Key, Keyboard, Session, Setup};
use dacapo::prelude::*;

fn jump() -> (Session, Entity) {
    let session = Session::of::<Jump>(Setup::at_most(&Jump::INFO, 0)).unwrap();
    let player = session.world.named("player").unwrap();
    (session, player)
}

fn press(session: &mut Session, keys: &[Key]) {
    session.tick(Some(&Keyboard::pressing(keys))).unwrap();
}

fn height(session: &Session, entity: Entity) -> f32 {
    GROUND - session.world.require::<Transform>(entity).unwrap().y
}

#[test]
fn player_rises_falls_and_lands_in_three_colours() {
    let (mut session, player) = jump();
    let (mut stances, mut colors) = (Vec::new(), Vec::new());
    for tick in 0..60 {
        press(&mut session, if tick == 1 { &[Key::Space] } else { &[] });
        let stance = *session.world.require::<Stance>(player).unwrap();
        assert_eq!(height(&session, player) > 0.0, stance != Stance::Idle);
        stances.push(stance);
        colors.extend(session.draw().unwrap().shapes().iter().rev().find_map(|shape| match shape {
            Shape::Quad { color, .. } => Some(*color),
            _ => None,
        }));
    }
    stances.dedup();
    colors.dedup();
    assert_eq!(stances, [Stance::Idle, Stance::Rising, Stance::Falling, Stance::Idle]);
    assert!(colors.len() == 4 && colors[0] == colors[3]);
}

#[test]
fn only_what_has_player_input_and_body_jumps() {
    let (mut session, _) = jump();
    let (player, pad, body, at) = (Player::default(), Pad::default(), Body::default(), Transform::default());
    let world = &mut session.world;
    let entities = [
        world.spawn((player.clone(), pad, body, at)),
        world.spawn((pad, body, at)),
        world.spawn((player.clone(), body, at)),
        world.spawn((player, pad, at)),
    ];
    press(&mut session, &[Key::Space]);
    assert_eq!(entities.map(|entity| height(&session, entity) > 0.0), [true, false, false, false]);
}

#[test]
fn enter_takes_the_body_away_and_the_same_keys_move_the_camera() {
    let (mut session, player) = jump();
    press(&mut session, &[]);
    press(&mut session, &[Key::Enter]);
    assert!(!session.world.has::<Body>(player) && !session.world.has::<Stance>(player));

    press(&mut session, &[Key::Right, Key::Up]);
    let camera = *session.world.resource::<Camera>();
    assert!(camera.x > 0.0 && camera.y < 0.0);
    assert_eq!(session.world.get(player), Some(&Transform::default()));

    press(&mut session, &[Key::Enter]);
    press(&mut session, &[Key::Right, Key::Up]);
    assert!(height(&session, player) > 0.0 && session.world.require::<Transform>(player).unwrap().x > 0.0);
}

#[test]
fn stance_is_dropped_by_a_rewind_and_rebuilt_by_the_view() {
    let (mut session, player) = jump();
    session.keep_history().unwrap();
    press(&mut session, &[Key::Space]);
    (0..60).for_each(|_| press(&mut session, &[]));
    session.rewind_to(5).unwrap();
    assert_eq!(session.world.get::<Stance>(player), None);
    session.draw().unwrap();
    assert_eq!(session.world.get(player), Some(&Stance::Rising));
}

#[test]
fn bot_jumps_and_spectates() {
    let (mut session, player) = jump();
    let mut seen = Vec::new();
    for _ in 0..600 {
        session.play(1).unwrap();
        seen.push(session.world.get::<Stance>(player).copied());
    }
    for stance in [Some(Stance::Idle), Some(Stance::Rising), Some(Stance::Falling), None] {
        assert!(seen.contains(&stance), "{stance:?}");
    }
}
