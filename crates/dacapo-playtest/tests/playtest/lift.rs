//! A lift that goes one floor up or down in each tick, and the rules that a test adds to it.

use std::path::Path;

use dacapo::prelude::*;
use dacapo_playtest::{Failure, Playtest, Report};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Floor(pub i32);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Cable {
    pub strands: Vec<f32>,
}

#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Jolt(pub f64);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    pub way: i32,
    /// It does nothing.
    pub music: bool,
}

pub fn floor(world: &World) -> i32 {
    world.resource::<Floor>().0
}

fn ride(mut floor: ResMut<Floor>, panel: Input<Panel>) {
    floor.0 = (floor.0 + panel.get(0).map_or(0, |panel| panel.way)).max(0);
}

pub struct Lift {
    pub registry: Registry,
    pub schedule: Schedule,
    pub folder: TempDir,
    /// How many cables it hangs on.
    pub cables: usize,
}

impl Lift {
    pub fn new(add_rules: impl FnOnce(Schedule) -> Schedule) -> Self {
        let mut registry = Registry::new();
        registry.resource::<Floor>("floor").component::<Cable>("cable").event::<Jolt>("jolt");
        Self { registry, schedule: add_rules(Schedule::new().with(ride)), folder: TempDir::new().unwrap(), cables: 1 }
    }

    pub fn world(&self) -> World {
        let mut world = World::new();
        world.insert_resource(Floor(0));
        world
            .spawn_batch((0..self.cables).map(|at| (Name::new(format!("cable{at}")), Cable { strands: vec![1.0; 3] })));
        world
    }

    pub fn playtest(&self) -> Playtest<'_> {
        Playtest::new(&self.registry, &self.schedule, || self.world())
            .with_input(1, |dice, _, _| Panel { way: dice.whole(-1..=1), music: dice.chance(0.5) })
            .with_ticks(20_000)
            .with_shrink_ticks(20_000)
    }

    /// A playtest that fails on this floor.
    pub fn with_roof(&self, roof: i32) -> Playtest<'_> {
        self.playtest().with_check("under the roof", move |world| floor(world) < roof)
    }
}

#[track_caller]
pub fn failed(playtest: Playtest<'_>, folder: impl AsRef<Path>) -> (Report, Failure) {
    let error = playtest.run(folder).unwrap_err();
    let report = error.downcast_ref::<Report>().unwrap_or_else(|| panic!("{error}"));
    assert_eq!(error.to_string(), report.to_string());
    (report.clone(), report.failure().unwrap().clone())
}
