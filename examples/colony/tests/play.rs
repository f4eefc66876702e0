//! The game, through its library and its command.
#![cfg(feature = "mods")]

use std::process::{Command, Output};

use colony::*;
use dacapo::data::{DeterminismCheck, Origin};
use dacapo::prelude::*;

fn game(units: usize) -> Game {
    Game::new(Setup { units, mods: &[PLAGUE], ..Setup::default() }).unwrap()
}

fn play(game: &mut Game, ticks: u32) {
    (0..ticks).for_each(|_| game.tick().unwrap());
}

fn units_of(game: &Game, kind: &str) -> Vec<Entity> {
    let is_one = |&unit: &Entity| game.world.get::<Origin>(unit).is_some_and(|origin| origin.prefab() == Some(kind));
    game.world.entities().filter(is_one).collect()
}

fn first(game: &Game, kind: &str) -> Entity {
    units_of(game, kind)[0]
}

fn colony(args: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_colony")).args(args.split(' ')).output().unwrap()
}

fn last_line(args: &str) -> String {
    String::from_utf8(colony(args).stdout).unwrap().lines().last().unwrap().into()
}

#[test]
fn the_usual_game_ends_with_its_pinned_checksum() {
    let mut game = game(300);
    play(&mut game, 201);
    let Tally { hits, deaths } = *game.world.resource();
    assert_eq!((game.world.len(), hits, deaths, game.checksum().unwrap()), (547, 25_783, 31, 0xaf0f_cfc6_91a2_7126));
}

#[test]
fn the_plugins_give_one_checksum_in_any_order() {
    let end = |plugins: &[Part]| {
        let mut game = Game::new(Setup { units: 60, plugins, ..Setup::default() }).unwrap();
        game.world.query::<&mut Health>().for_each(|health| health.now = 3.0);
        play(&mut game, 30);
        assert!(game.world.resource::<Tally>().deaths > 0);
        (game.rules.to_string(), game.checksum().unwrap())
    };
    let (usual, mut plugins, mut random) = (end(PLUGINS), PLUGINS.to_vec(), fastrand::Rng::with_seed(1));
    for _ in 0..12 {
        random.shuffle(&mut plugins);
        assert_eq!(end(&plugins), usual, "{:?}", Vec::from_iter(plugins.iter().map(|plugin| plugin.0)));
    }
}

#[test]
fn a_row_of_sappers_explodes_within_one_tick_and_leaves_its_loot() {
    let mut game = game(120);
    let sappers = units_of(&game, "sapper");
    game.world.query::<&mut Pos>().for_each(|at| at.0 = glam::vec2(80.0, 80.0));
    // The gaps narrow, so that each one's nearest neighbour is the next.
    let mut x = 0.0;
    for (place, &sapper) in sappers.iter().enumerate() {
        game.world.insert(sapper, (Pos(glam::vec2(x, 0.0)), Team(0), Legs { speed: 0.0 })).unwrap();
        x += 5.0 - 0.2 * place as f32;
    }
    play(&mut game, 1);
    game.world.trigger_on(sappers[0], Hit { by: None, amount: 99.0 }).unwrap();
    assert_eq!((sappers.len(), sappers.iter().filter(|&&it| game.world.contains(it)).count()), (12, 0));
    assert_eq!(game.world.query::<(&Pos, &Deposit)>().iter().filter(|(at, _)| at.y == 0.0).count(), 12);
}

#[test]
fn the_command_times_each_system_and_ends_with_the_checksum() {
    let mut game = game(50);
    play(&mut game, 10);
    let report = String::from_utf8(colony("--units 50 --ticks 10 --mod mods/plague").stdout).unwrap();
    for system in game.rules.systems().unwrap() {
        assert!(report.lines().any(|line| line.starts_with(system.name())), "{} is not in\n{report}", system.name());
    }
    assert!(report.ends_with(&format!("\ntick 10 checksum {:016x}\n", game.checksum().unwrap())), "{report}");
}

#[test]
fn the_seed_and_the_mod_change_the_game_and_threads_do_not() {
    let end = |flags: &str| last_line(&format!("--units 2000 --ticks 3 {flags}"));
    let usual = end("--threads 1");
    assert_eq!(end("--threads 3"), usual);
    assert_ne!(end("--seed 8"), usual);
    assert_ne!(end("--mod mods/plague"), usual);
    assert!(last_line("--units 0 --ticks 2").starts_with("tick 2 checksum "));
}

#[test]
fn a_bad_flag_is_refused_by_name() {
    for args in ["--units many", "--units 9999999", "--ticks -1", "--seed", "--threads 0", "--mod", "--fast"] {
        let output = colony(args);
        let (flag, error) = (args.split(' ').next().unwrap(), String::from_utf8(output.stderr).unwrap());
        assert!(!output.status.success() && error.lines().next().unwrap().contains(flag), "{args}: {error}");
    }
}

#[test]
fn the_rules_pass_the_determinism_check() {
    let Game { registry, rules, .. } = game(0);
    DeterminismCheck::new(&registry, &rules).with_ticks(15).run(|| game(40).world).unwrap();
}

#[test]
fn a_pact_is_made_and_broken_by_orders() {
    let mut game = game(10);
    for on in [true, false] {
        game.world.queue_command(0, Order::Ally { with: 4, on });
        play(&mut game, 1);
        let friends = game.world.resource::<Friends>().0;
        assert_eq!((friends[0] >> 4 & 1 == 1, friends[4] & 1 == 1), (on, on));
    }
}

#[test]
fn a_squad_takes_half_damage_while_its_leader_is_in_an_allys_building() {
    // Faction 5 has one squad, whose leader starts in a building of faction 1.
    let mut game = game(60);
    let leader = game.world.query::<(Entity, &Team, &Inside)>().iter().find(|it| it.1.0 == 5).unwrap().0;
    game.world.insert(leader, Armor(0.0)).unwrap();
    for (on, sheltered, harm) in [(true, 10, 2.0), (false, 0, 4.0)] {
        game.world.queue_command(5, Order::Ally { with: 1, on });
        play(&mut game, 1);
        let teams = Vec::from_iter(game.world.query_ref::<&Team, With<Sheltered>>().iter().map(|team| team.0));
        assert_eq!(teams, vec![5; sheltered]);
        game.world.get_mut::<Health>(leader).unwrap().now = 20.0;
        game.world.trigger_on(leader, Hit { by: None, amount: 4.0 }).unwrap();
        assert_eq!(game.world.get::<Health>(leader).unwrap().now, 20.0 - harm);
    }
}

#[test]
fn a_mods_rules_spend_mana_on_health() {
    let mut game = game(10);
    let shaman = first(&game, "shaman");
    let mana = game.registry.field::<f32>("plague/mana").unwrap();
    let state = |world: &World| (world.field(shaman, &mana).unwrap(), world.require::<Health>(shaman).unwrap().now);
    play(&mut game, 19);
    assert_eq!(state(&game.world), (19.0, 100.0));
    game.world.require_mut::<Health>(shaman).unwrap().now = 92.0;
    play(&mut game, 1);
    assert_eq!(state(&game.world), (0.0, 97.0));
    play(&mut game, 20);
    assert_eq!(state(&game.world), (0.0, 100.0));
}

#[test]
fn a_reload_reaches_living_units_but_keeps_what_they_changed() {
    let mut game = game(10);
    let (knight, archer, sapper) = (first(&game, "knight"), first(&game, "archer"), first(&game, "sapper"));
    game.world.require_mut::<Weapon>(sapper).unwrap().damage = 50.0;
    let edited = UNITS.replace(r#""damage": 4"#, r#""damage": 9"#).replace(r#""sight": 20"#, r#""sight": 24"#);
    let error = game.reload(&edited.replace("thorns", "thorn"), &[PLAGUE]).unwrap_err().to_string();
    assert!(error.contains("units.json:") && error.contains("did you mean `thorns`"), "{error}");
    assert_eq!(game.reload(&edited, &[PLAGUE]).unwrap(), 7);
    let weapon = |unit| game.world.get::<Weapon>(unit).map(|weapon| (weapon.damage, weapon.sight)).unwrap();
    assert_eq!([knight, archer, sapper].map(weapon), [(9.0, 24.0), (2.0, 24.0), (50.0, 24.0)]);
}

#[test]
fn a_save_of_version_1_loads_and_plays() {
    #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    struct StatsV1 {
        hp: f32,
        max_hp: f32,
        armor: f32,
    }
    let (mut old_names, mut old) = (Registry::new(), World::new());
    old_names.component::<StatsV1>("stats").resource::<dacapo::Random>("dice").resource::<MapSize>("map");
    old.insert_resource(dacapo::Random::new(7));
    old.insert_resource(MapSize(100.0));
    let knight = old.spawn(StatsV1 { hp: 30.0, max_hp: 90.0, armor: 0.25 });
    let save = old_names.save_bytes(&old).unwrap();

    let mut new = game(0);
    new.registry.load_bytes(&mut new.world, &save).unwrap();
    play(&mut new, 1);
    assert_eq!(new.world.get(knight), Some(&Health { now: 30.0, max: 90.0 }));
    assert_eq!(new.world.get(knight), Some(&Armor(0.25)));
}

#[test]
fn a_position_of_version_1_keeps_its_value() {
    let (mut old_names, mut old, place) = (Registry::new(), World::new(), Pos(glam::vec2(1.0, 2.0)));
    old_names.component::<Pos>("position");
    let unit = old.spawn(place);
    let (mut world, _, registry) = build();
    registry.load_bytes(&mut world, &old_names.save_bytes(&old).unwrap()).unwrap();
    assert_eq!(world.get(unit), Some(&place));
    assert!(world.get_resource::<Seats>().is_some(), "a resource that is newer than the save has its default");
}

#[test]
fn the_manuals_first_mod_runs_as_it_is_printed() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("medics");
    std::fs::create_dir_all(&folder).unwrap();
    let blocks = include_str!("../../../docs/mods.md").split("```").skip(1).step_by(2);
    for (file, block) in ["mod.json", "types.json", "units.json", "rules.rhai"].into_iter().zip(blocks) {
        std::fs::write(folder.join(file), block.split_once('\n').unwrap().1).unwrap();
    }
    let mut game = Game::new(Setup { units: 60, mods: &[folder.to_str().unwrap()], ..Setup::default() }).unwrap();
    game.world.query::<&mut Health>().for_each(|health| health.now = 45.0_f32.min(health.max));
    play(&mut game, 5);
    assert!(game.registry.get_resource(&game.world, "medics/doses_given").unwrap().as_u64() >= Some(6));
}
