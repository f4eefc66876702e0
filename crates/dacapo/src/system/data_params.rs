//! The parameters for resources, input and indexes.
#![allow(unsafe_code)]

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::{Context, Needs, SystemParam};
use crate::component::{Component, Info, Resource};
use crate::entity::Entity;
use crate::error::Result;
use crate::storage::{Stamps, Store};
use crate::world::{World, assert_unmanaged, find, missing_resource};

/// A resource, for reading. If the world lacks it the system fails, unless it takes an `Option<Res<T>>`.
pub struct Res<'w, T: Resource>(&'w T);

/// A resource, for writing. It counts as changed only if it is written through.
pub struct ResMut<'w, T: Resource> {
    value: &'w mut T,
    stamps: &'w Stamps,
}

impl<T: Resource> Deref for Res<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T: Resource> Deref for ResMut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T: Resource> DerefMut for ResMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.stamps.touch_all();
        self.value
    }
}

// SAFETY: it declares the read.
unsafe impl<T: Resource> SystemParam for Option<Res<'_, T>> {
    type Item<'w> = Option<Res<'w, T>>;
    type Scratch = ();

    fn declare(needs: &mut Needs) {
        needs.resource(Info::of_resource::<T>(), false);
    }

    #[inline(always)]
    fn prepare(_: &mut World, _: &Context) -> Result {
        Ok(())
    }

    #[inline(always)]
    unsafe fn fetch<'w>(world: &'w World, (): &'w mut ()) -> Self::Item<'w> {
        world.resources.get().map(Res)
    }
}

// SAFETY: it declares the write.
unsafe impl<T: Resource> SystemParam for Option<ResMut<'_, T>> {
    type Item<'w> = Option<ResMut<'w, T>>;
    type Scratch = ();

    fn declare(needs: &mut Needs) {
        const { assert_unmanaged::<T>() };
        needs.resource(Info::of_resource::<T>(), true);
    }

    #[inline(always)]
    fn prepare(_: &mut World, _: &Context) -> Result {
        Ok(())
    }

    #[inline(always)]
    unsafe fn fetch<'w>(world: &'w World, (): &'w mut ()) -> Self::Item<'w> {
        // SAFETY: the caller has the resource to itself, and the pointer is its allocation's own.
        world.resources.find().map(|(value, stamps)| ResMut { value: unsafe { &mut *value }, stamps })
    }
}

macro_rules! required {
    ($name:ident) => {
        // SAFETY: it is the optional parameter, unwrapped.
        unsafe impl<T: Resource> SystemParam for $name<'_, T> {
            type Item<'w> = $name<'w, T>;
            type Scratch = ();

            fn declare(needs: &mut Needs) {
                <Option<Self>>::declare(needs);
            }

            #[inline(always)]
            fn prepare(world: &mut World, _: &Context) -> Result {
                world.resources.find::<T>().map(drop).ok_or_else(|| missing_resource(Info::of_resource::<T>()))
            }

            #[inline(always)]
            unsafe fn fetch<'w>(world: &'w World, scratch: &'w mut ()) -> Self::Item<'w> {
                // SAFETY: passed on from the caller.
                unsafe { <Option<Self>>::fetch(world, scratch) }.expect("found by `prepare`")
            }
        }

        impl<T: Resource + fmt::Debug> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }
    };
}

required!(Res);
required!(ResMut);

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

// SAFETY: no running system changes the input.
unsafe impl<I: Send + Sync + 'static> SystemParam for Input<'_, I> {
    type Item<'w> = Input<'w, I>;
    type Scratch = ();

    fn declare(_: &mut Needs) {}

    fn prepare(world: &mut World, _: &Context) -> Result {
        world.journal.inputs.get::<I>().map(drop)
    }

    unsafe fn fetch<'w>(world: &'w World, (): &'w mut ()) -> Self::Item<'w> {
        Input(world.journal.inputs.get().expect("checked by `prepare`"))
    }
}

/// [`World::find`] for a system. `Index<Name>` finds entities by name.
pub struct Index<'w, T>(&'w Store, PhantomData<T>);

impl<'w, T: Component + Clone + Eq + Hash> Index<'w, T> {
    /// The entities whose enabled `T` equals `value`, by rising index.
    pub fn find<K: Eq + Hash + ?Sized>(&self, value: &K) -> impl Iterator<Item = Entity> + use<'w, T, K>
    where
        T: Borrow<K>,
    {
        find::<T, K>(self.0, value)
    }
}

// SAFETY: an index, and the masks, change only while the world is borrowed mutably.
unsafe impl<T: Component> SystemParam for Index<'_, T> {
    type Item<'w> = Index<'w, T>;
    type Scratch = ();

    fn declare(_: &mut Needs) {}

    fn prepare(_: &mut World, _: &Context) -> Result {
        Ok(())
    }

    unsafe fn fetch<'w>(world: &'w World, (): &'w mut ()) -> Self::Item<'w> {
        Index(&world.state, PhantomData)
    }
}

impl<T> fmt::Debug for Index<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index").finish_non_exhaustive()
    }
}
