//! The socket and the links: what comes in, what goes out, and what that says about the game's end.

use std::mem;

use ggrs::{Frame, NULL_FRAME};

use crate::link::Link;
use crate::note::{Note, Terms, Trouble};
use crate::protocol::Mailbox;
use crate::rows::{self, Row, WINDOW};
use crate::setup::Settings;
use crate::socket::Socket;
use crate::timeline::Timeline;
use crate::wire::{Body, CONFIRMED, GGRS, Inputs, NOTE, Packet};
use crate::{Error, Peer};

/// Seconds between notes.
const BEAT: f64 = 0.05;

pub struct Network {
    pub socket: Socket,
    pub mailbox: Mailbox,
    pub links: Vec<Link>,
    settings: Settings,
    terms: Terms,
    /// The seconds that the caller has said have passed.
    pub now: f64,
    next_beat: f64,
    /// The first reason found not to play.
    pub mismatch: Option<Error>,
    /// The earliest frame known to differ, and between whom.
    pub desync: Option<(Frame, [Peer; 2])>,
    /// Who has left or been lost. From then on this peer confirms no tick that another has not.
    departure: Option<Trouble>,
    /// Runs of confirmed input that came in the last `receive`, each with its first frame.
    pub confirmed_rows: Vec<(Frame, Vec<Row>)>,
}

impl Network {
    pub fn new(socket: Socket, peers: Vec<Peer>, settings: Settings, terms: Terms) -> Self {
        Self {
            socket,
            mailbox: Mailbox::default(),
            links: peers.into_iter().map(|peer| Link::new(settings.me, peer, settings.players)).collect(),
            settings,
            terms,
            now: 0.0,
            next_beat: 0.0,
            mismatch: None,
            desync: None,
            departure: None,
            confirmed_rows: Vec::new(),
        }
    }

    /// Reads the socket, and leaves in ggrs's mailbox what it may see.
    pub fn receive(&mut self, timeline: &Timeline) {
        self.confirmed_rows.clear();
        for (at, message) in self.socket.receive() {
            let link = &mut self.links[at];
            match Packet::of(&message).filter(|_| !link.gone) {
                Some(Packet { magic, body: Body::Input(inputs) }) => self.read_inputs(at, magic, inputs, timeline),
                Some(Packet { magic: GGRS, body }) if link.admits(&body) => self.tell_ggrs(at, body),
                _ => {}
            }
        }
        for at in 0..self.links.len() {
            if let Some(rows) = self.links[at].next_input(timeline.frame()) {
                self.tell_ggrs(at, Body::Input(Inputs::new(self.settings.players, NULL_FRAME, rows, NULL_FRAME)));
            }
        }
    }

    fn tell_ggrs(&self, at: usize, body: Body) {
        self.mailbox.trays().incoming.push((at, Packet::ggrs(body).to_message()));
    }

    /// Reads a message of the kind that carries bytes: a note, a piece of a stream, or confirmed input.
    fn read_inputs(&mut self, at: usize, magic: u16, inputs: Inputs, timeline: &Timeline) {
        let link = &mut self.links[at];
        let ours = inputs.tag() == Some(self.terms.tag());
        match magic {
            // A peer with other terms has another tag, and must be heard to be refused.
            NOTE if ours || link.heard.is_none() => {
                if let Some(note) = Note::decode(&inputs.bytes) {
                    self.read_note(at, note, timeline);
                }
            }
            _ if !ours || link.heard.is_none() => {}
            GGRS => {
                link.outbox.acknowledge(inputs.ack);
                if !link.is_spectator() {
                    link.inbox.insert(inputs.first, &inputs.bytes);
                }
            }
            CONFIRMED if link.is_player() && self.departure.and_then(Trouble::absentee) != Some(link.peer) => {
                let rows = rows::decode(&rows::blank(self.settings.players), &inputs.bytes);
                self.confirmed_rows.extend(rows.map(|rows| (inputs.first, rows)));
            }
            _ => {}
        }
    }

    fn read_note(&mut self, at: usize, note: Result<Note, String>, timeline: &Timeline) {
        let link = &mut self.links[at];
        let objection = note.as_ref().map_or_else(|why| Some(why.clone()), |note| link.objection(note, &self.terms));
        if link.heard.is_none() {
            // Notes without terms are from a game that is under way, and not with this session.
            if note.as_ref().is_ok_and(|note| note.terms.is_none()) {
                return;
            }
            if let Some(difference) = objection {
                (link.refused, link.trouble) = (true, note.ok().and_then(|note| note.trouble));
                self.mismatch.get_or_insert(Error::Mismatch { peer: link.peer, difference });
                return;
            }
        }
        let (Ok(note), None) = (note, objection) else { return };

        let mut between = [self.settings.me, link.peer];
        between.sort();
        let found = link.read(&note, timeline, self.now).map(|frame| (frame, between));
        let told = match note.trouble {
            Some(Trouble::Desync(frame, between)) if !link.is_spectator() => Some((frame, between)),
            _ => None,
        };
        let held = |&(frame, _): &(Frame, _)| (timeline.oldest()..=timeline.confirmed).contains(&frame);
        self.desync = [self.desync, found, told.filter(held)].into_iter().flatten().min();
        self.tell_ggrs(at, Body::QualityReport { advantage: note.advantage, ping: 0 });
    }

    /// What this peer has found that everyone should hear of before it goes.
    pub fn trouble(&self) -> Option<Trouble> {
        let desync = self.desync.map(|(frame, between)| Trouble::Desync(frame, between));
        self.mismatch.as_ref().map(|_| Trouble::Mismatch).or(desync).or(self.departure)
    }

    /// Takes note that a peer has left or been lost, which the others hear with the next `send`.
    pub fn report_departure(&mut self, trouble: Trouble) {
        (self.departure, self.next_beat) = (Some(trouble), self.now);
    }

    /// Sends what ggrs has left in its mailbox and, if a beat is due, the notes and all that may have been lost.
    pub fn send(&mut self, timeline: &Timeline) {
        let outgoing = mem::take(&mut self.mailbox.trays().outgoing);
        for (at, message) in outgoing {
            let link = &mut self.links[at];
            if let Some(body) = Packet::of(&message).filter(|_| !link.gone).and_then(|it| link.forward(it.body)) {
                self.socket.send(at, &Packet::ggrs(body));
            }
        }
        let beat = self.now >= self.next_beat;
        if beat {
            self.next_beat = self.now + BEAT;
        }
        for at in 0..self.links.len() {
            if self.links[at].gone {
                continue;
            }
            if beat {
                self.send_note(at, self.links[at].write(&self.terms, timeline, self.now, self.trouble()));
                self.links[at].handshake().into_iter().for_each(|body| self.socket.send(at, &Packet::ggrs(body)));
                self.send_confirmed_rows(at, timeline);
            }
            self.send_input(at, beat);
        }
    }

    /// Sends the newest piece of a link's stream when ggrs adds to it, and every piece on a beat.
    fn send_input(&mut self, at: usize, beat: bool) {
        let receipt = self.links[at].outbox.receipt();
        match receipt {
            Some(frame) => self.tell_ggrs(at, Body::InputAck(frame)),
            None if !beat => return,
            None => {}
        }
        let link = &mut self.links[at];
        let mut pieces = link.outbox.pieces();
        if link.interrupted {
            pieces.truncate(1);
        } else if !beat {
            pieces = Vec::from_iter(pieces.pop());
        }
        // An empty piece carries the acknowledgement alone.
        if pieces.is_empty() && link.inbox.received != NULL_FRAME {
            pieces.push((0, Vec::new()));
        }
        pieces.into_iter().for_each(|piece| self.send_bytes(at, GGRS, piece));
    }

    /// After a departure, sends a player the input of the ticks that this peer has confirmed and it has not.
    fn send_confirmed_rows(&mut self, at: usize, timeline: &Timeline) {
        let link = &self.links[at];
        if link.is_player() && self.departure.and_then(Trouble::absentee).is_some_and(|peer| peer != link.peer) {
            let frames = (link.confirmed..timeline.confirmed).take(WINDOW);
            let rows: Vec<_> = frames.map_while(|frame| timeline.row(frame)).collect();
            rows::split(link.confirmed, &rows).into_iter().for_each(|piece| self.send_bytes(at, CONFIRMED, piece));
        }
    }

    fn send_note(&mut self, at: usize, note: Note) {
        self.send_bytes(at, NOTE, (0, note.encode()));
    }

    fn send_bytes(&mut self, at: usize, magic: u16, piece: (Frame, Vec<u8>)) {
        let inputs = Inputs::new(self.settings.players, self.terms.tag(), piece, self.links[at].inbox.received);
        self.socket.send(at, &Packet { magic, body: Body::Input(inputs) });
    }

    /// Tells a peer that this is the last it will hear. If every copy is lost, it times out instead.
    pub fn say_goodbye(&mut self, at: usize, timeline: &Timeline, trouble: Option<Trouble>) {
        if !mem::replace(&mut self.links[at].gone, true) {
            for _ in 0..3 {
                let note = self.links[at].write(&self.terms, timeline, self.now, trouble);
                self.send_note(at, Note { leaving: true, ..note });
            }
        }
    }
}
