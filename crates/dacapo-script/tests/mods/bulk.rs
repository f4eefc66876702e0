//! Adding to and testing a number of a whole batch.

use dacapo::prelude::*;

use crate::game::run;
use crate::says;

#[test]
fn a_batch_is_added_to_and_narrowed_by_an_amount_or_by_a_field() -> Result {
    let body = r#"
        let second = units[1];
        second.health.now = 3;
        units.add("health.now", -1);
        units.below("health.now", 8.5).add("health.max", "health.now");
        for unit in units { print(`${unit.health.now} of ${unit.health.max}`); }
        print(units.at_least("health.now", 9).len());
        print(units.below("health.now", 9)[0] == units[1]);
        print(units.at_least("health.now", "health.max").len());
    "#;
    assert_eq!(run(r#"writes: "health""#, body)?, "9 of 10; 2 of 12; 9 of 10; 2; true; 0");
    Ok(())
}

#[test]
fn a_wrong_path_or_amount_is_refused_at_its_line() {
    let writes = r#"writes: "health""#;
    for (options, body, message) in [
        ("", r#"units.add("health.now", 1);"#, "has not declared that it writes `health`"),
        (writes, r#"units.add("health.now", "place");"#, "has not declared that it reads `place`"),
        (writes, r#"units.add("health.nw", 1);"#, "did you mean `now`?"),
        (writes, r#"units.below("health", 1);"#, "must both be numbers"),
        (writes, r#"units.add("health.now", 2147483647);"#, "2147483657"),
        (writes, r#"units.add("health.now", 0.5);"#, "10.5"),
    ] {
        says(run(options, body).expect_err(body), &["rules.rhai:2:", message]);
    }
}

#[test]
fn a_path_may_start_with_an_index_or_with_a_name_that_holds_a_dot() -> Result {
    let body = r#"units.add("place[1]", "place[0]"); print(units.at_least("place[1]", 3).len());"#;
    assert_eq!(run(r#"writes: "place""#, body)?, "2");

    let body =
        r#"let worn = find("health.shield"); worn.add("health.shield.now", 2); print(worn[0]["health.shield"].now);"#;
    assert_eq!(run(r#"writes: "health.shield""#, body)?, "7");
    Ok(())
}
