//! Calling a function with the parameters that it asks for.

use std::any::{Any, type_name};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::PoisonError;

use super::access::Access;
use super::context::Context;
use super::params::{Permit, SystemParam, access_of};
use crate::base::{Cause, Error, ErrorKind, Result, for_tuples, short_name};
use crate::event::ChangeClock;
use crate::world::World;

mod sealed {
    pub trait Sealed {}
    impl Sealed for () {}
    impl Sealed for bool {}
    impl<T, E> Sealed for Result<T, E> {}
}

/// What a system can return: nothing, a `bool` (as a run condition does), or a `Result` with any error.
#[diagnostic::on_unimplemented(message = "a system cannot return `{Self}`", note = "return nothing, or a `Result`")]
pub trait SystemOutput: sealed::Sealed {
    /// What it holds on success.
    type Value;

    #[doc(hidden)]
    const FALLIBLE: bool = false;

    #[doc(hidden)]
    fn into_result(self) -> Result<Self::Value>;
}

impl SystemOutput for () {
    type Value = ();

    #[inline(always)]
    fn into_result(self) -> Result {
        Ok(())
    }
}

impl SystemOutput for bool {
    type Value = bool;

    #[inline(always)]
    fn into_result(self) -> Result<bool> {
        Ok(self)
    }
}

impl<T, E: Into<Cause>> SystemOutput for Result<T, E> {
    type Value = T;
    const FALLIBLE: bool = true;

    #[inline(always)]
    fn into_result(self) -> Result<T> {
        self.map_err(Error::other)
    }
}

/// A function, with the fetching of its parameters.
///
/// Running alone and running as a job both come through this one call, so the function is compiled once, and
/// is inlined where its parameters are made. That spares copying them, and making the parts that it ignores.
trait Invoke<P: SystemParam, V> {
    fn invoke(self, permit: Permit<'_>, scratch: &mut P::Scratch) -> Result<V>;
}

/// One whole run of a system with parameters `P`. Panics unless `context` holds their access.
#[inline(always)]
fn run<P: SystemParam, V>(world: &mut World, context: &Context, function: impl Invoke<P, V>) -> Result<V> {
    let mut scratch = P::prepare(world, context)?;
    let outcome = function.invoke(Permit::alone(world, context.access), &mut scratch);
    finish::<P, V>(scratch, outcome, world, context)
}

#[inline(always)]
fn finish<P: SystemParam, V>(
    scratch: P::Scratch,
    outcome: Result<V>,
    world: &mut World,
    context: &Context,
) -> Result<V> {
    if context.access.settles {
        settle_writes(world, context, outcome.is_ok());
    }
    let mut finished = P::finish(scratch, world, context, outcome.is_ok());
    if context.access.toggles && !context.view {
        finished = finished.and(world.finish_triggers());
    }
    if context.access.sweeps_all && !context.view {
        world.sweep_all();
    }
    let value = outcome?;
    finished.map(|()| value)
}

/// Marks a system's own writes to tracked components, and only then moves its read position, so that its change filters
/// skip those writes. Its commands are applied later, so the filters do see what they change.
fn settle_writes(world: &mut World, context: &Context, succeeded: bool) {
    let access = context.access;
    if !access.sweeps.is_empty() {
        if context.view { world.sweep_cosmetic(&access.sweeps) } else { world.sweep(&access.sweeps) }
    }
    if !access.watches.is_empty() && succeeded && context.advances {
        context.set_changes_seen(world, world.resources.get::<ChangeClock>().map_or(0, |clock| clock.now));
    }
    if access.toggles {
        apply_toggles(world, succeeded);
    }
}

/// Their observers wait, since the ids that the system's commands have promised are not held yet.
pub(super) fn apply_toggles(world: &mut World, succeeded: bool) {
    for (entity, info, enabled) in take_toggles(world).into_iter().filter(|_| succeeded) {
        world.toggle_deferring(info, entity, enabled);
    }
}

fn take_toggles(world: &mut World) -> Vec<(crate::Entity, &'static crate::component::Info, bool)> {
    std::mem::take(world.toggles.get_mut().unwrap_or_else(PoisonError::into_inner))
}

#[inline(always)]
fn run_exclusive<V>(world: &mut World, call: impl FnOnce(&mut World) -> Result<V>) -> Result<V> {
    let (mut call, mut outcome) = (Some(call), None);
    let observed = world.catching_observers(&mut |world| outcome = call.take().map(|call| call(world)));
    world.sweep_all();
    let value = outcome.expect("the system was called")?;
    observed.map(|()| value)
}

/// Runs `body`, and turns a panic into an error that is not yet tied to a system.
#[inline(always)]
pub(super) fn catching<T>(world: &mut World, body: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(|| body(world))).unwrap_or_else(|panic| {
        take_toggles(world);
        Err(panic_error(&*panic))
    })
}

#[cold]
pub(super) fn panic_error(panic: &dyn Any) -> Error {
    let text = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    Error::new(ErrorKind::Panic, text.unwrap_or("no message"))
}

/// Says whose failure or panic an error is.
#[cold]
pub(super) fn blame(error: Error, name: &str) -> Error {
    let joint = if error.kind() == ErrorKind::Panic && error.system().is_none() { " panicked: " } else { " failed: " };
    error.in_system(name, joint)
}

/// A system that has been prepared, to be called on any thread.
pub trait Job: Send {
    fn call(&mut self, permit: Permit<'_>);

    fn finish(self: Box<Self>, world: &mut World, context: &Context) -> Result;
}

/// The [`Job`] of one function: its prepared parameters, and then its outcome.
struct Prepared<P: SystemParam, F, V> {
    function: F,
    scratch: P::Scratch,
    outcome: Result,
    value: PhantomData<fn() -> V>,
}

impl<P: SystemParam, F: Invoke<P, V> + Copy + Send, V> Job for Prepared<P, F, V> {
    fn call(&mut self, permit: Permit<'_>) {
        self.outcome = self.function.invoke(permit, &mut self.scratch).map(drop);
    }

    fn finish(self: Box<Self>, world: &mut World, context: &Context) -> Result {
        finish::<P, ()>(self.scratch, self.outcome, world, context)
    }
}

fn job<'a, P: SystemParam + 'a, V: 'a>(
    world: &mut World,
    context: &Context,
    function: impl Invoke<P, V> + Copy + Send + 'a,
) -> Result<Box<dyn Job + 'a>> {
    let scratch = P::prepare(world, context)?;
    Ok(Box::new(Prepared::<P, _, V> { function, scratch, outcome: Ok(()), value: PhantomData }))
}

/// A function or closure that a [`View`](crate::View) or [`World::run`] can call: its parameters are all
/// [`SystemParam`]s, or one `&mut World`. It may be `FnMut`, and need not be `Send`.
///
/// `Marker` only tells the signatures apart, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "each parameter must be a `Query`, `Res`, `ResMut`, `Commands` or other `SystemParam`, and there can be at most 16",
    note = "it must return nothing, or a `Result`"
)]
pub trait LocalSystem<Marker> {
    /// What it returns.
    type Output: SystemOutput;

    #[doc(hidden)]
    fn access() -> &'static Access;

    #[doc(hidden)]
    fn run_local(&mut self, world: &mut World, context: &Context) -> Result<<Self::Output as SystemOutput>::Value>;
}

/// A system that can be called through a shared reference, from any thread.
pub trait SharedSystem<Marker>: LocalSystem<Marker> + Send + Sync + 'static {
    fn run(&self, world: &mut World, context: &Context) -> Result<<Self::Output as SystemOutput>::Value>;

    /// Never called for one that takes `&mut World`.
    fn start(&self, world: &mut World, context: &Context) -> Result<Box<dyn Job + '_>>;
}

/// The marker of a function that takes `&mut World`.
pub struct Exclusive;

impl<F: FnMut(&mut World) -> O, O: SystemOutput> LocalSystem<(Exclusive, O)> for F {
    type Output = O;

    fn access() -> &'static Access {
        Access::exclusive()
    }

    fn run_local(&mut self, world: &mut World, _: &Context) -> Result<O::Value> {
        run_exclusive(world, |world| self(world).into_result())
    }
}

impl<F: Fn(&mut World) -> O + Send + Sync + 'static, O: SystemOutput> SharedSystem<(Exclusive, O)> for F {
    fn run(&self, world: &mut World, _: &Context) -> Result<O::Value> {
        run_exclusive(world, |world| self(world).into_result())
    }

    fn start(&self, _: &mut World, _: &Context) -> Result<Box<dyn Job + '_>> {
        unreachable!("a system that takes `&mut World` is alone in its batch")
    }
}

// Each function is bound twice: by its parameters as written, which lets them be inferred, and by the same
// types for every lifetime, which keeps a borrow from escaping the call.
macro_rules! function {
    ($($P:ident $i:tt,)*) => {
        #[allow(unused_variables, non_snake_case, clippy::unused_unit)]
        const _: () = {
            #[inline(always)]
            fn call<O, $($P),*>(mut function: impl FnMut($($P),*) -> O, items: ($($P,)*)) -> O {
                function($(items.$i),*)
            }

            impl<F, O: SystemOutput, $($P: SystemParam + 'static),*> Invoke<($($P,)*), O::Value> for (F, PhantomData<fn() -> O>)
            where
                F: FnMut($($P::Item<'_>),*) -> O,
            {
                #[inline(never)]
                fn invoke(self, permit: Permit<'_>, scratch: &mut ($($P::Scratch,)*)) -> Result<O::Value> {
                    call(self.0, permit.fetch::<($($P,)*)>(scratch)).into_result()
                }
            }

            impl<F, O: SystemOutput, $($P: SystemParam + 'static),*> LocalSystem<fn($($P),*) -> O> for F
            where
                for<'a> &'a mut F: FnMut($($P),*) -> O + FnMut($($P::Item<'_>),*) -> O,
            {
                type Output = O;

                fn access() -> &'static Access {
                    access_of::<($($P,)*)>()
                }

                fn run_local(&mut self, world: &mut World, context: &Context) -> Result<O::Value> {
                    run::<($($P,)*), _>(world, context, (self, PhantomData::<fn() -> O>))
                }
            }

            impl<F: Send + Sync + 'static, O: SystemOutput + 'static, $($P: SystemParam + 'static),*> SharedSystem<fn($($P),*) -> O> for F
            where
                F: LocalSystem<fn($($P),*) -> O, Output = O>,
                for<'a> &'a F: FnMut($($P::Item<'_>),*) -> O,
            {
                #[inline(always)]
                fn run(&self, world: &mut World, context: &Context) -> Result<O::Value> {
                    run::<($($P,)*), _>(world, context, (self, PhantomData::<fn() -> O>))
                }

                fn start(&self, world: &mut World, context: &Context) -> Result<Box<dyn Job + '_>> {
                    job::<($($P,)*), _>(world, context, (self, PhantomData::<fn() -> O>))
                }
            }
        };
    };
}

for_tuples!(function);

impl World {
    /// Runs one system now, applies its commands, and returns what it returns. The tick does not advance.
    /// It is also the way to hold a resource and a query, or two resources, at the same time.
    ///
    /// How far it has read events or changes is state, kept under its name. The name has no module path, and
    /// closures within one function share one. Two readers of one name share a position, and miss each other's
    /// events, so make such a system a function with a name of its own.
    ///
    /// # Errors
    /// If its parameters conflict or a resource is missing, before it runs; or if it fails or panics.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// let mut world = World::new();
    /// world.run(|mut commands: Commands| {
    ///     commands.spawn(Name::new("ship"));
    /// })?;
    /// assert!(world.named("ship").is_some());
    /// # Ok::<(), dacapo::Error>(())
    /// ```
    pub fn run<M, S: LocalSystem<M>>(&mut self, mut system: S) -> Result<<S::Output as SystemOutput>::Value> {
        let (name, access) = (short_name(type_name::<S>()), S::access());
        access.check_simulation().map_err(|error| error.in_system(&name, " "))?;
        let context = Context::new(name, false, access);
        let outcome = catching(self, |world| {
            // A sweep moves the change clock, which is state, so a system that only looks must not cause one.
            if !access.simple {
                world.sweep_all();
            }
            context.enrol(world);
            system.run_local(world, &context)
        });
        outcome.map_err(|error| blame(error, &context.name))
    }
}
