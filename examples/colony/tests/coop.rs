//! Co-op through a simulated relay, and between two processes on loopback.
#![cfg(all(feature = "coop", feature = "mods"))]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use colony::coop::{self, Client};
use colony::{DT, Game, InSquad, Order, PLAGUE, Seats, Setup, Squad, Team};
use dacapo::prelude::*;
use dacapo_online::{Notice, RelayConfig, Simulation, Status};

fn game(units: usize) -> Game {
    Game::new(Setup { units, mods: &[PLAGUE], ..Setup::default() }).unwrap()
}

fn player(relay: &Simulation, units: usize) -> (Game, Client) {
    let mut game = game(units);
    let client = coop::join(&mut game, coop::setup("room"), relay.link(0.05, 0.02, 0.05)).unwrap();
    (game, client)
}

/// Plays some seconds, and checks that all are then playing, and agree.
fn play(relay: &Simulation, players: &mut [(Game, Client)], seconds: u32) {
    for left in (0..seconds * 20).rev() {
        relay.advance(DT);
        for (game, client) in &mut *players {
            let status = client.advance(&mut game.world, DT, |_| ()).unwrap();
            assert!(left > 0 || status != Status::Connecting);
            assert!(client.notices().all(|notice| matches!(notice, Notice::Joined(_) | Notice::Left(_))));
        }
    }
    let tick = players.iter().map(|(_, client)| client.confirmed_tick()).min().unwrap() / 20 * 20;
    let checksums = Vec::from_iter(players.iter().map(|(_, client)| client.checksum(tick).unwrap()));
    assert_eq!(checksums, vec![checksums[0]; players.len()]);
}

/// The factions that have a squad under orders.
fn marching(world: &mut World) -> Vec<u8> {
    let squads = world.query::<(&Squad, &Team)>();
    let mut teams = Vec::from_iter(squads.iter().filter(|(squad, _)| squad.rally.is_some()).map(|(_, team)| team.0));
    teams.sort();
    teams
}

#[test]
fn players_stay_in_step_as_one_leaves_and_another_joins() {
    let relay = Simulation::new(RelayConfig::new(), 1);
    let mut players = vec![player(&relay, 60)];
    play(&relay, &mut players, 2);
    players.extend([player(&relay, 0), player(&relay, 0)]);
    play(&relay, &mut players, 3);
    for (game, client) in &mut players {
        client.command(&coop::bot(&game.world, client.seat().unwrap())).unwrap();
    }
    play(&relay, &mut players, 1);
    assert_eq!(marching(&mut players[0].0.world), [0, 1, 2]);

    players.retain(|(_, client)| client.seat() != Some(1));
    players.push(player(&relay, 0));
    play(&relay, &mut players, 3);
    let world = &mut players[2].0.world;
    assert_eq!((marching(world), &world.resource::<Seats>().0[..]), (vec![0, 2], &[0, 2, 3][..]));
}

#[test]
fn a_player_whose_mod_differs_is_told_which() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("cheaper-plague");
    std::fs::create_dir_all(&folder).unwrap();
    for file in std::fs::read_dir(PLAGUE).unwrap().map(Result::unwrap) {
        let text = std::fs::read_to_string(file.path()).unwrap();
        std::fs::write(folder.join(file.file_name()), text.replace("COST = 20", "COST = 2")).unwrap();
    }
    let relay = Simulation::new(RelayConfig::new(), 1);
    let mut players = [player(&relay, 20)];
    play(&relay, &mut players, 2);

    let mut cheat = Game::new(Setup { units: 0, mods: &[folder.to_str().unwrap()], ..Setup::default() }).unwrap();
    let mut client = coop::join(&mut cheat, coop::setup("room"), relay.link(0.05, 0.0, 0.0)).unwrap();
    let refusal = (0..40).find_map(|_| {
        relay.advance(DT);
        client.advance(&mut cheat.world, DT, |_| ()).err()
    });
    let refusal = refusal.unwrap().to_string();
    assert!(refusal.contains("mod plague"), "{refusal}");
}

#[test]
fn an_order_moves_only_its_players_living_units() {
    let mut game = game(20);
    game.tick().unwrap();
    let mut units = Vec::from_iter(game.world.query_filtered::<Entity, With<InSquad>>().iter());
    game.world.despawn(units[0]).unwrap();
    units.extend(units.clone());
    game.world.queue_command(1, Order::Move { units, to: (3, 4) });
    game.tick().unwrap();
    game.tick().unwrap();
    assert_eq!((marching(&mut game.world), game.world.query::<&Squad>().count()), (vec![1], 2));
}

#[test]
fn a_host_and_a_guest_print_the_same_last_line() {
    let colony = |words: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_colony"));
        command.args(words.split(' ')).args(["--ticks", "100", "--threads", "1"]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let mut host = colony("--host 127.0.0.1:0 --units 40");
    let mut notes = BufReader::new(host.stderr.take().unwrap()).lines();
    let guest = colony(&format!("--units 0 {}", notes.next().unwrap().unwrap().split_once("colony ").unwrap().1));
    let [guest, host] = [guest, host].map(|child| {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().lines().last().unwrap().to_owned()
    });
    assert!(host.starts_with("tick 100 checksum ") && host == guest, "{host}, {guest}");
}
