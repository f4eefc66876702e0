//! The program as a whole: its clock, its systems, its memory and its save.

use dacapo::__private::inspection;
use serde_json::{Value, json};

use super::{Context, Result};
use crate::http::{Answer, Refusal, Request};

impl Context<'_> {
    pub fn status(&self) -> Value {
        let records = self.history.len();
        let history = |ticks: std::ops::RangeInclusive<u64>| json!({ "first": ticks.start(), "last": ticks.end(), "records": records });
        json!({
            "title": self.controls.title,
            "tick": self.world.tick(),
            "paused": self.controls.paused,
            "entities": self.world.len(),
            "edits": self.controls.edits,
            "undo": self.controls.undo.tick(),
            "history": self.history.ticks().map(history),
            "history_error": self.controls.history_error,
            "note": self.controls.note.as_ref().map(|note| json!({ "tick": note.tick, "text": note.text })),
            "watches": self.controls.watches.to_json(),
        })
    }

    pub(super) fn set_paused(&mut self, paused: bool) -> Value {
        self.controls.paused = paused;
        self.controls.note.take_if(|_| !paused);
        self.status()
    }

    pub(super) fn seek(&mut self, request: &Request) -> Result {
        request.allow(&["tick"])?;
        let mut tick = request.number("tick")?.ok_or_else(|| Refusal::missing("tick"))?;
        if self.history.snapshot(tick).is_err() && self.history.ticks().is_some_and(|held| held.contains(&tick)) {
            // The program skipped it. Going on in the same direction lets single steps cross the gap.
            let (mut recorded, back) = (inspection::recorded(self.history), tick < self.world.tick());
            let next = if back { recorded.rfind(|&held| held < tick) } else { recorded.find(|&held| held > tick) };
            tick = next.unwrap_or(tick);
        }
        self.history.seek(self.world, tick)?;
        Ok(self.set_paused(true))
    }

    pub(super) fn types(&self) -> Value {
        json!({
            "components": Value::from_iter(self.registry.components()),
            "resources": Value::from_iter(self.registry.resources()),
            "events": Value::from_iter(self.registry.events()),
        })
    }

    pub(super) fn systems(&self) -> Result {
        let systems = self.schedule.systems()?.into_iter().map(
            |system| json!({ "name": system.name(), "batch": system.batch(), "seconds": system.time().as_secs_f64() }),
        );
        Ok(json!({ "systems": Value::from_iter(systems), "plan": self.schedule.to_string() }))
    }

    pub(super) fn memory(&self) -> Value {
        let inspection::Memory { tables, sparse, ids } = inspection::memory(self.world, self.registry);
        let tables = tables.iter().map(|it| json!({ "components": it.components, "rows": it.rows, "bytes": it.bytes }));
        let sparse =
            sparse.iter().map(|it| json!({ "component": it.components[0], "rows": it.rows, "bytes": it.bytes }));
        json!({
            "tables": Value::from_iter(tables),
            "sparse": Value::from_iter(sparse),
            "ids": ids,
            "history": { "records": self.history.len(), "bytes": self.history.bytes() },
        })
    }

    pub(super) fn save(&self) -> Result<Answer> {
        let title = self.controls.title.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        Ok(Answer::download(&format!("{title}-{}.sav", self.world.tick()), self.registry.save_bytes(self.world)?))
    }
}
