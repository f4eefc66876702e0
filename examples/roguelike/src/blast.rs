//! Explosions, which set each other off within one turn.

use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

use crate::map::{Dungeon, Ground};
use crate::parts::*;

pub const RADIUS: i32 = 2;
const DAMAGE: i32 = 8;

/// Something exploded on this tile.
#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Blast(pub Tile);

pub fn burn_fuses(mut fuses: Query<&mut Fuse, With<Tile>>) {
    fuses.for_each(|fuse| fuse.0 = fuse.0.saturating_sub(1));
}

/// Each round uses up an explosive, so the chain ends by itself and needs no cap.
pub fn chain_reaction() -> Group {
    let any_due = |fuses: Query<&Fuse, With<Tile>>| fuses.iter().any(|fuse| fuse.0 == 0);
    Group::new("chain reaction").with(detonate).with(scorch).repeat_while(any_due, u32::MAX)
}

fn detonate(
    explosives: Query<(Entity, &Name, &Fuse, &Tile)>,
    mut blasts: EventWriter<Blast>,
    mut narrator: Narrator,
    mut commands: Commands,
) {
    for (entity, name, _, &tile) in explosives.iter().filter(|(_, _, fuse, _)| fuse.0 == 0) {
        narrator.say(format!("The {name} explodes!"));
        blasts.send(Blast(tile));
        commands.despawn(entity);
    }
}

fn scorch(
    mut blasts: EventReader<Blast>,
    mut things: Query<(Option<&mut Health>, Has<Explosive>)>,
    tiles: Index<Tile>,
    mut dungeon: ResMut<Dungeon>,
    mut commands: Commands,
) -> Result {
    for &Blast(centre) in blasts.read() {
        for tile in centre.around(RADIUS) {
            if centre.distance(tile) < RADIUS && dungeon.ground(tile) == Ground::Wall {
                dungeon.set(tile, Ground::Floor);
            }
            for thing in tiles.find(&tile) {
                let (health, explosive) = things.require_mut(thing)?;
                if let Some(health) = health {
                    health.0 -= DAMAGE;
                }
                if explosive {
                    commands.insert(thing, Fuse(0));
                }
            }
        }
    }
    Ok(())
}
