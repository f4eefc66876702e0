//! The operations, each done to the world and to the model.

use dacapo::Edges;
use dacapo::prelude::*;
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::Mix;
use super::edges::Road;
use super::kinds::{KINDS, Kind, Likes, Marker, Tile, Watched, WatchedText, Wide, with_kind};
use super::plain::{self, Model, Thing};
use super::states::registry;
use crate::support::{A, B, Cache, Owned, Sparse, SparseOwned, Sprite};

/// Few enough that equal values are common.
pub const VALUES: u32 = 6;

/// Snapshots, stamps and change filters summarise 64 blocks of 64 rows at a time.
pub const GROUP_ROWS: usize = 4096;

#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Ping(u32);

/// How many `Owned`s and lists of roads the hooks have counted.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Counted(pub usize);

/// What the reading system was told in the last tick.
#[derive(Resource, Default, PartialEq, Debug)]
#[resource(transient)]
struct Told {
    /// `Watched` changed and added, then `WatchedText` changed.
    entities: [Vec<Entity>; 3],
    pings: Vec<u32>,
    removals: usize,
}

fn read_everything(
    changed: Query<Entity, Changed<Watched>>,
    added: Query<Entity, Added<Watched>>,
    texts: Query<Entity, Changed<WatchedText>>,
    (mut pings, mut removed): (EventReader<Ping>, EventReader<Removed<Watched>>),
    mut told: ResMut<Told>,
) {
    let mut entities: [Vec<_>; 3] = [changed.iter().collect(), added.iter().collect(), texts.iter().collect()];
    entities.iter_mut().for_each(|list| list.sort());
    *told = Told { entities, pings: pings.read().map(|ping| ping.0).collect(), removals: removed.read().count() };
}

pub struct Pair {
    pub world: World,
    pub model: Model,
    pub mix: Mix,
    pub registry: Registry,
    pub schedule: Schedule,
    pub births: u64,
}

impl Pair {
    pub fn new(mix: Mix) -> Self {
        let mut world = World::new();
        world.insert_resource(Counted::default());
        if mix.hooks {
            world.on_add(|_: &Owned, hook| hook.resource_mut::<Counted>().0 += 1);
            world.on_remove(|_: &Owned, hook| hook.resource_mut::<Counted>().0 -= 1);
            world.on_add(|_: &Edges<Road>, hook| hook.resource_mut::<Counted>().0 += 1);
            world.on_remove(|_: &Edges<Road>, hook| hook.resource_mut::<Counted>().0 -= 1);
        }
        if mix.observers {
            super::observers::install(&mut world);
        }
        let schedule = Schedule::new().with(read_everything);
        Self { world, model: Model::default(), mix, registry: registry(), schedule, births: 0 }
    }

    /// A living entity, or now and then a dead one.
    pub fn pick(&self, rng: &mut Rng) -> Entity {
        let Model { things, dead, .. } = &self.model;
        match rng.u32(..12) {
            0 if !dead.is_empty() => dead[rng.usize(..dead.len())],
            _ => things.keys().nth(rng.usize(..things.len().max(1))).copied().unwrap_or(Entity::PLACEHOLDER),
        }
    }

    fn born(&mut self, entity: Entity, parts: &[(usize, bool)], value: u32) {
        self.births += 1;
        let last = self.model.buried.get(&entity.index());
        assert!(last < Some(&entity.generation()), "{entity} was given out again");
        assert!(self.model.things.insert(entity, Thing { birth: self.births, ..Thing::default() }).is_none());
        parts.iter().for_each(|&(kind, enabled)| _ = self.model.insert(entity, kind, value, enabled));
    }

    pub fn random_op(&mut self, rng: &mut Rng) {
        let (entity, other, kind, value) = (self.pick(rng), self.pick(rng), rng.usize(..KINDS), rng.u32(..VALUES));
        let (enabled, queued) = (rng.u32(..4) != 0, rng.u32(..3) == 0);
        if queued {
            // `World::run` sweeps before and after a system that can change the structure.
            self.sweep();
        }
        match rng.u32(..if self.mix.relations { 125 } else { 100 }) {
            100.. => self.edit_edges(rng, queued),
            0..14 => self.spawn(rng.u32(..5), value),
            // A large world's tables cross the end of their first group of blocks in both directions.
            14..17 if self.mix.large => self.resize(GROUP_ROWS - 100 + rng.usize(..250), value, rng.bool()),
            14 if self.model.things.len() < 200 => self.spawn_batch(rng.usize(..150), value, enabled),
            14..24 if queued => {
                self.world.run(|mut commands: Commands| commands.despawn(entity)).unwrap();
                self.model.despawn(entity);
            }
            14..24 => assert_eq!(self.world.despawn(entity).is_ok(), self.model.despawn(entity)),
            24..44 => with_kind!(kind, self.insert(entity, value, enabled, queued)),
            44..54 => with_kind!(kind, self.remove(entity, queued)),
            54..66 => with_kind!(kind, self.toggle(entity, rng.bool(), queued)),
            66..76 => self.write(entity, rng.u32(..5), value),
            76..80 => self.write_all(rng.u32(..4), value),
            80..91 if self.mix.relations => self.relate(entity, other, rng.u32(..8), value as usize),
            80..91 => self.write(entity, rng.u32(..5), value),
            91..93 => self.clone_entity(entity),
            93..95 => {
                self.world.send(Ping(value));
                self.model.unread.push(value);
            }
            95 if rng.u32(..8) == 0 => {
                self.world.clear();
                self.model.things.clone().into_keys().for_each(|entity| _ = self.model.despawn(entity));
            }
            _ => self.tick(),
        }
        if queued {
            self.sweep();
        }
    }

    fn sweep(&mut self) {
        self.world.run(|_: &mut World| {}).unwrap();
        self.model.sweep();
    }

    fn spawn(&mut self, shape: u32, value: u32) {
        let world = &mut self.world;
        let (entity, parts): (_, &[_]) = match shape {
            0 => (world.spawn(()), &[]),
            1 => (world.spawn((A(value), B(value))), &[(A::ID, true), (B::ID, true)]),
            2 => (world.spawn((Owned::make(value), Disabled(A(value)))), &[(Owned::ID, true), (A::ID, false)]),
            3 => (world.spawn((Watched(value), Sparse(value))), &[(Watched::ID, true), (Sparse::ID, true)]),
            _ => {
                let spawn = |mut commands: Commands| Result::<_>::Ok(commands.spawn((Wide(value), Marker::make(0))));
                self.model.sweep();
                (world.run(spawn).unwrap(), &[(Wide::ID, true), (Marker::ID, true)])
            }
        };
        self.born(entity, parts, value);
    }

    fn spawn_batch(&mut self, count: usize, value: u32, plain: bool) {
        let (spawned, second) = match plain {
            true => (self.world.spawn_batch((0..count).map(|_| (A(value), Owned::make(value)))), Owned::ID),
            false => (self.world.spawn_batch((0..count).map(|_| (A(value), Watched(value)))), Watched::ID),
        };
        assert_eq!(spawned.len(), count);
        spawned.into_iter().for_each(|entity| self.born(entity, &[(A::ID, true), (second, true)], value));
    }

    /// Spawns or despawns until the table of [`spawn_batch`](Self::spawn_batch) has about this many rows.
    pub fn resize(&mut self, rows: usize, value: u32, plain: bool) {
        let kinds = [A::ID, if plain { Owned::ID } else { Watched::ID }];
        let fits = |thing: &Thing| kinds.iter().all(|&kind| thing.parts[kind].is_some());
        let held: Vec<_> =
            self.model.things.iter().filter(|(_, thing)| fits(thing)).map(|(&entity, _)| entity).collect();
        for &entity in held.iter().skip(rows) {
            assert_eq!(self.world.despawn(entity).is_ok(), self.model.despawn(entity));
        }
        self.spawn_batch(rows.saturating_sub(held.len()), value, plain);
    }

    fn insert<T: Kind>(&mut self, entity: Entity, value: u32, enabled: bool, queued: bool) {
        let alive = self.model.insert(entity, T::ID, value, enabled);
        match (queued, enabled) {
            (false, true) => assert_eq!(self.world.insert(entity, T::make(value)).is_ok(), alive),
            (false, false) => assert_eq!(self.world.insert(entity, Disabled(T::make(value))).is_ok(), alive),
            (true, _) => self
                .world
                .run(|mut commands: Commands| {
                    // Of two values set in one batch, only the last is left.
                    commands.insert(entity, T::make(value + 1));
                    commands.insert(entity, T::make(value));
                    if !enabled {
                        commands.disable::<T>(entity);
                    }
                })
                .unwrap(),
        }
    }

    fn remove<T: Kind>(&mut self, entity: Entity, queued: bool) {
        let expected = self.model.remove(entity, T::ID);
        if queued {
            self.world.run(|mut commands: Commands| commands.remove::<T>(entity)).unwrap();
        } else {
            assert_eq!(self.world.remove::<T>(entity).ok().map(|removed| removed.value()), expected);
        }
    }

    fn toggle<T: Kind>(&mut self, entity: Entity, enabled: bool, in_query: bool) {
        let present = self.model.part(entity, T::ID).map(|held| held.enabled = enabled).is_some();
        if in_query {
            let set = |toggle: Toggle<T>| if enabled { toggle.enable() } else { toggle.disable() };
            let found = self.world.run(|mut toggles: Query<Toggle<T>>| toggles.get_mut(entity).map(set).is_some());
            assert_eq!(found.unwrap(), present);
        } else {
            let outcome = if enabled { self.world.enable::<T>(entity) } else { self.world.disable::<T>(entity) };
            assert_eq!(outcome.is_ok(), present);
        }
    }

    fn write(&mut self, entity: Entity, how: u32, value: u32) {
        let world = &mut self.world;
        let (kind, written) = match how {
            0 => (A::ID, world.get_mut::<A>(entity).map(|a| a.0 = value)),
            1 => (Watched::ID, world.get_mut::<Watched>(entity).map(|watched| watched.0 = value)),
            2 => (WatchedText::ID, world.get_mut(entity).map(|text| *text = WatchedText::make(value))),
            3 => (
                Owned::ID,
                world.query::<IncludeDisabled<Mut<Owned>>>().get_mut(entity).map(|mut it| it.0.value = value),
            ),
            _ => (
                SparseOwned::ID,
                world.query::<IncludeDisabled<&mut SparseOwned>>().get_mut(entity).map(|it| it.0.value = value),
            ),
        };
        assert_eq!(written, self.model.part(entity, kind).map(|held| held.value = value));
    }

    fn write_all(&mut self, how: u32, value: u32) {
        let world = &mut self.world;
        // The kind that is written, and another that must be enabled or not.
        let (kind, (other, wanted)) = match how {
            0 => (A::ID, (B::ID, false)),
            1 => (Watched::ID, (A::ID, true)),
            2 => (Sparse::ID, (Sparse::ID, true)),
            _ => (B::ID, (Sparse::ID, true)),
        };
        match how {
            0 => world.query_filtered::<&mut A, Without<B>>().chunks(|all| all.fill(A(value))),
            1 => world
                .query::<(&A, Option<&mut Watched>)>()
                .for_each(|(_, it)| it.into_iter().for_each(|it| it.0 = value)),
            2 => world.query::<&mut Sparse>().iter_mut().for_each(|sparse| sparse.0 = value),
            _ => world.query::<(&mut B, &Sparse)>().for_each(|(b, _)| b.0 = value),
        }
        for Thing { parts, .. } in self.model.things.values_mut() {
            let matches = parts[other].is_some_and(|held| held.enabled) == wanted;
            parts[kind].iter_mut().filter(|held| held.enabled && matches).for_each(|held| held.value = value);
        }
    }

    fn relate(&mut self, source: Entity, target: Entity, how: u32, place: usize) {
        let Self { world, model: Model { things, parents, likes, .. }, .. } = self;
        let alive = things.contains_key(&source) && things.contains_key(&target);
        match how {
            0..3 => {
                let cycle =
                    std::iter::successors(Some(target), |&at| plain::target(parents, at)).any(|at| at == source);
                assert_eq!(world.insert(source, ChildOf(target)).is_ok(), alive && !cycle);
                if alive && !cycle {
                    plain::link(parents, source, target);
                }
            }
            3..6 => {
                // Turning a link round makes the cycles that chance rarely would.
                let (source, target) =
                    likes.last().filter(|_| how == 5 && alive).map_or((source, target), |link| (link.1, link.0));
                assert_eq!(world.insert(source, Likes(target)).is_ok(), alive);
                if alive {
                    plain::link(likes, source, target);
                }
            }
            6 => {
                assert_eq!(world.remove::<ChildOf>(source).ok().map(|link| link.0), plain::target(parents, source));
                parents.retain(|link| link.0 != source);
            }
            _ => {
                let Some((child, parent)) = parents.pop() else { return };
                world.reorder::<ChildOf>(child, place).unwrap();
                let before = plain::sources(parents, parent).get(place).copied();
                parents.insert(
                    parents.iter().position(|link| Some(link.0) == before).unwrap_or(parents.len()),
                    (child, parent),
                );
            }
        }
    }

    fn clone_entity(&mut self, original: Entity) {
        let Some(thing) = self.model.things.get(&original).cloned() else {
            return assert!(self.world.clone_entity(original).is_err());
        };
        let copy = self.world.clone_entity(original).unwrap();
        self.born(copy, &[], 0);
        for kind in (0..KINDS).filter(|&kind| kind != Sprite::ID && kind != Cache::ID) {
            thing.parts[kind].map(|held| self.model.insert(copy, kind, held.value, held.enabled));
        }
        self.model.graphs.clone_entity(original, copy);
        for links in [&mut self.model.parents, &mut self.model.likes] {
            links.extend(plain::target(links, original).map(|target| (copy, target)));
        }
    }

    pub fn tick(&mut self) {
        self.world.insert_resource(Told::default());
        self.schedule.run(&mut self.world, 0.0).unwrap();
        let model = &mut self.model;
        model.sweep();
        let mut expected = Told {
            pings: std::mem::take(&mut model.unread),
            removals: std::mem::take(&mut model.removals),
            ..Told::default()
        };
        for (&entity, thing) in &mut model.things {
            for (kind, changed, added) in [(Watched::ID, 0, Some(1)), (WatchedText::ID, 2, None)] {
                let Some(held) = &mut thing.parts[kind] else { continue };
                let lists = [Some(changed).filter(|_| held.changed), added.filter(|_| held.added)];
                lists
                    .into_iter()
                    .flatten()
                    .filter(|_| held.enabled)
                    .for_each(|list| expected.entities[list].push(entity));
                (held.changed, held.added) = (false, false);
            }
        }
        assert_eq!(self.world.resource::<Told>(), &expected);
    }

    /// Every order that a program can observe.
    pub fn orders(&mut self) -> Vec<Vec<Entity>> {
        let mut orders = vec![self.world.entities().collect()];
        orders.push(self.world.query_filtered::<Entity, With<A>>().iter().collect());
        orders.push(self.world.query_filtered::<Entity, (With<Sparse>, Without<B>)>().iter().collect());
        orders.push(self.world.query_filtered::<Entity, Or<(With<Owned>, With<Watched>)>>().iter().collect());
        orders.extend((0..VALUES).map(|value| self.world.find(&Tile(value)).collect()));
        orders.extend(self.world.entities().map(|entity| self.world.relations::<ChildOf>().sources(entity).collect()));
        orders
    }
}
