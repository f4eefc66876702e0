//! What a system can take, and the three steps of giving it: prepare, fetch, finish.
//!
//! All of this folder's `unsafe` is here: the parameters that borrow values, and the [`Permit`] to fetch them.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::resources::{Res, ResMut};
use crate::base::{Result, for_tuples};
use crate::component::{Info, Resource};
use crate::query::{Query, QueryData, QueryFilter, QueryInfo, RawQuery, Terms, WorldCell};
use crate::system::access::{Access, Declares};
use crate::system::context::Context;
use crate::world::{World, assert_unmanaged, missing_resource};

/// Something that a system can take as a parameter.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query`] | Components |
/// | [`Res`], [`ResMut`], or an `Option` of either | A resource |
/// | [`ResChanged`](crate::ResChanged) | Whether a tracked resource has changed |
/// | [`Commands`](crate::Commands), or in a view [`ViewCommands`](crate::ViewCommands) | Changes to make on return |
/// | [`EventReader`](crate::EventReader), [`EventWriter`](crate::EventWriter) | Events |
/// | [`Input`](crate::Input) | The players' input for this tick |
/// | [`Relations`](crate::Relations), [`Graph`](crate::Graph), [`Index`](crate::Index) | Lookups |
/// | [`Cached`](crate::Cached) | Something worked out from the world, and shared until that changes |
/// | [`ParamSet`](crate::ParamSet) | Conflicting parameters, one at a time |
/// | [`Restored`](crate::Restored) | In a view, whether the world was rewound or loaded |
/// | `&World` | Everything, for reading |
/// | A tuple of up to 16, or a struct that derives this | All of its parts |
///
/// A system may instead take `&mut World` alone.
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Component, Clone)] struct Health(u32);
/// #[derive(SystemParam)]
/// struct Combat<'w> {
///     fighters: Query<'w, (Entity, &'static mut Health)>,
///     commands: Commands<'w>,
/// }
///
/// fn bury(mut combat: Combat) {
///     for (entity, _) in combat.fighters.iter().filter(|(_, health)| health.0 == 0) {
///         combat.commands.despawn(entity);
///     }
/// }
/// # World::new().run(bury).unwrap();
/// ```
///
/// # Safety
/// Only this crate implements it. `declare` lists every borrow that `fetch` takes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not something that a system can take",
    note = "use `Query<..>` for components, `Res<T>` or `ResMut<T>` for a resource, and `Commands` for changes"
)]
pub unsafe trait SystemParam {
    /// The same type, borrowing for `'w`.
    type Item<'w>;

    /// What lives for one run, outside the world.
    #[doc(hidden)]
    type Scratch: Send + 'static;

    #[doc(hidden)]
    fn declare(access: &mut Access);

    /// Changes no state.
    #[doc(hidden)]
    fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch>;

    /// # Safety
    /// The cell is from `WorldCell::new`, and the borrows that `declare` lists do not conflict with one another. For `'w`,
    /// nothing else writes what it lists, or reads what it lists as written.
    #[doc(hidden)]
    unsafe fn fetch<'w>(world: WorldCell<'w>, scratch: &'w mut Self::Scratch) -> Self::Item<'w>;

    /// `succeeded` is false if the system returned an error.
    #[doc(hidden)]
    #[inline(always)]
    fn finish(_scratch: Self::Scratch, _world: &mut World, _context: &Context, _succeeded: bool) -> Result {
        Ok(())
    }
}

/// What `#[derive(SystemParam)]` implements. It needs no `unsafe`, as it only rearranges other parameters.
#[allow(missing_docs)]
pub trait ParamStruct {
    type Fields: SystemParam;
    type Item<'w>;

    fn build<'w>(fields: <Self::Fields as SystemParam>::Item<'w>) -> Self::Item<'w>;
}

// SAFETY: it is its fields.
#[diagnostic::do_not_recommend]
unsafe impl<P: ParamStruct> SystemParam for P {
    type Item<'w> = P::Item<'w>;
    type Scratch = <P::Fields as SystemParam>::Scratch;

    fn declare(access: &mut Access) {
        P::Fields::declare(access);
    }

    #[inline(always)]
    fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch> {
        P::Fields::prepare(world, context)
    }

    #[inline(always)]
    unsafe fn fetch<'w>(world: WorldCell<'w>, scratch: &'w mut Self::Scratch) -> Self::Item<'w> {
        // SAFETY: passed on from the caller.
        P::build(unsafe { P::Fields::fetch(world, scratch) })
    }

    #[inline(always)]
    fn finish(scratch: Self::Scratch, world: &mut World, context: &Context, succeeded: bool) -> Result {
        P::Fields::finish(scratch, world, context, succeeded)
    }
}

/// A parameter that borrows no component and no resource that a system could write. It gets only the cell's safe methods,
/// so no mistake in it is unsound. Implementing this makes a type a [`SystemParam`], whose items these mirror.
pub trait SafeParam {
    type Item<'w>;
    type Scratch: Send + 'static;

    /// Declares what decides which systems it can overlap with, and where it is allowed.
    fn declare(_access: &mut Access) {}

    fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch>;

    fn fetch<'w>(world: WorldCell<'w>, scratch: &'w mut Self::Scratch) -> Self::Item<'w>;

    #[inline(always)]
    fn finish(_scratch: Self::Scratch, _world: &mut World, _context: &Context, _succeeded: bool) -> Result {
        Ok(())
    }
}

/// A [`SafeParam`] as a [`SystemParam`]. The detour is needed because a trait can have only one blanket implementation.
pub struct Safe<P>(PhantomData<P>);

#[diagnostic::do_not_recommend]
impl<P: SafeParam> ParamStruct for P {
    type Fields = Safe<P>;
    type Item<'w> = P::Item<'w>;

    #[inline(always)]
    fn build<'w>(item: <Safe<P> as SystemParam>::Item<'w>) -> P::Item<'w> {
        item
    }
}

// SAFETY: the cell's safe methods reach nothing that a running system can write.
#[diagnostic::do_not_recommend]
unsafe impl<P: SafeParam> SystemParam for Safe<P> {
    type Item<'w> = P::Item<'w>;
    type Scratch = P::Scratch;

    fn declare(access: &mut Access) {
        P::declare(access);
    }

    #[inline(always)]
    fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch> {
        P::prepare(world, context)
    }

    #[inline(always)]
    unsafe fn fetch<'w>(world: WorldCell<'w>, scratch: &'w mut Self::Scratch) -> Self::Item<'w> {
        P::fetch(world, scratch)
    }

    #[inline(always)]
    fn finish(scratch: Self::Scratch, world: &mut World, context: &Context, succeeded: bool) -> Result {
        P::finish(scratch, world, context, succeeded)
    }
}

macro_rules! tuple {
    ($($P:ident $i:tt,)*) => {
        // SAFETY: it declares each member, and `Access` refuses members that conflict.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($P: SystemParam),*> SystemParam for ($($P,)*) {
            type Item<'w> = ($($P::Item<'w>,)*);
            type Scratch = ($($P::Scratch,)*);

            fn declare(access: &mut Access) {
                $($P::declare(access);)*
            }

            #[inline(always)]
            fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch> {
                Ok(($($P::prepare(world, context)?,)*))
            }

            #[inline(always)]
            unsafe fn fetch<'w>(world: WorldCell<'w>, scratch: &'w mut Self::Scratch) -> Self::Item<'w> {
                // SAFETY: passed on from the caller.
                unsafe { ($($P::fetch(world, &mut scratch.$i),)*) }
            }

            #[inline(always)]
            fn finish(scratch: Self::Scratch, world: &mut World, context: &Context, succeeded: bool) -> Result {
                Result::Ok(()) $(.and($P::finish(scratch.$i, world, context, succeeded)))*
            }
        }
    };
}

for_tuples!(tuple);

/// What is prepared for a query of the term `Q`.
pub struct QueryScratch<Q> {
    info: &'static QueryInfo,
    /// The change clock's reading when the system last ran.
    since: u64,
    /// Whether it is a view's, and so sees cosmetic entities.
    view: bool,
    term: PhantomData<fn(Q) -> Q>,
}

// SAFETY: it declares the query.
unsafe impl<D: QueryData, F: QueryFilter> SystemParam for Query<'_, D, F> {
    type Item<'w> = Query<'w, D, F>;
    type Scratch = QueryScratch<Terms<D, F>>;

    fn declare(access: &mut Access) {
        access.query(QueryInfo::of::<Terms<D, F>>());
    }

    #[inline(always)]
    fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch> {
        let info = QueryInfo::of::<Terms<D, F>>();
        world.prepare_query(info, context.view);
        let since = if info.standalone { 0 } else { prepare_change_filters(world, info, context) };
        Ok(QueryScratch { info, since, view: context.view, term: PhantomData })
    }

    #[inline(always)]
    unsafe fn fetch<'w>(
        world: WorldCell<'w>,
        &mut QueryScratch { info, since, view, .. }: &'w mut Self::Scratch,
    ) -> Self::Item<'w> {
        // SAFETY: `info` is this query's, and an aliased type would be a conflict; the rest is the caller's promise.
        let query = Query { raw: unsafe { RawQuery::new(world, info, since, view) } };
        #[cfg(dacapo_check_borrows)]
        query.note_borrows(info);
        query
    }
}

fn prepare_change_filters(world: &mut World, query: &QueryInfo, context: &Context) -> u64 {
    query.access.watches.iter().for_each(|info| world.state.summarise(info));
    if context.view {
        world.prepare_cosmetic_filters(&context.name, &query.access.watches);
    }
    context.changes_seen(world)
}

// SAFETY: it borrows only what its system's rights list. `Access::granted`, which alone sets those, declares each of
// them, and a system that takes two of these is refused.
#[cfg(feature = "serde")]
unsafe impl SystemParam for crate::query::RawDynamic<'_> {
    type Item<'w> = crate::query::RawDynamic<'w>;
    /// The rights, and the change clock's reading at the last run.
    type Scratch = (&'static crate::query::DynamicRights, u64);

    fn declare(access: &mut Access) {
        access.dynamic_params += 1;
    }

    fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch> {
        let rights = context.access.dynamic_rights();
        Ok((rights, if rights.watches.is_empty() { 0 } else { context.changes_seen(world) }))
    }

    unsafe fn fetch<'w>(world: WorldCell<'w>, &mut (rights, since): &'w mut Self::Scratch) -> Self::Item<'w> {
        // SAFETY: the rights are those of the access that the system runs with; the rest is the caller's promise.
        unsafe { crate::query::RawDynamic::new(world, rights, since) }
    }
}

// SAFETY: it declares a read of everything.
unsafe impl SystemParam for &World {
    type Item<'w> = &'w World;
    type Scratch = ();

    fn declare(access: &mut Access) {
        access.whole_world();
    }

    fn prepare(_: &mut World, _: &Context) -> Result {
        Ok(())
    }

    unsafe fn fetch<'w>(world: WorldCell<'w>, (): &'w mut ()) -> &'w World {
        // SAFETY: everything is declared as read, so the caller keeps every writer away.
        unsafe { world.world() }
    }
}

// SAFETY: it declares the read.
unsafe impl<T: Resource> SystemParam for Option<Res<'_, T>> {
    type Item<'w> = Option<Res<'w, T>>;
    type Scratch = ();

    fn declare(access: &mut Access) {
        access.resource(Info::of_resource::<T>(), false);
    }

    #[inline(always)]
    fn prepare(_: &mut World, _: &Context) -> Result {
        Ok(())
    }

    #[inline(always)]
    unsafe fn fetch<'w>(world: WorldCell<'w>, (): &'w mut ()) -> Self::Item<'w> {
        // SAFETY: the read is declared, so the caller keeps writers away.
        unsafe { world.resource() }.map(Res)
    }
}

// SAFETY: it declares the write.
unsafe impl<T: Resource> SystemParam for Option<ResMut<'_, T>> {
    type Item<'w> = Option<ResMut<'w, T>>;
    type Scratch = ();

    fn declare(access: &mut Access) {
        const { assert_unmanaged::<T>() };
        access.resource(Info::of_resource::<T>(), true);
    }

    #[inline(always)]
    fn prepare(_: &mut World, _: &Context) -> Result {
        Ok(())
    }

    #[inline(always)]
    unsafe fn fetch<'w>(world: WorldCell<'w>, (): &'w mut ()) -> Self::Item<'w> {
        // SAFETY: the write is declared, so the caller keeps all other users away.
        unsafe { world.resource_mut() }.map(|(value, stamps)| ResMut { value, stamps })
    }
}

macro_rules! required {
    ($name:ident) => {
        // SAFETY: it is the optional parameter, unwrapped.
        unsafe impl<T: Resource> SystemParam for $name<'_, T> {
            type Item<'w> = $name<'w, T>;
            type Scratch = ();

            fn declare(access: &mut Access) {
                <Option<Self>>::declare(access);
            }

            #[inline(always)]
            fn prepare(world: &mut World, _: &Context) -> Result {
                world.resources.find::<T>().map(drop).ok_or_else(|| missing_resource(Info::of_resource::<T>()))
            }

            #[inline(always)]
            unsafe fn fetch<'w>(world: WorldCell<'w>, scratch: &'w mut ()) -> Self::Item<'w> {
                // SAFETY: passed on from the caller.
                unsafe { <Option<Self>>::fetch(world, scratch) }.expect("found by `prepare`")
            }
        }
    };
}

required!(Res);
required!(ResMut);

/// The inside of a [`ParamSet`](crate::ParamSet): the right to fetch any one of a tuple of parameters at a time.
pub struct InTurn<'w, P: SystemParam> {
    world: WorldCell<'w>,
    scratch: &'w mut P::Scratch,
}

macro_rules! in_turn {
    ($($P:ident $i:tt $method:ident),*) => {
        // SAFETY: the members are declared as taking turns, which the `&mut self` methods below enforce.
        unsafe impl<$($P: SystemParam),*> SystemParam for InTurn<'_, ($($P,)*)> {
            type Item<'w> = InTurn<'w, ($($P,)*)>;
            type Scratch = ($($P::Scratch,)*);

            fn declare(access: &mut Access) {
                access.in_turn(&[$($P::declare),*]);
            }

            fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch> {
                <($($P,)*)>::prepare(world, context)
            }

            unsafe fn fetch<'w>(world: WorldCell<'w>, scratch: &'w mut Self::Scratch) -> Self::Item<'w> {
                InTurn { world: world.for_set(), scratch }
            }

            fn finish(scratch: Self::Scratch, world: &mut World, context: &Context, succeeded: bool) -> Result {
                <($($P,)*)>::finish(scratch, world, context, succeeded)
            }
        }

        impl<$($P: SystemParam),*> InTurn<'_, ($($P,)*)> {
            $(
                pub(super) fn $method(&mut self) -> $P::Item<'_> {
                    self.world.end_borrows();
                    // SAFETY: the set was fetched for all its members, and is borrowed for as long as this one lives.
                    unsafe { $P::fetch(self.world, &mut self.scratch.$i) }
                }
            )*
        }
    };
}

in_turn!(P0 0 p0, P1 1 p1);
in_turn!(P0 0 p0, P1 1 p1, P2 2 p2);
in_turn!(P0 0 p0, P1 1 p1, P2 2 p2, P3 3 p3);

/// The key under which the access of the parameters `P` is kept.
struct Params<P>(PhantomData<P>);

impl<P: SystemParam + 'static> Declares for Params<P> {
    fn declare(access: &mut Access) {
        P::declare(access);
    }
}

/// The access of a system whose parameters are `P`.
pub(crate) fn access_of<P: SystemParam + 'static>() -> &'static Access {
    Access::of::<Params<P>>()
}

/// The right to make one call of a system with this access. No two permits whose accesses conflict exist at once.
pub struct Permit<'w> {
    world: WorldCell<'w>,
    access: &'static Access,
}

impl<'w> Permit<'w> {
    /// For a system that runs alone.
    #[inline(always)]
    pub(crate) fn alone(world: &'w mut World, access: &'static Access) -> Self {
        Self { world: WorldCell::new(world), access }
    }

    /// One for each of some systems that can run at the same time, in their order.
    #[cfg(feature = "parallel")]
    pub(crate) fn together(
        world: &'w mut World,
        systems: &crate::system::access::Compatible,
    ) -> impl Iterator<Item = Self> {
        let world = WorldCell::new(world);
        systems.iter().map(move |access| Self { world, access })
    }

    /// Panics unless the access is that of `P`, and its borrows do not conflict with one another.
    #[inline(always)]
    pub(crate) fn fetch<P: SystemParam + 'static>(self, scratch: &'w mut P::Scratch) -> P::Item<'w> {
        assert!(self.access.is_sound_for::<Params<P>>(), "a system runs without passing the check on its borrows");
        // SAFETY: the access lists `P`'s borrows, which were just seen not to conflict. The world is borrowed mutably
        // for `'w` by this permit, which is used up, and by others only if their accesses are compatible with it.
        unsafe { P::fetch(self.world, scratch) }
    }
}

/// Each test skips the check on a system's access, as a fault in it would, and fetches without touching any value.
#[cfg(all(test, dacapo_check_borrows))]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::component::{Component, Spec};
    use crate::query::{With, Without};

    #[derive(Clone)]
    struct Value<const N: u8>;

    impl<const N: u8> Component for Value<N> {
        const SPEC: Spec<Self> = Spec::state();
    }

    impl<const N: u8> Resource for Value<N> {
        const SPEC: Spec<Self> = Spec::state();
    }

    type Writer<F = ()> = Query<'static, &'static mut Value<0>, F>;
    type Reader<F = ()> = Query<'static, &'static Value<0>, F>;

    /// The cell's complaint about fetching `P`, if it has one.
    fn overlap<P: SystemParam + 'static>() -> Option<String> {
        let mut world = World::new();
        world.spawn(Value::<0>);
        world.spawn((Value::<0>, Value::<1>));
        let disabled = world.spawn((Value::<0>, Value::<1>));
        world.disable::<Value<1>>(disabled).unwrap();
        let context = Context::new("planted", false, access_of::<P>());
        let mut scratch = P::prepare(&mut world, &context).unwrap();
        // SAFETY: no item is used, and the world has no resource to make a reference to.
        let fetch = AssertUnwindSafe(|| drop(unsafe { P::fetch(WorldCell::new(&mut world), &mut scratch) }));
        catch_unwind(fetch).err().map(|panic| *panic.downcast::<String>().unwrap())
    }

    #[test]
    fn the_cell_catches_a_planted_overlap() {
        let message = overlap::<(Writer, Reader<With<Value<1>>>)>().unwrap();
        assert_eq!(message, "two borrows overlap on the Value<0> of entity 1, and one of them writes");
        assert!(overlap::<Query<(&mut Value<0>, &Value<0>)>>().is_some());
        assert!(overlap::<(&World, Writer)>().is_some());
        assert!(overlap::<(Option<Res<Value<0>>>, Option<ResMut<Value<0>>>)>().is_some());
    }

    #[test]
    fn borrows_of_different_rows_of_one_column_are_no_overlap() {
        assert_eq!(overlap::<(Writer<With<Value<1>>>, Writer<Without<Value<1>>>)>(), None);
        assert_eq!(overlap::<(Reader, Reader, &World)>(), None);
        assert_eq!(overlap::<(Writer, Option<ResMut<Value<0>>>)>(), None);
    }
}
