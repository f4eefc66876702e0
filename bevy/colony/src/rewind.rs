//! Pausing, and moving through the history of a local game.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use dacapo_bevy::{GameWorld, LocalGame};

use crate::Step;
use crate::camera::Lens;
use crate::sketch::{Layer, Sketch};

/// How many ticks pass in a second of winding.
const WINDING: f32 = 80.0;

/// The bar along the bottom of the window.
#[derive(Resource, Default)]
pub struct Timeline {
    /// The ticks that can be gone to; `None` in co-op.
    pub ticks: Option<RangeInclusive<u64>>,
    is_paused: bool,
    is_dragged: bool,
    /// The part of a tick that winding has still to go.
    owed: f32,
}

impl Timeline {
    /// Where it is in the window.
    fn bar(lens: &Lens) -> Rect {
        Rect::new(16.0 - lens.corner.x, 34.0 - lens.corner.y, lens.corner.x - 16.0, 39.0 - lens.corner.y)
    }

    /// Whether the pointer is on it.
    pub fn is_under(&self, lens: &Lens) -> bool {
        self.ticks.is_some() && Self::bar(lens).inflate(12.0).contains(lens.pointer)
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Timeline>()
        .add_systems(Update, (draw, wind).chain().in_set(Step::Draw).after(crate::hud::draw_panels));
}

fn wind(
    mut timeline: ResMut<Timeline>,
    local: Option<NonSend<LocalGame>>,
    mut game: ResMut<GameWorld>,
    mut clock: ResMut<Time<Virtual>>,
    time: Res<Time<Real>>,
    lens: Res<Lens>,
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Res<ButtonInput<MouseButton>>,
) -> Result {
    let Some(history) = local.as_ref().and_then(|local| local.history()) else { return Ok(()) };
    timeline.ticks = history.ticks();
    let Some((first, last)) = history.ticks().map(RangeInclusive::into_inner) else { return Ok(()) };

    let is_grabbed = buttons.just_pressed(MouseButton::Left) && timeline.is_under(&lens);
    timeline.is_dragged = is_grabbed || timeline.is_dragged && buttons.pressed(MouseButton::Left);
    timeline.is_paused ^= keys.just_pressed(KeyCode::Space);
    let way = f32::from(u8::from(keys.pressed(KeyCode::KeyE))) - f32::from(u8::from(keys.pressed(KeyCode::KeyQ)));
    let now = game.world().tick();
    let wanted = if timeline.is_dragged {
        let bar = Timeline::bar(&lens);
        first + ((lens.pointer.x - bar.min.x) / bar.width() * (last - first) as f32).round() as u64
    } else {
        let ticks = timeline.owed + way * WINDING * time.delta_secs();
        timeline.owed = ticks.fract();
        now.saturating_add_signed(ticks as i64)
    };
    if wanted != now {
        history.seek(game.world_mut(), wanted.clamp(first, last))?;
    }
    match timeline.is_paused || timeline.is_dragged || way != 0.0 {
        true => clock.pause(),
        false => clock.unpause(),
    }
    Ok(())
}

fn draw(timeline: Res<Timeline>, game: Res<GameWorld>, lens: Res<Lens>, mut sketch: ResMut<Sketch>) {
    let Some(ticks) = &timeline.ticks else { return };
    let share = game.world().tick().saturating_sub(*ticks.start()) as f32 / (ticks.end() - ticks.start()).max(1) as f32;
    let bar = Timeline::bar(&lens);
    let now = bar.min.x + bar.width() * share.min(1.0);
    let knob = Rect::from_center_size(bar.center().with_x(now), Vec2::new(5.0, 15.0));
    let past = Rect::from_corners(bar.min, bar.max.with_x(now));
    for (area, colour) in
        [(bar, Color::srgb(0.24, 0.28, 0.33)), (past, Color::srgb(0.33, 0.72, 1.0)), (knob, Color::WHITE)]
    {
        sketch.fill(Rect::from_corners(lens.on_map(area.min), lens.on_map(area.max)), colour, Layer::Panels);
    }
}
