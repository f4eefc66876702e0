//! The ticks at which a value changed or crossed a number: in the history, and as they come.

use dacapo::__private::inspection;
use dacapo::Entity;
use hyper::StatusCode;
use serde_json::{Value, json};

use super::entities::no_field;
use super::past::parts;
use super::{Context, Note, Owner, Result};
use crate::http::{Refusal, Request};

/// One search stops when the values that it has read have this many parts together, and says where to go on.
const MOST_PARTS: u64 = 50_000;
const MOST_WATCHES: usize = 16;

/// What is looked for.
#[derive(Clone, PartialEq)]
struct Condition {
    /// `None` for a resource.
    entity: Option<Entity>,
    name: String,
    field: String,
    /// The number to reach or pass. Without one, any change will do.
    crosses: Option<f64>,
}

/// A field in one record, and whether its component was enabled. `None` where it is absent.
type Sample = Option<(Value, bool)>;

/// A tick that meets a condition, with the samples before and after it.
type Hit = (u64, [Sample; 2]);

impl Condition {
    fn new(request: &Request, owner: Owner<'_>) -> Result<Self> {
        let crosses = request.text("crosses").map(|text| {
            let number = text.parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| Refusal::bad_request(format!("`crosses` must be a number, not {text:?}")))
        });
        let (entity, name) = match owner {
            Owner::Component(entity, name) => (Some(entity), name),
            Owner::Resource(name) => (None, name),
        };
        Ok(Self { entity, name: name.into(), field: request.pointer("field")?.into(), crosses: crosses.transpose()? })
    }

    fn owner(&self) -> Owner<'_> {
        self.entity.map_or(Owner::Resource(&self.name), |entity| Owner::Component(entity, &self.name))
    }

    fn is_met(&self, [before, after]: &[Sample; 2]) -> bool {
        let Some(limit) = self.crosses else { return before != after };
        let numbers = before.as_ref().and_then(|it| number(&it.0)).zip(after.as_ref().and_then(|it| number(&it.0)));
        numbers.is_some_and(|(before, after)| before < limit && after >= limit || before > limit && after <= limit)
    }
}

/// JSON has no infinity, so that is written as text.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str().filter(|text| text.ends_with("Infinity"))?.parse().ok())
}

/// The conditions that pause the game.
#[derive(Default)]
pub(crate) struct Watches {
    /// Each with its id.
    list: Vec<(u64, Condition)>,
    made: u64,
    /// The world's tick when the requests were last answered.
    pub checked: u64,
}

impl Watches {
    pub(super) fn to_json(&self) -> Value {
        let watch = |(id, Condition { entity, name, field, crosses }): &(u64, Condition)| {
            let entity = entity.map(|it| it.to_string());
            json!({ "id": id, "entity": entity, "name": name, "field": field, "crosses": crosses })
        };
        self.list.iter().map(watch).collect()
    }
}

impl Context<'_> {
    pub(super) fn find_tick(&self, request: &Request, owner: Owner<'_>) -> Result {
        request.allow(&["field", "crosses", "direction", "from"])?;
        let (condition, from) = (Condition::new(request, owner)?, request.number("from")?.unwrap_or(self.world.tick()));
        self.check_condition(&condition)?;
        let recorded = || inspection::recorded(self.history);
        let (hit, next) = match request.text("direction").unwrap_or("next") {
            "next" => {
                let first = recorded().rfind(|&tick| tick <= from).unwrap_or(0);
                self.scan(&condition, &mut recorded().filter(|&tick| tick >= first), MOST_PARTS)?
            }
            "previous" => {
                let (hit, last) =
                    self.scan(&condition, &mut recorded().rev().filter(|&tick| tick < from), MOST_PARTS)?;
                (hit, last.map(|last| last + 1))
            }
            other => return Err(Refusal::bad_request(format!("`direction` must be previous or next, not {other:?}"))),
        };
        let mut answer = json!({ "tick": hit.as_ref().map(|hit| hit.0), "next": next });
        for (side, sample) in ["before", "after"].into_iter().zip(hit.into_iter().flat_map(|hit| hit.1)) {
            sample.into_iter().for_each(|(value, _)| answer[side] = value);
        }
        Ok(answer)
    }

    /// Compares each of `ticks` with the one that follows it there. If it gives up, it returns the last that it read.
    fn scan(
        &self,
        condition: &Condition,
        ticks: &mut dyn Iterator<Item = u64>,
        mut allowance: u64,
    ) -> Result<(Option<Hit>, Option<u64>)> {
        let mut last: Option<(u64, Sample)> = None;
        for tick in ticks {
            let held = condition.owner().held_in(self.past(tick)?)?;
            allowance = allowance.saturating_sub(held.as_ref().map_or(1, |held| parts(&held.value)));
            let sample =
                held.and_then(|mut held| Some((held.value.pointer_mut(&condition.field)?.take(), held.enabled)));
            let Some((other, theirs)) = last.replace((tick, sample.clone())) else { continue };
            let pair = if other < tick { [theirs, sample] } else { [sample, theirs] };
            if condition.is_met(&pair) {
                return Ok((Some((tick.max(other), pair)), None));
            }
            if allowance == 0 {
                return Ok((None, Some(tick)));
            }
        }
        Ok((None, None))
    }

    /// Refuses a condition that the value as it is now could never meet, which is most likely a slip.
    fn check_condition(&self, condition: &Condition) -> Result<()> {
        if self.history.is_empty() {
            return Err(Refusal::not_found("the history is empty"));
        }
        let Some(held) = condition.owner().held(self.world, self.registry).ok().flatten() else {
            // It may be there at other ticks, but its type must be known.
            let newest = self.history.ticks().map_or(0, |held| *held.end());
            return condition.owner().held_in(self.past(newest)?).map(drop);
        };
        let mut steps = condition.field.match_indices('/').map(|(at, _)| held.value.pointer(&condition.field[..at]));
        // An item of a list, or what an option holds, may be absent now and come later.
        let may_come = steps.any(|part| part.is_some_and(|part| !part.is_object()));
        match held.value.pointer(&condition.field) {
            None if !may_come => Err(no_field(condition.owner(), &condition.field)),
            Some(Value::Array(_) | Value::Object(_) | Value::Bool(_)) if condition.crosses.is_some() => {
                Err(Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, "only a number can cross a number"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn watch(&mut self, request: &Request, owner: Owner<'_>) -> Result {
        request.allow(&["field", "crosses"])?;
        let condition = Condition::new(request, owner)?;
        self.check_condition(&condition)?;
        let Watches { list, made, .. } = &mut self.controls.watches;
        if list.iter().all(|(_, other)| *other != condition) {
            if list.len() == MOST_WATCHES {
                return Err(Refusal::new(
                    StatusCode::UNPROCESSABLE_ENTITY,
                    format!("{MOST_WATCHES} watches are the most"),
                ));
            }
            *made += 1;
            list.push((*made, condition));
        }
        Ok(self.status())
    }

    pub(super) fn unwatch(&mut self, id: &str) -> Result {
        let list = &mut self.controls.watches.list;
        let at = list.iter().position(|watch| id.parse() == Ok(watch.0));
        list.remove(at.ok_or_else(|| Refusal::not_found(format!("there is no watch {id}")))?);
        Ok(self.status())
    }

    /// Pauses at the first tick since the last call that meets a watch. A frame may have played several.
    pub fn check_watches(&mut self) {
        let (from, now) = (self.controls.watches.checked, self.world.tick());
        if now <= from || self.controls.watches.list.is_empty() {
            return;
        }
        let mut ticks: Vec<_> = inspection::recorded(self.history).rev().take_while(|&tick| tick >= from).collect();
        ticks.retain(|&tick| tick <= now);
        let hits = self.controls.watches.list.iter().filter_map(|(_, condition)| {
            Some((self.scan(condition, &mut ticks.iter().rev().copied(), u64::MAX).ok()?.0?, condition))
        });
        let Some(((tick, samples), condition)) = hits.min_by_key(|(hit, _)| hit.0) else { return };
        let [before, after] = samples.map(|sample| match sample {
            None => "absent".to_owned(),
            Some((value, enabled)) => format!("{:.80}{}", value.to_string(), if enabled { "" } else { " (disabled)" }),
        });
        let owner = condition.entity.map(|entity| match self.world.get::<dacapo::Name>(entity) {
            Some(name) => format!("{name} "),
            None => format!("{entity} "),
        });
        let what = condition.crosses.map_or("changed".to_owned(), |limit| format!("crossed {limit}"));
        let (name, field) = (&condition.name, condition.field.replace('/', "."));
        let text = format!("{}{name}{field} {what}: {before} → {after}", owner.unwrap_or_default());
        if tick == now || self.history.seek(self.world, tick).is_ok() {
            (self.controls.paused, self.controls.note) = (true, Some(Note { tick: Some(tick), text }));
        }
    }
}
