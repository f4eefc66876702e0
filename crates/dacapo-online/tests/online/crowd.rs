//! Players on bad links, who come and go at random. `DACAPO_CROWDS=20` tries that many seeds.

use dacapo_online::{RelayConfig, Setup, SimulatedLink, Simulation, Status, Token};
use fastrand::Rng;

use crate::game::{self, Books, DELTA, Order};
use crate::room::{BAD, Player, offline, overhear, player};

/// One person, who may be away.
#[derive(Default)]
struct Person {
    present: Option<(Player, SimulatedLink)>,
    /// Of a seat that is being held.
    token: Option<Token>,
    /// The step at which it comes back, or at which its link or its window does.
    back: u64,
    /// The last step at which it was not playing undisturbed.
    disturbed: u64,
}

#[derive(Debug, Default)]
struct Tally {
    joins: u32,
    goodbyes: u32,
    crashes: u32,
    outages: u32,
    hidings: u32,
    checksums: usize,
    /// The most ticks by which the world of an undisturbed player was behind the room.
    worst_lag: i64,
    /// Of the ticks of undisturbed players: all, and those in which the status was not `Playing`.
    frames: u64,
    waits: u64,
}

fn arrive(relay: &Simulation, number: usize, token: Option<Token>) -> (Player, SimulatedLink) {
    let link = relay.link(BAD.0, BAD.1, BAD.2);
    let link = if number % 8 == 5 { link.without_datagrams() } else { link };
    let setup = player().with_max_prediction([12, 0, 4, 2][number % 4]).with_history(32);
    let mut player = Player::new(token.into_iter().fold(setup, Setup::with_token), link.clone());
    player.period = [3, 1, 4, 2][number % 4];
    (player, link)
}

/// `mishap` is the mean number of ticks for which a player is left alone, after 900 quiet ones.
fn play(seed: u64, seats: usize, ticks: u64, mishap: u32) -> (Tally, Books) {
    let (relay, rng) = (Simulation::new(RelayConfig::new(), seed), &mut Rng::with_seed(seed));
    // The first player opens the room and stays, so that its link hears every record.
    let (link, records) = overhear(relay.link(BAD.0, BAD.1, BAD.2));
    let mut first = Player::new(player().with_seats(seats).with_max_prediction(0), link);
    while !first.is(Status::Playing) {
        relay.advance(DELTA);
        first.tick();
    }
    let mut watcher = Player::new(Setup::spectator("room"), relay.link(0.0, 0.0, 0.0));
    let mut people: Vec<_> = (1..seats).map(|_| Person { back: rng.u64(60..600), ..Person::default() }).collect();
    let (mut tally, mut confirmed, mut opening, mut most) = (Tally::default(), Vec::new(), None, 0);

    for step in 0..ticks {
        relay.advance(DELTA);
        first.tick();
        watcher.tick();
        // The room's clock never loses a tick, whatever its players do.
        let room = watcher.client.confirmed_tick() as i64;
        if step >= 300 {
            assert!(
                (room - step as i64 - *opening.get_or_insert(room - step as i64)).abs() <= 2,
                "step {step}: {room}"
            );
        }
        most = most.max(watcher.client.players().count());

        for (number, person) in people.iter_mut().enumerate() {
            if step == person.back {
                let (player, link) = person.present.get_or_insert_with(|| {
                    tally.joins += 1;
                    arrive(&relay, number, person.token)
                });
                link.set_cut(false);
                player.period = [3, 1, 4, 2][number % 4];
            }
            let Some((player, link)) = &mut person.present else { continue };
            player.tick();
            confirmed.append(&mut player.checksums.0);
            assert!(player.outcome.is_ok() && player.desyncs().is_empty(), "{:?} {:?}", player.outcome, player.notices);
            if let Some((before, now)) = person.token.zip(player.client.token()) {
                assert_eq!(before, now, "a player who comes back gets the same seat");
            }
            person.token = person.token.or(player.client.token());
            if rng.u32(..400) == 0 {
                // A few are too large for a datagram.
                let bytes = if rng.u8(..20) == 0 { 2000 } else { rng.usize(..100) };
                player.client.command(&Order::Load(vec![7; bytes])).unwrap();
            }

            if step <= person.back || player.is(Status::Connecting) {
                person.disturbed = step;
                assert!(step < person.back + 900, "player {number} has not got in: {:?}", player.notices);
            } else if step > person.disturbed + 720 && number % 8 != 5 {
                tally.worst_lag = tally.worst_lag.max(room - player.world.tick() as i64);
                tally.frames += 1;
                tally.waits += u64::from(!player.is(Status::Playing));
            }

            if step > person.back + 900 && (1200..ticks - 1500).contains(&step) && rng.u32(..mishap) == 0 {
                person.back = step + rng.u64(10..500);
                match rng.u8(..4) {
                    0 => (person.present, person.token, tally.goodbyes) = (None, None, tally.goodbyes + 1),
                    1 => {
                        link.set_cut(true);
                        (person.present, tally.crashes) = (None, tally.crashes + 1);
                    }
                    2 => {
                        link.set_cut(true);
                        tally.outages += 1;
                    }
                    _ => (player.period, tally.hidings) = (0, tally.hidings + 1),
                }
            }
        }
    }

    confirmed.extend(first.checksums.0.iter().chain(&watcher.checksums.0));
    for _ in 0..120 {
        relay.advance(DELTA);
        first.tick();
    }
    let right = offline(&records);
    assert!(right.len() as u64 > ticks);
    for &(tick, checksum) in &confirmed {
        assert_eq!(checksum, right[tick as usize], "tick {tick}");
    }
    tally.checksums = confirmed.len();
    let Books { joins, leaves, orders, .. } = *watcher.world.resource();
    println!("seed {seed}: {tally:?}; the rules saw {joins} joins, {leaves} leaves and {orders} commands");
    assert_eq!(
        (most, watcher.client.players().count(), watcher.world.query::<&game::Walker>().count()),
        (seats, seats, seats)
    );
    // Only a player's own link holds it up: at worst, for a record to be sent again a few times.
    assert!(tally.worst_lag < 120 && tally.waits * 20 < tally.frames);
    (tally, watcher.world.resource::<Books>().clone())
}

#[test]
fn five_players_come_and_go_and_confirm_the_checksums_of_an_offline_run() {
    let (tally, _) = play(0, 5, 4000, 100);
    assert!(tally.goodbyes + tally.crashes + tally.outages + tally.hidings >= 4 && tally.checksums > 12_000);
}

#[test]
#[cfg_attr(debug_assertions, ignore = "it takes minutes without --release")]
fn thirty_two_players_come_and_go_and_confirm_the_checksums_of_an_offline_run() {
    for seed in 0..std::env::var("DACAPO_CROWDS").map_or(1, |seeds| seeds.parse().unwrap()) {
        let (tally, books) = play(seed, 32, 10_000, 1500);
        assert!([tally.goodbyes, tally.crashes, tally.outages, tally.hidings].iter().all(|&count| count >= 8));
        assert!(tally.checksums > 250_000 && books.leaves > 30 && books.orders > 500);
    }
}
