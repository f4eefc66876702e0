//! The parameters for a tick's input and for indexes.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;

use super::system_param::SafeParam;
use crate::base::{Entity, Result};
use crate::component::Component;
use crate::query::WorldCell;
use crate::system::context::Context;
use crate::world::World;

/// What the players did in this tick, as given to [`World::queue_input`]. Outside a tick it is empty.
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Component, Clone)] struct Paddle { player: usize, y: f32 }
/// #[derive(Clone)]
/// struct Stick(f32);
///
/// fn steer(mut paddles: Query<&mut Paddle>, input: Input<Stick>) {
///     paddles.for_each(|paddle| paddle.y += input.get(paddle.player).map_or(0.0, |stick| stick.0));
/// }
///
/// let mut world = World::new();
/// world.queue_input(0, Stick(1.0));
/// Schedule::new().with(steer).run(&mut world, 1.0 / 60.0)?;
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Debug)]
pub struct Input<'w, I>(&'w [(usize, I)]);

impl<'w, I> Input<'w, I> {
    /// A player's input, if any was queued.
    #[inline]
    pub fn get(&self, player: usize) -> Option<&'w I> {
        self.0.binary_search_by_key(&player, |input| input.0).ok().map(|at| &self.0[at].1)
    }

    /// Each player who gave input, in order, with that input.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, &'w I)> + use<'w, I> {
        self.0.iter().map(|(player, input)| (*player, input))
    }
}

impl<I: Send + Sync + 'static> SafeParam for Input<'_, I> {
    type Item<'w> = Input<'w, I>;
    type Scratch = ();

    fn prepare(world: &mut World, _: &Context) -> Result {
        world.journal.inputs.get::<I>().map(drop)
    }

    fn fetch<'w>(world: WorldCell<'w>, (): &'w mut ()) -> Self::Item<'w> {
        Input(world.inputs().get().expect("checked by `prepare`"))
    }
}

/// [`World::find`] for a system. `Index<Name>` finds entities by name.
pub struct Index<'w, T>(WorldCell<'w>, PhantomData<T>);

impl<'w, T: Component + Clone + Eq + Hash> Index<'w, T> {
    /// The entities whose enabled `T` equals `value`, by rising index.
    pub fn find<K: Eq + Hash + ?Sized>(&self, value: &K) -> impl Iterator<Item = Entity> + use<'w, T, K>
    where
        T: Borrow<K>,
    {
        self.0.find::<T, K>(value)
    }
}

impl<T: Component> SafeParam for Index<'_, T> {
    type Item<'w> = Index<'w, T>;
    type Scratch = ();

    fn prepare(_: &mut World, _: &Context) -> Result {
        Ok(())
    }

    fn fetch<'w>(world: WorldCell<'w>, (): &'w mut ()) -> Self::Item<'w> {
        Index(world, PhantomData)
    }
}

impl<T> fmt::Debug for Index<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index").finish_non_exhaustive()
    }
}
