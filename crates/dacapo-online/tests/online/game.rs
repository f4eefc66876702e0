//! A game whose state depends on every input, join, leave and command, and on their order.

use dacapo::prelude::*;
use dacapo::{PlayerCommands, Roster};
use serde::{Deserialize, Serialize};

pub const DELTA: f32 = 1.0 / 60.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stick(pub i8);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Numbered(u32),
    Load(Vec<u8>),
    Nested(Box<Order>),
}

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Walker {
    pub seat: usize,
    pub x: i64,
    /// The input of the last tick.
    pub stick: i8,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Books {
    pub hash: u64,
    pub joins: u32,
    pub leaves: u32,
    pub orders: u32,
    /// State that only makes a save large.
    pub ballast: Vec<u64>,
}

/// A seat, and the number or the size of its order.
#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ordered(pub usize, pub u32);

fn come_and_go(roster: Roster, walkers: Query<(Entity, &Walker)>, mut books: ResMut<Books>, mut commands: Commands) {
    for seat in roster.left() {
        commands.despawn(walkers.iter().find(|it| it.1.seat == seat).expect("only those who joined leave").0);
        books.leaves += 1;
    }
    for seat in roster.joined() {
        assert!(walkers.iter().all(|it| it.1.seat != seat), "seat {seat} is taken twice");
        commands.spawn(Walker { seat, x: 0, stick: 0 });
        books.joins += 1;
    }
}

fn play(
    mut walkers: Query<&mut Walker>,
    input: Input<Stick>,
    orders: PlayerCommands<Order>,
    mut books: ResMut<Books>,
    mut ordered: EventWriter<Ordered>,
) {
    let mut hash = books.hash;
    walkers.for_each(|walker| {
        walker.stick = input.get(walker.seat).expect("each taken seat has input").0;
        walker.x += i64::from(walker.stick);
        hash = hash.wrapping_mul(31).wrapping_add(walker.x as u64);
    });
    for (seat, order) in orders.iter() {
        assert!(input.get(seat).is_some(), "only a taken seat gives orders");
        let number = match order {
            Order::Numbered(number) => *number,
            Order::Load(bytes) => bytes.len() as u32,
            Order::Nested(_) => 0,
        };
        hash = hash.wrapping_mul(37).wrapping_add(u64::from(number) << 8 | seat as u64);
        books.orders += 1;
        ordered.send(Ordered(seat, number));
    }
    books.hash = hash;
}

pub fn world() -> World {
    let mut world = World::new();
    world.insert_resource(Books::default());
    world
}

pub fn rules() -> Schedule {
    Schedule::new().with(come_and_go).with(play).with_threading(dacapo::Threading::Never)
}

pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Walker>("walker").resource::<Books>("books").event::<Ordered>("ordered");
    registry
}

pub fn walker(world: &mut World, seat: usize) -> Option<Walker> {
    world.query::<&Walker>().iter().find(|walker| walker.seat == seat).cloned()
}
