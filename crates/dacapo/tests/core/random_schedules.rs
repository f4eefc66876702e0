//! Random schedules give one world on any number of threads, after a rewind, and beside a busy view.

use std::fmt::Debug;

use dacapo::prelude::*;
use dacapo::{System, Threading};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::support::{Sprite, with_threads};

const TICKS: u64 = 6;

trait Number: Component + Copy + Debug {
    fn get(self) -> u32;
    fn of(value: u32) -> Self;
}

macro_rules! numbers {
    ($($name:ident $(($($word:ident),*))?),*) => {$(
        #[derive(Component, Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
        $(#[component($($word),*)])?
        struct $name(u32);

        impl Number for $name {
            fn get(self) -> u32 {
                self.0
            }

            fn of(value: u32) -> Self {
                Self(value)
            }
        }
    )*};
}

numbers!(Plain, Loose(sparse), Watched(tracked), Gate);

#[derive(Resource, Clone, Debug, Serialize, Deserialize)]
struct Tally<const N: usize>(u32);

#[derive(Event, Clone, Debug, Serialize, Deserialize)]
struct Note(u32);

/// Depends on the order of its arguments, so that any reordering shows.
fn mix(one: u32, other: u32) -> u32 {
    (one ^ other).wrapping_mul(0x9E37_79B1).rotate_left(13).wrapping_add(other)
}

/// A hash of a save, which is how a `&World` can see read positions and what has run once.
#[cfg(feature = "serde")]
fn digest(world: &World) -> u32 {
    let mut registry = Registry::new();
    registry.component::<Plain>("plain").component::<Loose>("loose").component::<Watched>("watched");
    registry.component::<Gate>("gate").event::<Note>("note");
    registry.resource::<Tally<0>>("tally0").resource::<Tally<1>>("tally1").resource::<Tally<2>>("tally2");
    // A save ends with a hash of its contents.
    u32::from_le_bytes(*registry.save_bytes(world).unwrap().last_chunk().unwrap())
}

#[cfg(not(feature = "serde"))]
fn digest(world: &World) -> u32 {
    world.events::<Note>().map(|(_, note)| note.0).fold(world.len() as u32, mix)
}

/// A system that borrows nothing mutably, so that only what is written when it returns can keep others apart.
fn onlooker(rng: &mut Rng) -> System {
    match rng.u32(..7) {
        0 => (|mut notes: EventReader<Note>| _ = notes.read()).into_system(),
        1 => (|mut removed: EventReader<Removed<Watched>>| _ = removed.read()).into_system(),
        2 => (|_: Query<(), Changed<Watched>>| {}).into_system(),
        3 => (|| {}).once(),
        4 => (|mut notes: EventWriter<Note>| notes.send(Note(1))).run_if(|world: &World| digest(world) & 1 == 0),
        _ => (|world: &World, mut notes: EventWriter<Note>| notes.send(Note(digest(world)))).into_system(),
    }
}

fn system_on<T: Number, const N: usize>(rng: &mut Rng) -> System {
    let salt = rng.u32(..);
    let rare = move |value: u32| mix(value, salt).is_multiple_of(61);
    let stir = move |it: &mut T, by: u32| *it = T::of(mix(it.get(), by));
    match rng.u32(..12) {
        0 => (move |mut all: Query<&mut T>, tally: Res<Tally<N>>| all.for_each(|it| stir(it, tally.0))).into_system(),
        1 => (move |mut all: Query<&mut T, With<Gate>>| all.par_for_each(|it| stir(it, salt))).into_system(),
        2 => (move |mut all: Query<Mut<T>, Without<Gate>>| {
            all.par_for_each(|mut it| _ = rare(it.get()).then(|| stir(&mut it, salt)))
        })
        .into_system(),
        3 => (|all: Query<&T>, mut tally: ResMut<Tally<N>>| tally.0 = all.iter().map(|it| it.get()).fold(tally.0, mix))
            .into_system(),
        4 => (move |mut all: Query<&T>, mut notes: EventWriter<Note>| {
            all.par_for_each_with(&mut notes, |it, notes| notes.extend(rare(it.get()).then(|| Note(it.get()))));
        })
        .into_system(),
        5 => (|mut notes: EventReader<Note>, mut tally: ResMut<Tally<N>>| {
            tally.0 = notes.read().map(|note| note.0).fold(tally.0, mix)
        })
        .into_system(),
        6 | 7 => (|changed: Query<Entity, Or<(Changed<Watched>, Added<Watched>)>>,
                   mut removed: EventReader<Removed<Watched>>,
                   mut tally: ResMut<Tally<N>>| {
            tally.0 = changed.iter().chain(removed.read().map(Removed::entity)).map(Entity::index).fold(tally.0, mix);
        })
        .into_system(),
        8 => (move |mut all: Query<(Entity, &T)>, mut commands: Commands| {
            all.par_for_each_with(&mut commands, |(entity, it), commands| match mix(it.get(), salt) % 200 {
                0 => commands.despawn(entity),
                1 => commands.spawn((Plain(salt), Watched(it.get()), ChildOf(entity))),
                2 => commands.insert(entity, (Loose(salt), Gate(salt))),
                3 => commands.remove::<T>(entity),
                _ => {}
            });
        })
        .into_system(),
        9 => (move |mut all: Query<(&T, Toggle<Gate>)>| {
            all.par_for_each(|(it, gate)| {
                _ = rare(it.get()).then(|| if gate.is_enabled() { gate.disable() } else { gate.enable() })
            });
        })
        .into_system(),
        10 => (|input: Input<u32>, world: &World, mut notes: EventWriter<Note>| {
            notes.send(Note(
                world
                    .query_ref::<&T, ()>()
                    .iter()
                    .take(50)
                    .map(|it| it.get())
                    .fold(input.get(0).copied().unwrap(), mix),
            ));
        })
        .into_system(),
        _ => (move |world: &mut World| _ = world.spawn(T::of(world.resource::<Tally<N>>().0))).into_system(),
    }
}

fn systems(seed: u64) -> Vec<System> {
    let mut rng = Rng::with_seed(seed);
    let makers = [system_on::<Plain, 0>, system_on::<Loose, 1>, system_on::<Watched, 2>];
    let system = |at: usize| {
        let system = if at % 8 < 4 { makers[rng.usize(..3)](&mut rng) } else { onlooker(&mut rng) };
        let system = system.named(&format!("system {at}"));
        let system = if rng.u32(..8) == 0 { system.once() } else { system };
        if rng.u32(..4) == 0 { system.run_if(|tally: Res<Tally<0>>| !tally.0.is_multiple_of(3)) } else { system }
    };
    (0..28).map(system).collect()
}

fn new_world() -> World {
    let mut world = World::new();
    world.insert_resource(Tally::<0>(1));
    world.insert_resource(Tally::<1>(2));
    world.insert_resource(Tally::<2>(3));
    let all = world.spawn_batch((0..1200).map(|value| (Plain(value), Watched(value), Gate(0), Loose(value))));
    // So that queries that are disjoint by `Gate` share blocks.
    all.into_iter().step_by(5).for_each(|entity| world.disable::<Gate>(entity).unwrap());
    world.spawn_batch((0..100).map(|value| (Plain(value), Watched(value))));
    world
}

fn state(world: &mut World) -> impl PartialEq + use<> {
    let mut all = world.query::<(Entity, Option<&Plain>, Option<&Loose>, Option<&Watched>, Has<Gate>)>();
    let rows: Vec<_> =
        all.iter_mut().map(|(entity, a, b, c, gate)| (entity, a.copied(), b.copied(), c.copied(), gate)).collect();
    let tallies = [world.resource::<Tally<0>>().0, world.resource::<Tally<1>>().0, world.resource::<Tally<2>>().0];
    (rows, tallies, digest(world), world.events::<Note>().map(|(tick, note)| (tick, note.0)).collect::<Vec<_>>())
}

fn play(game: &Schedule, mut between_ticks: impl FnMut(&mut World)) -> World {
    let mut world = new_world();
    for tick in 0..TICKS {
        between_ticks(&mut world);
        world.queue_input(0, tick as u32);
        game.run(&mut world, 0.1).unwrap();
    }
    between_ticks(&mut world);
    world
}

fn busy_view() -> View<'static> {
    View::new()
        .with(|moved: Query<Entity, Changed<Watched>>, mut notes: EventReader<Note>, mut commands: ViewCommands| {
            moved.iter().take(40).for_each(|entity| commands.insert(entity, Sprite(0)));
            notes.read().take(40).for_each(|note| _ = commands.spawn((Plain(note.0), Watched(0), Loose(0))));
        })
        .with(|mut sparks: Query<(&mut Plain, &mut Watched), With<Cosmetic>>, mut sprites: Query<&mut Sprite>| {
            sparks.for_each(|(plain, watched)| watched.0 += plain.0 % 2);
            sprites.for_each(|sprite| sprite.0 += 1);
        })
}

#[test]
fn random_schedules_give_one_world_however_they_are_run() {
    let mut overlapping = 0;
    for seed in 0..8 {
        let game = systems(seed).into_iter().fold(Schedule::new(), Schedule::with);
        overlapping += game.systems().unwrap().iter().filter(|system| system.waits().is_none()).count() - 1;
        let expected = state(&mut with_threads(1, || play(&game.clone().with_threading(Threading::Never), |_| {})));
        let game = game.with_threading(Threading::Always);
        for threads in [2, 8] {
            assert!(
                state(&mut with_threads(threads, || play(&game, |_| {}))) == expected,
                "seed {seed}, {threads} threads"
            );
        }
        with_threads(2, || {
            let (mut history, mut view) = (History::new(100), busy_view());
            let mut world = play(&game, |world| history.record(world).and_then(|()| view.run(world)).unwrap());
            assert!(state(&mut world) == expected, "seed {seed}, with a view");
            history.rerun(&mut world, &game, seed % TICKS).unwrap();
            assert!(state(&mut world) == expected, "seed {seed}, after a rewind");
        });
    }
    assert!(overlapping > 20, "only {overlapping} systems could overlap");
}
