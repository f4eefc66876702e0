//! Reading the registered state again and again, at a cost that follows what was written in between.

use crate::World;
use crate::column::Rows;
use crate::data::codec::hash::hash_of;
use crate::data::registry::entry::{Entry, Role};
use crate::data::{DataError, Registry};
use crate::store::{ComponentColumn, Series};

/// Follows one world, until that is loaded.
#[derive(Debug, Default)]
pub struct Scanner {
    /// Each list is indexed as the world's own is.
    dense: Vec<Cursor>,
    sparse: Vec<Cursor>,
    resources: Vec<Cursor>,
    bytes: Vec<u8>,
}

/// What is remembered of one column.
#[derive(Clone, Debug, Default)]
struct Cursor {
    id: Option<u64>,
    seen: u64,
    /// Its rows and disabled rows at the last scan.
    counts: (usize, usize),
}

/// A component's values in one table, a sparse component's, a resource, or the last tick's events of one type.
#[derive(Debug)]
pub struct Scanned<'a> {
    /// A hash of the names of the type and its table, so it is the same in every world.
    pub id: u64,
    /// The type's registered name.
    pub name: &'a str,
    /// Whether the values are events.
    pub is_event: bool,
    /// How many values there are, which is never zero.
    pub rows: usize,
    /// How many of them are disabled.
    pub disabled: usize,
    /// If any may have changed since the last scan: the first few values and all that may have, as MessagePack.
    pub values: Option<&'a [u8]>,
}

/// A column that has changed is read up to at least this many values.
const FIRST_VALUES: u32 = 16;

type Visit<'a> = &'a mut dyn FnMut(&Scanned<'_>);

fn cursor(cursors: &mut Vec<Cursor>, at: usize) -> &mut Cursor {
    cursors.resize(cursors.len().max(at + 1), Cursor::default());
    &mut cursors[at]
}

impl Scanner {
    /// Shows `visit` each column that holds a value, in no meaningful order. The library's own books are left out.
    ///
    /// # Errors
    /// If a value could not be saved.
    pub fn scan(&mut self, world: &mut World, registry: &Registry, visit: Visit<'_>) -> Result<(), DataError> {
        let (tick, store) = (world.tick(), &mut world.state);
        let entry_of =
            |info| registry.entry_of(info).filter(|entry| entry.info.is_state() && !entry.name.starts_with("dacapo:"));
        for &table in store.tables().live().clone().iter() {
            for place in store.tables()[table].columns.clone() {
                let column = &store.tables().columns[place];
                let Some(entry) = entry_of(column.info) else { continue };
                let neighbours = store.tables().columns_of(table).iter().filter_map(|column| entry_of(column.info));
                let cursor = cursor(&mut self.dense, place);
                cursor.identify(entry, neighbours);
                cursor.read(entry, column, &mut self.bytes, visit)?;
                cursor.seen = store.checkpoint((Series::TableValues, place));
            }
        }
        for place in 0..store.sparse().columns.len() {
            let column = &store.sparse().columns[place];
            let Some(entry) = entry_of(column.info) else { continue };
            let cursor = cursor(&mut self.sparse, place);
            cursor.identify(entry, []);
            cursor.read(entry, column, &mut self.bytes, visit)?;
            cursor.seen = store.checkpoint((Series::SparseValues, place));
        }
        for place in 0..world.resources.columns().len() {
            let column = &world.resources.columns()[place];
            let Some(entry) = entry_of(column.info) else { continue };
            let cursor = cursor(&mut self.resources, place);
            let id = cursor.identify(entry, []);
            if entry.events.is_none() {
                cursor.read(entry, column, &mut self.bytes, visit)?;
                cursor.seen = world.resources.checkpoint(place);
                continue;
            }
            let stored = world.resources.get_ref(entry.info);
            let Some(channel) = stored.and_then(|stored| entry.channel(stored)) else { continue };
            if let Some(chunk) = channel.find_tick(tick) {
                let rows = channel.span(chunk).count;
                self.bytes.clear();
                (0..rows).try_for_each(|at| entry.encode(channel.event(chunk, at), &mut self.bytes))?;
                visit(&Scanned { id, name: &entry.name, is_event: true, rows, disabled: 0, values: Some(&self.bytes) });
            }
        }
        Ok(())
    }
}

impl Cursor {
    fn identify<'a>(&mut self, entry: &Entry, table: impl IntoIterator<Item = &'a Entry>) -> u64 {
        *self.id.get_or_insert_with(|| {
            let hash = |role: Role, name: &str| hash_of(&(role.noun(), name)).expect("names can be hashed");
            let table = table.into_iter().fold(0_u64, |sum, entry| sum.wrapping_add(hash(entry.role, &entry.name)));
            table.rotate_left(1) ^ hash(entry.role, &entry.name)
        })
    }

    fn read<R: Rows>(
        &mut self,
        entry: &Entry,
        column: &ComponentColumn<R>,
        bytes: &mut Vec<u8>,
        visit: Visit<'_>,
    ) -> Result<(), DataError> {
        let values = &column.values;
        let (rows, disabled) =
            (values.rows().count(), column.disabled().iter().map(|word| word.count_ones() as usize).sum());
        let changed = std::mem::replace(&mut self.counts, (rows, disabled)) != (rows, disabled)
            || values.stamps().changed(self.seen);
        if rows == 0 {
            return Ok(());
        }
        if changed {
            bytes.clear();
            let (mut first_blocks, mut first_values) = (0, 0);
            while first_values < FIRST_VALUES && first_blocks < values.blocks() {
                first_values += values.block(first_blocks).rows().count_ones();
                first_blocks += 1;
            }
            for block in (0..first_blocks).chain(values.dirty(self.seen).filter(|&block| block >= first_blocks)) {
                entry.encode_block(values.block(block), bytes)?;
            }
        }
        let id = self.id.expect("a column is identified before it is read");
        visit(&Scanned { id, name: &entry.name, is_event: false, rows, disabled, values: changed.then_some(bytes) });
        Ok(())
    }
}
