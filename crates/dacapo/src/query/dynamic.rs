//! Queries and borrows whose types are known only at run time.
//!
//! [`DynamicTerm`] only finds rows, with the cursor that every query uses. Values are reached through [`RawDynamic`],
//! which checks each type against what its system has declared, and lends one value at a time.
#![allow(unsafe_code)]

use std::ops::Range;

use super::WorldCell;
use super::access::QueryAccess;
use super::column_view::{ColumnView, TypeColumns};
use super::component_terms::gather;
use super::cursor::{Cursor, Span};
use super::lookup::TableCache;
use super::term::{Coverage, Location, Scope, Term, yields_nothing};
use crate::base::{Entity, Error, ErrorKind, Result, SlotIndex, TableId};
use crate::column::{Stamps, bits};
use crate::component::{Inactive, Info, Marks};
use crate::erased::{Ref, RefMut};
use crate::store::{Store, Tables};
use crate::world::{World, missing_resource};

/// What a run-time query asks of one component type.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Test {
    With,
    Without,
    Changed,
    Added,
}

pub(crate) type Clause = (&'static Info, Test);

/// What a system has declared at run time. No type is in one list twice, and each flag says whether it is written.
#[derive(Clone, Default)]
pub struct DynamicRights {
    pub components: Vec<(&'static Info, bool)>,
    pub resources: Vec<(&'static Info, bool)>,
    /// The types of its change filters.
    pub watches: Vec<&'static Info>,
    /// The channels that it reads, and those that it sends to.
    pub receives: Vec<&'static Info>,
    pub sends: Vec<&'static Info>,
}

impl DynamicRights {
    pub const NONE: &'static Self = &Self {
        components: Vec::new(),
        resources: Vec::new(),
        watches: Vec::new(),
        receives: Vec::new(),
        sends: Vec::new(),
    };
}

/// The term that matches where every one of a list of clauses holds. `SPARSE` says whether one requires a sparse type.
struct DynamicTerm<const SPARSE: bool>;

#[derive(Clone, Copy)]
struct Clauses<'w> {
    store: &'w Store,
    list: &'w [Clause],
    since: u64,
    /// Whether a clause is about `Inactive`, so that entities which have it are not skipped.
    sees_inactive: bool,
}

impl<'w> Clauses<'w> {
    fn view(&self, info: &Info, table: TableId) -> ColumnView<'w> {
        TypeColumns::new(self.store, info.id, info.sparse).view(table, info.sparse, false)
    }

    fn is_hidden(&self, table: TableId) -> bool {
        !self.sees_inactive && self.store.tables().column(Info::of::<Inactive>(), table).is_some()
    }

    fn required_sparse(&self) -> impl Iterator<Item = &'static Info> {
        self.list.iter().filter(|(info, test)| info.sparse && *test == Test::With).map(|clause| clause.0)
    }

    fn holds(&self, (info, test): Clause, table: TableId, at: Location) -> bool {
        let marks = || {
            let column = self.view(info.companions?[1], table);
            let marks =
                if info.sparse { column.sparse?.values.get_ref(at.slot) } else { column.dense?.values.get_ref(at.row) };
            marks?.downcast_ref::<Marks>()
        };
        match test {
            Test::With | Test::Without => self.view(info, table).has(at, info.sparse) == (test == Test::With),
            Test::Changed => marks().is_some_and(|marks| marks.changed > self.since),
            Test::Added => marks().is_some_and(|marks| marks.added > self.since),
        }
    }

    /// For a clause that a table's column and mask decide, the rows of a block where it holds.
    fn masked(&self, (info, test): Clause, table: TableId, block: usize) -> Option<u64> {
        let view = (!info.sparse && matches!(test, Test::With | Test::Without)).then(|| self.view(info, table))?;
        let present = if view.dense.is_some() { !bits::word(view.disabled, block) } else { 0 };
        Some(if test == Test::With { present } else { !present })
    }
}

// SAFETY: it yields nothing, and claims nothing. Marks are written only while the world is borrowed mutably.
unsafe impl<const SPARSE: bool> Term for DynamicTerm<SPARSE> {
    type State<'w> = Clauses<'w>;
    type Fetch<'w> = (Clauses<'w>, TableId);
    const SPARSE: bool = SPARSE;

    yields_nothing!();

    fn describe(_: &mut QueryAccess, _: bool) {}

    fn admits(_: &Tables, _: TableId, _: bool) -> bool {
        true
    }

    fn state<'w>(_: Scope<'w>, _: &'w Store) -> Clauses<'w> {
        unreachable!("the clauses are given to the cursor")
    }

    fn pages(clauses: &Clauses<'_>) -> usize {
        let pages = |info| clauses.store.sparse().get(info).map_or(0, |column| column.values.blocks());
        clauses.required_sparse().map(pages).min().unwrap_or(usize::MAX)
    }

    fn page(clauses: &Clauses<'_>, page: usize) -> u64 {
        let slots = |info| clauses.store.sparse().get(info).map_or(0, |column| column.values.block(page).rows());
        clauses.required_sparse().fold(!0, |all, info| all & slots(info))
    }

    fn fetch<'w>(clauses: &Self::State<'w>, table: TableId, _: bool) -> Self::Fetch<'w> {
        (*clauses, table)
    }

    fn coverage(&(clauses, table): &Self::Fetch<'_>) -> Coverage {
        if clauses.is_hidden(table) {
            return Coverage::None;
        }
        let of_clause = |&(info, test): &Clause| {
            let view = clauses.view(info, table);
            match (test, view.dense.is_some()) {
                _ if info.sparse || !view.disabled.is_empty() => Coverage::Some,
                (Test::With, true) | (Test::Without, false) => Coverage::All,
                (Test::Changed | Test::Added, true) => Coverage::Some,
                _ => Coverage::None,
            }
        };
        clauses.list.iter().map(of_clause).min().unwrap_or(Coverage::All)
    }

    fn word(&(clauses, table): &Self::Fetch<'_>, block: usize, slots: &[SlotIndex]) -> u64 {
        clauses.list.iter().fold(if clauses.is_hidden(table) { 0 } else { !0 }, |word, &clause| {
            let each = || gather(block, slots, |location| clauses.holds(clause, table, location));
            word & clauses.masked(clause, table, block).unwrap_or_else(each)
        })
    }

    fn test(&(clauses, table): &Self::Fetch<'_>, location: Location) -> bool {
        !clauses.is_hidden(table) && clauses.list.iter().all(|&clause| clauses.holds(clause, table, location))
    }
}

/// The runs of rows that some clauses match, in the order in which a typed query would visit them.
enum Runs<'w> {
    ByTable(Cursor<'w, DynamicTerm<false>, false>),
    BySlot(Cursor<'w, DynamicTerm<true>, false>),
}

impl<'w> Runs<'w> {
    /// A table, the slots of all its rows, and the rows that match.
    fn next(&mut self) -> Option<(TableId, &'w [SlotIndex], Range<usize>)> {
        match self {
            Self::ByTable(cursor) => cursor.next().map(|rows| (cursor.fetch.1, cursor.table_slots(), rows)),
            Self::BySlot(cursor) => cursor.next().map(|rows| (cursor.fetch.1, cursor.table_slots(), rows)),
        }
    }
}

/// The right to borrow, for `'w`, the types that a system has declared at run time. It sees no cosmetic entity.
pub struct RawDynamic<'w> {
    scope: Scope<'w>,
    /// `None` if it has the world to itself.
    rights: Option<&'static DynamicRights>,
}

impl<'w> RawDynamic<'w> {
    /// `since` is the change clock's reading when the system last ran.
    ///
    /// # Safety
    /// The cell is from `WorldCell::new`. For `'w`, nothing else writes the components and resources that `rights`
    /// lists, or reads those that it lists as written.
    pub(crate) unsafe fn new(cell: WorldCell<'w>, rights: &'static DynamicRights, since: u64) -> Self {
        // SAFETY: the term borrows nothing, and this type borrows only what the caller has promised.
        let this = Self { scope: unsafe { Scope::new(cell, since) }, rights: Some(rights) };
        #[cfg(dacapo_check_borrows)]
        {
            use crate::world::Borrowed;
            let everyone = Vec::from_iter(0..this.store().entities().slots.len() as u32);
            rights
                .components
                .iter()
                .for_each(|&(info, writes)| cell.note(Borrowed::Rows(info, everyone.clone()), writes));
            rights.resources.iter().for_each(|&(info, writes)| cell.note(Borrowed::Resource(info), writes));
        }
        this
    }

    pub(crate) fn exclusive(world: &'w mut World) -> Self {
        // SAFETY: the world is borrowed mutably for this alone.
        Self { scope: unsafe { Scope::new(WorldCell::new(world), 0) }, rights: None }
    }

    pub(crate) fn cell(&self) -> WorldCell<'w> {
        self.scope.cell
    }

    #[inline(always)]
    fn store(&self) -> &'w Store {
        &self.scope.world().state
    }

    #[inline(always)]
    fn may(&self, list: fn(&DynamicRights) -> &[(&'static Info, bool)], info: &Info, writes: bool) -> bool {
        let is_listed = |rights| list(rights).iter().any(|right| right.0 == info && (right.1 || !writes));
        self.rights.is_none_or(is_listed) && !(writes && info.immutable)
    }

    /// Whether an entity has a component, enabled or not. Nothing can change that during `'w`.
    pub(crate) fn has(&self, info: &Info, entity: Entity) -> bool {
        self.store().is_enabled(info, entity).is_some()
    }

    #[inline(always)]
    fn find(&self, info: &Info, entity: Entity, writes: bool) -> Result<(*mut u8, &'w Stamps, usize)> {
        if !self.may(|rights| &rights.components, info, writes) {
            return Err(refusal(info, writes));
        }
        self.store().find_erased(info, entity).ok_or_else(|| self.lacks(entity, info))
    }

    #[cold]
    fn lacks(&self, entity: Entity, info: &Info) -> Error {
        if entity.is_cosmetic() {
            return Error::new(
                ErrorKind::NotAllowed,
                format!("entity {entity} is cosmetic, so `Dynamic` does not see it"),
            );
        }
        // It lists types, and reads no value but a `Name`, which is immutable.
        self.scope.world().lacks(entity, info)
    }

    #[inline(always)]
    pub(crate) fn get(&self, info: &'static Info, entity: Entity) -> Result<Ref<'_>> {
        let (value, ..) = self.find(info, entity, false)?;
        // SAFETY: the value is of a type that only this may write, and this is borrowed.
        Ok(unsafe { Ref::from_raw(&info.vtable, value) })
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, info: &'static Info, entity: Entity) -> Result<RefMut<'_>> {
        let (value, stamps, row) = self.find(info, entity, true)?;
        stamps.touch_row(row);
        // SAFETY: the value is of a type that only this may use, and this is borrowed mutably. The pointer is the
        // allocation's own.
        Ok(unsafe { RefMut::from_raw(&info.vtable, value) })
    }

    fn find_resource(&self, info: &Info, writes: bool) -> Result<(*mut u8, &'w Stamps)> {
        if !self.may(|rights| &rights.resources, info, writes) {
            return Err(refusal(info, writes));
        }
        self.scope.world().resources.find_erased(info).ok_or_else(|| missing_resource(info))
    }

    pub(crate) fn resource(&self, info: &'static Info) -> Result<Ref<'_>> {
        let (value, _) = self.find_resource(info, false)?;
        // SAFETY: as in `get`.
        Ok(unsafe { Ref::from_raw(&info.vtable, value) })
    }

    pub(crate) fn resource_mut(&mut self, info: &'static Info) -> Result<RefMut<'_>> {
        let (value, stamps) = self.find_resource(info, true)?;
        stamps.touch_all();
        // SAFETY: as in `get_mut`.
        Ok(unsafe { RefMut::from_raw(&info.vtable, value) })
    }

    /// A channel of events. No parameter borrows one mutably.
    pub(crate) fn channel(&self, info: &Info) -> Option<Ref<'_>> {
        info.channel.and_then(|_| self.scope.world().resources.get_ref(info))
    }

    fn runs<'a>(&self, list: &'a [Clause]) -> Result<Runs<'a>>
    where
        'w: 'a,
    {
        let mut watched = list.iter().filter(|clause| matches!(clause.1, Test::Changed | Test::Added));
        if let Some((info, _)) = watched.find(|clause| self.rights.is_none_or(|it| !it.watches.contains(&clause.0))) {
            let message = format!("a filter on changes to {info} works only in a system that has declared it");
            return Err(Error::new(ErrorKind::NotAllowed, message).help("give the query to `DynamicAccess::query`"));
        }
        fn cursor<'a, const SPARSE: bool>(
            scope: Scope<'a>,
            clauses: Clauses<'a>,
        ) -> Cursor<'a, DynamicTerm<SPARSE>, false> {
            let span = Span::whole(clauses.store, clauses.store.tables().live());
            let mut cursor = Cursor::with_state(scope, span, None, clauses);
            // Caches are kept by the term's type, which here is every run-time query's.
            cursor.cache = TableCache::EMPTY;
            cursor
        }
        let sees_inactive = list.iter().any(|clause| clause.0.deactivates);
        let clauses = Clauses { store: self.store(), list, since: self.scope.since, sees_inactive };
        Ok(match clauses.required_sparse().next() {
            Some(_) => Runs::BySlot(cursor(self.scope, clauses)),
            None => Runs::ByTable(cursor(self.scope, clauses)),
        })
    }

    /// The entities that match.
    pub(crate) fn entities(&self, list: &[Clause]) -> Result<Vec<Entity>> {
        let (mut runs, mut found, entities) = (self.runs(list)?, Vec::new(), self.store().entities());
        while let Some((_, slots, rows)) = runs.next() {
            found.extend(slots[rows].iter().map(|&slot| entities.occupant(slot)));
        }
        Ok(found)
    }

    /// Visits each match, until one fails.
    #[inline]
    pub(crate) fn for_each(&mut self, list: &[Clause], mut visit: impl FnMut(RawRow<'_, 'w>) -> Result) -> Result {
        let (mut runs, mut columns, mut last) = (self.runs(list)?, Vec::new(), TableId::NONE);
        while let Some((table, slots, rows)) = runs.next() {
            if std::mem::replace(&mut last, table) != table {
                self.find_columns(list, table, &mut columns);
            }
            for (row, &slot) in rows.clone().zip(&slots[rows]) {
                visit(RawRow { dynamic: self, columns: &columns, row, slot })?;
            }
        }
        Ok(())
    }

    /// Lists the table's columns that the clauses name, and that may be read.
    fn find_columns(&self, list: &[Clause], table: TableId, columns: &mut Vec<RowColumn<'w>>) {
        let may = |info, writes| self.may(|rights| &rights.components, info, writes);
        columns.clear();
        columns.extend(list.iter().filter(|clause| clause.1 == Test::With && may(clause.0, false)).filter_map(
            |&(info, _)| {
                let column = &self.store().tables().column(info, table)?.values;
                let stamps = may(info, true).then(|| column.stamps());
                Some(RowColumn { info, values: column.rows().as_ptr(), size: info.vtable.size(), stamps })
            },
        ));
    }
}

/// One column of a [`RawRow`]'s table.
struct RowColumn<'w> {
    info: &'static Info,
    values: *mut u8,
    size: usize,
    /// `None` if it may only be read.
    stamps: Option<&'w Stamps>,
}

/// One match. It finds the query's own table components without looking the entity up.
pub(crate) struct RawRow<'a, 'w> {
    dynamic: &'a mut RawDynamic<'w>,
    /// Columns of the table that `row` is in.
    columns: &'a [RowColumn<'w>],
    row: usize,
    slot: SlotIndex,
}

impl RawRow<'_, '_> {
    #[inline(always)]
    pub fn entity(&self) -> Entity {
        self.dynamic.store().entities().occupant(self.slot)
    }

    #[inline(always)]
    pub fn get(&self, info: &'static Info) -> Result<Ref<'_>> {
        match self.columns.iter().find(|column| column.info == info) {
            // SAFETY: the row is in the column, which is listed only if `RawDynamic::get` would lend its values.
            Some(column) => Ok(unsafe { Ref::from_raw(&info.vtable, column.values.add(self.row * column.size)) }),
            None => Self::look_up(self.dynamic, info, self.slot),
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, info: &'static Info) -> Result<RefMut<'_>> {
        let Some(&RowColumn { values, size, stamps: Some(stamps), .. }) =
            self.columns.iter().find(|it| it.info == info)
        else {
            return Self::look_up_mut(self.dynamic, info, self.slot);
        };
        stamps.touch_row(self.row);
        // SAFETY: the row is in the column, which has stamps only if `RawDynamic::get_mut` would lend its values.
        Ok(unsafe { RefMut::from_raw(&info.vtable, values.add(self.row * size)) })
    }

    #[inline(never)]
    fn look_up<'a>(dynamic: &'a RawDynamic<'_>, info: &'static Info, slot: SlotIndex) -> Result<Ref<'a>> {
        dynamic.get(info, dynamic.store().entities().occupant(slot))
    }

    #[inline(never)]
    fn look_up_mut<'a>(dynamic: &'a mut RawDynamic<'_>, info: &'static Info, slot: SlotIndex) -> Result<RefMut<'a>> {
        dynamic.get_mut(info, dynamic.store().entities().occupant(slot))
    }
}

#[cold]
fn refusal(info: &Info, writes: bool) -> Error {
    if writes && info.immutable {
        return Error::new(ErrorKind::NotAllowed, format!("{info} cannot be changed in place")).help("insert it again");
    }
    undeclared(info, if writes { "writes" } else { "reads" })
}

#[cold]
pub(crate) fn undeclared(name: impl std::fmt::Display, verb: &str) -> Error {
    Error::new(ErrorKind::NotAllowed, format!("it has not declared that it {verb} {name}"))
        .help(format_args!("declare it with `DynamicAccess::{verb}`"))
}
