//! Writing a save.

use crate::World;
use crate::data::Registry;
use crate::data::binary::{Output, encode};
use crate::data::entry::{Entry, Role};
use crate::data::error::Result;
use crate::data::events::AnyChannel;
use crate::data::reflect::owner;
use crate::sort::sort_by_key;
use crate::storage::bits::{self, BLOCK};
use crate::storage::{Field, Marks, Rows};

/// All state in `world` is registered.
pub(super) fn world(registry: &Registry, world: &World, output: &mut Output) -> Result<()> {
    let store = &world.state;
    output.0.reserve(expected_size(world));
    output.numbers(store.entities.slots.iter().map(|slot| slot.generation.get()));
    output.numbers(store.entities.free.iter().copied());

    let live = store.tables.live();
    output.count(live.len());
    for &table in live.iter() {
        let slots = &store.tables.tables[table as usize].entities;
        let fields = store.tables.fields_of(table).iter();
        let mut columns: Vec<_> = fields.filter_map(|field| Some((registry.entry_of(field.info)?, field))).collect();
        sort_by_key(&mut columns, |&(entry, _)| &entry.name);
        output.numbers(slots.iter().copied());
        output.count(columns.len());
        for (entry, field) in columns {
            let companions = field
                .info
                .companions
                .map(|infos| infos.map(|info| &store.tables.fields[store.tables.home(info, table)]));
            Source { world, entry, field, companions, slots, order: None }.write(output)?;
        }
    }

    let sparse = registry.entries(Role::Component).filter_map(|entry| Some((entry, store.sparse.get(entry.info)?)));
    let sparse: Vec<_> = sparse.filter(|(_, field)| field.info.is_state() && field.values.rows().count() > 0).collect();
    output.count(sparse.len());
    for (entry, field) in sparse {
        let slots: Vec<_> = match store.links(entry.info) {
            Some(links) => (0..links.list.len() as u32).flat_map(|target| links.sources(target)).collect(),
            None => (0..field.values.blocks())
                .flat_map(|at| bits::ones(field.values.block(at).rows()).map(move |row| (at * BLOCK + row) as u32))
                .collect(),
        };
        let companions =
            field.info.companions.map(|infos| infos.map(|info| &store.sparse.fields[store.sparse.place(info)]));
        output.numbers(slots.iter().copied());
        Source { world, entry, field, companions, slots: &slots, order: Some(&slots) }.write(output)?;
    }

    for role in [Role::Resource, Role::Event] {
        let held: Vec<_> = registry.entries(role).filter_map(|entry| Some((entry, entry.state_in(world)?))).collect();
        output.count(held.len());
        for (entry, value) in held {
            label(entry, output);
            match entry.events {
                Some(events) => channel(entry, (events.view)(value), output)?,
                None => output.run(|bytes| entry.encode(value, bytes))?,
            }
        }
    }
    Ok(())
}

/// A guess that spares a large save from being copied as it grows. Memory that is never touched costs nothing.
fn expected_size(world: &World) -> usize {
    let values = world.state.tables.fields.iter().map(|field| field.values.len() * field.info.kind.size().min(1024));
    (2 * values.sum::<usize>() + 8 * world.state.entities.slots.len()).min(1 << 28)
}

fn label(entry: &Entry, output: &mut Output) {
    output.text(&entry.name);
    output.number(entry.version().into());
}

fn channel(entry: &Entry, channel: &dyn AnyChannel, output: &mut Output) -> Result<()> {
    let header = channel.header();
    let spans: Vec<_> = (0..channel.chunks()).map(|chunk| channel.span(chunk)).collect();
    let ticks: Vec<_> = spans.iter().map(|span| (span.tick, span.elapsed, span.count as u64)).collect();
    output.run(|bytes| encode(&[(header.start, header.retention, header.readers, ticks)], bytes))?;
    output.run(|bytes| {
        let mut events = spans.iter().enumerate().flat_map(|(chunk, span)| (0..span.count).map(move |at| (chunk, at)));
        events.try_for_each(|(chunk, at)| entry.encode(channel.event(chunk, at), bytes))
    })
}

/// One component's values in one place.
struct Source<'a, R> {
    world: &'a World,
    entry: &'a Entry,
    field: &'a Field<R>,
    companions: Option<[&'a Field<R>; 2]>,
    /// The slot of each value's entity.
    slots: &'a [u32],
    /// The row of each value, unless they are a table's, in order.
    order: Option<&'a [u32]>,
}

impl<R: Rows> Source<'_, R> {
    fn rows(&self) -> impl Iterator<Item = (u32, usize)> {
        (0..self.slots.len()).map(|at| (at as u32, self.order.map_or(at, |order| order[at] as usize)))
    }

    fn write(&self, output: &mut Output) -> Result<()> {
        label(self.entry, output);
        output.run(|bytes| self.values(bytes))?;
        let suspects = if self.field.disabled().is_empty() { 0 } else { self.slots.len() };
        output.numbers(self.rows().take(suspects).filter(|&(_, row)| !self.field.is_enabled(row)).map(|(at, _)| at));

        output.number(self.companions.is_some().into());
        let (Some([kept, marks]), Some(ops)) = (self.companions, self.entry.kept) else { return Ok(()) };
        let copy = |row| kept.values.get_any(row).and_then(ops.get);
        output.numbers(self.rows().filter(|&(_, row)| copy(row).is_none()).map(|(at, _)| at));
        output.run(|bytes| {
            self.rows().filter_map(|(_, row)| copy(row)).try_for_each(|it| self.entry.encode(it, bytes))
        })?;
        output.run(|bytes| {
            for marks in self.rows().filter_map(|(_, row)| marks.values.get_any(row)?.downcast_ref::<Marks>()) {
                bytes.extend([marks.added, marks.changed].into_iter().flat_map(u64::to_le_bytes));
            }
        });
        Ok(())
    }

    fn values(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let (column, start) = (&self.field.values, bytes.len());
        let by_block = self.entry.ops.encode.block;
        let in_order = self.order.is_none_or(|order| order.is_sorted() && order.len() == column.rows().count());
        if in_order && (0..column.blocks()).all(|at| by_block(column.block(at), bytes).is_ok()) {
            return Ok(());
        }
        // Row by row, which also finds whose value was at fault.
        bytes.truncate(start);
        self.rows().try_for_each(|(at, row)| {
            let entity = self.world.state.entities.occupant(self.slots[at as usize]);
            let value = column.get_any(row).expect("a listed row holds a value");
            self.entry.encode(value, bytes).map_err(|error| error.owned_by(owner(self.world, entity)))
        })
    }
}
