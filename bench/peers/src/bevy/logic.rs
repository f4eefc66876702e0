//! The Logic rows.

use bevy_ecs::system::RunSystemOnce;
use harness::Job;
use harness::model::{self, FEW_BODIES, FEW_WRITES, NUDGE, Node, Picker, Tally, Vec3};

use super::*;

/// What reader `N` has seen.
#[derive(Resource, Default)]
struct Seen<const N: usize>(Tally);

#[derive(Message)]
struct Hit(f32);

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::TinySystems, "one thread", |count| tiny_systems(count, one_thread()));
    roster.enter(Job::TinySystems, "all threads", |count| tiny_systems(count, all_threads()));
    roster.enter(Job::ParallelSystems, "all threads", parallel_systems);
    roster.enter(Job::ChangedFew, "Changed", changed_few);
    roster.enter(Job::ChangedAll, "Changed", changed_all);
    roster.enter(Job::Events, "messages, one thread", events);
    roster.enter(Job::TreeWalk, "Children", tree_walk);
    roster.enter(Job::TreeChurn, "ChildOf", tree_churn);
}

fn tiny_systems(count: usize, mut schedule: Schedule) -> Trial {
    for _ in 0..count {
        schedule.add_systems(movement);
    }
    ticking(bodies(FEW_BODIES).0, schedule, digest_bodies)
}

fn parallel_systems(size: usize) -> Trial {
    macro_rules! invert {
        ($matrix:ty) => {
            |mut query: Query<&mut $matrix>| {
                for mut matrices in query.contiguous_iter_mut().unwrap() {
                    matrices.bypass_change_detection().iter_mut().for_each(|it| it.0 = it.0.inverse());
                }
            }
        };
    }
    let (mut world, mut schedule) = (World::new(), all_threads());
    world.spawn_batch((0..size).map(|_| matrices()));
    schedule.add_systems((invert!(MatrixA), invert!(MatrixB), invert!(MatrixC), invert!(MatrixD)));
    ticking(world, schedule, |world| {
        world.query::<(&MatrixA, &MatrixB, &MatrixC, &MatrixD)>().iter(world).map(digest_matrices).sum()
    })
}

/// Runs `writer`, and then a system that visits what it changed.
fn watching<M>(mut world: World, writer: impl IntoSystem<(), (), M>) -> Trial {
    fn visit(changed: Query<&Position, Changed<Position>>, mut seen: ResMut<Seen<0>>) {
        seen.0 = changed.iter().fold(Tally::default(), |tally, position| tally.with(position.0.x));
    }
    let mut schedule = one_thread();
    world.init_resource::<Seen<0>>();
    schedule.add_systems((writer, visit).chain());
    ticking(world, schedule, |world| world.resource::<Seen<0>>().0.digest())
}

fn changed_few(size: usize) -> Trial {
    let (world, entities) = bodies(size);
    let mut picker = Picker::new(entities);
    watching(world, move |mut positions: Query<&mut Position>| {
        picker.pick(FEW_WRITES).for_each(|entity| positions.get_mut(entity).unwrap().0 += NUDGE);
    })
}

fn changed_all(size: usize) -> Trial {
    watching(bodies(size).0, |mut movers: Query<(&mut Position, &Velocity)>| {
        for (mut positions, velocities) in movers.contiguous_iter_mut().unwrap() {
            positions.iter_mut().zip(velocities).for_each(|(position, velocity)| position.0 += velocity.0);
        }
    })
}

fn events(size: usize) -> Trial {
    fn read<const N: usize>(mut hits: MessageReader<Hit>, mut seen: ResMut<Seen<N>>) {
        seen.0 = hits.read().fold(seen.0, |tally, hit| tally.with(hit.0));
    }
    let send = move |mut hits: MessageWriter<Hit>| (0..size as u32).for_each(|at| _ = hits.write(Hit(at as f32)));
    let update = |mut hits: ResMut<Messages<Hit>>| hits.update();
    let (mut world, mut schedule) = (World::new(), one_thread());
    world.init_resource::<Messages<Hit>>();
    world.init_resource::<Seen<0>>();
    world.init_resource::<Seen<1>>();
    schedule.add_systems((update, send, read::<0>, read::<1>).chain());
    ticking(world, schedule, |world| world.resource::<Seen<0>>().0.digest() + world.resource::<Seen<1>>().0.digest())
}

fn plant(world: &mut World, nodes: &[Node], entities: &mut Vec<Entity>) {
    entities.clear();
    for node in nodes {
        let parts = (Offset(node.offset), Place(Vec3::ZERO));
        entities.push(match node.parent {
            Some(parent) => world.spawn((parts, ChildOf(entities[parent]))).id(),
            None => world.spawn(parts).id(),
        });
    }
}

fn propagate(
    roots: Query<Entity, (With<Offset>, Without<ChildOf>)>,
    children: Query<&Children>,
    mut nodes: Query<(&Offset, &mut Place)>,
) {
    fn visit(entity: Entity, above: Vec3, children: &Query<&Children>, nodes: &mut Query<(&Offset, &mut Place)>) {
        let (offset, mut place) = nodes.get_mut(entity).unwrap();
        let here = above + offset.0;
        place.bypass_change_detection().0 = here;
        if let Ok(below) = children.get(entity) {
            below.iter().for_each(|child| visit(child, here, children, nodes));
        }
    }
    roots.iter().for_each(|root| visit(root, Vec3::ZERO, &children, &mut nodes));
}

fn digest_places(world: &mut World) -> u64 {
    model::digest(world.query::<&Place>().iter(world).map(|place| place.0))
}

fn tree_walk(size: usize) -> Trial {
    let (mut world, mut schedule) = (World::new(), one_thread());
    plant(&mut world, &model::forest(size), &mut Vec::new());
    schedule.add_systems(propagate);
    ticking(world, schedule, digest_places)
}

fn tree_churn(size: usize) -> Trial {
    let nodes = model::forest(size);
    Trial::there_and_back(
        (World::new(), model::roots(&nodes), nodes, Vec::new()),
        |(world, _, nodes, entities)| plant(world, nodes, entities),
        |(world, roots, _, entities)| {
            roots.iter().for_each(|&root| assert!(world.despawn(entities[root])));
            world.clear_trackers();
        },
        |(world, ..)| {
            world.run_system_once(propagate).unwrap();
            digest_places(world)
        },
    )
}
