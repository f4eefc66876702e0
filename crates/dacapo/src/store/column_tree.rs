//! A list of column snapshots that shares its unchanged parts with the list that it was copied from.

use std::sync::Arc;

use crate::column::ColumnSnapshot;

const BITS: u32 = 4;
const WIDTH: usize = 1 << BITS;

/// A persistent radix tree from a column's index to its snapshot. Cloning it copies one pointer.
#[derive(Clone, Default)]
pub(super) struct ColumnTree {
    root: Option<Arc<TreeNode>>,
    /// How many levels of branches lie above the leaves.
    height: u32,
}

#[derive(Clone)]
enum TreeNode {
    Leaf([Option<Arc<ColumnSnapshot>>; WIDTH]),
    Branch([Option<Arc<TreeNode>>; WIDTH]),
}

/// A node or nothing, and its height.
type Subtree<'a> = (Option<&'a TreeNode>, u32);

impl ColumnTree {
    fn has_room_for(&self, at: usize) -> bool {
        at >> (BITS * self.height) < WIDTH
    }

    #[inline]
    pub fn get(&self, at: usize) -> Option<&Arc<ColumnSnapshot>> {
        let (mut node, mut shift) = (self.root.as_deref().filter(|_| self.has_room_for(at))?, BITS * self.height);
        loop {
            match node {
                TreeNode::Leaf(columns) => return columns[at % WIDTH].as_ref(),
                TreeNode::Branch(nodes) => (node, shift) = (nodes[(at >> shift) % WIDTH].as_deref()?, shift - BITS),
            }
        }
    }

    #[inline]
    pub fn set(&mut self, at: usize, column: Option<&Arc<ColumnSnapshot>>) {
        if self.get(at).map(Arc::as_ptr) != column.map(Arc::as_ptr) {
            *self.place(at) = column.cloned();
        }
    }

    /// Copies the path to a column, as far as it is shared.
    fn place(&mut self, at: usize) -> &mut Option<Arc<ColumnSnapshot>> {
        while !self.has_room_for(at) {
            let mut nodes = <[_; WIDTH]>::default();
            nodes[0] = self.root.take();
            (self.root, self.height) = (Some(Arc::new(TreeNode::Branch(nodes))), self.height + 1);
        }
        let (mut node, mut height) = (&mut self.root, self.height);
        loop {
            let empty = || {
                Arc::new(if height == 0 { TreeNode::Leaf(<_>::default()) } else { TreeNode::Branch(<_>::default()) })
            };
            match Arc::make_mut(node.get_or_insert_with(empty)) {
                TreeNode::Leaf(columns) => return &mut columns[at % WIDTH],
                TreeNode::Branch(nodes) => (node, height) = (&mut nodes[(at >> (BITS * height)) % WIDTH], height - 1),
            }
        }
    }

    /// Visits each column of this tree that `other` does not share, with its index and the other's column there.
    /// Returns the memory of the tree's own nodes that `other` does not share.
    pub fn for_each_unshared(
        &self,
        other: &Self,
        visit: &mut dyn FnMut(usize, &ColumnSnapshot, Option<&ColumnSnapshot>),
    ) -> usize {
        let mut theirs = (other.root.as_deref(), other.height);
        while theirs.1 > self.height {
            theirs = child(theirs, theirs.1, 0);
        }
        walk((self.root.as_deref(), self.height), theirs, 0, visit)
    }
}

/// A child of a subtree that is seen as having this height. A lower one is its own first child.
fn child(subtree: Subtree<'_>, height: u32, at: usize) -> Subtree<'_> {
    match subtree {
        (node, own) if own < height => (node.filter(|_| at == 0), own),
        (Some(TreeNode::Branch(nodes)), _) => (nodes[at].as_deref(), height - 1),
        _ => (None, height - 1),
    }
}

fn walk(
    ours: Subtree<'_>,
    theirs: Subtree<'_>,
    prefix: usize,
    visit: &mut dyn FnMut(usize, &ColumnSnapshot, Option<&ColumnSnapshot>),
) -> usize {
    let Some(node) = ours.0.filter(|&node| theirs.0.is_none_or(|twin| !std::ptr::eq(node, twin))) else { return 0 };
    let mut bytes = size_of::<([usize; 2], TreeNode)>();
    for at in 0..WIDTH {
        match node {
            TreeNode::Branch(_) => {
                bytes += walk(child(ours, ours.1, at), child(theirs, ours.1, at), prefix * WIDTH + at, visit)
            }
            TreeNode::Leaf(columns) => {
                let twin = if let Some(TreeNode::Leaf(twins)) = theirs.0 { twins[at].as_deref() } else { None };
                let own = columns[at].as_deref().filter(|&column| twin.is_none_or(|twin| !std::ptr::eq(column, twin)));
                own.into_iter().for_each(|column| visit(prefix * WIDTH + at, column, twin));
            }
        }
    }
    bytes
}
