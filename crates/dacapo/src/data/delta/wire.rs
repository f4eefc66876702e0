//! A delta's bytes. `docs/replication.md` specifies them.

use std::num::NonZeroU32;

use crate::base::{Entity, FIRST_COSMETIC};
use crate::data::codec::binary::{FileReader, FileWriter, Format};
use crate::data::error::{DataError, DataErrorKind, Result};

/// Once the entities that have left outnumber those shown by this many, a delta from nothing is sent instead.
pub(super) const SPARE_DEPARTURES: usize = 4096;

/// Which delta this is, and which it follows.
#[derive(Clone, Copy)]
pub(super) struct DeltaHeader {
    /// Tells one sender from another.
    pub origin: u64,
    /// Counts the sender's deltas from 1.
    pub number: u64,
    /// The earliest delta after which this one can be applied. With 0 it needs none, and lists everything.
    pub base: u64,
    pub base_tick: u64,
    pub tick: u64,
}

/// A delta's contents. `B` is the owned or borrowed bytes of MessagePack values.
pub(super) struct Delta<'a, B> {
    pub header: DeltaHeader,
    pub left: Vec<Entity>,
    pub entered: Vec<Entity>,
    pub components: Vec<Section<'a, B>>,
    /// These have one value, or none if the resource was removed, and no lists.
    pub resources: Vec<Section<'a, B>>,
}

/// All that is said about one type. Its lists are sorted, but for those of `orders`.
#[derive(Default)]
pub(super) struct Section<'a, B> {
    pub name: &'a str,
    pub version: u32,
    pub values: B,
    /// Whose each value is.
    pub owners: Vec<Entity>,
    pub disabled: Vec<Entity>,
    pub removed: Vec<Entity>,
    /// For a relation: the sources of some targets.
    pub orders: Vec<Vec<Entity>>,
}

impl Delta<'_, Vec<u8>> {
    pub fn write(&self) -> Result<Vec<u8>> {
        Format::DELTA.seal(|output| {
            let DeltaHeader { origin, number, base, base_tick, tick } = self.header;
            [origin, number, base, base_tick, tick].into_iter().for_each(|number| output.number(number));
            write_ids(output, &self.left);
            write_ids(output, &self.entered);
            for (sections, lists) in [(&self.components, true), (&self.resources, false)] {
                output.count(sections.len());
                for section in sections {
                    output.text(section.name);
                    output.number(section.version.into());
                    output.bytes(&section.values);
                    if lists {
                        for ids in [&section.owners, &section.disabled, &section.removed] {
                            write_ids(output, ids);
                        }
                        output.count(section.orders.len());
                        section.orders.iter().for_each(|ids| write_ids(output, ids));
                    }
                }
            }
            Ok(())
        })
    }
}

impl<'a> Delta<'a, &'a [u8]> {
    /// No list may have more than `most` entities.
    pub fn read(bytes: &'a [u8], most: usize) -> Result<Self> {
        let mut reader = DeltaReader { input: Format::DELTA.open(bytes)?, most };
        let mut number = || reader.input.number();
        let header = DeltaHeader {
            origin: number()?,
            number: number()?,
            base: number()?,
            base_tick: number()?,
            tick: number()?,
        };
        if header.base >= header.number {
            return Err(DataError::damaged("the delta does not come after its base"));
        }
        let (left, entered) = (reader.set()?, reader.set()?);
        let (components, resources) = (reader.sections(true)?, reader.sections(false)?);
        reader.input.finish()?;
        Ok(Self { header, left, entered, components, resources })
    }
}

/// Each index is written as the step from the one before: twice a step up, and one less for a step down.
fn write_ids(output: &mut FileWriter, ids: &[Entity]) {
    output.count(ids.len());
    let mut last = 0;
    for id in ids {
        output.number(u64::from(id.index().abs_diff(last)) * 2 - u64::from(id.index() < last));
        output.number(id.generation().into());
        last = id.index();
    }
}

pub(super) fn too_many_entities(most: usize) -> DataError {
    DataError::new(DataErrorKind::Limit, format!("the delta brings more than the limit of {most} entities"))
        .help("raise it with `Replica::with_limits`")
}

/// The most types in one delta.
const MAX_TYPES: usize = 1 << 16;

struct DeltaReader<'a> {
    input: FileReader<'a>,
    most: usize,
}

impl<'a> DeltaReader<'a> {
    fn ids(&mut self, most: usize) -> Result<Vec<Entity>> {
        let (count, mut last) = (self.input.count("entities")?, 0_u32);
        if count > most {
            return Err(too_many_entities(self.most));
        }
        let id = |_| {
            let step: u32 = self.input.number()?;
            let index =
                if step.is_multiple_of(2) { last.checked_add(step / 2) } else { last.checked_sub(step / 2 + 1) };
            let id = index.filter(|&index| index < FIRST_COSMETIC).zip(NonZeroU32::new(self.input.number()?));
            let (index, generation) = id.ok_or_else(|| DataError::damaged("an entity's id is out of range"))?;
            last = index;
            Ok(Entity::new(index, generation))
        };
        (0..count).map(id).collect()
    }

    fn set(&mut self) -> Result<Vec<Entity>> {
        // Those that have left can outnumber those that are held.
        let ids = self.ids(self.most.saturating_add(SPARE_DEPARTURES))?;
        match ids.windows(2).find(|pair| pair[0] >= pair[1]) {
            Some(pair) => Err(DataError::damaged(format_args!("entity {} is listed twice, or out of order", pair[1]))),
            None => Ok(ids),
        }
    }

    fn sections(&mut self, lists: bool) -> Result<Vec<Section<'a, &'a [u8]>>> {
        let count = self.input.count("types")?;
        if count > MAX_TYPES {
            return Err(DataError::new(DataErrorKind::Limit, format!("more than the limit of {MAX_TYPES} types")));
        }
        (0..count).map(|_| self.section(lists)).collect()
    }

    fn section(&mut self, lists: bool) -> Result<Section<'a, &'a [u8]>> {
        let (name, version, values) = (self.input.text()?, self.input.number()?, self.input.bytes()?);
        let mut section = Section { name, version, values, ..Section::default() };
        if lists {
            (section.owners, section.disabled, section.removed) = (self.set()?, self.set()?, self.set()?);
            // An entity is the source of one target, so the orders share the limit.
            let mut most = self.most;
            for _ in 0..self.input.count("orders")? {
                let order = self.ids(most)?;
                if order.len() < 2 {
                    return Err(DataError::damaged("an order has fewer than two entities"));
                }
                most -= order.len();
                section.orders.push(order);
            }
        }
        Ok(section)
    }
}
