//! What the game shows to mods, and loading them from their folders.

use std::collections::BTreeMap;

use dacapo::App;
use dacapo::data::Scene;
use dacapo::prelude::*;

use crate::damage::Died;
use crate::movement::Vel;
use crate::{Armor, Fallible, Health, Hit, Legs, MapSize, Pos, Tally, Team, Thorns, UNITS, Weapon};

/// The folder of a mod that adds shamans, who heal themselves with mana.
pub const PLAGUE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/mods/plague");

/// Each mod's version and a hash of its files, which must be the same for all players.
pub type Signatures = BTreeMap<String, String>;

pub fn show_fields(app: &mut App) {
    app.show_fields::<Pos>().show_fields::<Vel>().show_fields::<Legs>().show_fields::<Team>();
    app.show_fields::<Health>().show_fields::<Armor>().show_fields::<Thorns>().show_fields::<Weapon>();
    app.show_fields::<Tally>().show_fields::<MapSize>();
    app.event::<Hit>("hit").event::<Died>("died").show_fields::<Hit>().show_fields::<Died>();
}

#[cfg(feature = "mods")]
fn open(units: &str, folders: &[&str]) -> Fallible<dacapo_script::Mods> {
    let mods = dacapo_script::Mods::new().with_scene("units.json", units).with_positions::<Pos>();
    let mods = mods.with_print(|name, text| eprintln!("{name}: {text}"));
    folders.iter().try_fold(mods, |mods, folder| Ok(mods.with(dacapo_script::Mod::open(folder)?)))
}

/// Adds the mods to an app that has the game's own plugins. Also returns the unit types, with theirs.
pub fn load(app: &mut App, folders: &[&str]) -> Fallible<(Scene, Signatures)> {
    #[cfg(feature = "mods")]
    if !folders.is_empty() {
        let mods = open(UNITS, folders)?;
        return Ok((mods.load(app)?, mods.signatures()));
    }
    Ok((scene(app.registry_mut(), UNITS, folders)?, Signatures::new()))
}

/// The game's unit types, with those of mods that are loaded already.
pub fn scene(registry: &Registry, units: &str, folders: &[&str]) -> Fallible<Scene> {
    match folders {
        [] => Ok(registry.parse_scene("units.json", units)?),
        #[cfg(feature = "mods")]
        _ => Ok(open(units, folders)?.scene(registry)?),
        #[cfg(not(feature = "mods"))]
        _ => Err("this build lacks the feature `mods`".into()),
    }
}
