//! The toy's rules, and its history and saves.

use std::path::Path;

use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

use crate::engine::{self, Body, Engine, Fixed, Placement, Shape, Touched};
use crate::textures::{self, Texture};

/// The seconds in a tick.
pub const DELTA: f32 = 1.0 / 60.0;

/// The player's input: drop a heavy ball this many metres from the middle.
#[derive(Clone, Copy, Debug)]
pub struct Throw(pub f32);

/// How many more knocks it takes before it breaks.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Fragile(u32);

fn build_ledge(mut commands: Commands) {
    for (x, y, angle, half_width) in [(0.0, -0.5, 0.0, 6.0), (-4.0, 5.5, -0.35, 2.5), (4.5, 4.0, 0.3, 2.0)] {
        commands.spawn((Fixed, Shape::Box(half_width, 0.3), Placement { x, y, angle }, Texture("stone".into())));
    }
}

fn rain(time: Res<Time>, mut commands: Commands) {
    let drop = time.tick() / 20;
    let place = Placement { x: (drop * 37 % 100) as f32 / 10.0 - 5.0, y: 12.0, angle: (drop % 7) as f32 };
    match drop % 3 {
        0 => commands.spawn((place, Shape::Ball(0.6), Texture("ball".into()))),
        1 => commands.spawn((place, Shape::Box(0.7, 0.7), Texture("crate".into()))),
        _ => commands.spawn((place, Shape::Box(0.9, 0.4), Texture("glass".into()), Fragile(4))),
    };
}

fn throw(input: Input<Throw>, mut commands: Commands) {
    if let Some(&Throw(x)) = input.get(0) {
        commands.spawn((Placement { x, y: 12.0, angle: 0.0 }, Shape::Ball(1.1), Texture("ball".into())));
    }
}

fn shatter(mut touched: EventReader<Touched>, mut fragile: Query<&mut Fragile>, mut commands: Commands) {
    for entity in touched.read().flat_map(|touch| touch.0) {
        if let Some(Fragile(knocks)) = fragile.get_mut(entity) {
            *knocks = knocks.saturating_sub(1);
            if *knocks == 0 {
                commands.despawn(entity);
            }
        }
    }
}

fn sweep(bodies: Query<(Entity, &Placement)>, mut commands: Commands) {
    bodies.iter().filter(|(_, place)| place.y < -4.0).for_each(|(fallen, _)| commands.despawn(fallen));
}

/// The toy, with the last ten seconds kept for rewinding.
#[derive(Debug)]
pub struct Toy {
    /// All of its state, rapier's included.
    pub world: World,
    rules: Schedule,
    loader: View<'static>,
    history: History,
    registry: Registry,
}

impl Toy {
    /// An empty toy at tick 0.
    pub fn new() -> Result<Self> {
        let rules = Schedule::new()
            .with(build_ledge.once())
            .with(rain.run_if(|time: Res<Time>| time.tick().is_multiple_of(20)))
            .with(throw)
            .with(engine::add_bodies)
            .with(engine::step)
            .with(engine::copy_placements)
            .with(shatter)
            .with(sweep);
        let mut registry = Registry::new();
        registry
            .component::<Shape>("shape")
            .component::<Placement>("placement")
            .component::<Fixed>("fixed")
            .component::<Body>("body")
            .component::<Texture>("texture")
            .component::<Fragile>("fragile")
            .resource::<Engine>("engine")
            .event::<Touched>("touched");
        let (mut world, mut history) = (World::new(), History::new(600));
        engine::install(&mut world);
        history.record(&mut world)?;
        Ok(Self { world, rules, loader: textures::loader(), history, registry })
    }

    /// Runs one tick, and records it.
    pub fn tick(&mut self, throw: Option<Throw>) -> Result {
        if let Some(throw) = throw {
            self.world.queue_input(0, throw);
        }
        self.rules.run(&mut self.world, DELTA)?;
        self.history.record(&mut self.world)
    }

    /// Goes back this many ticks, or as far as the history reaches.
    pub fn rewind(&mut self, ticks: u64) -> Result {
        let oldest = self.history.ticks().map_or(0, |held| *held.start());
        let tick = self.world.tick().saturating_sub(ticks).max(oldest);
        self.history.seek(&mut self.world, tick)
    }

    /// Looks up the textures that have no sprite yet. Call it before drawing.
    pub fn load_textures(&mut self) -> Result {
        self.loader.run(&mut self.world)
    }

    /// Writes the toy to a file.
    pub fn save(&self, path: &Path) -> Result {
        Ok(self.registry.save(&self.world, path)?)
    }

    /// Continues from a file. If that fails, nothing has changed.
    pub fn load(&mut self, path: &Path) -> Result {
        self.registry.load(&mut self.world, path)?;
        self.history.clear();
        self.history.record(&mut self.world)
    }

    /// A hash of all of the state.
    pub fn checksum(&mut self) -> Result<u64> {
        Ok(self.registry.checksum(&mut self.world)?)
    }
}
