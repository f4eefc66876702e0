//! Loading mods into an app.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use dacapo::data::Scene;
use dacapo::dynamic::Schema;
use dacapo::{App, Registry};
use dacapo_spatial::Position;

use crate::error::{ModError, Result};
use crate::files::Mod;
use crate::script::{self, Host, Prefabs, Printer, Wiring};

/// A game's mods, and what the game offers their scripts.
#[derive(Clone, Default)]
#[must_use]
pub struct Mods {
    mods: Vec<Mod>,
    scenes: Vec<(String, Vec<u8>)>,
    spatial: Option<Wiring>,
    printer: Option<Printer>,
}

impl Mods {
    /// No mods.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a mod. The order in which they are added does not matter.
    pub fn with(mut self, added: Mod) -> Self {
        self.mods.push(added);
        self
    }

    /// Adds one of the game's own scenes, under those of the mods, so that they can extend, patch and spawn its prefabs.
    /// Errors call it `file`.
    pub fn with_scene(mut self, file: &str, text: impl AsRef<[u8]>) -> Self {
        self.scenes.push((file.into(), text.as_ref().into()));
        self
    }

    /// Lets scripts search among the entities that have a `P`. They share the grid of the game's `Spatial<&P>`.
    pub fn with_positions<P: Position>(self) -> Self {
        Self { spatial: Some(Wiring::spatial::<P>()), ..self }
    }

    /// Says where a script's `print` goes. `print` is given the mod's name and the text. Without it, the text is dropped.
    pub fn with_print(self, print: impl Fn(&str, &str) + Send + Sync + 'static) -> Self {
        Self { printer: Some(Arc::new(print)), ..self }
    }

    /// Each mod's version and a hash of its files, under `mod` and its name. Players whose maps are equal have the same
    /// mods, and where they differ the key says in which. The files' encodings and line endings do not count. The
    /// wording, and the hash, may change between releases.
    pub fn signatures(&self) -> BTreeMap<String, String> {
        self.mods.iter().map(|one| (format!("mod {}", one.name()), one.signature())).collect()
    }

    /// Adds each mod to an app, as a plugin of the mod's name. Add the game's own plugins first, since scripts use their
    /// types and systems by name.
    ///
    /// It returns the game's scenes with the mods' laid over them, for the game to spawn or to take prefabs from.
    ///
    /// # Errors
    /// For anything wrong with a mod, with its name, the file and the line. The app is unchanged then.
    pub fn load(&self, app: &mut App) -> Result<Scene, ModError> {
        let (mods, mut loaded) = (self.sorted()?, app.clone());
        for one in &mods {
            define_types(one, &mut loaded).map_err(|error| error.in_mod(one.name()))?;
        }
        let scene = self.scene(loaded.registry_mut())?;
        let (registry, prefabs) = (loaded.registry_mut().clone(), Arc::new(Prefabs::new(scene.clone())));
        // What is wrong with the game itself is not a mod's to answer for.
        let game_builds = !mods.is_empty() && loaded.build().is_ok();
        let mut steps = Vec::new();
        for one in &mods {
            if game_builds && loaded.clone().plugin(one.name(), |_: &mut App| {}).build().is_err() {
                let error =
                    ModError::new(&one.manifest_file, None, "the game has a plugin of this name; choose another");
                return Err(error.in_mod(one.name()));
            }
            let host = Host { registry: &registry, prefabs: &prefabs, spatial: self.spatial, printer: &self.printer };
            steps.push((*one, script::load(one, &host).map_err(|error| error.in_mod(one.name()))?));
        }
        let without_rules = loaded.clone();
        steps.iter().for_each(|(one, rules)| add_plugin(&mut loaded, one, rules, usize::MAX));
        if let (true, Err(error)) = (game_builds, loaded.build()) {
            return Err(blame(&without_rules, &steps, &error));
        }
        *app = loaded;
        Ok(scene)
    }

    /// The mods by name, but each behind those that it comes after.
    fn sorted(&self) -> Result<Vec<&Mod>> {
        let refuse = |one: &Mod, message: String| ModError::new(&one.manifest_file, None, message).in_mod(one.name());
        let (mut waiting, mut sorted) = (BTreeMap::new(), Vec::new());
        for one in &self.mods {
            if let Some(other) = waiting.insert(one.name(), one) {
                return Err(refuse(one, format!("{} has the same name; keep one of the two", other.manifest_file)));
            }
        }
        while let Some(&first) = waiting.values().next() {
            let is_ready = |one: &&&Mod| one.manifest.after.0.iter().all(|name| !waiting.contains_key(&**name));
            let Some(&next) = waiting.values().find(is_ready) else {
                let names = Vec::from_iter(waiting.keys().map(|name| format!("`{name}`")));
                return Err(refuse(first, format!("`after` leads in a circle among {}", names.join(", "))));
            };
            sorted.extend(waiting.remove(next.name()));
        }
        Ok(sorted)
    }

    /// What [`load`](Self::load) returns, for mods whose types a registry already has. It is for
    /// [reloading](Scene::reload) edited scenes.
    ///
    /// # Errors
    /// For anything wrong with a scene.
    pub fn scene(&self, registry: &Registry) -> Result<Scene, ModError> {
        let mods = self.sorted()?;
        let own = self.scenes.iter().map(|(file, text)| (&**file, &**text));
        let added = mods.iter().flat_map(|one| &one.scenes).map(|file| (&*file.name, file.text.as_bytes()));
        registry.parse_scene_layers(own.chain(added)).map_err(|error| {
            let owner = mods.iter().find(|one| one.scenes.iter().any(|file| Some(&*file.name) == error.file()));
            owner.iter().fold(ModError::from(error), |error, one| error.in_mod(one.name()))
        })
    }
}

fn define_types(one: &Mod, app: &mut App) -> Result<()> {
    let mut defined = BTreeMap::new();
    for file in &one.schemas {
        for schema in Schema::parse(&file.name, &file.text)? {
            let name = schema.name().to_owned();
            if name.is_empty() || name.contains('/') {
                let message = format!("`{name}` cannot be the name of a type; the mod's name is put in front for you");
                return Err(ModError::new(&file.name, None, message));
            }
            if let Some(other) = defined.insert(name.clone(), &file.name).filter(|&other| *other != file.name) {
                return Err(ModError::new(&file.name, None, format_args!("`{name}` is also defined in {other}")));
            }
            app.define(&schema.named(&format!("{}/{name}", one.name())))?;
        }
    }
    Ok(())
}

/// Adds a mod's plugin. Only the first `ordered` of its manifest and its rules are given their place in the order.
fn add_plugin(app: &mut App, one: &Mod, rules: &[script::Rule], ordered: usize) {
    app.plugin(one.name(), |app: &mut App| {
        one.manifest.after.0.iter().filter(|_| ordered > 0).for_each(|name| _ = app.whole_plugin().after(name));
        rules.iter().enumerate().for_each(|(at, rule)| rule.add_to(app, at + 1 < ordered));
    });
}

/// Finds the manifest or the rule at which an app stops building, by giving them their places one after another.
fn blame(without_rules: &App, steps: &[(&Mod, Vec<script::Rule>)], error: &dacapo::Error) -> ModError {
    let culprits: Vec<_> =
        (0..steps.len()).flat_map(|at| (0..=steps[at].1.len()).map(move |rule| (at, rule))).collect();
    let failure = |&(last, rule): &(usize, usize)| {
        let mut app = without_rules.clone();
        for (at, (one, rules)) in steps.iter().enumerate() {
            add_plugin(&mut app, one, rules, if at == last { rule + 1 } else { usize::MAX * usize::from(at < last) });
        }
        app.build().err()
    };
    let culprit = culprits[culprits.partition_point(|culprit| failure(culprit).is_none()).min(culprits.len() - 1)];
    let message = failure(&culprit).as_ref().unwrap_or(error).to_string();
    // A mod's error is one line.
    let message = message.replace("\nhelp: ", "; ").replace(":\n  ", ": ").replace("\n  ", "; ");
    let (one, rules) = &steps[culprit.0];
    match culprit.1.checked_sub(1) {
        Some(at) => rules[at].blame(&message),
        None => ModError::new(&one.manifest_file, None, message),
    }
    .in_mod(one.name())
}

impl fmt::Debug for Mods {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mods").field(&self.mods).finish()
    }
}
