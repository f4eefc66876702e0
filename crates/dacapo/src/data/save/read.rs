//! Reading a save. All of it is decoded and checked before the world is touched.

use super::contents::{SaveContents, SavedColumn, SavedTable, SavedType};
use super::migrate::migrate;
use crate::column::AnyVec;
use crate::component::{Info, Marks};
use crate::data::Registry;
use crate::data::codec::binary::{FileReader, decode_one};
use crate::data::error::{DataError, Result, quote};
use crate::data::registry::entry::Entry;
use crate::data::registry::events::{ChannelHeader, EventSpan};
use crate::erased::AnyValue;
use crate::event::{Positions, Retention, ViewPositions};
use crate::store::{Loaded, Losses, StoreLoader, Values};
use crate::{Time, World};

pub(super) fn load(registry: &Registry, world: &mut World, input: FileReader<'_>) -> Result<()> {
    let mut save = SaveContents::read(registry, input)?;
    let mut loader = StoreLoader::new(&world.state, &save.generations);
    migrate(registry, &mut save, &|slot, error| blame(&loader, slot, error))?;
    for SavedTable { slots, columns } in save.tables {
        let columns = columns.into_iter().filter_map(|saved| column(&loader, &slots, saved).transpose());
        let columns = columns.collect::<Result<_>>()?;
        loader.add_table(&slots, columns).map_err(DataError::damaged)?;
    }
    for (slots, saved) in save.sparse {
        if let Some(column) = column(&loader, &slots, saved)? {
            loader.add_sparse(slots, column);
        }
    }
    let mut resources = resources(&save.resources)?;
    registry.fill_in_defaults(&mut resources, &save.absent);
    let time = resources.iter().find_map(|(_, value)| value.downcast_ref::<Time>());
    let channels = channels(&save.channels, time.ok_or_else(|| DataError::damaged("it has no clock"))?.tick())?;
    let store = loader.finish(&save.free).map_err(DataError::damaged)?;

    // No user code runs from here until the old values are dropped.
    let (_old, mut lost) = (world.state.replace(store), Values::default());
    let mut losses = Losses::new(&mut lost);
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

/// Adds the entity in a slot to an error.
fn blame(loader: &StoreLoader, slot: u32, error: DataError) -> DataError {
    loader.entity(slot).into_iter().fold(error, |error, entity| error.owned_by(format_args!("entity {entity}")))
}

/// `None` for a type that is dropped.
fn column(loader: &StoreLoader, slots: &[u32], saved: SavedColumn<'_>) -> Result<Option<Loaded>> {
    let SavedType { entry: Some(entry), version, .. } = saved.of else { return Ok(None) };
    let values = entry.decode(&saved.values, slots.len(), version);
    let values =
        values.map_err(|(at, error)| slots.get(at).iter().fold(error, |error, &&slot| blame(loader, slot, error)))?;
    let mut column = Loaded { info: entry.info, values, disabled: saved.disabled, companions: None };
    if let (Some(tracking), Some(ops), Some(infos)) = (saved.tracking, entry.kept, entry.info.companions) {
        tracking.check(slots.len(), &entry.name)?;
        let copies = entry.decode(&tracking.copies, slots.len() - tracking.new.len(), version);
        let mut has_copy = (0..slots.len() as u32).map(|at| tracking.new.binary_search(&at).is_err());
        let mut lists = infos.map(|info| AnyVec::new(&info.vtable));
        (ops.wrap)(entry, copies.map_err(|(_, error)| error)?, &mut has_copy, &mut lists[0]);
        let mut marks = tracking.marks.iter().map(|&bytes| u128::from_le_bytes(bytes));
        lists[1].fill(|| marks.next().map(|both| Marks { added: both as u64, changed: (both >> 64) as u64 }));
        column.companions = Some(lists);
    }
    Ok(Some(column))
}

fn resources(saved: &[(SavedType<'_>, &[u8])]) -> Result<Values> {
    let mut resources = Values::default();
    for &(of, bytes) in saved {
        let Some(entry) = of.entry else { continue };
        if resources.iter().any(|(tag, _)| tag.info == entry.info) {
            return Err(twice(entry));
        }
        let value = entry.decode(bytes, 1, of.version).map_err(|(_, error)| error)?;
        value.drain(|_, value| resources.push_owned(entry.info, value, true));
    }
    Ok(resources)
}

fn channels(saved: &[(SavedType<'_>, [&[u8]; 2])], now: u64) -> Result<Vec<(&'static Info, AnyValue)>> {
    let mut channels = Vec::new();
    for &(of, [header, events]) in saved {
        let Some((entry, Some(ops))) = of.entry.map(|entry| (entry, entry.events)) else { continue };
        if channels.iter().any(|&(info, _)| info == entry.info) {
            return Err(twice(entry));
        }
        let flaw = || DataError::damaged("the events are not numbered in order").in_type(&entry.name);
        let (header, spans, count) = channel_header(header, now).ok_or_else(flaw)?;
        let events = entry.decode(events, count, of.version).map_err(|(_, error)| error)?;
        channels.push((entry.info, (ops.build)(entry.info, header, &spans, events)));
    }
    Ok(channels)
}

/// Also returns how many events there are.
fn channel_header(bytes: &[u8], now: u64) -> Option<(ChannelHeader, Vec<EventSpan>, usize)> {
    type Written = (u64, Retention, Positions, Vec<(u64, f64, usize)>);
    let (start, retention, readers, ticks) = decode_one::<Written>(bytes)?;
    let spans: Vec<_> = ticks.into_iter().map(|(tick, elapsed, count)| EventSpan { tick, elapsed, count }).collect();
    let count = spans.iter().try_fold(0_usize, |sum, span| sum.checked_add(span.count))?;
    // Half of the numbers are left unused, so that sending can never run out of them.
    let end = start.checked_add(count as u64).filter(|&end| end < 1 << 63)?;
    let sound = spans.is_sorted_by(|one, next| one.tick < next.tick)
        && spans.iter().all(|span| span.count > 0 && span.tick <= now.saturating_add(1))
        && readers.0.iter().all(|&(_, position)| position <= end);
    sound.then_some((ChannelHeader { start, retention, readers }, spans, count))
}

fn twice(entry: &Entry) -> DataError {
    DataError::damaged(format_args!("it holds the {} {} twice", entry.role.noun(), quote(&entry.name)))
}
