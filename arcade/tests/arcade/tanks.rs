use arcade::common::{Motion, Transform};
use arcade::draw::{SCREEN, Shape, paint};
use arcade::games::tanks::{Left, Right, Tanks, Track, Turret};
use arcade::{Game, Session, Setup};
use dacapo::prelude::*;
use std::collections::BTreeSet;

fn tanks(count: u32) -> Session {
    Session::of::<Tanks>(Setup { seed: 3, count }).unwrap()
}

fn part<T: Component + Copy>(session: &Session, name: &str) -> T {
    *session.world.require::<T>(session.world.named(name).unwrap()).unwrap()
}

fn bullets_drawn(session: &mut Session) -> usize {
    session.draw().unwrap().shapes().iter().filter(|shape| matches!(shape, Shape::Disc { radius: 3.0, .. })).count()
}

#[test]
fn tanks_start_evenly_spaced_along_the_top() {
    for (count, xs) in [(4, &[100.0, 300.0, 500.0, 700.0][..]), (3, &[133.0, 400.0, 666.0]), (1, &[400.0])] {
        let session = tanks(count);
        for (number, &x) in xs.iter().enumerate() {
            assert_eq!(part::<Transform>(&session, &format!("tank{number}")), Transform { x, y: 0.0, rotation: 0.0 });
            assert_eq!(part::<Motion>(&session, &format!("tank{number}")), Motion::default());
        }
    }
}

#[test]
fn starting_values_fill_their_ranges_and_no_more() {
    let mut world = tanks(1000).world;
    let tanks = world.query::<(&Track<Left>, &Track<Right>, &Turret)>();
    let all = |field: fn((&Track<Left>, &Track<Right>, &Turret)) -> f32| -> BTreeSet<u32> {
        tanks.iter().map(field).inspect(|value| assert_eq!(value.fract(), 0.0)).map(|value| value as u32).collect()
    };
    assert_eq!(all(|tank| tank.0.speed), (1..=4).collect());
    assert_eq!(all(|tank| tank.1.speed), (1..=4).collect());
    assert_eq!(all(|tank| tank.2.angle), (0..=6).collect());
    assert_eq!(all(|tank| tank.2.reload_time as f32), (10..=29).collect());
    assert_eq!(all(|tank| tank.2.gun_power), (7..=19).collect());
    assert!(tanks.iter().all(|(_, _, gun)| gun.angle_delta.abs() <= 0.1 && gun.reload_countdown == gun.reload_time));
}

#[test]
fn tank_drives_down_at_the_sum_of_its_tracks() {
    let mut session = tanks(4);
    session.play(5).unwrap();
    let speed = part::<Track<Left>>(&session, "tank1").speed + part::<Track<Right>>(&session, "tank1").speed;
    assert_eq!(part::<Transform>(&session, "tank1"), Transform { x: 300.0, y: 5.0 * speed, rotation: 0.0 });
}

#[test]
fn bullet_waits_disabled_then_leaves_the_tank_and_is_reused() {
    let mut session = tanks(1);
    let Turret { reload_time, bullet, .. } = part(&session, "tank0");
    assert_eq!(session.world.named("bullet0"), Some(bullet));
    for shot in 0..3 {
        session.play(u64::from(reload_time) - 1).unwrap();
        assert_eq!(session.world.is_enabled::<Transform>(bullet), shot > 0);
        assert_eq!(session.world.is_enabled::<Motion>(bullet), shot > 0);
        assert_eq!(bullets_drawn(&mut session), usize::from(shot > 0));
        assert_eq!(Tanks::report(&session.world).len(), 1);

        let from = part::<Transform>(&session, "tank0");
        session.play(1).unwrap();
        let (gun, speed) = (part::<Turret>(&session, "tank0"), part::<Motion>(&session, "tank0").dy);
        let (dx, dy) = (-gun.angle.sin() * gun.gun_power, speed + gun.angle.cos() * gun.gun_power);
        let at = part::<Transform>(&session, "bullet0");
        assert!((at.x - from.x - dx).abs() < 1e-3 && (at.y - from.y - dy).abs() < 1e-3, "{at:?}");
        assert_eq!(gun.reload_countdown, reload_time);
        assert_eq!(
            Tanks::report(&session.world),
            [&format!("tank0 is at (400, {})", from.y + speed), "tank0 says bang!"]
        );
    }
    assert_eq!(session.world.len(), 2);
}

#[test]
fn tank_whose_bullet_is_gone_drives_on() {
    let mut session = tanks(1);
    session.world.despawn(session.world.named("bullet0").unwrap()).unwrap();
    session.play(60).unwrap();
    assert_eq!((session.world.len(), bullets_drawn(&mut session)), (1, 0));
}

#[test]
fn every_tank_stays_in_the_picture_in_its_colour() {
    let mut session = tanks(7);
    for ticks in [0, 50, 550, 5000] {
        session.play(ticks).unwrap();
        let frame = session.draw().unwrap();
        let picture = paint(frame);
        let colors = frame.shapes().iter().filter_map(|shape| match *shape {
            Shape::Disc { center, radius: 14.0, .. } => Some(center),
            _ => None,
        });
        let colors = colors.map(|center| {
            assert!((0.0..SCREEN.y).contains(&center.y), "a tank is at {center}");
            let pixel = picture.pixel(center.x as u32, center.y as u32).unwrap();
            [pixel.red(), pixel.green(), pixel.blue()].map(|channel| u8::from(channel > 128))
        });
        let expected = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0], [1, 0, 0]];
        assert_eq!(colors.collect::<Vec<_>>(), expected);
    }
}
