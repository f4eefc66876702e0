//! flecs, through its Rust binding: cached queries, bulk spawns, and its own toggles, prefabs and hierarchies.
//! The binding's run-time borrow checks and automatic registration are switched off.

use flecs_ecs::prelude::*;
use harness::model::{self, FEW_BODIES, NUDGE, Node, Tally, Vec3};
use harness::{Job, Roster, Trial};

harness::components!(#[derive(Component)]);

#[derive(Component)]
struct SparseExtra(f32);

pub fn roster() -> Roster {
    let mut roster = Roster::foreign("flecs");
    roster.enter(Job::Iter, "each", |size| moving(bodies(world(), size).0, digest_bodies));
    roster.enter(Job::Scalar, "each", scalar);
    roster.enter(Job::IterDisabled, "remove", |size| iter_disabled(size, false));
    roster.enter(Job::IterDisabled, "CanToggle", |size| iter_disabled(size, true));
    roster.enter(Job::Fragmented, "each", fragmented);
    roster.enter(Job::SpawnBatch, "entity_bulk", |size| Trial::making(move || bodies(world(), size).0, digest_bodies));
    roster.enter(Job::SpawnDespawn, "set, destruct", spawn_despawn);
    roster.enter(Job::AddRemove, "set, remove", add_remove);
    roster.enter(Job::AddRemoveSparse, "DontFragment", add_remove_sparse);
    roster.enter(Job::Toggle, "CanToggle", toggle);
    roster.enter(Job::Get, "get", get);
    roster.enter(Job::GetMut, "get", get_mut);
    roster.enter(Job::TinySystems, "progress", tiny_systems);
    roster.enter(Job::TreeWalk, "cascade", tree_walk);
    roster.enter(Job::TreeChurn, "child_of", tree_churn);
    roster
}

type Bodies = (World, Vec<Entity>);

fn world() -> World {
    let world = World::new();
    world.component::<Transform>();
    world.component::<Position>();
    world.component::<Rotation>();
    world.component::<Velocity>();
    world.component::<Amount>();
    world.component::<Gain>();
    world.component::<Extra>();
    world.component::<Offset>();
    world.component::<Place>();
    world
}

fn bodies(world: World, size: usize) -> Bodies {
    let (t, p, r, v): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = (0..size).map(body).collect();
    let entities = world.entity_bulk(size as u32).set(&t).set(&p).set(&r).set(&v).build();
    (world, entities)
}

/// The digest of what a closure makes of each match of a query.
macro_rules! digest {
    ($world:expr, $query:ty, $digest:expr) => {{
        let mut digests = Vec::new();
        $world.new_query::<$query>().each(|item| digests.push($digest(item)));
        digests.into_iter().sum::<u64>()
    }};
}

fn digest_bodies(world: &mut World) -> u64 {
    digest!(world, (&Transform, &Position, &Rotation, &Velocity), digest_body)
}

fn digest_amounts(world: &mut World) -> u64 {
    digest!(world, &Amount, |amount: &Amount| model::Digest::of(amount.0))
}

/// The query comes first, so that it is dropped before its world.
fn querying<Q: 'static>(query: Q, world: World, run: impl Fn(&Q) + 'static, digest: fn(&mut World) -> u64) -> Trial {
    Trial::new((query, world), move |state| run(&state.0), move |state| digest(&mut state.1))
}

fn moving(world: World, digest: fn(&mut World) -> u64) -> Trial {
    let query = world.query::<(&mut Position, &Velocity)>().set_cached().build();
    querying(query, world, |query| query.each(|(position, velocity)| position.0 += velocity.0), digest)
}

fn scalar(size: usize) -> Trial {
    let world = world();
    (0..size).map(scalars).for_each(|(amount, gain)| _ = world.entity().set(amount).set(gain));
    let query = world.query::<(&mut Amount, &Gain)>().set_cached().build();
    querying(query, world, |query| query.each(|(a, gain)| a.0 = model::blend(a.0, gain.0)), digest_amounts)
}

fn iter_disabled(size: usize, toggled: bool) -> Trial {
    let world = world();
    if toggled {
        world.component::<Velocity>().add_trait::<flecs::CanToggle>();
    }
    let (world, entities) = bodies(world, size);
    for entity in model::one_in_a_hundred(&entities) {
        let entity = world.entity_from_id(entity);
        _ = if toggled { entity.disable(Velocity::id()) } else { entity.remove(Velocity::id()) };
    }
    moving(world, |world| digest!(world, &Position, |position: &Position| model::Digest::of(position.0)))
}

fn fragmented(size: usize) -> Trial {
    let world = world();
    for _ in 0..model::KINDS {
        let kind = world.entity();
        (0..size).for_each(|_| _ = world.entity().add(kind).set(Amount(1.0)));
    }
    let query = world.query::<&mut Amount>().set_cached().build();
    querying(query, world, |query| query.each(|amount| amount.0 *= 2.0), digest_amounts)
}

fn spawn_despawn(size: usize) -> Trial {
    Trial::there_and_back(
        (world(), Vec::new()),
        move |(world, entities)| {
            entities.extend((0..size).map(body).map(|(t, p, r, v)| world.entity().set(t).set(p).set(r).set(v).id()));
        },
        |(world, entities)| entities.drain(..).for_each(|entity| world.entity_from_id(entity).destruct()),
        |(world, _)| digest_bodies(world),
    )
}

#[inline]
fn each((world, entities): &mut Bodies, mut visit: impl FnMut(EntityView)) {
    entities.iter().for_each(|&entity| visit(world.entity_from_id(entity)));
}

fn digest_extras((world, _): &mut Bodies) -> u64 {
    digest!(world, (&Position, &Extra), |(p, extra): (&Position, &Extra)| model::Digest::of((p.0, extra.0)))
}

fn add_remove(size: usize) -> Trial {
    Trial::there_and_back(
        bodies(world(), size),
        |state| each(state, |entity| _ = entity.set(Extra(1.0))),
        |state| each(state, |entity| _ = entity.remove(Extra::id())),
        digest_extras,
    )
}

fn add_remove_sparse(size: usize) -> Trial {
    let world = world();
    world.component::<SparseExtra>().add_trait::<flecs::DontFragment>();
    Trial::there_and_back(
        bodies(world, size),
        |state| each(state, |entity| _ = entity.set(SparseExtra(1.0))),
        |state| each(state, |entity| _ = entity.remove(SparseExtra::id())),
        |state| {
            let mut values = Vec::new();
            each(state, |entity| {
                _ = entity.try_get::<(&Position, &SparseExtra)>(|(p, extra)| values.push((p.0, extra.0)))
            });
            model::digest(values)
        },
    )
}

fn toggle(size: usize) -> Trial {
    let world = world();
    world.component::<Extra>().add_trait::<flecs::CanToggle>();
    let mut state = bodies(world, size);
    each(&mut state, |entity| _ = entity.set(Extra(1.0)));
    Trial::there_and_back(
        state,
        |state| each(state, |entity| _ = entity.disable(Extra::id())),
        |state| each(state, |entity| _ = entity.enable(Extra::id())),
        digest_extras,
    )
}

fn shuffled_bodies(size: usize) -> Bodies {
    let (world, entities) = bodies(world(), size);
    (world, model::shuffled(entities))
}

fn get(size: usize) -> Trial {
    let run = |(state, tally): &mut (Bodies, Tally)| {
        let mut sum = Tally::default();
        each(state, |entity| entity.get::<&Position>(|position| sum = sum.with(position.0.x)));
        *tally = sum;
    };
    Trial::new((shuffled_bodies(size), Tally::default()), run, |state| state.1.digest())
}

fn get_mut(size: usize) -> Trial {
    let run = |state: &mut Bodies| each(state, |entity| entity.get::<&mut Position>(|position| position.0 += NUDGE));
    Trial::new(shuffled_bodies(size), run, |state| digest_bodies(&mut state.0))
}

fn tiny_systems(count: usize) -> Trial {
    let world = bodies(world(), FEW_BODIES).0;
    for _ in 0..count {
        world.system::<(&mut Position, &Velocity)>().each(|(position, velocity)| position.0 += velocity.0);
    }
    Trial::new(world, |world| _ = world.progress_time(1.0 / 60.0), digest_bodies)
}

fn plant(world: &World, nodes: &[Node], entities: &mut Vec<Entity>) {
    entities.clear();
    for node in nodes {
        // The parent comes last, so that the entity passes through no tables that exist only for it.
        let entity = world.entity().set(Offset(node.offset)).set(Place(Vec3::ZERO));
        entities.push(node.parent.map_or(entity, |parent| entity.child_of(entities[parent])).id());
    }
}

type Cascade = Query<(&'static Offset, Option<&'static Place>, &'static mut Place)>;

fn cascade(world: &World) -> Cascade {
    world.query::<(&Offset, Option<&Place>, &mut Place)>().term_at(1).parent().cascade().set_cached().build()
}

fn propagate(query: &Cascade) {
    query.each(|(offset, parent, place)| place.0 = parent.map_or(offset.0, |parent| parent.0 + offset.0));
}

fn digest_places(world: &mut World) -> u64 {
    digest!(world, &Place, |place: &Place| model::Digest::of(place.0))
}

fn tree_walk(size: usize) -> Trial {
    let world = world();
    plant(&world, &model::forest(size), &mut Vec::new());
    querying(cascade(&world), world, propagate, digest_places)
}

fn tree_churn(size: usize) -> Trial {
    let nodes = model::forest(size);
    Trial::there_and_back(
        (world(), model::roots(&nodes), nodes, Vec::new()),
        |(world, _, nodes, entities)| plant(world, nodes, entities),
        |(world, roots, _, entities)| roots.iter().for_each(|&root| world.entity_from_id(entities[root]).destruct()),
        |(world, ..)| {
            propagate(&cascade(world));
            digest_places(world)
        },
    )
}
