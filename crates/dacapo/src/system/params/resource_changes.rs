//! The parameter that tells whether a tracked resource has changed.

use std::fmt;
use std::marker::PhantomData;

use super::system_param::SafeParam;
use crate::base::Result;
use crate::component::{Info, Resource};
use crate::query::WorldCell;
use crate::system::access::Access;
use crate::system::context::Context;
use crate::world::World;

/// Tells whether a `#[resource(tracked)]` was inserted, removed or given another value since this system last ran.
///
/// It is to a resource what [`Changed`](crate::Changed) is to a component: values are compared, and a system is not
/// told of its own writes. It borrows nothing, so it can stand beside a `Res<T>` or a `ResMut<T>`.
///
/// ```
/// use dacapo::{ResChanged, prelude::*};
///
/// #[derive(Resource, Clone, PartialEq, Debug)]
/// #[resource(tracked)]
/// struct Season(u32);
///
/// fn repaint(season: Res<Season>) {
///     println!("season {} begins", season.0);
/// }
///
/// Schedule::new().with(repaint.run_if(|season: ResChanged<Season>| season.happened()));
/// ```
pub struct ResChanged<T>(bool, PhantomData<fn() -> T>);

impl<T> ResChanged<T> {
    /// Whether that happened.
    #[inline]
    pub fn happened(&self) -> bool {
        self.0
    }
}

impl<T: Resource> SafeParam for ResChanged<T> {
    type Item<'w> = Self;
    type Scratch = bool;

    fn declare(access: &mut Access) {
        const { T::SPEC.assert_tracked_resource() };
        access.watches.push(Info::of_resource::<T>());
    }

    fn prepare(world: &mut World, context: &Context) -> Result<bool> {
        Ok(world.resources.changed_at(Info::of_resource::<T>()) > context.changes_seen(world))
    }

    fn fetch<'w>(_: WorldCell<'w>, happened: &'w mut bool) -> Self {
        Self(*happened, PhantomData)
    }
}

impl<T> fmt::Debug for ResChanged<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ResChanged").field(&self.0).finish()
    }
}
