//! One column for each type, made when the type is first stored.

use super::ComponentColumn;
use super::extras::Extras;
use super::watch::Watches;
use crate::base::{TypeIndex, set_padded};
use crate::column::Rows;
use crate::component::Info;

/// The columns of sparse components or of resources, by type. They stay in the order in which they were made, which is
/// local to this world.
pub struct ColumnMap<R> {
    pub(crate) columns: Vec<ComponentColumn<R>>,
    /// The place in `columns` of each type, by its index.
    places: Vec<u32>,
}

const ABSENT: u32 = u32::MAX;

impl<R: Rows> ColumnMap<R> {
    pub(super) fn new() -> Self {
        Self { columns: Vec::new(), places: Vec::new() }
    }

    pub(super) fn blank(&self) -> Self {
        Self { columns: self.columns.iter().map(ComponentColumn::blank).collect(), places: self.places.clone() }
    }

    /// An index into `columns`; out of range if the type has no column.
    #[inline(always)]
    pub(crate) fn place(&self, info: &Info) -> usize {
        self.places.get(info.id.index()).copied().unwrap_or(ABSENT) as usize
    }

    #[inline(always)]
    pub(crate) fn get(&self, info: &Info) -> Option<&ComponentColumn<R>> {
        self.by_id(info.id)
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, info: &Info) -> Option<&mut ComponentColumn<R>> {
        self.by_id_mut(info.id)
    }

    #[inline(always)]
    pub(crate) fn by_id(&self, id: TypeIndex) -> Option<&ComponentColumn<R>> {
        self.columns.get(*self.places.get(id.index())? as usize)
    }

    #[inline(always)]
    pub(super) fn by_id_mut(&mut self, id: TypeIndex) -> Option<&mut ComponentColumn<R>> {
        self.columns.get_mut(*self.places.get(id.index())? as usize)
    }

    #[inline(always)]
    pub(super) fn get_or_add(&mut self, info: &'static Info, watches: &Watches) -> &mut ComponentColumn<R> {
        let place = self.place(info);
        if place < self.columns.len() { &mut self.columns[place] } else { self.add(info, watches) }
    }

    #[cold]
    fn add(&mut self, info: &'static Info, watches: &Watches) -> &mut ComponentColumn<R> {
        set_padded(&mut self.places, info.id.index(), self.columns.len() as u32, ABSENT);
        let extras = Extras::of_place(self.columns.len());
        let column = self.columns.push_mut(ComponentColumn::new(info, watches.of(info)));
        column.extras = extras;
        column
    }
}
