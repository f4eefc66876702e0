//! The checksum of a world: a sum of hashes of groups of 64 rows, each kept until its rows are stamped.
//! `docs/formats.md` specifies it.

mod events;

use std::mem;
use std::sync::Mutex;

use crate::World;
use crate::base::{SlotIndex, sort_by_key};
use crate::column::{Block, Column, Dense, Rows, TypedVec, bits};
use crate::component::{Marks, Resource, Spec};
use crate::data::Registry;
use crate::data::codec::hash::{hash_bytes, hash_of};
use crate::data::error::{DataError, Result};
use crate::data::registry::by_name::owner;
use crate::data::registry::entry::{Entry, Role};
use crate::query::on_all_cores;
use crate::store::{ComponentColumn, Link, Series, Slot, Store};
use events::EventHashes;

/// A group is a block. If blocks ever change their size, groups must not.
const _: () = assert!(bits::BLOCK == 64);

/// A column with more stamped groups than this is worth waking other threads for.
const SHARED_FROM: usize = 256;

const SHELF: usize = 64;

/// The hashes of one column's groups.
#[derive(Default)]
struct GroupHashes {
    /// The hash of the column's [`ColumnKey`], which starts each group's bytes. It is made on first use.
    key: Option<u64>,
    seen: u64,
    /// In shelves, so that a sparse column pays little for the indices that it does not use.
    groups: Vec<Vec<u64>>,
    total: u64,
}

/// What a world remembers between checksums. Each list is indexed as the world's own is.
#[derive(Default)]
struct ChecksumCache {
    edition: u64,
    allocator: [GroupHashes; 2],
    /// Each table's key, and its entities.
    tables: Vec<(Option<u64>, GroupHashes)>,
    /// Each column's values and its mask of disabled rows.
    dense: Vec<[GroupHashes; 2]>,
    sparse: Vec<[GroupHashes; 2]>,
    links: Vec<GroupHashes>,
    resources: Vec<(GroupHashes, EventHashes)>,
    bytes: Vec<u8>,
}

/// The resource that holds the cache.
struct CachedChecksum(Box<ChecksumCache>);

impl Resource for CachedChecksum {
    const SPEC: Spec<Self> = Spec::rebuildable();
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
        let cache =
            world.resources.remove::<CachedChecksum>().map(|kept| kept.0).filter(|cache| cache.edition == self.edition);
        let mut cache =
            cache.unwrap_or_else(|| Box::new(ChecksumCache { edition: self.edition, ..ChecksumCache::default() }));
        let sum = cache.entities(self, &mut world.state).map_err(|error| self.find_owner(world, error))?;
        let sum = sum.wrapping_add(cache.resources(self, world)?);
        world.resources.insert(CachedChecksum(cache));
        Ok(sum)
    }

    /// The checksum from reading everything, whatever was stamped.
    pub(crate) fn checksum_afresh(&self, world: &mut World) -> Result<u64> {
        world.resources.remove::<CachedChecksum>();
        self.checksum(world)
    }

    #[cold]
    fn find_owner(&self, world: &World, error: DataError) -> DataError {
        let Some(entry) = error.type_name().and_then(|name| self.lookup(Role::Component, name)) else { return error };
        let fails = |value| entry.codec.hash(value, &mut Vec::new()).is_err();
        match world.entities().find(|&entity| world.state.get_ref(entry.info, entity).is_some_and(fails)) {
            Some(entity) => error.owned_by(owner(world, entity)),
            None => error,
        }
    }
}

/// Names a column: its table's hash or [`SPARSE`], the type, and which of the type's columns it is.
type ColumnKey<'a> = (u64, &'a str, &'a str);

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

impl GroupHashes {
    /// Rehashes the stamped groups. `write` appends a group's values, and returns which rows they were.
    fn update<R: Rows>(
        &mut self,
        key: ColumnKey<'_>,
        column: &Column<R>,
        bytes: &mut Vec<u8>,
        write: &(dyn Fn(Block<'_>, &mut Vec<u8>) -> Result<u64> + Sync),
    ) -> Result<u64> {
        if !column.stamps().changed(self.seen) {
            return Ok(self.total);
        }
        let key = self.key.map_or_else(|| hash_of(&key), Ok)?;
        self.key = Some(key);
        // A sparse column may have lost whole groups, which `dirty` passes over, but only by being replaced.
        self.truncate(if column.stamps().all_changed(self.seen) { 0 } else { column.blocks() });
        let hash = |group: usize, bytes: &mut Vec<u8>| {
            bytes.clear();
            bytes.extend_from_slice([key, group as u64, 0].map(u64::to_le_bytes).as_flattened());
            let rows = write(column.block(group), bytes)?;
            bytes[16..24].copy_from_slice(&rows.to_le_bytes());
            Ok(if rows == 0 { 0 } else { hash_bytes(0, bytes) })
        };
        let mut note = |(group, hash): (usize, u64)| {
            let old = mem::replace(at(at(&mut self.groups, group / SHELF), group % SHELF), hash);
            self.total = self.total.wrapping_sub(old).wrapping_add(hash);
        };
        if column.dirty(self.seen).nth(SHARED_FROM).is_none() {
            column.dirty(self.seen).try_for_each(|group| hash(group, bytes).map(|hash| note((group, hash))))?;
        } else {
            hash_on_all_cores(column.dirty(self.seen).collect(), &hash)?.into_iter().for_each(note);
        }
        Ok(self.total)
    }

    /// Forgets the hashes of the groups from `count` on.
    fn truncate(&mut self, count: usize) {
        for (shelf, hashes) in self.groups.iter_mut().enumerate().skip(count / SHELF) {
            let kept = count.saturating_sub(shelf * SHELF).min(hashes.len());
            self.total = hashes.drain(kept..).fold(self.total, u64::wrapping_sub);
        }
    }

    /// [`update`](Self::update) for one of the store's internal lists. A row for which `form` has no bytes counts as absent.
    fn list<T: Copy + Send + Sync + 'static, const N: usize>(
        &mut self,
        key: ColumnKey<'_>,
        list: &TypedVec<T>,
        bytes: &mut Vec<u8>,
        form: impl Fn(T) -> Option<[u8; N]> + Sync,
    ) -> Result<u64> {
        self.update::<Dense>(key, list.column(), bytes, &|block, bytes| {
            let mut rows = 0;
            for (row, &value) in block.runs::<T>().flat_map(|(first, run)| (first..).zip(run)) {
                if let Some(form) = form(value) {
                    bytes.extend_from_slice(&form);
                    rows |= 1 << row;
                }
            }
            Ok(rows)
        })
    }
}

fn slot_form(slot: Slot) -> Option<[u8; 4]> {
    Some(slot.generation.get().to_le_bytes())
}

fn index_form(index: SlotIndex) -> Option<[u8; 4]> {
    Some(index.0.to_le_bytes())
}

/// Only `next` and `first` are hashed, since the other fields of a link follow from them.
fn link_form(link: Link) -> Option<[u8; 8]> {
    (link != Link::UNLINKED).then(|| (u64::from(link.next.0) << 32 | u64::from(link.first.0)).to_le_bytes())
}

/// Sums one of a component's columns: its values with their mask, its kept copies, or its marks.
fn column_sum<R: Rows>(
    [values, mask]: &mut [GroupHashes; 2],
    table: u64,
    entry: &Entry,
    part: usize,
    column: &ComponentColumn<R>,
    bytes: &mut Vec<u8>,
) -> Result<u64> {
    let key = (table, &*entry.name, ["values", "kept", "marks"][part]);
    let sum = values.update(key, &column.values, bytes, &|block, bytes| {
        match part {
            1 => {
                for copy in
                    bits::ones(block.rows()).filter_map(|row| block.get_ref(row)).map(|kept| entry.kept_value(kept))
                {
                    bytes.push(copy.is_some().into());
                    copy.map_or(Ok(()), |copy| entry.codec.hash(copy, bytes))?;
                }
            }
            2 => {
                for marks in block.runs::<Marks>().flat_map(|(_, run)| run) {
                    bytes.extend_from_slice([marks.added, marks.changed].map(u64::to_le_bytes).as_flattened());
                }
            }
            _ => entry.codec.hash_block(block, bytes)?,
        }
        Ok(block.rows())
    });
    let sum = sum.map_err(|error| error.in_type(&entry.name))?;

    let Some(words) = &column.mask else { return Ok(sum) };
    let form = |word: u64| (word != 0).then(|| word.to_le_bytes());
    Ok(sum.wrapping_add(mask.list((table, &entry.name, "disabled"), words, bytes, form)?))
}

impl ChecksumCache {
    /// The stamped blocks of a large column are far quicker to list after its checkpoint than before.
    fn entities(&mut self, registry: &Registry, store: &mut Store) -> Result<u64> {
        let (bytes, [slots, free]) = (&mut self.bytes, &mut self.allocator);
        let seen = [0, 1].map(|at| store.checkpoint((Series::Allocator, at)));
        let mut sum = slots.list((SPARSE, "", "generations"), &store.entities().slots, bytes, slot_form)?;
        let mut add = |part: u64| sum = sum.wrapping_add(part);
        add(free.list((SPARSE, "", "free"), &store.entities().free, bytes, index_form)?);
        [slots.seen, free.seen] = seen;

        let mut order = Vec::new();
        for &table in store.tables().live().clone().iter() {
            let (key, entities) = at(&mut self.tables, table.index());
            let key = *key.get_or_insert_with(|| table_key(registry, store.tables().columns_of(table)));
            order.push(key);
            let seen = store.checkpoint((Series::TableEntities, table.index()));
            add(entities.list((key, "", "entities"), &store.tables()[table].entities, bytes, index_form)?);
            entities.seen = seen;
            for place in store.tables()[table].columns.clone() {
                let Some(entry) = registry.entry_of(store.tables().columns[place].info) else { continue };
                for (part, info) in entry.info.with_companions().enumerate() {
                    let id = store.tables().column_id(info, table).index();
                    let sums = at(&mut self.dense, id);
                    let seen = [Series::TableValues, Series::TableMasks].map(|series| store.checkpoint((series, id)));
                    add(column_sum(sums, key, entry, part, &store.tables().columns[id], bytes)?);
                    [sums[0].seen, sums[1].seen] = seen;
                }
            }
        }
        add(hash_of(&("live", order))?);

        for place in 0..store.sparse().columns.len() {
            let column = &store.sparse().columns[place];
            let entry =
                registry.entry_of(column.info).filter(|_| column.info.is_state() && column.values.rows().count() > 0);
            let Some(entry) = entry else { continue };
            for (part, info) in entry.info.with_companions().enumerate() {
                let place = store.sparse().place(info);
                let sums = at(&mut self.sparse, place);
                let seen = [Series::SparseValues, Series::SparseMasks].map(|series| store.checkpoint((series, place)));
                add(column_sum(sums, SPARSE, entry, part, &store.sparse().columns[place], bytes)?);
                [sums[0].seen, sums[1].seen] = seen;
            }
        }
        for place in 0..store.all_links().len() {
            let Some(entry) = registry.entry_of(store.all_links()[place].info) else { continue };
            let (seen, sums) = (store.checkpoint((Series::Links, place)), at(&mut self.links, place));
            add(sums.list((SPARSE, &entry.name, "links"), &store.all_links()[place].list, bytes, link_form)?);
            sums.seen = seen;
        }
        Ok(sum)
    }

    fn resources(&mut self, registry: &Registry, world: &mut World) -> Result<u64> {
        let mut sum = 0_u64;
        for place in 0..world.resources.columns().len() {
            let column = &world.resources.columns()[place];
            let Some(entry) = registry.entry_of(column.info).filter(|entry| entry.info.is_state()) else { continue };
            let (sums, ticks) = at(&mut self.resources, place);
            let ticks = Mutex::new(ticks);
            let part = sums.update(
                (SPARSE, &entry.name, entry.role.noun()),
                &column.values,
                &mut self.bytes,
                &|block, bytes| {
                    let Some(value) = block.get_ref(0).filter(|&value| !entry.is_blank(value)) else { return Ok(0) };
                    match entry.channel(value) {
                        Some(channel) => ticks.lock().expect("locked only here").append(entry, channel, bytes)?,
                        None => entry.codec.hash(value, bytes)?,
                    }
                    Ok(1)
                },
            );
            sum = sum.wrapping_add(part.map_err(|error| error.in_type(&entry.name))?);
            sums.seen = world.resources.checkpoint(place);
        }
        Ok(sum)
    }
}

fn table_key(registry: &Registry, columns: &[ComponentColumn<Dense>]) -> u64 {
    let mut names: Vec<_> = columns.iter().filter_map(|column| Some(&*registry.entry_of(column.info)?.name)).collect();
    sort_by_key(&mut names, |&name| name);
    hash_of(&names).expect("names can be hashed")
}
