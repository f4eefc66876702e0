//! The events that one tick sent.

use serde_json::{Value, json};

use super::entities::limit;
use super::{Context, Result};
use crate::http::Request;

impl Context<'_> {
    pub(super) fn events(&self, request: &Request) -> Result {
        request.allow(&["tick", "name", "offset", "limit"])?;
        let tick = request.number("tick")?.unwrap_or(self.world.tick());
        let (past, only, limit) = (self.past(tick)?, request.text("name"), limit(request)?);
        if let Some(name) = only {
            past.events(name, 0..0)?;
        }
        let offset: usize = request.number("offset")?.unwrap_or(0);
        let (mut counts, mut events, mut total) = (Vec::new(), Vec::new(), 0);
        for name in self.registry.events() {
            let is_listed = only.is_none_or(|only| only == name);
            let (first, room) = (offset.saturating_sub(total), if is_listed { limit - events.len() } else { 0 });
            let (count, values) = past.events(name, first..first.saturating_add(room))?;
            counts.extend((count > 0).then(|| json!({ "name": name, "count": count })));
            events.extend(values.into_iter().map(|value| json!({ "name": name, "value": value })));
            total += if is_listed { count } else { 0 };
        }
        Ok(json!({ "tick": tick, "counts": counts, "total": total, "events": Value::from(events) }))
    }
}
