//! The term behind the change filters.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::access::Access;
use super::combine::yields_nothing;
use super::single::{Homes, Source, gather};
use super::term::{Coverage, ReadOnly, Scope, Spot, Term};
use crate::component::{Component, Info};
use crate::storage::{Marks, Store, Tables, Watch};

/// The entity's `T` was added (or else changed) since the system last ran.
pub struct Marked<T, const ADDED: bool>(PhantomData<T>);

impl<T: Component, const ADDED: bool> Marked<T, ADDED> {
    const BY_SLOT: bool = T::SPEC.traits.sparse;

    #[inline(always)]
    fn marks() -> &'static Info {
        const {
            assert!(
                T::SPEC.traits.tracking.is_some(),
                "`Changed<T>` and `Added<T>` need `#[component(tracked)]` on `T`"
            )
        };
        Info::of::<T>().companions.expect("the type is tracked")[1]
    }
}

// SAFETY: it yields nothing, and claims nothing. Marks are written only while the world is borrowed mutably.
unsafe impl<T: Component, const ADDED: bool> Term for Marked<T, ADDED> {
    type State<'w> = (Homes<'w>, u64);
    type Fetch<'w> = (Source<'w>, Option<&'w Watch>, u64);
    const SPARSE: bool = false;

    yields_nothing!();

    fn describe(access: &mut Access, _: bool) {
        access.watches.push(Info::of::<T>());
    }

    fn admits(_: &Tables, _: u32, _: bool) -> bool {
        true
    }

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        (Homes::new(store, Self::marks().id, Self::BY_SLOT), scope.since)
    }

    #[inline(always)]
    fn fetch<'w>((homes, since): &Self::State<'w>, table: u32, _: bool) -> Self::Fetch<'w> {
        let source = homes.source(table, Self::BY_SLOT, true);
        (source, source.dense.and_then(|field| field.watch.as_deref()), *since)
    }

    #[inline(always)]
    fn coverage(_: &Self::Fetch<'_>) -> Coverage {
        Coverage::Some
    }

    #[inline(always)]
    fn skip((_, watch, since): &Self::Fetch<'_>, block: usize) -> usize {
        watch.map_or(block, |watch| watch.skip(block, *since))
    }

    #[inline(always)]
    fn word(fetch: &Self::Fetch<'_>, block: usize, slots: &[u32]) -> u64 {
        let known = fetch.1.and_then(|watch| watch.changed(block, fetch.2)).filter(|&rows| rows == 0 || !ADDED);
        known.unwrap_or_else(|| gather(block, slots, |spot| Self::test(fetch, spot)))
    }

    #[inline(always)]
    fn test((source, _, since): &Self::Fetch<'_>, spot: Spot) -> bool {
        let present = match Self::BY_SLOT {
            true => source.sparse.is_some_and(|field| field.values.rows().contains(spot.slot)),
            false => source.dense.is_some_and(|field| spot.row < field.values.len()),
        };
        present && {
            // SAFETY: the spot holds a value of the companion's type, which is `Marks`.
            let marks = unsafe { *source.find::<Marks>(spot, Self::BY_SLOT) };
            (if ADDED { marks.added } else { marks.changed }) > *since
        }
    }
}

// SAFETY: it yields nothing.
unsafe impl<T: Component, const ADDED: bool> ReadOnly for Marked<T, ADDED> {}
