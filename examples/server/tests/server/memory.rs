use dacapo::prelude::*;
use renet::{RenetClient, RenetServer};
use server::bot::Bot;
use server::game::{GEMS, Gem, Player, SIGHT, Tile};
use server::host::{Host, SEATS};
use server::protocol::{CLIENT_BYTES, LOSSY, Notice, RELIABLE, TICK, connection};

/// A host with two matches. A client's id is its place in the list.
struct Network {
    host: Host,
    server: RenetServer,
    clients: Vec<(RenetClient, Bot, Vec<Notice>)>,
    rng: fastrand::Rng,
}

impl Network {
    fn new() -> Self {
        let server = RenetServer::new(connection(CLIENT_BYTES));
        Self { host: Host::new([1, 2]), server, clients: Vec::new(), rng: fastrand::Rng::with_seed(3) }
    }

    fn join(&mut self, number: usize) {
        let (id, mut client) = (self.clients.len() as u64, RenetClient::new(connection(1 << 20)));
        client.set_connected();
        self.server.add_connection(id);
        self.host.join(&mut self.server, id, number);
        self.clients.push((client, Bot::default(), Vec::new()));
    }

    /// Loses `loss` packets in a hundred, in each direction.
    fn tick(&mut self, loss: u8) {
        self.server.update(TICK);
        for (id, (client, ..)) in (0..).zip(&mut self.clients) {
            client.update(TICK);
            for packet in client.get_packets_to_send().iter().filter(|_| self.rng.u8(..100) >= loss) {
                self.server.process_packet_from(packet, id).unwrap();
            }
        }
        assert!(self.host.tick(&mut self.server).is_empty());
        for (id, (client, bot, notices)) in (0..).zip(&mut self.clients) {
            for packet in self.server.get_packets_to_send(id).unwrap().iter().filter(|_| self.rng.u8(..100) >= loss) {
                client.process_packet(packet);
            }
            notices.extend(bot.receive(client).unwrap());
        }
    }

    fn answers(&mut self, id: usize, message: &str) -> Vec<Notice> {
        self.clients[id].2.clear();
        self.clients[id].0.send_message(RELIABLE, message.to_owned());
        self.tick(0);
        std::mem::take(&mut self.clients[id].2)
    }
}

fn listing(world: &World, id: impl Fn(Entity) -> Entity, near: impl Fn(Tile) -> bool) -> Vec<String> {
    let all = world.query_ref::<(Entity, &Tile, Option<&Player>, Has<Gem>), ()>();
    let mut lines: Vec<_> =
        all.iter().filter(|it| near(*it.1)).map(|it| format!("{:?}", (id(it.0), it.1, it.2, it.3))).collect();
    lines.sort();
    lines
}

#[test]
fn on_a_lossy_network_each_client_holds_exactly_what_is_near_it() {
    let (mut network, mut compared) = (Network::new(), 0);
    for tick in 0..300 {
        if tick % 40 == 0 && tick < 160 {
            network.join(network.clients.len() % 2);
        }
        network.tick(30);
        for (id, (client, bot, _)) in network.clients.iter_mut().enumerate() {
            let truth = network.host.world(id % 2);
            if let Some((here, _)) = bot.standing().filter(|_| bot.replica.tick() == Some(truth.tick())) {
                let held = listing(&bot.world, |local| bot.replica.remote(local).unwrap(), |_| true);
                assert_eq!(held, listing(truth, |entity| entity, |tile| tile.distance(here) <= SIGHT));
                assert!(bot.world.len() == held.len() && held.len() < GEMS / 4);
                compared += 1;
            }
            bot.play(client);
        }
    }
    assert!(compared > 400, "only {compared} comparisons");
    assert!(network.clients.iter().all(|(_, bot, _)| bot.standing().unwrap().1 > 0));
}

#[test]
fn a_bad_command_gets_its_reason_and_changes_nothing() {
    let mut network = Network::new();
    network.join(0);
    network.tick(0);
    let (before, world) = (network.clients[0].1.standing().unwrap(), network.host.world(0));
    let gems = world.query_ref::<(Entity, &Tile), With<Gem>>();
    let far = gems.iter().find(|(_, tile)| **tile != before.0).unwrap().0;
    let own = world.query_ref::<Entity, With<Player>>().single().unwrap();
    let cases = [
        ("", "not a list of commands"),
        ("[{\"step\": [1, 0]}", "not a list of commands"),
        (&"[".repeat(1000), "not a list of commands"),
        (r#"[{"step": [1, 0]}, {"win": []}]"#, "unknown variant `win`"),
        (r#"[{"take": "0v0"}]"#, "not a list of commands"),
        (r#"[{"step": [2147483647, -2147483648]}]"#, "neighbouring tile"),
        (r#"[{"step": [0, 0]}, {"step": [1, 0]}]"#, "one step in a tick"),
        (&format!("[{}]", [r#"{"step": [1, 0]}"#; 17].join(",")), "16 commands"),
        (&format!(r#"[{{"take": "{far}"}}]"#), "no such gem"),
        (&format!(r#"[{{"take": "{own}"}}]"#), "no such gem"),
        (r#"[{"take": "placeholder"}]"#, "no such gem"),
        (r#"[{"take": "c2000000000v7"}]"#, "no such gem"),
    ];
    for (message, reason) in cases {
        network.clients[0].0.send_message(LOSSY, message.to_owned());
        let answers = network.answers(0, message);
        assert!(matches!(&answers[..], [Notice::Refused(why)] if why.contains(reason)), "{message}: {answers:?}");
        assert_eq!(network.clients[0].1.standing(), Some(before));
    }
    let last = (0..70).map(|_| network.answers(0, r#"[{"step": [-1, 0]}]"#)).last().unwrap();
    assert_eq!(last, [Notice::Refused("that is off the field".into())]);
}

#[test]
fn a_gem_is_taken_once() {
    let mut network = Network::new();
    network.join(0);
    network.tick(0);
    let gems = network.host.world(0).query_ref::<(Entity, &Tile), With<Gem>>();
    let (gem, goal) = gems.iter().map(|(gem, &tile)| (gem, tile)).next().unwrap();
    while let Some((here, _)) = network.clients[0].1.standing().filter(|&(here, _)| here != goal) {
        let step = [(goal.0 - here.0).signum(), (goal.1 - here.1).signum()];
        assert_eq!(network.answers(0, &format!(r#"[{{"step": {step:?}}}]"#)), []);
    }
    assert_eq!(network.answers(0, &format!(r#"[{{"take": "{gem}"}}, {{"take": "{gem}"}}]"#)).len(), 1);
    assert_eq!(network.clients[0].1.standing(), Some((goal, 1)));
}

#[test]
fn a_client_that_sends_too_much_is_disconnected_and_the_match_goes_on() {
    let mut network = Network::new();
    (0..2).for_each(|_| network.join(0));
    network.answers(0, &" ".repeat(5000));
    assert!(!network.server.is_connected(0));
    network.host.leave(0);
    assert_eq!(network.answers(1, r#"[{"step": [0, 0]}]"#), []);
    assert_eq!(network.host.world(0).query_ref::<&Player, ()>().single().unwrap().seat, 1);
}

#[test]
fn a_full_or_unknown_match_turns_a_client_away_and_a_freed_seat_is_used_again() {
    let mut network = Network::new();
    (0..=SEATS).for_each(|_| network.join(1));
    network.join(2);
    (0..31).for_each(|_| network.tick(0));
    assert_eq!(network.clients[SEATS].2, [Notice::TurnedAway("match 1 is full".into())]);
    assert!(matches!(&network.clients[SEATS + 1].2[..], [Notice::TurnedAway(why)] if why.contains("no match 2")));
    assert_eq!(network.server.connected_clients(), SEATS);

    network.host.leave(3);
    network.join(1);
    network.tick(0);
    assert_eq!(network.clients[SEATS + 2].2, [Notice::Seated(3)]);
    assert_eq!(network.host.world(1).query_ref::<&Player, ()>().count(), SEATS);
}
