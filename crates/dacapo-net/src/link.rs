//! What this peer knows of one other. It does no I/O and reads no clock.

use ggrs::Frame;

use crate::Peer;
use crate::note::{Note, Terms, Trouble};
use crate::setup::{MAX_INPUT_DELAY, MAX_PREDICTION};
use crate::stream::{Inbox, Outbox};
use crate::timeline::Timeline;
use crate::wire::Body;

/// The most checksums in a note, which then still fits a datagram of 1,200 bytes.
const CHECKSUMS: usize = 120;

/// How many inputs ggrs can queue for a player. It panics at more.
const QUEUE: Frame = 128;

/// The furthest that a player's input can honestly lie past our frame: our input runs ahead of us, that player
/// predicts past it, and its input runs ahead of that.
const PLAYER_LEAD: Frame = (MAX_INPUT_DELAY + MAX_PREDICTION + MAX_INPUT_DELAY + 2) as Frame;
const _: () = assert!(PLAYER_LEAD + MAX_PREDICTION as Frame + 4 < QUEUE);

/// A spectator's ggrs has a ring of 60 frames, and would overwrite those that it has yet to run.
const HOST_LEAD: Frame = 58;

pub struct Link {
    pub peer: Peer,
    /// What a note on this link calls its sender and its receiver.
    seats: [Peer; 2],
    pub outbox: Outbox,
    pub inbox: Inbox,
    /// When it was last heard. `None` until its terms have been accepted.
    pub heard: Option<f64>,
    /// When the socket last had no failure to report for it.
    pub reachable: f64,
    has_our_terms: bool,
    /// Whether ggrs has finished its handshake with it.
    pub connected: bool,
    pub interrupted: bool,
    /// Whether either side has said goodbye, and whether the game has gone on without it, as a spectator.
    pub gone: bool,
    pub dropped: bool,
    /// The frame up to which both sides are equal, as far as we know and as far as it does.
    pub agreed: Frame,
    pub it_agreed: Frame,
    /// The newest frame that it has confirmed.
    pub confirmed: Frame,
    pub trouble: Option<Trouble>,
    /// Whether it has shown terms that differ from ours.
    pub refused: bool,
    /// Its clock in its newest note, and ours when that came.
    clocks: Option<(f64, f64)>,
    pub ping: Option<f64>,
    /// The number in the step of ggrs's handshake that has not been answered yet.
    question: Option<u32>,
}

impl Link {
    pub fn new(me: Peer, peer: Peer, players: usize) -> Self {
        Self {
            peer,
            seats: if matches!(peer, Peer::Spectator(_)) { [Peer::Host, Peer::Spectator(0)] } else { [me, peer] },
            outbox: Outbox::new(if matches!(peer, Peer::Spectator(_)) { players } else { 1 }),
            inbox: Inbox::new(if peer == Peer::Host { players } else { 1 }),
            heard: None,
            reachable: 0.0,
            has_our_terms: false,
            connected: false,
            interrupted: false,
            gone: false,
            dropped: false,
            agreed: 0,
            it_agreed: 0,
            confirmed: 0,
            trouble: None,
            refused: false,
            clocks: None,
            ping: None,
            question: None,
        }
    }

    pub fn is_spectator(&self) -> bool {
        matches!(self.peer, Peer::Spectator(_))
    }

    pub fn is_player(&self) -> bool {
        matches!(self.peer, Peer::Player(_))
    }

    /// Whether it has left more input unacknowledged than any round trip explains.
    pub fn is_congested(&self) -> bool {
        self.outbox.unacknowledged() > QUEUE
    }

    /// What stands in the way of playing with the sender of this note.
    pub fn objection(&self, note: &Note, ours: &Terms) -> Option<String> {
        let [me, peer] = self.seats;
        note.terms.as_ref().and_then(|theirs| ours.difference(theirs)).or_else(|| {
            ([note.to, note.from] != self.seats).then(|| {
                format!(
                    "it takes itself for {} and this peer for {}, not for {peer} and {me}\n\
                     help: give each player its own number, and list the others in the order of theirs",
                    note.from, note.to
                )
            })
        })
    }

    /// Takes in a note to which there is no objection. Returns the first frame that differs, if it shows one.
    pub fn read(&mut self, note: &Note, timeline: &Timeline, now: f64) -> Option<Frame> {
        self.heard = Some(now);
        self.has_our_terms = note.accepted;
        self.gone |= note.leaving;
        self.confirmed = self.confirmed.max(note.confirmed);
        if note.leaving || self.clocks.is_none_or(|(newest, _)| note.clock >= newest) {
            self.clocks = Some((note.clock, now));
            // The two clocks need not run at one rate, so a short trip can come out below zero.
            self.ping = note.echo.map(|echo| (now - echo).max(0.0).min(now));
            self.trouble = note.trouble;
        }
        let agreed = note.agreed.clamp(0, timeline.confirmed);
        (self.agreed, self.it_agreed) = (self.agreed.max(agreed), self.it_agreed.max(agreed));
        // A spectator checks itself against its host, and cannot end the players' game.
        if self.is_spectator() || agreed != note.agreed {
            return None;
        }
        for &theirs in note.checksums.iter().skip((self.agreed - agreed) as usize) {
            if timeline.confirmed_checksum(self.agreed + 1)? != theirs {
                return Some(self.agreed + 1);
            }
            self.agreed += 1;
        }
        None
    }

    pub fn write(&self, terms: &Terms, timeline: &Timeline, now: f64, trouble: Option<Trouble>) -> Note {
        let advantage = (self.inbox.received - timeline.frame()).clamp(i16::MIN.into(), i16::MAX.into());
        Note {
            from: self.seats[0],
            to: self.seats[1],
            terms: (!self.has_our_terms).then(|| terms.clone()),
            accepted: self.heard.is_some(),
            confirmed: timeline.confirmed,
            agreed: self.agreed,
            checksums: (self.agreed + 1..).map_while(|at| timeline.confirmed_checksum(at)).take(CHECKSUMS).collect(),
            advantage: advantage as i16,
            clock: now,
            echo: self.clocks.map(|(theirs, ours)| theirs + (now - ours)),
            trouble,
            leaving: false,
        }
    }

    /// Whether ggrs may see this message from the peer. Only its handshake may: the other kinds can make it panic
    /// or allocate without bound, and notes and streams take their place.
    pub fn admits(&mut self, body: &Body) -> bool {
        if let (Body::SyncReply(answer), Some(_)) = (body, self.heard) {
            self.question.take_if(|question| question == answer);
        }
        self.heard.is_some() && matches!(body, Body::SyncRequest(_) | Body::SyncReply(_))
    }

    /// The input that ggrs, now at `frame`, has room for.
    pub fn next_input(&mut self, frame: Frame) -> Option<(Frame, Vec<u8>)> {
        self.inbox.take(frame + if self.is_player() { PLAYER_LEAD } else { HOST_LEAD })
    }

    /// Takes one of ggrs's messages to the peer, and returns it if it goes out as it is. Those that its timers
    /// send never do, so what is sent does not depend on the real clock.
    pub fn forward(&mut self, body: Body) -> Option<Body> {
        match &body {
            Body::SyncReply(_) => return Some(body),
            Body::SyncRequest(question) if self.question.is_none() => {
                self.question = Some(*question);
                return Some(body);
            }
            Body::Input(inputs) => self.outbox.push(inputs.first, &inputs.bytes),
            _ => {}
        }
        None
    }

    /// The unanswered step of the handshake, which goes out again with each note in case it was lost.
    pub fn handshake(&self) -> Option<Body> {
        self.question.map(Body::SyncRequest)
    }
}
