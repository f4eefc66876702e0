//! A channel of events, seen without its type.

use std::any::Any;
use std::sync::{Arc, Weak};

use crate::event::{Channel, Chunk, Event, Positions, Retention};
use crate::storage::{AnyValue, Pile};

/// All of a channel but its events.
#[derive(PartialEq)]
pub(crate) struct Header {
    /// The number of the oldest event kept.
    pub start: u64,
    pub retention: Retention,
    pub readers: Positions,
}

/// The kept events of one tick.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub tick: u64,
    pub elapsed: f64,
    pub count: usize,
}

/// A [`Channel`] of any type. Chunks are counted from the oldest.
pub(crate) trait AnyChannel {
    fn header(&self) -> Header;
    fn chunks(&self) -> usize;
    fn span(&self, chunk: usize) -> Span;
    fn event(&self, chunk: usize, at: usize) -> &dyn Any;
    /// Points to a chunk's list for as long as the list is unchanged: `Arc::make_mut` moves it away.
    fn witness(&self, chunk: usize) -> Weak<dyn Any + Send + Sync>;
    fn is_witness(&self, chunk: usize, witness: &Weak<dyn Any + Send + Sync>) -> bool;
    fn is_blank(&self) -> bool;
}

impl<E: Event> AnyChannel for Channel<E> {
    fn header(&self) -> Header {
        Header { start: self.start, retention: self.retention, readers: self.readers.clone() }
    }

    fn chunks(&self) -> usize {
        self.chunks.len()
    }

    fn span(&self, chunk: usize) -> Span {
        let Chunk { tick, elapsed, .. } = self.chunks[chunk];
        Span { tick, elapsed, count: kept(self, chunk).len() }
    }

    fn event(&self, chunk: usize, at: usize) -> &dyn Any {
        &kept(self, chunk)[at]
    }

    fn witness(&self, chunk: usize) -> Weak<dyn Any + Send + Sync> {
        Arc::downgrade(&self.chunks[chunk].events) as Weak<Vec<E>>
    }

    fn is_witness(&self, chunk: usize, witness: &Weak<dyn Any + Send + Sync>) -> bool {
        std::ptr::addr_eq(Arc::as_ptr(&self.chunks[chunk].events), witness.as_ptr())
    }

    fn is_blank(&self) -> bool {
        self.end == 0 && self.readers.0.is_empty() && self.retention == Retention::default()
    }
}

fn kept<E>(channel: &Channel<E>, chunk: usize) -> &[E] {
    let chunk = &channel.chunks[chunk];
    &chunk.events[channel.start.saturating_sub(chunk.first) as usize..]
}

/// What a registered event type adds to its entry.
#[derive(Clone, Copy)]
pub(crate) struct EventOps {
    pub view: fn(&dyn Any) -> &dyn AnyChannel,
    /// Makes a channel. The spans are not empty, and count exactly the events in the pile.
    pub build: fn(Header, &[Span], Pile) -> AnyValue,
}

impl EventOps {
    pub fn of<E: Event>() -> Self {
        Self { view: |channel| super::entry::cast::<Channel<E>>(channel), build: build::<E> }
    }
}

fn build<E: Event>(Header { start, retention, readers }: Header, spans: &[Span], events: Pile) -> AnyValue {
    let mut channel = Channel { start, end: start, retention, readers, ..Channel::default() };
    let mut events = events.into_vec::<E>().into_iter();
    for &Span { tick, elapsed, count } in spans {
        let events = Arc::new(events.by_ref().take(count).collect());
        channel.chunks.push_back(Chunk { tick, elapsed, first: channel.end, events });
        channel.end += count as u64;
    }
    Box::new(channel)
}
