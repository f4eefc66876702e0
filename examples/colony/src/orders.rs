//! What players do. A player's number is its faction's.

use dacapo::prelude::*;
use dacapo::{PlayerCommands, Roster};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::social::LedBy;
use crate::{Allied, Faction, InSquad, OwnedBy, Squad, Team};

/// A player's command.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub enum Order {
    /// Makes a new squad of some of the player's units, and sends it somewhere.
    Move {
        /// Those that are dead, or another faction's, are left out.
        units: Vec<Entity>,
        /// A place on the map.
        to: (i16, i16),
    },
    /// Makes or breaks a pact.
    Ally {
        /// The other faction's number.
        with: u8,
        /// Whether there is to be a pact.
        on: bool,
    },
}

/// The factions that have a player, in the order in which those came.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Seats(pub Vec<u8>);

/// When a player leaves, its squads go back to their own business.
pub fn come_and_go(roster: Roster, mut seats: ResMut<Seats>, mut squads: Query<(&mut Squad, &Team)>) {
    for player in roster.left().map(|player| player as u8) {
        seats.0.retain(|&faction| faction != player);
        squads.iter_mut().filter(|(_, team)| team.0 == player).for_each(|(squad, _)| squad.rally = None);
    }
    roster.joined().for_each(|player| seats.0.push(player as u8));
}

pub fn obey(
    orders: PlayerCommands<Order>,
    factions: Query<(Entity, &Faction)>,
    members: Query<(&Team, &InSquad)>,
    leaders: Relations<LedBy>,
    mut commands: Commands,
) {
    let faction = |number: u8| factions.iter().find(|(_, faction)| faction.0 == number).map(|(entity, _)| entity);
    for (player, order) in orders.iter().map(|(player, order)| (player as u8, order)) {
        match order {
            Order::Move { units, to } => {
                let Some(us) = faction(player) else { continue };
                // If it gets no unit, `promote` disbands it.
                let rally = Some(Vec2::new(to.0.into(), to.1.into()));
                let squad = commands.spawn((Squad { rally }, Team(player), OwnedBy(us)));
                for &unit in units {
                    let Some((_, old)) = members.get(unit).filter(|(team, _)| team.0 == player) else { continue };
                    commands.insert(unit, InSquad(squad));
                    if leaders.target(old.0) == Some(unit) {
                        commands.remove::<LedBy>(old.0);
                    }
                }
            }
            &Order::Ally { with, on } if with != player => {
                let (Some(us), Some(them)) = (faction(player), faction(with)) else { continue };
                if on { commands.link(us, them, Allied) } else { commands.unlink::<Allied>(us, them) }
            }
            _ => {}
        }
    }
}
