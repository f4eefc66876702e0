//! Visiting a query's entities with each parent before its children.

use crate::component::{Info, Relation};
use crate::query::{Query, QueryData, QueryFilter};

impl<D: QueryData, F: QueryFilter> Query<'_, D, F> {
    /// Visits each match after its target in `R`, and passes down what `visit` returned for that target.
    ///
    /// An entity whose target is missing or does not match is a root, and gets `None`. Depth costs no stack.
    /// Entities on a cycle have no root, and are not visited.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # #[derive(Component, Clone)] struct Local(f32);
    /// # #[derive(Component, Clone)] struct Global(f32);
    /// fn propagate(mut nodes: Query<(&Local, &mut Global)>) {
    ///     nodes.walk::<ChildOf, f32>(|(local, global), parent| {
    ///         global.0 = parent.unwrap_or(&0.0) + local.0;
    ///         global.0
    ///     });
    /// }
    /// # World::new().run(propagate).unwrap();
    /// ```
    pub fn walk<R: Relation, A>(&mut self, mut visit: impl FnMut(D::Item<'_>, Option<&A>) -> A) {
        let (world, mut roots) = (self.world(), Vec::new());
        let relations = world.relations::<R>();
        self.for_each_entity(|entity| {
            roots.extend(relations.target(entity).is_none_or(|above| !self.contains(above)).then_some(entity))
        });

        // For each level: what was passed down, the first source, and the next one to visit.
        let mut path: Vec<(A, u32, Option<u32>)> = Vec::new();
        for root in roots {
            let store = world.store(root);
            let Some(passed) = self.get_mut(root).map(|item| visit(item, None)) else { continue };
            let Some(links) = store.links(Info::of::<R>()) else { continue };
            path.extend(links.first_source(root.slot() as u32).map(|first| (passed, first, Some(first))));
            while let Some((passed, first, next)) = path.last_mut() {
                let Some(slot) = *next else {
                    path.pop();
                    continue;
                };
                *next = Some(links.get(slot).next).filter(|next| next != first);
                if let Some(item) = self.get_mut(store.entities.occupant(slot)) {
                    let passed = visit(item, Some(passed));
                    path.extend(links.first_source(slot).map(|first| (passed, first, Some(first))));
                }
            }
        }
    }
}
