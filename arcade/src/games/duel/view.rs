use super::rules::{BLAST_TICKS, FULL_HEALTH};
use super::{Blast, Bullet, Gun, Pillar, Round, Tank};
use crate::common::{Transform, direction};
use crate::draw::{Align, Color, Frame, SCREEN};
use dacapo::prelude::*;
use glam::vec2;

const PLAYERS: [(&str, u32); 4] = [("Red", 0xe03c31), ("Blue", 0x2a6fdb), ("Green", 0x2e9e4f), ("Gold", 0xd99a00)];
const GROUND: Color = Color::hex(0xf4f1e8);
const INK: Color = Color::hex(0x2b2d33);

fn player(number: usize) -> (&'static str, Color) {
    let (name, color) = PLAYERS[number % PLAYERS.len()];
    (name, Color::hex(color))
}

pub fn field(pillars: Query<(&Pillar, &Transform)>, mut frame: ResMut<Frame>) {
    frame.clear(GROUND);
    for (pillar, place) in &pillars {
        frame.disc(place.position(), pillar.radius, GROUND.mix(INK, 0.5));
        frame.disc(place.position(), pillar.radius - 4.0, GROUND.mix(INK, 0.3));
    }
}

pub fn tanks(guns: Query<(&Gun, &ChildOf)>, hulls: Query<(&Tank, &Transform)>, mut frame: ResMut<Frame>) {
    for (gun, ChildOf(hull)) in &guns {
        let Some((tank, hull)) = hulls.get(*hull) else { continue };
        let (at, ahead, color) = (hull.position(), direction(hull.rotation), player(tank.player).1);
        for side in [-13.0, 13.0] {
            frame.rect(at + ahead.perp() * side, vec2(36.0, 8.0), hull.rotation, INK);
        }
        frame.rect(at, vec2(32.0, 22.0), hull.rotation, color);
        frame.rect(at + ahead * 15.0, vec2(4.0, 14.0), hull.rotation, color.mix(Color::WHITE, 0.7));

        let aim = hull.rotation + gun.angle;
        frame.rect(at + direction(aim) * 17.0, vec2(20.0, 6.0), aim, INK);
        frame.disc(at, 10.0, INK);
        frame.disc(at, 8.5, color.mix(Color::WHITE, if gun.reload == 0 { 0.35 } else { 0.0 }));

        for pip in 0..FULL_HEALTH {
            let shade = if pip < tank.health { color } else { INK.alpha(0.15) };
            frame.rect(at + vec2(8.0 * pip as f32 - 16.0, -32.0), vec2(6.0, 4.0), 0.0, shade);
        }
    }
}

pub fn shots(bullets: Query<(&Bullet, &Transform)>, blasts: Query<(&Blast, &Transform)>, mut frame: ResMut<Frame>) {
    for (bullet, place) in &bullets {
        frame.disc(place.position(), 3.5, player(bullet.player).1);
    }
    for (blast, place) in &blasts {
        let spent = blast.age as f32 / BLAST_TICKS as f32;
        frame.disc(place.position(), blast.radius * spent.sqrt(), Color::hex(0xff8c1a).alpha(1.0 - spent));
    }
}

pub fn scores(round: Res<Round>, mut frame: ResMut<Frame>) {
    for (number, wins) in round.wins.iter().enumerate().take(round.players()) {
        let ((name, color), x) = (player(number), SCREEN.x * (number as f32 + 0.5) / round.players() as f32);
        frame.text(format!("{name} {wins}"), vec2(x, 26.0), 18.0, Align::Center, color);
    }
    if round.countdown.is_some() {
        let winner = round.winner.map(player).map(|(name, color)| (format!("{name} wins the round"), color));
        let (text, color) = winner.unwrap_or(("A draw".to_owned(), INK));
        frame.text(text, vec2(SCREEN.x / 2.0, 130.0), 36.0, Align::Center, color);
    }
}
