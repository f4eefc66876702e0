//! A server that changes at random, and clients with random filters on a network that loses, repeats and reorders.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use dacapo::{Edge, Edges, Snapshot};
use fastrand::Rng;

use super::*;

const TYPES: [&str; 10] =
    ["position", "health", "stunned", "name", "grudges", "chases", "child_of", "pacts", "needs", "leader"];

/// A line for each fact, in the server's ids. `id` gives the server's id of an entity that is shown.
fn facts(world: &World, types: &[&str], id: impl Fn(Entity) -> Option<Entity>) -> BTreeSet<String> {
    fn fact<T: Component>(world: &World, entity: Entity, text: impl Fn(&T) -> Option<String>) -> Option<String> {
        Some(format!("{} {}", text(world.get(entity)?)?, world.is_enabled::<T>(entity)))
    }
    fn relation<R: Relation>(world: &World, entity: Entity, id: &impl Fn(Entity) -> Option<Entity>) -> Option<String> {
        let sources: Vec<_> = world.relations::<R>().sources(entity).filter_map(id).collect();
        Some(format!("{:?} {sources:?}", fact::<R>(world, entity, |it| Some(id(it.target())?.to_string()))))
    }
    fn edges<E: Edge + Debug>(world: &World, entity: Entity, id: &impl Fn(Entity) -> Option<Entity>) -> Option<String> {
        let sources: BTreeSet<_> = world.graph::<E>().sources(entity).filter_map(id).collect();
        let targets = fact::<Edges<E>>(world, entity, |list| {
            let shown: BTreeMap<_, _> = list.iter().filter_map(|(target, data)| Some((id(target)?, data))).collect();
            (!shown.is_empty()).then(|| format!("{shown:?}"))
        });
        Some(format!("{targets:?} {:?}", Vec::from_iter(sources)))
    }
    let mut facts = BTreeSet::new();
    for (entity, shown) in world.entities().filter_map(|entity| Some((entity, id(entity)?))) {
        facts.insert(format!("{shown} exists"));
        facts.extend(types.iter().filter_map(|&name| {
            let fact = match name {
                "position" => fact::<Position>(world, entity, |it| Some(format!("{it:?}"))),
                "health" => fact::<Health>(world, entity, |it| Some(format!("{it:?}"))),
                "stunned" => fact::<Stunned>(world, entity, |_| Some(String::new())),
                "name" => fact::<Name>(world, entity, |it| Some(it.to_string())),
                "grudges" => fact::<Grudges>(world, entity, |it| {
                    let mut grudges: Vec<_> = it.0.iter().map(|(&who, &why)| (id(who), why)).collect();
                    grudges.sort();
                    Some(format!("{grudges:?}"))
                }),
                "chases" => relation::<Chases>(world, entity, &id),
                "child_of" => relation::<ChildOf>(world, entity, &id),
                "pacts" => edges::<Pact>(world, entity, &id),
                "needs" => edges::<Needs>(world, entity, &id),
                _ => None,
            };
            Some(format!("{shown} {name} {}", fact?))
        }));
    }
    let leader = world.get_resource::<Leader>().filter(|_| types.contains(&"leader"));
    facts.extend(leader.map(|leader| format!("leader {:?}", id(leader.0))));
    facts
}

fn edit(world: &mut World, rng: &mut Rng, known: &mut Vec<Entity>) {
    // Half of the picks are among a few entities, so that they gather many sources.
    let alive: Vec<_> = world.entities().collect();
    let mut pick = || match rng.u8(..10) {
        0 => rng.choice(&*known).copied(),
        1..5 => rng.choice(&alive).copied(),
        _ => rng.choice(&alive[..alive.len().min(6)]).copied(),
    };
    let [one, other, third] = [(); 3].map(|()| pick().unwrap_or(Entity::PLACEHOLDER));
    let position = Position { x: rng.choice([0.0, -0.0, 1.0, f32::NAN]).unwrap(), y: rng.u8(..3).into() };
    macro_rules! any_type {
        ($method:ident) => {
            match rng.u8(..8) {
                0 => drop(world.$method::<Position>(one)),
                1 => drop(world.$method::<Health>(one)),
                2 => drop(world.$method::<Stunned>(one)),
                3 => drop(world.$method::<Name>(one)),
                4 => drop(world.$method::<Grudges>(one)),
                5 => drop(world.$method::<Chases>(one)),
                6 => drop(world.$method::<Edges<Pact>>(one)),
                _ => drop(world.$method::<ChildOf>(one)),
            }
        };
    }
    match rng.u8(..30) {
        24..27 => _ = world.link(one, other, Pact(rng.u8(..3))),
        27 => _ = world.unlink::<Pact>(one, other),
        28 => _ = world.insert(one, Edges::from([(other, Pact(0)), (third, Pact(1))])),
        29 if rng.bool() => _ = world.link(one, other, Needs),
        0 => known.push(world.spawn(())),
        1 | 2 => known.push(world.spawn((position, Health(3)))),
        3 => _ = world.despawn(one),
        4 => _ = world.insert(one, position),
        5 => _ = world.insert(one, (Health(rng.u32(..3)), Disabled(Stunned))),
        6 => _ = world.insert(one, (Stunned, Name::new(rng.alphabetic().to_string()))),
        7 => _ = world.insert(one, Grudges([(other, 1), (third, 2)].into())),
        8 | 9 => _ = world.insert(one, Chases(other)),
        10..13 => _ = world.insert(one, ChildOf(other)),
        13 => _ = world.reorder::<ChildOf>(one, rng.usize(..3)),
        14 => _ = world.reorder::<Chases>(one, rng.usize(..3)),
        15 | 16 => any_type!(remove),
        17 => any_type!(disable),
        18 => any_type!(enable),
        19 => _ = world.insert_resource(Leader(one)),
        20 if rng.bool() => _ = world.remove_resource::<Leader>(),
        21 => world.query::<&mut Health>().for_each(|health| health.0 += u32::from(rng.u8(..20) == 0)),
        _ => world.get_mut::<Position>(one).into_iter().for_each(|it| *it = position),
    }
}

struct Client {
    types: Vec<&'static str>,
    /// The indices that it does not see.
    hidden: BTreeSet<u32>,
    /// Out of 100.
    loss: u8,
    sender: DeltaSender,
    /// Each with the facts that it should leave behind.
    deltas: Vec<(Vec<u8>, BTreeSet<String>)>,
    receipts: Vec<u64>,
    world: World,
    replica: Replica,
}

impl Client {
    fn join(registry: &Registry, rng: &mut Rng) -> Self {
        let types: Vec<_> = TYPES.into_iter().filter(|_| rng.u8(..5) > 0).collect();
        let sender = DeltaSender::only(registry, &types).unwrap();
        let (hidden, deltas, receipts, world, replica) = Default::default();
        Self { types, hidden, loss: rng.u8(..70), sender, deltas, receipts, world, replica }
    }

    fn send(&mut self, server: &World, now: &Snapshot, rng: &mut Rng) {
        for bound in [8, 100, 100, 100].into_iter().take(rng.usize(..5)) {
            let index = rng.u32(..bound);
            _ = self.hidden.remove(&index) || self.hidden.insert(index);
        }
        if rng.u8(..25) == 0 {
            self.hidden.clear();
        }
        let shown = |entity: &Entity| server.contains(*entity) && !self.hidden.contains(&entity.index());
        let delta = match self.hidden.is_empty() {
            true => self.sender.delta(server, now),
            false => self.sender.delta_of(server, now, server.entities().filter(shown)),
        };
        if rng.u8(..100) >= self.loss {
            self.deltas.push((delta.unwrap(), facts(server, &self.types, |entity| Some(entity).filter(shown))));
        }
    }

    /// Returns how many deltas were applied.
    fn receive(&mut self, registry: &Registry, rng: &mut Rng) -> usize {
        let mut applied = 0;
        while !self.deltas.is_empty() && rng.u8(..3) > 0 {
            let at = rng.usize(..self.deltas.len());
            let (delta, expected) = if rng.u8(..8) == 0 { self.deltas[at].clone() } else { self.deltas.remove(at) };
            if self.replica.apply(registry, &mut self.world, &delta).unwrap() {
                let found = facts(&self.world, &TYPES, |local| self.replica.remote(local));
                // A relation that is not sent shows as one that nobody has.
                let blank = |fact: &&String| fact.ends_with(" None []");
                let wrong: Vec<_> = found.symmetric_difference(&expected).filter(|fact| !blank(fact)).collect();
                assert!(wrong.is_empty(), "{wrong:#?}");
                assert_eq!(self.world.len(), expected.iter().filter(|fact| fact.ends_with("exists")).count());
                applied += 1;
            }
            self.receipts.extend((rng.u8(..100) >= self.loss).then(|| self.replica.receipt()));
        }
        while !self.receipts.is_empty() && rng.bool() {
            self.sender.acknowledge(self.receipts.remove(rng.usize(..self.receipts.len())));
        }
        applied
    }
}

#[test]
fn with_random_filters_late_joiners_and_lost_deltas_each_client_equals_the_filtered_server() {
    let seeds = std::env::var("DACAPO_SEEDS").map_or(12, |seeds| seeds.parse().unwrap());
    let (registry, mut applied) = (registry(), 0);
    for seed in 0..seeds {
        println!("seed {seed}");
        let (rng, mut server, mut clients, mut past) = (&mut Rng::with_seed(seed), World::new(), vec![], vec![]);
        let mut known = server.spawn_batch((0..rng.choice([0, 5, 70]).unwrap()).map(|_| Position { x: 0.0, y: 0.0 }));
        for tick in 0..100 {
            (0..rng.u8(..12)).for_each(|_| edit(&mut server, rng, &mut known));
            match rng.u8(..60) {
                0 | 1 if !past.is_empty() => server.restore(rng.choice(&past).unwrap()).unwrap(),
                2 => (server, past) = (server.fork().unwrap(), Vec::new()),
                _ => Schedule::new().run(&mut server, 0.1).unwrap(),
            }
            let now = past.push_mut(server.snapshot().unwrap());
            clients.extend((tick % 35 == 0).then(|| Client::join(&registry, rng)));
            for client in &mut clients {
                client.send(&server, now, rng);
                applied += client.receive(&registry, rng);
            }
        }
    }
    assert!(applied as u64 > 50 * seeds, "only {applied} deltas were applied");
}
