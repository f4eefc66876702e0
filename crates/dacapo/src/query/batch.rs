//! Inserting, removing and despawning for all matches of a filter in one call.

use std::collections::VecDeque;

use super::QueryFilter;
use crate::base::{Entity, Result, TableId};
use crate::component::Shape;
use crate::store::{Bundle, Losses, Store, Supply, Values, shape_of_bundle};
use crate::world::{Commands, Strictness, World, check_removable};

/// Neighbouring matches.
enum Run {
    /// All rows of a table of the state, and how many that was.
    Table(TableId, usize),
    Entities(Vec<Entity>),
}

/// The matches of a filter, in the order of visits, and how many they are.
struct Matches(VecDeque<Run>, usize);

impl World {
    /// Inserts a clone of `bundle` on each entity that matches `F`, and returns how many matched.
    ///
    /// The state is what finding the matches and then calling [`insert`](Self::insert) on each, in the order of visits,
    /// would give; a match that a hook has despawned by its turn is passed over. Where all of a table matches, its
    /// columns move in one piece, which is many times faster.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # #[derive(Component, Clone)] struct Outdoors;
    /// # #[derive(Component, Clone)] struct Wet(u32);
    /// # #[derive(Component, Clone)] struct Paper;
    /// # let mut world = World::new();
    /// world.spawn((Outdoors, Paper));
    /// world.spawn(Outdoors);
    /// assert_eq!(world.insert_all::<With<Outdoors>>(Wet(10))?, 2);
    /// assert_eq!(world.despawn_all::<(With<Wet>, With<Paper>)>()?, 1);
    /// assert_eq!(world.remove_all::<With<Wet>, Wet>()?, 1);
    /// # Ok::<(), dacapo::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the filter works only in a system. Otherwise the first error of an insert, which ends the call.
    pub fn insert_all<F: QueryFilter>(&mut self, bundle: impl Bundle + Clone) -> Result<usize> {
        self.insert_on_matches::<F>(bundle, Strictness::Strict)
    }

    fn insert_on_matches<F: QueryFilter>(&mut self, bundle: impl Bundle + Clone, how: Strictness) -> Result<usize> {
        let (parts, mut values) = (bundle.clone().into_parts(), Values::default());
        let shape = parts.shape();
        parts.give(&mut values);
        self.matches::<F>()?.apply(
            self,
            &|store, table, _| store.insert_in_table(table, &values, shape),
            &|world, entity| world.insert_parts(entity, bundle.clone().into_parts(), how),
        )
    }

    /// [`remove_bundle`](Self::remove_bundle) of `B` for each entity that matches `F`, on the terms of
    /// [`insert_all`](Self::insert_all).
    pub fn remove_all<F: QueryFilter, B: Bundle>(&mut self) -> Result<usize> {
        self.matches::<F>()?.remove(self, shape_of_bundle::<B>())
    }

    /// [`despawn`](Self::despawn) for each entity that matches `F`, on the terms of [`insert_all`](Self::insert_all).
    pub fn despawn_all<F: QueryFilter>(&mut self) -> Result<usize> {
        self.matches::<F>()?.apply(self, &Store::despawn_table, &World::despawn)
    }

    fn matches<F: QueryFilter>(&mut self) -> Result<Matches> {
        // The first query checks the filter and lists its tables.
        self.try_query::<(), F>()?;
        let (world, mut matches) = (&*self, Matches(VecDeque::new(), 0));
        world.query_ref::<(), F>().for_each_run(|cosmetic, slots| {
            let store = if cosmetic { &world.cosmetic } else { &world.state };
            let Some(first) = slots.first() else { return };
            let table = store.entities().slots[first.index()].table;
            let entities = slots.iter().map(|&slot| store.entities().occupant(slot));
            matches.1 += slots.len();
            match matches.0.back_mut() {
                _ if !cosmetic && slots.len() == store.tables()[table].entities.len() => {
                    matches.0.push_back(Run::Table(table, slots.len()))
                }
                Some(Run::Entities(run)) => run.extend(entities),
                _ => matches.0.push_back(Run::Entities(entities.collect())),
            }
        });
        Ok(matches)
    }
}

impl Matches {
    fn remove(self, world: &mut World, shape: &Shape) -> Result<usize> {
        check_removable(shape)?;
        self.apply(world, &|store, table, losses| store.evict_in_table(table, shape, losses), &|world, entity| {
            world.remove_shape(entity, shape)
        })
    }

    /// Changes each run by `whole` if it is a table and that can do it, and otherwise its entities by `one`.
    fn apply(
        self,
        world: &mut World,
        whole: &dyn Fn(&mut Store, TableId, &mut Losses<'_>) -> bool,
        one: &dyn Fn(&mut World, Entity) -> Result,
    ) -> Result<usize> {
        let Self(mut runs, count) = self;
        let change = |world: &mut World, table| {
            let (store, mut losses) = world.changing(false);
            whole(store, table, &mut losses).then(|| world.report_losses()).is_some()
        };
        // Until a hook or a relation's policy can have run, only rows at the end of a table have come, and none has gone.
        while let Some(&Run::Table(table, rows)) = runs.front()
            && world.state.tables()[table].entities.len() == rows
            && change(world, table)
        {
            runs.pop_front();
        }
        let listed = |run| match run {
            Run::Table(table, rows) => (Some(table), rows_of(&world.state, table).take(rows).collect()),
            Run::Entities(entities) => (None, entities),
        };
        for (table, entities) in runs.into_iter().map(listed).collect::<Vec<(_, Vec<_>)>>() {
            let unchanged = table.filter(|&table| rows_of(&world.state, table).eq(entities.iter().copied()));
            if !unchanged.is_some_and(|table| change(world, table)) {
                entities
                    .into_iter()
                    .try_for_each(|entity| if world.contains(entity) { one(world, entity) } else { Ok(()) })?;
            }
        }
        Ok(count)
    }
}

fn rows_of(store: &Store, table: TableId) -> impl Iterator<Item = Entity> {
    store.tables()[table].entities.iter().map(|&slot| store.entities().occupant(slot))
}

/// The filter is applied when the command is, so it sees what the commands before it did.
impl Commands<'_> {
    /// Inserts a clone of `bundle` on each entity that matches `F`; see [`World::insert_all`].
    pub fn insert_all<F: QueryFilter + 'static>(&mut self, bundle: impl Bundle + Clone) {
        self.try_queue(move |world| world.insert_on_matches::<F>(bundle, Strictness::Lenient).map(drop));
    }

    /// Removes the components of `B` from each entity that matches `F`; see [`World::remove_all`].
    pub fn remove_all<F: QueryFilter + 'static, B: Bundle>(&mut self) {
        self.try_queue(|world| world.remove_all::<F, B>().map(drop));
    }

    /// Despawns each entity that matches `F`; see [`World::despawn_all`].
    pub fn despawn_all<F: QueryFilter + 'static>(&mut self) {
        self.try_queue(|world| world.despawn_all::<F>().map(drop));
    }
}
