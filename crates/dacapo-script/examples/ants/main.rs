//! A game that is almost all mod, and ends with one checksum on every platform. `cargo test` holds the native build to
//! it, and `web/test/pinned.test.js` the browser's.

use std::process::ExitCode;

use dacapo::dynamic::Fields;
use dacapo::prelude::*;
use dacapo::{App, Game, Random};
use dacapo_script::{Mod, Mods};
use dacapo_spatial::Position;
use serde::{Deserialize, Serialize};

const CHECKSUM: u64 = 0x3281_774c_24ba_a80c;

#[derive(Component, Clone, Default, Serialize, Deserialize, Fields)]
struct Place {
    x: f32,
    y: f32,
}

impl Position for Place {
    type Point = [f32; 2];

    fn point(&self) -> [f32; 2] {
        [self.x, self.y]
    }
}

fn game() -> Result<Game> {
    let mut app = App::new();
    app.component::<Place>("place").show_fields::<Place>().resource_or_else("random", || Random::new(3));
    let ants = Mod::from_files([
        ("mod.json", include_str!("mod.json")),
        ("types.json", include_str!("types.json")),
        ("prefabs.json", include_str!("prefabs.json")),
        ("rules.rhai", include_str!("rules.rhai")),
    ])?;
    Mods::new().with(ants).with_positions::<Place>().load(&mut app)?;
    app.build()
}

/// The checksum after a game with a rewind in it, together with how far a script counts before it runs out of steps.
fn play() -> Result<u64> {
    let game = game()?;
    let (mut world, mut history) = (game.new_world(), History::new(8));
    for step in 0..60 {
        game.schedule().run(&mut world, 0.1)?;
        history.record(&mut world)?;
        if step == 30 {
            history.rewind(&mut world, 5)?;
        }
    }
    assert!(game.registry().get_resource(&world, "ants/eaten")?.as_u64() > Some(5));

    game.registry().insert_resource(&mut world, "ants/count", &1.into())?;
    assert!(game.schedule().run(&mut world, 0.1).is_err());
    Ok(game.registry().checksum(&mut world)?)
}

fn main() -> Result<ExitCode> {
    let checksum = play()?;
    println!("checksum {checksum:016x}, which should be {CHECKSUM:016x}");
    Ok(if checksum == CHECKSUM { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[test]
fn the_game_ends_with_its_pinned_checksum() {
    assert_eq!(format!("{:016x}", play().unwrap()), format!("{CHECKSUM:016x}"));
}

#[test]
fn the_game_passes_the_determinism_check() -> Result {
    let game = game()?;
    dacapo::data::DeterminismCheck::new(game.registry(), game.schedule()).with_ticks(10).run(|| game.new_world())
}
