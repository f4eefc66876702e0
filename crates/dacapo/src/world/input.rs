//! What the players did in one tick.

use std::any::{Any, type_name};
use std::sync::Arc;

use super::World;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::intern::short_name;

/// The inputs of one tick: nothing, or a `Vec<(usize, I)>` sorted by player, with the name of `I`.
#[derive(Clone, Default)]
pub(crate) struct Inputs(Option<(Arc<dyn Any + Send + Sync>, &'static str)>);

impl Inputs {
    pub fn new<I: Send + Sync + 'static>(by_player: Vec<(usize, I)>) -> Self {
        Self((!by_player.is_empty()).then(|| (Arc::new(by_player) as _, type_name::<I>())))
    }

    pub fn get<I: 'static>(&self) -> Result<&[(usize, I)]> {
        let Some((list, name)) = &self.0 else { return Ok(&[]) };
        list.downcast_ref::<Vec<(usize, I)>>().map(Vec::as_slice).ok_or_else(|| {
            let (queued, asked) = (short_name(name), short_name(type_name::<I>()));
            Error::new(ErrorKind::NotAllowed, format!("this tick's input is of type {queued}, not {asked}"))
                .help("a world has one input type; use a struct or an enum for several kinds")
        })
    }
}

impl World {
    /// Sets a player's input for the next tick, whose systems read it through [`Input`](crate::Input).
    /// Exactly that tick consumes it. Queuing again for the same player replaces it.
    ///
    /// Input is the way for the outside to reach the state: [`History`](crate::History) and replays keep it,
    /// so they can run the tick again.
    ///
    /// # Panics
    /// If input of another type is already queued for that tick.
    #[track_caller]
    pub fn queue_input<I: Clone + Send + Sync + 'static>(&mut self, player: usize, input: I) {
        let mut list = or_panic(self.journal.queued.get::<I>()).to_vec();
        match list.binary_search_by_key(&player, |entry| entry.0) {
            Ok(at) => list[at].1 = input,
            Err(at) => list.insert(at, (player, input)),
        }
        self.journal.queued = Inputs::new(list);
    }
}
