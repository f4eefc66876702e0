//! A channel of events, seen without its type.

use std::sync::{Arc, Weak};

use crate::column::AnyVec;
use crate::component::Info;
use crate::erased::{AnyValue, Ref};
use crate::event::{BoxedEvent, Channel, Chunk, Event, Positions, Retention};

/// Format 1 has no field for [`Retention::until_read`]. It is stored as a reader at position 0 whose name is this
/// and the number of ticks, which a program that lacks the feature keeps and ignores.
const UNTIL_READ: &str = "dacapo:until_read:";

/// All of a channel but its events, as it is saved and hashed.
#[derive(PartialEq)]
pub(crate) struct ChannelHeader {
    /// The number of the oldest event kept.
    pub start: u64,
    pub retention: Retention,
    pub readers: Positions,
}

impl ChannelHeader {
    fn new(start: u64, mut retention: Retention, mut readers: Positions) -> Self {
        if let Some(ticks) = retention.until_read.take() {
            readers.set(&format!("{UNTIL_READ}{ticks}").into(), 0);
        }
        Self { start, retention, readers }
    }

    /// The arguments of [`new`](Self::new).
    fn into_parts(mut self) -> (u64, Retention, Positions) {
        self.readers.0.retain(|(name, _)| {
            let ticks = name.strip_prefix(UNTIL_READ).and_then(|ticks| ticks.parse().ok());
            self.retention.until_read = ticks.or(self.retention.until_read);
            ticks.is_none()
        });
        (self.start, self.retention, self.readers)
    }
}

/// The kept events of one tick.
#[derive(Clone, Copy)]
pub(crate) struct EventSpan {
    pub tick: u64,
    pub elapsed: f64,
    pub count: usize,
}

/// A [`Channel`] of any type. Chunks are counted from the oldest.
pub(crate) trait AnyChannel {
    fn header(&self) -> ChannelHeader;
    fn chunks(&self) -> usize;
    fn find_tick(&self, tick: u64) -> Option<usize>;
    /// When a pause last made the events young again, which changes the span of every chunk.
    fn renewed(&self) -> f64;
    fn span(&self, chunk: usize) -> EventSpan;
    fn event(&self, chunk: usize, at: usize) -> Ref<'_>;
    /// A weak pointer to a chunk's list of events, by which to tell later that the list is unchanged: any write goes
    /// through `Arc::make_mut`, which moves a list that has weak pointers.
    fn witness(&self, chunk: usize) -> Weak<dyn Send + Sync>;
    fn is_witness(&self, chunk: usize, witness: &Weak<dyn Send + Sync>) -> bool;
    fn is_blank(&self) -> bool;
}

impl<E: Event> AnyChannel for Channel<E> {
    fn header(&self) -> ChannelHeader {
        ChannelHeader::new(self.start, self.retention, self.readers.clone())
    }

    fn chunks(&self) -> usize {
        self.chunks.len()
    }

    fn find_tick(&self, tick: u64) -> Option<usize> {
        self.find_tick(tick)
    }

    fn renewed(&self) -> f64 {
        self.renewed
    }

    fn span(&self, at: usize) -> EventSpan {
        let chunk = &self.chunks[at];
        EventSpan { tick: chunk.tick, elapsed: self.born(chunk), count: kept(self, at).len() }
    }

    fn event(&self, chunk: usize, at: usize) -> Ref<'_> {
        BoxedEvent::open(Ref::new(&kept(self, chunk)[at]))
    }

    fn witness(&self, chunk: usize) -> Weak<dyn Send + Sync> {
        Arc::downgrade(&self.chunks[chunk].events) as Weak<Vec<E>>
    }

    fn is_witness(&self, chunk: usize, witness: &Weak<dyn Send + Sync>) -> bool {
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

/// The operations on the channel of a registered event. Each is given the channel's `Info`.
#[derive(Clone, Copy)]
pub(crate) struct EventOps {
    pub view: for<'a> fn(&Info, Ref<'a>) -> &'a dyn AnyChannel,
    /// Makes a channel. The spans are not empty, and count exactly the events in the list.
    pub build: fn(&'static Info, ChannelHeader, &[EventSpan], AnyVec) -> AnyValue,
}

impl EventOps {
    pub fn of<E: Event>() -> Self {
        Self {
            view: |_, channel| channel.downcast_ref::<Channel<E>>().expect("its own channel"),
            build: |_, header, spans, events| build(header, spans, events.into_vec::<E>()),
        }
    }

    /// For an event that a schema defines.
    pub fn boxed() -> Self {
        let build = |_, header, spans: &[EventSpan], events: AnyVec| {
            let mut boxed = Vec::with_capacity(events.len());
            events.drain(|_, event| boxed.push(BoxedEvent(event.into())));
            build(header, spans, boxed)
        };
        Self { build, ..Self::of::<BoxedEvent>() }
    }
}

fn build<E: Event>(header: ChannelHeader, spans: &[EventSpan], events: Vec<E>) -> AnyValue {
    let (start, retention, readers) = header.into_parts();
    let mut channel = Channel { start, end: start, retention, readers, ..Channel::default() };
    let mut events = events.into_iter();
    for &EventSpan { tick, elapsed, count } in spans {
        let events = Arc::new(events.by_ref().take(count).collect());
        channel.chunks.push_back(Chunk { tick, elapsed, first: channel.end, events });
        channel.end += count as u64;
    }
    AnyValue::new(channel)
}
