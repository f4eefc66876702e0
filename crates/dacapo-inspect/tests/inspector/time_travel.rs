//! The past: seeking, changes, plots and writers.

use dacapo::prelude::*;
use serde_json::{Value, json};

use crate::game::{Game, Position, Speed, Stunned, each};

const WRITERS: &str = "entities/0v1/components/position/writers";

#[test]
fn seek_pauses_at_the_old_state_and_playing_on_branches() {
    let mut game = Game::new();
    game.play(20);
    assert_eq!(game.get("entities/ship/components/position?tick=3&field=/x"), 3.0);
    game.ok("POST seek?tick=3", "");
    game.play(2);
    assert_eq!((game.world.tick(), game.position().x), (3, 3.0));
    assert_eq!(game.ok("POST seek?tick=20", "")["history"], json!({ "first": 0, "last": 20, "records": 21 }));
    game.ask("POST seek?tick=21", "").assert_refused(404, "holds ticks 0 to 20");

    game.ok("POST seek?tick=10", "");
    game.ok("POST play", "");
    game.play(2);
    assert_eq!((game.get("status")["history"]["last"].clone(), game.position().x), (json!(12), 12.0));
}

#[test]
fn seek_crosses_ticks_that_were_not_recorded() {
    let mut game = Game::new();
    for _ in 0..4 {
        game.play(1);
        game.schedule.run(&mut game.world, 1.0).unwrap();
    }
    assert_eq!(game.ok("POST seek?tick=5", "")["tick"], 4);
    assert_eq!(game.ok("POST seek?tick=5", "")["tick"], 6);
    assert_eq!(game.get("resources/score/plot"), json!({ "ticks": [0, 2, 4, 6, 8], "values": [0, 20, 40, 60, 80] }));
    game.ask(&format!("GET {WRITERS}"), "").assert_refused(404, "does not hold tick 5");
}

#[test]
fn changes_name_the_entity_component_and_field() {
    let mut game = Game::new();
    let (rock, old) = (game.world.spawn((Position::default(), Speed(0.0))), game.world.spawn(Name::new("old")));
    game.play(4);
    game.world.despawn(old).unwrap();
    game.world.spawn(Name::new("new"));
    game.world.insert(rock, Stunned).unwrap();
    game.world.disable::<Speed>(rock).unwrap();
    let field =
        |field: &str, before: Value, after: Value| json!([{ "field": field, "before": before, "after": after }]);
    let stunned = game.registry.get(&game.world, rock, "stunned").unwrap();
    let expected = json!({
        "resources": [{ "name": "score", "change": "changed", "fields": field("", 10.into(), 40.into()) }],
        "entities": [
            { "id": "0v1", "name": "ship", "change": "changed", "components": [
                { "name": "position", "change": "changed", "fields": field("/x", 1.0.into(), 4.0.into()) },
            ] },
            { "id": "1v1", "name": null, "change": "changed", "components": [
                { "name": "speed", "change": "disabled", "fields": [] },
                { "name": "stunned", "change": "added", "fields": [{ "field": "", "after": stunned }] },
            ] },
            { "id": "2v1", "name": "old", "change": "despawned", "components": [
                { "name": "name", "change": "removed", "fields": [{ "field": "", "before": "old" }] },
            ] },
            { "id": "2v2", "name": "new", "change": "spawned", "components": [
                { "name": "name", "change": "added", "fields": [{ "field": "", "after": "new" }] },
            ] },
        ],
        "next": null,
    });
    assert_eq!(game.get("changes?from=1&to=4"), expected);
    assert_eq!(game.get("changes?from=1&to=4&entity=1v1")["entities"], json!([expected["entities"][1]]));
    assert_eq!(game.get("changes?from=2&to=2"), json!({ "resources": [], "entities": [], "next": null }));
}

#[test]
fn one_change_among_many_borrowed_rows_is_on_the_first_page() {
    let mut game = Game::new();
    game.world.despawn(game.ship).unwrap();
    game.world.spawn_batch((0..30_000).map(|at| Position { x: if at == 29_999 { 5.0 } else { f32::NAN }, y: 0.0 }));
    game.play(1);
    let changes = game.get("changes?from=0&to=1");
    assert_eq!((each(&changes["entities"], "id"), &changes["next"]), (json!(["29999v1"]), &Value::Null));
}

#[test]
fn pages_of_changes_list_exactly_the_entities_that_differ() {
    let (mut game, mut random) = (Game::new(), fastrand::Rng::with_seed(1));
    game.schedule = Schedule::new();
    let mut all: Vec<_> = (0..5000).map(|_| game.world.spawn((Position::default(), Stunned))).collect();
    let look = |game: &Game, entity| game.registry.get_entity(&game.world, entity).ok();
    for tick in 0..25 {
        game.play(1);
        let before: Vec<_> = all.iter().map(|&entity| look(&game, entity)).collect();
        for _ in 0..random.usize(1..8) {
            let (entity, world) = (all[random.usize(..all.len())], &mut game.world);
            match random.u8(..9) {
                0 => _ = world.despawn(entity),
                1 => all.push(world.spawn(())),
                2 => _ = world.insert(entity, Speed(1.0)),
                3 => _ = world.insert(entity, Position { x: 1.0, y: 2.0 }),
                4 => _ = world.remove::<Position>(entity),
                5 => _ = world.remove::<Stunned>(entity),
                6 => _ = world.disable::<Position>(entity),
                7 => _ = world.disable::<Stunned>(entity),
                _ => _ = world.get_mut::<Position>(entity),
            }
        }
        let differs = |&(at, &entity): &(usize, &Entity)| before.get(at).cloned().flatten() != look(&game, entity);
        let mut expected: Vec<_> = all.iter().enumerate().filter(differs).map(|(_, &entity)| entity).collect();
        expected.sort();
        let (mut listed, mut cursor) = (Vec::new(), json!(0));
        while !cursor.is_null() {
            let page = game.get(&format!("changes?from={tick}&to={}&limit=2&cursor={cursor}", tick + 1));
            listed.extend(each(&page["entities"], "id").as_array().unwrap().clone());
            cursor = page["next"].clone();
        }
        assert_eq!(listed, expected.iter().map(Entity::to_string).collect::<Vec<_>>(), "after tick {tick}");
    }
}

#[test]
fn plot_has_gaps_where_the_field_did_not_exist() {
    let mut game = Game::new();
    game.play(3);
    game.world.despawn(game.ship).unwrap();
    game.play(1);
    let plot = game.get("entities/0v1/components/position/plot?field=/x&from=1");
    assert_eq!(plot, json!({ "ticks": [1, 2, 3, 4], "values": [1.0, 2.0, null, null] }));
    game.ask("GET entities/0v1/components/position/plot?field=/z", "").assert_refused(404, "no field");
}

#[test]
fn plot_of_a_long_history_is_sampled_and_keeps_both_ends_and_the_present() {
    let mut game = Game::new();
    game.play(3001);
    game.ok("POST seek?tick=1235", "");
    let plot = game.get("entities/ship/components/position/plot?field=/x");
    let numbers = |key: &str| plot[key].as_array().unwrap().iter().map(|it| it.as_f64().unwrap()).collect::<Vec<_>>();
    assert_eq!(numbers("ticks"), numbers("values"));
    assert!((500..=1002).contains(&numbers("ticks").len()));
    assert!([0.0, 1235.0, 3001.0].iter().all(|tick| numbers("ticks").contains(tick)));
}

#[test]
fn writers_are_the_systems_that_changed_the_value_not_those_that_borrowed_it() {
    let mut game = Game::new();
    game.play(6);
    game.world.queue_input(0, 0.5_f32);
    game.play(3);
    let movement = json!({
        "system": "movement", "change": "changed", "fields": [{ "field": "/x", "before": 3.0, "after": 4.0 }],
    });
    assert_eq!(game.get(&format!("{WRITERS}?tick=4")), json!({ "tick": 4, "systems": [movement], "outside": null }));
    assert_eq!(each(&game.get(&format!("{WRITERS}?tick=5"))["systems"], "system"), json!(["movement", "bump"]));
    assert_eq!(each(&game.get(&format!("{WRITERS}?tick=7"))["systems"], "system"), json!(["movement", "steer"]));
    assert_eq!(each(&game.get("resources/score/writers")["systems"], "system"), json!(["count"]));
    assert_eq!(game.get("entities/ship/components/speed/writers")["systems"], json!([]));
    game.ask(&format!("GET {WRITERS}?tick=0"), "").assert_refused(404, "starts at tick 0");
    assert_eq!((game.world.tick(), game.position()), (9, Position { x: 9.0, y: 1.5 }));
}

#[test]
fn writers_include_commands() {
    let mut game = Game::new();
    let ship = game.ship;
    game.schedule = Schedule::new().with((move |mut commands: Commands| commands.despawn(ship)).named("sink"));
    game.play(1);
    let answer = game.get(WRITERS);
    assert_eq!(
        (each(&answer["systems"], "system"), each(&answer["systems"], "change")),
        (json!(["sink"]), json!(["removed"]))
    );
}

#[test]
fn writers_name_observers_for_their_writes_and_their_commands() {
    use dacapo::{Observer, On};

    #[derive(Event, Clone)]
    struct Gust;

    let mut game = Game::new();
    let ship = game.ship;
    let push = |gust: On<Gust>, mut all: Query<&mut Position>| all.get_mut(gust.entity()).unwrap().x += 1.0;
    let sink = |gust: On<Gust>, mut commands: Commands| commands.despawn(gust.entity());
    for observer in
        [Observer::new(sink).named("sink"), Observer::new(|_: On<Gust>| {}), Observer::new(push).named("push")]
    {
        game.world.observe(observer).unwrap();
    }
    let blow = move |mut all: Query<&mut Position>, mut commands: Commands| {
        all.for_each(|position| position.y += 1.0);
        commands.trigger_on(ship, Gust);
    };
    game.schedule = Schedule::new().with(blow.named("blow"));
    game.play(1);
    let writers = &game.get(WRITERS)["systems"];
    assert_eq!(each(writers, "system"), json!(["blow", "blow", "blow"]));
    assert_eq!(each(writers, "observer"), json!([null, "push", "sink"]));
    assert_eq!(each(writers, "change"), json!(["changed", "changed", "removed"]));
}

#[test]
fn edit_is_told_apart_from_the_systems_and_the_next_tick_can_still_be_run_again() {
    let mut game = Game::new();
    game.play(2);
    game.ok("PUT entities/ship/components/position?field=/x", "50");
    game.play(1);
    let edited = game.get(&format!("{WRITERS}?tick=2"));
    assert_eq!(edited["systems"][0]["fields"], json!([{ "field": "/x", "before": 1.0, "after": 2.0 }]));
    assert_eq!(edited["outside"]["fields"], json!([{ "field": "/x", "before": 2.0, "after": 50.0 }]));
    assert_eq!(game.get(WRITERS)["systems"][0]["fields"], json!([{ "field": "/x", "before": 50.0, "after": 51.0 }]));
}

#[test]
fn writers_refuse_to_guess_when_the_start_of_the_tick_was_never_recorded() {
    let mut game = Game::new();
    assert!(game.serve());
    game.world.insert(game.ship, Speed(3.0)).unwrap();
    game.schedule.run(&mut game.world, 1.0).unwrap();
    game.ask(&format!("GET {WRITERS}"), "").assert_refused(422, "edited after tick 0");
}

#[test]
fn rerun_borrows_the_transient_resources_that_a_system_needs() {
    #[derive(Resource)]
    #[resource(transient)]
    struct Wind(f32);

    fn blow(mut all: Query<&mut Position>, wind: Res<Wind>) {
        all.for_each(|position| position.y += wind.0);
    }

    let mut game = Game::new();
    game.world.insert_resource(Wind(2.0));
    game.schedule = Schedule::new().with(blow);
    game.play(1);
    assert_eq!(each(&game.get(WRITERS)["systems"], "system"), json!(["blow"]));
    game.play(1);
    assert_eq!(game.position().y, 4.0);
}
