//! Coming into a room, getting a seat, and leaving.

use std::collections::{BTreeMap, BTreeSet};

use super::saves::Save;
use super::{Member, Room, Seat, Stage};
use crate::outbox::{Id, Outbox, Refusal};
use crate::protocol::{Hello, Role, ToClient, Welcome};
use crate::{Reason, RelayConfig, Token};

/// Seconds for which a player waits at a full room. By then it shows whether a seat's client has died.
const KNOCK: f64 = 1.5;
/// The most seconds for which it waits for a seat that is about to be free.
const QUEUE: f64 = 15.0;
/// The most differences that a refusal lists.
const LISTED: usize = 12;

/// What the hub knows of a new member.
pub(crate) struct Arrival {
    pub datagrams: bool,
    pub votes: bool,
    /// For its token.
    pub secret: u128,
}

impl Room {
    pub fn admit(
        &mut self,
        id: Id,
        hello: Hello,
        Arrival { datagrams, votes, secret }: Arrival,
        now: f64,
        config: &RelayConfig,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        if hello.parts != self.parts {
            return Err((Reason::Mismatch, differences(&self.parts, &hello.parts)));
        }
        let stage = Stage::Queued { token: hello.token, secret, state: hello.state };
        self.members.insert(id, Member::new(datagrams, votes, stage, now));
        match hello.role {
            Role::Player => self.seat_queued(now, config, out),
            _ => self.welcome(id, None, hello.state, now, config, out),
        }
        Ok(())
    }

    /// Gives each waiting player a seat, or sends it away if none is going to be free.
    pub(super) fn seat_queued(&mut self, now: f64, config: &RelayConfig, out: &mut Outbox) {
        let queued = self.members.iter().filter_map(|(&id, member)| match member.stage {
            Stage::Queued { token, secret, state } => Some((id, token, secret, state, now - member.since)),
            _ => None,
        });
        for (id, token, secret, state, waited) in queued.collect::<Vec<_>>() {
            if let Some(token) = self.seat_for(token, secret, now) {
                let seat = &mut self.seats[token.seat()];
                // The older connection goes without the seat being vacated, so the game sees nobody leave.
                if let Some(older) = seat.member {
                    self.members.remove(&older);
                    out.close(older, (Reason::Replaced, "another connection came with this seat's token".to_owned()));
                }
                seat.take(id, token.secret);
                self.welcome(id, Some(token), state, now, config, out);
            } else if waited > QUEUE || waited > KNOCK && !self.expects_a_free_seat(now, QUEUE - waited, config) {
                let detail = format!("all {} seats of the room {:?} are taken", self.seats.len(), self.name);
                self.expel(id, (Reason::Full, detail), now, out);
            }
        }
    }

    /// The token's own seat; or else the same number if that is free, one that nobody has had, or the longest empty.
    fn seat_for(&self, token: Option<Token>, secret: u128, now: f64) -> Option<Token> {
        if token.is_some_and(|token| self.seats.get(token.seat()).is_some_and(|it| it.secret == Some(token.secret))) {
            return token;
        }
        let free = self.seats.iter().zip(0..).filter(|(seat, _)| seat.is_free(now));
        let rank = |(seat, number): (&Seat, u16)| (token.is_none_or(|token| token.seat != number), seat.held_until);
        let (_, seat) = free.min_by(|&a, &b| rank(a).partial_cmp(&rank(b)).expect("times are numbers"))?;
        Some(Token { seat, secret })
    }

    fn expects_a_free_seat(&self, now: f64, within: f64, config: &RelayConfig) -> bool {
        self.seats.iter().any(|seat| match seat.member.and_then(|id| self.members.get(&id)) {
            Some(member) => {
                now - member.heard > 1.0 && member.heard + config.timeout + f64::from(self.terms.hold) < now + within
            }
            None => seat.held_until.is_none_or(|until| until < now + within),
        })
    }

    fn welcome(
        &mut self,
        id: Id,
        token: Option<Token>,
        state: (u64, u64),
        now: f64,
        config: &RelayConfig,
        out: &mut Outbox,
    ) {
        let seat = token.map(|token| token.seat);
        tracing::info!(room = ?self.name, connection = id, seat, "client joined");
        let next_command = token.map_or(0, |token| self.seats[token.seat()].next_command);
        let welcome = Welcome { room: self.instance, terms: self.terms, token, next_command, rate: config.rate };
        out.send(id, &ToClient::Welcome(welcome));
        let (tick, checksum) = state;
        let is_recent = self.log.tick().saturating_sub(tick) <= self.terms.ticks(super::KEPT_SECONDS);
        let waiting = self.wait_for_recent_save();
        let member = self.members.get_mut(&id).expect("it was queued");
        member.seat = seat;
        member.enter(waiting, now);
        // With nobody to give a newer save, the client's own world is as good as any, however old.
        let is_alone = !self.members.values().any(Member::is_voter);
        if (is_recent || is_alone) && self.checksums.get(&tick) == Some(&checksum) {
            self.start(id, Save::own(tick, checksum), now, out);
        }
    }

    /// Removes a member that may come back.
    pub fn remove(&mut self, id: Id, now: f64) {
        self.remove_holding(id, now, self.terms.hold.into());
    }

    pub(super) fn remove_holding(&mut self, id: Id, now: f64, seconds: f64) {
        let Some(member) = self.members.remove(&id) else { return };
        tracing::info!(room = ?self.name, connection = id, seat = member.seat, "client left");
        if let Some(seat) = member.seat {
            self.seats[usize::from(seat)].vacate(now + seconds);
        }
        self.left_at = now;
    }

    pub(super) fn expel(&mut self, id: Id, refusal: Refusal, now: f64, out: &mut Outbox) {
        self.remove(id, now);
        out.close(id, refusal);
    }
}

/// Says which named parts differ, a line for each.
fn differences(room: &BTreeMap<String, String>, client: &BTreeMap<String, String>) -> String {
    let short = |text: &str| text.chars().take(400).collect::<String>();
    let names: BTreeSet<_> = room.keys().chain(client.keys()).collect();
    let differing: Vec<_> = names.into_iter().filter(|&name| room.get(name) != client.get(name)).collect();
    let mut text = "the room has another game".to_owned();
    for &name in differing.iter().take(LISTED) {
        let [theirs, yours] = [room, client].map(|parts| parts.get(name).map_or("none".to_owned(), |it| short(it)));
        text += &format!("\n  {}: the room has {theirs}; you have {yours}", short(name));
    }
    if differing.len() > LISTED {
        text += &format!("\n  and {} more", differing.len() - LISTED);
    }
    text
}
