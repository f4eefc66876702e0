//! Observers: systems that run when something happens, and not at a place in the schedule.

pub mod lifecycle;
mod on;

use std::any::type_name;
use std::fmt;
use std::sync::Arc;

pub use on::{Observable, On};

use super::access::Access;
use super::context::Context;
use super::function::{SystemOutput, apply_toggles, catching};
use super::params::{Permit, SystemParam, access_of};
use crate::base::{Error, ErrorKind, Result, for_tuples, short_name};
use crate::world::{AnyObserver, Firing, World};

/// A system whose first parameter is an [`On`], which says when it runs. [`World::observe`] and
/// [`App::observe`](crate::App::observe) take the function itself; make one of these to give it a name.
///
/// Observers of one thing run in the order in which they were added. Their commands are applied first in, first out,
/// after those that were queued already, so a chain reaction ends before the next system starts.
///
/// ```
/// use dacapo::{Observer, On, prelude::*};
///
/// #[derive(Event, Clone)]
/// struct Heal(u32);
///
/// #[derive(Component, Clone)]
/// struct Health(u32);
///
/// let heal = |heal: On<Heal>, mut units: Query<&mut Health>| {
///     if let Some(health) = units.get_mut(heal.entity()) {
///         health.0 += heal.0;
///     }
/// };
/// let mut world = World::new();
/// world.observe(Observer::new(heal).named("heal"))?;
/// let knight = world.spawn(Health(1));
/// world.trigger_on(knight, Heal(9))?;
/// assert_eq!(world.require::<Health>(knight)?.0, 10);
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "add it to a world or an app"]
pub struct Observer {
    pub(crate) erased: AnyObserver,
    access: &'static Access,
}

impl Observer {
    /// An observer that has the function's name.
    pub fn new<M>(function: impl IntoObserver<M>) -> Self {
        function.into_observer()
    }

    /// Gives it another name, for errors, for tools and for [`Order`](crate::Order).
    pub fn named(mut self, name: &str) -> Self {
        self.erased.name = name.into();
        self
    }

    /// `run` is given a context that holds `access`, and a firing of `E`.
    fn from_parts<E: Observable>(
        function: &str,
        access: &'static Access,
        run: impl Fn(&mut World, &Context, &mut Firing<'_>) -> Result + Send + Sync + 'static,
    ) -> Self {
        let ((occasion, info), name) = (E::topic(), Arc::<str>::from(short_name(function)));
        let context = Context::new(name.clone(), false, access);
        let call =
            Arc::new(move |world: &mut World, firing: &mut Firing<'_>| catching(world, |it| run(it, &context, firing)));
        Self { erased: AnyObserver { name, occasion, info, exclusive: access.exclusive, call }, access }
    }

    /// Checks that its parameters can be an observer's.
    pub(crate) fn check(&self) -> Result {
        let remembers = || {
            Error::new(ErrorKind::NotAllowed, "reads events or changes, but an observer keeps no read position")
                .help("do that in a system of the schedule")
        };
        let checked = self.access.check_simulation();
        let checked = checked.and_then(|()| if self.access.has_position() { Err(remembers()) } else { Ok(()) });
        checked.map_err(|error| error.in_observer(&self.erased.name, " "))
    }
}

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Observer").field(&self.erased.name).finish()
    }
}

type ExtendAccess<'a> = &'a dyn Fn(&'static Access) -> &'static Access;

/// An [`Observer`], or a function or closure that takes an [`On`] and then [`SystemParam`]s or one `&mut World`, and
/// returns nothing or a `Result`. `Marker` only tells the signatures apart, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an observer",
    note = "its first parameter must be an `On<E>`, for an event or for one of `dacapo::lifecycle`",
    note = "each other parameter must be a `Query`, `Res`, `ResMut`, `Commands` or other `SystemParam`",
    note = "it must return nothing, or a `Result`, and a closure must be `Fn + Send + Sync`"
)]
pub trait IntoObserver<Marker>: Sized {
    #[doc(hidden)]
    fn into_observer(self) -> Observer {
        self.into_observer_with(&|access| access)
    }

    /// `extend` may add to the access of its parameters.
    #[doc(hidden)]
    fn into_observer_with(self, extend: ExtendAccess<'_>) -> Observer;
}

impl IntoObserver<()> for Observer {
    fn into_observer_with(self, _: ExtendAccess<'_>) -> Observer {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<F, E: Observable, O: SystemOutput<Value = ()>> IntoObserver<(E, O)> for F
where
    F: Fn(On<'_, E>, &mut World) -> O + Send + Sync + 'static,
{
    fn into_observer_with(self, _: ExtendAccess<'_>) -> Observer {
        Observer::from_parts::<E>(type_name::<F>(), Access::exclusive(), move |world, _, firing| {
            self(On::new(firing), world).into_result()
        })
    }
}

/// Ends an observer's run. Unlike a system's, its writes to tracked types are not looked for yet: the system that set
/// it off does that once, for the whole chain.
#[inline(always)]
fn finish<P: SystemParam>(scratch: P::Scratch, outcome: Result, world: &mut World, context: &Context) -> Result {
    let finished = P::finish(scratch, world, context, outcome.is_ok());
    if context.access.toggles {
        apply_toggles(world, outcome.is_ok());
    }
    outcome.and(finished)
}

// As for a system, the function is bound twice: by its parameters as written, and by the same for every lifetime.
macro_rules! observer {
    ($($P:ident $i:tt,)*) => {
        #[diagnostic::do_not_recommend]
        #[allow(unused_variables, non_snake_case, clippy::let_unit_value)]
        impl<F, E: Observable, O, $($P: SystemParam + 'static),*> IntoObserver<fn(E, $($P),*) -> O> for F
        where
            F: Send + Sync + 'static,
            O: SystemOutput<Value = ()>,
            for<'a> &'a F: Fn(On<'_, E>, $($P),*) -> O + Fn(On<'_, E>, $($P::Item<'_>),*) -> O,
        {
            fn into_observer_with(self, extend: ExtendAccess<'_>) -> Observer {
                #[inline(always)]
                fn call<T, O, $($P),*>(function: impl Fn(T, $($P),*) -> O, on: T, items: ($($P,)*)) -> O {
                    function(on, $(items.$i),*)
                }

                Observer::from_parts::<E>(type_name::<F>(), extend(access_of::<($($P,)*)>()), move |world, context, firing| {
                    let mut scratch = <($($P,)*)>::prepare(world, context)?;
                    let items = Permit::alone(world, context.access).fetch::<($($P,)*)>(&mut scratch);
                    let outcome = call(&self, On::<E>::new(firing), items).into_result();
                    finish::<($($P,)*)>(scratch, outcome, world, context)
                })
            }
        }
    };
}

for_tuples!(observer);

impl World {
    /// Adds an [`Observer`], to run after those added before. Like a hook it is code and not state: a fork has it too,
    /// and none runs on a restore or a load.
    ///
    /// # Errors
    /// If its parameters conflict, or it takes an `EventReader` or a change filter.
    pub fn observe<M>(&mut self, observer: impl IntoObserver<M>) -> Result {
        let observer = observer.into_observer();
        observer.check().map(|()| self.install_observer(observer.erased))
    }
}
