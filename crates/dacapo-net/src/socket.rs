//! The caller's socket, with its type and its addresses erased.

use std::any::Any;
use std::hash::Hash;

use ggrs::{Message, NonBlockingSocket};

use crate::UdpSocket;
use crate::wire::Packet;

/// A socket that knows its peers by the numbers of their links, and nobody else.
pub struct Socket {
    inner: Box<dyn Erased>,
    /// Set during each call of the caller's socket, so it stays set if that panics.
    pub panicked: bool,
}

impl Socket {
    pub fn new<A>(socket: impl NonBlockingSocket<A> + 'static, addresses: Vec<A>) -> Self
    where
        A: Clone + Eq + Hash + Send + Sync + 'static,
    {
        Self { inner: Box::new(Addressed { socket, addresses }), panicked: false }
    }

    pub fn send(&mut self, link: usize, packet: &Packet) {
        self.call(|socket| socket.send(link, &packet.to_message()));
    }

    pub fn receive(&mut self) -> Vec<(usize, Message)> {
        self.call(|socket| socket.receive())
    }

    /// Why the last send on a link failed. ggrs's trait returns no errors, so only a [`UdpSocket`] can tell.
    pub fn failure(&self, link: usize) -> Option<&str> {
        self.inner.failure(link)
    }

    fn call<T>(&mut self, call: impl FnOnce(&mut dyn Erased) -> T) -> T {
        self.panicked = true;
        let result = call(&mut *self.inner);
        self.panicked = false;
        result
    }
}

trait Erased: Send + Sync {
    fn send(&mut self, link: usize, message: &Message);
    fn receive(&mut self) -> Vec<(usize, Message)>;
    fn failure(&self, link: usize) -> Option<&str>;
}

struct Addressed<A, S> {
    socket: S,
    addresses: Vec<A>,
}

impl<A: Clone + Eq + Hash + Send + Sync + 'static, S: NonBlockingSocket<A> + 'static> Erased for Addressed<A, S> {
    fn send(&mut self, link: usize, message: &Message) {
        self.socket.send_to(message, &self.addresses[link]);
    }

    fn receive(&mut self) -> Vec<(usize, Message)> {
        let link = |from: A| self.addresses.iter().position(|known| *known == from);
        self.socket.receive_all_messages().into_iter().filter_map(|(from, it)| Some((link(from)?, it))).collect()
    }

    fn failure(&self, link: usize) -> Option<&str> {
        let (socket, address): (&dyn Any, &dyn Any) = (&self.socket, &self.addresses[link]);
        socket.downcast_ref::<UdpSocket>()?.failure(address.downcast_ref()?)
    }
}
