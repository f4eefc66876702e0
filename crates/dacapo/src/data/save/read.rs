//! Reading a save. All of it is decoded and checked before the world is touched.

use std::num::NonZeroU32;

use crate::component::Info;
use crate::data::Registry;
use crate::data::binary::{Input, decode_one};
use crate::data::entry::{Entry, Role};
use crate::data::error::{DataError, Result, quote};
use crate::data::events::{Header, Span};
use crate::data::registry::REMOVED;
use crate::event::{Positions, Retention, ViewPositions};
use crate::storage::{AnyValue, Draft, Loaded, Losses, Marks, Pile, Values};
use crate::{Time, World};

pub(super) fn load(registry: &Registry, world: &mut World, mut input: Input<'_>) -> Result<()> {
    let generations = input.numbers("generations")?.into_iter().map(NonZeroU32::new).collect::<Option<Vec<_>>>();
    let draft = Draft::new(&world.state, &generations.ok_or_else(|| DataError::damaged("a generation is zero"))?);
    let free = input.numbers("free slots")?;
    let mut reader = Reader { registry, input, draft, resources: Values::default(), channels: Vec::new() };
    reader.components()?;
    let tick = reader.resources()?;
    reader.events(tick)?;
    let Reader { input, draft, resources, channels, .. } = reader;
    input.finish()?;
    let store = draft.finish(&free).map_err(DataError::damaged)?;

    // No user code runs from here until the old values are dropped.
    let (_old, mut lost) = (world.state.replace(store), Values::default());
    let mut losses = Losses { values: &mut lost, all: false };
    world.resources.evict(|info| info.is_state(), &mut losses);
    world.resources.insert_all(resources, &mut losses);
    for (info, channel) in channels {
        world.resources.insert_boxed(info, channel, &mut losses);
    }
    ViewPositions::skip_all(&mut world.resources);
    world.note_restore(&mut losses);
    world.journal.last_tick = None;
    Ok(())
}

struct Reader<'a> {
    registry: &'a Registry,
    input: Input<'a>,
    draft: Draft,
    resources: Values,
    channels: Vec<(&'static Info, AnyValue)>,
}

impl<'a> Reader<'a> {
    /// The type that the next values have, unless they are to be dropped, and the version that wrote them.
    fn label(&mut self, role: Role) -> Result<(Option<&'a Entry>, u32)> {
        let (name, version) = (self.input.text()?, self.input.number()?);
        let entry = match self.registry.lookup(role, name) {
            Some(entry) => Some(entry),
            // The component is gone, or is tracked no longer.
            None if role == Role::Event && name.starts_with(REMOVED) => None,
            None => self.registry.entry_unless_dropped(role, name).map_err(|error| {
                error.help(format!(
                    "register it, or say what became of {} with `renamed_from` or `dropped`",
                    quote(name)
                ))
            })?,
        };
        Ok((entry.filter(|entry| entry.info.is_state()), version))
    }

    fn components(&mut self) -> Result<()> {
        for _ in 0..self.input.count("tables")? {
            let (slots, mut columns) = (self.input.numbers("entities")?, Vec::<Loaded>::new());
            for _ in 0..self.input.count("columns")? {
                let Some(column) = self.column(&slots)? else { continue };
                if columns.iter().any(|known| known.info == column.info) {
                    return Err(DataError::damaged(format_args!("a table holds {} twice", column.info)));
                }
                columns.push(column);
            }
            self.draft.add_table(&slots, columns).map_err(DataError::damaged)?;
        }
        for _ in 0..self.input.count("sparse components")? {
            let slots = self.input.numbers("entities")?;
            if let Some(column) = self.column(&slots)? {
                self.draft.add_sparse(slots, column);
            }
        }
        Ok(())
    }

    fn column(&mut self, slots: &[u32]) -> Result<Option<Loaded>> {
        let (entry, version) = self.label(Role::Component)?;
        let input = &mut self.input;
        let (values, disabled) = (input.bytes()?, input.numbers("disabled rows")?);
        let tracking = match input.number::<u8>()? {
            0 => None,
            1 => Some((input.numbers("new rows")?, input.bytes()?, input.chunks::<16>("marks")?)),
            _ => return Err(DataError::damaged("a column is neither tracked nor untracked")),
        };
        let Some(entry) = entry else { return Ok(None) };
        let values = entry.decode(values, slots.len(), version).map_err(|(at, error)| {
            match slots.get(at).and_then(|&slot| self.draft.entity(slot)) {
                Some(entity) => error.owned_by(format_args!("entity {entity}")),
                None => error,
            }
        })?;
        let mut column = Loaded { info: entry.info, values, disabled, companions: None };
        if let (Some((new, copies, marks)), Some(ops), Some(infos)) = (tracking, entry.kept, entry.info.companions) {
            if !new.is_sorted_by(|one, next| one < next) || new.last().is_some_and(|&at| at as usize >= slots.len()) {
                return Err(DataError::damaged("the list of new rows is out of order").in_type(&entry.name));
            }
            let copies = entry.decode(copies, slots.len() - new.len(), version).map_err(|(_, error)| error)?;
            let mut piles = infos.map(|info| Pile::new(&info.kind));
            (ops.wrap)(copies, &mut (0..slots.len() as u32).map(|at| new.binary_search(&at).is_err()), &mut piles[0]);
            let mut marks = marks.iter().map(|&bytes| u128::from_le_bytes(bytes));
            piles[1].fill(|| marks.next().map(|both| Marks { added: both as u64, changed: (both >> 64) as u64 }));
            column.companions = Some(piles);
        }
        Ok(Some(column))
    }

    /// Returns the tick.
    fn resources(&mut self) -> Result<u64> {
        for _ in 0..self.input.count("resources")? {
            let ((entry, version), bytes) = (self.label(Role::Resource)?, self.input.bytes()?);
            let Some(entry) = entry else { continue };
            if self.resources.iter().any(|(tag, _)| tag.info == entry.info) {
                return Err(twice(entry));
            }
            entry.decode(bytes, 1, version).map_err(|(_, error)| error)?.into_values(
                entry.info,
                &mut self.resources,
                true,
            );
        }
        let time = self.resources.iter().find_map(|(_, value)| value.downcast_ref::<Time>());
        time.map(Time::tick).ok_or_else(|| DataError::damaged("it has no clock"))
    }

    fn events(&mut self, now: u64) -> Result<()> {
        for _ in 0..self.input.count("events")? {
            let ((entry, version), header, events) =
                (self.label(Role::Event)?, self.input.bytes()?, self.input.bytes()?);
            let Some((entry, Some(ops))) = entry.map(|entry| (entry, entry.events)) else { continue };
            if self.channels.iter().any(|(info, _)| *info == entry.info) {
                return Err(twice(entry));
            }
            let flaw = || DataError::damaged("the events are not numbered in order").in_type(&entry.name);
            let (header, spans, count) = channel_header(header, now).ok_or_else(flaw)?;
            let events = entry.decode(events, count, version).map_err(|(_, error)| error)?;
            self.channels.push((entry.info, (ops.build)(header, &spans, events)));
        }
        Ok(())
    }
}

/// Also returns how many events there are.
fn channel_header(bytes: &[u8], now: u64) -> Option<(Header, Vec<Span>, usize)> {
    type Written = (u64, Retention, Positions, Vec<(u64, f64, usize)>);
    let (start, retention, readers, ticks) = decode_one::<Written>(bytes)?;
    let spans: Vec<_> = ticks.into_iter().map(|(tick, elapsed, count)| Span { tick, elapsed, count }).collect();
    let count = spans.iter().try_fold(0_usize, |sum, span| sum.checked_add(span.count))?;
    // Half of the numbers are left unused, so that sending can never run out of them.
    let end = start.checked_add(count as u64).filter(|&end| end < 1 << 63)?;
    let sound = spans.is_sorted_by(|one, next| one.tick < next.tick)
        && spans.iter().all(|span| span.count > 0 && span.tick <= now.saturating_add(1))
        && readers.0.iter().all(|&(_, position)| position <= end);
    sound.then_some((Header { start, retention, readers }, spans, count))
}

fn twice(entry: &Entry) -> DataError {
    DataError::damaged(format_args!("it holds the {} {} twice", entry.role.noun(), quote(&entry.name)))
}
