//! The system parameter, while a world is edited, rewound and loaded.
#![cfg(feature = "serde")]

use dacapo::prelude::*;
use dacapo::{Random, Threading};
use dacapo_spatial::{Layout, Position, Radius, Space, Spatial};
use serde::{Deserialize, Serialize};

use crate::plain::Plain;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Place([f32; 2]);

impl Position for Place {
    type Point = [f32; 2];

    fn point(&self) -> [f32; 2] {
        self.0
    }
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(sparse)]
struct Size(f32);

impl Radius for Size {
    fn radius(&self) -> f32 {
        self.0
    }
}

#[derive(Component, Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
#[component(tracked)]
struct Team(u8);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Alive;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Hidden;

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Wrap([f32; 2]);

type Visible = (With<Alive>, Without<Hidden>);
type Units<'w> = Spatial<'w, (&'static Place, Option<&'static Size>), Visible, &'static Team>;

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Place>("place").component::<Size>("size").component::<Team>("team");
    registry.component::<Alive>("alive").component::<Hidden>("hidden");
    registry.resource::<Random>("random").resource::<Wrap>("wrap").resource::<Space<Place>>("space");
    registry
}

/// Whole numbers, so that ties are common.
fn place(dice: &mut Random) -> Place {
    Place([(); 2].map(|()| if dice.chance(0.01) { f32::NAN } else { dice.below(40) as f32 }))
}

fn populated(count: usize, dice: &mut Random) -> World {
    let mut world = World::new();
    world.insert_resource(Random::new(dice.bits()));
    world.spawn_batch((0..count).map(|number| (place(dice), Team(number as u8 % 4), Alive)));
    world
}

fn compare(
    units: Units,
    rows: Query<(Entity, &Place, Option<&Size>, &Team), Visible>,
    wrap: Option<Res<Wrap>>,
    random: Res<Random>,
    time: Res<Time>,
) {
    let spots = rows.iter().map(|(entity, at, size, team)| (entity, at.0, size.map_or(0.0, |size| size.0), team.0));
    let plain = Plain::new(spots, wrap.map_or([0.0; 2], |wrap| wrap.0));
    let dice = &mut random.for_entity(Entity::PLACEHOLDER, time.tick(), "compare");
    for radius in [3.0, 15.0, 100.0] {
        plain.check(&units, |team| team.0, place(dice).0, radius, dice);
    }
    plain.check_pairs(&units);
}

/// Steps toward the nearest enemy, while searching the places that it writes.
fn chase(mut movers: Query<(Entity, &mut Place, &Team)>, units: Units, random: Res<Random>, time: Res<Time>) {
    movers.par_for_each(|(entity, at, team)| {
        let step = units.nearest(at.0, 6.0, |spot| spot.value != *team).map(|foe| units.offset(at.0, foe.at));
        let dice = &mut random.for_entity(entity, time.tick(), "chase");
        (0..2).for_each(|axis| at.0[axis] += step.map_or(0.0, |step| step[axis].signum()) + dice.below(3) as f32 - 1.0);
    });
}

fn rules() -> Schedule {
    Schedule::new()
        .with(compare.named("before"))
        .with(chase)
        .with(compare.named("after"))
        .with_threading(Threading::Always)
}

fn edit(world: &mut World, dice: &mut Random) {
    let entities = Vec::from_iter(world.entities());
    let entity = dice.choose(&entities).copied().unwrap_or(Entity::PLACEHOLDER);
    // An edit that does not apply is refused, and changes nothing.
    match dice.below(19) {
        0 => _ = world.spawn((place(dice), Team(0), Alive)),
        1 => _ = world.spawn((place(dice), Team(1), Alive, Name::new("in another table"))),
        2 => _ = world.despawn(entity),
        3 => _ = world.get_mut::<Place>(entity).map(|at| *at = place(dice)),
        4 => _ = world.get_mut::<Team>(entity).map(|team| team.0 = (team.0 + 1) % 4),
        5 => _ = world.insert(entity, Size(dice.below(9) as f32)),
        6 => _ = world.remove::<Size>(entity),
        7 => _ = world.insert(entity, Hidden),
        8 => _ = world.remove::<Hidden>(entity),
        9 => _ = world.remove::<Alive>(entity),
        10 => _ = world.insert(entity, Alive),
        11 => _ = world.disable::<Place>(entity),
        12 => _ = world.enable::<Place>(entity),
        13 => _ = world.disable::<Alive>(entity),
        14 => _ = (world.disable::<Hidden>(entity), world.disable::<Size>(entity)),
        15 => _ = (world.enable::<Alive>(entity), world.enable::<Size>(entity)),
        16 => {
            world.despawn(entity).ok();
            world.spawn((place(dice), Team(2), Alive));
        }
        17 => {
            let size = [20.0 + dice.below(30) as f32, 40.0 * dice.below(2) as f32];
            world.insert_resource(Wrap(size));
            world.insert_resource(Space::<Place>::new(
                Layout::new().with_wrap(size).with_cell_size(dice.below(9) as f32),
            ));
        }
        _ => _ = (world.remove_resource::<Wrap>(), world.remove_resource::<Space<Place>>()),
    }
}

#[test]
fn searches_are_right_after_any_edit_restore_load_or_fork() {
    let (registry, rules) = (registry(), rules());
    for seed in 0..12 {
        let dice = &mut Random::new(seed);
        let mut world = populated([4, 12, 70][seed as usize % 3], dice);
        let (mut snapshots, mut saves) = (vec![world.snapshot().unwrap()], vec![registry.save_bytes(&world).unwrap()]);
        for step in 0..120 {
            match dice.below(20) {
                0 => snapshots.push(world.snapshot().unwrap()),
                1 => world.restore(dice.choose(&snapshots).unwrap()).unwrap(),
                2 => saves.push(registry.save_bytes(&world).unwrap()),
                3 => registry.load_bytes(&mut world, dice.choose(&saves).unwrap()).unwrap(),
                4 => world.fork().unwrap().run(compare).unwrap(),
                5 => rules.run(&mut world, 0.1).unwrap(),
                _ => edit(&mut world, dice),
            }
            world.run(compare).unwrap_or_else(|error| panic!("seed {seed}, step {step}: {error}"));
        }
    }
}

#[test]
fn a_game_ends_the_same_on_any_threads_and_after_a_rewind() {
    fn count_neighbours(units: Units, mut teams: Query<&mut Team>) {
        let counts = units.par_map(|spot| units.within_unordered(spot.at, 1.0).len());
        assert!(counts.len() == units.len() && counts.is_sorted());
        counts.into_iter().for_each(|(entity, count)| teams.get_mut(entity).unwrap().0 = count as u8 % 4);
    }
    let play = |threads: usize, rewind: bool| {
        let (mut world, mut history) = (populated(2500, &mut Random::new(1)), History::new(8));
        let rules = Schedule::new().with(chase).with(count_neighbours);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            for step in 0..if rewind { 5 } else { 3 } {
                rules.run(&mut world, 0.1).unwrap();
                history.record(&mut world).unwrap();
                if rewind && step == 2 {
                    history.rewind(&mut world, 2).unwrap();
                }
            }
        });
        (world.tick(), registry().checksum(&mut world).unwrap())
    };
    let end = play(1, false);
    assert_eq!([play(2, false), play(5, true)], [end; 2]);
}

#[test]
fn a_change_filter_is_refused_by_name() {
    fn fresh(_: Spatial<&Place, Changed<Team>>) {}
    let error = World::new().run(fresh).unwrap_err().to_string();
    assert!(error.contains("`fresh`") && error.contains("Changed<Team>"), "{error}");
}
