//! What the rooms ask a transport to do.

use crate::Reason;
use crate::protocol::{Bytes, ToClient, encode};

/// A connection's number. Later connections have higher ones.
pub type Id = u64;

/// One request to a transport.
#[derive(Clone, Debug)]
pub enum Output {
    /// Send this reliably and in order.
    Send(Bytes),
    /// Send this at once, or not at all.
    Datagram(Bytes),
    /// Close the connection, once what was sent has arrived.
    Close,
}

#[derive(Default)]
pub(crate) struct Outbox {
    pub outputs: Vec<(Id, Output)>,
    /// The connections that were closed since the hub last looked.
    pub closed: Vec<Id>,
}

impl Outbox {
    pub fn send(&mut self, to: Id, message: &ToClient) {
        self.outputs.push((to, Output::Send(encode(message))));
    }

    pub fn close(&mut self, to: Id, (reason, detail): Refusal) {
        tracing::info!(connection = to, ?reason, ?detail, "client sent away");
        self.send(to, &ToClient::Closed { reason, detail });
        self.hang_up(to);
    }

    pub fn hang_up(&mut self, to: Id) {
        self.outputs.push((to, Output::Close));
        self.closed.push(to);
    }
}

/// Why a client is sent away, for programs and for people.
pub(crate) type Refusal = (Reason, String);

pub(crate) fn over_limit(what: impl Into<String>) -> Refusal {
    (Reason::Limit, what.into())
}
