//! What a script can do.

use dacapo::data::json;
use dacapo::prelude::*;
use dacapo_script::ModError;

use crate::game::{Health, Played, run};
use crate::says;

#[test]
fn a_script_reads_and_writes_the_games_types_and_its_own() -> Result {
    let mut played = Played::script(
        r#"
        const GIFT = [1, 2];
        system("give", #{ has: "health", lacks: ["secret", "bag"], once: true });
        fn give(units) { for unit in units { unit.insert("bag", #{ coins: GIFT, owner: units[0] }); } }

        system("earn", #{ has: "bag", writes: ["bag", "health", "count"] });
        fn earn(units) {
            for unit in units {
                unit.bag.coins.push(tick() * 10);
                unit.bag.coins[0] += 1;
                unit["test/bag"].kind = "hide";
                let owner = unit.bag.owner;
                owner.health.now -= unit.bag.coins.len();
                set_resource("count", resource("count") + 1);
            }
        }"#,
    )?;
    played.tick()?;
    played.tick()?;
    assert_eq!(played.get("c", "test/bag"), json!({ "coins": [3, 2, 10, 20], "owner": "1v1", "kind": "hide" }));
    assert_eq!(played.get("b", "health")["now"], 10 - 2 * 3 - 2 * 4);
    assert_eq!(played.game.registry().get_resource(&played.world, "test/count")?, 104);
    Ok(())
}

#[test]
fn changes_and_events_reach_observers_and_later_systems() -> Result {
    let mut played = Played::script(
        r#"
        system("start", #{ has: "secret", sends: ["hit", "shout"], once: true });
        fn start(units) {
            units[0].trigger("hit", #{ amount: 8 });
            let made = spawn_prefab("unit", #{ health: #{ now: 3 }, cursed: #{} });
            made.insert("health", #{ now: 4 });
            made.remove("cursed");
            spawn_entity(#{ cursed: #{} }).despawn();
            send("shout", #{ word: "hey" });
            trigger("shout", #{ word: "ho" });
        }
        system("listen", #{ changed: "health", events: "shout" });
        fn listen(units, shouts) { print(`${units.len()} changed`); for shout in shouts { print(shout.word); } }

        observer("shield", #{ on_trigger: "hit", before: "combat/wound" });
        fn shield(unit, hit) { hit.amount /= 2; set_event(hit); }
        observer("echo", #{ on_trigger: "shout" });
        fn echo(nobody, shout) { print(`${shout.word} ${nobody == ()}`); }
        observer("added", #{ on_add: "cursed" });
        fn added(unit) { print("added"); }
        observer("replaced", #{ on_replace: "health" });
        fn replaced(unit, old) { print(`${old.now} of ${old.max} became ${unit.health.now}`); }
        observer("removed", #{ on_remove: "cursed" });
        fn removed(unit) { print(`removed ${unit.has("cursed")}`); }
        observer("gone", #{ on_despawn: "cursed" });
        fn gone(unit) { print("gone"); }"#,
    )?;
    let first = "added; 3 of 10 became 4; removed true; added; gone; removed true; ho true; 4 changed; hey";
    assert_eq!(played.tick()?, first);
    assert_eq!(played.tick()?, "0 changed");
    assert_eq!(played.get("a", "health")["now"], 6);
    assert_eq!(played.world.query::<&Health>().count(), 4);
    Ok(())
}

#[test]
fn searches_and_the_library_give_what_the_manual_says() -> Result {
    for (expression, expected) in [
        ("near([0, 0], 5).len()", "2"),
        (r#"near(#{ x: 1.0, y: 0.0 }, 5.0, "secret")[0]"#, "0v1"),
        (r#"nearest(units[0].place, 99, ["health"], units[0])"#, "1v1"),
        (r#"nearest([0, 9], 1, []) == ()"#, "true"),
        (r#"find(["health", "secret"]).len()"#, "1"),
        (
            "[tick(), delta(), units[1].place.len(), units[0] == units[0], units[0].is_alive()]",
            "[1, 0.5, 2, true, true]",
        ),
        ("[chance(1), chance(0.0), random() < 1.0, random_below(1)]", "[true, false, true, 0]"),
        ("[abs(-2), sign(-2.0), min(1, 2), max(1.5, 1), clamp(5, 0, 3), clamp(0.5, 1, 2)]", "[2, -1, 1, 1.5, 3, 1.0]"),
        ("[pow(2, 3), sqrt(9), 2.7.floor().to_int(), 7 / 2, 7.0 / 2, cos(PI())]", "[8.0, 3.0, 2, 3, 3.5, -1.0]"),
        ("{ let a = [3, 1.5, 2]; a.sort(); a.insert(3, 9); a.remove(0); a.reverse(); a }", "[9, 3, 2]"),
        ("{ let a = [#{ k: 2 }, #{ k: 1 }]; a.sort_by(\"k\"); [a[0].k, #{ k: 2 } in a, a == a] }", "[1, true, true]"),
        (
            r#"["a" + 1 + [2], "é".len(), "abc".contains("b"), #{ b: 1, a: 2 }.keys()]"#,
            r#"["a1[2]", 1, true, ["a", "b"]]"#,
        ),
        (r#"switch 2 { 1 => "one", 2 => type_of(units[0]), _ => "many" }"#, "entity"),
    ] {
        assert_eq!(
            run(r#"reads: "place", spatial: true"#, &format!("print({expression});"))?,
            expected,
            "{expression}"
        );
    }
    Ok(())
}

#[test]
fn a_failure_names_the_mod_the_file_the_line_and_the_fix() {
    for (body, message) in [
        ("units[0].helth;", "there is no component `helth`; did you mean `health`?"),
        ("units[0].helth = 1;", "did you mean `health`?"),
        ("units[0].health.nw;", "there is no field `nw`"),
        ("units[0].health.now = 1;", "`act` has not declared that it writes `health`; add it to `writes`"),
        ("units[0].place;", "`act` has not declared that it reads `place`"),
        ("units[0].bag;", "has no test/bag"),
        ("units[0].secret;", "does not show the fields of `secret`"),
        (r#"set_resource("count", 0.5);"#, "test/count: expected a whole number"),
        (
            r#"units[0].insert("bag", #{ coins: [1, 300] });"#,
            "test/bag.coins[1]: expected a whole number from 0 to 255",
        ),
        (r#"spawn_prefab("unit", #{ health: #{ nw: 1 } });"#, "health has no field `nw`; did you mean `now`?"),
        (r#"spawn_prefab("unti");"#, "did you mean `unit`?"),
        (r#"send("shout", #{});"#, "add it to `sends`"),
        ("near([0, 0], 1);", "must declare `spatial: true`"),
        ("set_event(#{});", "only in an `on_trigger` observer"),
        ("units[7];", "there is no index 7 in a batch of 3"),
        ("let zero = 0; 1 / zero;", "Division by zero"),
        ("fly(1);", "there is no function `fly (i64)`"),
        (r#"throw "out of mana";"#, "out of mana"),
    ] {
        let error = run(r#"reads: ["bag", "secret"], writes: "count""#, body).expect_err(body);
        says(&error, &["system `test/act` failed: mod `test`: rules.rhai:2:", message]);
        let cause = error.downcast_ref::<ModError>().unwrap();
        assert_eq!(
            (cause.mod_name(), cause.file(), cause.position().unwrap().0),
            (Some("test"), Some("rules.rhai"), 2)
        );
    }
}

#[test]
fn a_failure_in_a_helper_gives_the_helpers_line_and_drops_the_queued_changes() -> Result {
    let script = "system(\"act\", #{});\nfn act() { spawn_entity(#{}); help(); }\nfn help() {\nthrow 1; }";
    let mut played = Played::script(script)?;
    says(played.tick().unwrap_err(), &["rules.rhai:4:1: 1"]);
    assert_eq!(played.world.len(), 3);
    Ok(())
}
