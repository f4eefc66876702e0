//! The Mods rows. bevy has no safe way to a component that has no Rust type, so these use its unsafe one.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::hint::black_box;

use bevy_ecs::component::{ComponentCloneBehavior, ComponentDescriptor, ComponentId, StorageType};
use bevy_ecs::prelude::*;
use bevy_ecs::ptr::OwningPtr;
use bevy_ecs::world::FilteredEntityMut;
use harness::model::{self, Tally};
use harness::{Job, Roster, Trial, mods};

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::DynamicIter, "QueryBuilder", iter);
    roster.enter(Job::DynamicGet, "get_by_id", get);
}

/// A component, and the offset of one of its three `f32`s.
type Field = (ComponentId, usize);

/// Also returns the fields `pool.b` and `source.c`.
fn world(size: usize) -> (World, Vec<Entity>, [Field; 2]) {
    let mut world = World::new();
    let ids = ["pool", "source"].map(|name| {
        let (layout, clone) = (Layout::new::<[f32; 3]>(), ComponentCloneBehavior::Default);
        // SAFETY: the values are plain numbers, which need no drop and can be used on any thread.
        let descriptor = unsafe {
            ComponentDescriptor::new_with_layout(name, StorageType::Table, layout, None, true, false, clone, None)
        };
        world.register_component_with_descriptor(descriptor)
    });
    let spawn = |number| {
        let ([pool, source], mut entity) = (mods::values(number), world.spawn_empty());
        OwningPtr::make(pool, |pool| {
            // SAFETY: the ids are this world's, and each value has its component's layout.
            OwningPtr::make(source, |source| _ = unsafe { entity.insert_by_ids(&ids, [pool, source].into_iter()) });
        });
        entity.id()
    };
    let entities = (0..size).map(spawn).collect();
    (world, entities, black_box([(ids[0], 4), (ids[1], 8)]))
}

fn sum(world: &World, entities: &[Entity], (id, offset): Field) -> Tally {
    // SAFETY: the component holds an `f32` at the offset.
    let read = |entity| unsafe { *world.get_by_id(entity, id).unwrap().byte_add(offset).deref::<f32>() };
    entities.iter().fold(Tally::default(), |sum, &entity| sum.with(read(entity)))
}

fn iter(size: usize) -> Trial {
    let (mut world, entities, [to, from]) = world(size);
    let mut query = QueryBuilder::<FilteredEntityMut>::new(&mut world).mut_id(to.0).ref_id(from.0).build();
    let run = move |world: &mut World| {
        // SAFETY: each component holds an `f32` at its offset.
        query.iter_mut(world).for_each(|mut entity| unsafe {
            let amount = *entity.get_by_id(from.0).unwrap().byte_add(from.1).deref::<f32>();
            let mut pool = entity.get_mut_by_id(to.0).unwrap();
            *pool.bypass_change_detection().reborrow().byte_add(to.1).deref_mut::<f32>() += amount;
        });
    };
    Trial::new(world, run, move |world| sum(world, &entities, to).digest())
}

fn get(size: usize) -> Trial {
    let (world, entities, [field, _]) = world(size);
    let entities = model::shuffled(entities);
    let run = move |(world, tally): &mut (World, Tally)| *tally = sum(world, &entities, field);
    Trial::new((world, Tally::default()), run, |state| state.1.digest())
}
