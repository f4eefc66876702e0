//! Visiting a query's entities with each parent before its children.

use crate::base::SlotIndex;
use crate::component::{Info, Relation};
use crate::query::{Query, QueryData, QueryFilter};
use crate::store::Link;

const NONE: SlotIndex = SlotIndex::NONE;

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
        let world = self.cell();
        let links = [false, true].map(|cosmetic| world.links(cosmetic, Info::of::<R>()));
        let (mut roots, mut unvisited) = (Vec::new(), 0);
        self.for_each_run(|cosmetic, slots| {
            let is_root =
                |&slot: &SlotIndex| links[usize::from(cosmetic)].and_then(|links| links.target(slot)).is_none();
            roots.extend(slots.iter().copied().filter(is_root).map(|slot| (cosmetic, slot)));
            unvisited += slots.len();
        });
        // For each level above: what was passed down, the first source, and the next one to visit.
        let mut path: Vec<(Option<A>, SlotIndex, SlotIndex)> = Vec::new();
        for looking_for_strays in [false, true] {
            for (cosmetic, root) in roots.drain(..) {
                let links = links[usize::from(cosmetic)];
                let (mut passed, mut first, mut next) = (None, NONE, root);
                loop {
                    if next == NONE {
                        let Some(above) = path.pop() else { break };
                        (passed, first, next) = above;
                        continue;
                    }
                    let (slot, link) = (next, links.map_or(Link::UNLINKED, |links| links.get(next)));
                    next = if first == NONE || link.next == first { NONE } else { link.next };
                    let Some(item) = self.at_slot_mut(cosmetic, slot) else { continue };
                    let own = visit(item, passed.as_ref());
                    unvisited -= 1;
                    if link.first != NONE {
                        path.push((passed.replace(own), first, next));
                        (first, next) = (link.first, link.first);
                    }
                }
            }
            if unvisited == 0 || looking_for_strays {
                return;
            }
            // Only now is it worth asking of each match whether its target matches too.
            self.for_each_run(|cosmetic, slots| {
                let target =
                    |slot| Some(world.entities(cosmetic).occupant(links[usize::from(cosmetic)]?.target(slot)?));
                let strays = slots.iter().filter(|&&slot| target(slot).is_some_and(|target| !self.contains(target)));
                roots.extend(strays.map(|&slot| (cosmetic, slot)));
            });
        }
    }
}
