//! Selecting units, and giving them orders.

use std::collections::BTreeSet;

use bevy::prelude::*;
use colony::coop::Client;
use colony::{Friends, InSquad, Order, Squad};
use dacapo::Via;
use dacapo_bevy::{GameWorld, Twin, Twins};

use crate::Step;
use crate::camera::Lens;
use crate::looks::Unit;
use crate::rewind::Timeline;
use crate::sketch::{Layer, Sketch};

const PACT_KEYS: [KeyCode; 6] =
    [KeyCode::Digit1, KeyCode::Digit2, KeyCode::Digit3, KeyCode::Digit4, KeyCode::Digit5, KeyCode::Digit6];
/// How near a box or a click must come to a unit, in map units.
const REACH: f32 = 1.4;
const INK: Color = Color::srgb(0.85, 0.95, 1.0);

/// This machine's player.
#[derive(Resource, Default)]
pub struct Player {
    /// `None` until it has a seat.
    pub faction: Option<u8>,
    /// The game's ids, not the twins': a unit that a rewind brings back is still selected.
    pub selected: BTreeSet<dacapo::Entity>,
    /// Where on the map the selection box began.
    anchor: Option<Vec2>,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Player>().add_systems(Update, (select, command, draw).chain().in_set(Step::Draw));
}

fn select(
    mut player: ResMut<Player>,
    client: Option<NonSend<Client>>,
    units: Query<(&Twin, &Unit, &Transform)>,
    lens: Res<Lens>,
    timeline: Res<Timeline>,
    buttons: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    let (faction, pointer) = (client.map_or(Some(0), |it| it.seat().map(|seat| seat as u8)), lens.on_map(lens.pointer));
    player.faction = faction;
    if buttons.just_pressed(MouseButton::Left) && !timeline.is_under(&lens) {
        player.anchor = Some(pointer);
    }
    if let Some(anchor) = player.anchor.take_if(|_| !buttons.pressed(MouseButton::Left)) {
        if !keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]) {
            player.selected.clear();
        }
        let area = Rect::from_corners(anchor, pointer).inflate(REACH);
        let inside =
            units.iter().filter(|(_, unit, at)| Some(unit.faction) == faction && area.contains(at.translation.xy()));
        player.selected.extend(inside.map(|(twin, ..)| twin.entity()));
    }
}

fn command(
    player: Res<Player>,
    mut game: ResMut<GameWorld>,
    mut client: Option<NonSendMut<Client>>,
    lens: Res<Lens>,
    buttons: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    let Some(faction) = player.faction else { return };
    let mut orders = Vec::new();
    if buttons.just_pressed(MouseButton::Right) && !player.selected.is_empty() {
        let to = lens.on_map(lens.pointer).clamp(Vec2::ZERO, Vec2::splat(lens.map)).round();
        orders.push(Order::Move { units: player.selected.iter().copied().collect(), to: (to.x as i16, to.y as i16) });
    }
    let friends = game.world().resource::<Friends>().0[usize::from(faction)];
    let pacts = (0_u8..).zip(PACT_KEYS).filter(|&(_, key)| keys.just_pressed(key));
    orders.extend(pacts.map(|(with, _)| Order::Ally { with, on: friends >> with & 1 == 0 }));
    for order in orders {
        match &mut client {
            Some(client) => client.command(&order).unwrap_or_else(|error| warn!("the order is lost: {error}")),
            None => game.world_mut().queue_command(faction.into(), order),
        }
    }
}

fn draw(
    player: Res<Player>,
    game: Res<GameWorld>,
    twins: Res<Twins>,
    places: Query<&Transform>,
    lens: Res<Lens>,
    mut sketch: ResMut<Sketch>,
) {
    let (squads, mut goals) = (game.world().query_ref::<Via<InSquad, &Squad>, ()>(), Vec::new());
    for &unit in &player.selected {
        let Some(at) = twins.get(unit).and_then(|twin| places.get(twin).ok()).map(|it| it.translation.xy()) else {
            continue;
        };
        sketch.outline(Rect::from_center_size(at, Vec2::splat(3.0)), lens.zoom, INK.with_alpha(0.7), Layer::Marks);
        if let Some(goal) = squads.get(unit).and_then(|squad| squad.rally).map(|to| Vec2::new(to.x, to.y)) {
            sketch.line(at, goal, lens.zoom, INK.with_alpha(0.08), Layer::Marks);
            if !goals.contains(&goal) {
                goals.push(goal);
            }
        }
    }
    for goal in goals {
        let diamond = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y, Vec2::X].map(|way| goal + way * 14.0 * lens.zoom);
        diamond.windows(2).for_each(|side| sketch.line(side[0], side[1], 2.5 * lens.zoom, INK, Layer::Bars));
    }
    if let Some(anchor) = player.anchor {
        let area = Rect::from_corners(anchor, lens.on_map(lens.pointer));
        sketch.fill(area, INK.with_alpha(0.03), Layer::Bars);
        sketch.outline(area, 1.5 * lens.zoom, INK, Layer::Bars);
    }
}
