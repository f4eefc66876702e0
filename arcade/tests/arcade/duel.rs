use arcade::common::Transform;
use arcade::games::duel::{Bullet, Duel, Gun, Orders, Round, Tank};
use arcade::{Key, Keyboard, Session, Setup, TICK};
use dacapo::prelude::*;

/// Two tanks that face each other along the top of the field, with nothing between them.
fn face_to_face() -> (Session, [Entity; 2]) {
    let mut session = Session::of::<Duel>(Setup { seed: 1, count: 2 }).unwrap();
    let tanks = ["tank0", "tank1"].map(|name| session.world.named(name).unwrap());
    session.world.insert(tanks[0], Transform { x: 100.0, y: 60.0, rotation: 0.0 }).unwrap();
    session.world.insert(tanks[1], Transform { x: 300.0, y: 60.0, rotation: std::f32::consts::PI }).unwrap();
    (session, tanks)
}

/// Player 0 gives these orders, and player 1 none.
fn order(session: &mut Session, orders: Orders, ticks: u32) {
    for _ in 0..ticks {
        session.world.queue_input(0, orders);
        session.schedule.run(&mut session.world, TICK).unwrap();
    }
}

fn place(session: &Session, tank: Entity) -> Transform {
    *session.world.require(tank).unwrap()
}

#[test]
fn equal_tracks_drive_straight_and_unequal_ones_turn_the_hull() {
    let (mut session, [tank, _]) = face_to_face();
    order(&mut session, Orders { left: 1, right: 1, ..Orders::default() }, 10);
    assert_eq!(place(&session, tank), Transform { x: 120.0, y: 60.0, rotation: 0.0 });
    order(&mut session, Orders { left: 1, right: -1, ..Orders::default() }, 11);
    let Transform { x, y, rotation } = place(&session, tank);
    assert!((x, y) == (120.0, 60.0) && (rotation - 0.5).abs() < 1e-5, "{x} {y} {rotation}");
}

#[test]
fn orders_out_of_range_drive_no_faster() {
    let (mut session, [tank, _]) = face_to_face();
    order(&mut session, Orders { left: i8::MIN, right: i8::MIN, ..Orders::default() }, 10);
    assert_eq!(place(&session, tank).x, 80.0);
}

#[test]
fn walls_and_other_tanks_stop_a_tank() {
    let (mut session, [tank, other]) = face_to_face();
    order(&mut session, Orders { left: -1, right: -1, ..Orders::default() }, 100);
    assert_eq!(place(&session, tank).x, 19.0);
    order(&mut session, Orders { left: 1, right: 1, ..Orders::default() }, 200);
    assert!(place(&session, other).x - place(&session, tank).x > 35.0);
}

#[test]
fn a_shot_leaves_along_the_turret() {
    let (mut session, _) = face_to_face();
    order(&mut session, Orders { turn: 1, ..Orders::default() }, 35);
    order(&mut session, Orders { fire: true, ..Orders::default() }, 10);
    let bullets = session.world.query_ref::<&Transform, With<Bullet>>();
    let [bullet] = bullets.iter().collect::<Vec<_>>()[..] else { panic!("the gun must reload between shots") };
    assert!((bullet.x - 100.0).abs() < 1.0 && (bullet.y - 149.0).abs() < 1.0, "{bullet:?}");
}

#[test]
fn five_hits_win_the_round_and_a_new_one_follows() {
    let (mut session, [_, victim]) = face_to_face();
    let fire = Orders { fire: true, ..Orders::default() };
    order(&mut session, fire, 170);
    assert_eq!(session.world.require::<Tank>(victim).unwrap().health, 1);
    order(&mut session, fire, 30);
    assert_eq!((session.world.named("tank1"), session.world.named("turret1")), (None, None));
    assert_eq!(session.world.resource::<Round>().wins, [1, 0]);

    order(&mut session, Orders::default(), 150);
    let healths: Vec<_> = session.world.query::<&Tank>().iter().map(|tank| tank.health).collect();
    assert_eq!((healths, session.world.query::<&Gun>().iter().count()), (vec![5, 5], 2));
    assert_eq!(session.world.resource::<Round>().wins, [1, 0]);
}

#[test]
fn the_bot_lets_go_of_a_tank_whose_keys_were_pressed() {
    let (mut session, [tank, other]) = face_to_face();
    session.tick(Some(&Keyboard::pressing(&[Key::U, Key::O]))).unwrap();
    (0..20).for_each(|_| session.tick(Some(&Keyboard::default())).unwrap());
    assert_eq!(place(&session, other).x, 298.0);
    assert!(place(&session, tank).x > 110.0);
}

#[test]
fn bots_finish_rounds() {
    for count in 2..=4 {
        let mut session = Session::of::<Duel>(Setup { seed: 3, count }).unwrap();
        session.play(2500).unwrap();
        assert!(session.world.resource::<Round>().wins.iter().sum::<u32>() > 0, "{count} players");
    }
}
