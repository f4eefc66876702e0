//! Visiting a query's matches in the order of a key.

use std::cmp::Ordering;

use super::{Query, QueryData, QueryFilter};

impl<D: QueryData, F: QueryFilter> Query<'_, D, F> {
    /// The matches by rising key, for reading. Those with equal keys keep the order of [`iter`](Self::iter).
    ///
    /// `key` is called once for each match. It may be or hold a float, and one with a NaN comes last. Each call collects
    /// and sorts anew.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # #[derive(Component, Clone)] struct Depth(f32);
    /// fn draw(sprites: Query<(&Name, &Depth)>) {
    ///     for (name, _) in sprites.iter_sorted_by_key(|(_, depth)| depth.0) {
    ///         println!("{name}");
    ///     }
    /// }
    /// # World::new().run(draw).unwrap();
    /// ```
    pub fn iter_sorted_by_key<'q, K: PartialOrd>(
        &'q self,
        key: impl FnMut(&D::ReadOnlyItem<'q>) -> K,
    ) -> impl ExactSizeIterator<Item = D::ReadOnlyItem<'q>> + DoubleEndedIterator {
        sorted(self.iter(), key)
    }

    /// Like [`iter_sorted_by_key`](Self::iter_sorted_by_key), for writing. All keys are taken before any item is yielded.
    pub fn iter_mut_sorted_by_key<'q, K: PartialOrd>(
        &'q mut self,
        key: impl FnMut(&D::Item<'q>) -> K,
    ) -> impl ExactSizeIterator<Item = D::Item<'q>> + DoubleEndedIterator {
        sorted(self.iter_mut(), key)
    }
}

fn sorted<T, K: PartialOrd>(
    items: impl Iterator<Item = T>,
    mut key: impl FnMut(&T) -> K,
) -> impl ExactSizeIterator<Item = T> + DoubleEndedIterator {
    let keyed = items.map(|item| (key(&item), item));
    // A key that has no order even with itself would make the sort's result depend on its algorithm.
    let (mut all, unordered): (Vec<_>, Vec<_>) = keyed.partition(|(key, _)| key.partial_cmp(key).is_some());
    all.sort_by(|one, other| one.0.partial_cmp(&other.0).unwrap_or(Ordering::Equal));
    all.extend(unordered);
    all.into_iter().map(|(_, item)| item)
}
