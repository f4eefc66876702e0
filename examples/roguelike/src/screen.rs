//! Drawing. It only reads the world.

use dacapo::prelude::*;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, Paragraph, Wrap};

use crate::blast::{Blast, RADIUS};
use crate::hero::FULL_HEALTH;
use crate::map::{Dungeon, Ground, HEIGHT, WIDTH};
use crate::parts::*;

const KEYS: &str = "hjklyubn/arrows move  . wait  g take  1-9 use  r raise  > stairs  z undo  s save";

/// Draws a list of choices, and a notice under it.
pub fn draw_menu(frame: &mut Frame, choices: &[&str], chosen: usize, notice: &str) {
    let mut lines = vec![Line::from("THE POWDER CELLAR").bold(), Line::from("Bring back the amulet."), Line::default()];
    for (at, choice) in choices.iter().enumerate() {
        lines.push(if at == chosen { Line::from(format!("> {choice} <")).yellow() } else { Line::from(*choice) });
    }
    lines.extend([Line::default(), Line::from(notice).red()]);
    let text = Paragraph::new(lines).centered().wrap(Wrap { trim: true });
    frame.render_widget(text, frame.area().centered_vertically(Constraint::Length(12)));
}

/// Draws the level, the pack and the log. A notice takes the place of the list of keys.
pub fn draw_game(frame: &mut Frame, world: &World, notice: &str) -> Result {
    let [top, log, footer] = frame.area().layout(&Layout::vertical([HEIGHT as u16 + 2, 4, 1]));
    let [map, side] = top.layout(&Layout::horizontal([WIDTH as u16 + 2, 22]));
    draw_map(frame, map, world)?;
    draw_hero(frame, side, world)?;
    let lines = world.resource::<Log>().0.iter().map(|(turn, message)| {
        Line::from(message.as_str()).fg(if *turn == world.tick() { Color::White } else { Color::DarkGray })
    });
    frame.render_widget(Text::from_iter(lines), log);
    let help = match world.resource::<State<Phase>>().get() {
        Phase::Exploring => KEYS,
        Phase::Dead => "You die. Press z to think again, or q for the menu.",
        Phase::Won => "You climb into daylight with the amulet. You win! Press q for the menu.",
    };
    frame.render_widget(Line::from(if notice.is_empty() { help } else { notice }).cyan(), footer);
    Ok(())
}

fn draw_map(frame: &mut Frame, area: Rect, world: &World) -> Result {
    let dungeon = world.resource::<Dungeon>();
    let eye = *world.query_ref::<&Tile, With<Hero>>().single()?;
    let blasts: Vec<Tile> =
        world.events::<Blast>().filter(|&(tick, _)| tick == world.tick()).map(|(_, blast)| blast.0).collect();
    let border = Block::bordered().title(format!(" Level {} ", dungeon.depth() + 1));
    let inside = border.inner(area);
    frame.render_widget(border, area);
    for tile in Dungeon::tiles().filter(|&tile| dungeon.was_seen(tile)) {
        let at = (inside.x + tile.0 as u16, inside.y + tile.1 as u16).into();
        if !inside.contains(at) {
            continue;
        }
        let in_sight = dungeon.sees(eye, tile);
        let top = world.find(&tile).filter(|_| in_sight).max_by_key(|&thing| world.has::<Solid>(thing));
        let (glyph, colour) = match (top, dungeon.ground(tile)) {
            (Some(thing), _) => look(world, thing),
            (None, Ground::Up) => ('<', Color::White),
            (None, Ground::Down) => ('>', Color::White),
            (None, ground) => {
                (if ground == Ground::Wall { '#' } else { '.' }, if in_sight { Color::Gray } else { Color::DarkGray })
            }
        };
        let cell = frame.buffer_mut()[at].set_char(glyph).set_fg(colour);
        if blasts.iter().any(|blast| blast.distance(tile) <= RADIUS) {
            cell.set_bg(Color::Red);
        }
    }
    Ok(())
}

fn look(world: &World, thing: Entity) -> (char, Color) {
    match world.get::<Item>(thing) {
        Some(Item::Potion) => ('!', Color::Magenta),
        Some(Item::Bomb) => ('*', if world.has::<Fuse>(thing) { Color::LightRed } else { Color::Cyan }),
        Some(Item::Amulet) => ('"', Color::LightYellow),
        None if world.has::<Hero>(thing) => ('@', Color::LightYellow),
        None if world.has::<Explosive>(thing) => ('0', Color::Yellow),
        None => (world.get::<Name>(thing).and_then(|name| name.chars().next()).unwrap_or('?'), Color::LightGreen),
    }
}

fn draw_hero(frame: &mut Frame, area: Rect, world: &World) -> Result {
    let heroes = world.query_ref::<(Entity, &Health), With<Hero>>();
    let (hero, health) = heroes.single()?;
    let mut lines = vec![format!("Health {}/{FULL_HEALTH}", health.0.max(0)), String::new()];
    for (slot, item) in world.relations::<CarriedBy>().sources(hero).enumerate() {
        lines.push(format!("{} {}", slot + 1, world.require::<Name>(item)?));
    }
    let border = Block::bordered().title(format!(" Turn {} ", world.tick())).title_bottom(" q menu ");
    frame.render_widget(Paragraph::new(Text::from_iter(lines)).block(border), area);
    Ok(())
}
