//! The Game rows, and the world that they share.

mod edits;
mod loops;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::world::DeferredWorld;
use harness::game::{self, Shape};
use harness::model::{self, Digest, VELOCITY};
use harness::{Job, for_each_part};

use super::*;

#[derive(Component)]
struct Frozen;

#[derive(Component)]
#[relationship(relationship_target = TargetedBy)]
struct Targets(Entity);

/// Sparse, so that an entity does not change tables as it gains its first hunter or loses its last.
#[derive(Component)]
#[component(storage = "SparseSet")]
#[relationship_target(relationship = Targets)]
struct TargetedBy(Vec<Entity>);

// The types that no row uses. Those that few entities have are sparse, as dacapo's are, so that they split no table.

#[derive(Component)]
#[component(on_add = count_door::<1>, on_remove = count_door::<{ -1 }>)]
struct Door;

#[derive(Resource)]
struct Doors(i32);

fn count_door<const CHANGE: i32>(mut world: DeferredWorld, _: HookContext) {
    world.resource_mut::<Doors>().0 += CHANGE;
}

#[derive(Component)]
struct Wear(#[expect(dead_code)] f32);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Label(#[expect(dead_code)] Name);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Burning;

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Selected;

#[derive(Component)]
#[component(storage = "SparseSet")]
#[relationship(relationship_target = Owns)]
struct OwnedBy(Entity);

#[derive(Component)]
#[relationship_target(relationship = OwnedBy)]
struct Owns(Vec<Entity>);

pub fn enter(roster: &mut Roster) {
    loops::enter(roster);
    edits::enter(roster);
}

/// The world of a plan, and its entities by number.
fn build(plan: &[Shape]) -> (World, Vec<Entity>) {
    let mut world = World::new();
    world.insert_resource(Doors(0));
    let mut entities = Vec::new();
    for (number, shape) in plan.iter().enumerate() {
        let common = (Number(number as u32), Position(model::position(number)), Amount(game::amount(number)));
        let mut entity = if shape.scenery {
            world.spawn((common, Door, Wear(0.0)))
        } else {
            world.spawn((common, Velocity(VELOCITY)))
        };
        for_each_part!(shape, |part| entity.insert(part));
        entities.push(entity.id());
    }
    let some = |percent| game::sample(plan.len(), percent).into_iter().map(|number| entities[number]);
    world.insert_batch(some(1).map(|entity| (entity, Label(Name::new(format!("thing{entity}"))))));
    world.insert_batch(some(2).map(|entity| (entity, Selected)));
    world.insert_batch(some(4).map(|entity| (entity, Burning)));
    let owner = world.spawn(Label(Name::new("player"))).id();
    some(5).for_each(|entity| _ = world.entity_mut(entity).insert(OwnedBy(owner)));
    (world, entities)
}

fn game_world(size: usize) -> (World, Vec<Entity>) {
    build(&game::world(size))
}

/// A game's world in which each mover has a link to its target.
fn linked<C: Component>(size: usize, link: fn(Entity) -> C) -> (World, Vec<Entity>) {
    let plan = game::world(size);
    let (mut world, entities) = build(&plan);
    for mover in game::movers(&plan) {
        world.entity_mut(entities[mover]).insert(link(entities[game::target(mover, false, size)]));
    }
    (world, entities)
}

fn schedule_of<M>(system: impl IntoSystem<(), (), M>) -> Schedule {
    let mut schedule = one_thread();
    schedule.add_systems(system);
    schedule
}

fn digest_positions(world: &mut World) -> u64 {
    world.query::<(&Position, &Amount)>().iter(world).map(|(position, amount)| Digest::of((position.0, amount.0))).sum()
}
