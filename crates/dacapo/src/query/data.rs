//! What a query can ask for from each entity.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::component_terms::{ComponentTerm, EntityTerm, LazyWrite, NoBorrow, Read, ToggleTerm, Write};
use super::term::{Optional, ReadOnly, Term, WithDisabled};
use super::world_cell::WorldCell;
use crate::base::{Entity, for_tuples};
use crate::column::Stamps;
use crate::component::{Component, Info};

/// What a [`Query`](crate::Query) yields for each entity.
///
/// | Term | Matches an entity that | Yields |
/// |---|---|---|
/// | `&T`, `&mut T` | has an enabled `T` | the reference |
/// | [`Mut<T>`] | has an enabled `T` | a guard that counts as a write only if written through |
/// | `Option<D>` | always | `D`'s item, if `D` matches |
/// | [`Has<T>`] | always | whether it has an enabled `T` |
/// | [`Entity`] | always | its handle |
/// | [`IncludeDisabled<D>`] | matches `D` if disabled components count | `D`'s item |
/// | [`Toggle<T>`] | has a `T`, enabled or not | a switch for it |
/// | [`Via<R, D>`](crate::Via) | has a relation `R` whose target matches `D` | `D`'s item from the target |
/// | [`Up<R, D>`](crate::Up) | has an ancestor in `R` that matches `D` | `D`'s item from the nearest |
/// | a tuple of up to 16 | matches them all | a tuple |
///
/// Derive it for a struct with one lifetime, to name the parts. Where a field's type is not itself the term,
/// give the term:
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Component, Clone)] struct Health(u32);
/// # #[derive(Component, Clone)] struct Shield;
/// #[derive(QueryData)]
/// struct Fighter<'w> {
///     entity: Entity,
///     health: &'w mut Health,
///     #[query(Has<Shield>)]
///     shielded: bool,
/// }
///
/// fn burn(mut fighters: Query<Fighter>) {
///     fighters.for_each(|fighter| fighter.health.0 -= u32::from(!fighter.shielded));
/// }
/// # World::new().run(burn).unwrap();
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not something that a query can yield",
    note = "ask for `&T`, `&mut T`, `Mut<T>`, `Option<&T>`, `Has<T>`, `Entity`, or a tuple of these",
    note = "filters such as `With<T>` go in the query's second parameter"
)]
pub trait QueryData {
    /// What the methods that may write yield.
    type Item<'q>;

    /// What the methods that only read yield: the same, with `&T` in place of `&mut T`. For a derived struct
    /// that writes, it is a tuple of the columns.
    type ReadOnlyItem<'q>;

    #[doc(hidden)]
    type Term: Term;

    #[doc(hidden)]
    fn item<'q>(raw: Raw<'q, Self>) -> Self::Item<'q>;

    #[doc(hidden)]
    fn read_only_item<'q>(raw: RawRef<'q, Self>) -> Self::ReadOnlyItem<'q>;
}

/// For the derive: what a term yields before it is given its users' shape.
pub type Raw<'q, D> = <<D as QueryData>::Term as Term>::Item<'q>;
/// As [`Raw`], for the methods that only read.
pub type RawRef<'q, D> = <<D as QueryData>::Term as Term>::Shared<'q>;

/// [`QueryData`] that writes nothing, as [`World::query_ref`](crate::World::query_ref) needs.
pub trait ReadOnlyQueryData: QueryData<Term: ReadOnly> {}

impl<D: QueryData<Term: ReadOnly>> ReadOnlyQueryData for D {}

macro_rules! query_data {
    ([$($generics:tt)*] $data:ty, $term:ty, $item:ty, $shared:ty, |$raw:ident| $convert:expr, $convert_shared:expr) => {
        impl<$($generics)*> QueryData for $data {
            type Item<'q> = $item;
            type ReadOnlyItem<'q> = $shared;
            type Term = $term;

            #[inline(always)]
            #[allow(unused_variables, clippy::unused_unit)]
            fn item<'q>($raw: Raw<'q, Self>) -> Self::Item<'q> {
                $convert
            }

            #[inline(always)]
            #[allow(unused_variables, clippy::unused_unit)]
            fn read_only_item<'q>($raw: RawRef<'q, Self>) -> Self::ReadOnlyItem<'q> {
                $convert_shared
            }
        }
    };
}

query_data!([T: Component] &T, ComponentTerm<T, Read>, &'q T, &'q T, |raw| raw, raw);
query_data!([T: Component] &mut T, ComponentTerm<T, Write>, &'q mut T, &'q T, |raw| raw, raw);
query_data!([T: Component] Mut<'_, T>, ComponentTerm<T, LazyWrite>, Mut<'q, T>, &'q T, |raw| raw, raw);
query_data!([] Entity, EntityTerm, Entity, Entity, |raw| raw, raw);
query_data!([T: Component] Has<T>, Optional<ComponentTerm<T, NoBorrow>>, bool, bool, |raw| raw.is_some(), raw.is_some());
query_data!([T: Component] Toggle<'_, T>, (WithDisabled<ComponentTerm<T, NoBorrow>>, ToggleTerm<T>), Toggle<'q, T>, bool, |raw| raw.1, raw.1);
query_data!(
    [D: QueryData] Option<D>, Optional<D::Term>, Option<D::Item<'q>>, Option<D::ReadOnlyItem<'q>>,
    |raw| raw.map(D::item), raw.map(D::read_only_item)
);
query_data!(
    [D: QueryData] IncludeDisabled<D>, WithDisabled<D::Term>, D::Item<'q>, D::ReadOnlyItem<'q>,
    |raw| D::item(raw), D::read_only_item(raw)
);

macro_rules! tuple {
    ($($D:ident $i:tt,)*) => {
        query_data!(
            [$($D: QueryData),*] ($($D,)*), ($($D::Term,)*), ($($D::Item<'q>,)*), ($($D::ReadOnlyItem<'q>,)*),
            |raw| ($($D::item(raw.$i),)*), ($($D::read_only_item(raw.$i),)*)
        );
    };
}

for_tuples!(tuple);

/// A term that yields whether the entity has an enabled `T`. It borrows nothing.
#[derive(Debug)]
pub struct Has<T>(PhantomData<T>);

/// Makes a term or a filter see disabled components: `IncludeDisabled<&mut Motion>`.
///
/// `IncludeDisabled<Without<T>>` matches only the entities that have no `T` at all.
#[derive(Debug)]
pub struct IncludeDisabled<Q>(PhantomData<Q>);

/// A term like `&mut T`, for systems that look at many values and write few.
///
/// A `&mut T` marks its block as changed when it is handed out, so the next snapshot or checksum must go over
/// it. This does so only when it is written through. The price is a loop that does not vectorise.
pub struct Mut<'q, T> {
    pub(super) value: &'q mut T,
    pub(super) stamps: &'q Stamps,
    pub(super) row: usize,
}

impl<T> Deref for Mut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T: Component> DerefMut for Mut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.stamps.touch_row(self.row);
        self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

/// A term that enables and disables an entity's `T` from inside a system's query.
///
/// Like a command, the change is made when the system returns; it is made before the system's commands.
/// Through the methods that only read, the term yields whether the component is enabled.
pub struct Toggle<'q, T> {
    pub(super) cell: WorldCell<'q>,
    pub(super) entity: Entity,
    pub(super) enabled: bool,
    pub(super) component: PhantomData<T>,
}

impl<T: Component> Toggle<'_, T> {
    /// Whether the component was enabled when the system started.
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    /// Enables the component, once the system returns.
    pub fn enable(&self) {
        self.set(true);
    }

    /// Disables the component, once the system returns.
    pub fn disable(&self) {
        self.set(false);
    }

    fn set(&self, enabled: bool) {
        self.cell.request_toggle(self.entity, Info::of::<T>(), enabled);
    }
}

impl<T> fmt::Debug for Toggle<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Toggle").field("entity", &self.entity).field("enabled", &self.enabled).finish()
    }
}
