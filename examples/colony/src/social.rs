//! Squads, their leaders, and the buildings that shelter them.

use dacapo::dynamic::Fields;
use dacapo::prelude::*;
use dacapo::{App, Edges, Graph, Via};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::diplomacy::friends;
use crate::movement::Vel;
use crate::orders::{come_and_go, obey};
use crate::{Allied, Faction, Friends, Legs, Pos, Seats};

/// The number of a unit's faction. It is a copy of `OwnedBy` for hot loops: a relation is sparse, and would take them
/// off the table path.
#[derive(Component, Clone, Copy, Default, PartialEq, Serialize, Deserialize, Fields)]
pub struct Team(pub u8);

/// Units that take orders together.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Squad {
    /// Where it was last sent.
    pub rally: Option<Vec2>,
}

/// Something that a unit can be inside.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Building {}

/// On a unit that takes half damage, since its squad's leader is in an ally's building.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
pub struct Sheltered;

/// From a unit, a squad or a building to its faction.
#[derive(Relation, Clone, Serialize, Deserialize)]
pub struct OwnedBy(pub Entity);

/// From a unit to its squad.
#[derive(Relation, Clone, Serialize, Deserialize)]
pub struct InSquad(pub Entity);

/// From a squad to its leader.
#[derive(Relation, Clone, Serialize, Deserialize)]
pub struct LedBy(pub Entity);

/// From a unit to a building.
#[derive(Relation, Clone, Serialize, Deserialize)]
pub struct Inside(pub Entity);

fn promote(
    leaderless: Query<Entity, (With<Squad>, Without<LedBy>)>,
    members: Relations<InSquad>,
    mut commands: Commands,
) {
    for squad in &leaderless {
        match members.sources(squad).next() {
            Some(next) => commands.insert(squad, LedBy(next)),
            None => commands.despawn(squad),
        }
    }
}

/// Marks the units whose squad's leader is in a building owned by an ally.
fn shelter(
    squads: Query<(Entity, &OwnedBy, Via<LedBy, Via<Inside, &OwnedBy, With<Building>>>), With<Squad>>,
    members: Relations<InSquad>,
    allies: Graph<Allied>,
    sheltered: Query<Entity, With<Sheltered>>,
    mut commands: Commands,
) {
    sheltered.iter().for_each(|unit| commands.remove::<Sheltered>(unit));
    for (squad, us, host) in &squads {
        if allies.contains(us.0, host.0) {
            members.sources(squad).for_each(|unit| commands.insert(unit, Sheltered));
        }
    }
}

fn rally(mut units: Query<(Via<InSquad, &Squad>, &Pos, &Legs, &mut Vel)>) {
    units.for_each(|(squad, at, legs, vel)| {
        if let Some(to) = squad.rally {
            vel.0 = legs.toward(at.0, to);
        }
    });
}

pub fn plugin(app: &mut App) {
    app.component::<Faction>("faction").component::<Team>("team").component::<Squad>("squad");
    app.component::<Building>("building").component::<Sheltered>("sheltered");
    app.component::<OwnedBy>("owned_by").component::<InSquad>("in_squad");
    app.component::<LedBy>("led_by").component::<Inside>("inside");
    app.component::<Edges<Allied>>("allies");
    app.resource_or_default::<Friends>("friends").resource_or_default::<Seats>("seats");
    app.system(come_and_go);
    app.system(obey);
    app.system(friends).before("combat/acquire");
    app.system(promote);
    app.system(shelter);
    // An order overrides where a unit would go by itself.
    app.system(rally).after("combat/acquire").after("economy/seek").before("movement");
}
