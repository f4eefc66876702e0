//! Writing a save.

use super::defaults::ABSENT;
use crate::World;
use crate::base::{SlotIndex, sort_by_key};
use crate::column::Rows;
use crate::column::bits::{self, BLOCK};
use crate::component::Marks;
use crate::data::Registry;
use crate::data::codec::binary::{FileWriter, encode};
use crate::data::error::Result;
use crate::data::registry::by_name::owner;
use crate::data::registry::entry::{Entry, Role};
use crate::data::registry::events::AnyChannel;
use crate::erased::Ref;
use crate::store::ComponentColumn;

/// All state in `world` is registered.
pub(super) fn world(registry: &Registry, world: &World, output: &mut FileWriter) -> Result<()> {
    let store = &world.state;
    output.0.reserve(expected_size(world));
    output.numbers(store.entities().slots.iter().map(|slot| slot.generation.get()));
    output.numbers(store.entities().free.iter().map(|slot| slot.0));

    let live = store.tables().live();
    output.count(live.len());
    for &table in live.iter() {
        let slots = &store.tables()[table].entities;
        let stored = store.tables().columns_of(table).iter();
        let mut columns: Vec<_> = stored.filter_map(|column| Some((registry.entry_of(column.info)?, column))).collect();
        sort_by_key(&mut columns, |&(entry, _)| &entry.name);
        output.numbers(slots.iter().map(|slot| slot.0));
        output.count(columns.len());
        for (entry, column) in columns {
            let companions = column
                .info
                .companions
                .map(|infos| infos.map(|info| &store.tables().columns[store.tables().column_id(info, table).index()]));
            ColumnWriter { world, entry, column, companions, slots, order: None }.write(output)?;
        }
    }

    let sparse = registry.entries(Role::Component).filter_map(|entry| Some((entry, store.sparse().get(entry.info)?)));
    let sparse: Vec<_> =
        sparse.filter(|(_, column)| column.info.is_state() && column.values.rows().count() > 0).collect();
    output.count(sparse.len());
    for (entry, column) in sparse {
        let slots: Vec<_> = match store.links(entry.info) {
            Some(links) => (0..links.list.len()).map(SlotIndex::new).flat_map(|target| links.sources(target)).collect(),
            None => (0..column.values.blocks())
                .flat_map(|at| {
                    bits::ones(column.values.block(at).rows()).map(move |row| SlotIndex::new(at * BLOCK + row))
                })
                .collect(),
        };
        let companions =
            column.info.companions.map(|infos| infos.map(|info| &store.sparse().columns[store.sparse().place(info)]));
        output.numbers(slots.iter().map(|slot| slot.0));
        ColumnWriter { world, entry, column, companions, slots: &slots, order: Some(&slots) }.write(output)?;
    }

    for role in [Role::Resource, Role::Event] {
        let held: Vec<_> = registry.entries(role).filter_map(|entry| Some((entry, entry.state_in(world)?))).collect();
        let absent = if role == Role::Resource { registry.absent_defaults(world) } else { Vec::new() };
        output.count(held.len() + usize::from(!absent.is_empty()));
        if !absent.is_empty() {
            output.text(ABSENT);
            output.number(1);
            output.run(|bytes| encode(&[absent], bytes))?;
        }
        for (entry, value) in held {
            label(entry, output);
            match entry.channel(value) {
                Some(events) => channel(entry, events, output)?,
                None => output.run(|bytes| entry.encode(value, bytes))?,
            }
        }
    }
    Ok(())
}

/// A generous guess at the save's size, so that it is not copied as it grows. Pages that are never written are free.
fn expected_size(world: &World) -> usize {
    let values =
        world.state.tables().columns.iter().map(|column| column.values.len() * column.info.vtable.size().min(1024));
    (2 * values.sum::<usize>() + 8 * world.state.entities().slots.len()).min(1 << 28)
}

fn label(entry: &Entry, output: &mut FileWriter) {
    output.text(&entry.name);
    output.number(entry.version().into());
}

fn channel(entry: &Entry, channel: &dyn AnyChannel, output: &mut FileWriter) -> Result<()> {
    let header = channel.header();
    let spans: Vec<_> = (0..channel.chunks()).map(|chunk| channel.span(chunk)).collect();
    let ticks: Vec<_> = spans.iter().map(|span| (span.tick, span.elapsed, span.count as u64)).collect();
    output.run(|bytes| encode(&[(header.start, header.retention, header.readers, ticks)], bytes))?;
    output.run(|bytes| {
        let mut events = spans.iter().enumerate().flat_map(|(chunk, span)| (0..span.count).map(move |at| (chunk, at)));
        events.try_for_each(|(chunk, at)| entry.encode(channel.event(chunk, at), bytes))
    })
}

/// Writes one component's values in one table, or those of a sparse one.
struct ColumnWriter<'a, R> {
    world: &'a World,
    entry: &'a Entry,
    column: &'a ComponentColumn<R>,
    companions: Option<[&'a ComponentColumn<R>; 2]>,
    /// The slot of each value's entity.
    slots: &'a [SlotIndex],
    /// The row of each value, unless they are a table's, in order.
    order: Option<&'a [SlotIndex]>,
}

impl<R: Rows> ColumnWriter<'_, R> {
    fn rows(&self) -> impl Iterator<Item = (u32, usize)> {
        (0..self.slots.len()).map(|at| (at as u32, self.order.map_or(at, |order| order[at].index())))
    }

    fn write(&self, output: &mut FileWriter) -> Result<()> {
        label(self.entry, output);
        output.run(|bytes| self.values(bytes))?;
        let suspects = if self.column.disabled().is_empty() { 0 } else { self.slots.len() };
        output.numbers(self.rows().take(suspects).filter(|&(_, row)| !self.column.is_enabled(row)).map(|(at, _)| at));

        output.number(self.companions.is_some().into());
        let Some([kept, marks]) = self.companions else { return Ok(()) };
        let copy = |row| kept.values.get_ref(row).and_then(|kept| self.entry.kept_value(kept));
        output.numbers(self.rows().filter(|&(_, row)| copy(row).is_none()).map(|(at, _)| at));
        output.run(|bytes| {
            self.rows()
                .filter_map(|(at, row)| Some((at, copy(row)?)))
                .try_for_each(|(at, it)| self.encode(at, it, bytes))
        })?;
        output.run(|bytes| {
            for marks in self.rows().filter_map(|(_, row)| marks.values.get_ref(row)?.downcast_ref::<Marks>()) {
                bytes.extend([marks.added, marks.changed].into_iter().flat_map(u64::to_le_bytes));
            }
        });
        Ok(())
    }

    fn values(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let (column, start) = (&self.column.values, bytes.len());
        let in_order = self.order.is_none_or(|order| order.is_sorted() && order.len() == column.rows().count());
        if in_order && (0..column.blocks()).all(|at| self.entry.encode_block(column.block(at), bytes).is_ok()) {
            return Ok(());
        }
        // Row by row, which also finds whose value was at fault.
        bytes.truncate(start);
        let value = |row| column.get_ref(row).expect("a listed row holds a value");
        self.rows().try_for_each(|(at, row)| self.encode(at, value(row), bytes))
    }

    fn encode(&self, at: u32, value: Ref<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        let entity = || self.world.state.entities().occupant(self.slots[at as usize]);
        self.entry.encode(value, bytes).map_err(|error| error.owned_by(owner(self.world, entity())))
    }
}
