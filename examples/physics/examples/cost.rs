//! Prints what it costs to keep rapier in a world, for piles of several sizes. Run it with `--release`.

use std::time::Instant;

use dacapo::prelude::*;
use physics::{DELTA, Engine};
use rapier2d::prelude::{ColliderBuilder, RigidBodyBuilder, Vector};

/// Boxes in stacks of five on a floor. None may sleep.
fn pile(boxes: usize) -> Engine {
    let mut engine = Engine::default();
    engine.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(boxes as f32, 0.5));
    for at in 0..boxes {
        let place = Vector::new((at / 5) as f32 * 2.0, (at % 5) as f32 + 1.0);
        engine
            .insert(RigidBodyBuilder::dynamic().translation(place).can_sleep(false), ColliderBuilder::cuboid(0.5, 0.5));
    }
    engine
}

fn micros<T>(times: &mut Vec<u128>, job: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let output = job();
    times.push(start.elapsed().as_micros());
    output
}

fn main() -> Result {
    let rules = Schedule::new().with(|mut engine: ResMut<Engine>| engine.step());
    let mut registry = Registry::new();
    registry.resource::<Engine>("engine");
    println!("| Bodies | Step | Record | Restore | Checksum | Save |\n|---|---|---|---|---|---|");
    for boxes in [100, 1000] {
        let (mut world, mut history) = (World::new(), History::new(10));
        world.insert_resource(pile(boxes));
        let mut times = [const { Vec::new() }; 4];
        for _ in 0..200 {
            history.record(&mut world)?;
            rules.run(&mut world, DELTA)?;
            micros(&mut times[2], || history.rewind(&mut world, 1))?;
            rules.run(&mut world, DELTA)?;
            micros(&mut times[0], || rules.run(&mut world, DELTA))?;
            micros(&mut times[1], || history.record(&mut world))?;
            micros(&mut times[3], || registry.checksum(&mut world))?;
        }
        let medians = times.map(|mut times| format!("{} µs", times.select_nth_unstable(100).1));
        println!("| {boxes} | {} | {} kB |", medians.join(" | "), registry.save_bytes(&world)?.len() / 1000);
    }
    Ok(())
}
