//! The mirrors that an app was given, and what each writes to the twins.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use dacapo::mirror::{Blender, Change, Mirror};

use crate::twins::Turnover;
use crate::{Pose, Twins};

#[derive(Resource, Default)]
pub(crate) struct Feeds {
    pub components: Vec<Box<dyn ComponentFeed>>,
    pub poses: Vec<Blender<Pose>>,
}

/// A mirror of one of Bevy's component types.
pub(crate) trait ComponentFeed: Send + Sync {
    fn look(&mut self, world: &mut dacapo::World, turnover: &mut Turnover);

    /// Takes the component from the twins that stay and have lost it.
    fn remove(&self, twins: &Twins, commands: &mut Commands);

    /// Gives the component to the twins whose value has changed, and to the `new` ones, which are sorted.
    fn insert(&self, twins: &Twins, new: &[dacapo::Entity], commands: &mut Commands);
}

impl<C: Component + Clone + PartialEq> ComponentFeed for Mirror<C> {
    fn look(&mut self, world: &mut dacapo::World, turnover: &mut Turnover) {
        for (entity, change) in self.update(world) {
            turnover.note(entity, change);
            if matches!(change, Change::Replaced { old, new, .. } if old != new) {
                turnover.note_stranger(entity);
            }
        }
    }

    fn remove(&self, twins: &Twins, commands: &mut Commands) {
        let vanished = self.changes().filter(|(_, change)| matches!(change, Change::Vanished(_)));
        for twin in vanished.filter_map(|(entity, _)| twins.get(entity)) {
            commands.entity(twin).try_remove::<C>();
        }
    }

    fn insert(&self, twins: &Twins, new: &[dacapo::Entity], commands: &mut Commands) {
        let changed = self.changes().filter(|(entity, change)| {
            matches!(change, Change::Appeared(_) | Change::Changed { .. }) && new.binary_search(entity).is_err()
        });
        for entity in changed.map(|(entity, _)| entity).chain(new.iter().copied()) {
            if let Some((twin, value)) = twins.get(entity).zip(self.get(entity)) {
                commands.entity(twin).try_insert(value.clone());
            }
        }
    }
}

impl Feeds {
    /// Where to draw an entity, if any blender has it.
    pub fn transform(&self, entity: dacapo::Entity) -> Option<Transform> {
        self.poses.iter().rev().find_map(|blender| blender.get(entity)).map(|pose| pose.0)
    }
}
