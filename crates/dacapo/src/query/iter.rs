//! A query's iterators.

use std::fmt;
use std::iter::FusedIterator;

use super::items::Items;
use super::term::Term;
use super::{Query, QueryData, QueryFilter, Terms};
use crate::base::vectorised_rows;

macro_rules! iterator {
    ($(#[$doc:meta])* $name:ident, $write:literal, $item:ident, $convert:ident, $method:ident, $($mutability:ident)?) => {
        $(#[$doc])*
        pub struct $name<'q, D: QueryData, F: QueryFilter = ()>(pub(super) Items<'q, Terms<D, F>, $write>);

        impl<'q, D: QueryData, F: QueryFilter> Iterator for $name<'q, D, F> {
            type Item = D::$item<'q>;

            #[inline(always)]
            fn next(&mut self) -> Option<Self::Item> {
                Some(D::$convert(self.0.next()?.0))
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.0.at_least(), None)
            }

            #[inline(always)]
            fn fold<B, G: FnMut(B, Self::Item) -> B>(self, start: B, mut fold: G) -> B {
                // An idle system then never copies its cursor to the vector path.
                if self.0.is_over() {
                    return start;
                }
                vectorised_rows(
                    D::Term::NARROWEST,
                    #[inline(always)]
                    move || {
                        self.0.fold(
                            start,
                            #[inline(always)]
                            |folded, (item, _)| fold(folded, D::$convert(item)),
                        )
                    },
                )
            }
        }

        impl<D: QueryData, F: QueryFilter> FusedIterator for $name<'_, D, F> {}

        impl<'q, D: QueryData, F: QueryFilter> IntoIterator for &'q $($mutability)? Query<'_, D, F> {
            type Item = D::$item<'q>;
            type IntoIter = $name<'q, D, F>;

            #[inline(always)]
            fn into_iter(self) -> Self::IntoIter {
                $name(self.raw.$method())
            }
        }

        impl<D: QueryData, F: QueryFilter> fmt::Debug for $name<'_, D, F> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

iterator!(
    /// The iterator of [`Query::iter`].
    Iter, false, ReadOnlyItem, read_only_item, iter,
);
iterator!(
    /// The iterator of [`Query::iter_mut`], and of a query taken by value.
    IterMut, true, Item, item, iter_mut, mut
);

impl<'w, D: QueryData, F: QueryFilter> IntoIterator for Query<'w, D, F> {
    type Item = D::Item<'w>;
    type IntoIter = IterMut<'w, D, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        IterMut(self.raw.into_items())
    }
}
