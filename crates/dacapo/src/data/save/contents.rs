//! The parts of a save, with their values not yet decoded.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroU32;

use super::defaults::ABSENT;
use crate::data::codec::binary::{FileReader, decode_one};
use crate::data::error::{DataError, Result, quote};
use crate::data::registry::entry::{Entry, Role};
use crate::data::registry::{REMOVED, Registry, TRACKED};

/// Everything in a save. It borrows the file's bytes and the registry's entries.
pub(super) struct SaveContents<'a> {
    pub generations: Vec<NonZeroU32>,
    pub free: Vec<u32>,
    pub tables: Vec<SavedTable<'a>>,
    /// Each sparse component, with the slots of its entities.
    pub sparse: Vec<(Vec<u32>, SavedColumn<'a>)>,
    /// The resources that have a starting value, and that the world lacked.
    pub absent: Vec<String>,
    pub resources: Vec<(SavedType<'a>, &'a [u8])>,
    /// Each channel's header, and its events.
    pub channels: Vec<(SavedType<'a>, [&'a [u8]; 2])>,
}

pub(super) struct SavedTable<'a> {
    pub slots: Vec<u32>,
    pub columns: Vec<SavedColumn<'a>>,
}

/// The type of some values in a save.
#[derive(Clone, Copy)]
pub(super) struct SavedType<'a> {
    /// Its present name.
    pub name: &'a str,
    /// `None` if the program does not keep it as state.
    pub entry: Option<&'a Entry>,
    pub version: u32,
}

/// One component's values for a list of slots.
pub(super) struct SavedColumn<'a> {
    pub of: SavedType<'a>,
    pub values: Cow<'a, [u8]>,
    /// The places in the list whose values are disabled.
    pub disabled: Vec<u32>,
    pub tracking: Option<SavedTracking<'a>>,
}

/// What change tracking knew of a column.
#[derive(Default)]
pub(super) struct SavedTracking<'a> {
    /// The places that have no kept copy, in order, and the copies of the others.
    pub new: Vec<u32>,
    pub copies: Cow<'a, [u8]>,
    pub marks: Cow<'a, [[u8; 16]]>,
}

impl<'a> SaveContents<'a> {
    pub fn read(registry: &'a Registry, input: FileReader<'a>) -> Result<Self> {
        let mut reader = SaveReader { registry, input, missing_mods: BTreeMap::new() };
        let contents = reader.contents()?;
        reader.input.finish()?;
        if reader.missing_mods.is_empty() { Ok(contents) } else { Err(DataError::needs_mods(reader.missing_mods)) }
    }
}

struct SaveReader<'a> {
    registry: &'a Registry,
    input: FileReader<'a>,
    /// Each mod that the save needs and the program lacks, with one of its types.
    missing_mods: BTreeMap<&'a str, &'a str>,
}

impl<'a> SaveReader<'a> {
    fn contents(&mut self) -> Result<SaveContents<'a>> {
        let generations = self.input.numbers("generations")?.into_iter().map(NonZeroU32::new).collect::<Option<_>>();
        let generations = generations.ok_or_else(|| DataError::damaged("a generation is zero"))?;
        let free = self.input.numbers("free slots")?;
        let tables = self.list("tables", |this| {
            Ok(SavedTable { slots: this.input.numbers("entities")?, columns: this.list("columns", Self::column)? })
        })?;
        let sparse = self.list("sparse components", |this| Ok((this.input.numbers("entities")?, this.column()?)))?;
        let (mut count, mut absent) = (self.input.count("resources")?, Vec::new());
        if count > 0 && FileReader(self.input.0).text()? == ABSENT {
            let (_, version, list) = (self.input.text()?, self.input.number::<u32>()?, self.input.bytes()?);
            let list = decode_one::<Vec<String>>(list).filter(|_| version == 1);
            absent = list.ok_or_else(|| DataError::damaged("the list of absent resources is unreadable"))?;
            count -= 1;
        }
        let resources = (0..count).map(|_| Ok((self.saved_type(Role::Resource)?, self.input.bytes()?)));
        let resources = resources.collect::<Result<_>>()?;
        let channels = self
            .list("events", |this| Ok((this.saved_type(Role::Event)?, [this.input.bytes()?, this.input.bytes()?])))?;
        Ok(SaveContents { generations, free, tables, sparse, absent, resources, channels })
    }

    fn list<T>(&mut self, things: &str, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.input.count(things)?).map(|_| read(self)).collect()
    }

    fn saved_type(&mut self, role: Role) -> Result<SavedType<'a>> {
        let (name, version) = (self.input.text()?, self.input.number()?);
        let entry = match self.registry.lookup(role, name) {
            Some(entry) => Some(entry),
            // The component is gone, or is tracked no longer.
            None if role == Role::Event && name.starts_with(REMOVED) => None,
            None if role == Role::Resource && name.starts_with(TRACKED) => None,
            None => self.registry.entry_unless_gone(role, name).or_else(|error| {
                let help =
                    format!("register it, or say what became of {} with `renamed_from` or `dropped`", quote(name));
                self.missing_mods
                    .entry(self.registry.missing_mod(name).ok_or_else(|| error.help(help))?)
                    .or_insert(name);
                Result::<_>::Ok(None)
            })?,
        };
        let name = entry.map_or(name, |entry| &entry.name);
        Ok(SavedType { name, entry: entry.filter(|entry| entry.info.is_state()), version })
    }

    fn column(&mut self) -> Result<SavedColumn<'a>> {
        let (of, input) = (self.saved_type(Role::Component)?, &mut self.input);
        let (values, disabled) = (input.bytes()?.into(), input.numbers("disabled rows")?);
        let tracking = match input.number::<u8>()? {
            0 => None,
            1 => {
                let (new, copies) = (input.numbers("new rows")?, input.bytes()?.into());
                Some(SavedTracking { new, copies, marks: input.chunks("marks")?.into() })
            }
            _ => return Err(DataError::damaged("a column is neither tracked nor untracked")),
        };
        Ok(SavedColumn { of, values, disabled, tracking })
    }
}

impl SavedTracking<'_> {
    /// Checks the list of new places against the length of the column.
    pub fn check(&self, rows: usize, name: &str) -> Result<()> {
        let sound =
            self.new.is_sorted_by(|one, next| one < next) && self.new.last().is_none_or(|&at| (at as usize) < rows);
        if sound { Ok(()) } else { Err(DataError::damaged("the list of new rows is out of order").in_type(name)) }
    }
}
