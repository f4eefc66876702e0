//! A persistent queue: one whose clones share all that neither has changed.

use std::ops::{Index, Range};
use std::sync::Arc;

/// Items in a leaf, and children in a branch.
const FAN: usize = 1 << FAN_BITS;
const FAN_BITS: u32 = 3;

/// A queue that is cloned in constant time. Changing either end of a clone copies one path of a shallow tree, so a
/// snapshot for each tick costs the same however long the queue has grown.
#[derive(Clone)]
pub(crate) struct SharedQueue<T> {
    /// A radix tree of all the items but the newest, keyed by number.
    root: Option<Node<T>>,
    /// How many levels of branches are above the leaves.
    height: u32,
    numbers: Range<u64>,
    /// Kept out of the tree because it is used most. It is `None` only in an empty queue.
    newest: Option<T>,
}

#[derive(Clone)]
enum Node<T> {
    Leaf(Arc<[Option<T>; FAN]>),
    Branch(Arc<[Option<Node<T>>; FAN]>),
}

/// How many numbers a node at `level` covers. Leaves are at level 0.
fn span(level: u32) -> u64 {
    1 << (FAN_BITS * (level + 1))
}

/// Which child or item of a node at `level` leads to `number`.
fn digit(number: u64, level: u32) -> usize {
    (number >> (FAN_BITS * level)) as usize % FAN
}

impl<T> SharedQueue<T> {
    pub fn new() -> Self {
        Self { root: None, height: 0, numbers: 0..0, newest: None }
    }

    #[inline]
    pub fn len(&self) -> usize {
        (self.numbers.end - self.numbers.start) as usize + usize::from(self.newest.is_some())
    }

    /// The item that has `at` older ones.
    #[inline]
    pub fn get(&self, at: usize) -> Option<&T> {
        let number = self.numbers.start + at as u64;
        if number >= self.numbers.end {
            return self.newest.as_ref().filter(|_| number == self.numbers.end);
        }
        let Node::Leaf(items) = self.node(number, 0)? else { return None };
        items[digit(number, 0)].as_ref()
    }

    /// The node at `level` that covers `number`.
    fn node(&self, number: u64, level: u32) -> Option<&Node<T>> {
        let root = self.root.as_ref().filter(|_| level <= self.height && number < span(self.height))?;
        (level + 1..self.height + 1).rev().try_fold(root, |node, level| match node {
            Node::Branch(children) => children[digit(number, level)].as_ref(),
            Node::Leaf(_) => None,
        })
    }

    pub fn back_mut(&mut self) -> Option<&mut T> {
        self.newest.as_mut()
    }

    /// As for a slice, but it searches from the back, where the answer usually is.
    #[inline]
    pub fn partition_point(&self, is_before: impl Fn(&T) -> bool) -> usize {
        let (mut low, mut high, mut step) = (0, self.len(), 1);
        while low < high {
            let probe = high.saturating_sub(step).max(low.midpoint(high));
            if is_before(&self[probe]) {
                low = probe + 1;
            } else {
                (high, step) = (probe, step.saturating_mul(2));
            }
        }
        low
    }

    /// The memory of the nodes that `other` does not share, plus `item_bytes` of each item in them and of the newest.
    pub fn bytes_beyond(&self, other: &Self, item_bytes: &dyn Fn(&T) -> usize) -> usize {
        let tree = self.root.as_ref().map_or(0, |root| root.bytes_beyond(0, self.height, other, item_bytes));
        tree + self.newest.as_ref().map_or(0, item_bytes)
    }
}

impl<T: Clone> SharedQueue<T> {
    pub fn push_back(&mut self, item: T) {
        let Some(older) = self.newest.replace(item) else { return };
        if self.numbers.end == span(self.height) {
            let children = std::array::from_fn(|_| self.root.take());
            (self.root, self.height) = (Some(Node::Branch(Arc::new(children))), self.height + 1);
        }
        *self.slot(self.numbers.end) = Some(older);
        self.numbers.end += 1;
    }

    pub fn front_mut(&mut self) -> Option<&mut T> {
        if self.numbers.is_empty() { self.newest.as_mut() } else { self.slot(self.numbers.start).as_mut() }
    }

    /// Drops the oldest item.
    pub fn drop_front(&mut self) {
        match self.numbers.next() {
            None => self.newest = None,
            Some(_) if self.numbers.is_empty() => (self.numbers, self.height, self.root) = (0..0, 0, None),
            Some(number) => Node::drop_through(&mut self.root, number, self.height),
        }
    }

    /// The place for `number`. The nodes on the way are made, or copied if they are shared.
    fn slot(&mut self, number: u64) -> &mut Option<T> {
        let (mut node, mut level) = (&mut self.root, self.height);
        loop {
            let empty = || if level == 0 { Node::Leaf(Arc::default()) } else { Node::Branch(Arc::default()) };
            match node.get_or_insert_with(empty) {
                Node::Leaf(items) => return &mut Arc::make_mut(items)[digit(number, 0)],
                Node::Branch(children) => node = &mut Arc::make_mut(children)[digit(number, level)],
            }
            level -= 1;
        }
    }
}

impl<T> Node<T> {
    /// Drops the item `number`, which is the oldest, and with it each node that it is the last of.
    fn drop_through(node: &mut Option<Self>, number: u64, level: u32)
    where
        T: Clone,
    {
        match node {
            Some(_) if (number + 1).is_multiple_of(span(level)) => *node = None,
            Some(Self::Leaf(items)) => Arc::make_mut(items)[digit(number, 0)] = None,
            Some(Self::Branch(children)) => {
                Self::drop_through(&mut Arc::make_mut(children)[digit(number, level)], number, level - 1)
            }
            None => {}
        }
    }

    /// This node is at `level`, and covers the numbers from `first`.
    fn bytes_beyond(&self, first: u64, level: u32, other: &SharedQueue<T>, item_bytes: &dyn Fn(&T) -> usize) -> usize {
        const ARC: usize = size_of::<[usize; 2]>();
        match (self, other.node(first, level)) {
            (Self::Leaf(items), Some(Self::Leaf(twin))) if Arc::ptr_eq(items, twin) => 0,
            (Self::Branch(children), Some(Self::Branch(twin))) if Arc::ptr_eq(children, twin) => 0,
            (Self::Leaf(items), _) => {
                ARC + size_of_val(&**items) + items.iter().flatten().map(item_bytes).sum::<usize>()
            }
            (Self::Branch(children), _) => {
                let below = (0..).zip(children.iter()).filter_map(|(at, child)| {
                    Some(child.as_ref()?.bytes_beyond(first + at * span(level - 1), level - 1, other, item_bytes))
                });
                ARC + size_of_val(&**children) + below.sum::<usize>()
            }
        }
    }
}

impl<T> Index<usize> for SharedQueue<T> {
    type Output = T;

    #[inline]
    fn index(&self, at: usize) -> &T {
        self.get(at).expect("the index is within the queue")
    }
}
