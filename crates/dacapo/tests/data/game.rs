//! A small game that uses every kind of state. The fixtures and the fuzz targets depend on its types and rules.

use std::collections::{BTreeMap, HashMap};

use dacapo::prelude::*;
use dacapo::{Button, PagedVec, Retention};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Default, PartialEq, Debug, Serialize, Deserialize)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
#[component(tracked)]
pub struct Health(pub u32);

#[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
#[component(sparse, tracked)]
pub struct Poison(pub Option<u8>);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Boss;

#[derive(Component, Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
pub struct Bag {
    pub items: HashMap<String, usize>,
    pub seen: BTreeMap<(i8, i8), f64>,
    pub plan: Plan,
}

#[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
pub enum Plan {
    #[default]
    Wait,
    Follow(Entity),
    Then(Box<Plan>, Box<Plan>),
    Dig {
        depth: i128,
    },
}

#[derive(Relation, Clone, Serialize, Deserialize)]
pub struct Chases(pub Entity);

#[derive(Event, Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Hit {
    pub victim: Entity,
    pub damage: u32,
}

/// The random numbers, into which the rules also stir all that they observe.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Dice(pub u64);

#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Map(pub PagedVec<u8>);

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub enum Phase {
    Day,
    Night,
}

#[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
pub struct Keys {
    pub fire: Button,
    pub steer: i8,
}

impl Dice {
    fn stir(&mut self, number: u64) {
        self.0 = (self.0 ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_add(1);
    }

    fn roll(&mut self, sides: usize) -> usize {
        self.stir(0);
        (self.0 % sides as u64) as usize
    }
}

pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Position>("position").component::<Health>("health").component::<Poison>("poison");
    registry.component::<Boss>("boss").component::<Bag>("bag").component::<Chases>("chases").event::<Hit>("hit");
    registry.resource::<Dice>("dice").resource::<Map>("map").state::<Phase>("phase");
    registry
}

pub fn world(seed: u64, count: usize) -> World {
    let mut world = World::new();
    world.insert_resource(Dice(seed));
    world.insert_resource(Map(PagedVec::filled(0, 16)));
    world.insert_resource(State::new(Phase::Day));
    world.set_retention::<Hit>(Retention::default().with_seconds(0.2).with_count(7));
    world.spawn_batch((0..count).map(|at| (Position { x: at as f32, y: 0.0 }, Health(9))));
    world
}

pub fn schedule() -> Schedule {
    let every = |ticks: u64| move |time: Res<Time>| time.tick().is_multiple_of(ticks);
    Schedule::new()
        .with(Transitions::<Phase>::new())
        .with(meddle)
        .with(steer)
        .with(suffer.run_if(every(3)))
        .with(notice.run_if(every(4)))
        .with(mourn.run_if(every(5)))
        .with(count_children)
}

/// Runs one tick, with an input that follows from its number.
pub fn tick(schedule: &Schedule, world: &mut World) {
    let tick = world.tick();
    if tick % 4 != 3 {
        let fire = Button::new(tick.is_multiple_of(2), tick.is_multiple_of(6));
        world.queue_input((tick % 2) as usize, Keys { fire, steer: (tick % 5) as i8 - 2 });
    }
    schedule.run(world, 1.0 / 64.0).unwrap();
}

/// Makes a few changes of every kind. Those that do not apply to the chosen entity are refused.
fn meddle(world: &mut World) {
    for _ in 0..6 {
        let entities: Vec<_> = world.entities().collect();
        let Some(dice) = world.get_resource_mut::<Dice>() else { return };
        let [one, other] =
            [(); 2].map(|()| *entities.get(dice.roll(entities.len() + 1)).unwrap_or(&Entity::PLACEHOLDER));
        let (action, number) = (dice.roll(22), dice.roll(100));
        _ = match action {
            0..=2 => world.try_spawn((Position::default(), Health(number as u32))).map(drop),
            3 => world.try_spawn((Name::new(format!("imp{}", number % 4)), DespawnOnExit(Phase::Night))).map(drop),
            4 => world.despawn(one),
            5 => world.insert(one, Boss),
            6 => world.remove::<Health>(one).map(drop),
            7 => world.insert(one, Poison((number > 50).then_some(number as u8))),
            8 => world.remove::<Poison>(one).map(drop),
            9 => world.disable::<Position>(one).and(world.disable::<Poison>(other)),
            10 => world.enable::<Position>(one),
            11 | 12 => world.insert(one, ChildOf(entities.get(number % 3).copied().unwrap_or(other))),
            13 => world.insert(one, Chases(other)),
            14 => world.reorder::<ChildOf>(one, number % 2),
            15 => {
                let plan = Plan::Then(Box::new(Plan::Follow(other)), Box::new(Plan::Dig { depth: -1 << number }));
                let items = HashMap::from([("gold".into(), number), ("keys".into(), 1)]);
                world.insert(one, Bag { items, seen: BTreeMap::from([((1, -1), number as f64 / 3.0)]), plan })
            }
            16 if number < 30 => {
                let next = if number < 15 { Phase::Day } else { Phase::Night };
                world.get_resource_mut::<State<Phase>>().into_iter().for_each(|phase| phase.set(next.clone()));
                Ok(())
            }
            17 => {
                let cell = world.get_resource_mut::<Map>().and_then(|map| map.0.get_mut(number % 16));
                cell.into_iter().for_each(|cell| *cell = number as u8);
                Ok(())
            }
            _ => {
                world.send(Hit { victim: one, damage: number as u32 % 3 });
                Ok(())
            }
        };
    }
}

fn steer(mut movers: Query<&mut Position>, input: Input<Keys>) {
    for keys in [0, 1].into_iter().filter_map(|player| input.get(player)) {
        movers.for_each(|position| position.y += f32::from(keys.steer) + f32::from(keys.fire.was_pressed()) / 3.0);
    }
}

fn suffer(mut hits: EventReader<Hit>, mut victims: Query<&mut Health>, mut dice: ResMut<Dice>) {
    dice.stir(hits.lost());
    for hit in hits.read() {
        if let Some(health) = victims.get_mut(hit.victim) {
            health.0 = health.0.saturating_sub(hit.damage);
        }
    }
}

fn notice(hurt: Query<Entity, Changed<Health>>, poisoned: Query<Entity, Added<Poison>>, mut dice: ResMut<Dice>) {
    hurt.iter().chain(poisoned.iter()).for_each(|entity| dice.stir(entity.to_bits()));
}

fn mourn(mut lost: EventReader<Removed<Health>>, mut dice: ResMut<Dice>) {
    lost.read().for_each(|removed| dice.stir(removed.entity().to_bits()));
}

fn count_children(
    all: Query<Entity, With<Position>>,
    family: Relations,
    chase: Relations<Chases>,
    mut dice: ResMut<Dice>,
) {
    for entity in all.iter() {
        family.sources(entity).chain(chase.sources(entity)).for_each(|source| dice.stir(source.to_bits()));
    }
}
