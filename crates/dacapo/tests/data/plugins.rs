//! Apps: the order of plugins' parts, and the worlds that a game makes.

use dacapo::data::DeterminismCheck;
use dacapo::{App, ErrorKind, Game, Retention, prelude::*};
use serde::{Deserialize, Serialize};

use crate::says;

#[derive(Resource, Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
struct Log(Vec<String>);

#[derive(Resource, Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
struct Luck(u32);

#[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
#[component(tracked)]
struct Rock;

#[derive(Event, Clone, Serialize, Deserialize)]
struct Step;

fn idle(name: &str) -> dacapo::System {
    (|| {}).named(name)
}

fn order(game: &Game) -> Vec<String> {
    game.schedule().systems().unwrap().iter().map(|system| system.name().to_owned()).collect()
}

fn combat(app: &mut App) {
    app.system(idle("aim"));
    app.system(Group::new("damage").with(idle("wound")).with(idle("thorns")));
    app.system(idle("bury"));
}

fn with_loot(loot: impl FnOnce(&mut App)) -> Result<Game> {
    App::new().plugin("combat", combat).plugin("loot", loot).build()
}

#[test]
fn constraints_place_systems_against_systems_groups_and_plugins() {
    let place = |constrain: &dyn Fn(&mut dacapo::Order)| {
        let game = with_loot(|app| constrain(&mut app.system(idle("drop")))).unwrap();
        order(&game).iter().position(|name| name == "loot/drop").unwrap()
    };
    assert_eq!(place(&|_| {}), 4);
    assert_eq!(place(&|it| _ = it.before("combat")), 0);
    assert_eq!(place(&|it| _ = it.before("combat/damage")), 1);
    assert_eq!(place(&|it| _ = it.before("combat/thorns")), 1);
    assert_eq!(place(&|it| _ = it.after("combat/wound").before("combat/bury")), 3);
    assert_eq!(place(&|it| _ = it.before_if_present("combat/bury").after_if_present("weather/rain")), 3);
}

#[test]
fn an_order_holds_through_a_plugin_with_no_systems() {
    let mut app = App::new();
    app.plugin("a", |app: &mut App| _ = app.system(idle("x")));
    app.plugin("b", |app: &mut App| _ = app.system(idle("x")));
    app.plugin("z", |app: &mut App| _ = app.whole_plugin().before("a"));
    assert_eq!(order(&app.build().unwrap()), ["a/x", "b/x"]);
    app.order("b").before("z");
    assert_eq!(order(&app.build().unwrap()), ["b/x", "a/x"]);
}

#[test]
fn random_plugins_sort_as_a_plain_model_does_in_any_order_of_adding() {
    let (mut sorted, mut cycles) = (0, 0);
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let sizes: Vec<_> = (0..rng.usize(2..6)).map(|_| rng.usize(1..4)).collect();
        let all: Vec<_> =
            sizes.iter().enumerate().flat_map(|(p, &n)| (0..n).map(move |s| format!("p{p}/s{s}"))).collect();
        let pick = |rng: &mut fastrand::Rng| {
            let name = &all[rng.usize(..all.len())];
            if rng.u8(..4) == 0 { name[..2].to_owned() } else { name.clone() }
        };
        let rules: Vec<_> =
            (0..rng.usize(..5)).map(|_| (rng.usize(..sizes.len()), pick(&mut rng), pick(&mut rng))).collect();

        let precedes = |one: &str, other: &str| {
            one[..2] == other[..2] && one < other
                || rules.iter().any(|(_, first, then)| one.starts_with(first) && other.starts_with(then))
        };
        let (mut left, mut expected) = (all.clone(), Vec::new());
        while let Some(at) = left.iter().position(|next| !left.iter().any(|other| precedes(other, next))) {
            expected.push(left.remove(at));
        }

        let mut build = || {
            let (mut app, mut plugins) = (App::new(), Vec::from_iter(0..sizes.len()));
            rng.shuffle(&mut plugins);
            for plugin in plugins {
                app.plugin(&format!("p{plugin}"), |app: &mut App| {
                    (0..sizes[plugin]).for_each(|at| _ = app.system(idle(&format!("s{at}"))));
                    for (_, first, then) in rules.iter().filter(|rule| rule.0 == plugin) {
                        if seed % 2 == 0 { _ = app.order(first).before(then) } else { _ = app.order(then).after(first) }
                    }
                });
            }
            app.build().map(|game| order(&game)).map_err(|error| (error.kind(), error.to_string()))
        };
        let result = build();
        assert_eq!(result, build(), "seed {seed}");
        if left.is_empty() {
            assert_eq!(result.unwrap(), expected, "seed {seed}");
            sorted += 1;
        } else {
            assert_eq!(result.unwrap_err().0, ErrorKind::Cycle, "seed {seed}");
            cycles += 1;
        }
    }
    assert!(sorted > 50 && cycles > 50, "{sorted} sorted, {cycles} with cycles");
}

#[test]
fn a_cycle_is_shown_link_by_link() {
    let error = with_loot(|app| _ = app.system(idle("drop")).after("combat/bury").before("combat/aim")).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the order of the systems has a cycle:
  `combat/aim` comes before `combat/bury`: they were added in that order
  `combat/bury` comes before `loot/drop`: plugin `loot` puts `loot/drop` after `combat/bury`
  `loot/drop` comes before `combat/aim`: plugin `loot` puts `loot/drop` before `combat/aim`"
    );
    let error = with_loot(|app| _ = app.system(idle("drop")).after("combat/wound").before("combat/thorns"));
    says(error.unwrap_err(), &["nothing can go between the members of the group `combat/damage`"]);
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    let after = |name: &str| with_loot(|app| _ = app.system(idle("drop")).after(name)).unwrap_err();
    says(after("combat/damag"), &["plugin `loot` puts `loot/drop` after `combat/damag`", "mean `combat/damage`?"]);
    says(after("bury"), &["did you mean `combat/bury`?"]);
    says(after("combat/resurrection"), &["it has `combat/aim`, `combat/bury`"]);
    says(after("weather"), &["there is no plugin `weather`", "after_if_present"]);
    let optional = with_loot(|app| _ = app.system(idle("drop")).after_if_present("combat/burry"));
    assert_eq!(optional.unwrap_err().kind(), ErrorKind::BadName);
}

#[test]
fn build_refuses_bad_plugin_names_and_systems_that_cannot_run() {
    says(App::new().plugin("a", combat).plugin("a", combat).build().unwrap_err(), &["`a` is added twice"]);
    for name in ["", "a/b"] {
        says(App::new().plugin(name, combat).build().unwrap_err(), &["cannot be a plugin's name"]);
    }
    let error = with_loot(|app| _ = app.system((|_: ResMut<Luck>, _: Res<Luck>| {}).named("roll"))).unwrap_err();
    assert_eq!((error.kind(), error.system()), (ErrorKind::Conflict, Some("loot/roll")));

    let mut app = App::new();
    app.plugin("combat", combat).system(idle("combat"));
    app.system(idle("draw")).after("combat");
    says(app.build().unwrap_err(), &["`combat` has two meanings"]);
}

fn noisy(name: &'static str) -> impl FnOnce(&mut App) {
    fn listen(mut steps: EventReader<Step>, mut luck: ResMut<Luck>) {
        luck.0 += steps.read().count() as u32;
    }
    move |app| {
        app.component::<Rock>("rock").event::<Step>("step");
        app.resource_or_default::<Log>("log").resource_or_default::<Luck>("luck");
        app.on_add(move |_: &Rock, hook| hook.resource_mut::<Log>().0.push(format!("{name} hook")));
        app.setup(move |world| world.resource_mut::<Log>().0.push(format!("{name} setup")));
        app.system(|mut steps: EventWriter<Step>| steps.send(Step));
        app.system(listen);
    }
}

#[test]
fn hooks_and_setup_steps_follow_the_order_of_plugins() {
    let mut app = App::new();
    app.plugin("c", noisy("c")).plugin("b", noisy("b")).plugin("a", noisy("a"));
    app.order("a").after("b");
    let mut world = app.build().unwrap().new_world();
    world.spawn(Rock);
    assert_eq!(world.resource::<Log>().0, ["b setup", "a setup", "c setup", "b hook", "a hook", "c hook"]);
}

#[test]
fn one_function_in_two_plugins_reads_for_itself_and_passes_the_determinism_check() {
    let game = App::new().plugin("a", noisy("a")).plugin("b", noisy("b")).build().unwrap();
    let mut world = game.new_world();
    (0..2).for_each(|_| game.schedule().run(&mut world, 0.0).unwrap());
    assert_eq!(world.resource::<Luck>().0, 3 + 4);
    DeterminismCheck::new(game.registry(), game.schedule()).with_ticks(3).run(|| game.new_world()).unwrap();
}

#[test]
fn events_are_dropped_once_read_in_new_worlds_forks_and_older_saves() {
    let game = App::new().plugin("a", noisy("a")).build().unwrap();
    let mut loaded = game.new_world();
    game.registry().load_bytes(&mut loaded, &Registry::new().save_bytes(&World::new()).unwrap()).unwrap();
    let mut opted_out = game.new_world();
    opted_out.set_retention::<Step>(Retention::default());
    let worlds = [(game.new_world(), 65), (game.new_world().fork().unwrap(), 65), (loaded, 65), (opted_out, 100)];
    for (mut world, kept) in worlds {
        let rock = world.spawn(Rock);
        world.despawn(rock).unwrap();
        (0..100).for_each(|_| game.schedule().run(&mut world, 0.0).unwrap());
        assert_eq!((world.events::<Step>().count(), world.events::<Removed<Rock>>().count()), (kept, 0));
    }
}

#[test]
fn an_older_save_gains_a_default_resource_and_a_removed_one_stays_absent() {
    let mut app = App::new();
    app.resource_or_default::<Log>("log");
    let old = app.build().unwrap();
    let new = app.resource_or_else("luck", || Luck(7)).build().unwrap();
    let reload = |from: &Game, world: &World| {
        let mut other = new.new_world();
        other.insert_resource(Luck(1));
        new.registry().load_bytes(&mut other, &from.registry().save_bytes(world).unwrap()).unwrap();
        (other.get_resource::<Log>().is_some(), other.get_resource::<Luck>().cloned())
    };
    let mut world = old.new_world();
    assert_eq!(reload(&old, &world), (true, Some(Luck(7))));
    world.remove_resource::<Log>();
    assert_eq!(reload(&old, &world), (false, Some(Luck(7))));

    let mut world = new.new_world();
    world.resource_mut::<Luck>().0 += 1;
    assert_eq!(reload(&new, &world), (true, Some(Luck(8))));
    world.remove_resource::<Luck>();
    assert_eq!(reload(&new, &world), (true, None));
}

#[test]
fn installing_another_game_replaces_hooks_and_keeps_state() {
    let mut world = App::new().plugin("a", noisy("a")).build().unwrap().new_world();
    world.remove_resource::<Luck>();
    App::new().plugin("b", noisy("b")).build().unwrap().install(&mut world);
    world.spawn(Rock);
    assert_eq!(world.resource::<Log>().0, ["a setup", "b hook"]);
    assert_eq!(world.resource::<Luck>(), &Luck(0));
}

#[test]
fn a_schedule_and_a_view_that_have_run_can_be_added_to() {
    let (mut schedule, mut world, mut frames) = (Schedule::new(), World::new(), 0);
    let mut view = View::new();
    world.insert_resource(Luck(0));
    schedule.run(&mut world, 0.0).and_then(|()| view.run(&mut world)).unwrap();
    schedule.add(|mut luck: ResMut<Luck>| luck.0 += 1).run(&mut world, 0.0).unwrap();
    view.add(|luck: Res<Luck>| frames += luck.0).run(&mut world).unwrap();
    assert_eq!(view.add(|_: ResMut<Luck>| {}).run(&mut world).unwrap_err().kind(), ErrorKind::NotAllowed);
    drop(view);
    assert_eq!(frames, 1);
}
