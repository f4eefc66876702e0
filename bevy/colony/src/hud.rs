//! The texts along the top and the bottom of the window, and its title.

use bevy::prelude::*;
use bevy::sprite::Anchor;
use colony::coop::Client;
use colony::{Friends, Seats};
use dacapo_bevy::{GameWorld, Status, Twins};

use crate::Step;
use crate::art::FACTIONS;
use crate::camera::Lens;
use crate::looks::Unit;
use crate::orders::Player;
use crate::rewind::Timeline;
use crate::sketch::{Layer, Sketch};

const HELP: &str = "drag: select   right click: move   1-6: pact   WASD, wheel: camera";
const REWIND_HELP: &str = "   space: pause   Q, E or the bar: rewind";
/// The width of a faction's place in the top bar, in pixels.
const COLUMN: f32 = 136.0;

#[derive(Component, Clone, Copy)]
enum Caption {
    Status,
    Help,
    Faction(usize),
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (draw_panels, write, log_notices).in_set(Step::Draw));
}

fn spawn(camera: Single<Entity, With<Camera2d>>, mut commands: Commands) {
    let own = [(Caption::Status, Color::srgb(0.9, 0.93, 0.96)), (Caption::Help, Color::srgb(0.58, 0.64, 0.7))];
    let factions = FACTIONS.iter().enumerate().map(|(number, faction)| (Caption::Faction(number), faction.1));
    for (label, colour) in factions.chain(own) {
        let text = (Text2d::default(), TextFont::from_font_size(13.0), TextColor(colour), Anchor::TOP_LEFT);
        commands.spawn((label, text, ChildOf(*camera)));
    }
}

pub fn draw_panels(lens: Res<Lens>, timeline: Res<Timeline>, mut sketch: ResMut<Sketch>) {
    let Vec2 { x, y } = lens.corner;
    for (from, to) in [(y, y - 48.0), (-y, if timeline.ticks.is_some() { 52.0 } else { 32.0 } - y)] {
        let area = Rect::from_corners(lens.on_map(Vec2::new(-x, from)), lens.on_map(Vec2::new(x, to)));
        sketch.fill(area, Color::srgb(0.04, 0.05, 0.065), Layer::Panels);
    }
}

fn write(
    mut labels: Query<(&Caption, &mut Text2d, &mut Transform)>,
    mut window: Single<&mut Window>,
    units: Query<&Unit>,
    game: Res<GameWorld>,
    twins: Res<Twins>,
    player: Res<Player>,
    timeline: Res<Timeline>,
    lens: Res<Lens>,
) {
    let (world, mut counts) = (game.world(), [0; FACTIONS.len()]);
    units.iter().for_each(|unit| counts[usize::from(unit.faction) % FACTIONS.len()] += 1);
    let friends = player.faction.map_or(0, |faction| world.resource::<Friends>().0[usize::from(faction)]);
    let seats = &world.resource::<Seats>().0;
    let state = match (game.status(), game.error()) {
        (_, Some(error)) => format!("stopped: {error}"),
        (Status::Playing | Status::Waiting, _) if timeline.ticks.is_none() => format!("{} in co-op", seats.len()),
        (status, _) => format!("{status:?}").to_lowercase(),
    };
    let selected = player.selected.iter().filter(|&&unit| twins.get(unit).is_some()).count();
    let status = format!("tick {}, {state}\n{selected} selected", world.tick());
    let title = format!("Colony: {}", status.replace('\n', ", "));
    if window.title != title {
        window.title = title;
    }

    let Vec2 { x, y } = lens.corner;
    for (&label, mut text, mut place) in &mut labels {
        let (words, left, top) = match label {
            Caption::Status => (status.clone(), 16.0 - x, y - 8.0),
            Caption::Help => {
                (format!("{HELP}{}", if timeline.ticks.is_some() { REWIND_HELP } else { "" }), 16.0 - x, 24.0 - y)
            }
            Caption::Faction(number) => {
                let side = match friends >> number & 1 {
                    _ if player.faction == Some(number as u8) => "you",
                    1 => "ally",
                    _ => "foe",
                };
                let is_played = seats.contains(&(number as u8)) && side != "you";
                let (name, mark) = (FACTIONS[number].0, if is_played { " (player)" } else { "" });
                let words = format!("{} {name}, {side}\n{}{mark}", number + 1, counts[number]);
                (words, x - COLUMN * (FACTIONS.len() - number) as f32, y - 8.0)
            }
        };
        if text.0 != words {
            text.0 = words;
        }
        place.translation = Vec3::new(left, top, Layer::Text.z());
    }
}

fn log_notices(client: Option<NonSendMut<Client>>) {
    if let Some(mut client) = client {
        client.notices().for_each(|notice| info!("{notice}"));
    }
}
