//! Factions and their alliances.

use dacapo::prelude::*;
use dacapo::{Edge, Edges, Via};
use serde::{Deserialize, Serialize};

/// A side in the game, with its number.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Faction(pub u8);

/// Between two factions that have a pact.
#[derive(Edge, Clone, Serialize, Deserialize)]
#[edge(symmetric)]
pub struct Allied;

/// For each team, a bit for itself and for each ally: what the targeting loop reads.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Friends(pub [u32; 32]);

pub fn friends(factions: Query<(&Faction, Option<Via<Edges<Allied>, &Faction>>)>, mut friends: ResMut<Friends>) {
    for (faction, allies) in &factions {
        let allies = allies.into_iter().flatten();
        friends.0[usize::from(faction.0)] = allies.fold(1 << faction.0, |mask, (_, ally)| mask | 1 << ally.0);
    }
}
