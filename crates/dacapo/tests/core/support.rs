//! Types and checks that several test modules share.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use dacapo::ErrorKind;
use dacapo::prelude::*;

#[derive(Component, Clone, Copy, PartialEq, Debug)]
pub struct A(pub u32);

#[derive(Component, Clone, Copy, PartialEq, Debug)]
pub struct B(pub u32);

#[derive(Component, Clone, Copy, PartialEq, Debug)]
#[component(sparse)]
pub struct Sparse(pub u32);

#[derive(Component, PartialEq, Debug)]
#[component(transient)]
pub struct Sprite(pub u32);

#[derive(Component, PartialEq, Debug)]
#[component(derived)]
pub struct Cache(pub u32);

/// What happened, in order. It is state.
#[derive(Resource, Clone, Default, PartialEq, Debug)]
#[resource(deref)]
pub struct Log(pub Vec<String>);

pub fn logged_world() -> World {
    let mut world = World::new();
    world.insert_resource(Log::default());
    world
}

pub fn take_log(world: &mut World) -> Vec<String> {
    std::mem::take(&mut world.resource_mut::<Log>().0)
}

/// A system that logs `word`, under that name.
pub fn say(word: &'static str) -> dacapo::System {
    (move |mut log: ResMut<Log>| log.push(word.into())).named(word)
}

#[track_caller]
pub fn assert_error<T: Debug>(result: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let error = result.expect_err("an error");
    assert_eq!(error.kind(), kind, "{error}");
    for part in parts {
        assert!(error.to_string().contains(part), "{part:?} is not in: {error}");
    }
}

/// Unwinds without printing anything.
pub fn quiet_panic() -> ! {
    resume_unwind(Box::new("planted"))
}

pub fn panics(action: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(action)).is_err()
}

pub fn with_threads<T: Send>(threads: usize, action: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(action)
}

thread_local! {
    static LIVE: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) };
    static SERIAL: Cell<u64> = const { Cell::new(0) };
    static DROP_FUSE: Cell<u32> = const { Cell::new(0) };
    static CLONE_FUSE: Cell<u32> = const { Cell::new(0) };
}

/// A value that knows whether it is dropped exactly once, on one thread. Its box lets a sanitizer tell too.
#[derive(Debug)]
pub struct Token {
    pub value: u32,
    serial: Box<u64>,
}

impl Token {
    pub fn new(value: u32) -> Self {
        SERIAL.set(SERIAL.get() + 1);
        LIVE.with_borrow_mut(|live| live.insert(SERIAL.get()));
        Self { value, serial: Box::new(SERIAL.get()) }
    }

    pub fn live() -> usize {
        LIVE.with_borrow(BTreeSet::len)
    }

    /// Makes the `nth` drop from now panic; 0 for none.
    pub fn fail_drop(nth: u32) {
        DROP_FUSE.set(nth);
    }

    pub fn fail_clone(nth: u32) {
        CLONE_FUSE.set(nth);
    }
}

fn burn(fuse: &Cell<u32>) {
    if fuse.replace(fuse.get().saturating_sub(1)) == 1 {
        quiet_panic();
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        assert!(LIVE.with_borrow(|live| live.contains(&self.serial)), "cloned after its drop");
        CLONE_FUSE.with(burn);
        Self::new(self.value)
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        if !LIVE.with_borrow_mut(|live| live.remove(&self.serial)) {
            // A panic could be mistaken for a planted one.
            eprintln!("a token was dropped twice");
            std::process::abort();
        }
        DROP_FUSE.with(burn);
    }
}

#[derive(Component, Clone, Debug)]
pub struct Owned(pub Token);

#[derive(Component, Clone, Debug)]
#[component(sparse)]
pub struct SparseOwned(pub Token);
