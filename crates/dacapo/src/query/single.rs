//! The terms about one component, and the term for the entity's id.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr;

use super::access::Access;
use super::term::{Coverage, Reach, ReadOnly, Scope, Spot, Term};
use super::{Mut, Toggle};
use crate::component::{Component, Info};
use crate::entity::Entity;
use crate::storage::bits::{self, BLOCK};
use crate::storage::{Dense, Entities, Field, Handles, Paged, Rows, Stamps, Store, Tables};
use crate::world::{World, assert_mutable};

/// Where a type's fields are in one store. Only the part for its kind of storage is filled in.
#[derive(Clone, Copy)]
pub struct Homes<'w> {
    homes: &'w [u32],
    fields: &'w [Field<Dense>],
    sparse: Option<&'w Field<Paged>>,
}

/// A type's values for the rows of one table.
#[derive(Clone, Copy)]
pub struct Source<'w> {
    /// The first row, in a table that has the type.
    pub(super) values: *mut u8,
    pub(super) dense: Option<&'w Field<Dense>>,
    pub(super) sparse: Option<&'w Field<Paged>>,
    /// The mask, by row or by slot; empty if it does not apply.
    disabled: &'w [u64],
}

impl<'w> Homes<'w> {
    /// `id` and `sparse` are those of the type's `Info`, the latter as a constant. So is each `sparse` below.
    #[inline(always)]
    pub(super) fn new(store: &'w Store, id: u32, sparse: bool) -> Self {
        match sparse {
            true => Self { homes: &[], fields: &[], sparse: store.sparse.by_id(id) },
            false => Self { homes: store.tables.homes_by_id(id), fields: &store.tables.fields, sparse: None },
        }
    }

    #[inline(always)]
    pub(super) fn source(&self, table: u32, sparse: bool, blind: bool) -> Source<'w> {
        let mut source = Source { values: ptr::null_mut(), dense: None, sparse: self.sparse, disabled: &[] };
        if sparse {
            source.disabled = self.sparse.filter(|_| !blind).map_or(&[], Field::disabled);
        } else if let Some(field) = self.homes.get(table as usize).and_then(|&home| self.fields.get(home as usize)) {
            (source.values, source.dense) = (field.values.rows().as_ptr(), Some(field));
            source.disabled = if blind { &[] } else { field.disabled() };
        }
        source
    }
}

impl<'w> Source<'w> {
    /// The value at a spot.
    ///
    /// # Safety
    /// The spot has one, and it is a `T`.
    #[inline(always)]
    pub(super) unsafe fn find<T>(&self, spot: Spot, sparse: bool) -> *mut T {
        if sparse {
            let value = self.sparse.and_then(|field| field.values.rows().find(spot.slot, size_of::<T>()));
            value.expect("the spot matched").cast()
        } else {
            // SAFETY: the row is within the column. Saying that it is not null spares `get` a test.
            unsafe {
                let value = self.values.cast::<T>().add(spot.row);
                std::hint::assert_unchecked(!value.is_null());
                value
            }
        }
    }

    /// What to stamp for a write at a spot that has a value.
    #[inline(always)]
    fn stamps(&self, spot: Spot, sparse: bool) -> (&'w Stamps, usize) {
        match sparse {
            true => (self.sparse.expect("the spot matched").values.stamps(), spot.slot),
            false => (self.dense.expect("the spot matched").values.stamps(), spot.row),
        }
    }
}

/// The word with a bit set for each of a block's rows that passes `test`.
#[inline(always)]
pub(super) fn gather(block: usize, slots: &[u32], test: impl Fn(Spot) -> bool) -> u64 {
    let passes = |at: usize| test(Spot { row: block * BLOCK + at, slot: slots[at] as usize });
    (0..slots.len().min(BLOCK)).fold(0, |word, at| word | u64::from(passes(at)) << at)
}

/// What a term does with a component that it has matched.
///
/// # Safety
/// `BORROW` is what `item` takes: nothing, or a borrow that writes or not. `shared` takes at most a shared one.
pub unsafe trait Mode<T>: 'static {
    type Item<'q>;
    type Shared<'q>;
    const BORROW: Option<bool>;
    /// Whether rows are stamped before they are handed out.
    const STAMPS: bool = false;

    /// # Safety
    /// As for [`Term::item`].
    unsafe fn item<'q>(source: &Source<'q>, spot: Spot) -> Self::Item<'q>;

    /// # Safety
    /// As for [`Term::shared`].
    unsafe fn shared<'q>(source: &Source<'q>, spot: Spot) -> Self::Shared<'q>;
}

pub struct Look;
pub struct Read;
pub struct Write;
pub struct Lazy;

// SAFETY: it borrows nothing.
unsafe impl<T> Mode<T> for Look {
    type Item<'q> = ();
    type Shared<'q> = ();
    const BORROW: Option<bool> = None;

    unsafe fn item(_: &Source<'_>, _: Spot) {}

    unsafe fn shared(_: &Source<'_>, _: Spot) {}
}

macro_rules! shared_is_a_reference {
    () => {
        type Shared<'q> = &'q T;

        #[inline(always)]
        unsafe fn shared<'q>(source: &Source<'q>, spot: Spot) -> &'q T {
            // SAFETY: the spot matched, so it holds a `T`, and the caller keeps writers away.
            unsafe { &*source.find(spot, const { T::SPEC.traits.sparse }) }
        }
    };
}

// SAFETY: it hands out only shared references.
unsafe impl<T: Component> Mode<T> for Read {
    type Item<'q> = &'q T;
    const BORROW: Option<bool> = Some(false);

    #[inline(always)]
    unsafe fn item<'q>(source: &Source<'q>, spot: Spot) -> &'q T {
        // SAFETY: passed on from the caller.
        unsafe { <Self as Mode<T>>::shared(source, spot) }
    }

    shared_is_a_reference!();
}

// SAFETY: it declares the write.
unsafe impl<T: Component> Mode<T> for Write {
    type Item<'q> = &'q mut T;
    const BORROW: Option<bool> = Some(true);
    const STAMPS: bool = true;

    #[inline(always)]
    unsafe fn item<'q>(source: &Source<'q>, spot: Spot) -> &'q mut T {
        let sparse = const { T::SPEC.traits.sparse };
        if sparse {
            let (stamps, row) = source.stamps(spot, sparse);
            stamps.touch_row(row, const { T::SPEC.traits.tracking.is_some() });
        }
        // SAFETY: the spot holds a `T` that the caller has to itself. The pointer is the allocation's own, not
        // derived from the shared reference to the world, so it may write.
        unsafe { &mut *source.find(spot, sparse) }
    }

    shared_is_a_reference!();
}

// SAFETY: it declares the write.
unsafe impl<T: Component> Mode<T> for Lazy {
    type Item<'q> = Mut<'q, T>;
    const BORROW: Option<bool> = Some(true);

    #[inline(always)]
    unsafe fn item<'q>(source: &Source<'q>, spot: Spot) -> Mut<'q, T> {
        let sparse = const { T::SPEC.traits.sparse };
        let (stamps, row) = source.stamps(spot, sparse);
        // SAFETY: as for `Write`.
        Mut { value: unsafe { &mut *source.find(spot, sparse) }, stamps, row }
    }

    shared_is_a_reference!();
}

/// The entity has a `T`.
pub struct Of<T, M>(PhantomData<(T, M)>);

// SAFETY: a match is a row of a table that has `T`'s field, or a slot that the sparse field holds, and unless
// `blind` its bit in the mask is clear. `Mode` vouches for the borrow.
unsafe impl<T: Component, M: Mode<T>> Term for Of<T, M> {
    type State<'w> = Homes<'w>;
    type Fetch<'w> = Source<'w>;
    type Item<'q> = M::Item<'q>;
    type Shared<'q> = M::Shared<'q>;
    const SPARSE: bool = T::SPEC.traits.sparse;
    const NARROWEST: usize = if M::BORROW.is_some() && size_of::<T>() > 0 { size_of::<T>() } else { usize::MAX };

    fn describe(access: &mut Access, blind: bool) {
        const {
            if matches!(M::BORROW, Some(true)) {
                assert_mutable::<T>();
            }
        };
        access.borrows.extend(M::BORROW.map(|writes| (Info::of::<T>(), writes)));
        if !blind {
            access.require(Info::of::<T>());
        }
    }

    fn admits(tables: &Tables, table: u32, _blind: bool) -> bool {
        Self::SPARSE || tables.field(Info::of::<T>(), table).is_some()
    }

    #[inline(always)]
    fn state<'w>(_: Scope<'w>, store: &'w Store) -> Homes<'w> {
        Homes::new(store, Info::id_of::<T>(), Self::SPARSE)
    }

    #[inline(always)]
    fn pages(homes: &Homes<'_>) -> usize {
        let used = homes.sparse.filter(|field| field.values.rows().count() > 0);
        if Self::SPARSE { used.map_or(0, |field| field.values.blocks()) } else { usize::MAX }
    }

    #[inline(always)]
    fn page(homes: &Homes<'_>, page: usize) -> u64 {
        if Self::SPARSE { homes.sparse.map_or(0, |field| field.values.rows().block(page).1) } else { !0 }
    }

    #[inline(always)]
    fn fetch<'w>(homes: &Self::State<'w>, table: u32, blind: bool) -> Self::Fetch<'w> {
        homes.source(table, Self::SPARSE, blind)
    }

    #[inline(always)]
    fn coverage(source: &Source<'_>) -> Coverage {
        match Self::SPARSE {
            true if source.sparse.is_some_and(|field| field.values.rows().count() > 0) => Coverage::Some,
            false if source.dense.is_some() && source.disabled.is_empty() => Coverage::All,
            false if source.dense.is_some() => Coverage::Some,
            _ => Coverage::None,
        }
    }

    #[inline(always)]
    fn word(source: &Source<'_>, block: usize, slots: &[u32]) -> u64 {
        match Self::coverage(source) {
            Coverage::None => 0,
            _ if Self::SPARSE => gather(block, slots, |spot| Self::test(source, spot)),
            _ => !bits::word(source.disabled, block),
        }
    }

    #[inline(always)]
    fn test(source: &Source<'_>, spot: Spot) -> bool {
        if Self::SPARSE {
            source.sparse.is_some_and(|field| field.values.rows().contains(spot.slot))
                && !bits::get(source.disabled, spot.slot)
        } else {
            source.dense.is_some() && !bits::get(source.disabled, spot.row)
        }
    }

    #[inline(always)]
    fn stamp(source: &Source<'_>, reach: Reach) {
        let Some(field) = source.dense.filter(|_| M::STAMPS && !Self::SPARSE) else { return };
        match reach {
            Reach::Table => field.values.stamps().touch_all(),
            Reach::Block(block) => field.values.stamps().touch(block),
            Reach::Row(row) => field.values.stamps().touch_row(row, const { T::SPEC.traits.tracking.is_some() }),
        }
    }

    #[inline(always)]
    unsafe fn item<'q, 'w: 'q>(source: &Self::Fetch<'w>, spot: Spot) -> Self::Item<'q> {
        // SAFETY: passed on from the caller.
        unsafe { M::item(source, spot) }
    }

    #[inline(always)]
    unsafe fn shared<'q, 'w: 'q>(source: &Self::Fetch<'w>, spot: Spot) -> Self::Shared<'q> {
        // SAFETY: passed on from the caller.
        unsafe { M::shared(source, spot) }
    }
}

// SAFETY: it borrows nothing.
unsafe impl<T: Component> ReadOnly for Of<T, Look> {}
// SAFETY: it hands out only shared references.
unsafe impl<T: Component> ReadOnly for Of<T, Read> {}

/// The items of a term that matches every row and borrows nothing.
macro_rules! matches_everything {
    () => {
        const SPARSE: bool = false;

        fn admits(_: &Tables, _: u32, _: bool) -> bool {
            true
        }

        #[inline(always)]
        fn coverage(_: &Self::Fetch<'_>) -> Coverage {
            Coverage::All
        }

        #[inline(always)]
        fn word(_: &Self::Fetch<'_>, _: usize, _: &[u32]) -> u64 {
            !0
        }

        #[inline(always)]
        fn test(_: &Self::Fetch<'_>, _: Spot) -> bool {
            true
        }
    };
}
pub(super) use matches_everything;

/// The entity's handle.
pub struct Id;

// SAFETY: it borrows no component.
unsafe impl Term for Id {
    type State<'w> = Handles<'w>;
    type Fetch<'w> = Handles<'w>;
    type Item<'q> = Entity;
    type Shared<'q> = Entity;

    matches_everything!();

    fn describe(_: &mut Access, _: bool) {}

    #[inline(always)]
    fn state<'w>(_: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        store.entities.handles()
    }

    #[inline(always)]
    fn fetch<'w>(entities: &Self::State<'w>, _: u32, _: bool) -> Self::Fetch<'w> {
        *entities
    }

    #[inline(always)]
    unsafe fn item<'q, 'w: 'q>(entities: &Self::Fetch<'w>, spot: Spot) -> Self::Item<'q> {
        // SAFETY: a row's slot exists. Leaving out the check lets a loop that ignores the id skip the load.
        entities.of(spot.slot as u32, unsafe { *entities.slots.get_unchecked(spot.slot) })
    }

    #[inline(always)]
    unsafe fn shared<'q, 'w: 'q>(entities: &Self::Fetch<'w>, spot: Spot) -> Self::Shared<'q> {
        // SAFETY: passed on from the caller.
        unsafe { Self::item(entities, spot) }
    }
}

// SAFETY: it borrows no component.
unsafe impl ReadOnly for Id {}

/// A [`Toggle`] for a `T`. It matches everything, so it goes with a term that requires the component.
pub struct Switch<T>(PhantomData<T>);

// SAFETY: it borrows no component; what it asks for is applied once the system has returned.
unsafe impl<T: Component> Term for Switch<T> {
    type State<'w> = (Homes<'w>, &'w Entities, &'w World);
    type Fetch<'w> = (Source<'w>, &'w Entities, &'w World);
    type Item<'q> = Toggle<'q, T>;
    type Shared<'q> = bool;

    matches_everything!();

    fn describe(access: &mut Access, _: bool) {
        const { assert!(!T::SPEC.traits.managed, "`Cosmetic` cannot be disabled") };
        access.toggles.push(Info::of::<T>());
    }

    #[inline(always)]
    fn state<'w>(scope: Scope<'w>, store: &'w Store) -> Self::State<'w> {
        (Of::<T, Look>::state(scope, store), &store.entities, scope.world)
    }

    #[inline(always)]
    fn fetch<'w>(state: &Self::State<'w>, table: u32, _: bool) -> Self::Fetch<'w> {
        (Of::<T, Look>::fetch(&state.0, table, false), state.1, state.2)
    }

    #[inline(always)]
    unsafe fn item<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, spot: Spot) -> Self::Item<'q> {
        let (entity, enabled) = (fetch.1.occupant(spot.slot as u32), Of::<T, Look>::test(&fetch.0, spot));
        Toggle { world: fetch.2, entity, enabled, component: PhantomData }
    }

    #[inline(always)]
    unsafe fn shared<'q, 'w: 'q>(fetch: &Self::Fetch<'w>, spot: Spot) -> Self::Shared<'q> {
        Of::<T, Look>::test(&fetch.0, spot)
    }
}
