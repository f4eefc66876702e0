//! Running observers, and applying their commands until there are no more.
//!
//! A chain is opened by the outermost call that can run an observer: the applying of a system's commands, a trigger, or
//! a change to an observed type. Observers add their commands to one queue, which that call applies before it returns,
//! in rounds: each round is what the one before queued. So the order is first in, first out, and depth costs no stack.

use std::mem;

use super::{AnyObserver, Firing, ObserverId, Observers};
use crate::base::{Entity, Error, ErrorKind, Result, or_panic, set_padded};
use crate::world::{Commands, Queue, World};

const MAX_ROUNDS: usize = 10_000;

/// A chain may hold this many commands, and [`COMMANDS_PER_FIRST`] more for each of its first round.
const MAX_COMMANDS: usize = 1_000_000;
const COMMANDS_PER_FIRST: usize = 100;

/// How deep observers that take `&mut World` can run inside one another, as those of a removal or a despawn do.
pub(super) const MAX_NESTING: u32 = 64;

#[derive(Default)]
pub(super) struct Chain {
    open: bool,
    /// How many observers are running.
    running: u32,
    /// Whether the running observer's `Commands` are to borrow `next`.
    lends_next: bool,
    /// The observer that is running, or whose commands are being applied.
    author: Option<ObserverId>,
    /// The commands of the next round, and how many of them each author in turn has queued.
    next: Queue,
    shares: Vec<(usize, Option<ObserverId>)>,
    /// The sum of the shares.
    shared: usize,
    /// An empty queue, kept for its memory.
    spare: Queue,
    /// The ids that observers' commands have promised.
    promised: Vec<Entity>,
    /// For each observer, the author when it last ran.
    causes: Vec<Option<ObserverId>>,
    /// Once this is set, no observer runs and no observer's command is applied.
    failure: Option<Error>,
    /// How many scenes, prefabs, trees or deltas are arriving, and the triggers that wait for them.
    arriving: u32,
    held_back: Queue,
    /// While a system that takes `&mut World` runs: the first failure that its calls had no way to return.
    unreported: Option<Result>,
    /// The observers that have been told of a removal or a despawn that is yet to happen.
    pub told: std::collections::BTreeSet<(Entity, ObserverId)>,
}

impl Chain {
    pub fn is_open(&self) -> bool {
        self.open
    }

    /// Whether a trigger must wait its turn, because an observer is running or entities are arriving.
    #[inline]
    pub fn is_busy(&self) -> bool {
        self.running > 0 || self.arriving > 0
    }

    pub fn is_nested(&self) -> bool {
        self.running > 0
    }
}

impl Observers {
    /// Whether an observer that takes parameters is running, whose commands wait for their turn.
    #[inline(always)]
    pub fn defers_commands(&self) -> bool {
        self.chain.lends_next
    }

    /// If it is an observer that is being given this empty queue, exchanges it for that of the next round.
    #[inline(always)]
    pub(in crate::world) fn lend_waiting_commands(&mut self, queue: &mut Queue) {
        if self.defers_commands() {
            std::hint::cold_path();
            mem::swap(&mut self.chain.next, queue);
        }
    }
}

/// Runs a function on the world when it is dropped, after a panic too.
struct Finally<'w, F: FnMut(&mut World)>(&'w mut World, F);

impl<F: FnMut(&mut World)> Drop for Finally<'_, F> {
    #[inline]
    fn drop(&mut self) {
        (self.1)(self.0);
    }
}

impl World {
    /// Runs `work`, which may run observers. Unless a chain is open already, it then applies their commands, and also
    /// returns the first failure among them.
    #[inline(always)]
    pub(super) fn in_chain<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Result) {
        let nested = mem::replace(&mut self.observers.chain.open, true);
        let guard = Finally(self, |world: &mut Self| {
            if !nested {
                world.abandon_chain();
            }
        });
        // It is called in one place, so that it is inlined.
        let value = work(guard.0);
        if nested {
            return (value, Ok(()));
        }
        if !guard.0.observers.chain.next.is_empty() {
            guard.0.apply_rounds();
        }
        let chain = &mut guard.0.observers.chain;
        if let Some(error) = chain.failure.take() {
            return (value, Err(error));
        }
        chain.open = false;
        chain.promised.clear();
        mem::forget(guard);
        (value, Ok(()))
    }

    /// [`in_chain`](Self::in_chain) for a change that cannot return an observer's failure. That becomes the running
    /// system's error, or else a panic.
    pub(super) fn in_chain_of_change<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (value, outcome) = self.in_chain(work);
        match &mut self.observers.chain.unreported {
            Some(first @ Ok(())) => *first = outcome,
            Some(Err(_)) => {}
            None => or_panic(outcome),
        }
        value
    }

    /// Runs a system that takes `&mut World`, and returns the first failure of an observer that its changes ran.
    pub(crate) fn catching_observers(&mut self, system: &mut dyn FnMut(&mut Self)) -> Result {
        let mut outer = self.observers.chain.unreported.replace(Ok(()));
        let guard = Finally(self, |world: &mut Self| world.observers.chain.unreported = outer.take());
        system(guard.0);
        guard.0.observers.chain.unreported.take().unwrap_or(Ok(()))
    }

    /// Closes a chain after a failure or a panic. Its commands are dropped, and the ids that they promised end.
    #[cold]
    fn abandon_chain(&mut self) {
        let unreported = self.observers.chain.unreported.take();
        let chain = mem::replace(&mut self.observers.chain, Chain { unreported, ..Chain::default() });
        chain.promised.iter().for_each(|&entity| self.state.abandon_id(entity));
    }

    /// Runs `spawn`, and only then the observers of what it has added.
    pub(crate) fn arriving<T>(&mut self, spawn: impl FnOnce(&mut Self) -> T) -> T {
        if !self.observers.any() {
            return spawn(self);
        }
        self.in_chain_of_change(|world| {
            world.observers.chain.arriving += 1;
            let value = spawn(Finally(world, |world: &mut Self| world.observers.chain.arriving -= 1).0);
            if world.observers.chain.arriving == 0 {
                let outcome = mem::take(&mut world.observers.chain.held_back).run(world);
                outcome.unwrap_or_else(|error| world.fail_chain(error));
            }
            value
        })
    }

    /// Queues a trigger that cannot be handled now.
    pub(super) fn defer_trigger(&mut self, trigger: impl FnOnce(&mut Self) -> Result + Send + 'static) {
        let chain = &mut self.observers.chain;
        let queue = if chain.arriving > 0 { &mut chain.held_back } else { &mut chain.next };
        Commands::new(queue, self.state.entities()).try_queue(trigger);
    }

    /// Handles the triggers that were deferred while no chain was open, and marks what their observers changed.
    #[inline(never)]
    pub(crate) fn finish_triggers(&mut self) -> Result {
        if self.observers.chain.next.is_empty() {
            return Ok(());
        }
        let ((), outcome) = self.in_chain(|_| ());
        self.sweep_all();
        outcome
    }

    /// Applies a system's commands, and all that follows from them. An observer's only go back, to wait their turn.
    #[inline]
    pub(in crate::world) fn apply_observed(&mut self, mut queue: Box<Queue>) -> Result {
        let chain = &mut self.observers.chain;
        if !chain.lends_next {
            return self.apply_in_chain(queue);
        }
        if queue.has_promises() {
            chain.promised.extend(queue.promises(self.state.entities()));
            queue.hold_ids(&mut self.state);
        }
        mem::swap(&mut chain.next, &mut queue);
        if !queue.is_empty() {
            let mut meanwhile = mem::take(&mut *queue);
            Commands::new(&mut chain.next, self.state.entities()).try_queue(move |world| meanwhile.run(world));
        }
        self.return_queue(queue);
        Ok(())
    }

    #[inline(never)]
    fn apply_in_chain(&mut self, mut queue: Box<Queue>) -> Result {
        queue.hold_ids(&mut self.state);
        let (own, observers) = self.in_chain(|world| queue.run(world));
        self.return_queue(queue);
        own.and(observers)
    }

    /// Runs one observer, in a chain that is open.
    pub(super) fn run_observer(&mut self, entry: &(ObserverId, AnyObserver), firing: &mut Firing<'_>) {
        self.run_observers(std::slice::from_ref(entry), firing);
    }

    /// Runs observers one after another, in a chain that is open.
    #[inline(always)]
    pub(super) fn run_observers(&mut self, list: &[(ObserverId, AnyObserver)], firing: &mut Firing<'_>) {
        let (cause, running) = (self.observers.chain.author, self.observers.chain.running);
        for (id, observer) in list {
            if self.observers.chain.failure.is_some() {
                break;
            }
            self.set_author(Some(*id));
            let chain = &mut self.observers.chain;
            set_padded(&mut chain.causes, *id as usize, cause, None);
            if running == MAX_NESTING {
                self.fail_as_runaway(Some(*id), format!("{MAX_NESTING} observers inside one another"));
                break;
            }
            (chain.running, chain.lends_next) = (running + 1, !observer.exclusive);
            let outcome = (observer.call)(self, firing);
            (self.observers.chain.running, self.observers.chain.lends_next) = (running, false);
            outcome.unwrap_or_else(|error| self.fail_chain(error));
        }
        self.set_author(cause);
    }

    /// Ends one author's turn and starts another's.
    #[inline(always)]
    fn set_author(&mut self, author: Option<ObserverId>) {
        let chain = &mut self.observers.chain;
        let (old, queued) = (mem::replace(&mut chain.author, author), chain.next.len());
        if queued > chain.shared {
            chain.shares.push((queued - mem::replace(&mut chain.shared, queued), old));
        }
        if self.observers.tracer.is_some() && old != author {
            self.trace(old);
        }
    }

    #[cold]
    fn trace(&mut self, author: Option<ObserverId>) {
        let Some(mut tracer) = self.observers.tracer.take() else { return };
        tracer(author.map(|id| self.observers.names[id as usize].clone()).as_deref(), self);
        self.observers.tracer = Some(tracer);
    }

    #[inline(never)]
    fn apply_rounds(&mut self) {
        let chain = &mut self.observers.chain;
        let mut allowance = MAX_COMMANDS.saturating_add(chain.next.len().saturating_mul(COMMANDS_PER_FIRST));
        let (mut round, mut shares) = (mem::take(&mut chain.spare), Vec::new());
        for rounds in 0.. {
            self.set_author(None);
            let chain = &mut self.observers.chain;
            let Some(&(_, last)) = chain.shares.last().filter(|_| chain.failure.is_none()) else { break };
            if rounds == MAX_ROUNDS {
                return self.fail_as_runaway(last, format!("{MAX_ROUNDS} rounds"));
            }
            mem::swap(&mut round, &mut chain.next);
            mem::swap(&mut shares, &mut chain.shares);
            allowance -= mem::take(&mut chain.shared);
            for (count, author) in shares.drain(..) {
                self.set_author(author);
                self.apply_share(&mut round, count);
                let chain = &self.observers.chain;
                if chain.next.len() > allowance {
                    let last = chain.shares.last().map_or(author, |share| share.1);
                    self.fail_as_runaway(last, format!("more than {MAX_COMMANDS} commands"));
                }
                if self.observers.chain.failure.is_some() {
                    self.set_author(None);
                    return;
                }
            }
        }
        self.observers.chain.spare = round;
    }

    fn apply_share(&mut self, round: &mut Queue, count: usize) {
        for _ in 0..count {
            if let Some(Err(error)) = round.run_next(self) {
                self.fail_chain(error);
            }
        }
    }

    /// Notes the present author's failure, unless there is an earlier one.
    #[cold]
    fn fail_chain(&mut self, error: Error) {
        let chain = &mut self.observers.chain;
        let joint =
            if error.kind() == ErrorKind::Panic && error.system().is_none() { " panicked: " } else { " failed: " };
        chain.failure.get_or_insert(match chain.author {
            Some(id) => error.in_observer(&self.observers.names[id as usize], joint),
            None => error,
        });
    }

    /// Names the loop that is found by going from `last` to its cause, and so on.
    #[cold]
    pub(super) fn fail_as_runaway(&mut self, last: Option<ObserverId>, limit: String) {
        let (chain, names) = (&mut self.observers.chain, &self.observers.names);
        let (mut path, mut at) = (Vec::new(), last);
        while let Some(id) = at.filter(|id| !path.contains(id)) {
            path.push(id);
            at = chain.causes[id as usize];
        }
        path.reverse();
        if let Some(again) = path.iter().position(|&id| Some(id) == at) {
            path.truncate(again + 1);
            let first = (0..path.len()).min_by_key(|&at| path[at]).unwrap_or(0);
            path.rotate_left(first);
            path.push(path[0]);
        }
        let path: Vec<_> = path.iter().map(|&id| format!("`{}`", names[id as usize])).collect();
        let message = format!("a chain reaction had not ended after {limit}: {}", path.join(" sets off "));
        let help = "give it an end, or spread it over ticks by sending an event in place of a trigger";
        chain.failure.get_or_insert(Error::new(ErrorKind::Limit, message).help(help));
    }
}
