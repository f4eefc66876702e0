//! One field for each type, made when the type is first stored.

use super::{Field, NONE, Rows, set_padded};
use crate::component::Info;

/// The fields stay in the order in which they were made, which is local to this world.
pub struct ByType<R> {
    pub(crate) fields: Vec<Field<R>>,
    /// The place in `fields` of each type, by its id.
    places: Vec<u32>,
}

impl<R: Rows> ByType<R> {
    pub(super) fn new() -> Self {
        Self { fields: Vec::new(), places: Vec::new() }
    }

    pub(super) fn blank(&self) -> Self {
        Self { fields: self.fields.iter().map(Field::blank).collect(), places: self.places.clone() }
    }

    /// An index into `fields`; out of range if the type has no field.
    #[inline(always)]
    pub(crate) fn place(&self, info: &Info) -> usize {
        self.places.get(info.id as usize).copied().unwrap_or(NONE) as usize
    }

    #[inline(always)]
    pub(crate) fn get(&self, info: &Info) -> Option<&Field<R>> {
        self.by_id(info.id)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, info: &Info) -> Option<&mut Field<R>> {
        self.by_id_mut(info.id)
    }

    #[inline(always)]
    pub(crate) fn by_id(&self, id: u32) -> Option<&Field<R>> {
        self.fields.get(*self.places.get(id as usize)? as usize)
    }

    #[inline(always)]
    pub(super) fn by_id_mut(&mut self, id: u32) -> Option<&mut Field<R>> {
        self.fields.get_mut(*self.places.get(id as usize)? as usize)
    }

    #[inline(always)]
    pub(crate) fn get_or_add(&mut self, info: &'static Info) -> &mut Field<R> {
        let place = self.place(info);
        if place < self.fields.len() { &mut self.fields[place] } else { self.add(info) }
    }

    #[cold]
    fn add(&mut self, info: &'static Info) -> &mut Field<R> {
        set_padded(&mut self.places, info.id as usize, self.fields.len() as u32);
        self.fields.push_mut(Field::new(info))
    }
}
