//! The events of one type that are still kept.

use std::sync::Arc;

use super::shared_queue::SharedQueue;
use super::{Event, Positions, Retention};
use crate::component::{Aging, ChannelOps, HeapSize, Resource, Spec};
use crate::erased::{Ref, RefMut};

/// The events of one tick. Snapshots share them.
#[derive(Clone)]
pub(crate) struct Chunk<E> {
    pub tick: u64,
    /// When it was sent. Its age counts from [`Channel::born`].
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
    pub chunks: SharedQueue<Chunk<E>>,
    /// The numbers of the oldest event kept, and of the next to be sent.
    pub start: u64,
    pub end: u64,
    pub retention: Retention,
    pub readers: Positions,
    /// The elapsed time at which a pause last made all the kept events young again.
    pub renewed: f64,
}

impl<E> Default for Channel<E> {
    fn default() -> Self {
        Self {
            chunks: SharedQueue::new(),
            start: 0,
            end: 0,
            retention: Retention::default(),
            readers: Positions::default(),
            renewed: f64::NEG_INFINITY,
        }
    }
}

impl<E: Event> Resource for Channel<E> {
    const SPEC: Spec<Self> = Spec::defaulted().measured().hidden().channel(ChannelOps {
        expired: |channel, aging| Self::of(channel).expired(aging),
        expiring_unread: |channel, aging| Self::of(channel).expiring_unread(aging),
        drop_chunks: |channel, count, renewed| {
            let channel = Self::of_mut(channel);
            channel.drop_chunks(count);
            channel.renewed = renewed.unwrap_or(channel.renewed);
        },
        drop_once_read: |channel| Self::of_mut(channel).retention = Retention::default().until_read(),
        end: |channel| Self::of(channel).end,
        #[cfg(feature = "serde")]
        dynamic: crate::component::DynamicChannelOps {
            reader: |channel, reader| Self::of(channel).readers.get(reader),
            set_reader: |channel, reader, position| Self::of_mut(channel).readers.set(reader, position),
            start_of_tick: |channel, tick| Self::of(channel).start_of_tick(tick),
            each_from: |channel, position, visit| {
                for (_, events) in Self::of(channel).runs_from(position) {
                    events.iter().for_each(|event| visit(Ref::new(event)));
                }
            },
            push: |channel, now, event| Self::of_mut(channel).push(now, event.downcast()),
        },
    });
}

impl<E: Event> Channel<E> {
    fn of(channel: Ref<'_>) -> &Self {
        channel.downcast_ref().expect("the channel's own operations")
    }

    pub fn of_mut(channel: RefMut<'_>) -> &mut Self {
        channel.downcast_mut().expect("the channel's own operations")
    }

    /// The list that events sent now go on.
    fn current(&mut self, (tick, elapsed): (u64, f64)) -> &mut Vec<E> {
        if self.chunks.back_mut().is_none_or(|chunk| chunk.tick != tick) {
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
    #[inline]
    pub fn trim(&mut self) {
        if self.end - self.start > self.retention.count {
            self.drop_before(self.end - self.retention.count);
        }
    }

    fn drop_before(&mut self, start: u64) {
        self.start = start;
        while self.chunks.get(0).is_some_and(|oldest| oldest.end() <= start) {
            self.chunks.drop_front();
        }
        // A world that never ticks has one chunk, which must not grow for ever.
        let dead = |oldest: &Chunk<E>| (start - oldest.first) as usize;
        if self.chunks.get(0).is_some_and(|oldest| dead(oldest) > oldest.events.len() / 2) {
            let oldest = self.chunks.front_mut().expect("just checked");
            let dead = dead(oldest);
            Arc::make_mut(&mut oldest.events).drain(..dead);
            oldest.first = start;
        }
    }

    fn drop_chunks(&mut self, count: usize) {
        for _ in 0..count {
            self.start = self.chunks[0].end();
            self.chunks.drop_front();
        }
    }

    /// The elapsed time from which a chunk's age counts.
    pub fn born(&self, chunk: &Chunk<E>) -> f64 {
        if chunk.elapsed < self.renewed { self.renewed } else { chunk.elapsed }
    }

    fn is_too_old(&self, chunk: &Chunk<E>, aging: &Aging<'_>) -> bool {
        aging.elapsed - self.born(chunk) > self.retention.seconds
    }

    /// The number of the oldest event that a reader is waiting for. A reader that has already lost events and is not
    /// in the running schedule is taken to be gone, as after a rename, or it would hold events back for ever.
    fn first_unread(&self, aging: &Aging<'_>) -> u64 {
        let waiting =
            self.readers.0.iter().filter(|(name, position)| *position >= self.start || (aging.is_scheduled)(name));
        waiting.map(|&(_, position)| position).min().unwrap_or(self.end)
    }

    /// How many chunks the retention no longer keeps.
    fn expired(&self, aging: &Aging<'_>) -> usize {
        let until_read = self.retention.until_read.map(|ticks| (ticks, self.first_unread(aging)));
        let is_spent = |chunk: &Chunk<E>| {
            until_read
                .is_some_and(|(ticks, unread)| chunk.end() <= unread && chunk.tick.saturating_add(ticks) <= aging.tick)
        };
        let chunks = (0..).map_while(|at| self.chunks.get(at));
        chunks.take_while(|chunk| self.is_too_old(chunk, aging) || is_spent(chunk)).count()
    }

    /// The place of the first chunk that has an unread event, if that chunk is too old.
    fn expiring_unread(&self, aging: &Aging<'_>) -> Option<usize> {
        let unread = self.first_unread(aging);
        let at = self.chunks.partition_point(|chunk| chunk.end() <= unread);
        self.is_too_old(self.chunks.get(at)?, aging).then_some(at)
    }

    /// The place of a tick's chunk.
    pub fn find_tick(&self, tick: u64) -> Option<usize> {
        let at = self.chunks.partition_point(|chunk| chunk.tick < tick);
        (self.chunks.get(at)?.tick == tick).then_some(at)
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
        let chunks =
            (self.chunks.partition_point(|chunk| chunk.end() <= position)..).map_while(|at| self.chunks.get(at));
        chunks.map(move |chunk| (chunk, &chunk.events[position.saturating_sub(chunk.first) as usize..]))
    }
}

impl<E: Event> HeapSize for Channel<E> {
    fn heap_size(&self) -> usize {
        self.heap_size_beyond(&Self::default())
    }

    fn heap_size_beyond(&self, other: &Self) -> usize {
        let own = |chunk: &Chunk<E>| {
            if other.find_tick(chunk.tick).is_some_and(|twin| Arc::ptr_eq(&other.chunks[twin].events, &chunk.events)) {
                return 0;
            }
            let measure = E::__HEAP.and_then(|spec| spec.traits.vtable.measure);
            let heap =
                measure.map_or(0, |measure| chunk.events.iter().map(|event| measure(Ref::new(event), None)).sum());
            size_of::<[usize; 5]>() + chunk.events.capacity() * size_of::<E>() + heap
        };
        self.readers.heap_size() + self.chunks.bytes_beyond(&other.chunks, &own)
    }
}
