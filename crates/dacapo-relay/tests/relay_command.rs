//! The `dacapo-relay` command, on loopback.
#![cfg(all(feature = "cli", unix))]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use dacapo_relay::__private::{Hello, Role, Terms, ToClient, ToRelay, VERSION, decode, encode};
use dacapo_relay::{Link, Quic, Reason};

fn relay(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dacapo-relay"));
    command.args(["--listen", "127.0.0.1:0"]).args(words.split_whitespace());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn knock(address: &str, password: &str) -> Quic {
    let hello = Hello {
        room: "room".to_owned(),
        password: password.to_owned(),
        role: Role::Player,
        token: None,
        parts: Default::default(),
        state: (0, 0),
        opens: Some(Terms { delta: 0.1, seats: 2, checksum_every: 1, repeat: 0, hold: 0.0 }),
        seated: Vec::new(),
    };
    let mut link = Quic::new(address).unwrap();
    link.open();
    link.send(&encode(&ToRelay::Hello(VERSION, Box::new(hello))));
    link
}

fn messages(link: &mut Quic) -> impl Iterator<Item = ToClient> {
    let poll = || {
        std::thread::sleep(Duration::from_millis(2));
        link.receive().ok()
    };
    std::iter::from_fn(poll).flatten().map(|bytes| decode(&bytes).unwrap())
}

#[test]
fn it_asks_for_its_password_logs_and_tells_its_clients_when_it_is_stopped() {
    let mut child = relay("--timeout 60").env("DACAPO_RELAY_PASSWORD", "sesame").spawn().unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let [mut stranger, mut player] = ["guess", "sesame"].map(|it| knock(line.trim_start_matches("join at "), it));
    let firsts = [messages(&mut stranger).next(), messages(&mut player).next()];
    assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap().success());

    assert!(matches!(firsts, [Some(ToClient::Closed { reason: Reason::Password, .. }), Some(ToClient::Welcome(_))]));
    assert!(matches!(messages(&mut player).last(), Some(ToClient::Closed { reason: Reason::Shutdown, .. })));
    let output = child.wait_with_output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && log.contains("room opened") && !log.contains("sesame"), "{log}");
}

#[test]
fn bad_flags_get_a_message() {
    for (words, message) in [
        ("--rooms 0", "--rooms must be at least 1"),
        ("--rate fast", "--rate: "),
        ("--cert a.pem", "--cert and --key go together"),
        ("--cert absent.pem --key absent.pem", "absent.pem: "),
        ("--port 7000", "unexpected argument `--port`"),
    ] {
        let output = relay(words).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && errors.contains(message), "{words}: {errors}");
    }
}
