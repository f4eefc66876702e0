//! One column as it was: a two-level tree whose blocks are shared with other snapshots.

use std::sync::Arc;

use super::bits::{self, BLOCK};
use super::node::Node;
use super::pool::Pool;
use super::{Block, Column, Kind, Rows};

pub struct Frozen {
    pool: Arc<Pool>,
    extent: usize,
    /// One for each group of 64 blocks; none where a group holds no value.
    nodes: Vec<Option<Arc<Node>>>,
}

impl Frozen {
    /// The column now, sharing every block that was not stamped since its base.
    pub(super) fn of<R: Rows>(column: &Column<R>) -> Self {
        let (base, kind, blocks) = (column.base.as_deref(), column.rows.kind(), column.blocks());
        let pool = base.map_or_else(|| Pool::new(kind), |base| base.pool.clone());
        let node = |group: usize| {
            let count = (blocks - group * BLOCK).min(BLOCK);
            let dirty = column.stamps.dirty_in_group(group, column.base_seen) & bits::low(count);
            let old = base.and_then(|base| base.nodes.get(group)?.as_ref());
            if dirty == 0 && old.is_none_or(|old| old.len() <= count) {
                return old.cloned();
            }
            let node = Node::new(&pool, old.map(|old| &**old), column, group, dirty);
            (!node.is_vacant()).then(|| Arc::new(node))
        };
        let nodes = (0..blocks.div_ceil(BLOCK)).map(node).collect();
        pool.finish_snapshot();
        Self { pool, extent: column.rows.extent(), nodes }
    }

    pub(crate) fn kind(&self) -> &'static Kind {
        self.pool.kind()
    }

    /// A bound on the rows that hold a value; for a dense column, their number.
    pub(crate) fn extent(&self) -> usize {
        self.extent
    }

    #[inline]
    fn node(&self, group: usize) -> Option<&Node> {
        self.nodes.get(group)?.as_deref()
    }

    /// A block, unless it holds nothing.
    #[inline]
    pub(crate) fn block(&self, index: usize) -> Option<Block<'_>> {
        Some(self.node(index / BLOCK)?.block(index % BLOCK)).filter(|block| block.rows() != 0)
    }

    #[inline(always)]
    pub(crate) fn get<T: 'static>(&self, row: usize) -> Option<&T> {
        self.node(row / BLOCK / BLOCK)?.block(row / BLOCK % BLOCK).value(row % BLOCK)
    }

    /// The blocks of a group that two snapshots of a column do not share.
    pub(crate) fn difference(one: Option<&Self>, other: Option<&Self>, group: usize) -> u64 {
        Node::difference(one.and_then(|one| one.node(group)), other.and_then(|other| other.node(group)))
    }

    /// The memory that this holds and `other` does not.
    pub(crate) fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        if other.is_some_and(|other| std::ptr::eq(self, other)) {
            return 0;
        }
        let nodes = (0..self.nodes.len()).filter_map(|group| {
            let (node, older) = (self.node(group)?, other.and_then(|other| other.node(group)));
            older.is_none_or(|older| !std::ptr::eq(node, older)).then(|| node.bytes_beyond(older))
        });
        size_of::<Self>() + (2 + self.nodes.len()) * size_of::<usize>() + nodes.sum::<usize>()
    }
}
