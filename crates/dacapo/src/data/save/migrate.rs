//! Runs migrations on a save's entities, before their values are decoded.
//!
//! The columns are cut into single values, and put together again in tables of whatever components each entity ends
//! with. Entities keep their order, and a value that no migration changes keeps its bytes.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use super::contents::{SaveContents, SavedColumn, SavedTable, SavedTracking, SavedType};
use crate::data::codec::binary::{FileReader, transcode};
use crate::data::error::{DataError, Result};
use crate::data::registry::Registry;

/// One entity's share of a column.
struct SavedValue<'a> {
    of: SavedType<'a>,
    bytes: Vec<u8>,
    enabled: bool,
    /// Its kept copy, if it has one, and its marks.
    tracking: Option<(Option<Vec<u8>>, [u8; 16])>,
    /// For a sparse component that is as it was saved, which column it is from, and its place there.
    sparse: Option<(usize, usize)>,
}

/// `blame` adds the entity of a slot to an error.
pub(super) fn migrate<'a>(
    registry: &'a Registry,
    save: &mut SaveContents<'a>,
    blame: &dyn Fn(u32, DataError) -> DataError,
) -> Result<()> {
    let is_due = |of: &SavedType<'_>| registry.needs_migration(of.name, of.version);
    let columns = save.tables.iter().flat_map(|table| &table.columns).chain(save.sparse.iter().map(|it| &it.1));
    if !columns.into_iter().any(|column| is_due(&column.of)) {
        return Ok(());
    }
    let (mut sparse_values, mut kept_sparse) = (HashMap::<u32, Vec<_>>::new(), BTreeMap::new());
    for (number, (slots, column)) in save.sparse.drain(..).enumerate() {
        for (at, value) in split(&column, slots.len())?.into_iter().enumerate() {
            sparse_values.entry(slots[at]).or_default().push(SavedValue { sparse: Some((number, at)), ..value });
        }
    }
    for SavedTable { slots, columns } in std::mem::take(&mut save.tables) {
        let columns = columns.iter().map(|column| Ok(split(column, slots.len())?.into_iter()));
        let (mut columns, first) = (columns.collect::<Result<Vec<_>>>()?, save.tables.len());
        for slot in slots {
            let mut values = Vec::from_iter(columns.iter_mut().filter_map(Iterator::next));
            values.extend(sparse_values.remove(&slot).into_iter().flatten());
            if values.iter().any(|value| is_due(&value.of)) {
                migrate_entity(registry, &mut values).map_err(|error| blame(slot, error))?;
            }
            for value in values.extract_if(.., |value| value.sparse.is_some()) {
                kept_sparse.insert(value.sparse, (slot, value));
            }
            let fits = |table: &SavedTable<'_>| {
                table.columns.len() == values.len() && table.columns.iter().zip(&values).all(|(to, it)| it.fits(to))
            };
            if !save.tables[first..].last().is_some_and(fits) {
                save.tables
                    .push(SavedTable { slots: Vec::new(), columns: values.iter().map(SavedValue::column).collect() });
            }
            let table = save.tables.last_mut().expect("one was found or made");
            table.columns.iter_mut().zip(values).for_each(|(column, value)| value.append(column, table.slots.len()));
            table.slots.push(slot);
        }
    }
    if let Some(slot) = sparse_values.into_keys().min() {
        return Err(DataError::damaged(format_args!(
            "it gives a component to entity index {slot}, which is not alive"
        )));
    }
    for (slot, value) in kept_sparse.into_values() {
        if save.sparse.last().is_none_or(|(_, column)| !value.fits(column)) {
            save.sparse.push((Vec::new(), value.column()));
        }
        let (slots, column) = save.sparse.last_mut().expect("one was found or made");
        value.append(column, slots.len());
        slots.push(slot);
    }
    Ok(())
}

fn migrate_entity<'a>(registry: &'a Registry, values: &mut Vec<SavedValue<'a>>) -> Result<()> {
    let mut components = BTreeMap::new();
    for SavedValue { of, bytes, .. } in values.iter() {
        if components.insert(of.name.into(), (of.version, transcode(&mut &**bytes)?)).is_some() {
            return Err(DataError::damaged("an entity has it twice").in_type(of.name));
        }
    }
    let disabled = Vec::from_iter(values.iter().filter(|value| !value.enabled).map(|value| value.of.name));
    for change in registry.migrate_entity(components, false)? {
        let old = values.iter().position(|value| *value.of.name == *change.name).map(|at| values.remove(at));
        let Some((entry, json)) = change.value.filter(|(entry, _)| entry.info.is_state()) else { continue };
        let mut bytes = Vec::new();
        entry.encode(entry.read_saved_json(&json)?.get(), &mut bytes)?;
        // The new value is what change tracking last saw, so that no filter reports the migration.
        let tracking = old.and_then(|old| old.tracking).map(|(copy, marks)| (copy.map(|_| bytes.clone()), marks));
        let enabled = !disabled.contains(&&**change.added_by.as_ref().unwrap_or(&change.name));
        let of = SavedType { name: &entry.name, entry: Some(entry), version: entry.version() };
        values.push(SavedValue { of, bytes, enabled, tracking, sparse: None });
    }
    Ok(())
}

fn split<'a>(
    SavedColumn { of, values, disabled, tracking }: &SavedColumn<'a>,
    rows: usize,
) -> Result<Vec<SavedValue<'a>>> {
    let cut = |mut bytes: &[u8], count: usize| -> Result<Vec<Vec<u8>>> {
        let values = (0..count).map(|_| {
            let start = bytes;
            transcode(&mut bytes).map(|_| start[..start.len() - bytes.len()].to_vec())
        });
        let values = values.collect::<Result<_>>().and_then(|values| FileReader(bytes).finish().map(|()| values));
        values.map_err(|error| error.in_type(of.name))
    };
    let value = |bytes| SavedValue { of: *of, bytes, enabled: true, tracking: None, sparse: None };
    let mut values: Vec<_> = cut(values, rows)?.into_iter().map(value).collect();
    let mismatch = || DataError::damaged("its rows do not match its entities").in_type(of.name);
    for &at in disabled {
        values.get_mut(at as usize).ok_or_else(mismatch)?.enabled = false;
    }
    if let Some(tracking) = tracking {
        tracking.check(rows, of.name)?;
        let mut copies = cut(&tracking.copies, rows - tracking.new.len())?.into_iter();
        for (at, value) in values.iter_mut().enumerate() {
            let copy = tracking.new.binary_search(&(at as u32)).err().and_then(|_| copies.next());
            value.tracking = Some((copy, *tracking.marks.get(at).ok_or_else(mismatch)?));
        }
    }
    Ok(values)
}

impl<'a> SavedValue<'a> {
    /// An empty column that it fits.
    fn column(&self) -> SavedColumn<'a> {
        let tracking = self.tracking.as_ref().map(|_| SavedTracking::default());
        SavedColumn { of: self.of, values: Cow::default(), disabled: Vec::new(), tracking }
    }

    fn fits(&self, SavedColumn { of, tracking, .. }: &SavedColumn<'_>) -> bool {
        (of.name, of.version, tracking.is_some()) == (self.of.name, self.of.version, self.tracking.is_some())
    }

    /// Makes it the value at `place` of a column that it fits.
    fn append(self, column: &mut SavedColumn<'a>, place: usize) {
        column.values.to_mut().extend(self.bytes);
        column.disabled.extend((!self.enabled).then_some(place as u32));
        if let (Some((copy, marks)), Some(tracking)) = (self.tracking, &mut column.tracking) {
            tracking.new.extend(copy.is_none().then_some(place as u32));
            tracking.copies.to_mut().extend(copy.into_iter().flatten());
            tracking.marks.to_mut().push(marks);
        }
    }
}
