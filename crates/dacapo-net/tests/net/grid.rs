//! Searches delays, jitter, loss, tick rates, players, settings and start times for a session that does not finish.
//!
//! `DACAPO_LINKS=5000` tries that many seeds, and `DACAPO_LINKS=17..18` those alone.

use std::panic::catch_unwind;
use std::time::Duration;

use dacapo_net::{Setup, Status};
use fastrand::Rng;

use crate::game::{DELTA, offline, offline_with};
use crate::link::{GOOD, Link, Quality};
use crate::table::{Plan, Seat, Table};

#[test]
fn two_players_who_start_together_never_freeze_on_a_steady_link() {
    let (checksums, _) = offline(2, 2, 30);
    for milliseconds in (0..=400).step_by(10) {
        println!("{milliseconds} ms each way");
        let quality = Quality { delay: milliseconds as f32 / 1000.0, ..GOOD };
        let mut table = Table::new(0, quality, 2, |me| Plan::new(me, 2).serial().setup(|it| it.with_last_tick(30)));
        table.run(10.0);
        table.seats.iter().for_each(|seat| seat.assert_finished_with(&checksums));
    }
}

#[derive(Debug)]
struct Case {
    seed: u64,
    quality: Quality,
    delta: f32,
    ticks: u64,
    timeout: f32,
    players: usize,
    /// The players, and then player 0's spectator if there is one.
    peers: Vec<Member>,
    /// Who is cut off, how long after the last start, and for how long.
    outage: Option<(usize, f32, f32)>,
}

#[derive(Debug)]
struct Member {
    input_delay: usize,
    prediction: usize,
    start: f32,
    speed: f32,
    period: u32,
}

fn pick<T: Copy>(rng: &mut Rng, values: &[T]) -> T {
    values[rng.usize(..values.len())]
}

impl Case {
    fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let delay = pick(rng, &[0.0, 0.005, 0.02, 0.05, 0.1, 0.15, 0.25, 0.4]);
        let jitter = delay * pick(rng, &[0.0, 0.0, 0.25, 1.0]);
        let quality = Quality { delay, jitter, loss: pick(rng, &[0.0, 0.0, 0.02, 0.1, 0.3]) };
        let rate = pick(rng, &[1, 5, 10, 20, 30, 60, 60, 60, 128, 240]);
        let (players, watched, together, even) = (rng.usize(2..=4), rng.u8(..3) == 0, rng.bool(), rng.bool());
        let member = |_| Member {
            input_delay: if even { 2 } else { pick(rng, &[0, 1, 2, 5, 15]) },
            prediction: if even { 12 } else { pick(rng, &[2, 3, 8, 12, 32]) },
            start: if together { 0.0 } else { rng.f32() * pick(rng, &[0.1, 1.0, 12.0]) },
            speed: pick(rng, &[1.0, 1.0, 0.98, 1.02]),
            period: pick(rng, &[1, 1, 1, 2]),
        };
        let peers: Vec<_> = (0..players + usize::from(watched)).map(member).collect();
        let outage = (rng.u8(..3) == 0).then(|| (rng.usize(..peers.len()), rng.f32() * 5.0, rng.f32() * 1.5));
        let timeout =
            if outage.is_none() && quality.loss == 0.0 && delay < 0.05 { pick(rng, &[0.4, 5.0]) } else { 5.0 };
        Self {
            seed,
            quality,
            delta: 1.0 / rate as f32,
            ticks: 8 + rng.u64(..3 * rate),
            timeout,
            players,
            peers,
            outage,
        }
    }

    fn setup(&self, me: usize, setup: Setup<usize>) -> Setup<usize> {
        let setup = if me == 0 && self.peers.len() > self.players { setup.with_spectator(self.players) } else { setup };
        setup
            .with_delta(self.delta)
            .with_last_tick(self.ticks)
            .with_timeout(Duration::from_secs_f32(self.timeout))
            .with_input_delay(self.peers[me].input_delay)
            .with_max_prediction(self.peers[me].prediction)
    }

    /// The most seconds that it should take after the last start: a handshake, and then the ticks at full speed or
    /// a window of prediction for each round trip, whichever is slower.
    fn allowance(&self) -> f32 {
        let Quality { delay, jitter, loss } = self.quality;
        let round_trip = 2.0 * (delay + jitter + 2.0 * DELTA) + loss;
        let window = self.peers[..self.players].iter().map(|it| it.prediction - 1).min().unwrap();
        let tick = self.delta + (round_trip / window as f32 - self.delta / 2.0).max(0.0);
        2.5 + 9.0 * round_trip + self.outage.map_or(0.0, |it| it.2) + 1.2 * tick * (self.ticks + 3) as f32
    }

    /// Runs until the last peer has started.
    fn start(&self) -> Table {
        let mut table = Table { link: Link::new(self.seed, self.quality), seats: Vec::new() };
        let mut order: Vec<_> = self.peers.iter().enumerate().collect();
        order.sort_by(|a, b| a.1.start.total_cmp(&b.1.start));
        let mut now = 0.0;
        for (me, member) in order {
            table.run(member.start - std::mem::replace(&mut now, member.start));
            let mut seat =
                Seat::new(&table.link, me, Plan::new(me, self.players).serial().setup(|it| self.setup(me, it)));
            (seat.speed, seat.period) = (member.speed, member.period);
            table.seats.push(seat);
        }
        table
    }

    /// The checksums of the same game with no network.
    fn offline(&self) -> Vec<u64> {
        let delays: Vec<_> = self.peers[..self.players].iter().map(|it| it.input_delay as u64).collect();
        offline_with(&delays, self.delta, self.ticks).0
    }

    fn play(&self) {
        let (mut table, mut seconds) = (self.start(), 0.0);
        if let Some((address, after, length)) = self.outage {
            seconds += table.run(after);
            table.link.cut_off(address);
            seconds += table.run(length);
            table.link.wires().meddler = None;
        }
        seconds += table.run(2.0 * self.allowance());

        let checksums = self.offline();
        table.seats.iter().for_each(|seat| seat.assert_finished_with(&checksums));
        assert!(seconds < self.allowance(), "it took {seconds} s, and should take under {}", self.allowance());
    }

    /// One player leaves or falls silent, at any time from the handshake to the end.
    fn play_with_a_leaver(&self) {
        let (mut table, rng) = (self.start(), &mut Rng::with_seed(!self.seed));
        table.run(self.allowance() * rng.f32() * 0.6);
        let leaver = rng.usize(..self.players);
        if rng.bool() {
            table.link.cut_off(leaver);
        }
        table.seats.retain(|seat| seat.address != leaver);
        table.run(90.0);

        table.seats.retain(|seat| seat.address < self.players);
        let (tick, checksums) = (table.seats[0].world.tick(), self.offline());
        for seat in &mut table.seats {
            assert!(matches!(seat.outcome, Err(_) | Ok(Status::Finished)), "{:?}", seat.outcome);
            assert_eq!((seat.world.tick(), seat.session.confirmed_tick()), (tick, tick), "{:?}", seat.outcome);
            assert_eq!(seat.checksums, checksums[..tick as usize]);
        }
    }
}

fn search(seeds: &str, check: fn(&Case)) {
    let seeds = std::env::var("DACAPO_LINKS").unwrap_or(seeds.into());
    let (first, end) = seeds.split_once("..").unwrap_or(("0", &seeds));
    let cases = (first.parse().unwrap()..end.parse().unwrap()).map(Case::new);
    let failed = cases.filter(|case| catch_unwind(|| check(case)).is_err()).inspect(|case| println!("{case:?}"));
    assert_eq!(failed.map(|case| case.seed).collect::<Vec<_>>(), [0; 0], "these seeds failed");
}

#[test]
fn sessions_finish_in_time_with_the_offline_checksums_on_any_link() {
    search("80", Case::play);
}

#[test]
fn a_timeout_shorter_than_a_tick_ends_nothing() {
    for seed in 0..8 {
        Case { quality: GOOD, delta: 1.0, ticks: 8, timeout: 0.4, outage: None, ..Case::new(787 + seed) }.play();
    }
}

#[test]
fn the_players_who_remain_end_at_one_tick_on_any_link() {
    search("40", Case::play_with_a_leaver);
}
