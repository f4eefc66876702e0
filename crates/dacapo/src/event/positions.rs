//! How far each system has read, in events or in changes.

use std::sync::{Arc, Weak};

use crate::component::{HeapSize, Info, Resource, Spec};
use crate::store::Resources;

/// A number for each reader, sorted by the reader's name.
#[derive(Clone, Default, PartialEq, Debug)]
pub(crate) struct Positions(pub Vec<(Arc<str>, u64)>);

impl Positions {
    #[inline]
    fn search(&self, reader: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(name, _)| (**name).cmp(reader))
    }

    #[inline]
    pub fn get(&self, reader: &str) -> Option<u64> {
        self.search(reader).ok().map(|at| self.0[at].1)
    }

    pub fn set(&mut self, reader: &Arc<str>, position: u64) {
        match self.search(reader) {
            Ok(at) => self.0[at].1 = position,
            Err(at) => self.0.insert(at, (reader.clone(), position)),
        }
    }
}

impl HeapSize for Positions {
    fn heap_size(&self) -> usize {
        self.0.len() * size_of::<(Arc<str>, u64)>()
    }
}

/// The clock that numbers the changes to tracked components. It rises with each sweep that finds one.
#[derive(Clone, Default, PartialEq, Debug)]
pub(crate) struct ChangeClock {
    pub now: u64,
    /// The reading at the end of the last tick, where a new reader starts.
    pub settled: u64,
    pub readers: Positions,
}

impl Resource for ChangeClock {
    const SPEC: Spec<Self> = Spec::state().measured().hidden();
}

impl HeapSize for ChangeClock {
    fn heap_size(&self) -> usize {
        self.readers.heap_size()
    }
}

/// A number for each of some views' systems. A system is identified by the allocation that holds its name, so two
/// may have equal names, and the entry of one that was dropped can be recognised and removed.
#[derive(Default)]
pub(crate) struct ViewReaders(Vec<(Weak<str>, u64)>);

impl ViewReaders {
    /// The list is sorted by address. A `Weak` keeps its address from being used again.
    fn search(&self, reader: &Arc<str>) -> Result<usize, usize> {
        self.0.binary_search_by_key(&Arc::as_ptr(reader).addr(), |(known, _)| known.as_ptr().addr())
    }

    pub fn get(&self, reader: &Arc<str>) -> Option<u64> {
        self.search(reader).ok().map(|at| self.0[at].1)
    }

    pub fn set(&mut self, reader: &Arc<str>, position: u64) {
        if let Ok(at) = self.search(reader) {
            self.0[at].1 = position;
            return;
        }
        self.0.retain(|(known, _)| known.strong_count() > 0);
        let (Ok(at) | Err(at)) = self.search(reader);
        self.0.insert(at, (Arc::downgrade(reader), position));
    }
}

/// The positions of views' systems, which are not state.
#[derive(Default)]
pub(crate) struct ViewPositions {
    /// A topic is a channel, or `None` for changes.
    topics: Vec<(Option<&'static Info>, ViewReaders)>,
    /// How many restores each has been told of.
    pub restores: ViewReaders,
}

impl Resource for ViewPositions {
    const SPEC: Spec<Self> = Spec::transient().hidden();
}

impl ViewPositions {
    pub fn topic(&mut self, topic: Option<&'static Info>) -> &mut ViewReaders {
        match self.topics.iter().position(|known| known.0 == topic) {
            Some(at) => &mut self.topics[at].1,
            None => &mut self.topics.push_mut((topic, ViewReaders::default())).1,
        }
    }

    /// Moves every position past the end, so that [`clamp`](Self::clamp) brings it to the present.
    #[cfg(feature = "serde")]
    pub fn skip_all(resources: &mut Resources) {
        let topics = resources.get_mut::<Self>().into_iter().flat_map(|all| &mut all.topics);
        topics.flat_map(|(_, positions)| &mut positions.0).for_each(|(_, position)| *position = u64::MAX);
    }

    /// After a restore, moves back each position that lies in a future that is gone.
    pub fn clamp(resources: &mut Resources) {
        let Some(mut all) = resources.remove::<Self>() else { return };
        for (topic, positions) in &mut all.topics {
            let end = match topic.and_then(|info| Some((info, info.channel?))) {
                Some((info, channel)) => resources.get_ref(info).map_or(0, channel.end),
                None => resources.get::<ChangeClock>().map_or(0, |clock| clock.now),
            };
            positions.0.iter_mut().for_each(|(_, position)| *position = end.min(*position));
        }
        resources.insert(all);
    }
}
