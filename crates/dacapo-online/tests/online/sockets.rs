//! Relays that these tests start, on loopback.

use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dacapo_online::{Certificate, Error, Link, Quic, Reason, Relay, RelayConfig, Status};
use tungstenite::{Message, WebSocket};

use crate::game::{self, Books, Order};
use crate::room::{Player, player};
use crate::says;

fn relay(config: RelayConfig) -> Relay {
    Relay::start("127.0.0.1:0", config.with_timeout(Duration::from_secs(60))).unwrap()
}

/// Plays in real time.
#[track_caller]
fn play_until(players: &mut [Player], done: impl Fn(&[Player]) -> bool) {
    let (start, mut last) = (Instant::now(), Instant::now());
    while !done(players) {
        assert!(
            start.elapsed().as_secs() < 90,
            "{:?}",
            Vec::from_iter(players.iter().map(|it| (&it.outcome, &it.notices)))
        );
        std::thread::sleep(Duration::from_millis(2));
        let seconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f32();
        players.iter_mut().for_each(|player| player.frame(seconds));
    }
}

/// A client that has got in, or failed to.
fn enter(link: impl Link) -> Player {
    let mut players = [Player::new(player(), link)];
    play_until(&mut players, |it| it[0].outcome.is_err() || it[0].is(Status::Playing));
    players.into_iter().next().unwrap()
}

trait Stream: Read + Write + Send + Sync {}
impl<S: Read + Write + Send + Sync> Stream for S {}

/// What a browser would supply.
struct Browser {
    address: SocketAddr,
    tls: Option<Arc<rustls::ClientConfig>>,
    socket: Option<WebSocket<Box<dyn Stream>>>,
}

impl Link for Browser {
    fn open(&mut self) {
        let tcp = TcpStream::connect(self.address).unwrap();
        tcp.set_nodelay(true).unwrap();
        let (same, name) = (tcp.try_clone().unwrap(), "localhost".try_into().unwrap());
        let stream: Box<dyn Stream> = match self.tls.clone() {
            Some(tls) => Box::new(rustls::StreamOwned::new(rustls::ClientConnection::new(tls, name).unwrap(), tcp)),
            None => Box::new(tcp),
        };
        self.socket = tungstenite::client("ws://localhost/", stream).ok().map(|it| it.0);
        same.set_nonblocking(true).unwrap();
    }

    fn send(&mut self, message: &[u8]) {
        self.socket.iter_mut().for_each(|socket| _ = socket.send(Message::binary(message.to_vec())));
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        let socket = self.socket.as_mut().ok_or("no handshake")?;
        _ = socket.flush();
        match socket.read() {
            Ok(Message::Binary(message)) => Ok(Some(message.into())),
            Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            other => Err(format!("{other:?}")),
        }
    }
}

fn browser(relay: &Relay) -> Browser {
    Browser { address: relay.address(), tls: None, socket: None }
}

#[test]
fn quic_and_websocket_clients_play_together_until_the_relay_shuts_down() {
    let (relay, mut world) = (relay(RelayConfig::new()), game::world());
    world.resource_mut::<Books>().ballast = (0..40_000).map(|_| fastrand::u64(..)).collect();
    let setup = player().with_checksum_every(10).with_max_prediction(0);
    let mut players = vec![Player::of(setup.clone(), relay.link(), world, game::rules(), game::registry())];
    play_until(&mut players, |it| it[0].is(Status::Playing));
    players.push(Player::new(setup.clone(), browser(&relay)));
    players.push(Player::new(setup, Quic::new(&format!("localhost:{}", relay.address().port())).unwrap()));
    players.iter_mut().for_each(|player| player.client.command(&Order::Load(vec![1; 100_000])).unwrap());
    play_until(&mut players, |it| it.iter().all(|player| player.confirmed.1.len() == 3));
    let tick = (players[0].world.tick() + 30).next_multiple_of(10);
    play_until(&mut players, |it| it.iter().all(|player| player.client.confirmed_tick() >= tick));
    assert!(players.iter().all(|it| it.client.checksum(tick) == Some(players[0].client.checksum(tick).unwrap())));
    assert_eq!((relay.rooms(), relay.clients()), (1, 3));

    players.pop();
    play_until(&mut players, |it| it[0].client.players().count() == 2);
    let address = relay.address();
    let stopping = std::thread::spawn(move || drop(relay));
    play_until(&mut players, |it| it.iter().all(|player| player.outcome.is_err()));
    assert!(players.iter().all(|player| player.refusal().0 == Reason::Shutdown));
    stopping.join().unwrap();
    Relay::start(address, RelayConfig::new()).unwrap();
}

#[test]
fn a_hosted_room_starts_from_the_hosts_world_even_if_a_guest_is_quicker() {
    let relay = relay(RelayConfig::new().with_hosted_room("room"));
    let mut players = vec![Player::new(player(), Quic::new(&relay.address().to_string()).unwrap())];
    play_until(&mut players, |it| format!("{:?}", it[0].notices).contains("is not open"));
    let mut world = game::world();
    world.resource_mut::<Books>().ballast = vec![7];
    players.push(Player::of(player(), relay.link(), world, game::rules(), game::registry()));
    play_until(&mut players, |it| it.iter().all(|player| player.is(Status::Playing)));
    assert_eq!((players[0].client.seat(), &players[0].world.resource::<Books>().ballast[..]), (Some(1), &[7][..]));
}

#[test]
fn only_the_pinned_certificate_is_trusted() {
    let (one, other) = (relay(RelayConfig::new()), relay(RelayConfig::new()));
    let link = Quic::new(&format!("{}#{}", one.address(), other.pin())).unwrap();
    says(enter(link).outcome.unwrap_err(), &["cannot reach the relay", "not the pinned one"]);
    for (address, problem) in
        [("7000", "HOST:PORT"), ("a b:1", "HOST:PORT"), ("[::1]:0", "HOST:PORT"), ("[::1]:1#f", "64")]
    {
        says(Quic::new(address).unwrap_err(), &[address, problem]);
    }
    says(Relay::start(one.address(), RelayConfig::new()).unwrap_err(), &["cannot listen on 127.0.0.1:"]);
}

fn file(name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("online-{name}.pem"));
    std::fs::write(&path, contents).unwrap();
    path
}

#[test]
fn a_real_certificate_serves_both_transports_and_is_checked() {
    let [made, other] = [0, 1].map(|_| rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    // As an editor on Windows would save them.
    let windows = |pem: String| format!("\u{feff}{}", pem.replace('\n', "\r\n"));
    let (chain, key) =
        (file("chain", windows(made.cert.pem())), file("key", windows(made.signing_key.serialize_pem())));
    let relay = relay(RelayConfig::new().with_certificate(Certificate::open(&chain, &key).unwrap()));

    let link = |host: &str, authority| {
        Quic::new(&format!("{host}:{}", relay.address().port())).unwrap().with_authority(authority).unwrap()
    };
    let stranger = file("stranger", other.cert.pem());
    says(enter(link("localhost", &stranger)).outcome.unwrap_err(), &["invalid peer certificate", "HOST:PORT#PIN"]);
    says(enter(link("127.0.0.1", &chain)).outcome.unwrap_err(), &["invalid peer certificate"]);

    let mut roots = rustls::RootCertStore::empty();
    roots.add(made.cert.der().clone()).unwrap();
    #[allow(deprecated, reason = "this takes the provider that the relay has chosen")]
    let tls = rustls::ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
    let secure = Browser { tls: Some(Arc::new(tls)), ..browser(&relay) };
    let mut players = [enter(link("localhost", &chain)), Player::new(player(), secure)];
    play_until(&mut players, |it| it.iter().all(|player| player.client.players().count() == 2));
    assert!(matches!(enter(browser(&relay)).outcome, Err(Error::Unreachable { .. })));

    let wrong = file("wrong", other.signing_key.serialize_pem());
    says(Certificate::open(&chain, wrong).unwrap_err(), &["online-wrong.pem", "not a usable key for"]);
    says(Certificate::open(&key, &key).unwrap_err(), &["online-key.pem", "no certificate"]);
    says(Certificate::open(&chain, &chain).unwrap_err(), &["online-chain.pem", "no unencrypted private key"]);
    says(Certificate::open("absent.pem", &key).unwrap_err(), &["absent.pem: "]);
}

#[test]
fn connections_past_the_limits_are_refused_until_one_leaves() {
    for config in [RelayConfig::new().with_connections(1), RelayConfig::new().with_connections_per_address(1)] {
        let relay = relay(config);
        let mut first = [enter(relay.link())];
        says(enter(relay.link()).outcome.unwrap_err(), &["limit of connections"]);
        assert!(enter(browser(&relay)).outcome.is_err());
        let tick = first[0].world.tick();
        play_until(&mut first, |it| it[0].client.confirmed_tick() > tick + 60);
        drop(first);
        assert!(enter(relay.link()).is(Status::Playing));
    }
}

#[test]
fn a_message_past_the_limit_or_a_web_request_costs_only_its_connection() {
    let relay = relay(RelayConfig::new());
    let mut players = [enter(relay.link())];
    for mut link in [Box::new(relay.link()) as Box<dyn Link>, Box::new(browser(&relay))] {
        link.open();
        link.send(&vec![0; 300_000]);
        while link.receive().is_ok() {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
    let mut web = TcpStream::connect(relay.address()).unwrap();
    web.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    _ = web.read_to_end(&mut Vec::new());
    let tick = players[0].world.tick();
    play_until(&mut players, |it| it[0].client.confirmed_tick() > tick + 30);
    assert_eq!((relay.clients(), players[0].world.resource::<Books>().leaves), (1, 0));
}
