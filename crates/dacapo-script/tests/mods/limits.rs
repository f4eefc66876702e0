//! Scripts that would not end, would take all the memory, or would differ between machines.

use std::time::{Duration, Instant};

use dacapo::prelude::*;

use crate::game::{Health, Played, run};
use crate::says;

const STEPS: &str = "more than 200000 steps";
const SIZE: &str = "too large";

#[test]
fn an_endless_or_greedy_script_is_stopped_quickly() {
    let big = r#"let s = "x"; for i in 0..15 { s += s; }"#;
    for (body, message) in [
        ("let i = 0; loop { i += 1; }", STEPS),
        ("loop { for unit in units {} }", STEPS),
        (r#"loop { for unit in find("health") {} }"#, STEPS),
        (r#"loop { for unit in units.at_least("health.now", 0) {} }"#, STEPS),
        ("let a = []; loop { a.push(1); }", STEPS),
        (r#"let s = "x"; loop { s += s; }"#, SIZE),
        ("let a = [1]; loop { a = [a, a]; }", SIZE),
        ("let a = [1]; loop { a = [a]; }", SIZE),
        ("let a = [1, 1]; loop { a[0] = a; a[1] = a; }", SIZE),
        (&format!("{big} let m = #{{}}; let i = 0; loop {{ i += 1; m[s + i] = 1; }}"), SIZE),
        (&format!("{big} loop {{ let copy = s + 1; }}"), STEPS),
        ("loop { spawn_entity(#{}); }", "at most 1000 changes"),
        (r#"loop { send("shout", #{}); }"#, "at most 1000 changes"),
    ] {
        let start = Instant::now();
        says(run(r#"sends: "shout""#, body).expect_err(body), &["mod `test`: rules.rhai:2:", message]);
        assert!(start.elapsed() < Duration::from_secs(10), "{body}");
    }
    // With no variable to stop at, the place is that of the system's declaration.
    for (body, message) in [("loop {}", STEPS), ("for i in 0..9223372036854775807 {}", STEPS), ("act(1);", "8 deep")] {
        says(run("", body).expect_err(body), &["mod `test`: rules.rhai:1:1: ", message]);
    }
    says(Played::script("loop {}").err().unwrap(), &["mod `test`: rules.rhai", STEPS]);
}

#[test]
fn each_entity_has_its_own_steps_and_spawns_are_capped_for_the_call() -> Result {
    let script =
        |body| format!(r#"system("act", #{{ has: "health" }}); fn act(units) {{ for unit in units {{ {body} }} }}"#);
    Played::script(&script("for i in 0..150000 {}"))?.tick()?;

    run("", r#"for unit in units.below("health.now", 11) { for i in 0..150000 {} }"#)?;

    let mut played = Played::script(&script("for i in 0..1000 { spawn_entity(#{}); }"))?;
    played.world.spawn_batch(vec![Health::default(); 8]);
    says(played.tick().unwrap_err(), &["at most 10000 entities in one call"]);
    Ok(())
}

#[test]
fn an_observer_that_sets_itself_off_is_stopped() -> Result {
    let script = r#"
        system("act", #{ sends: "shout" }); fn act() { trigger("shout", #{}); }
        observer("again", #{ on_trigger: "shout", sends: "shout" }); fn again(nobody, shout) { trigger("shout", shout); }"#;
    says(Played::script(script)?.tick().unwrap_err(), &["`test/again` sets off `test/again`"]);
    Ok(())
}

#[test]
fn the_deepest_script_that_is_allowed_fits_a_threads_stack() {
    for (open, close) in
        [("1 + (", ")"), ("abs(", ")"), ("if true { ", " }"), ("[", "][0]"), ("for i in 0..1 { ", " }")]
    {
        let script = |depth: usize| {
            format!(r#"system("act", #{{}}); fn act() {{ {}act(){} }}"#, open.repeat(depth), close.repeat(depth))
        };
        says(Played::script(&script(10_000)).err().unwrap(), &["rules.rhai:1:", "nest too deep"]);
        let depths: Vec<_> = (0..70).collect();
        let deepest = depths.partition_point(|&depth| Played::script(&script(depth)).is_ok()) - 1;
        assert!(deepest >= 6, "{open}: {deepest}");
        says(Played::script(&script(deepest)).unwrap().tick().unwrap_err(), &["at most 8 deep"]);
    }
}

#[test]
fn a_script_has_no_clock_no_files_and_no_platform_maths() {
    for (body, message) in [
        ("2.0 ** 0.5;", "scripts have no `**`; write `pow(x, y)`"),
        ("let x = 2.0; x **= 0.5;", "scripts have no `**=`"),
        (r#"eval("1");"#, "scripts have no `eval`"),
        ("try { loop {} } catch {}", "scripts have no `try`"),
        (r#"Fn("**").call(2.0, 0.5);"#, "scripts have no `Fn`"),
        ("let f = act; curry(f, f);", "scripts have no `curry`"),
        ("let f = act; f.curry(f);", "Syntax error"),
        ("this.x = 1;", "scripts have no `this`"),
        ("let f = |x| x;", "rules.rhai:2:"),
        (r#"import "other" as other;"#, "rules.rhai:2:"),
        ("timestamp();", "there is no function `timestamp"),
        ("sleep(1);", "there is no function `sleep"),
        (r#"spawn("unit");"#, "write `spawn_entity` or `spawn_prefab`"),
    ] {
        says(run("", body).expect_err(body), &["rules.rhai:2:", message]);
    }
}

#[test]
fn a_script_cannot_remember_anything() {
    let changing = |top: &str, change: &str| {
        let script = format!(r#"{top} system("act", #{{}}); fn act() {{ {change} print(seen); }}"#);
        Played::script(&script).and_then(|mut played| Ok([played.tick()?, played.tick()?]))
    };
    says(changing("let seen = 0;", "seen += 1;").unwrap_err(), &["there is no variable `seen`"]);
    says(changing("const seen = 0;", "seen += 1;").unwrap_err(), &["constant"]);
    assert!(changing("const seen = [];", "seen.push(1);").map_or(true, |printed| printed[0] == printed[1]));
}
