//! Parameters that conflict, used one at a time.

use std::fmt;

use super::system_param::{InTurn, ParamStruct, SystemParam};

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
pub struct ParamSet<'w, P: SystemParam>(InTurn<'w, P>);

macro_rules! param_set {
    ($($P:ident $i:tt $method:ident),*) => {
        impl<$($P: SystemParam),*> ParamStruct for ParamSet<'_, ($($P,)*)> {
            type Fields = InTurn<'static, ($($P,)*)>;
            type Item<'w> = ParamSet<'w, ($($P,)*)>;

            fn build<'w>(members: <Self::Fields as SystemParam>::Item<'w>) -> Self::Item<'w> {
                ParamSet(members)
            }
        }

        impl<$($P: SystemParam),*> ParamSet<'_, ($($P,)*)> {
            $(
                #[doc = concat!("Lends member ", $i, ".")]
                pub fn $method(&mut self) -> $P::Item<'_> {
                    self.0.$method()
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
