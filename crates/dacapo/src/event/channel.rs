//! The events of one type that are still kept.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Event, Positions, Retention};
use crate::component::{HeapSize, Resource, Spec};
use crate::storage::Resources;

/// What the world does with a channel without knowing its type.
#[derive(Clone, Copy)]
pub(crate) struct ChannelOps {
    /// Drops the events that are too old at this much elapsed time.
    pub expire: fn(&mut Resources, f64),
    /// The number of the next event.
    pub end: fn(&Resources) -> u64,
}

/// The events of one tick. Snapshots share them.
#[derive(Clone)]
pub(crate) struct Chunk<E> {
    pub tick: u64,
    pub elapsed: f64,
    /// The number of its first event. Events are numbered from 0, in the order sent.
    pub first: u64,
    pub events: Arc<Vec<E>>,
}

impl<E> Chunk<E> {
    fn end(&self) -> u64 {
        self.first + self.events.len() as u64
    }
}

#[derive(Clone)]
pub(crate) struct Channel<E> {
    /// Never empty ones. The oldest may begin before `start`.
    pub chunks: VecDeque<Chunk<E>>,
    /// The numbers of the oldest event kept, and of the next to be sent.
    pub start: u64,
    pub end: u64,
    pub retention: Retention,
    pub readers: Positions,
}

impl<E> Default for Channel<E> {
    fn default() -> Self {
        Self {
            chunks: VecDeque::new(),
            start: 0,
            end: 0,
            retention: Retention::default(),
            readers: Positions::default(),
        }
    }
}

impl<E: Event> Resource for Channel<E> {
    const SPEC: Spec<Self> = Spec::state().measured().hidden().channel(ChannelOps {
        expire: |resources, elapsed| {
            if resources.get::<Self>().is_some_and(|channel| channel.oldest_has_expired(elapsed)) {
                resources.get_or_default::<Self>().expire(elapsed);
            }
        },
        end: |resources| resources.get::<Self>().map_or(0, |channel| channel.end),
    });
}

impl<E: Event> Channel<E> {
    /// The list that events sent now go on.
    fn current(&mut self, (tick, elapsed): (u64, f64)) -> &mut Vec<E> {
        if self.chunks.back().is_none_or(|chunk| chunk.tick != tick) {
            self.chunks.push_back(Chunk { tick, elapsed, first: self.end, events: Arc::default() });
        }
        Arc::make_mut(&mut self.chunks.back_mut().expect("just checked").events)
    }

    pub fn push(&mut self, now: (u64, f64), event: E) {
        self.current(now).push(event);
        self.end += 1;
        self.trim();
    }

    pub fn append(&mut self, now: (u64, f64), mut events: Vec<E>) {
        if events.is_empty() {
            return;
        }
        let (count, current) = (events.len() as u64, self.current(now));
        if current.is_empty() {
            if events.capacity() > 2 * events.len() {
                events.shrink_to_fit();
            }
            *current = events;
        } else {
            current.append(&mut events);
        }
        self.end += count;
        self.trim();
    }

    /// Applies the limit on the count.
    pub fn trim(&mut self) {
        self.start = self.start.max(self.end.saturating_sub(self.retention.count));
        while self.chunks.pop_front_if(|oldest| oldest.end() <= self.start).is_some() {}
        // A world that never ticks has one chunk, which must not grow for ever.
        if let Some(oldest) = self.chunks.front_mut() {
            let dead = (self.start - oldest.first) as usize;
            if dead > oldest.events.len() / 2 {
                Arc::make_mut(&mut oldest.events).drain(..dead);
                oldest.first = self.start;
            }
        }
    }

    fn oldest_has_expired(&self, elapsed: f64) -> bool {
        self.chunks.front().is_some_and(|oldest| elapsed - oldest.elapsed > self.retention.seconds)
    }

    fn expire(&mut self, elapsed: f64) {
        while self.oldest_has_expired(elapsed) {
            self.start = self.chunks[0].end();
            self.chunks.pop_front();
        }
    }

    /// Where a reader starts that is first seen in `tick`: at that tick's first event.
    pub fn start_of_tick(&self, tick: u64) -> u64 {
        let chunk = self.chunks.get(self.chunks.partition_point(|chunk| chunk.tick < tick));
        chunk.map_or(self.end, |chunk| chunk.first.max(self.start))
    }

    /// The kept events from number `position` on, with the chunk that each run of them is from.
    #[inline]
    pub fn runs_from(&self, position: u64) -> impl Iterator<Item = (&Chunk<E>, &[E])> {
        let position = position.max(self.start);
        let chunks = self.chunks.range(self.chunks.partition_point(|chunk| chunk.end() <= position)..);
        chunks.map(move |chunk| (chunk, &chunk.events[position.saturating_sub(chunk.first) as usize..]))
    }
}

impl<E> Channel<E> {
    fn heap_size_except(&self, shared: impl Fn(&Chunk<E>) -> bool) -> usize {
        let own = |chunk: &Chunk<E>| size_of::<[usize; 5]>() + chunk.events.capacity() * size_of::<E>();
        let events: usize = self.chunks.iter().filter(|chunk| !shared(chunk)).map(own).sum();
        self.chunks.len() * size_of::<Chunk<E>>() + self.readers.heap_size() + events
    }
}

impl<E> HeapSize for Channel<E> {
    fn heap_size(&self) -> usize {
        self.heap_size_except(|_| false)
    }

    fn heap_size_beyond(&self, other: &Self) -> usize {
        self.heap_size_except(|chunk| {
            let twin = other.chunks.binary_search_by_key(&chunk.tick, |other| other.tick);
            twin.is_ok_and(|at| Arc::ptr_eq(&other.chunks[at].events, &chunk.events))
        })
    }
}
