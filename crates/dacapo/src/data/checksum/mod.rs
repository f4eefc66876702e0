//! The checksum of a world: a sum of hashes of groups of 64 rows, each kept until its rows are stamped.
//! `docs/formats.md` specifies it.

use std::any::Any;
use std::mem;
use std::sync::{Mutex, Weak};

use super::entry::{Entry, Role};
use super::error::{DataError, Result};
use super::events::AnyChannel;
use super::hash::{append_hashed, hash_bytes, hash_of};
use super::{Registry, reflect::owner};
use crate::World;
use crate::component::{Resource, Spec};
use crate::query::on_all_cores;
use crate::sort::sort_by_key;
use crate::storage::bits;
use crate::storage::{Block, Column, Dense, Field, Link, List, Marks, Rows, Slot, Store};

/// A group is a block. If blocks ever change their size, groups must not.
const _: () = assert!(bits::BLOCK == 64);

/// A column with more stamped groups than this is worth waking other threads for.
const SHARED_FROM: usize = 256;

/// The hashes of one column's groups.
#[derive(Default)]
struct Sums {
    /// Stands for the column in each hash. It is made on first use.
    key: Option<u64>,
    seen: u64,
    groups: Vec<u64>,
    total: u64,
}

/// The hash of one tick's events, and the list and count that it was made from.
struct Hashed {
    tick: u64,
    list: Weak<dyn Any + Send + Sync>,
    count: usize,
    hash: u64,
}

/// What a world remembers between checksums. Each list is indexed as the world's own is.
#[derive(Default)]
struct Cache {
    edition: u64,
    allocator: [Sums; 2],
    /// Each table's key, and its entities.
    tables: Vec<(Option<u64>, Sums)>,
    /// Each field's values and mask.
    dense: Vec<[Sums; 2]>,
    sparse: Vec<[Sums; 2]>,
    links: Vec<Sums>,
    resources: Vec<(Sums, Vec<Hashed>)>,
    bytes: Vec<u8>,
}

struct Kept(Box<Cache>);

impl Resource for Kept {
    const SPEC: Spec<Self> = Spec::transient().hidden();
}

impl Registry {
    /// A hash of all of the world's state. Worlds that have the same one behave alike from here on.
    ///
    /// It is the same on every platform and in every process. The first call reads everything, and a later one
    /// only the groups of 64 rows that were borrowed mutably since; that memory is why it takes `&mut`. It
    /// finds accidents, and is no defence against forgery.
    ///
    /// # Errors
    /// If the world holds state that is not registered, or a value's `Serialize` fails.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// let (registry, mut world) = (Registry::new(), World::new());
    /// let (before, checksum) = (world.snapshot()?, registry.checksum(&mut world)?);
    /// world.spawn(Name::new("ship"));
    /// assert_ne!(registry.checksum(&mut world)?, checksum);
    /// world.restore(&before)?;
    /// assert_eq!(registry.checksum(&mut world)?, checksum);
    /// # Ok::<(), dacapo::Error>(())
    /// ```
    pub fn checksum(&self, world: &mut World) -> Result<u64, DataError> {
        self.check(world)?;
        // The cache goes back only on success, so an error or a panic cannot leave half of it.
        let cache = world.resources.remove::<Kept>().map(|kept| kept.0).filter(|cache| cache.edition == self.edition);
        let mut cache = cache.unwrap_or_else(|| Box::new(Cache { edition: self.edition, ..Cache::default() }));
        let sum = cache.entities(self, &mut world.state).map_err(|error| self.find_owner(world, error))?;
        let sum = sum.wrapping_add(cache.resources(self, world)?);
        world.resources.insert(Kept(cache));
        Ok(sum)
    }

    /// The checksum from reading everything, whatever was stamped.
    pub(super) fn checksum_afresh(&self, world: &mut World) -> Result<u64> {
        world.resources.remove::<Kept>();
        self.checksum(world)
    }

    #[cold]
    fn find_owner(&self, world: &World, error: DataError) -> DataError {
        let Some(entry) = error.type_name().and_then(|name| self.lookup(Role::Component, name)) else { return error };
        let fails = |value| (entry.ops.hash.one)(value, &mut Vec::new()).is_err();
        match world.entities().find(|&entity| world.state.get_any(entry.info, entity).is_some_and(fails)) {
            Some(entity) => error.owned_by(owner(world, entity)),
            None => error,
        }
    }
}

/// Names a column: the table or kind of storage, the type, and which of the type's columns it is.
type Key<'a> = (u64, &'a str, &'a str);

const SPARSE: u64 = 0;

fn at<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if list.len() <= index {
        list.resize_with(index + 1, T::default);
    }
    &mut list[index]
}

/// Pairs each group with its hash. An error is that of the first group that has one.
fn hash_on_all_cores(
    groups: Vec<usize>,
    hash: &(dyn Fn(usize, &mut Vec<u8>) -> Result<u64> + Sync),
) -> Result<Vec<(usize, u64)>> {
    let mut hashed: Vec<_> = groups.into_iter().map(|group| (group, 0)).collect();
    let mut jobs: Vec<_> = hashed.chunks_mut(32).map(|groups| (groups, Ok(()))).collect();
    on_all_cores(&mut jobs, &|(groups, outcome)| {
        let mut bytes = Vec::with_capacity(8192);
        *outcome = groups.iter_mut().try_for_each(|(group, sum)| hash(*group, &mut bytes).map(|hash| *sum = hash));
    });
    jobs.into_iter().try_for_each(|(_, outcome)| outcome)?;
    Ok(hashed)
}

impl Sums {
    /// Rehashes the stamped groups. `write` appends a group's values, and returns which rows they were.
    fn update<R: Rows>(
        &mut self,
        key: Key<'_>,
        column: &Column<R>,
        bytes: &mut Vec<u8>,
        write: &(dyn Fn(Block<'_>, &mut Vec<u8>) -> Result<u64> + Sync),
    ) -> Result<u64> {
        if !column.stamps().changed(self.seen) {
            return Ok(self.total);
        }
        let key = self.key.map_or_else(|| hash_of(&key), Ok)?;
        self.key = Some(key);
        let lost = self.groups.drain(column.blocks().min(self.groups.len())..);
        self.total = lost.fold(self.total, u64::wrapping_sub);
        self.groups.resize(column.blocks(), 0);
        let hash = |group: usize, bytes: &mut Vec<u8>| {
            bytes.clear();
            bytes.extend_from_slice([key, group as u64, 0].map(u64::to_le_bytes).as_flattened());
            let rows = write(column.block(group), bytes)?;
            bytes[16..24].copy_from_slice(&rows.to_le_bytes());
            Ok(if rows == 0 { 0 } else { hash_bytes(0, bytes) })
        };
        let mut note = |(group, hash): (usize, u64)| {
            self.total = self.total.wrapping_sub(mem::replace(&mut self.groups[group], hash)).wrapping_add(hash);
        };
        if column.dirty(self.seen).nth(SHARED_FROM).is_none() {
            column.dirty(self.seen).try_for_each(|group| hash(group, bytes).map(|hash| note((group, hash))))?;
        } else {
            hash_on_all_cores(column.dirty(self.seen).collect(), &hash)?.into_iter().for_each(note);
        }
        Ok(self.total)
    }

    /// For one of the storage's own lists. A row for which `form` has no bytes counts as absent.
    fn list<T: Copy + Send + Sync + 'static, const N: usize>(
        &mut self,
        key: Key<'_>,
        list: &mut List<T>,
        bytes: &mut Vec<u8>,
        form: impl Fn(T) -> Option<[u8; N]> + Sync,
    ) -> Result<u64> {
        let total = self.update::<Dense>(key, list.column(), bytes, &|block, bytes| {
            let mut rows = 0;
            for (row, &value) in block.runs::<T>().flat_map(|(first, run)| (first..).zip(run)) {
                if let Some(form) = form(value) {
                    bytes.extend_from_slice(&form);
                    rows |= 1 << row;
                }
            }
            Ok(rows)
        });
        self.seen = list.observe();
        total
    }
}

fn slot_form(slot: Slot) -> Option<[u8; 4]> {
    Some(slot.generation.get().to_le_bytes())
}

fn index_form(index: u32) -> Option<[u8; 4]> {
    Some(index.to_le_bytes())
}

/// The other two fields follow from these.
fn link_form(link: Link) -> Option<[u8; 8]> {
    (link != Link::UNLINKED).then(|| (u64::from(link.next) << 32 | u64::from(link.first)).to_le_bytes())
}

/// Sums one of a component's columns: its values with their mask, its kept copies, or its marks.
fn field_sum<R: Rows>(
    [values, mask]: &mut [Sums; 2],
    table: u64,
    entry: &Entry,
    part: usize,
    field: &mut Field<R>,
    bytes: &mut Vec<u8>,
) -> Result<u64> {
    let key = (table, &*entry.name, ["values", "kept", "marks"][part]);
    let sum = values.update(key, &field.values, bytes, &|block, bytes| {
        match (part, entry.kept) {
            (1, Some(kept)) => {
                for copy in bits::ones(block.rows()).filter_map(|row| block.get(row)).map(kept.get) {
                    bytes.push(copy.is_some().into());
                    copy.map_or(Ok(()), |copy| (entry.ops.hash.one)(copy, bytes))?;
                }
            }
            (2, _) => {
                for marks in block.runs::<Marks>().flat_map(|(_, run)| run) {
                    bytes.extend_from_slice([marks.added, marks.changed].map(u64::to_le_bytes).as_flattened());
                }
            }
            _ => (entry.ops.hash.block)(block, bytes)?,
        }
        Ok(block.rows())
    });
    let sum = sum.map_err(|error| error.in_type(&entry.name))?;
    values.seen = field.values.observe();
    let Some(words) = &mut field.mask else { return Ok(sum) };
    let form = |word: u64| (word != 0).then(|| word.to_le_bytes());
    Ok(sum.wrapping_add(mask.list((table, &entry.name, "disabled"), words, bytes, form)?))
}

impl Cache {
    fn entities(&mut self, registry: &Registry, store: &mut Store) -> Result<u64> {
        let (bytes, [slots, free]) = (&mut self.bytes, &mut self.allocator);
        let mut sum = slots.list((SPARSE, "", "generations"), &mut store.entities.slots, bytes, slot_form)?;
        let mut add = |part: u64| sum = sum.wrapping_add(part);
        add(free.list((SPARSE, "", "free"), &mut store.entities.free, bytes, index_form)?);

        let mut order = Vec::new();
        for &table in store.tables.live().clone().iter() {
            let (key, entities) = at(&mut self.tables, table as usize);
            let key = *key.get_or_insert_with(|| table_key(registry, store.tables.fields_of(table)));
            order.push(key);
            let rows = &mut store.tables.tables[table as usize];
            add(entities.list((key, "", "entities"), &mut rows.entities, bytes, index_form)?);
            for place in rows.fields.clone() {
                let Some(entry) = registry.entry_of(store.tables.fields[place].info) else { continue };
                for (part, info) in entry.info.with_companions().enumerate() {
                    let home = store.tables.home(info, table);
                    add(field_sum(at(&mut self.dense, home), key, entry, part, &mut store.tables.fields[home], bytes)?);
                }
            }
        }
        add(hash_of(&("live", order))?);

        for place in 0..store.sparse.fields.len() {
            let field = &store.sparse.fields[place];
            let entry =
                registry.entry_of(field.info).filter(|_| field.info.is_state() && field.values.rows().count() > 0);
            let Some(entry) = entry else { continue };
            for (part, info) in entry.info.with_companions().enumerate() {
                let place = store.sparse.place(info);
                add(field_sum(
                    at(&mut self.sparse, place),
                    SPARSE,
                    entry,
                    part,
                    &mut store.sparse.fields[place],
                    bytes,
                )?);
            }
        }
        for (place, links) in store.links.iter_mut().enumerate() {
            if let Some(entry) = registry.entry_of(links.info) {
                add(at(&mut self.links, place).list(
                    (SPARSE, &entry.name, "links"),
                    &mut links.list,
                    bytes,
                    link_form,
                )?);
            }
        }
        Ok(sum)
    }

    fn resources(&mut self, registry: &Registry, world: &mut World) -> Result<u64> {
        let mut sum = 0_u64;
        for (place, field) in world.resources.0.fields.iter_mut().enumerate() {
            let Some(entry) = registry.entry_of(field.info).filter(|entry| entry.info.is_state()) else { continue };
            let (sums, ticks) = at(&mut self.resources, place);
            let ticks = Mutex::new(ticks);
            let part = sums.update(
                (SPARSE, &entry.name, entry.role.noun()),
                &field.values,
                &mut self.bytes,
                &|block, bytes| {
                    let Some(value) = block.get(0).filter(|&value| !entry.is_blank(value)) else { return Ok(0) };
                    match entry.events {
                        Some(events) => append_channel(
                            entry,
                            (events.view)(value),
                            &mut ticks.lock().expect("locked only here"),
                            bytes,
                        )?,
                        None => (entry.ops.hash.one)(value, bytes)?,
                    }
                    Ok(1)
                },
            );
            sum = sum.wrapping_add(part.map_err(|error| error.in_type(&entry.name))?);
            sums.seen = field.values.observe();
        }
        Ok(sum)
    }
}

fn table_key(registry: &Registry, fields: &[Field<Dense>]) -> u64 {
    let mut names: Vec<_> = fields.iter().filter_map(|field| Some(&*registry.entry_of(field.info)?.name)).collect();
    sort_by_key(&mut names, |&name| name);
    hash_of(&names).expect("names can be hashed")
}

/// Appends a channel's header and the sum of its ticks' hashes, of which only the new ones are worked out.
fn append_channel(entry: &Entry, channel: &dyn AnyChannel, known: &mut Vec<Hashed>, bytes: &mut Vec<u8>) -> Result<()> {
    let (mut old, start) = (mem::take(known).into_iter().peekable(), bytes.len());
    known.reserve(channel.chunks());
    for chunk in 0..channel.chunks() {
        let span = channel.span(chunk);
        while old.next_if(|old| old.tick < span.tick).is_some() {}
        let same =
            |old: &Hashed| old.tick == span.tick && old.count == span.count && channel.is_witness(chunk, &old.list);
        known.push(match old.next_if(same) {
            Some(hashed) => hashed,
            None => {
                (0..span.count).try_for_each(|at| (entry.ops.hash.one)(channel.event(chunk, at), bytes))?;
                append_hashed(&[(span.tick, span.elapsed, span.count)], bytes)?;
                let hash = hash_bytes(0, &bytes[start..]);
                bytes.truncate(start);
                Hashed { tick: span.tick, list: channel.witness(chunk), count: span.count, hash }
            }
        });
    }
    let (header, sum) = (channel.header(), known.iter().fold(0_u64, |sum, tick| sum.wrapping_add(tick.hash)));
    append_hashed(&[(header.start, header.retention, header.readers, sum)], bytes)
}
