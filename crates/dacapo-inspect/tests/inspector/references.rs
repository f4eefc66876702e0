//! Edits that hold references to entities.

use std::collections::BTreeMap;

use dacapo::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::game::Game;

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Plan {
    label: String,
    target: Option<Entity>,
    route: Vec<Entity>,
    threats: BTreeMap<Entity, u8>,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Leader(Entity);

const PLAN: &str = "entities/ship/components/plan";

/// The ship has an empty plan, and is the leader. Returns its child, "flame".
fn game() -> (Game, Entity) {
    let mut game = Game::new();
    game.registry.component::<Plan>("plan").resource::<Leader>("leader");
    game.world.insert(game.ship, Plan::default()).unwrap();
    game.world.insert_resource(Leader(game.ship));
    let flame = game.world.spawn((Name::new("flame"), ChildOf(game.ship)));
    (game, flame)
}

#[test]
fn reference_to_no_entity_is_refused_and_the_later_history_stays() {
    let (mut game, flame) = game();
    let gone = game.world.spawn(());
    game.world.spawn_batch([Name::new("twin"), Name::new("twin")]);
    game.world.despawn(gone).unwrap();
    game.play(5);
    let late = game.world.spawn(Name::new("late"));
    game.play(3);
    let before = game.ok("POST seek?tick=2", "");
    for (wrong, status, reason) in [
        ("1v7", 404, "1v7 does not exist"),
        (&gone.to_string(), 404, "has been despawned"),
        (&late.to_string(), 404, "does not exist"),
        ("late", 422, "\"late\" is neither"),
        ("ship/smoke", 422, "\"ship/smoke\" is neither"),
        ("twin", 422, "several entities"),
    ] {
        for (line, body) in [
            (format!("PUT {PLAN}?field=/target"), json!(wrong)),
            (format!("PUT {PLAN}"), json!({ "route": [flame, wrong] })),
            (format!("PUT {PLAN}?field=/threats"), json!({ wrong: 1 })),
            ("PUT resources/leader".into(), json!(wrong)),
            (
                "POST entities/flame/components/plan".into(),
                json!({ "label": "", "target": wrong, "route": [], "threats": {} }),
            ),
        ] {
            game.ask(&line, &body.to_string()).assert_refused(status, reason);
        }
    }
    game.ask("PUT resources/leader", &gone.to_bits().to_string()).assert_refused(404, "has been despawned");
    assert_eq!(game.get("status"), before);
}

#[test]
fn reference_is_given_by_id_name_or_path_and_text_stays_text() {
    let (mut game, flame) = game();
    let plan = json!({ "label": "flame", "target": "flame", "route": ["0v1", "ship/flame"], "threats": { "ship": 3 } });
    game.ok(&format!("PUT {PLAN}"), &plan.to_string());
    let (route, threats) = (vec![game.ship, flame], [(game.ship, 3)].into());
    assert_eq!(game.world.get(game.ship), Some(&Plan { label: "flame".into(), target: Some(flame), route, threats }));
    game.ok(&format!("PUT {PLAN}?field=/label"), "\"9v9\"");

    for (body, leader) in [
        (json!("flame"), flame),
        (json!(game.ship.to_bits()), game.ship),
        (json!(Entity::PLACEHOLDER), Entity::PLACEHOLDER),
    ] {
        game.ok("PUT resources/leader", &body.to_string());
        assert_eq!(game.world.resource::<Leader>().0, leader);
    }
    let rock = game.world.spawn(Name::new("rock"));
    game.ok("POST entities/rock/components/child_of", "\"flame\"");
    assert_eq!(game.world.get::<ChildOf>(rock).map(|link| link.0), Some(flame));
}

#[test]
fn value_that_already_refers_to_a_dead_entity_can_be_edited() {
    let (mut game, flame) = game();
    game.world.insert(game.ship, Plan { target: Some(flame), ..Plan::default() }).unwrap();
    game.world.despawn(flame).unwrap();
    game.ok(&format!("PUT {PLAN}?field=/label"), "\"retreat\"");
    let whole = game.get(PLAN);
    game.ok(&format!("PUT {PLAN}"), &whole.to_string());
    assert_eq!((&whole["label"], &whole["target"]), (&json!("retreat"), &json!(flame)));
}
