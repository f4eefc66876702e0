//! Both directions of one kind of relation, as linked lists threaded through the entity slots.

use std::iter;

use super::{List, NONE};
use crate::component::Info;

/// One slot's part in a relation. The sources of a target form a ring, in the order that users see.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Link {
    pub target: u32,
    /// The first of its own sources.
    pub first: u32,
    pub next: u32,
    pub previous: u32,
}

impl Link {
    pub const UNLINKED: Self = Self { target: NONE, first: NONE, next: NONE, previous: NONE };
}

/// The list goes on with unlinked slots.
pub struct Links {
    pub(crate) info: &'static Info,
    pub(crate) list: List<Link>,
}

impl Links {
    pub(super) fn new(info: &'static Info) -> Self {
        Self { info, list: List::new() }
    }

    #[inline(always)]
    pub(crate) fn get(&self, slot: u32) -> Link {
        self.list.get(slot as usize).copied().unwrap_or(Link::UNLINKED)
    }

    #[inline(always)]
    pub(crate) fn target(&self, source: u32) -> Option<u32> {
        Some(self.get(source).target).filter(|&target| target != NONE)
    }

    #[inline(always)]
    pub(crate) fn first_source(&self, target: u32) -> Option<u32> {
        Some(self.get(target).first).filter(|&first| first != NONE)
    }

    /// The source that follows this one under their target.
    #[inline(always)]
    pub(crate) fn next_source(&self, source: u32) -> Option<u32> {
        let link = self.get(source);
        (link.next != self.get(link.target).first).then_some(link.next)
    }

    pub(crate) fn sources(&self, target: u32) -> impl Iterator<Item = u32> {
        iter::successors(self.first_source(target), |&source| self.next_source(source))
    }

    /// The slot after `at` in a parents-first walk of what lies under `root`.
    pub(crate) fn next_under(&self, root: u32, mut at: u32) -> Option<u32> {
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

    /// Whether `ancestor` is `slot` or lies above it, in a kind that has no cycles.
    ///
    /// It walks up from one and down from the other in step, so that building a long chain from either end
    /// takes linear time.
    pub(crate) fn is_under(&self, slot: u32, ancestor: u32) -> bool {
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
    pub(crate) fn attach(&mut self, source: u32, target: u32) {
        if self.get(source).target != target {
            self.detach(source);
            self.attach_before(source, target, None);
        }
    }

    /// Puts an unattached source before one of `target`'s sources, or last.
    pub(crate) fn attach_before(&mut self, source: u32, target: u32, before: Option<u32>) {
        self.list.pad(source.max(target) as usize + 1, Link::UNLINKED);
        let first = self.get(target).first;
        let (next, previous) = match before.unwrap_or(first) {
            NONE => (source, source),
            next => (next, self.get(next).previous),
        };
        let link = self.list.get_mut(source as usize);
        (link.target, link.next, link.previous) = (target, next, previous);
        self.list.get_mut(previous as usize).next = source;
        self.list.get_mut(next as usize).previous = source;
        if first == NONE || before == Some(first) {
            self.list.get_mut(target as usize).first = source;
        }
    }

    #[inline]
    pub(crate) fn detach(&mut self, source: u32) {
        let Link { target, next, previous, .. } = self.get(source);
        if target == NONE {
            return;
        }
        self.list.get_mut(previous as usize).next = next;
        self.list.get_mut(next as usize).previous = previous;
        if self.get(target).first == source {
            self.list.get_mut(target as usize).first = if next == source { NONE } else { next };
        }
        let link = self.list.get_mut(source as usize);
        *link = Link { first: link.first, ..Link::UNLINKED };
    }

    /// Detaches every source of `target`, and passes each to `orphan` in order.
    #[inline]
    pub(super) fn detach_sources(&mut self, target: u32, mut orphan: impl FnMut(u32)) {
        let Some(first) = self.first_source(target) else { return };
        self.list.get_mut(target as usize).first = NONE;
        let mut source = first;
        loop {
            let link = self.list.get_mut(source as usize);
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
