//! A value for some entities, found by their index.

use crate::base::Entity;

const PAGE: usize = 64;

type Page<T> = [Option<(Entity, T)>; PAGE];

/// A map with at most one entity of each index. Memory is taken in pages, where there are values.
pub(super) struct EntityMap<T> {
    pages: Vec<Option<Box<Page<T>>>>,
    len: usize,
}

impl<T> EntityMap<T> {
    pub fn new() -> Self {
        Self { pages: Vec::new(), len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The entity of this index, whatever its generation.
    pub fn at(&self, index: u32) -> Option<&(Entity, T)> {
        self.pages.get(index as usize / PAGE)?.as_ref()?[index as usize % PAGE].as_ref()
    }

    pub fn get(&self, entity: Entity) -> Option<&T> {
        self.at(entity.index()).filter(|held| held.0 == entity).map(|held| &held.1)
    }

    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        let index = entity.index() as usize;
        let held = self.pages.get_mut(index / PAGE)?.as_mut()?[index % PAGE].as_mut()?;
        (held.0 == entity).then_some(&mut held.1)
    }

    /// Fills or empties an index, and returns what was there.
    pub fn set(&mut self, index: u32, new: Option<(Entity, T)>) -> Option<(Entity, T)> {
        let (page, row) = (index as usize / PAGE, index as usize % PAGE);
        if self.pages.len() <= page {
            self.pages.resize_with(page + 1, || None);
        }
        self.len += usize::from(new.is_some());
        let page = self.pages[page].get_or_insert_with(|| Box::new([const { None }; PAGE]));
        std::mem::replace(&mut page[row], new).inspect(|_| self.len -= 1)
    }

    /// By rising index.
    pub fn iter(&self) -> impl Iterator<Item = &(Entity, T)> {
        self.pages.iter().flatten().flat_map(|page| page.iter().flatten())
    }
}
