//! Towns that trade along roads, with an inspector: `cargo run -p dacapo-inspect --example towns`.

use std::{thread, time::Duration};

use dacapo::dynamic::Schema;
use dacapo::{Edge, Edges, prelude::*};
use dacapo_inspect::Options;
use serde::{Deserialize, Serialize};

/// Each town's name and place.
const TOWNS: [(&str, f32, f32); 6] = [
    ("York", 60.0, 10.0),
    ("Chester", 15.0, 35.0),
    ("Lincoln", 72.0, 38.0),
    ("Ely", 90.0, 62.0),
    ("Oxford", 55.0, 78.0),
    ("Bath", 28.0, 90.0),
];
const ROADS: [[usize; 2]; 7] = [[0, 1], [0, 2], [2, 3], [1, 4], [2, 4], [3, 4], [4, 5]];
const FARMS: usize = 24;
/// A component that is defined at run time, as a mod's is. The page can add it to a town.
const FAIR: &str = r#"{ "components": { "fairs/fair": { "type": { "stalls": "u8" }, "default": { "stalls": 3 } } } }"#;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Gold(u64);

#[derive(Edge, Clone, Serialize, Deserialize)]
#[edge(symmetric)]
struct Road {
    days: u64,
}

#[derive(Edge, Clone, Serialize, Deserialize)]
struct Supplies;

#[derive(Event, Clone, Serialize, Deserialize)]
struct Caravan {
    from: Entity,
    to: Entity,
}

/// A caravan comes along each road whenever its days have passed.
fn trade(mut towns: Query<(Entity, &mut Gold, &Edges<Road>)>, time: Res<Time>, mut caravans: EventWriter<Caravan>) {
    for (to, gold, roads) in &mut towns {
        for (from, road) in roads.iter().filter(|(_, road)| time.tick().is_multiple_of(road.days)) {
            gold.0 += road.days;
            caravans.send(Caravan { from, to });
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut registry = Registry::new();
    registry.component::<Position>("position").component::<Gold>("gold").event::<Caravan>("caravan");
    registry.component::<Edges<Road>>("roads").component::<Edges<Supplies>>("supplies");
    registry.define(&Schema::parse("types.json", FAIR)?[0])?;

    let mut world = World::new();
    let towns = TOWNS.map(|(name, x, y)| world.spawn((Name::new(name), Position { x, y }, Gold(0))));
    for (days, [one, other]) in (10..).zip(ROADS) {
        world.link(towns[one], towns[other], Road { days })?;
    }
    for number in 0..FARMS {
        let position = Position { x: 70.0 + (number % 6) as f32 * 4.0, y: 84.0 + (number / 6) as f32 * 4.0 };
        let farm = world.spawn((Name::new(format!("farm{number}")), position));
        world.link(farm, towns[3], Supplies)?;
    }

    let (schedule, mut inspector) = (Schedule::new().with(trade), Options::new().with_title("towns").start()?);
    eprintln!("inspector: {}", inspector.url());
    loop {
        if inspector.serve(&mut world, &schedule, &registry) {
            schedule.run(&mut world, 1.0)?;
            thread::sleep(Duration::from_millis(16));
        }
    }
}
