//! Terms made of other terms.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::access::Access;
use super::single::{Homes, Look, Of, Source, matches_everything};
use super::term::{Coverage, Reach, ReadOnly, Scope, Spot, Term};
use crate::component::{Component, Info};
use crate::storage::{Store, Tables};
use crate::tuples::for_tuples;

/// The items of a term that only filters.
macro_rules! yields_nothing {
    () => {
        type Item<'q> = ();
        type Shared<'q> = ();

        #[inline(always)]
        unsafe fn item<'q, 'w: 'q>(_: &Self::Fetch<'w>, _: Spot) -> Self::Item<'q> {}

        #[inline(always)]
        unsafe fn shared<'q, 'w: 'q>(_: &Self::Fetch<'w>, _: Spot) -> Self::Shared<'q> {}
    };
}
pub(super) use yields_nothing;

/// The entity has no `T`.
pub struct Lacks<T>(PhantomData<T>);

// SAFETY: it matches exactly where `Of` does not. When `blind`, that is only where `T` is absent altogether.
unsafe impl<T: Component> Term for Lacks<T> {
    type State<'w> = Homes<'w>;
    type Fetch<'w> = Source<'w>;
    const SPARSE: bool = false;

    yields_nothing!();

    fn describe(access: &mut Access, _: bool) {
        access.forbid(Info::of::<T>());
    }

    fn admits(tables: &Tables, table: u32, blind: bool) -> bool {
        !blind || tables.field(Info::of::<T>(), table).is_none()
    }

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        Of::<T, Look>::state(scope, store)
    }

    #[inline(always)]
    fn fetch<'w>(state: &Self::State<'w>, table: u32, blind: bool) -> Self::Fetch<'w> {
        Of::<T, Look>::fetch(state, table, blind)
    }

    #[inline(always)]
    fn coverage(fetch: &Source<'_>) -> Coverage {
        match Of::<T, Look>::coverage(fetch) {
            Coverage::None => Coverage::All,
            Coverage::Some => Coverage::Some,
            Coverage::All => Coverage::None,
        }
    }

    #[inline(always)]
    fn word(fetch: &Source<'_>, block: usize, slots: &[u32]) -> u64 {
        !Of::<T, Look>::word(fetch, block, slots)
    }

    #[inline(always)]
    fn test(fetch: &Source<'_>, spot: Spot) -> bool {
        !Of::<T, Look>::test(fetch, spot)
    }
}

// SAFETY: it borrows nothing.
unsafe impl<T: Component> ReadOnly for Lacks<T> {}

/// `Q`'s item where it matches, and `None` elsewhere.
pub struct Maybe<Q>(PhantomData<Q>);

// SAFETY: it declares `Q`'s borrows, and asks `Q` for an item only where `Q` matches.
unsafe impl<Q: Term> Term for Maybe<Q> {
    type State<'w> = Q::State<'w>;
    type Fetch<'w> = Q::Fetch<'w>;
    type Item<'q> = Option<Q::Item<'q>>;
    type Shared<'q> = Option<Q::Shared<'q>>;
    const NARROWEST: usize = Q::NARROWEST;

    matches_everything!();

    fn describe(access: &mut Access, blind: bool) {
        access.maybe(Q::describe, blind);
    }

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        Q::state(scope, store)
    }

    #[inline(always)]
    fn fetch<'w>(state: &Self::State<'w>, table: u32, blind: bool) -> Self::Fetch<'w> {
        Q::fetch(state, table, blind)
    }

    #[inline(always)]
    fn stamp(fetch: &Self::Fetch<'_>, reach: Reach) {
        Q::stamp(fetch, reach);
    }

    #[inline(always)]
    unsafe fn item<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, spot: Spot) -> Self::Item<'q> {
        // SAFETY: `Q` matches; the rest is the caller's promise.
        if Q::test(fetch, spot) { Some(unsafe { Q::item(fetch, spot) }) } else { None }
    }

    #[inline(always)]
    unsafe fn shared<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, spot: Spot) -> Self::Shared<'q> {
        // SAFETY: as above.
        if Q::test(fetch, spot) { Some(unsafe { Q::shared(fetch, spot) }) } else { None }
    }
}

// SAFETY: its items are `Q`'s.
unsafe impl<Q: ReadOnly> ReadOnly for Maybe<Q> {}

/// `Q`, with disabled components counting as present.
pub struct Blind<Q>(PhantomData<Q>);

// SAFETY: it is `Q`, told the same thing in `describe` as in `fetch`.
unsafe impl<Q: Term> Term for Blind<Q> {
    type State<'w> = Q::State<'w>;
    type Fetch<'w> = Q::Fetch<'w>;
    type Item<'q> = Q::Item<'q>;
    type Shared<'q> = Q::Shared<'q>;
    const SPARSE: bool = Q::SPARSE;
    const NARROWEST: usize = Q::NARROWEST;

    fn describe(access: &mut Access, _: bool) {
        Q::describe(access, true);
    }

    fn admits(tables: &Tables, table: u32, _: bool) -> bool {
        Q::admits(tables, table, true)
    }

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        Q::state(scope, store)
    }

    #[inline(always)]
    fn pages(state: &Self::State<'_>) -> usize {
        Q::pages(state)
    }

    #[inline(always)]
    fn page(state: &Self::State<'_>, page: usize) -> u64 {
        Q::page(state, page)
    }

    #[inline(always)]
    fn fetch<'w>(state: &Self::State<'w>, table: u32, _: bool) -> Self::Fetch<'w> {
        Q::fetch(state, table, true)
    }

    #[inline(always)]
    fn coverage(fetch: &Self::Fetch<'_>) -> Coverage {
        Q::coverage(fetch)
    }

    #[inline(always)]
    fn word(fetch: &Self::Fetch<'_>, block: usize, slots: &[u32]) -> u64 {
        Q::word(fetch, block, slots)
    }

    #[inline(always)]
    fn test(fetch: &Self::Fetch<'_>, spot: Spot) -> bool {
        Q::test(fetch, spot)
    }

    #[inline(always)]
    fn stamp(fetch: &Self::Fetch<'_>, reach: Reach) {
        Q::stamp(fetch, reach);
    }

    #[inline(always)]
    unsafe fn item<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, spot: Spot) -> Self::Item<'q> {
        // SAFETY: passed on from the caller.
        unsafe { Q::item(fetch, spot) }
    }

    #[inline(always)]
    unsafe fn shared<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, spot: Spot) -> Self::Shared<'q> {
        // SAFETY: passed on from the caller.
        unsafe { Q::shared(fetch, spot) }
    }
}

// SAFETY: its items are `Q`'s.
unsafe impl<Q: ReadOnly> ReadOnly for Blind<Q> {}

/// At least one of a tuple of terms matches.
pub struct AnyOf<Q>(PhantomData<Q>);

macro_rules! looks_up_each {
    ($($Q:ident $i:tt,)*) => {
        type State<'w> = ($($Q::State<'w>,)*);
        type Fetch<'w> = ($($Q::Fetch<'w>,)*);

        #[inline(always)]
        fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
            ($($Q::state(scope, store),)*)
        }

        #[inline(always)]
        fn fetch<'w>(state: &Self::State<'w>, table: u32, blind: bool) -> Self::Fetch<'w> {
            ($($Q::fetch(&state.$i, table, blind),)*)
        }
    };
}

macro_rules! tuple {
    ($($Q:ident $i:tt,)*) => {
        // SAFETY: it matches where every member does, and describes them all. A query whose members alias
        // one another is refused before it runs.
        #[allow(unused_variables, unused_unsafe, unused_mut, clippy::unused_unit, clippy::let_and_return)]
        unsafe impl<$($Q: Term),*> Term for ($($Q,)*) {
            type Item<'q> = ($($Q::Item<'q>,)*);
            type Shared<'q> = ($($Q::Shared<'q>,)*);
            const SPARSE: bool = false $(|| $Q::SPARSE)*;
            const NARROWEST: usize = {
                let mut least = usize::MAX;
                $(if $Q::NARROWEST < least { least = $Q::NARROWEST; })*
                least
            };

            looks_up_each!($($Q $i,)*);

            fn describe(access: &mut Access, blind: bool) {
                $($Q::describe(access, blind);)*
            }

            fn admits(tables: &Tables, table: u32, blind: bool) -> bool {
                true $(&& $Q::admits(tables, table, blind))*
            }

            #[inline(always)]
            fn pages(state: &Self::State<'_>) -> usize {
                usize::MAX $(.min($Q::pages(&state.$i)))*
            }

            #[inline(always)]
            fn page(state: &Self::State<'_>, page: usize) -> u64 {
                u64::MAX $(& $Q::page(&state.$i, page))*
            }

            #[inline(always)]
            fn coverage(fetch: &Self::Fetch<'_>) -> Coverage {
                let mut least = Coverage::All;
                $(match $Q::coverage(&fetch.$i) {
                    Coverage::None => return Coverage::None,
                    Coverage::Some => least = Coverage::Some,
                    Coverage::All => {}
                })*
                least
            }

            #[inline(always)]
            fn skip(fetch: &Self::Fetch<'_>, block: usize) -> usize {
                $(let block = $Q::skip(&fetch.$i, block);)*
                block
            }

            #[inline(always)]
            fn word(fetch: &Self::Fetch<'_>, block: usize, slots: &[u32]) -> u64 {
                u64::MAX $(& $Q::word(&fetch.$i, block, slots))*
            }

            #[inline(always)]
            fn test(fetch: &Self::Fetch<'_>, spot: Spot) -> bool {
                true $(&& $Q::test(&fetch.$i, spot))*
            }

            #[inline(always)]
            fn stamp(fetch: &Self::Fetch<'_>, reach: Reach) {
                $($Q::stamp(&fetch.$i, reach);)*
            }

            #[inline(always)]
            unsafe fn item<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, spot: Spot) -> Self::Item<'q> {
                // SAFETY: the tuple matches, so each member does; the rest is the caller's promise.
                unsafe { ($($Q::item(&fetch.$i, spot),)*) }
            }

            #[inline(always)]
            unsafe fn shared<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, spot: Spot) -> Self::Shared<'q> {
                // SAFETY: as above.
                unsafe { ($($Q::shared(&fetch.$i, spot),)*) }
            }
        }

        // SAFETY: its items are its members'.
        unsafe impl<$($Q: ReadOnly),*> ReadOnly for ($($Q,)*) {}

        // SAFETY: it yields nothing, and claims only that one member's claims hold.
        #[allow(unused_variables, clippy::unused_unit)]
        unsafe impl<$($Q: Term),*> Term for AnyOf<($($Q,)*)> {
            const SPARSE: bool = false;

            looks_up_each!($($Q $i,)*);
            yields_nothing!();

            fn describe(access: &mut Access, blind: bool) {
                access.any_of(&[$($Q::describe),*], blind);
            }

            fn admits(tables: &Tables, table: u32, blind: bool) -> bool {
                false $(|| $Q::admits(tables, table, blind))*
            }

            #[inline(always)]
            fn coverage(fetch: &Self::Fetch<'_>) -> Coverage {
                Coverage::None $(.max($Q::coverage(&fetch.$i)))*
            }

            #[inline(always)]
            fn word(fetch: &Self::Fetch<'_>, block: usize, slots: &[u32]) -> u64 {
                u64::MIN $(| $Q::word(&fetch.$i, block, slots))*
            }

            #[inline(always)]
            fn test(fetch: &Self::Fetch<'_>, spot: Spot) -> bool {
                false $(|| $Q::test(&fetch.$i, spot))*
            }
        }

        // SAFETY: it yields nothing.
        unsafe impl<$($Q: Term),*> ReadOnly for AnyOf<($($Q,)*)> {}
    };
}

for_tuples!(tuple);
