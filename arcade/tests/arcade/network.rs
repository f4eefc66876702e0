//! Network games between real processes over loopback, the sync test, and `arcade diff`.

use crate::support::Folder;
use arcade::games::duel::{Duel, Tank};
use arcade::{Game, Setup, TICK, Visitor, visit_games};
use dacapo::prelude::*;
use dacapo_net::{Error, Session, SyncTest, UdpSocket};
use std::net::SocketAddr;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

fn sync_test<G: Game>(schedule: Schedule, ticks: u32) -> Result<(), Error> {
    let mut world = G::world(Setup::at_most(&G::INFO, 200)).unwrap();
    let test = SyncTest::new(G::players(&world).max(1)).with_check_distance(7).with_delta(TICK);
    test.run(&mut world, schedule, G::registry(), ticks, G::bot)
}

#[test]
fn every_game_passes_the_sync_test() {
    struct Test;
    impl Visitor for Test {
        fn visit<G: Game>(&mut self) {
            sync_test::<G>(G::schedule(), 300).unwrap_or_else(|error| panic!("{}: {error}", G::INFO.name));
        }
    }
    visit_games(&mut Test);
}

#[test]
fn every_game_fails_the_sync_test_with_a_counter_outside_the_world() {
    struct Test;
    impl Visitor for Test {
        fn visit<G: Game>(&mut self) {
            let runs = AtomicU32::new(0);
            let fault = move |time: Res<Time>, mut commands: Commands| {
                if time.tick() == 20 {
                    commands.spawn(Name::new(format!("run{}", runs.fetch_add(1, Relaxed))));
                }
            };
            let outcome = sync_test::<G>(G::schedule().with(fault), 30);
            assert!(matches!(outcome, Err(Error::NotRepeatable { tick: 20, .. })), "{}: {outcome:?}", G::INFO.name);
        }
    }
    visit_games(&mut Test);
}

/// Loopback addresses whose ports are free, and a lock that keeps the other tests from taking them.
fn addresses<const N: usize>() -> (MutexGuard<'static, ()>, [SocketAddr; N]) {
    static PORTS: Mutex<()> = Mutex::new(());
    let lock = PORTS.lock().unwrap_or_else(PoisonError::into_inner);
    (lock, [(); N].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap()).map(|socket| socket.local_addr().unwrap()))
}

fn spawn(folder: &Folder, words: &str) -> Child {
    let mut command = folder.command(&format!("duel --headless {words}"));
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The exit status, the last line of standard output, and standard error.
fn ending(child: Child) -> (Option<i32>, String, String) {
    let output = child.wait_with_output().unwrap();
    let last = String::from_utf8(output.stdout).unwrap().lines().last().unwrap_or_default().to_owned();
    (output.status.code(), last, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn two_processes_and_a_spectator_print_the_same_last_checksum() {
    let (folder, (_lock, [a, b, c])) = (Folder::new(), addresses());
    let children = [
        format!("--bind {a} --peer {b} --player 0 --spectator {c} --threads 1"),
        format!("--bind {b} --peer {a} --player 1 --input-delay 0 --threads 2"),
        format!("--bind {c} --peer {a} --watch"),
    ];
    let endings = children.map(|words| spawn(&folder, &format!("--ticks 240 {words}"))).map(ending);
    assert!(endings[0].1.starts_with("tick 240 checksum "), "{endings:?}");
    assert!(endings.iter().all(|(status, last, _)| *status == Some(0) && *last == endings[0].1), "{endings:?}");
}

#[test]
fn a_process_on_a_dual_stack_socket_plays_with_one_on_ipv4() {
    if UdpSocket::bind("[::ffff:127.0.0.1]:0").is_err() {
        return println!("skipped: no IPv6 here");
    }
    let (folder, (_lock, [a, b])) = (Folder::new(), addresses());
    let children = [
        format!("--bind [::ffff:127.0.0.1]:{} --peer {b} --player 0", a.port()),
        format!("--bind {b} --peer {a} --player 1"),
    ];
    let [one, other] = children.map(|words| spawn(&folder, &format!("--ticks 10 {words}"))).map(ending);
    assert!(one.1.starts_with("tick 10 checksum ") && one.1 == other.1, "{one:?} {other:?}");
}

#[test]
fn processes_with_different_seeds_are_told_so() {
    let (folder, (_lock, [a, b])) = (Folder::new(), addresses());
    let children = [format!("--bind {a} --peer {b} --player 0"), format!("--bind {b} --peer {a} --player 1 --seed 2")];
    for (status, _, errors) in children.map(|words| spawn(&folder, &words)).map(ending) {
        assert!(status == Some(1) && errors.contains("the starting world's checksum is"), "{errors}");
    }
}

#[test]
fn a_planted_desync_is_reported_with_its_tick_and_the_diff_names_the_field() {
    let (folder, (_lock, [theirs])) = (Folder::new(), addresses());
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let child = spawn(&folder, &format!("--bind {theirs} --peer {} --player 0", socket.local_addr().unwrap()));

    let fault = |mut tanks: Query<&mut Tank>, time: Res<Time>| {
        tanks.for_each(|tank| tank.health += u32::from(time.tick() == 25 && tank.player == 1));
    };
    let mut world = Duel::world(Setup::at_most(&Duel::INFO, 2)).unwrap();
    let setup = dacapo_net::Setup::player(1, [theirs]);
    let mut session =
        Session::start(setup, socket, &mut world, Duel::schedule().with(fault), Duel::registry()).unwrap();
    let error = loop {
        let start = Instant::now();
        std::thread::sleep(Duration::from_millis(5));
        if let Err(error) = session.advance(&mut world, start.elapsed().as_secs_f32(), |world| Duel::bot(world, 1)) {
            break error;
        }
    };
    let (status, _, errors) = ending(child);
    assert!(matches!(error, Error::Desync { tick: 25, .. }), "{error}");
    assert!(status == Some(1) && errors.contains("error: desync at tick 25: player 0 and player 1"), "{errors}");

    Duel::registry().save(&world, folder.path("planted.sav")).unwrap();
    let (status, output) = diff(&folder, "desync-25-player0.sav planted.sav");
    assert_eq!((status, output.trim_end()), (1, r#"entity "tank1" (5v1) tank.health: 5 vs 6"#));
}

fn diff(folder: &Folder, words: &str) -> (i32, String) {
    let output = folder.command(&format!("diff {words}")).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn diff_tells_equal_saves_from_unreadable_ones() {
    let folder = Folder::new();
    folder.ending("tanks --ticks 5 --save tanks.sav");
    folder.ending("duel --ticks 5 --save duel.sav");
    folder.write("junk.sav", "junk");
    assert_eq!(diff(&folder, "tanks.sav tanks.sav"), (0, "no differences\n".to_owned()));
    for (words, message) in [
        ("tanks.sav duel.sav", "error: tanks.sav is a save of tanks, and duel.sav one of duel"),
        ("duel.sav junk.sav", "junk.sav"),
        ("missing.sav duel.sav", "missing.sav"),
        ("duel.sav", "<B>"),
    ] {
        let (status, output) = diff(&folder, words);
        assert!(status == 2 && output.contains(message) && !output.contains("no game"), "{words}: {output}");
    }
}

#[test]
fn bad_network_flags_get_a_message() {
    let (folder, (_lock, [a, b])) = (Folder::new(), addresses());
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap();
    for (words, message) in [
        (format!("duel --bind {a}"), "--peer"),
        (format!("duel --bind {a} --peer {b}"), "--player"),
        ("duel --player 1".to_owned(), "--bind"),
        (format!("duel --bind nowhere --peer {b} --player 0"), "nowhere"),
        (format!("tanks --bind {a} --peer {b} --player 0"), "tanks is not a network game"),
        (format!("duel --bind {a} --peer {b} --player 2"), "must be from 0 to 1, not 2"),
        (format!("duel --bind {a} --peer {b} --player 0 --count 3"), "has 3 players, but --peer makes 2"),
        (format!("duel --bind {a} --peer {a} --player 0"), "is not another peer's address"),
        (format!("duel --bind {a} --peer {b} {b} --player 0"), "both have the address"),
        (format!("duel --bind {a} --peer [::1]:{} --player 0", b.port()), "one is IPv4"),
        (format!("duel --bind {taken} --peer {b} --player 0"), "cannot listen on"),
        (format!("duel --bind {a} --peer {b} --player 0 --record x"), "--record"),
    ] {
        folder.refuses(&words, &[message]);
    }
}
