//! Who is let in, and how much they may send.

use dacapo_inspect::Options;

use crate::game::Game;

const DESPAWN: &str = "DELETE entities/ship";

/// Sends a despawn whose text has been altered, and expects a refusal that leaves the ship alone.
#[track_caller]
fn assert_forbidden(game: &mut Game, from: &str, to: &str, reason: &str) {
    let request = game.request(DESPAWN, "");
    assert!(request.contains(from));
    game.send(request.replacen(from, to, 1).as_bytes()).assert_refused(403, reason);
    assert!(game.world.contains(game.ship));
}

#[test]
fn listens_on_loopback_with_a_token_of_its_own() {
    let (one, other) = (Game::new(), Game::new());
    assert!(one.inspector.url().starts_with("http://127.0.0.1:"));
    assert_eq!(one.address().1.len(), 32);
    assert_ne!(one.address().1, other.address().1);
    assert!(!format!("{:?}", one.inspector).contains(&one.address().1));
}

#[test]
fn wrong_token_is_refused() {
    let mut game = Game::new();
    let token = game.address().1;
    for wrong in ["", &token[..31], &format!("{token}0"), &format!("{}x", &token[..31]), &Game::new().address().1] {
        assert_forbidden(&mut game, &token, wrong, "token");
    }
    assert_forbidden(&mut game, &format!("/{token}"), "", "token");
    game.ok(DESPAWN, "");
    assert!(!game.world.contains(game.ship));
}

#[test]
fn page_needs_the_token_too() {
    let mut game = Game::new();
    let (host, token) = game.address();
    let mut get =
        |path: &str| game.send(format!("GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").as_bytes());
    get("/").assert_refused(403, "token");
    get("/main.js").assert_refused(403, "token");
    get(&format!("/{token}/../Cargo.toml")).assert_refused(404, "no such page");
    assert!(get(&format!("/{token}")).head.contains(&format!("location: /{token}/")));
    let page = get(&format!("/{token}/"));
    assert!(page.body.starts_with(b"<!doctype html>"));
    assert!(page.head.contains("content-security-policy: default-src 'none'"));
}

#[test]
fn foreign_origin_is_refused() {
    let mut game = Game::new();
    let host = game.address().0;
    let lookalike = format!("http://{host}.other.example");
    for origin in ["http://other.example", "null", "", "http://127.0.0.1:1", "http://127.0.0.1", &lookalike, &host] {
        assert_forbidden(&mut game, "Connection:", &format!("Origin: {origin}\r\nConnection:"), "Origin");
    }
    let own = game.request(DESPAWN, "").replace("Connection:", &format!("Origin: http://{host}\r\nConnection:"));
    assert_eq!(game.send(own.as_bytes()).status, 200);
}

#[test]
fn foreign_host_is_refused() {
    let mut game = Game::with(Options::new().with_allowed_host("game.example"));
    let host = game.address().0;
    let twice = format!("{host}\r\nHost: other.example");
    for wrong in
        ["other.example", "localhost.other.example", "127.0.0.1.example:80", "a@localhost", "192.0.2.1", &twice]
    {
        assert_forbidden(&mut game, &host, wrong, "Host");
    }
    assert_forbidden(&mut game, &format!("Host: {host}\r\n"), "", "Host");
    for own in ["localhost:9", "[::1]:9", "GAME.example:80"] {
        assert_eq!(game.send(game.request("GET status", "").replace(&host, own).as_bytes()).status, 200, "{own}");
    }
}

#[test]
fn oversized_body_is_refused_before_it_is_sent() {
    let mut game = Game::new();
    for length in [(1 << 20) + 1, 1_u64 << 60] {
        let request = game.request("PUT resources/score", "").replace("Length: 0", &format!("Length: {length}"));
        game.send(request.as_bytes()).assert_refused(413, "limit of 1048576 bytes");
    }
    // A client that sends it all the same, and only then reads, gets the reason and not a broken connection.
    game.ask("PUT resources/score", &" ".repeat(8 << 20)).assert_refused(413, "limit");
    game.ok("PUT resources/score", &format!("7{}", " ".repeat((1 << 20) - 1)));
    assert_eq!(game.get("resources/score"), 7);
}

#[test]
fn oversized_body_of_unstated_length_is_refused() {
    let mut game = Game::new();
    let head = game.request("PUT resources/score", "").replace("Content-Length: 0", "Transfer-Encoding: chunked");
    let request = format!("{head}100001\r\n7{}", " ".repeat(1 << 20));
    game.send(request.as_bytes()).assert_refused(413, "limit");
    assert_eq!(game.get("resources/score"), 0);
}

#[test]
fn oversized_head_is_refused() {
    let mut game = Game::new();
    let start = "GET / HTTP/1.1\r\nPadding: ";
    assert_eq!(game.send(format!("{start}{}", "x".repeat((64 << 10) - start.len())).as_bytes()).status, 431);
}

#[test]
fn malformed_requests_get_their_reason() {
    let mut game = Game::new();
    for (line, body, status, reason) in [
        ("GET nothing", "", 404, "no route GET api/v1/nothing"),
        ("GET pause", "", 404, "no route"),
        ("GET entities?nam=ship", "", 400, "no parameter \"nam\"; it takes name, with"),
        ("GET entities?limit=1001", "", 400, "from 1 to 1000"),
        ("GET entities?offset=-1", "", 400, "whole number"),
        ("GET entities?with=positon", "", 404, "did you mean `position`"),
        ("GET entities/%ff", "", 400, "UTF-8"),
        ("GET entities/nobody", "", 404, "neither an id"),
        ("GET entities/4294967295v1", "", 404, "neither an id"),
        ("GET entities/99v1", "", 404, "does not exist"),
        ("GET changes?from=0", "", 400, "needs the parameter `to`"),
        ("GET resources/score?field=x", "", 400, "JSON pointer"),
        ("POST seek", "", 400, "needs the parameter `tick`"),
        ("PUT resources/score", "", 400, "must be the new value"),
        ("PUT resources/score", &"[".repeat(100_000), 400, "not JSON"),
    ] {
        game.ask(line, body).assert_refused(status, reason);
    }
    assert!(!game.inspector.is_paused());
}
