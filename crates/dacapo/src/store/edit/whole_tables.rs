//! Inserting, removing and despawning for all rows of a table at once.
//!
//! Each function leaves the state that going through the rows in order would. Where it cannot, or where the world must
//! hear of each entity in turn, it changes nothing and returns `false`. It panics, with nothing changed, if the table
//! has no rows.

use super::{Losses, Values};
use crate::base::{ColumnId, Row, TableId};
use crate::column::{Column, Dense};
use crate::component::Shape;
use crate::store::extras::Extras;
use crate::store::{Store, Watch};

impl Store {
    /// Gives every row clones of `values`. The clones are made first, so after a panic nothing has changed.
    pub(crate) fn insert_in_table(&mut self, table: TableId, values: &Values, shape: &Shape) -> bool {
        let is_new = |info| self.tables.column(info, table).is_none() && !info.sparse && info.vtable.can_clone();
        if !shape.plain
            || values.is_empty()
            || !shape.infos.iter().all(|info| is_new(info))
            || self.watched_in(shape).has(Watch::GAIN)
        {
            return false;
        }
        assert!(values.infos().eq(shape.infos.iter().copied()));
        let rows = self.tables[table].entities.len();
        assert!(rows > 0);
        let clones = |at| {
            let (tag, value) = values.get_ref(at);
            let mut clones = Column::<Dense>::new(&tag.info.vtable);
            clones.extend_cloned(value, rows);
            (tag, clones)
        };
        let clones: Vec<_> = (0..values.len()).map(clones).collect();
        let step = self.tables.move_for(table, shape, false);
        let (to, first) = self.follow_with_all(table, step);
        for (tag, mut clones) in clones {
            let column = self.tables.column_mut(tag.info, to).expect("the move adds the type");
            column.values.append(&mut clones);
            if !tag.enabled {
                (first..first + rows).for_each(|row| column.set_enabled(row, false));
            }
        }
        true
    }

    /// Moves those of a bundle's components that the table has to the losses.
    pub(crate) fn evict_in_table(&mut self, table: TableId, shape: &Shape, losses: &mut Losses<'_>) -> bool {
        if shape.duplicate.is_some()
            || shape.infos.iter().any(|info| info.sparse)
            || self.watched_in(shape).has(Watch::LOSS)
        {
            return false;
        }
        assert!(!self.tables[table].entities.is_empty());
        let step = self.tables.move_for(table, shape, true);
        if self.tables.moves[step].to != table {
            for info in shape.infos.iter().flat_map(|info| info.with_companions()) {
                if let Some(id) = self.tables.column_id(info, table).some() {
                    self.evict_column(table, id.index(), losses);
                }
            }
            self.follow_with_all(table, step);
        }
        true
    }

    /// Despawns every row.
    pub(crate) fn despawn_table(&mut self, table: TableId, losses: &mut Losses<'_>) -> bool {
        let slots = &self.tables[table].entities;
        assert!(!slots.is_empty());
        let extras = slots.iter().fold(Extras::NONE, |all, &slot| all.with(self.extras.get(slot)));
        let mut watch = self.tables[table].watch;
        extras.for_each_column(&mut self.sparse.columns, |column| watch = watch | column.watch);
        if extras.has(Extras::LINKED) || watch.has(Watch::LOSS) {
            return false;
        }
        // A type's losses must be in the order of the rows, since its `Removed` events are. The types may be in any.
        for &slot in if extras == Extras::NONE { &[][..] } else { slots } {
            let entity = self.entities.occupant(slot);
            self.extras.take(slot).for_each_column(&mut self.sparse.columns, |column| column.evict(entity, losses));
        }
        self.tables[table].columns.clone().for_each(|id| self.evict_column(table, id, losses));
        self.entities.release_all(&self.tables[table].entities);
        self.tables.leave_all(table, None);
        true
    }

    fn evict_column(&mut self, table: TableId, id: usize, losses: &mut Losses<'_>) {
        let slots = &self.tables.tables[table.index()].entities;
        self.tables.columns[id].evict_all(|row| self.entities.occupant(slots[row]), losses);
    }

    /// Moves every entity of a table to another table, with the components that both tables have. Returns where the first
    /// one now is.
    fn follow_with_all(&mut self, table: TableId, step: usize) -> (TableId, usize) {
        let step = &self.tables.moves[step];
        let (to, first) = (step.to, self.tables[step.to].entities.len());
        for ids in &step.shared {
            let [old, new] = self.tables.columns.get_disjoint_mut(ids.map(ColumnId::index)).expect("of two tables");
            old.move_all(new);
        }
        self.entities.place_all(&self.tables[table].entities, to, Row::new(first));
        self.tables.leave_all(table, Some(to));
        (to, first)
    }
}
