//! A query's iterators.
#![allow(unsafe_code)]

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use super::runs::Runs;
use super::term::Term;
use super::{Query, QueryData, QueryFilter, Terms};

macro_rules! iterator {
    ($(#[$doc:meta])* $name:ident, $stamp:literal, $item:ident, $convert:ident, $raw:ident, $($mutability:ident)?) => {
        $(#[$doc])*
        pub struct $name<'q, D: QueryData, F: QueryFilter = ()> {
            runs: Runs<'q, Terms<D, F>, $stamp>,
            run: Range<usize>,
        }

        impl<'q, D: QueryData, F: QueryFilter> $name<'q, D, F> {
            #[inline(always)]
            pub(super) fn new(query: &'q $($mutability)? Query<'_, D, F>) -> Self {
                Self { runs: query.runs(), run: 0..0 }
            }

            /// # Safety
            /// `row` is in the last run, and is asked for once.
            #[inline(always)]
            unsafe fn item(&self, row: usize) -> D::$item<'q> {
                // SAFETY: the row matches. The query is borrowed for `'q`: mutably, if the item writes.
                D::$convert(unsafe { D::Term::$raw(&self.runs.fetch.0, self.runs.spot(row)) })
            }
        }

        impl<'q, D: QueryData, F: QueryFilter> Iterator for $name<'q, D, F> {
            type Item = D::$item<'q>;

            #[inline(always)]
            fn next(&mut self) -> Option<Self::Item> {
                loop {
                    if let Some(row) = self.run.next() {
                        // SAFETY: the row was just taken off the last run.
                        return Some(unsafe { self.item(row) });
                    }
                    self.run = self.runs.next()?;
                }
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.run.len(), None)
            }

            #[inline(always)]
            fn fold<B, G: FnMut(B, Self::Item) -> B>(mut self, mut folded: B, mut fold: G) -> B {
                loop {
                    for row in self.run.clone() {
                        // SAFETY: the row is in the last run, and the iterator is consumed.
                        folded = fold(folded, unsafe { self.item(row) });
                    }
                    let Some(run) = self.runs.next() else { return folded };
                    self.run = run;
                }
            }
        }

        impl<D: QueryData, F: QueryFilter> FusedIterator for $name<'_, D, F> {}

        impl<'q, D: QueryData, F: QueryFilter> IntoIterator for &'q $($mutability)? Query<'_, D, F> {
            type Item = D::$item<'q>;
            type IntoIter = $name<'q, D, F>;

            #[inline(always)]
            fn into_iter(self) -> Self::IntoIter {
                $name::new(self)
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
    Iter, false, ReadOnlyItem, read_only_item, shared,
);
iterator!(
    /// The iterator of [`Query::iter_mut`], and of a query taken by value.
    IterMut, true, Item, item, item, mut
);

impl<'w, D: QueryData, F: QueryFilter> IntoIterator for Query<'w, D, F> {
    type Item = D::Item<'w>;
    type IntoIter = IterMut<'w, D, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        // The query is consumed, so its right to the components passes to the items for all of `'w`.
        IterMut { runs: Runs::over(self.scope, self.tables, self.cosmetic), run: 0..0 }
    }
}
