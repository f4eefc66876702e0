//! What this peer knows of one other. It does no I/O and reads no clock.

use ggrs::{Frame, Message};

use crate::Peer;
use crate::guard::Guard;
use crate::note::{Note, Terms, Trouble};
use crate::timeline::Timeline;
use crate::wire::{Body, GGRS, Packet};

/// The most checksums in a note: enough for a round trip of a second at 60 ticks a second.
const CHECKSUMS: usize = 64;

pub struct Link {
    pub peer: Peer,
    /// What a note on this link calls its sender and its receiver.
    seats: [Peer; 2],
    pub guard: Guard,
    /// When it was last heard. `None` until its terms have been accepted.
    pub heard: Option<f64>,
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
    pub trouble: Option<Trouble>,
    /// Whether it has shown terms that differ from ours.
    pub refused: bool,
    /// Its clock in its newest note, and ours when that came.
    clocks: Option<(f64, f64)>,
    pub ping: Option<f64>,
    /// The number in the step of ggrs's handshake that has not been answered yet.
    question: Option<u32>,
    /// ggrs's last messages of the kinds that must arrive.
    handshake: Option<Message>,
    inputs: Option<Message>,
    ack: Option<Message>,
    sent_inputs_lately: bool,
}

impl Link {
    pub fn new(me: Peer, peer: Peer, players: usize) -> Self {
        Self {
            peer,
            seats: if matches!(peer, Peer::Spectator(_)) { [Peer::Host, Peer::Spectator(0)] } else { [me, peer] },
            guard: Guard::new(peer, players),
            heard: None,
            has_our_terms: false,
            connected: false,
            interrupted: false,
            gone: false,
            dropped: false,
            agreed: 0,
            it_agreed: 0,
            trouble: None,
            refused: false,
            clocks: None,
            ping: None,
            question: None,
            handshake: None,
            inputs: None,
            ack: None,
            sent_inputs_lately: false,
        }
    }

    pub fn is_spectator(&self) -> bool {
        matches!(self.peer, Peer::Spectator(_))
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
        let advantage = (self.guard.received() - timeline.frame()).clamp(i16::MIN.into(), i16::MAX.into());
        Note {
            from: self.seats[0],
            to: self.seats[1],
            terms: (!self.has_our_terms).then(|| terms.clone()),
            accepted: self.heard.is_some(),
            agreed: self.agreed,
            checksums: (self.agreed + 1..).map_while(|at| timeline.confirmed_checksum(at)).take(CHECKSUMS).collect(),
            advantage: advantage as i16,
            clock: now,
            echo: self.clocks.map(|(theirs, ours)| theirs + (now - ours)),
            trouble,
            leaving: false,
        }
    }

    /// Whether ggrs, now at `frame`, may see this message.
    pub fn admits(&mut self, body: &Body, frame: Frame) -> bool {
        if let (Body::SyncReply(answer), Some(_)) = (body, self.heard) {
            self.question.take_if(|question| question == answer);
        }
        self.heard.is_some() && self.guard.admits(body, frame)
    }

    /// One of ggrs's messages as it goes on the wire. `None` for those that its timers send, which notes and
    /// [repeats](Self::repeats) replace. So what is sent never depends on the real clock.
    pub fn forward(&mut self, message: &Message) -> Option<Message> {
        let packet = Packet { magic: GGRS, ..Packet::of(message)? };
        let has_new_input = self.guard.sending(&packet.body);
        let kept = match packet.body {
            Body::SyncReply(_) => return Some(packet.to_message()),
            Body::SyncRequest(question) if self.question.is_none() => {
                self.question = Some(question);
                &mut self.handshake
            }
            Body::InputAck(_) => &mut self.ack,
            Body::Input(_) if has_new_input => {
                self.sent_inputs_lately = true;
                &mut self.inputs
            }
            _ => return None,
        };
        Some(kept.insert(packet.to_message()).clone())
    }

    /// Those of ggrs's messages that go out again with each note, in case they were lost.
    pub fn repeats(&mut self) -> impl Iterator<Item = &Message> {
        let waiting = !std::mem::take(&mut self.sent_inputs_lately);
        let handshake = self.handshake.as_ref().filter(|_| !self.connected);
        let inputs = self.inputs.as_ref().filter(|_| waiting && self.guard.unacknowledged() > 0);
        [handshake, inputs, self.ack.as_ref().filter(|_| waiting)].into_iter().flatten()
    }
}
