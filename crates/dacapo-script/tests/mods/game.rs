//! A small game that takes mods.

use std::sync::{Arc, Mutex};

use dacapo::dynamic::Fields;
use dacapo::prelude::*;
use dacapo::{App, Game, On, Random};
use dacapo_script::{Mod, Mods};
use dacapo_spatial::Position;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Default, PartialEq, Debug, Serialize, Deserialize, Fields)]
#[component(tracked)]
pub struct Health {
    pub now: i32,
    pub max: i32,
}

#[derive(Component, Clone, Default, Serialize, Deserialize, Fields)]
pub struct Place([f32; 2]);

impl Position for Place {
    type Point = [f32; 2];

    fn point(&self) -> [f32; 2] {
        self.0
    }
}

#[derive(Component, Clone, Serialize, Deserialize, Fields)]
struct Shield {
    now: i32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Secret;

#[derive(Event, Clone, Serialize, Deserialize, Fields)]
struct Hit {
    amount: i32,
    by: Option<Entity>,
}

const UNITS: &str = r#"{
    "version": 1,
    "prefabs": { "unit": { "components": { "health": { "now": 10, "max": 10 }, "place": [0, 0] } } },
    "entities": [
        { "name": "a", "prefab": "unit", "components": { "secret": {} } },
        { "name": "b", "prefab": "unit", "components": { "place": [3, 0] } },
        { "name": "c", "prefab": "unit", "components": { "place": [50, 0], "health.shield": { "now": 5 } } }
    ]
}"#;

pub const TYPES: &str = r#"{
    "components": {
        "bag": { "type": { "coins": ["list", "u8"], "owner": ["option", "entity"], "kind": ["enum", "cloth", "hide"] } },
        "cursed": { "sparse": true }
    },
    "resources": { "count": { "type": "i64", "default": 100 } },
    "events": { "shout": { "type": { "word": "text" } } }
}"#;

pub fn app() -> App {
    let mut app = App::new();
    app.plugin("combat", |app: &mut App| {
        app.component::<Health>("health").component::<Place>("place").component::<Secret>("secret").event::<Hit>("hit");
        app.show_fields::<Health>().show_fields::<Place>().show_fields::<Hit>();
        app.component::<Shield>("health.shield").show_fields::<Shield>();
        app.resource_or_else("random", || Random::new(1));
        app.system((|| {}).named("fight"));
        app.observe(wound);
    });
    app
}

fn wound(hit: On<Hit>, mut units: Query<&mut Health>) -> Result {
    units.require_mut(hit.entity()).map(|health| health.now -= hit.amount)
}

/// The mod `test`, with [`TYPES`] and one script.
pub fn scripted(script: &str) -> Mod {
    let manifest = r#"{ "name": "test", "version": "1", "schemas": ["types.json"], "scripts": ["rules.rhai"] }"#;
    Mod::from_files([("mod.json", manifest), ("types.json", TYPES), ("rules.rhai", script)]).unwrap()
}

pub struct Played {
    pub game: Game,
    pub world: World,
    printed: Arc<Mutex<Vec<String>>>,
}

impl Played {
    pub fn with(mods: impl IntoIterator<Item = Mod>) -> Result<Self> {
        let (printed, mut app) = (Arc::new(Mutex::new(Vec::new())), app());
        let log = printed.clone();
        let host = Mods::new().with_scene("units.json", UNITS).with_positions::<Place>();
        let host = host.with_print(move |_, text| log.lock().unwrap().push(text.to_owned()));
        let scene = mods.into_iter().fold(host, Mods::with).load(&mut app)?;
        let game = app.build()?;
        let mut world = game.new_world();
        world.spawn_scene(&scene)?;
        Ok(Self { game, world, printed })
    }

    pub fn script(script: &str) -> Result<Self> {
        Self::with([scripted(script)])
    }

    /// Runs a tick, and returns what was printed.
    pub fn tick(&mut self) -> Result<String> {
        self.game.schedule().run(&mut self.world, 0.5)?;
        Ok(std::mem::take(&mut *self.printed.lock().unwrap()).join("; "))
    }

    pub fn get(&self, entity: &str, component: &str) -> dacapo::data::Value {
        self.game.registry().get(&self.world, self.world.named(entity).unwrap(), component).unwrap()
    }
}

/// What one system prints whose function, on line 2, has this body. It is given every unit.
pub fn run(options: &str, body: &str) -> Result<String> {
    Played::script(&format!("system(\"act\", #{{ has: \"health\", {options} }}); fn act(units) {{\n{body}\n}}"))?.tick()
}
