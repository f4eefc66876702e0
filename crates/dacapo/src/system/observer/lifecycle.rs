//! The changes to a component that an [`Observer`](crate::Observer) can wait for.
//!
//! None is observed on a restore or a load, or for a cosmetic entity. A disabled component counts like any other, and so
//! does an inactive entity: use [`IncludeDisabled`](crate::IncludeDisabled) and `Has<Inactive>` to be
//! sure of reading them.
//!
//! ```
//! use dacapo::{On, lifecycle::Despawn, prelude::*};
//! # #[derive(Component, Clone, Copy)] struct Position(f32);
//! # #[derive(Component, Clone)] struct Monster;
//! # #[derive(Component, Clone)] struct Loot;
//!
//! fn drop_loot(death: On<Despawn<Monster>>, places: Query<&Position>, mut commands: Commands) -> Result {
//!     commands.spawn((Loot, *places.require(death.entity())?));
//!     Ok(())
//! }
//!
//! let mut world = World::new();
//! world.observe(drop_loot)?;
//! let rat = world.spawn((Monster, Position(3.0)));
//! world.despawn(rat)?;
//! assert_eq!(world.query::<(&Loot, &Position)>().count(), 1);
//! # Ok::<(), dacapo::Error>(())
//! ```

use std::marker::PhantomData;

use super::{Observable, On};
use crate::component::{Component, Info};
use crate::world::Occasion;

macro_rules! changes {
    ($($(#[$doc:meta])* $name:ident: $value:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name<T>(PhantomData<fn() -> T>);

        impl<T: Component> Observable for $name<T> {
            type Value = $value;

            fn topic() -> (Occasion, &'static Info) {
                const { T::SPEC.assert_observable(matches!(Occasion::$name, Occasion::Remove)) };
                (Occasion::$name, Info::of::<T>())
            }
        }
    )*};
}

changes! {
    /// An entity has gained a `T` that it did not have, by a spawn or an insert.
    Add: ();
    /// An insert has put a new `T` in place of an entity's old one, which [`On::old`] gives.
    Replace: T;
    /// An entity is about to lose its `T`: by a remove, by a despawn, or because the relation's target is despawned.
    Remove: ();
    /// An entity that has a `T` is about to be despawned. It is still whole, and so are its parent and its children.
    Despawn: ();
    /// An entity's disabled `T` has been enabled. An insert does not count.
    Enable: ();
    /// An entity's enabled `T` has been disabled. An insert does not count.
    Disable: ();
}

impl<T: Component> On<'_, Replace<T>> {
    /// The value that was replaced.
    #[inline]
    pub fn old(&self) -> &T {
        self.value
    }
}
