//! What a history holds and allocates, against an allocator that counts.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use dacapo::prelude::*;
use dacapo::{HeapSize, PagedVec};

use crate::support::{A, B, Sparse};

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

/// Counts for each thread, so that tests do not disturb one another.
struct Counting;

// SAFETY: every call is passed on to the system's allocator, and the counters allocate nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        ALLOCATED.set(ALLOCATED.get().wrapping_add(layout.size()));
        // SAFETY: passed on from the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: passed on from the caller.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[derive(Component, Clone, Copy)]
struct Body([f32; 25]);

#[derive(Component, Clone)]
struct Route(Vec<u64>);

impl HeapSize for Route {
    fn heap_size(&self) -> usize {
        self.0.capacity() * size_of::<u64>()
    }
}

#[derive(Resource, Clone)]
#[resource(deref)]
struct Map(PagedVec<u8>);

impl HeapSize for Map {
    fn heap_size(&self) -> usize {
        self.0.heap_size()
    }

    fn heap_size_beyond(&self, other: &Self) -> usize {
        self.0.heap_size_beyond(&other.0)
    }
}

/// Returns the bytes allocated by recording.
fn record(world: &mut World, history: &mut History, ticks: usize, mut change: impl FnMut(&mut World, usize)) -> usize {
    let (idle, mut allocated) = (Schedule::new(), 0);
    for tick in 0..ticks {
        idle.run(world, 0.0).unwrap();
        change(world, tick);
        let before = ALLOCATED.get();
        history.record(world).unwrap();
        allocated += ALLOCATED.get() - before;
    }
    allocated
}

#[test]
fn the_bytes_that_a_history_reports_are_within_a_tenth_of_what_it_holds() {
    for mut history in [History::new(50), History::with_budget(1_500_000)] {
        let mut world = World::new();
        let all = world.spawn_batch((0..3000).map(|_| (Body([0.0; 25]), Route(vec![0; 20]))));
        world.insert_resource(Map(PagedVec::filled(0, 1 << 14)));
        let before = HELD.get();
        record(&mut world, &mut history, 200, |world, tick| {
            world.get_mut::<Body>(all[tick * 37 % 3000]).unwrap().0[0] += 1.0;
            world.get_mut::<Route>(all[tick * 91 % 3000]).unwrap().0[0] += 1;
            world.resource_mut::<Map>()[tick * 997 % (1 << 14)] += 1;
        });
        let (held, reported) = ((HELD.get() - before) as f64, history.bytes() as f64);
        assert!((reported / held - 1.0).abs() < 0.1, "{reported} reported, {held} held");
        assert!(history.len() == 50 || (1_450_000..=1_500_000).contains(&history.bytes()));
    }
}

#[test]
fn a_group_that_was_copied_whole_counts_in_full_while_a_part_of_it_is_held() {
    let (mut world, mut history) = (World::new(), History::new(4));
    let all = world.spawn_batch((0..8192).map(|_| Body([0.0; 25])));
    let before = HELD.get();
    record(&mut world, &mut history, 120, |world, tick| world.get_mut::<Body>(all[tick * 64]).unwrap().0[0] += 1.0);
    let (held, reported) = ((HELD.get() - before) as f64, history.bytes() as f64);
    assert!((reported / held - 1.0).abs() < 0.1, "{reported} reported, {held} held");
}

#[test]
fn spare_buffers_are_freed_when_less_changes() {
    let (mut world, mut history) = (World::new(), History::new(4));
    let first = world.spawn_batch((0..8192).map(|_| Body([0.0; 25])))[0];
    let before = HELD.get();
    record(&mut world, &mut history, 8, |world, _| world.query::<&mut Body>().for_each(|body| body.0[0] += 1.0));
    record(&mut world, &mut history, 30, |world, _| world.get_mut::<Body>(first).unwrap().0[0] += 1.0);
    assert!(HELD.get() - before < 1_100_000, "{} bytes held for a world of 950,000", HELD.get() - before);
}

#[test]
fn steady_recording_reuses_its_blocks() {
    let (mut world, mut history) = (World::new(), History::new(4));
    world.spawn_batch((0..10_000).map(|_| Body([0.0; 25])));
    let write_all = |world: &mut World, _| world.query::<&mut Body>().for_each(|body| body.0[0] += 1.0);
    record(&mut world, &mut history, 8, write_all);
    let allocated = record(&mut world, &mut history, 1, write_all);
    assert!(allocated < 10_000, "{allocated} bytes allocated to record a million");
}

#[test]
fn a_tick_costs_what_changed_however_many_entities_there_are_or_have_been() {
    let cost = |living: u32, dead: u32| {
        let (mut world, mut history) = (World::new(), History::new(100));
        let first = world.spawn_batch((0..living).map(A))[0];
        world.spawn_batch((0..dead).map(B)).into_iter().for_each(|entity| world.despawn(entity).unwrap());
        history.record(&mut world).unwrap();
        let idle = record(&mut world, &mut history, 10, |_, _| {});
        (idle / 10, record(&mut world, &mut history, 10, |world, _| world.get_mut::<A>(first).unwrap().0 += 1) / 10)
    };
    let (small, large) = (cost(5000, 0), cost(50_000, 50_000));
    assert!(small.0 < 1500 && small.1 < 4500, "{small:?}");
    assert!(large.0 == small.0 && large.1 < small.1 + 200, "{large:?} against {small:?}");
}

#[test]
fn dropping_the_oldest_ticks_frees_their_bytes() {
    for mut history in [History::new(100), History::with_budget(usize::MAX)] {
        let mut world = World::new();
        let entity = world.spawn(A(0));
        record(&mut world, &mut history, 20, |world, _| world.get_mut::<A>(entity).unwrap().0 += 1);
        let before = history.bytes();
        history.drop_before(16);
        assert_eq!(history.ticks(), Some(16..=20));
        assert!(history.bytes() < before / 2, "{} of {before}", history.bytes());
        history.drop_before(u64::MAX);
        assert_eq!((history.len(), history.bytes()), (0, 0));
    }
}

#[test]
fn opening_a_door_in_a_paged_map_copies_one_page() {
    let (mut world, mut history) = (World::new(), History::new(100));
    world.insert_resource(Map(PagedVec::filled(0, 512 * 512)));
    history.record(&mut world).unwrap();
    let before = HELD.get();
    record(&mut world, &mut history, 1, |world, _| world.resource_mut::<Map>()[1234] = 1);
    assert!(HELD.get() - before < 4000, "{} bytes", HELD.get() - before);
}

#[derive(Component, Event, Clone, PartialEq, Debug)]
#[component(tracked)]
struct Blob(Vec<u8>);

impl HeapSize for Blob {
    fn heap_size(&self) -> usize {
        self.0.capacity()
    }
}

const BUDGET: usize = 1_000_000;

/// Records 500 ticks, before each of which `prepare` adds 10 kB.
#[track_caller]
fn assert_keeps_budget(mut history: History, mut prepare: impl FnMut(&mut World, u8)) {
    let (mut world, idle, before) = (World::new(), Schedule::new(), HELD.get());
    for tick in 0..500 {
        prepare(&mut world, tick as u8);
        idle.run(&mut world, 1.0).unwrap();
        history.record(&mut world).unwrap();
    }
    let held = (HELD.get() - before) as f64;
    assert!((held / BUDGET as f64 - 1.0).abs() < 0.25, "{held} bytes held");
}

#[test]
fn a_budget_counts_the_heap_data_of_events() {
    assert_keeps_budget(History::with_budget(BUDGET), |world, tick| world.send(Blob(vec![tick; 10_000])));
}

#[test]
fn a_budget_counts_the_kept_copy_of_a_tracked_value() {
    let mut holder = None;
    assert_keeps_budget(History::with_budget(BUDGET), |world, tick| {
        let holder = *holder.get_or_insert_with(|| world.spawn(()));
        world.insert(holder, Blob(vec![tick; 10_000])).unwrap();
    });
}

#[test]
fn a_budget_counts_inputs() {
    assert_keeps_budget(History::with_budget(BUDGET), |world, tick| world.queue_input(0, [tick; 10_000]));
    assert_keeps_budget(History::with_budget(BUDGET).with_input_heap(Blob::heap_size), |world, tick| {
        (0..2).for_each(|player| world.queue_input(player, Blob(vec![tick; 5000])));
    });
}

#[derive(Event, Clone, serde::Serialize, serde::Deserialize)]
struct Ping(u32);

#[test]
fn a_history_of_events_that_never_age_grows_in_proportion_and_is_counted() {
    let held = |ticks| {
        let (mut world, mut history, before) = (World::new(), History::new(usize::MAX), HELD.get());
        record(&mut world, &mut history, ticks, |world, tick| world.send(Ping(tick as u32)));
        let (held, reported) = ((HELD.get() - before) as f64, history.bytes() as f64);
        assert!((reported / held - 1.0).abs() < 0.1, "{reported} reported, {held} held");
        held
    };
    let (short, long) = (held(200), held(2000));
    assert!(long < 12.0 * short, "{short} bytes, then {long}");
}

#[test]
#[cfg(feature = "serde")]
fn a_checksum_costs_the_same_however_many_ticks_of_events_are_kept() {
    let mut registry = Registry::new();
    registry.event::<Ping>("ping");
    let allocated = |ticks| {
        let (mut world, idle, before) = (World::new(), Schedule::new(), ALLOCATED.get());
        for tick in 0..ticks {
            world.send(Ping(tick));
            idle.run(&mut world, 0.0).unwrap();
            registry.checksum(&mut world).unwrap();
        }
        ALLOCATED.get() - before
    };
    let (short, long) = (allocated(200), allocated(2000));
    assert!(long < 12 * short, "{short} bytes, then {long}");
}

#[test]
fn a_view_that_is_built_for_each_frame_leaves_nothing_behind() {
    let mut world = World::new();
    let mut held_after = |frames| {
        let draw = |_: EventReader<Ping>, _: Query<(), Changed<Blob>>, _: Restored| {};
        (0..frames).for_each(|_| View::new().with(draw).run(&mut world).unwrap());
        HELD.get()
    };
    assert_eq!(held_after(3), held_after(1000));
}

#[test]
fn scattered_writes_are_recorded_by_the_row() {
    let (mut world, mut history, mut rng) = (World::new(), History::new(64), fastrand::Rng::with_seed(1));
    let all = world.spawn_batch((0..20_000).map(|_| Route(vec![0; 100])));
    history.record(&mut world).unwrap();
    let allocated = record(&mut world, &mut history, 100, |world, _| {
        (0..100).for_each(|_| world.get_mut::<Route>(all[rng.usize(..all.len())]).unwrap().0[0] += 1);
    });
    let written = 100 * 100 * 824;
    assert!(allocated < 5 * written, "{allocated} bytes allocated to record {written}");
}

#[test]
fn shrinking_frees_all_but_the_ids_and_changes_no_state() {
    let before = HELD.get();
    let (mut world, mut history, idle) = (World::new(), History::new(4), Schedule::new());
    world.spawn_batch((0..50_000).map(|at| (Body([0.0; 25]), Sparse(at), Name::new(at.to_string()))));
    assert!(world.named("7").is_some());
    world.snapshot().unwrap();
    world.clear();
    let survivor = world.spawn((A(1), Disabled(Sparse(2)), Name::new("survivor")));
    world.shrink_to_fit();
    assert!(HELD.get() - before < 50_000 * 20, "{} bytes stay", HELD.get() - before);
    assert_eq!((world.named("survivor"), world.get::<Sparse>(survivor)), (Some(survivor), Some(&Sparse(2))));

    // A history can tell an edit from a tick, and sees none.
    for _ in 0..3 {
        history.record(&mut world).unwrap();
        world.shrink_to_fit();
        idle.run(&mut world, 0.1).unwrap();
    }
    history.record(&mut world).unwrap();
    world.shrink_to_fit();
    history.rerun(&mut world, &idle, 0).unwrap();
}

#[test]
fn sparse_values_and_a_spawn_after_a_restore_cost_little_at_a_high_index() {
    #[derive(Component, Clone, PartialEq, Debug)]
    #[component(sparse, tracked)]
    struct Worn(u32);

    let (mut world, idle) = (World::new(), Schedule::new());
    let all = world.spawn_batch((0..400_000).map(|_| ()));
    let last = all[all.len() - 1];
    world.despawn(all[all.len() - 2]).unwrap();
    let start = world.snapshot().unwrap();
    world.restore(&start).unwrap();
    let before = HELD.get();
    world.spawn(());
    world.insert(last, Sparse(1)).unwrap();
    // The first sparse value of the world costs a byte for each index, however many types follow.
    assert!(HELD.get() - before < 450_000, "{} bytes", HELD.get() - before);
    world.snapshot().unwrap();

    let before = HELD.get();
    world.insert(last, (Worn(1), Name::new("last"))).unwrap();
    idle.run(&mut world, 0.1).unwrap();
    world.snapshot().unwrap();
    assert!(HELD.get() - before < 60_000, "{} bytes for four columns", HELD.get() - before);
}
