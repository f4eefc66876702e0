//! What a history holds and allocates, against an allocator that counts.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use dacapo::prelude::*;
use dacapo::{HeapSize, PagedVec};

use crate::support::{A, B};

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
    for mut history in [History::new(50), History::with_budget(3_000_000)] {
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
        assert!(history.len() == 50 || (2_900_000..=3_000_000).contains(&history.bytes()));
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
fn opening_a_door_in_a_paged_map_copies_one_page() {
    let (mut world, mut history) = (World::new(), History::new(100));
    world.insert_resource(Map(PagedVec::filled(0, 512 * 512)));
    history.record(&mut world).unwrap();
    let before = HELD.get();
    record(&mut world, &mut history, 1, |world, _| world.resource_mut::<Map>()[1234] = 1);
    assert!(HELD.get() - before < 4000, "{} bytes", HELD.get() - before);
}
