//! Rollback as bevy games do it: a record clones every component, and a restore writes them back.
//!
//! An entity that was despawned since comes back under a new `Entity`, so the restored components are mapped.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use harness::rewind::Ring;

use crate::parts::*;

/// The last few ticks of a world.
pub struct History {
    everyone: QueryState<Entity, With<Rollback>>,
    frames: Ring<Frame>,
    columns: Vec<Box<dyn Column>>,
}

/// Which entities there were in a tick, and the resources.
struct Frame {
    entities: Vec<Entity>,
    resources: (Tick, Dice, Tally),
}

impl History {
    pub fn new(world: &mut World) -> Self {
        macro_rules! columns {
            ($($part:ty),+) => { vec![$(Box::new(Copies::<$part>::new(world, restore_in_place)) as Box<dyn Column>),+] };
        }
        let mut columns = columns![
            Id, Pos, Vel, Facing, Legs, Team, Health, Armor, Thorns, Volatile, Weapon, Target, Boost, Buff, Deposit,
            Inventory, Gatherer, Squad, Sheltered, Inside, Pact
        ];
        // A relationship cannot be written in place, and a living unit never changes squads.
        columns.push(Box::new(Copies::<InSquad>::new(world, |_, _, _| {})));
        Self { everyone: world.query_filtered(), frames: Ring::default(), columns }
    }

    pub fn record(&mut self, world: &mut World) {
        self.frames.record(|spare| {
            let mut entities = spare.map(|frame| frame.entities).unwrap_or_default();
            entities.clear();
            self.everyone.contiguous_iter(world).unwrap().for_each(|table| entities.extend_from_slice(table));
            let resources =
                (world.resource::<Tick>().clone(), world.resource::<Dice>().clone(), world.resource::<Tally>().clone());
            Frame { entities, resources }
        });
        self.columns.iter_mut().for_each(|column| column.record(world));
    }

    pub fn go_back(&mut self, world: &mut World, ticks: usize) {
        let Frame { entities, resources: (tick, dice, tally) } = self.frames.go_back(ticks);
        let kept = EntityHashSet::from_iter(entities.iter().copied());
        let younger = Vec::from_iter(self.everyone.iter(world).filter(|entity| !kept.contains(entity)));
        younger.into_iter().for_each(|entity| _ = world.despawn(entity));
        let mut reborn = EntityHashMap::default();
        for &entity in entities {
            if world.get_entity(entity).is_err() {
                reborn.insert(entity, world.spawn(Rollback).id());
            }
        }
        self.columns.iter_mut().for_each(|column| column.go_back(world, ticks, &mut reborn));
        world.insert_resource(tick.clone());
        world.insert_resource(dice.clone());
        world.insert_resource(tally.clone());
    }
}

/// The records of one component.
trait Column {
    fn record(&mut self, world: &World);
    fn go_back(&mut self, world: &mut World, ticks: usize, reborn: &mut EntityHashMap<Entity>);
}

/// The entities that had a component in a tick, and their values.
type Rows<C> = (Vec<Entity>, Vec<C>);
/// Writes recorded values to the entities that are still there.
type Restore<C> = fn(&mut World, &Rows<C>, &mut EntityHashMap<Entity>);

struct Copies<C: Component> {
    holders: QueryState<(Entity, &'static C)>,
    ticks: Ring<Rows<C>>,
    restore: Restore<C>,
}

impl<C: Component> Copies<C> {
    fn new(world: &mut World, restore: Restore<C>) -> Self {
        Self { holders: world.query(), ticks: Ring::default(), restore }
    }
}

impl<C: Component + Clone> Column for Copies<C> {
    fn record(&mut self, world: &World) {
        self.ticks.record(|spare| {
            let (mut entities, mut values) = spare.unwrap_or_default();
            entities.clear();
            values.clear();
            for (table_entities, table_values) in self.holders.contiguous_iter(world).unwrap() {
                entities.extend_from_slice(table_entities);
                values.extend_from_slice(table_values);
            }
            (entities, values)
        });
    }

    fn go_back(&mut self, world: &mut World, ticks: usize, reborn: &mut EntityHashMap<Entity>) {
        let rows = self.ticks.go_back(ticks);
        (self.restore)(world, rows, reborn);
        let mut missing = Vec::new();
        for (entity, value) in rows.0.iter().zip(&rows.1) {
            if let Some(&entity) = reborn.get(entity) {
                let mut value = value.clone();
                C::map_entities(&mut value, reborn);
                missing.push((entity, value));
            }
        }
        world.insert_batch(missing);
    }
}

fn restore_in_place<C>(world: &mut World, (entities, values): &Rows<C>, reborn: &mut EntityHashMap<Entity>)
where
    C: Component<Mutability = bevy_ecs::component::Mutable> + Clone + PartialEq,
{
    let mut holders = world.query::<&mut C>();
    let mut holders = holders.query_mut(world);
    for (&entity, value) in entities.iter().zip(values) {
        let Ok(mut now) = holders.get_mut(entity) else { continue };
        let now = now.bypass_change_detection();
        // Comparing an inventory is cheaper than cloning it.
        if now != value {
            now.clone_from(value);
        }
        C::map_entities(now, reborn);
    }
}
