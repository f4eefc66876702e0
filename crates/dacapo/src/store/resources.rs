//! The values that a world has one of.

#[cfg(feature = "serde")]
use super::Values;
use super::watch::Watches;
use super::{ColumnMap, ComponentColumn, Losses};
use crate::base::Entity;
use crate::column::Dense;
use crate::component::{Info, Resource};
use crate::erased::{Owned, Ref, RefMut};

/// A world's resources. Each is a column of at most one row, so it is stamped and snapshotted as components are.
pub struct Resources {
    pub(super) map: ColumnMap<Dense>,
    pub(super) tracked: super::tracked_resources::TrackedResources,
}

impl Resources {
    pub(crate) fn new() -> Self {
        Self { map: ColumnMap::new(), tracked: Default::default() }
    }

    pub(crate) fn blank(&self) -> Self {
        Self { map: self.map.blank(), tracked: Default::default() }
    }

    /// A column for each type that was ever stored, in no meaningful order.
    #[inline]
    pub(crate) fn columns(&self) -> &[ComponentColumn<Dense>] {
        &self.map.columns
    }

    pub(super) fn column(&mut self, info: &'static Info) -> &mut ComponentColumn<Dense> {
        self.map.get_or_add(info, &Watches::default())
    }

    /// An index into [`columns`](Self::columns); out of range if the type was never stored.
    pub(crate) fn place(&self, info: &Info) -> usize {
        self.map.place(info)
    }

    /// Takes a checkpoint of the column at this place; see `Column::checkpoint`.
    #[cfg(feature = "serde")]
    pub(crate) fn checkpoint(&mut self, place: usize) -> u64 {
        self.map.columns[place].values.checkpoint()
    }

    #[inline]
    pub(crate) fn get_or_default<T: Resource + Default>(&mut self) -> &mut T {
        if self.get::<T>().is_none() {
            self.insert(T::default());
        }
        self.get_mut().expect("just inserted")
    }

    pub(crate) fn get_ref(&self, info: &Info) -> Option<Ref<'_>> {
        self.map.get(info)?.values.get_ref(0)
    }

    /// A resource for writing, which starts as its type's blank value. Panics if it is absent and there is none.
    pub(crate) fn get_or_blank(&mut self, info: &'static Info) -> RefMut<'_> {
        let column = &mut self.column(info).values;
        if column.len() == 0 {
            column.put_blank(0);
        }
        column.get_mut(0).expect("just made")
    }

    /// Returns the value that it replaces.
    pub(crate) fn insert<T: Resource>(&mut self, value: T) -> Option<T> {
        if let Some(old) = self.get_mut::<T>() {
            return Some(std::mem::replace(old, value));
        }
        let column = &mut self.column(Info::of_resource::<T>()).values;
        Owned::with(value, |value| column.put(0, value).map(Owned::downcast))
    }

    /// Adds a value of `info`'s type. The one that it replaces goes to the losses.
    #[cfg(feature = "serde")]
    pub(crate) fn insert_owned(&mut self, info: &'static Info, value: Owned<'_>, losses: &mut Losses<'_>) {
        self.column(info).put(0, value, true, Entity::PLACEHOLDER, losses);
    }

    /// [`insert_owned`](Self::insert_owned) for a value in a box.
    #[cfg(feature = "serde")]
    pub(crate) fn insert_boxed(
        &mut self,
        info: &'static Info,
        value: crate::erased::AnyValue,
        losses: &mut Losses<'_>,
    ) {
        value.unbox(|value| self.insert_owned(info, value, losses));
    }

    /// Adds values, each as the resource that its tag names. Those that they replace go to the losses.
    #[cfg(feature = "serde")]
    pub(crate) fn insert_all(&mut self, mut values: Values, losses: &mut Losses<'_>) {
        while let Some((tag, value)) = values.pop() {
            self.insert_owned(tag.info, value, losses);
        }
    }

    pub(crate) fn remove<T: Resource>(&mut self) -> Option<T> {
        let column = self.map.get_mut(Info::of_resource::<T>())?;
        (column.values.len() > 0).then(|| column.take(0))
    }

    /// The columns that hold a value, in no meaningful order.
    #[cfg(feature = "serde")]
    pub(crate) fn present(&self) -> impl Iterator<Item = &ComponentColumn<Dense>> {
        self.columns().iter().filter(|column| column.values.len() > 0)
    }

    /// Moves every resource that `doomed` picks to the losses.
    pub(crate) fn evict(&mut self, doomed: impl Fn(&Info) -> bool, losses: &mut Losses<'_>) {
        for column in self.map.columns.iter_mut().filter(|column| column.values.len() > 0 && doomed(column.info)) {
            column.evict(0, Entity::PLACEHOLDER, losses);
        }
    }

    /// Exchanges the resources that `chosen` picks with a blank of this, which has the same columns in the same places.
    #[cfg(feature = "__inspect")]
    pub(crate) fn swap_with(&mut self, blank: &mut Self, chosen: impl Fn(&Info) -> bool) {
        for (ours, theirs) in self.map.columns.iter_mut().zip(&mut blank.map.columns) {
            if ours.info == theirs.info && chosen(ours.info) {
                std::mem::swap(ours, theirs);
            }
        }
    }
}
