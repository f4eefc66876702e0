//! Where to draw what moves.

use std::fmt;

use super::entity_map::EntityMap;
use super::motion::Motion;
use super::{Blend, Change, Mirror};
use crate::base::Entity;
use crate::world::World;

/// A [`Mirror`] of values that move smoothly from frame to frame, however long a tick is.
///
/// It draws each value between its last two ticks. Where a rollback corrects one, it hides the jump and lets it fade.
/// A teleport is shown at once, and so is everything when the world goes back in time.
///
/// ```
/// use dacapo::mirror::{Blender, Mirror};
/// use dacapo::prelude::*;
///
/// #[derive(Component, Clone)]
/// struct Height(f32);
///
/// let rise = Schedule::new().with(|mut all: Query<&mut Height>| all.for_each(|height| height.0 += 4.0));
/// let mut heights = Blender::new(Mirror::new::<&Height, ()>(|height| height.0)).with_snap_distance(10.0);
/// let mut world = World::new();
/// let balloon = world.spawn(Height(0.0));
/// assert!(heights.update(&mut world, 0.0, 0.016).eq([(balloon, 0.0)]));
///
/// rise.run(&mut world, 0.064)?;
/// assert!(heights.update(&mut world, 0.25, 0.016).eq([(balloon, 1.0)]));
/// assert!(heights.update(&mut world, 0.5, 0.016).eq([(balloon, 2.0)]));
/// # Ok::<(), dacapo::Error>(())
/// ```
pub struct Blender<V> {
    mirror: Mirror<V>,
    motions: EntityMap<Motion<V>>,
    /// The entities that the last update drew, by rising index. All others are at rest.
    drawn: Vec<Entity>,
    to_snap: Vec<Entity>,
    snap_distance: f32,
    half_life: f32,
    fraction: f32,
    seen: Option<Clock>,
}

/// A world, and how far it has got.
#[derive(Clone, Copy)]
struct Clock {
    world: u64,
    tick: u64,
    restores: u64,
}

/// The ticks since the last frame, and whether there was a restore; or `None` if time did not go on from there.
type Passed = Option<(f32, bool)>;

impl<V: Blend> Blender<V> {
    /// A blender of a mirror's values. It snaps at no distance, and halves a correction every 50 ms.
    pub fn new(mirror: Mirror<V>) -> Self {
        let (motions, drawn) = (EntityMap::new(), Vec::new());
        let to_snap = mirror.iter().map(|(entity, _)| entity).collect();
        Self { mirror, motions, drawn, to_snap, snap_distance: f32::MAX, half_life: 0.05, fraction: 0.0, seen: None }
    }

    /// Treats a move of more than this [distance](Blend::distance) in a tick as a teleport.
    ///
    /// # Panics
    /// Unless `distance` is zero or more.
    #[must_use]
    #[track_caller]
    pub fn with_snap_distance(self, distance: f32) -> Self {
        assert!(distance >= 0.0, "a snap distance must be zero or more, not {distance}");
        Self { snap_distance: distance.min(f32::MAX), ..self }
    }

    /// Sets the seconds in which half of a correction fades. With 0, corrections are shown at once.
    ///
    /// # Panics
    /// Unless `half_life` is finite, and zero or more.
    #[must_use]
    #[track_caller]
    pub fn with_smoothing(self, half_life: f32) -> Self {
        assert!(half_life >= 0.0 && half_life.is_finite(), "a half-life must be zero or more seconds, not {half_life}");
        Self { half_life, ..self }
    }

    /// Makes the next update draw an entity exactly at its newest value, as for a teleport of any length.
    pub fn snap(&mut self, entity: Entity) {
        self.to_snap.push(entity);
    }

    /// Looks at the world, and returns what to draw for each entity that is new, is moving or has just come to rest, by
    /// rising index. Call it once a frame. It changes no state.
    ///
    /// `fraction` is how far the present lies past the last tick, from 0 to 1, as
    /// [`FixedStep::fraction`](crate::FixedStep::fraction) gives it. `elapsed` is the frame's length in seconds; a
    /// negative or non-finite one counts as none.
    pub fn update(
        &mut self,
        world: &mut World,
        fraction: f32,
        elapsed: f32,
    ) -> impl Iterator<Item = (Entity, V)> + use<'_, V> {
        let now = Clock { world: world.journal.world, tick: world.tick(), restores: world.state.entities().restores };
        drop(self.mirror.update(world));
        let before = self.seen.replace(now).filter(|before| before.world == now.world && before.tick <= now.tick);
        let passed = before.map(|before| ((now.tick - before.tick) as f32, before.restores != now.restores));

        self.drawn.retain(|&entity| self.motions.get(entity).is_some_and(|motion| !motion.is_resting()));
        self.stop_the_unchanged(passed);
        self.follow_changes(passed);
        let Self { mirror, motions, drawn, to_snap, .. } = self;
        for entity in to_snap.drain(..) {
            if let Some(&value) = mirror.get(entity) {
                motions.set(entity.index(), Some((entity, Motion::resting(value))));
                drawn.push(entity);
            }
        }
        drawn.retain(|&entity| motions.get(entity).is_some());
        drawn.sort_by_key(|entity| entity.index());
        drawn.dedup();

        let elapsed = if elapsed.is_finite() { elapsed.max(0.0) } else { 0.0 };
        let share = if self.half_life == 0.0 { 0.0 } else { (-elapsed / self.half_life).exp2() };
        drawn.iter().for_each(|&entity| motions.get_mut(entity).into_iter().for_each(|motion| motion.fade(share)));
        self.fraction = if fraction >= 0.0 { fraction.min(1.0) } else { 0.0 };
        self.drawn.iter().filter_map(|&entity| Some((entity, self.get(entity)?)))
    }

    fn stop_the_unchanged(&mut self, passed: Passed) {
        for &entity in &self.drawn {
            let Some(motion) = self.motions.get_mut(entity) else { continue };
            match passed {
                None => self.to_snap.push(entity),
                Some((ticks, _)) if ticks > 0.0 && self.mirror.get(entity) == Some(&motion.current()) => motion.stop(),
                Some(_) => {}
            }
        }
    }

    fn follow_changes(&mut self, passed: Passed) {
        for (entity, change) in self.mirror.changes() {
            let Some(&new) = self.mirror.get(entity) else {
                self.motions.set(entity.index(), None);
                continue;
            };
            let goes_on = |motion: &Motion<V>, ticks: f32| match change {
                Change::Changed { old, .. } => old.distance(new) / ticks.max(1.0) <= self.snap_distance,
                _ => motion.could_reach(new, ticks),
            };
            match self.motions.get_mut(entity).zip(passed) {
                Some((motion, (ticks, rolled_back))) if goes_on(motion, ticks) => {
                    motion.advance(new, ticks, rolled_back)
                }
                _ => _ = self.motions.set(entity.index(), Some((entity, Motion::resting(new)))),
            }
            self.drawn.push(entity);
        }
    }

    /// What to draw for an entity, as of the last update.
    pub fn get(&self, entity: Entity) -> Option<V> {
        self.motions.get(entity).map(|motion| motion.drawn(self.fraction))
    }

    /// The mirror, whose [`changes`](Mirror::changes) tell what appeared and vanished in the last update.
    pub fn mirror(&self) -> &Mirror<V> {
        &self.mirror
    }
}

impl<V> fmt::Debug for Blender<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut blender = f.debug_struct("Blender");
        blender.field("entities", &self.motions.len()).field("moving", &self.drawn.len()).finish_non_exhaustive()
    }
}
