//! Several mods together, and what is said of one that cannot be loaded.

use dacapo::prelude::*;
use dacapo_script::{Mod, Mods};

use crate::game::{Played, app, scripted};
use crate::says;

/// A mod that prints its name each tick, and sets the units' health to `health`.
fn chatty(name: &str, after: &str, health: u8) -> Mod {
    let manifest =
        format!(r#"{{ "name": "{name}", "version": "1", "after": [{after}], "scenes": ["s"], "scripts": ["r"] }}"#);
    let scene = format!(
        r#"{{ "version": 1, "patches": {{ "unit": {{ "components": {{ "health": {{ "now": {health} }} }} }} }} }}"#
    );
    let script = format!(r#"system("say", #{{}}); fn say() {{ print("{name}"); }}"#);
    Mod::from_files([("mod.json", manifest), ("s", scene), ("r", script)]).unwrap()
}

#[test]
fn mods_go_by_name_and_by_after_whatever_order_they_are_added_in() -> Result {
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        let mods = [chatty("a", r#""z", "combat""#, 1), chatty("m", "", 2), chatty("z", "", 3)];
        let mut played = Played::with(order.map(|at| mods[at].clone()))?;
        assert_eq!(played.tick()?, "m; z; a");
        assert_eq!(played.get("a", "health")["now"], 1);
    }
    Ok(())
}

#[test]
fn mods_that_do_not_fit_together_are_refused_and_the_app_stays_as_it_was() -> Result {
    let refusal = |mods: &[Mod]| Played::with(mods.to_vec()).err().unwrap();
    says(refusal(&[chatty("a", "", 1), chatty("a", "", 2)]), &["mod `a`", "has the same name"]);
    says(refusal(&[chatty("a", r#""b""#, 1), chatty("b", r#""a""#, 2)]), &["in a circle among `a`, `b`"]);
    says(refusal(&[chatty("a", "", 1), chatty("b", r#""magic""#, 1)]), &["mod `b`: mod.json: ", "`magic`"]);
    says(refusal(&[chatty("a", "", 1), chatty("combat", "", 1)]), &["mod `combat`: mod.json: ", "`combat`"]);

    let mut app = app();
    let before = app.build()?;
    assert!(Mods::new().with(scripted("oops(")).load(&mut app).is_err());
    assert_eq!(app.build()?.registry().fingerprint(), before.registry().fingerprint());
    Ok(())
}

#[test]
fn a_wrong_declaration_is_found_when_the_mod_is_loaded() {
    for (line, message) in [
        (r#"system("act", #{ write: "health" });"#, "there is no option `write`; did you mean `writes`?"),
        (r#"system("act", #{ reads: "helth" });"#, "did you mean `health`?"),
        (r#"system("act", #{ reads: "shout" });"#, "`shout` is an event"),
        (r#"system("act", #{ reads: 3 });"#, "`reads` takes names in quotes"),
        (r#"system("act", #{ has: "health" });"#, "needs a function `fn act(entities)`"),
        (r#"system("act", #{ changed: "place" });"#, "place: it is not tracked"),
        (r#"system("act", #{ after: "combat/fihgt" });"#, "combat/fight"),
        (r#"system("act", #{ after: "combat", before: "combat/fight" });"#, "combat/fight"),
        (r#"system("act", #{}); system("act", #{});"#, "already has a system or an observer called `act`"),
        (r#"observer("act", #{});"#, "exactly one of on_trigger"),
        (r#"observer("act", #{ on_trigger: "hit" });"#, "`fn act(entity, event)`"),
        ("fn other() { healht += 1; }", "there is no variable `healht`"),
        ("tick();", "there is no function `tick"),
        ("let x = ;", "rules.rhai:2:9: "),
    ] {
        let error = Played::script(&format!("fn act() {{}}\n{line}")).err().expect(line);
        says(error, &["mod `test`: rules.rhai:2:", message]);
    }
}

#[test]
fn a_save_says_which_mod_it_needs_and_a_world_goes_on_with_an_edited_script() -> Result {
    let script = |step| {
        format!(
            r#"system("act", #{{ writes: "count" }}); fn act() {{ set_resource("count", resource("count") + {step}); }}"#
        )
    };
    let (mut old, new, mut plain) = (Played::script(&script(1))?, Played::script(&script(10))?, Played::with([])?);
    old.tick()?;
    let save = old.game.registry().save_bytes(&old.world)?;
    says(plain.game.registry().load_bytes(&mut plain.world, &save).unwrap_err(), &["mod", "`test`"]);

    new.game.install(&mut old.world);
    new.game.schedule().run(&mut old.world, 0.5)?;
    assert_eq!(new.game.registry().get_resource(&old.world, "test/count")?, 111);
    Ok(())
}

#[test]
fn signatures_tell_which_mod_differs_and_ignore_how_files_were_saved() {
    let of = |script: &str| Mods::new().with(chatty("a", "", 1)).with(scripted(script)).signatures();
    let (ours, theirs) = (of("// é\nconst A = 1;\n"), of("// é\nconst A = 2;\n"));
    assert_eq!(Vec::from_iter(ours.keys().filter(|&key| ours[key] != theirs[key])), ["mod test"]);
    assert_eq!(ours, of("\u{feff}// é\r\nconst A = 1;\r\n"));
}
