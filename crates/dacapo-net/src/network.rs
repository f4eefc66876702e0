//! The socket and the links: what comes in, what goes out, and what that says about the game's end.

use std::hash::Hash;
use std::mem;

use ggrs::{Frame, Message, NonBlockingSocket};

use crate::link::Link;
use crate::note::{Note, Terms, Trouble};
use crate::protocol::Mailbox;
use crate::setup::Settings;
use crate::timeline::Timeline;
use crate::wire::{Body, GGRS, NOTE, Packet};
use crate::{Error, Peer};

/// Seconds between notes.
const BEAT: f64 = 0.05;

/// A socket that knows its peers by the numbers of their links, and nobody else.
struct Addressed<A, S> {
    socket: S,
    addresses: Vec<A>,
}

impl<A: Clone + Eq + Hash + Send + Sync, S: NonBlockingSocket<A>> NonBlockingSocket<usize> for Addressed<A, S> {
    fn send_to(&mut self, message: &Message, link: &usize) {
        self.socket.send_to(message, &self.addresses[*link]);
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let link = |from: A| self.addresses.iter().position(|known| *known == from);
        self.socket.receive_all_messages().into_iter().filter_map(|(from, it)| Some((link(from)?, it))).collect()
    }
}

pub struct Network {
    socket: Box<dyn NonBlockingSocket<usize>>,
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
}

impl Network {
    pub fn new<A: Clone + Eq + Hash + Send + Sync + 'static>(
        socket: impl NonBlockingSocket<A> + 'static,
        peers: Vec<(Peer, A)>,
        settings: Settings,
        terms: Terms,
    ) -> Self {
        let link = |(peer, address)| (Link::new(settings.me, peer, settings.players), address);
        let (links, addresses) = peers.into_iter().map(link).unzip();
        let (socket, mailbox) = (Box::new(Addressed { socket, addresses }), Mailbox::default());
        Self { socket, mailbox, links, settings, terms, now: 0.0, next_beat: 0.0, mismatch: None, desync: None }
    }

    /// Reads the socket, and leaves in ggrs's mailbox what it may see.
    pub fn receive(&mut self, timeline: &Timeline) {
        for (at, message) in self.socket.receive_all_messages() {
            let link = &mut self.links[at];
            match Packet::of(&message).filter(|_| !link.gone) {
                Some(Packet { magic: NOTE, body: Body::Input(carrier) }) => {
                    if let Some(note) = Note::decode(&carrier.bytes) {
                        self.read_note(at, note, timeline);
                    }
                }
                Some(Packet { magic: GGRS, body }) if link.admits(&body, timeline.frame()) => {
                    self.mailbox.trays().incoming.push((at, message));
                }
                _ => {}
            }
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
        let held = |&(frame, _): &(Frame, _)| timeline.confirmed_checksum(frame).is_some();
        self.desync = [self.desync, found, told.filter(held)].into_iter().flatten().min();

        let report = Packet { magic: GGRS, body: Body::QualityReport { advantage: note.advantage, ping: 0 } };
        self.mailbox.trays().incoming.push((at, report.to_message()));
    }

    /// What this peer has found that everyone should hear of before it goes.
    pub fn trouble(&self) -> Option<Trouble> {
        let desync = self.desync.map(|(frame, between)| Trouble::Desync(frame, between));
        self.mismatch.as_ref().map(|_| Trouble::Mismatch).or(desync)
    }

    /// Sends what ggrs has left in its mailbox, and the notes if they are due.
    pub fn send(&mut self, timeline: &Timeline) {
        let outgoing = mem::take(&mut self.mailbox.trays().outgoing);
        for (at, message) in outgoing {
            if let Some(message) = self.links[at].forward(&message).filter(|_| !self.links[at].gone) {
                self.socket.send_to(&message, &at);
            }
        }
        if self.now < self.next_beat {
            return;
        }
        self.next_beat = self.now + BEAT;
        let trouble = self.trouble();
        for (at, link) in self.links.iter_mut().enumerate().filter(|(_, link)| !link.gone) {
            let note = link.write(&self.terms, timeline, self.now, trouble);
            self.socket.send_to(&Packet::note(note.encode()).to_message(), &at);
            link.repeats().for_each(|message| self.socket.send_to(message, &at));
        }
    }

    /// Tells a peer that this is the last it will hear. If every copy is lost, it times out instead.
    pub fn say_goodbye(&mut self, at: usize, timeline: &Timeline, trouble: Option<Trouble>) {
        if !mem::replace(&mut self.links[at].gone, true) {
            let note = Note { leaving: true, ..self.links[at].write(&self.terms, timeline, self.now, trouble) };
            let message = Packet::note(note.encode()).to_message();
            (0..3).for_each(|_| self.socket.send_to(&message, &at));
        }
    }
}
