//! The inspector's hold on a local game.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;

use dacapo::{Button, History};
use dacapo_bevy::{LocalGame, Status};

use crate::game::*;

/// Sends a request, and runs frames of no length until it is answered.
fn post(stage: &mut Stage, url: &str, route: &str) {
    let (host, token) = url.trim_start_matches("http://").split_once('/').unwrap();
    let mut stream = TcpStream::connect(host).unwrap();
    let headers = format!("Host: {host}\r\nConnection: close\r\nContent-Length: 0");
    write!(stream, "POST /{token}api/v1/{route} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    let reply = thread::spawn(move || {
        let mut reply = String::new();
        stream.read_to_string(&mut reply).map(|_| reply)
    });
    while !reply.is_finished() {
        stage.frame(0.0);
    }
    let reply = reply.join().unwrap().unwrap();
    assert!(reply.starts_with("HTTP/1.1 200"), "{route}: {reply}");
}

#[test]
fn the_inspector_seeks_and_steps_and_the_twins_follow() {
    for has_history in [false, true] {
        let inspector = dacapo_inspect::Options::new().start().unwrap();
        let url = inspector.url().to_owned();
        let game = LocalGame::<Button>::new(rules(), DELTA).with_inspector(inspector, registry());
        let mut stage = Stage::new(new_world(), if has_history { game.with_history(History::new(9)) } else { game });
        let shot = stage.press(0).frame(1.0).frame(4.0).scene()[0].0;

        post(&mut stage, &url, "seek?tick=3");
        assert_eq!((stage.frame(2.0).world().tick(), stage.game().status()), (3, Status::Paused));
        assert_eq!(stage.scene(), [(shot, Some(0), 2.0)]);
        post(&mut stage, &url, "step");
        assert_eq!(stage.frame(2.0).scene(), [(shot, Some(0), 3.0)]);
        post(&mut stage, &url, "play");
        assert_eq!(stage.frame(2.0).world().tick(), 6);
    }
}
