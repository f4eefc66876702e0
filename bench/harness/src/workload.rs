//! What is measured, at what size, and the lead that dacapo aims for.

/// A piece of work that contestants can enter for. Each is given a size, `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// Position += velocity on `n` bodies.
    Iter,
    /// [`blend`](crate::model::blend) on `n` pairs of numbers.
    Scalar,
    /// `Iter`, but for the velocities of [`one_in_a_hundred`](crate::model::one_in_a_hundred).
    IterDisabled,
    /// Double one number on `n` entities of each of 26 kinds.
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
    /// Record `n` bodies that did not change.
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
    /// Iteration, structural changes and look-ups.
    Core,
    /// Snapshots and rollback.
    Rewind,
    /// Systems, change filters, events and trees.
    Logic,
    /// Saves, checksums and prefabs.
    Data,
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
}

const fn row(group: Group, name: &'static str, job: Job, size: usize, target: f64) -> Workload {
    Workload { name, group, job, size, unit: Unit::Nanoseconds, target, aside: None, peers_of: None }
}

/// Every workload, in the table's order.
#[rustfmt::skip]
pub const WORKLOADS: &[Workload] = {
    use Group::*;
    use Job::*;
    &[
        row(Core, "iter_10k", Iter, 10_000, 2.5),
        row(Core, "iter_1m", Iter, 1_000_000, 1.05),
        row(Core, "scalar_10k", Scalar, 10_000, 1.3),
        row(Core, "iter_disabled_10k", IterDisabled, 10_000, 1.2),
        // shipyard has no tables, so nothing is fragmented for it.
        Workload { aside: Some("shipyard"), ..row(Core, "iter_fragmented", Fragmented, 20, 1.0) },
        row(Core, "par_100k", Parallel, 100_000, 1.0),
        row(Core, "spawn_batch_10k", SpawnBatch, 10_000, 2.0),
        row(Core, "spawn_despawn_10k", SpawnDespawn, 10_000, 1.5),
        row(Core, "add_remove_10k", AddRemove, 10_000, 1.3),
        row(Core, "add_remove_sparse_10k", AddRemoveSparse, 10_000, 1.0),
        row(Core, "toggle_10k", Toggle, 10_000, 2.0),
        row(Core, "get_100k", Get, 100_000, 1.0),
        row(Core, "get_mut_100k", GetMut, 100_000, 0.9),
        row(Core, "swarm_100k", Swarm, 100_000, 1.5),
        Workload { unit: Unit::Bytes, ..row(Core, "memory_1m", SpawnBatch, 1_000_000, 1.0) },
        row(Rewind, "snapshot_all", SnapshotAll, 100_000, 1.3),
        row(Rewind, "snapshot_moving", SnapshotMoving, 100_000, 15.0),
        row(Rewind, "snapshot_scattered", SnapshotScattered, 100_000, 30.0),
        row(Rewind, "snapshot_churn", SnapshotChurn, 100_000, 10.0),
        row(Rewind, "snapshot_idle", SnapshotIdle, 100_000, 500.0),
        row(Rewind, "snapshot_map", SnapshotMap, 512 * 512, 20.0),
        row(Rewind, "rollback_8", Rollback, 100_000, 8.0),
        // hecs has no systems: its figure is for a list of plain functions.
        Workload { aside: Some("hecs"), ..row(Logic, "tiny_systems_100", TinySystems, 100, 1.5) },
        row(Logic, "par_systems", ParallelSystems, 50_000, 1.0),
        row(Logic, "changed_100_of_100k", ChangedFew, 100_000, 3.0),
        row(Logic, "changed_all_100k", ChangedAll, 100_000, 0.7),
        row(Logic, "events_100k", Events, 100_000, 1.0),
        row(Logic, "tree_walk_100k", TreeWalk, 100_000, 1.5),
        row(Logic, "tree_churn_100k", TreeChurn, 100_000, 1.5),
        row(Data, "save_100k", Save, 100_000, 1.0),
        row(Data, "load_100k", Load, 100_000, 1.0),
        row(Data, "checksum_all", ChecksumAll, 100_000, 1.0),
        row(Data, "checksum_clustered", ChecksumClustered, 100_000, 50.0),
        Workload { peers_of: Some(SpawnBatch), ..row(Data, "prefab_10k", Prefab, 10_000, 1.0) },
    ]
};
