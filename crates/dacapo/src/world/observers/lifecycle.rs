//! The observers of changes to components: those of a removal or a despawn before it, and the others after it.

use std::mem;

use super::chain::MAX_NESTING;
use super::{Firing, List, ObserverId, Occasion};
use crate::base::Entity;
use crate::component::{Info, Shape};
use crate::erased::RefMut;
use crate::store::{Values, Watch};
use crate::world::World;

/// The observers that run before a change, as they are told of it.
struct Announcement {
    observers: List,
    /// Whether one of them can change the world at once. Then each is told of each entity only once, though it may
    /// itself make the change that it is told of.
    careful: bool,
    /// The last observer that was told something in this pass.
    last: Option<ObserverId>,
}

impl Announcement {
    /// Runs the observers of an occasion whose types the entity has, and `lost` picks.
    fn tell(&mut self, world: &mut World, occasion: Occasion, entity: Entity, lost: &dyn Fn(&Info) -> bool) {
        for entry @ (id, observer) in self.observers.iter() {
            if observer.occasion == occasion
                && lost(observer.info)
                && world.state.is_enabled(observer.info, entity).is_some()
                && (!self.careful || world.observers.chain.told.insert((entity, *id)))
            {
                self.last = Some(*id);
                world.run_observer(entry, &mut Firing::new(RefMut::new(&mut ()), Some(entity)));
            }
        }
    }

    fn tell_despawn(&mut self, world: &mut World, entity: Entity) {
        if world.state.watched_on(entity).has(Watch::OBSERVED_LOSS) {
            self.tell(world, Occasion::Despawn, entity, &|_| true);
            self.tell(world, Occasion::Remove, entity, &|_| true);
        }
    }
}

impl World {
    /// Whether the removal of one of these types from an entity has observers.
    #[inline(always)]
    pub(in crate::world) fn removal_is_observed<L: AsRef<[&'static Info]>>(
        &self,
        entity: Entity,
        infos: impl FnOnce() -> L,
    ) -> bool {
        self.observers.any_before
            && !entity.is_cosmetic()
            && infos().as_ref().iter().any(|info| self.state.watched(info).has(Watch::OBSERVED_LOSS))
    }

    /// Runs the observers of a removal, then `remove`, then their commands.
    #[inline(never)]
    pub(in crate::world) fn observed_removal(
        &mut self,
        entity: Entity,
        infos: &[&'static Info],
        remove: &mut dyn FnMut(&mut Self),
    ) {
        let is_lost = |info: &Info| infos.contains(&info);
        self.announce(&|world, news| news.tell(world, Occasion::Remove, entity, &is_lost), remove);
    }

    /// Whether a despawn may have observers, those of what it takes with it included.
    #[inline(always)]
    pub(in crate::world) fn despawn_is_observed(&mut self, entity: Entity) -> bool {
        self.observers.any_before
            && (self.state.watched_on(entity).has(Watch::OBSERVED_LOSS) || self.state.is_target(entity))
    }

    /// Runs the observers of a despawn and of all that follows from it, then `despawn`, then their commands.
    #[inline(never)]
    pub(in crate::world) fn observed_despawn(&mut self, root: Entity, despawn: &mut dyn FnMut(&mut Self)) {
        let tell = |world: &mut Self, news: &mut Announcement| {
            if !world.state.is_target(root) {
                return news.tell_despawn(world, root);
            }
            let (doomed, unlinked) = world.state.fallout(root);
            doomed.into_iter().for_each(|entity| news.tell_despawn(world, entity));
            for lost in unlinked.chunk_by(|one, next| one.0 == next.0) {
                news.tell(world, Occasion::Remove, lost[0].0, &|info| lost.iter().any(|lost| lost.1 == info));
            }
        };
        self.announce(&tell, despawn);
    }

    /// Runs the observers of every entity's despawn, in the order of visits, then `clear`, then their commands.
    pub(in crate::world) fn observed_clear(&mut self, clear: &mut dyn FnMut(&mut Self)) {
        if !self.observers.any_before {
            return clear(self);
        }
        let tell = |world: &mut Self, news: &mut Announcement| {
            Vec::from_iter(world.entities()).into_iter().for_each(|entity| news.tell_despawn(world, entity));
        };
        self.announce(&tell, clear);
    }

    fn announce(&mut self, tell: &dyn Fn(&mut Self, &mut Announcement), change: &mut dyn FnMut(&mut Self)) {
        let observers = self.observers.of_components.clone();
        let careful =
            observers.iter().any(|(_, it)| it.exclusive && matches!(it.occasion, Occasion::Remove | Occasion::Despawn));
        let mut news = Announcement { observers, careful, last: None };
        self.in_chain_of_change(|world| {
            // An observer may give the doomed new children or components, whose observers must then be told too.
            for passes in 1.. {
                tell(world, &mut news);
                let Some(last) = news.last.take().filter(|_| careful) else { break };
                if passes == MAX_NESTING {
                    world.fail_as_runaway(Some(last), format!("{MAX_NESTING} rounds before one change"));
                    break;
                }
            }
            if !world.observers.chain.is_nested() {
                world.observers.chain.told.clear();
            }
            change(world);
        });
    }

    /// Runs the observers of an entity's new components. `lost` holds the values that were replaced, and is emptied.
    #[inline(never)]
    pub(in crate::world) fn observed_gain(&mut self, entity: Entity, shape: &Shape, lost: &mut Values) {
        if !self.observers.chain.is_busy() {
            return self.tell_gain(entity, &shape.infos, lost);
        }
        let (infos, mut lost) = (shape.infos.clone(), mem::take(lost));
        self.defer_trigger(move |world| {
            world.observed_gain(entity, &Shape::uncached(infos), &mut lost);
            Ok(())
        });
    }

    fn tell_gain(&mut self, entity: Entity, infos: &[&'static Info], lost: &mut Values) {
        let observers = self.observers.of_components.clone();
        self.in_chain_of_change(|world| {
            for entry @ (_, observer) in observers.iter().filter(|(_, observer)| infos.contains(&observer.info)) {
                let old = lost.iter().position(|(tag, _)| tag.owner == entity && tag.info == observer.info);
                let nothing = &mut ();
                let value = match (observer.occasion, old) {
                    (Occasion::Add, None) => RefMut::new(nothing),
                    (Occasion::Replace, Some(at)) => lost.get_ref_mut(at).1,
                    _ => continue,
                };
                world.run_observer(entry, &mut Firing::new(value, Some(entity)));
            }
        });
        lost.clear();
    }

    /// Whether enabling or disabling this type has observers.
    #[inline(always)]
    pub(crate) fn toggle_is_observed(&self, info: impl FnOnce() -> &'static Info) -> bool {
        self.observers.any_toggle && self.state.watched(info()).has(Watch::OBSERVED_TOGGLE)
    }

    /// Enables or disables a component, and runs the observers if that changes it. `None` if the entity lacks it.
    #[inline(never)]
    pub(crate) fn toggle(&mut self, info: &'static Info, entity: Entity, enabled: bool) -> Option<()> {
        if self.toggle_quietly(info, entity, enabled)? {
            self.tell_toggle(info, entity, enabled);
        }
        Some(())
    }

    /// Like [`toggle`](Self::toggle), but the observers wait for the open chain, or else for
    /// [`finish_triggers`](Self::finish_triggers).
    #[inline]
    pub(crate) fn toggle_deferring(&mut self, info: &'static Info, entity: Entity, enabled: bool) {
        if self.toggle_quietly(info, entity, enabled) == Some(true) {
            self.defer_toggle(info, entity, enabled);
        }
    }

    /// Returns whether there are observers to tell.
    #[inline]
    fn toggle_quietly(&mut self, info: &'static Info, entity: Entity, enabled: bool) -> Option<bool> {
        let is_news = self.toggle_is_observed(|| info) && self.state.is_enabled(info, entity) == Some(!enabled);
        self.store_mut(entity).set_enabled(info, entity, enabled).map(|()| is_news)
    }

    fn defer_toggle(&mut self, info: &'static Info, entity: Entity, enabled: bool) {
        self.defer_trigger(move |world| {
            world.tell_toggle(info, entity, enabled);
            Ok(())
        });
    }

    fn tell_toggle(&mut self, info: &'static Info, entity: Entity, enabled: bool) {
        if self.observers.chain.is_busy() {
            return self.defer_toggle(info, entity, enabled);
        }
        let occasion = if enabled { Occasion::Enable } else { Occasion::Disable };
        let observers = self.observers.of_components.clone();
        self.in_chain_of_change(|world| {
            for entry in observers.iter().filter(|(_, it)| it.occasion == occasion && it.info == info) {
                world.run_observer(entry, &mut Firing::new(RefMut::new(&mut ()), Some(entity)));
            }
        });
    }
}
