//! The prefabs that scripts can spawn.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use dacapo::data::{Prefab, Scene};

use super::names::unknown;
use super::{Outcome, fail};

/// A scene's prefabs, each made ready when it is first asked for.
pub struct Prefabs {
    scene: Scene,
    ready: BTreeMap<String, OnceLock<Result<Prefab, String>>>,
}

impl Prefabs {
    pub fn new(scene: Scene) -> Self {
        Self { ready: scene.prefabs().map(|name| (name.into(), OnceLock::new())).collect(), scene }
    }

    pub(super) fn get(&self, name: &str) -> Outcome<&Prefab> {
        let Some(ready) = self.ready.get(name) else { return unknown("prefab", name, self.scene.prefabs()) };
        ready.get_or_init(|| self.scene.prefab(name).map_err(|error| error.to_string())).as_ref().or_else(fail)
    }
}
