//! What a system can take, and the three steps of giving it: prepare, fetch, finish.
#![allow(unsafe_code)]

use std::sync::Arc;

use super::Needs;
use crate::error::Result;
use crate::event::{ChangeClock, ViewPositions};
use crate::query::{Query, QueryData, QueryFilter, QueryInfo, Terms};
use crate::tuples::for_tuples;
use crate::world::{Commands, Queue, ViewCommands, World};

/// Who is running. Only this crate can make one, and it runs no system with one until `needs` has passed its checks.
#[derive(Clone)]
pub struct Context {
    /// The name under which read positions are kept.
    pub(crate) name: Arc<str>,
    pub(crate) view: bool,
    pub(crate) needs: &'static Needs,
}

impl Context {
    /// The change clock's reading when this system last ran.
    fn changes_seen(&self, world: &mut World) -> u64 {
        if self.view {
            return world.resources.get_or_default::<ViewPositions>().topic(None).get(&self.name).unwrap_or(0);
        }
        world.resources.get::<ChangeClock>().map_or(0, |clock| clock.readers.get(&self.name).unwrap_or(clock.settled))
    }

    /// Fixes where a new reader starts, so that it misses nothing while a run condition holds it back.
    pub(super) fn enrol(&self, world: &mut World) {
        self.needs.enrolments.iter().for_each(|enrol| enrol(world, self));
        if !self.needs.watches.is_empty() {
            let seen = self.changes_seen(world);
            self.set_changes_seen(world, seen);
        }
    }

    pub(super) fn set_changes_seen(&self, world: &mut World, seen: u64) {
        if self.view {
            world.resources.get_or_default::<ViewPositions>().topic(None).set(&self.name, seen);
        } else if world.resources.get::<ChangeClock>().and_then(|clock| clock.readers.get(&self.name)) != Some(seen) {
            world.resources.get_or_default::<ChangeClock>().readers.set(&self.name, seen);
        }
    }
}

/// Something that a system can take as a parameter.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query`] | Components |
/// | [`Res`](crate::Res), [`ResMut`](crate::ResMut), or an `Option` of either | A resource |
/// | [`Commands`], or in a view [`ViewCommands`] | Changes to make on return |
/// | [`EventReader`](crate::EventReader), [`EventWriter`](crate::EventWriter) | Events |
/// | [`Input`](crate::Input) | The players' input for this tick |
/// | [`Relations`](crate::Relations), [`Index`](crate::Index) | Lookups |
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
    fn declare(needs: &mut Needs);

    /// Changes no state.
    #[doc(hidden)]
    fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch>;

    /// # Safety
    /// `scratch` was prepared on this world, whose structure has not changed since. For `'w`, nothing else
    /// writes what `declare` lists, or reads what it lists as written.
    #[doc(hidden)]
    unsafe fn fetch<'w>(world: &'w World, scratch: &'w mut Self::Scratch) -> Self::Item<'w>;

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

    fn declare(needs: &mut Needs) {
        P::Fields::declare(needs);
    }

    #[inline(always)]
    fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch> {
        P::Fields::prepare(world, context)
    }

    #[inline(always)]
    unsafe fn fetch<'w>(world: &'w World, scratch: &'w mut Self::Scratch) -> Self::Item<'w> {
        // SAFETY: passed on from the caller.
        P::build(unsafe { P::Fields::fetch(world, scratch) })
    }

    #[inline(always)]
    fn finish(scratch: Self::Scratch, world: &mut World, context: &Context, succeeded: bool) -> Result {
        P::Fields::finish(scratch, world, context, succeeded)
    }
}

macro_rules! tuple {
    ($($P:ident $i:tt,)*) => {
        // SAFETY: it declares each member, and `Needs` refuses members that conflict.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($P: SystemParam),*> SystemParam for ($($P,)*) {
            type Item<'w> = ($($P::Item<'w>,)*);
            type Scratch = ($($P::Scratch,)*);

            fn declare(needs: &mut Needs) {
                $($P::declare(needs);)*
            }

            #[inline(always)]
            fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch> {
                Ok(($($P::prepare(world, context)?,)*))
            }

            #[inline(always)]
            unsafe fn fetch<'w>(world: &'w World, scratch: &'w mut Self::Scratch) -> Self::Item<'w> {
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

// SAFETY: it declares the query.
unsafe impl<D: QueryData, F: QueryFilter> SystemParam for Query<'_, D, F> {
    type Item<'w> = Query<'w, D, F>;
    /// The query, the change clock's reading at the last run, and whether it sees cosmetic entities.
    type Scratch = (&'static QueryInfo, u64, bool);

    fn declare(needs: &mut Needs) {
        needs.query(QueryInfo::of::<Terms<D, F>>());
    }

    #[inline(always)]
    fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch> {
        let info = QueryInfo::of::<Terms<D, F>>();
        world.prepare_query(info, context.view);
        Ok((info, if info.standalone { 0 } else { prepare_change_filters(world, info, context) }, context.view))
    }

    #[inline(always)]
    unsafe fn fetch<'w>(world: &'w World, &mut (info, since, view): &'w mut Self::Scratch) -> Self::Item<'w> {
        // SAFETY: a system with an aliased query is refused; the rest is the caller's promise.
        unsafe { Query::new(world, info, since, view) }
    }
}

fn prepare_change_filters(world: &mut World, query: &QueryInfo, context: &Context) -> u64 {
    query.access.watches.iter().for_each(|info| world.state.summarise(info));
    context.changes_seen(world)
}

// SAFETY: it declares a read of everything.
unsafe impl SystemParam for &World {
    type Item<'w> = &'w World;
    type Scratch = ();

    fn declare(needs: &mut Needs) {
        needs.whole_world();
    }

    fn prepare(_: &mut World, _: &Context) -> Result {
        Ok(())
    }

    unsafe fn fetch<'w>(world: &'w World, (): &'w mut ()) -> &'w World {
        world
    }
}

/// Applies a system's commands, or drops them if it failed.
#[inline]
fn finish_queue(queue: Queue, world: &mut World, cosmetic: bool, succeeded: bool) -> Result {
    if succeeded {
        return world.apply(queue, cosmetic);
    }
    queue.discard(if cosmetic { &mut world.cosmetic.entities } else { &mut world.state.entities });
    Ok(())
}

// SAFETY: it reads only the allocator, which no running system changes.
unsafe impl SystemParam for Commands<'_> {
    type Item<'w> = Commands<'w>;
    type Scratch = Queue;

    fn declare(needs: &mut Needs) {
        needs.commands += 1;
    }

    #[inline]
    fn prepare(world: &mut World, _: &Context) -> Result<Queue> {
        Ok(world.lend_queue())
    }

    #[inline]
    unsafe fn fetch<'w>(world: &'w World, queue: &'w mut Queue) -> Commands<'w> {
        Commands::new(queue, &world.state.entities)
    }

    #[inline]
    fn finish(queue: Queue, world: &mut World, _: &Context, succeeded: bool) -> Result {
        finish_queue(queue, world, false, succeeded)
    }
}

// SAFETY: as for `Commands`.
unsafe impl SystemParam for ViewCommands<'_> {
    type Item<'w> = ViewCommands<'w>;
    type Scratch = Queue;

    fn declare(needs: &mut Needs) {
        needs.view_commands += 1;
        needs.view_only = Some("`ViewCommands`");
    }

    fn prepare(world: &mut World, _: &Context) -> Result<Queue> {
        Ok(world.lend_queue())
    }

    unsafe fn fetch<'w>(world: &'w World, queue: &'w mut Queue) -> ViewCommands<'w> {
        ViewCommands(Commands::new(queue, &world.cosmetic.entities))
    }

    fn finish(queue: Queue, world: &mut World, _: &Context, succeeded: bool) -> Result {
        finish_queue(queue, world, true, succeeded)
    }
}
