//! The lists of entities and of events that a script loops over.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dacapo::Entity;
use dacapo::dynamic::Value;
use rhai::{Dynamic, Engine, INT};

use super::convert::to_script;
use super::{Outcome, budget, fail};

/// A list that a script can read and not change. Unlike an array it has no limit on its length, and costs nothing to
/// pass on.
#[derive(Clone)]
pub struct Batch(Arc<Contents>);

struct Contents {
    items: Items,
    /// How many of the items have had their turn. Each has only one, however often the script loops over them.
    turns: AtomicUsize,
    /// How many more turns this batch and its parts may start in all. Without a bound, making parts could go on for ever.
    /// The answer to a search starts none.
    turns_left: Option<Arc<AtomicUsize>>,
}

/// A parameter and its parts together start at most this many turns for each of its items.
const TURNS_EACH: usize = 4;

pub enum Items {
    Entities(Vec<Entity>),
    Events(Vec<Value>),
}

impl Items {
    fn len(&self) -> usize {
        match self {
            Self::Entities(entities) => entities.len(),
            Self::Events(events) => events.len(),
        }
    }
}

impl Batch {
    fn new(items: Items, turns_left: Option<Arc<AtomicUsize>>) -> Self {
        Self(Arc::new(Contents { items, turns: AtomicUsize::new(0), turns_left }))
    }

    /// A parameter of a system, each of whose items starts a turn.
    pub fn with_turns(items: Items) -> Dynamic {
        let turns = AtomicUsize::new(TURNS_EACH * (items.len() + 1));
        Dynamic::from(Self::new(items, Some(Arc::new(turns))))
    }

    /// The answer to a search, which is paid for out of the present turn.
    pub fn found(entities: Vec<Entity>) -> Outcome<Self> {
        budget::work(entities.len() as u64)?;
        Ok(Self::new(Items::Entities(entities), None))
    }

    /// Some of its entities, which start turns if its own do.
    pub fn part(&self, entities: Vec<Entity>) -> Self {
        Self::new(Items::Entities(entities), self.0.turns_left.clone())
    }

    pub fn len(&self) -> usize {
        self.0.items.len()
    }

    pub fn entities(&self) -> Outcome<&[Entity]> {
        match &self.0.items {
            Items::Entities(entities) => Ok(entities),
            Items::Events(_) => fail("this needs a batch of entities, and not of events"),
        }
    }

    fn get(&self, at: usize) -> Option<Outcome<Dynamic>> {
        match &self.0.items {
            Items::Entities(entities) => Some(Ok(Dynamic::from(*entities.get(at)?))),
            Items::Events(events) => Some(to_script(events.get(at)?.clone())),
        }
    }
}

pub struct Walk(Batch, usize);

impl Iterator for Walk {
    type Item = Outcome<Dynamic>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self(batch, at) = self;
        // The end of the loop starts a turn too, for what follows it.
        if batch.0.turns.load(Relaxed) == *at
            && let Some(turns_left) = &batch.0.turns_left
            && let Some(left) = turns_left.load(Relaxed).checked_sub(1)
        {
            batch.0.turns.store(*at + 1, Relaxed);
            turns_left.store(left, Relaxed);
            budget::next_turn();
        }
        batch.get(*at).inspect(|_| *at += 1)
    }
}

impl IntoIterator for Batch {
    type Item = Outcome<Dynamic>;
    type IntoIter = Walk;

    fn into_iter(self) -> Walk {
        Walk(self, 0)
    }
}

pub fn register(engine: &mut Engine) {
    engine
        .register_type_with_name::<Batch>("batch")
        .register_iterator_result::<Batch, Dynamic>()
        .register_fn("len", |batch: Batch| batch.len() as INT)
        .register_fn("is_empty", |batch: Batch| batch.len() == 0)
        .register_fn("to_string", |batch: Batch| format!("a batch of {}", batch.len()))
        .register_fn("to_debug", |batch: Batch| format!("a batch of {}", batch.len()))
        .register_indexer_get(|batch: &mut Batch, at: INT| {
            let item = usize::try_from(at).ok().and_then(|at| batch.get(at));
            item.unwrap_or_else(|| fail(format_args!("there is no index {at} in a batch of {}", batch.len())))
        });
}
