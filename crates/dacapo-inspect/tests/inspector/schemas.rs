//! Types that are defined at run time.

use dacapo::dynamic::Schema;
use serde_json::json;

use crate::game::Game;

const MANA: &str = "entities/ship/components/magic%2Fmana";

#[test]
fn a_schemas_component_is_added_shown_edited_and_rewound() {
    let mut game = Game::new();
    let text = r#"{ "components": { "magic/mana": {
        "type": { "now": "u8", "source": ["option", "entity"] }, "default": { "now": 3 }, "tracked": true
    } } }"#;
    game.registry.define(&Schema::parse("types.json", text).unwrap()[0]).unwrap();
    let mana = |game: &mut Game| {
        let shown = game.get("entities/ship");
        shown["components"].as_array().unwrap().iter().find(|it| it["name"] == "magic/mana").unwrap()["value"].clone()
    };

    game.ok(&format!("POST {MANA}"), "");
    game.play(3);
    assert_eq!(mana(&mut game), json!({ "now": 3, "source": null }));
    game.ok(&format!("PUT {MANA}?field=/now"), "9");
    game.ok(&format!("PUT {MANA}?field=/source"), "\"ship\"");
    game.ask(&format!("PUT {MANA}?field=/now"), "256").assert_refused(422, "magic/mana.now");
    game.play(3);
    assert_eq!(mana(&mut game), json!({ "now": 9, "source": game.ship.to_string() }));
    game.ok("POST seek?tick=2", "");
    assert_eq!(mana(&mut game), json!({ "now": 3, "source": null }));
}
