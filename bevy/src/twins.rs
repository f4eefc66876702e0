//! A Bevy entity for each mirrored one.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use bevy_transform::components::Transform;
use dacapo::mirror::{Change, Mirror};

use crate::GameWorld;
use crate::feeds::Feeds;

/// On a Bevy entity that stands for one of the game's. It is despawned, with its own children, when no mirror has that
/// entity any more.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
pub struct Twin(dacapo::Entity);

impl Twin {
    /// The game's entity.
    pub fn entity(self) -> dacapo::Entity {
        self.0
    }
}

/// The [`Twin`] of each mirrored entity, as a resource.
#[derive(Resource)]
pub struct Twins {
    all: HashMap<dacapo::Entity, Entry>,
    /// Every entity's parent in the game, mirrored or not.
    parents: Mirror<dacapo::Entity>,
    to_snap: Vec<dacapo::Entity>,
}

struct Entry {
    twin: Entity,
    /// How many mirrors have the entity.
    mirrors: i32,
    /// The twin that this one is a child of.
    parent: Option<Entity>,
}

/// The entities whose twins may come or go in this frame.
#[derive(Default)]
pub(crate) struct Turnover(BTreeMap<dacapo::Entity, Tally>);

#[derive(Default)]
struct Tally {
    /// The mirrors that gained the entity, less those that lost it.
    gained: i32,
    /// Whether its id now names something that looks different.
    is_stranger: bool,
}

impl Turnover {
    pub fn note<T>(&mut self, entity: dacapo::Entity, change: Change<'_, T>) {
        match change {
            Change::Appeared(_) => self.0.entry(entity).or_default().gained += 1,
            Change::Vanished(_) => self.0.entry(entity).or_default().gained -= 1,
            _ => {}
        }
    }

    pub fn note_stranger(&mut self, entity: dacapo::Entity) {
        self.0.entry(entity).or_default().is_stranger = true;
    }
}

impl Twins {
    pub(crate) fn new() -> Self {
        type Parent = (dacapo::IncludeDisabled<&'static dacapo::ChildOf>, dacapo::Has<dacapo::Inactive>);
        Self { all: HashMap::new(), parents: Mirror::new::<Parent, ()>(|(parent, _)| parent.0), to_snap: Vec::new() }
    }

    /// The twin of one of the game's entities.
    pub fn get(&self, entity: dacapo::Entity) -> Option<Entity> {
        self.all.get(&entity).map(|entry| entry.twin)
    }

    /// Puts an entity's twin exactly at its newest pose when twins are next updated, as for a teleport of any length.
    pub fn snap(&mut self, entity: dacapo::Entity) {
        self.to_snap.push(entity);
    }

    /// Spawns the twins that are needed. Returns their entities, sorted, and the twins that are to be despawned.
    fn turn_over(
        &mut self,
        turnover: &Turnover,
        feeds: &Feeds,
        commands: &mut Commands,
    ) -> (Vec<dacapo::Entity>, Vec<Entity>) {
        let (mut new, mut dead) = (Vec::new(), Vec::new());
        for (&entity, tally) in &turnover.0 {
            let old = self.all.remove(&entity);
            let mirrors = old.as_ref().map_or(0, |old| old.mirrors) + tally.gained;
            match old {
                Some(old) if mirrors > 0 && !tally.is_stranger => _ = self.all.insert(entity, Entry { mirrors, ..old }),
                old => {
                    dead.extend(old.map(|old| old.twin));
                    if mirrors > 0 {
                        let twin = commands.spawn((Twin(entity), feeds.transform(entity).unwrap_or_default())).id();
                        self.all.insert(entity, Entry { twin, mirrors, parent: None });
                        new.push(entity);
                    }
                }
            }
        }
        (new, dead)
    }

    /// Detaches each twin whose parent has changed, and returns those that have a new one, with it.
    fn detach(&mut self, world: &dacapo::World, turnover: &Turnover, commands: &mut Commands) -> Vec<(Entity, Entity)> {
        let children = world.relations::<dacapo::ChildOf>();
        let families = turnover.0.keys().flat_map(|&entity| children.sources(entity).chain([entity]));
        let mut adoptions = Vec::new();
        for entity in families.chain(self.parents.changes().map(|(entity, _)| entity)) {
            let parent = self.parents.get(entity).and_then(|parent| self.all.get(parent)).map(|entry| entry.twin);
            let Some(entry) = self.all.get_mut(&entity).filter(|entry| entry.parent != parent) else { continue };
            if std::mem::replace(&mut entry.parent, parent).is_some() {
                commands.entity(entry.twin).try_remove::<ChildOf>();
            }
            adoptions.extend(parent.map(|parent| (entry.twin, parent)));
        }
        adoptions
    }
}

/// Brings the twins up to date with the game.
pub(crate) fn follow(
    game: Option<ResMut<GameWorld>>,
    mut feeds: ResMut<Feeds>,
    mut twins: ResMut<Twins>,
    mut transforms: Query<&mut Transform, With<Twin>>,
    mut no_game: Local<dacapo::World>,
    time: Res<Time<Real>>,
    mut commands: Commands,
) {
    let (world, fraction) = match game {
        Some(game) => {
            let game = game.into_inner();
            (&mut game.world, game.fraction)
        }
        None => (&mut *no_game, 0.0),
    };
    let (feeds, twins, mut turnover) = (&mut *feeds, &mut *twins, Turnover::default());

    // A pose is relative to the parent, so it cannot be blended from one parent to another.
    let is_move = |change: &Change<_>| !matches!(change, Change::Replaced { old, new, .. } if old == new);
    twins.to_snap.extend(twins.parents.update(world).filter(|(_, change)| is_move(change)).map(|(entity, _)| entity));
    feeds.components.iter_mut().for_each(|feed| feed.look(world, &mut turnover));
    twins.to_snap.extend(turnover.0.iter().filter(|(_, tally)| tally.is_stranger).map(|(&entity, _)| entity));
    for blender in &mut feeds.poses {
        twins.to_snap.iter().for_each(|&entity| blender.snap(entity));
        for (entity, pose) in blender.update(world, fraction, time.delta_secs()) {
            if let Some(mut transform) = twins.all.get(&entity).and_then(|entry| transforms.get_mut(entry.twin).ok()) {
                transform.set_if_neq(pose.0);
            }
        }
        blender.mirror().changes().for_each(|(entity, change)| turnover.note(entity, change));
    }
    twins.to_snap.clear();

    let (new, dead) = twins.turn_over(&turnover, feeds, &mut commands);
    // Bevy despawns an entity's children with it, so the twins that live on are detached first.
    let adoptions = twins.detach(world, &turnover, &mut commands);
    dead.into_iter().for_each(|twin| commands.entity(twin).try_despawn());
    for (child, parent) in adoptions {
        commands.entity(child).try_insert(ChildOf(parent));
    }
    feeds.components.iter().for_each(|feed| feed.remove(twins, &mut commands));
    feeds.components.iter().for_each(|feed| feed.insert(twins, &new, &mut commands));
}

impl fmt::Debug for Twins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Twins").field("count", &self.all.len()).finish_non_exhaustive()
    }
}
