//! What reaches a tick from outside: each player's input, who joined or left, and players' commands.

use std::any::{Any, type_name};
use std::sync::Arc;

use super::World;
use crate::base::{Error, ErrorKind, Result, or_panic, short_name};

/// All that one tick is given.
#[derive(Clone, Default)]
pub(crate) struct Inputs {
    pub held: ByPlayer,
    /// `None` in most ticks, and never empty.
    pub occasional: Option<Arc<Occasional>>,
}

/// The second input of a tick: what happens once, where a player's input is given anew for every tick.
#[derive(Clone, Default)]
pub(crate) struct Occasional {
    /// Both rise, without repeats.
    pub left: Vec<usize>,
    pub joined: Vec<usize>,
    pub commands: ByPlayer,
}

/// A shared `Vec<(usize, T)>` of any `T`, sorted by player. An empty one has no type.
#[derive(Clone, Default)]
pub(crate) struct ByPlayer(Option<Arc<Named<dyn Any + Send + Sync>>>);

struct Named<L: ?Sized> {
    /// The name of `T`.
    name: &'static str,
    /// The size of the list's buffer.
    bytes: usize,
    list: L,
}

impl ByPlayer {
    pub fn new<T: Send + Sync + 'static>(mut list: Vec<(usize, T)>) -> Self {
        // A history keeps this list, and an input may be large.
        list.shrink_to_fit();
        let (name, bytes) = (type_name::<T>(), size_of_val(&list[..]));
        Self((!list.is_empty()).then(|| Arc::new(Named { name, bytes, list }) as _))
    }

    fn bytes(&self) -> usize {
        self.0.as_deref().map_or(0, |named| size_of::<[usize; 2]>() + size_of_val(named) + named.bytes)
    }

    /// `what` says what the list holds, for the error.
    fn get<T: 'static>(&self, what: &str) -> Result<&[(usize, T)]> {
        let Some(Named { name, list, .. }) = self.0.as_deref() else { return Ok(&[]) };
        list.downcast_ref::<Vec<(usize, T)>>().map(Vec::as_slice).ok_or_else(|| {
            let (queued, asked) = (short_name(name), short_name(type_name::<T>()));
            Error::new(ErrorKind::NotAllowed, format!("this tick's {what} is of type {queued}, not {asked}"))
                .help(format_args!("a world has one {what} type; use a struct or an enum for several kinds"))
        })
    }

    /// Changes the list, which is empty or holds `T`s. It is copied first if it is shared.
    fn edit<T: Clone + Send + Sync + 'static>(&mut self, change: impl FnOnce(&mut Vec<(usize, T)>)) {
        if let Some(Named { list, bytes, .. }) = self.0.as_mut().and_then(Arc::get_mut) {
            let list = list.downcast_mut().expect("the caller has checked the type");
            change(list);
            *bytes = list.capacity() * size_of::<(usize, T)>();
        } else {
            let mut list = self.get::<T>("").expect("the caller has checked the type").to_vec();
            change(&mut list);
            *self = Self::new(list);
        }
    }
}

impl Inputs {
    /// Adds the second input, if there is any. The players may be in any order.
    #[cfg(feature = "serde")]
    pub fn new(held: ByPlayer, mut occasional: Occasional) -> Self {
        for players in [&mut occasional.left, &mut occasional.joined] {
            players.sort_unstable();
            players.dedup();
        }
        let Occasional { left, joined, commands } = &occasional;
        let is_empty = left.is_empty() && joined.is_empty() && commands.0.is_none();
        Self { held, occasional: (!is_empty).then(|| Arc::new(occasional)) }
    }

    /// The memory that all of it takes, without the values' own heap data.
    pub fn bytes(&self) -> usize {
        let occasional = self.occasional.as_deref().map_or(0, |it| {
            size_of_val(it) + size_of::<usize>() * (2 + it.left.capacity() + it.joined.capacity()) + it.commands.bytes()
        });
        self.held.bytes() + occasional
    }

    pub fn get<I: 'static>(&self) -> Result<&[(usize, I)]> {
        self.held.get("input")
    }

    pub fn commands<C: 'static>(&self) -> Result<&[(usize, C)]> {
        self.occasional.as_deref().map_or(Ok(&[]), |occasional| occasional.commands.get("command"))
    }

    fn occasional_mut(&mut self) -> &mut Occasional {
        Arc::make_mut(self.occasional.get_or_insert_default())
    }
}

fn add_player(players: &mut Vec<usize>, player: usize) {
    if let Err(at) = players.binary_search(&player) {
        players.insert(at, player);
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
        or_panic(self.journal.queued.get::<I>());
        self.journal.queued.held.edit(|list| match list.binary_search_by_key(&player, |entry| entry.0) {
            Ok(at) => list[at].1 = input,
            Err(at) => {
                list.reserve_exact(1);
                list.insert(at, (player, input));
            }
        });
    }

    /// Tells the next tick that a player has joined, through [`Roster`](crate::Roster). It is kept as input is.
    pub fn queue_join(&mut self, player: usize) {
        add_player(&mut self.journal.queued.occasional_mut().joined, player);
    }

    /// Tells the next tick that a player has left, through [`Roster`](crate::Roster). It is kept as input is.
    pub fn queue_leave(&mut self, player: usize) {
        add_player(&mut self.journal.queued.occasional_mut().left, player);
    }

    /// Adds a player's command to the next tick, whose systems read it through
    /// [`PlayerCommands`](crate::PlayerCommands). A player can give any number. They are kept as input is.
    ///
    /// # Panics
    /// If a command of another type is already queued for that tick.
    #[track_caller]
    pub fn queue_command<C: Clone + Send + Sync + 'static>(&mut self, player: usize, command: C) {
        or_panic(self.journal.queued.commands::<C>());
        let commands = &mut self.journal.queued.occasional_mut().commands;
        commands.edit(|list| list.insert(list.partition_point(|entry| entry.0 <= player), (player, command)));
    }
}
