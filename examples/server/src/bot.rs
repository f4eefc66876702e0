//! A client. It runs no rules: its world is whatever the server has sent.

use dacapo::data::Replica;
use dacapo::prelude::*;
use renet::RenetClient;

use crate::game::{self, Command, Gem, Player, SIDE, SIGHT, Tile};
use crate::protocol::{LOSSY, Notice, RELIABLE};

/// How many of the server's ticks to wait for a command to show, before deciding again.
const PATIENCE: u64 = 15;

/// A client that goes for the nearest gem.
pub struct Bot {
    registry: Registry,
    /// What it can see.
    pub world: World,
    /// Which of the server's entities those are.
    pub replica: Replica,
    seat: Option<usize>,
    /// Its tile and its gems when it gave its last command, and the tick.
    waiting: Option<((Tile, u32), u64)>,
    /// Where it goes while it sees no gem.
    landmark: Tile,
}

impl Default for Bot {
    fn default() -> Self {
        let (world, replica) = Default::default();
        Self {
            registry: game::registry(),
            world,
            replica,
            seat: None,
            waiting: None,
            landmark: Tile(SIDE / 2, SIDE / 2),
        }
    }
}

impl Bot {
    /// Applies the deltas that have arrived, sends their receipt, and returns what the server has said.
    pub fn receive(&mut self, client: &mut RenetClient) -> Result<Vec<Notice>> {
        while let Some(delta) = client.receive_message(LOSSY) {
            self.replica.apply(&self.registry, &mut self.world, &delta)?;
        }
        client.send_message(LOSSY, self.replica.receipt().to_le_bytes().to_vec());
        let mut notices = Vec::new();
        while let Some(message) = client.receive_message(RELIABLE) {
            if let Notice::Seated(seat) =
                notices.push_mut(serde_json::from_slice(&message).map_err(dacapo::Error::other)?)
            {
                self.seat = Some(*seat);
            }
        }
        Ok(notices)
    }

    /// Its tile and how many gems it has, once it has been sent its player.
    pub fn standing(&self) -> Option<(Tile, u32)> {
        let players = self.world.query_ref::<(&Player, &Tile), ()>();
        players.iter().find(|(player, _)| Some(player.seat) == self.seat).map(|(player, &tile)| (tile, player.gems))
    }

    /// Sends its next commands, unless it is waiting to see what the last ones did.
    pub fn play(&mut self, client: &mut RenetClient) {
        let (Some(standing @ (here, _)), Some(tick)) = (self.standing(), self.replica.tick()) else { return };
        if self.waiting.is_some_and(|(before, since)| before == standing && tick.abs_diff(since) < PATIENCE) {
            return;
        }
        self.waiting = Some((standing, tick));
        if here == self.landmark {
            self.landmark = Tile(fastrand::i32(0..SIDE), fastrand::i32(0..SIDE));
        }
        let gems = self.world.query_ref::<(Entity, &Tile), With<Gem>>();
        let nearest = gems.iter().min_by_key(|(_, tile)| here.distance(**tile));
        let goal = nearest.map_or(self.landmark, |(_, &tile)| tile);
        let mut commands = vec![Command::Step((goal.0 - here.0).signum(), (goal.1 - here.1).signum())];
        let in_reach = nearest.filter(|_| here.distance(goal) <= 1);
        commands.extend(in_reach.and_then(|(gem, _)| self.replica.remote(gem)).map(Command::Take));
        client.send_message(RELIABLE, serde_json::to_vec(&commands).expect("commands are plain data"));
    }

    /// What it sees: `@` for itself, `P` for another player and `*` for a gem.
    pub fn picture(&self) -> String {
        let Some((here @ Tile(x, y), _)) = self.standing() else { return String::new() };
        let sign = |tile: Tile| match self.world.find(&tile).map(|entity| self.world.has::<Player>(entity)).max() {
            Some(true) if tile == here => " @",
            Some(true) => " P",
            Some(false) => " *",
            None if (0..SIDE).contains(&tile.0) && (0..SIDE).contains(&tile.1) => " .",
            None => "  ",
        };
        let row = |y| (x - SIGHT..=x + SIGHT).map(move |x| sign(Tile(x, y))).chain(["\n"]);
        (y - SIGHT..=y + SIGHT).flat_map(row).collect()
    }
}
