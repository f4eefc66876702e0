//! Online games between real processes, on relays that these tests start on loopback.

use crate::support::Folder;
use arcade::games::duel::{Duel, Orders, Round};
use arcade::{Game, Setup, TICK};
use dacapo_online::{Client, Relay, RelayConfig, Status};
use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStderr, Stdio};
use std::time::{Duration, Instant};

/// A headless Duel, which is killed when this is dropped.
struct Process(Child, Lines<BufReader<ChildStderr>>);

impl Process {
    fn start(folder: &Folder, words: &str) -> Self {
        let mut command = folder.command(&format!("duel --headless --threads 1 {words}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let notes = BufReader::new(child.stderr.take().unwrap()).lines();
        Self(child, notes)
    }

    /// Waits for a note that holds `text`, and returns the word after that.
    #[track_caller]
    fn says(&mut self, text: &str) -> String {
        let mut earlier = Vec::new();
        for line in self.1.by_ref().map(Result::unwrap) {
            match line.split_once(text) {
                Some((_, rest)) => return rest.split_whitespace().next().unwrap_or_default().to_owned(),
                None => earlier.push(line),
            }
        }
        panic!("it never said {text:?}: {earlier:?}");
    }

    #[track_caller]
    fn last_line(mut self) -> String {
        let notes: Vec<_> = self.1.by_ref().map(Result::unwrap).collect();
        assert!(self.0.wait().unwrap().success(), "{notes:?}");
        BufReader::new(self.0.stdout.take().unwrap()).lines().last().unwrap().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn a_guest_is_killed_and_takes_its_seat_back_and_all_end_with_the_replays_checksum() {
    let folder = Folder::new();
    let mut host = Process::start(&folder, "--host 127.0.0.1:0 --room a --password b --seed 5 --ticks 600 --record r");
    let stranger = format!("--join {} --room a --ticks 600", host.says("--join "));
    let mut guest = Process::start(&folder, &format!("{stranger} --password b"));
    let token = guest.says("--token ");
    host.says("player 1 has joined");
    drop(guest);
    let mut guest = Process::start(&folder, &format!("{stranger} --password b --token {token}"));
    assert_eq!(guest.says("you are player "), "1;");
    folder.refuses(&format!("duel {stranger}"), &["the room needs a password"]);

    let last = guest.last_line();
    assert!(last.starts_with("tick 600 checksum "), "{last}");
    assert_eq!([host.last_line(), folder.ending("duel --replay r")], [last.clone(), last]);
}

#[test]
fn a_process_that_is_outvoted_is_repaired_and_leaves_two_saves_to_diff() {
    let (folder, relay) = (Folder::new(), Relay::start("127.0.0.1:0", RelayConfig::new()).unwrap());
    let mut world = Duel::world(Setup::at_most(&Duel::INFO, 2)).unwrap();
    let setup = dacapo_online::Setup::player("duel").with_delta(TICK).with_max_prediction(0).with_last_tick(420);
    let mut client =
        Client::<Orders>::join(setup, relay.link(), &mut world, Duel::schedule(), Duel::registry()).unwrap();
    let (mut guest, mut edited, mut last_frame) = (None, false, Instant::now());
    loop {
        std::thread::sleep(Duration::from_millis(5));
        let elapsed = std::mem::replace(&mut last_frame, Instant::now()).elapsed().as_secs_f32();
        match client.advance(&mut world, elapsed, |_| Orders::default()).unwrap() {
            Status::Finished => break,
            Status::Playing if guest.is_none() => {
                guest = Some(Process::start(&folder, &format!("--join {} --ticks 420", relay.address())));
            }
            // Of two players the first is right, so this is the guest's desync.
            _ if client.players().count() == 2 && !std::mem::replace(&mut edited, true) => {
                world.resource_mut::<Round>().wins[1] = 77;
            }
            _ => {}
        }
    }
    let mut guest = guest.unwrap();
    let own = guest.says("`arcade diff ");
    assert_eq!(guest.last_line(), format!("tick 420 checksum {:016x}", client.checksum(420).unwrap()));
    let diff = folder.command(&format!("diff {own} {}", own.replace(".sav", "-room.sav"))).output().unwrap().stdout;
    assert!(String::from_utf8_lossy(&diff).contains("0 vs 77"), "{}", String::from_utf8_lossy(&diff));
}

#[test]
fn bad_online_flags_get_a_message() {
    let (folder, relay) = (Folder::new(), Relay::start("127.0.0.1:0", RelayConfig::new()).unwrap());
    let taken = relay.address();
    for (words, message) in [
        ("duel --room a".to_owned(), "--join"),
        ("duel --join 7000".to_owned(), "HOST:PORT"),
        (format!("duel --host {taken}"), "cannot listen on"),
        (format!("duel --host 127.0.0.1:0 --join {taken}"), "cannot be used with"),
        (format!("duel --join {taken} --bind 127.0.0.1:0 --peer {taken} --player 0"), "cannot be used with"),
        (format!("duel --join {taken} --replay r"), "cannot be used with"),
        (format!("duel --join {taken} --inspect"), "cannot be used with"),
        (format!("duel --join {taken} --token 5"), "32 hexadecimal digits"),
        (format!("duel --join {taken} --room="), "a room's name has 1 to"),
        (format!("tanks --join {taken}"), "tanks is not a network game"),
    ] {
        folder.refuses(&words, &[message]);
    }
}
