//! Both directions of one relation, as linked lists threaded through the entity slots.

use crate::base::SlotIndex;
use crate::column::TypedVec;
use crate::component::Info;

const NONE: SlotIndex = SlotIndex::NONE;

/// One slot's part in a relation. The sources of a target form a ring, in the order that users see.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Link {
    pub target: SlotIndex,
    /// The first of its own sources.
    pub first: SlotIndex,
    pub next: SlotIndex,
    pub previous: SlotIndex,
}

impl Link {
    pub const UNLINKED: Self = Self { target: NONE, first: NONE, next: NONE, previous: NONE };
}

/// The links of one relation, by slot. Slots past the end of the list are unlinked.
pub struct Links {
    pub(crate) info: &'static Info,
    pub(crate) list: TypedVec<Link>,
}

/// The sources of one target, in order.
pub(crate) struct Sources<'a> {
    links: &'a [Link],
    first: SlotIndex,
    /// `NONE` once the ring has been round.
    next: SlotIndex,
}

impl Sources<'_> {
    pub const EMPTY: Self = Self { links: &[], first: NONE, next: NONE };
}

impl Iterator for Sources<'_> {
    type Item = SlotIndex;

    #[inline(always)]
    fn next(&mut self) -> Option<SlotIndex> {
        let (source, after) = (self.next, self.links.get(self.next.index())?.next);
        self.next = if after == self.first { NONE } else { after };
        Some(source)
    }
}

impl Links {
    pub(super) fn new(info: &'static Info) -> Self {
        Self { info, list: TypedVec::new() }
    }

    #[inline(always)]
    pub(crate) fn get(&self, slot: SlotIndex) -> Link {
        self.list.get(slot.index()).copied().unwrap_or(Link::UNLINKED)
    }

    #[inline(always)]
    pub(crate) fn target(&self, source: SlotIndex) -> Option<SlotIndex> {
        Some(self.get(source).target).filter(|&target| target != NONE)
    }

    #[inline(always)]
    pub(crate) fn first_source(&self, target: SlotIndex) -> Option<SlotIndex> {
        Some(self.get(target).first).filter(|&first| first != NONE)
    }

    /// The source that follows this one under their target.
    #[inline(always)]
    pub(crate) fn next_source(&self, source: SlotIndex) -> Option<SlotIndex> {
        let link = self.get(source);
        (link.next != self.get(link.target).first).then_some(link.next)
    }

    #[inline(always)]
    pub(crate) fn sources(&self, target: SlotIndex) -> Sources<'_> {
        let first = self.get(target).first;
        Sources { links: &self.list, first, next: first }
    }

    /// The slot after `at` in a parents-first walk of what lies under `root`.
    pub(crate) fn next_under(&self, root: SlotIndex, mut at: SlotIndex) -> Option<SlotIndex> {
        if let Some(first) = self.first_source(at).filter(|&first| first != root) {
            return Some(first);
        }
        // Where cycles are allowed, the root may be among its own descendants. It is passed over.
        if let Some(next) = self.first_source(at).and_then(|root| self.next_source(root)) {
            return Some(next);
        }
        while at != root {
            match self.next_source(at) {
                Some(next) if next != root => return Some(next),
                Some(_) if self.next_source(root).is_some() => return self.next_source(root),
                _ => at = self.get(at).target,
            }
        }
        None
    }

    /// Whether `ancestor` is `slot` or lies above it, in a relation that has no cycles.
    ///
    /// It walks up from one and down from the other in step, so that building a long chain from either end
    /// takes linear time.
    pub(crate) fn is_under(&self, slot: SlotIndex, ancestor: SlotIndex) -> bool {
        let (mut up, mut down) = (Some(slot), Some(ancestor));
        while let (Some(above), Some(below)) = (up, down) {
            if above == ancestor {
                return true;
            }
            (up, down) = (self.target(above), self.next_under(ancestor, below));
        }
        false
    }

    /// Makes `source` the last source of `target`, unless it is one already.
    pub(crate) fn attach(&mut self, source: SlotIndex, target: SlotIndex) {
        if self.get(source).target != target {
            self.detach(source);
            self.attach_before(source, target, None);
        }
    }

    /// Puts an unattached source before one of `target`'s sources, or last.
    pub(crate) fn attach_before(&mut self, source: SlotIndex, target: SlotIndex, before: Option<SlotIndex>) {
        self.list.pad(source.max(target).index() + 1, Link::UNLINKED);
        let first = self.get(target).first;
        let (next, previous) = match before.unwrap_or(first) {
            NONE => (source, source),
            next => (next, self.get(next).previous),
        };
        let link = self.list.get_mut(source.index());
        (link.target, link.next, link.previous) = (target, next, previous);
        self.list.get_mut(previous.index()).next = source;
        self.list.get_mut(next.index()).previous = source;
        if first == NONE || before == Some(first) {
            self.list.get_mut(target.index()).first = source;
        }
    }

    #[inline]
    pub(crate) fn detach(&mut self, source: SlotIndex) {
        let Link { target, next, previous, .. } = self.get(source);
        if target == NONE {
            return;
        }
        self.list.get_mut(previous.index()).next = next;
        self.list.get_mut(next.index()).previous = previous;
        if self.get(target).first == source {
            self.list.get_mut(target.index()).first = if next == source { NONE } else { next };
        }
        let link = self.list.get_mut(source.index());
        *link = Link { first: link.first, ..Link::UNLINKED };
    }

    /// Detaches every source of `target`, and passes each to `orphan` in order.
    #[inline]
    pub(super) fn detach_sources(&mut self, target: SlotIndex, mut orphan: impl FnMut(SlotIndex)) {
        let Some(first) = self.first_source(target) else { return };
        self.list.get_mut(target.index()).first = NONE;
        let mut source = first;
        loop {
            let link = self.list.get_mut(source.index());
            let next = link.next;
            *link = Link { first: link.first, ..Link::UNLINKED };
            orphan(source);
            if next == first {
                return;
            }
            source = next;
        }
    }
}
