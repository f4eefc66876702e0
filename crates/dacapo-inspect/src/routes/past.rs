//! One value through time: its plot, and the systems that wrote it.

use std::sync::{Arc, Mutex, PoisonError, mpsc};

use dacapo::__private::inspection::{self, Held, Past};
use dacapo::{ErrorKind, World};
use serde_json::{Value, json};

use super::changes::change;
use super::entities::no_field;
use super::{Context, Owner, Result};
use crate::http::{Refusal, Request};

/// A plot of more ticks than this takes every second one, or every fourth, and so on.
const SAMPLES: u64 = 1000;
/// Each sample reads a whole value, so a large value gets only as many as have this many parts together.
const PARTS: u64 = 50_000;

pub(super) fn parts(value: &Value) -> u64 {
    1 + match value {
        Value::Array(items) => items.iter().map(parts).sum(),
        Value::Object(members) => members.values().map(parts).sum(),
        _ => 0,
    }
}

impl Owner<'_> {
    pub(super) fn held_in(self, past: Past<'_>) -> Result<Option<Held>> {
        Ok(match self {
            Self::Component(entity, name) => past.component(entity, name)?,
            Self::Resource(name) => past.resource(name)?,
        })
    }
}

impl Context<'_> {
    pub(super) fn past(&self, tick: u64) -> Result<Past<'_>> {
        Ok(Past::new(self.world, self.registry, self.history.snapshot(tick)?)?)
    }

    pub(super) fn plot(&self, request: &Request, owner: Owner<'_>) -> Result {
        request.allow(&["field", "from", "to"])?;
        let held = self.history.ticks().ok_or_else(|| Refusal::not_found("the history is empty"))?;
        let first = request.number("from")?.unwrap_or(0).max(*held.start());
        let last = request.number("to")?.unwrap_or(u64::MAX).min(*held.end());

        let mut samples = SAMPLES;
        for end in [*held.start(), *held.end()] {
            let size = owner.held_in(self.past(end)?)?.map_or(1, |held| parts(&held.value));
            samples = samples.min(PARTS / size).max(2);
        }
        // The first record in each span of ticks stays the same sample as the history grows, so nothing shimmers.
        let span = (last.saturating_sub(first) / samples + 1).next_power_of_two();
        let (mut ticks, now) = (Vec::<u64>::new(), self.world.tick());
        for tick in inspection::recorded(self.history).filter(|tick| (first..=last).contains(tick)) {
            if ticks.last().is_none_or(|before| before / span != tick / span) || tick == now || tick == last {
                ticks.push(tick);
            }
        }

        let (pointer, mut owned, mut found) = (request.pointer("field")?, false, false);
        let values = ticks.iter().map(|&tick| {
            let held = owner.held_in(self.past(tick)?)?;
            let field = held.as_ref().and_then(|held| held.value.pointer(pointer));
            (owned, found) = (owned || held.is_some(), found || field.is_some());
            Ok(field.filter(|field| field.is_number()).cloned().unwrap_or_default())
        });
        let values = values.collect::<Result>()?;
        if owned && !found { Err(no_field(owner, pointer)) } else { Ok(json!({ "ticks": ticks, "values": values })) }
    }

    pub(super) fn writers(&mut self, request: &Request, owner: Owner<'_>) -> Result {
        request.allow(&["tick"])?;
        let tick = request.number("tick")?.unwrap_or(self.world.tick());
        let recorded = owner.held_in(self.past(tick)?)?;
        if self.history.ticks().is_some_and(|held| *held.start() == tick) {
            return Err(Refusal::not_found(format!("the history starts at tick {tick}, so it cannot be run again")));
        }

        // A fork has no transient resources. They are lent only if it cannot do without, since it may write them.
        let (mut fork, delta) = inspection::fork_before(self.history, self.world, tick)?;
        let mut rerun = self.rerun(&mut fork, delta, owner);
        if rerun.as_ref().is_err_and(|error| error.kind() == ErrorKind::MissingResource) {
            (fork, _) = inspection::fork_before(self.history, self.world, tick)?;
            inspection::swap_transients(self.world, &mut fork);
            rerun = self.rerun(&mut fork, delta, owner);
            inspection::swap_transients(self.world, &mut fork);
        }
        let (systems, end) = rerun?;
        Ok(json!({ "tick": tick, "systems": systems, "outside": change(end.as_ref(), recorded.as_ref()) }))
    }

    /// Each system's and observer's change to the value, and the value in the end.
    fn rerun(&self, fork: &mut World, delta: f32, owner: Owner<'_>) -> dacapo::Result<(Vec<Value>, Option<Held>)> {
        let (entity, name) = match owner {
            Owner::Component(entity, name) => (Some(entity), name.to_owned()),
            Owner::Resource(name) => (None, name.to_owned()),
        };
        let (registry, (sender, changes)) = (self.registry.clone(), mpsc::channel());
        let value = Arc::new(Mutex::new(owner.held(fork, self.registry)));
        let last = value.clone();
        let note = Arc::new(move |observer: Option<&str>, fork: &World| {
            let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
            let Ok(before) = &*last else { return };
            let owner = entity.map_or(Owner::Resource(&name), |entity| Owner::Component(entity, &name));
            let after = owner.held(fork, &registry);
            if let Some(mut change) = after.as_ref().ok().and_then(|after| change(before.as_ref(), after.as_ref())) {
                observer.into_iter().for_each(|observer| change["observer"] = observer.into());
                _ = sender.send(change);
            }
            *last = after;
        });
        let (tracer, mut systems) = (note.clone(), Vec::new());
        inspection::trace_observers(fork, move |observer, fork| tracer(observer, fork));
        // A copy of the schedule, so that the times of the real tick stay.
        self.schedule.clone().run_observed(fork, delta, |system, fork| {
            note(None, fork);
            for mut change in changes.try_iter() {
                change["system"] = system.into();
                systems.push(change);
            }
        })?;
        let value = std::mem::replace(&mut *value.lock().unwrap_or_else(PoisonError::into_inner), Ok(None));
        Ok((systems, value?))
    }
}
