//! Loops over all cores, whose results do not depend on how many there are.

use super::term::Term;
use super::threads::on_all_cores;
use super::{Query, QueryData, QueryFilter};
use crate::base::{for_tuples, vectorised_rows};
use crate::world::{Commands, ParCommands};

/// Something that a parallel loop can add to: `&mut Commands`, `&mut EventWriter<E>`, `&mut Vec<T>`, or a
/// tuple of these. See [`Query::par_for_each_with`].
pub trait ParOutput: SealedOutput {
    /// What each split writes to: [`ParCommands`] for commands, and a `Vec` for the others.
    type Local: Default + Send;

    /// Takes in one split's output. Splits come in the order of a serial loop.
    #[doc(hidden)]
    fn merge(&mut self, local: Self::Local);
}

/// Nobody outside this crate can name it.
pub trait SealedOutput {}

impl SealedOutput for &mut Commands<'_> {}
impl<T> SealedOutput for &mut Vec<T> {}

impl ParOutput for &mut Commands<'_> {
    type Local = ParCommands;

    fn merge(&mut self, local: ParCommands) {
        local.merge_into(self);
    }
}

impl<T: Send> ParOutput for &mut Vec<T> {
    type Local = Vec<T>;

    fn merge(&mut self, mut local: Vec<T>) {
        self.append(&mut local);
    }
}

macro_rules! tuple {
    ($($O:ident $i:tt,)*) => {
        impl<$($O),*> SealedOutput for ($($O,)*) {}

        #[allow(unused_variables)]
        impl<$($O: ParOutput),*> ParOutput for ($($O,)*) where ($($O::Local,)*): Default {
            type Local = ($($O::Local,)*);

            fn merge(&mut self, local: Self::Local) {
                $(self.$i.merge(local.$i);)*
            }
        }
    };
}

for_tuples!(tuple);

impl<D: QueryData, F: QueryFilter> Query<'_, D, F> {
    /// Runs `visit` over each split with an accumulator of its own, and returns those of the splits that
    /// had a match, in order.
    #[inline(always)]
    fn par_fold<'q, A: Send>(
        &'q mut self,
        start: impl Fn() -> A + Sync,
        visit: impl Fn(&mut A, D::Item<'q>) + Sync,
    ) -> impl Iterator<Item = A> {
        let mut splits: Vec<_> = self.raw.splits().map(|split| (Some(split), None)).collect();
        on_all_cores(&mut splits, &|(split, result)| {
            let (split, visit, mut local) = (split.take().expect("a split is run once"), &visit, start());
            *result = vectorised_rows(
                D::Term::NARROWEST,
                #[inline(always)]
                move || {
                    let matched = split.items().fold(
                        false,
                        #[inline(always)]
                        |_, (item, _)| {
                            visit(&mut local, D::item(item));
                            true
                        },
                    );
                    matched.then_some(local)
                },
            );
        });
        splits.into_iter().filter_map(|(_, result)| result)
    }

    /// Like [`for_each`](Self::for_each), on all the threads of the current rayon pool.
    ///
    /// The work is cut into splits of 1,024 rows, so it pays from a few thousand entities on. To use a pool of
    /// your own, run the schedule inside its `install`.
    #[inline(always)]
    pub fn par_for_each<'q>(&'q mut self, visit: impl Fn(D::Item<'q>) + Sync) {
        drop(self.par_fold(
            || (),
            #[inline(always)]
            |(), item| visit(item),
        ));
    }

    /// Like [`par_for_each`](Self::par_for_each), with commands, events or a list to add to. What the threads
    /// add is merged in the order of a serial loop, so the result is the same on any number of them.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # #[derive(Component, Clone)] struct Life(u32);
    /// fn age(mut mortals: Query<(Entity, &mut Life)>, mut commands: Commands) {
    ///     mortals.par_for_each_with(&mut commands, |(entity, life), commands| {
    ///         life.0 -= 1;
    ///         if life.0 == 0 {
    ///             commands.despawn(entity);
    ///         }
    ///     });
    /// }
    /// # World::new().run(age).unwrap();
    /// ```
    #[inline(always)]
    pub fn par_for_each_with<'q, O: ParOutput>(
        &'q mut self,
        mut output: O,
        visit: impl Fn(D::Item<'q>, &mut O::Local) + Sync,
    ) {
        let locals = self.par_fold(
            O::Local::default,
            #[inline(always)]
            |local, item| visit(item, local),
        );
        locals.for_each(|local| output.merge(local));
    }

    /// Folds the matches of each split into a value that begins as `start()`, then merges those in order.
    /// Even a sum of floats comes out the same on any number of threads.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # #[derive(Component, Clone)] struct Mass(f32);
    /// # let mut world = World::new();
    /// let total = world.query::<&Mass>().par_reduce(|| 0.0, |sum, mass| *sum += mass.0, |a, b| a + b);
    /// ```
    #[inline(always)]
    pub fn par_reduce<'q, A: Send>(
        &'q mut self,
        start: impl Fn() -> A + Sync,
        fold: impl Fn(&mut A, D::Item<'q>) + Sync,
        merge: impl FnMut(A, A) -> A,
    ) -> A {
        self.par_fold(&start, fold).reduce(merge).unwrap_or_else(&start)
    }
}
