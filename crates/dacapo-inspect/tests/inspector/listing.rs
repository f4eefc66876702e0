//! Events, edges, kinds of change and the map.

use dacapo::{Edge, Edges, prelude::*};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::game::{Game, Position, Speed, each};

#[derive(Event, Clone, Serialize, Deserialize)]
struct Ping(u64);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Bell;

#[derive(Edge, Clone, Serialize, Deserialize)]
#[edge(symmetric)]
struct Rope(u32);

#[derive(Edge, Clone, Serialize, Deserialize)]
struct Owes(u32);

#[derive(Edge, Clone, Serialize, Deserialize)]
struct Knows;

#[test]
fn events_are_those_of_one_tick_even_after_they_have_expired() {
    let mut game = Game::new();
    game.registry.event::<Ping>("ping").event::<Bell>("bell");
    game.schedule =
        Schedule::new().with(|time: Res<Time>, mut pings: EventWriter<Ping>, mut bell: EventWriter<Bell>| {
            pings.send_batch((0..time.tick()).map(Ping));
            bell.send_batch((time.tick() == 3).then_some(Bell));
        });
    game.play(30);
    let third = game.get("events?tick=3");
    assert_eq!(third["counts"], json!([{ "name": "bell", "count": 1 }, { "name": "ping", "count": 3 }]));
    assert_eq!(each(&third["events"], "value"), json!([{}, 0, 1, 2]));
    assert_eq!(each(&game.get("events?tick=3&offset=2&limit=1")["events"], "value"), json!([1]));
    assert_eq!(game.get("events?tick=3&name=bell")["total"], 1);
    assert_eq!((game.get("events")["total"].take(), game.get("events?tick=0")["total"].take()), (json!(30), json!(0)));
    game.ask("GET events?name=pong", "").assert_refused(404, "pong");
    game.ask("GET events?tick=99", "").assert_refused(404, "99");
}

#[test]
fn edges_are_listed_in_both_directions_with_their_data_and_follow_the_timeline() {
    let mut game = Game::new();
    game.registry.component::<Edges<Rope>>("ropes").component::<Edges<Owes>>("owes").component::<Edges<Knows>>("knows");
    let (ship, [tug, port]) = (game.ship, ["tug", "port"].map(|name| game.world.spawn(Name::new(name))));
    game.play(1);
    game.world.link(tug, ship, Rope(40)).unwrap();
    game.world.link(ship, port, Owes(7)).unwrap();
    game.world.link(tug, port, Owes(8)).unwrap();
    game.world.link(tug, ship, Owes(9)).unwrap();
    game.world.link(port, ship, Knows).unwrap();

    let label = |entity: Entity, name: &str| json!({ "id": entity.to_string(), "name": name });
    let edges = json!([
        { "name": "knows", "direction": "in", "entity": label(port, "port") },
        { "name": "owes", "direction": "out", "entity": label(port, "port"), "data": 7 },
        { "name": "owes", "direction": "in", "entity": label(tug, "tug"), "data": 9 },
        { "name": "ropes", "direction": "both", "entity": label(tug, "tug"), "data": 40 },
    ]);
    assert_eq!(game.get("entities/ship/edges"), json!({ "total": 4, "edges": edges }));
    assert_eq!(game.get("entities/ship/edges?offset=2&limit=1"), json!({ "total": 4, "edges": [edges[2]] }));
    game.ok("POST seek?tick=0", "");
    assert_eq!(game.get("entities/ship/edges")["total"], 0);
    game.ask("GET entities/77v1/edges", "").assert_refused(404, "77v1");
}

#[test]
fn changes_are_counted_and_filtered_by_kind() {
    let mut game = Game::new();
    let doomed = game.world.spawn((Name::new("doomed"), Speed(0.0)));
    game.play(1);
    game.world.spawn_batch([(); 3].map(|()| Position::default()));
    game.world.despawn(doomed).unwrap();
    let counts = game.get("changes/counts?from=0&to=1");
    assert_eq!(counts["entities"], json!({ "spawned": 3, "despawned": 1, "changed": 1 }));
    assert_eq!(each(&counts["components"], "name"), json!(["name", "position", "speed"]));
    assert_eq!(each(&counts["components"], "count"), json!([1, 4, 1]));

    let mut fates = |filter: &str| each(&game.get(&format!("changes?from=0&to=1&{filter}"))["entities"], "change");
    assert_eq!(fates("change=spawned"), json!(["spawned", "spawned", "spawned"]));
    assert_eq!(fates("component=speed"), json!(["despawned"]));
    assert_eq!(fates("component=position&change=changed"), json!(["changed"]));
    game.ask("GET changes?from=0&to=1&change=born", "").assert_refused(400, "spawned, despawned, changed");
    game.ask("GET changes?from=0&to=1&component=sped", "").assert_refused(404, "sped");
}

#[test]
fn map_places_entities_by_any_two_numbers() {
    let mut game = Game::new();
    game.world.spawn(Position { x: 2.0, y: 9.0 });
    game.world.spawn(Position { x: f32::NAN, y: 0.0 });
    game.play(3);
    assert_eq!(each(&game.get("map/fields")["fields"], "field"), json!(["/x", "/y", ""]));
    let map = game.get("map?x=position&x_field=/x&y=position&y_field=/y");
    assert_eq!([each(&map["points"], "x"), each(&map["points"], "y")], [json!([3.0, 2.0]), json!([0.0, 9.0])]);
    assert_eq!(map["kinds"], json!([["name", "position", "speed"], ["position"]]));
    assert_eq!(each(&game.get("map?x=position&x_field=/x&y=speed")["points"], "name"), json!(["ship"]));
    game.ask("GET map?x=position&x_field=/z&y=speed", "").assert_refused(404, "no field");
    game.ask("GET map?x=speed", "").assert_refused(400, "`y`");
}

#[test]
fn map_of_many_entities_is_a_sample_that_holds_the_chosen_one() {
    let mut game = Game::new();
    game.world.spawn_batch((0..9000).map(|at| Position { x: at as f32, y: 0.0 }));
    let chosen = game.world.spawn(Position::default()).to_string();
    let map = game.get(&format!("map?x=position&x_field=/x&y=position&y_field=/y&entity={chosen}"));
    let ids: Vec<Value> = serde_json::from_value(each(&map["points"], "id")).unwrap();
    assert_eq!(map["total"], 9002);
    assert!((1000..=2000).contains(&ids.len()) && ids.contains(&json!(chosen)), "{}", ids.len());
}
