//! Narrowing a query without borrowing anything.

use std::marker::PhantomData;

use super::IncludeDisabled;
use super::component_terms::{ChangeTerm, ComponentTerm, NoBorrow, WithoutTerm};
use super::term::{AnyOf, ReadOnly, WithDisabled};
use crate::base::for_tuples;
use crate::component::{Component, Inactive};

/// The second parameter of a [`Query`](crate::Query): [`With`], [`Without`], [`Changed`], [`Added`], [`Or`],
/// [`IncludeDisabled`], [`Via`](crate::Via), [`Up`](crate::Up), or a tuple of filters that must all hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query filter",
    note = "filters are `With<T>`, `Without<T>`, `Changed<T>`, `Added<T>`, `Or<(..)>` and tuples of these",
    note = "to ask for several components, put them in one tuple: `Query<(&A, &B)>`"
)]
pub trait QueryFilter {
    #[doc(hidden)]
    type Term: ReadOnly;
}

/// Matches the entities that have an enabled `T`.
#[derive(Debug)]
pub struct With<T>(PhantomData<T>);

/// Matches the entities that have no `T`, or a disabled one.
#[derive(Debug)]
pub struct Without<T>(PhantomData<T>);

/// Matches the entities that match at least one of a tuple of filters.
#[derive(Debug)]
pub struct Or<F>(PhantomData<F>);

/// Matches the entities whose enabled `T` is new, or has a different value, since this system last ran.
///
/// It is exact: a write of an equal value does not count, and nor does the system's own write. `T` must be
/// `#[component(tracked)]`, and the filter works only in a system.
///
/// Enabling is not a change. What happens to a disabled `T` is seen only through [`IncludeDisabled`], or if it is
/// enabled again before the system next runs.
///
/// ```
/// # use dacapo::prelude::*;
/// #[derive(Component, Clone, PartialEq, Debug)]
/// #[component(tracked)]
/// struct Health(u32);
///
/// fn announce(hurt: Query<(&Name, &Health), Changed<Health>>) {
///     for (name, health) in &hurt {
///         println!("{name} is at {}", health.0);
///     }
/// }
/// # World::new().run(announce).unwrap();
/// ```
#[derive(Debug)]
pub struct Changed<T>(PhantomData<T>);

/// Matches the entities that gained their enabled `T` since this system last ran. Replacing a `T` is a
/// change, not an addition. The terms are those of [`Changed`].
#[derive(Debug)]
pub struct Added<T>(PhantomData<T>);

/// A filter that matches everything, and so lets a query see inactive entities too.
pub(crate) type EvenInactive = Or<((), With<Inactive>)>;

impl<T: Component> QueryFilter for With<T> {
    type Term = ComponentTerm<T, NoBorrow>;
}

impl<T: Component> QueryFilter for Without<T> {
    type Term = WithoutTerm<T>;
}

impl<T: Component> QueryFilter for Changed<T> {
    type Term = (ComponentTerm<T, NoBorrow>, ChangeTerm<T, false>);
}

impl<T: Component> QueryFilter for Added<T> {
    type Term = (ComponentTerm<T, NoBorrow>, ChangeTerm<T, true>);
}

impl<F: QueryFilter> QueryFilter for IncludeDisabled<F> {
    type Term = WithDisabled<F::Term>;
}

macro_rules! tuple {
    ($($F:ident $i:tt,)*) => {
        impl<$($F: QueryFilter),*> QueryFilter for ($($F,)*) {
            type Term = ($($F::Term,)*);
        }

        impl<$($F: QueryFilter),*> QueryFilter for Or<($($F,)*)> {
            type Term = AnyOf<($($F::Term,)*)>;
        }
    };
}

for_tuples!(tuple);
