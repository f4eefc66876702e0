//! What Bevy is shown of the game, and how that looks.

use bevy::prelude::*;
use colony::{
    Building, Deposit, Facing, Faction, Gatherer, Health, OwnedBy, Pos, Targets, Team, Thorns, Volatile, Weapon,
};
use dacapo::Via;
use dacapo::mirror::{Blender, Mirror};
use dacapo_bevy::{DacapoAppExt, GameWorld, Pose, Status, Twins};

use crate::Step;
use crate::art::{Art, Shape, colour_of};
use crate::camera::Lens;
use crate::sketch::{Layer, Sketch};

const BAR_STEPS: f32 = 16.0;
const PUFF_SECONDS: f32 = 0.7;

#[derive(Component, Clone, PartialEq)]
struct Look {
    shape: Shape,
    colour: Color,
    size: f32,
}

/// On a unit's twin.
#[derive(Component, Clone, PartialEq)]
pub struct Unit {
    pub faction: u8,
    /// How full its health bar is, in steps, so that a scratch changes nothing here.
    bar: f32,
}

/// A ring that spreads where a unit fell. It has the seconds since.
#[derive(Component)]
struct Puff(f32);

#[derive(Component)]
struct Ground;

type UnitParts<'a> = (&'a Team, Option<&'a Weapon>, dacapo::Has<Gatherer>, dacapo::Has<Thorns>, dacapo::Has<Volatile>);

pub fn plugin(app: &mut App) {
    let units = Mirror::new::<UnitParts, dacapo::With<Health>>(|(team, weapon, gathers, is_thorny, explodes)| {
        let (shape, size) = match weapon {
            _ if gathers => (Shape::Worker, 2.0),
            _ if is_thorny => (Shape::Knight, 3.0),
            _ if explodes => (Shape::Sapper, 2.6),
            Some(weapon) if weapon.range > 4.0 => (Shape::Archer, 2.8),
            _ => (Shape::Soldier, 2.8),
        };
        Look { shape, colour: colour_of(team.0), size }
    });
    let buildings = Mirror::new::<Via<OwnedBy, &Faction>, dacapo::With<Building>>(|owner| Look {
        shape: Shape::Building,
        colour: colour_of(owner.0).mix(&Color::BLACK, 0.35),
        size: 8.0,
    });
    let deposits = Mirror::new::<&Deposit, ()>(|deposit| match deposit.left {
        0..10 => Look { shape: Shape::Gem, colour: Color::srgb(0.62, 0.6, 0.52), size: 1.3 },
        _ => Look { shape: Shape::Gem, colour: Color::srgb(1.0, 0.88, 0.42), size: 4.2 },
    });
    let vitals = Mirror::new::<(&Team, &Health), ()>(|(team, health)| Unit {
        faction: team.0,
        bar: (health.now / health.max * BAR_STEPS).ceil().clamp(0.0, BAR_STEPS) / BAR_STEPS,
    });
    let poses = Mirror::new::<(&Pos, Option<&Facing>), ()>(|(at, facing)| {
        let layer = if facing.is_some() { Layer::Units } else { Layer::Things };
        let turn = Quat::from_rotation_z(facing.map_or(0.0, |facing| facing.0));
        Pose(Transform::from_xyz(at.x, at.y, layer.z()).with_rotation(turn))
    });
    app.init_resource::<Art>()
        .mirror_component(units)
        .mirror_component(buildings)
        .mirror_component(deposits)
        .mirror_component(vitals)
        .mirror_transform(Blender::new(poses).with_snap_distance(5.0))
        .add_observer(dress)
        .add_observer(puff)
        .add_systems(Startup, |art: Res<Art>, mut commands: Commands| {
            commands.spawn((Ground, Sprite { image: art.ground.clone(), custom_size: Some(Vec2::ONE), ..default() }));
        })
        .add_systems(Update, (draw_ground, draw_fights, draw_bars, spread_puffs).in_set(Step::Draw));
}

fn dress(inserted: On<Insert, Look>, looks: Query<&Look>, art: Res<Art>, mut commands: Commands) {
    if let Ok(look) = looks.get(inserted.entity) {
        commands.entity(inserted.entity).insert(art.sprite(look.shape, look.colour, look.size));
    }
}

fn puff(
    fallen: On<Remove, Unit>,
    units: Query<(&Unit, &Transform)>,
    game: Res<GameWorld>,
    art: Res<Art>,
    mut commands: Commands,
) {
    if let (Ok((unit, &place)), Status::Playing) = (units.get(fallen.entity), game.status()) {
        commands.spawn((Puff(0.0), art.sprite(Shape::Ring, colour_of(unit.faction), 2.0), place));
    }
}

fn spread_puffs(
    mut puffs: Query<(Entity, &mut Puff, &mut Transform, &mut Sprite)>,
    time: Res<Time<Real>>,
    mut commands: Commands,
) {
    for (entity, mut puff, mut place, mut sprite) in &mut puffs {
        puff.0 += time.delta_secs();
        let done = puff.0 / PUFF_SECONDS;
        place.scale = Vec3::splat(1.0 + 3.0 * done.sqrt());
        sprite.color.set_alpha((1.0 - done).max(0.0));
        if done >= 1.0 {
            commands.entity(entity).despawn();
        }
    }
}

fn draw_ground(mut ground: Single<&mut Transform, With<Ground>>, lens: Res<Lens>, mut sketch: ResMut<Sketch>) {
    let side = Vec2::splat(lens.map);
    **ground = Transform::from_translation((side / 2.0).extend(Layer::Ground.z())).with_scale(side.extend(1.0));
    for along in (0..lens.map as u32).step_by(20).map(|along| along as f32) {
        let faint = Color::WHITE.with_alpha(0.012);
        sketch.line(Vec2::X * along, side.with_x(along), lens.zoom, faint, Layer::Ground);
        sketch.line(Vec2::Y * along, side.with_y(along), lens.zoom, faint, Layer::Ground);
    }
    sketch.outline(Rect::from_corners(Vec2::ZERO, side), 2.0 * lens.zoom, Color::WHITE.with_alpha(0.1), Layer::Ground);
}

/// A line from each fighter to the target that it can reach. It is drawn anew in each frame, straight from the game.
fn draw_fights(game: Res<GameWorld>, twins: Res<Twins>, places: Query<&Transform>, mut sketch: ResMut<Sketch>) {
    let place = |entity| Some(places.get(twins.get(entity)?).ok()?.translation.xy());
    for (unit, team, weapon, target) in &game.world().query_ref::<(dacapo::Entity, &Team, &Weapon, &Targets), ()>() {
        let ends = place(unit).zip(place(target.0));
        if let Some((from, to)) = ends.filter(|(from, to)| from.distance(*to) <= weapon.range + 0.5) {
            sketch.line(from, to, 0.16, colour_of(team.0).with_alpha(0.35), Layer::Marks);
        }
    }
}

fn draw_bars(units: Query<(&Unit, &Transform)>, mut sketch: ResMut<Sketch>) {
    for (unit, place) in units.iter().filter(|(unit, _)| unit.bar < 1.0) {
        let (left, length) = (place.translation.xy() + Vec2::new(-1.1, 1.8), Vec2::X * 2.2);
        sketch.line(left, left + length, 0.4, Color::BLACK.with_alpha(0.85), Layer::Bars);
        sketch.line(left, left + length * unit.bar, 0.27, Color::hsl(115.0 * unit.bar, 0.7, 0.58), Layer::Bars);
    }
}
