//! What is measured, at what size, and the lead that dacapo aims for.

/// A piece of work that contestants can enter for. Each is given a size, `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// Position += velocity in a [game's world](crate::game::world) of `n` entities, written as a `for` loop by all.
    GameFor,
    /// The same, in each contestant's fastest way.
    GameForEach,
    /// `GameForEach` on `n` entities in [tables of about ten](crate::game::small_tables).
    GameSmallTables,
    /// [`mend`](crate::game::mend) on every entity, with its armor and its shield if it has them.
    GameOptional,
    /// Sum the numbers of those that are not frozen, written as `iter().map().sum()` by all.
    GameSum,
    /// Read two components of every entity through a query, in random order.
    GameGet,
    /// Each mover looks up the position of the entity that it chases, and [`steer`](crate::game::steer)s.
    GameChase,
    /// Position += a sparse component that a tenth of the entities have.
    GameSparseFew,
    /// The same, where nine tenths have it.
    GameSparseMost,
    /// `GameForEach` with a random half of the velocities disabled. Peers have removed them.
    GameHalfDisabled,
    /// Read the position of each child of [`n / 40` parents](crate::game::families).
    GameChildren,
    /// [`face`](crate::game::face) on every mover, from a relation and its position.
    GameRelationLoop,
    /// Give every mover's relation another target, through commands.
    GameRetarget,
    /// Through commands, spawn `n / 4` and insert a component on as many movers; then despawn and remove those.
    GameCommands,
    /// Spawn `n / 4` that share three names, one by one, then despawn them.
    GameNamed,
    /// Make a world, spawn `n` entities one by one over eight tables, and read them.
    GameNewWorld,
    /// Run 20 systems that take commands and match nothing, beside `n` tables.
    GameIdleTables,
    /// Insert a component on all movers that are not frozen, then remove it from all that have it.
    BatchInsertRemove,
    /// Despawn all matches of a query: `n / 4` entities in eight tables.
    BatchDespawn,
    /// One tick of the [colony](crate::colony) with `n` units.
    ColonyTick,
    /// Record a tick of it.
    ColonyRecord,
    /// Take it eight ticks back, then run and record them again.
    ColonyRollback,
    /// Record a tick of it into a history that is not full yet.
    ColonyHistory,
    /// Position += velocity on `n` bodies.
    Iter,
    /// [`blend`](crate::model::blend) on `n` pairs of numbers.
    Scalar,
    /// `Iter`, but for the velocities of [`one_in_a_hundred`](crate::model::one_in_a_hundred).
    IterDisabled,
    /// [`flip`](crate::model::flip) one number on `n` entities of each of 26 kinds.
    Fragmented,
    /// Invert the matrices of `n` bodies, on all cores.
    Parallel,
    /// Make a world and spawn `n` bodies in one call.
    SpawnBatch,
    /// Spawn `n` bodies one by one, then despawn them.
    SpawnDespawn,
    /// Insert a table component on each of `n` bodies, then remove it.
    AddRemove,
    /// `AddRemove` with a sparse component.
    AddRemoveSparse,
    /// Hide one component of each of `n` bodies from queries, then bring it back.
    Toggle,
    /// Sum the positions of `n` bodies, looked up in random order.
    Get,
    /// Nudge the positions of `n` bodies, looked up in random order.
    GetMut,
    /// One tick of the [`swarm`](crate::swarm) rules on `n` dots.
    Swarm,
    /// Record `n` bodies after every component was written.
    SnapshotAll,
    /// Record `n` bodies after every position was written.
    SnapshotMoving,
    /// Record `n` bodies after a random hundredth of the positions were written.
    SnapshotScattered,
    /// Record `n` bodies after a thousandth of them were replaced.
    SnapshotChurn,
    /// Record `n` bodies after a random fiftieth of their [inventories](crate::rewind::Inventory) were written.
    SnapshotHeap,
    /// Record `n` bodies in 100 tables, none of which changed.
    SnapshotIdle,
    /// Record a map of `n` cells after one was written.
    SnapshotMap,
    /// Take `n` bodies eight ticks back, then move and record them eight times.
    Rollback,
    /// Run `n` systems, each of which moves the same ten bodies.
    TinySystems,
    /// Run four systems, each of which inverts a matrix of its own on `n` entities.
    ParallelSystems,
    /// Nudge 100 random positions of `n`, then visit those that changed.
    ChangedFew,
    /// Move `n` bodies, then visit those that changed.
    ChangedAll,
    /// Send `n` events, then read them in two systems.
    Events,
    /// Work out world positions in a [`forest`](crate::model::forest) of `n` nodes.
    TreeWalk,
    /// Build that forest, then despawn its roots.
    TreeChurn,
    /// Trigger an event on each of `n` bodies. One observer moves the body, and another tallies the event.
    Observe,
    /// Link the `n` edges of a [`graph`](crate::graph::graph), follow each in both directions to read a component at the
    /// other end, and unlink them.
    Edges,
    /// Each of `n` bodies reads the position of a [random target](crate::graph::targets), and aims its velocity at it.
    Via,
    /// Save `n` bodies to memory.
    Save,
    /// Load `n` bodies from memory.
    Load,
    /// Checksum `n` bodies after every component was written.
    ChecksumAll,
    /// Checksum `n` bodies after the first hundredth of them moved.
    ChecksumClustered,
    /// `SpawnBatch` from a prefab.
    Prefab,
    /// Read the JSON of a [scene](crate::data::scene) of `n` named bodies, and spawn them.
    Scene,
    /// Bring an [index](crate::spatial::Index) of `n` points up to date, after all of them moved.
    SpatialBuild,
    /// Find the neighbours of each of `n` evenly spread points, which are about eight, in any order.
    SpatialRadius,
    /// The same, where dacapo's answers come in the order of their entities.
    SpatialRadiusOrdered,
    /// Find the nearest other point to each of them.
    SpatialNearest,
    /// `SpatialRadius` and `SpatialNearest`, with nine in ten of the points in 20 blobs.
    SpatialClumped,
    /// `SpatialNearest`, where nine in ten of the points have about 1,000 neighbours.
    SpatialPiles,
    /// Add one field to another on `n` entities, whose [components](crate::mods) are defined at run time.
    DynamicIter,
    /// Sum one such field of `n` entities, looked up in random order.
    DynamicGet,
}

/// What a figure counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// The median time of one round.
    Nanoseconds,
    /// The heap memory that one round leaves allocated.
    Bytes,
    /// The most heap memory that one round has allocated at once.
    PeakBytes,
}

/// A section of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// Everyday jobs in a world of many tables.
    Game,
    /// A whole game.
    Colony,
    /// Iteration, structural changes and look-ups.
    Core,
    /// Snapshots and rollback.
    Rewind,
    /// Systems, change filters, events and trees.
    Logic,
    /// Observers, and relations with their joins.
    Teams,
    /// Saves, checksums, prefabs and scenes.
    Data,
    /// Finding what is near.
    Spatial,
    /// Components that are defined at run time.
    Mods,
}

/// A row of the table.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// Its name on the command line and in reports.
    pub name: &'static str,
    /// Its section.
    pub group: Group,
    /// What the contestants do.
    pub job: Job,
    /// The job's `n`.
    pub size: usize,
    /// What is counted.
    pub unit: Unit,
    /// The lead that we aim for: the best peer's figure ÷ ours.
    pub target: f64,
    /// A peer that is shown but does not count for the lead.
    pub aside: Option<&'static str>,
    /// A job whose peers run here too.
    pub peers_of: Option<Job>,
    /// Whether every contestant may use all cores. In the other rows, each has one thread.
    pub all_cores: bool,
    /// Whether a round takes so long that it needs no warming up, and few samples must do.
    pub long_rounds: bool,
}

const fn row(group: Group, name: &'static str, job: Job, size: usize, target: f64) -> Workload {
    let (unit, aside, peers_of) = (Unit::Nanoseconds, None, None);
    Workload { name, group, job, size, unit, target, aside, peers_of, all_cores: false, long_rounds: false }
}

/// Every workload, in the table's order.
#[rustfmt::skip]
pub const WORKLOADS: &[Workload] = {
    use Group::*;
    use Job::*;
    &[
        row(Game, "game_for", GameFor, 40_000, 1.05),
        row(Game, "game_for_each", GameForEach, 40_000, 1.5),
        row(Game, "game_small_tables", GameSmallTables, 10_000, 1.0),
        row(Game, "game_optional", GameOptional, 40_000, 1.2),
        row(Game, "game_sum", GameSum, 40_000, 1.0),
        row(Game, "game_get", GameGet, 40_000, 1.1),
        row(Game, "game_chase", GameChase, 40_000, 1.1),
        row(Game, "game_sparse_few", GameSparseFew, 40_000, 1.0),
        row(Game, "game_sparse_most", GameSparseMost, 40_000, 1.0),
        row(Game, "game_half_disabled", GameHalfDisabled, 40_000, 0.4),
        row(Game, "game_children", GameChildren, 40_000, 1.0),
        row(Game, "game_relation_loop", GameRelationLoop, 40_000, 0.6),
        row(Game, "game_retarget", GameRetarget, 40_000, 2.0),
        row(Game, "game_commands", GameCommands, 40_000, 3.0),
        row(Game, "game_named", GameNamed, 40_000, 1.0),
        row(Game, "game_new_world", GameNewWorld, 100, 1.0),
        row(Game, "game_idle_tables", GameIdleTables, 8_000, 1.0),
        row(Game, "batch_insert_remove", BatchInsertRemove, 40_000, 5.0),
        row(Game, "batch_despawn", BatchDespawn, 40_000, 5.0),
        Workload { all_cores: true, ..row(Colony, "colony_tick", ColonyTick, 24_000, 1.3) },
        row(Colony, "colony_record", ColonyRecord, 24_000, 5.0),
        Workload { all_cores: true, long_rounds: true, ..row(Colony, "colony_rollback", ColonyRollback, 24_000, 1.8) },
        Workload { unit: Unit::Bytes, ..row(Colony, "colony_history", ColonyHistory, 24_000, 7.3) },
        row(Core, "iter_10k", Iter, 10_000, 3.0),
        row(Core, "iter_1m", Iter, 1_000_000, 1.1),
        row(Core, "scalar_10k", Scalar, 10_000, 1.3),
        row(Core, "iter_disabled_10k", IterDisabled, 10_000, 1.5),
        // shipyard has no tables, so nothing is fragmented for it.
        Workload { aside: Some("shipyard"), ..row(Core, "iter_fragmented", Fragmented, 20, 1.0) },
        Workload { all_cores: true, ..row(Core, "par_100k", Parallel, 100_000, 1.0) },
        row(Core, "spawn_batch_10k", SpawnBatch, 10_000, 1.3),
        row(Core, "spawn_despawn_10k", SpawnDespawn, 10_000, 2.0),
        row(Core, "add_remove_10k", AddRemove, 10_000, 2.0),
        row(Core, "add_remove_sparse_10k", AddRemoveSparse, 10_000, 1.3),
        row(Core, "toggle_10k", Toggle, 10_000, 2.0),
        row(Core, "get_100k", Get, 100_000, 1.0),
        row(Core, "get_mut_100k", GetMut, 100_000, 1.0),
        Workload { all_cores: true, ..row(Core, "swarm_100k", Swarm, 100_000, 1.5) },
        Workload { unit: Unit::Bytes, ..row(Core, "memory_1m", SpawnBatch, 1_000_000, 0.99) },
        row(Rewind, "snapshot_all", SnapshotAll, 100_000, 1.0),
        row(Rewind, "snapshot_moving", SnapshotMoving, 100_000, 8.0),
        row(Rewind, "snapshot_scattered", SnapshotScattered, 100_000, 20.0),
        row(Rewind, "snapshot_churn", SnapshotChurn, 100_000, 8.0),
        row(Rewind, "snapshot_heap", SnapshotHeap, 100_000, 10.0),
        row(Rewind, "snapshot_idle", SnapshotIdle, 100_000, 1000.0),
        row(Rewind, "snapshot_map", SnapshotMap, 512 * 512, 40.0),
        row(Rewind, "rollback_8", Rollback, 100_000, 7.0),
        // hecs has no systems: its figure is for a list of plain functions.
        Workload { aside: Some("hecs"), all_cores: true, ..row(Logic, "tiny_systems_100", TinySystems, 100, 1.5) },
        Workload { all_cores: true, ..row(Logic, "par_systems", ParallelSystems, 50_000, 0.95) },
        row(Logic, "changed_100_of_100k", ChangedFew, 100_000, 3.0),
        row(Logic, "changed_all_100k", ChangedAll, 100_000, 0.7),
        row(Logic, "events_100k", Events, 100_000, 2.2),
        row(Logic, "tree_walk_100k", TreeWalk, 100_000, 1.8),
        row(Logic, "tree_churn_100k", TreeChurn, 100_000, 1.8),
        row(Teams, "observe_100k", Observe, 100_000, 1.5),
        Workload { long_rounds: true, ..row(Teams, "edges_100k", Edges, 100_000, 2.0) },
        row(Teams, "via_100k", Via, 100_000, 1.2),
        row(Data, "save_100k", Save, 100_000, 1.0),
        row(Data, "load_100k", Load, 100_000, 3.0),
        row(Data, "checksum_all", ChecksumAll, 100_000, 1.0),
        row(Data, "checksum_clustered", ChecksumClustered, 100_000, 400.0),
        Workload { peers_of: Some(SpawnBatch), ..row(Data, "prefab_10k", Prefab, 10_000, 1.0) },
        Workload { long_rounds: true, ..row(Data, "scene_100k", Scene, 100_000, 0.4) },
        row(Spatial, "spatial_build", SpatialBuild, 100_000, 3.0),
        Workload { long_rounds: true, ..row(Spatial, "spatial_radius", SpatialRadius, 100_000, 2.0) },
        Workload {
            long_rounds: true,
            peers_of: Some(SpatialRadius),
            ..row(Spatial, "spatial_radius_ordered", SpatialRadiusOrdered, 100_000, 1.0)
        },
        Workload { long_rounds: true, ..row(Spatial, "spatial_nearest", SpatialNearest, 100_000, 2.0) },
        Workload { long_rounds: true, ..row(Spatial, "spatial_clumped", SpatialClumped, 100_000, 1.5) },
        Workload { long_rounds: true, ..row(Spatial, "spatial_piles", SpatialPiles, 100_000, 0.8) },
        row(Mods, "dynamic_iter_100k", DynamicIter, 100_000, 2.0),
        row(Mods, "dynamic_get_100k", DynamicGet, 100_000, 1.2),
    ]
};
