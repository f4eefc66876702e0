//! Parameters that conflict, used one at a time.
#![allow(unsafe_code)]

use std::fmt;

use super::{Context, Needs, SystemParam};
use crate::error::Result;
use crate::world::World;

/// Holds up to four parameters that could not be taken side by side, and lends one at a time.
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Component, Clone)] struct Position(f32);
/// # #[derive(Component, Clone)] struct Leader;
/// fn follow(mut set: ParamSet<(Query<&Position, With<Leader>>, Query<&mut Position>)>) -> Result {
///     let goal = set.p0().single()?.0;
///     set.p1().for_each(|position| position.0 += (goal - position.0) * 0.1);
///     Ok(())
/// }
/// # let mut world = World::new();
/// # world.spawn((Leader, Position(1.0)));
/// # world.run(follow).unwrap();
/// ```
///
/// Two cannot be held at once:
///
/// ```compile_fail,E0499
/// # use dacapo::prelude::*;
/// # #[derive(Component, Clone)] struct Position(f32);
/// fn alias(mut set: ParamSet<(Query<&mut Position>, Query<&mut Position>)>) {
///     let (mut one, mut other) = (set.p0(), set.p1());
///     one.iter_mut().zip(other.iter_mut()).count();
/// }
/// ```
pub struct ParamSet<'w, P: SystemParam> {
    world: &'w World,
    scratch: &'w mut P::Scratch,
}

macro_rules! param_set {
    ($($P:ident $i:tt $method:ident),*) => {
        // SAFETY: the members are declared as taking turns, which the `&mut self` methods below enforce.
        unsafe impl<$($P: SystemParam),*> SystemParam for ParamSet<'_, ($($P,)*)> {
            type Item<'w> = ParamSet<'w, ($($P,)*)>;
            type Scratch = ($($P::Scratch,)*);

            fn declare(needs: &mut Needs) {
                needs.in_turn(&[$($P::declare),*]);
            }

            fn prepare(world: &mut World, context: &Context) -> Result<Self::Scratch> {
                <($($P,)*)>::prepare(world, context)
            }

            unsafe fn fetch<'w>(world: &'w World, scratch: &'w mut Self::Scratch) -> Self::Item<'w> {
                ParamSet { world, scratch }
            }

            fn finish(scratch: Self::Scratch, world: &mut World, context: &Context, succeeded: bool) -> Result {
                <($($P,)*)>::finish(scratch, world, context, succeeded)
            }
        }

        impl<$($P: SystemParam),*> ParamSet<'_, ($($P,)*)> {
            $(
                #[doc = concat!("Lends member ", $i, ".")]
                pub fn $method(&mut self) -> $P::Item<'_> {
                    // SAFETY: the set was fetched for all its members, and is borrowed for as long as this one lives.
                    unsafe { $P::fetch(self.world, &mut self.scratch.$i) }
                }
            )*
        }
    };
}

param_set!(P0 0 p0, P1 1 p1);
param_set!(P0 0 p0, P1 1 p1, P2 2 p2);
param_set!(P0 0 p0, P1 1 p1, P2 2 p2, P3 3 p3);

impl<P: SystemParam> fmt::Debug for ParamSet<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParamSet").finish_non_exhaustive()
    }
}
