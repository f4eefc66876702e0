//! The `tracing` feature: `cargo test -p dacapo --features tracing --test spans`.
#![cfg(feature = "tracing")]

use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use dacapo::prelude::*;
use tracing::span::{Attributes, Id, Record};
use tracing::{Metadata, Subscriber, field::Field};

/// Writes down each span that is made.
#[derive(Default)]
struct Spans(Mutex<Vec<String>>);

impl Subscriber for Spans {
    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let mut lines = self.0.lock().unwrap();
        span.record(&mut |_: &Field, value: &dyn Debug| lines.push(format!("{} {value:?}", span.metadata().name())));
        Id::from_u64(lines.len() as u64)
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &tracing::Event<'_>) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn each_tick_and_each_system_that_runs_has_a_span() {
    fn drive() {}
    fn aim() {}

    let game = Schedule::new().with(drive).with(aim.once()).with_threading(dacapo::Threading::Never);
    let (mut world, spans) = (World::new(), Arc::new(Spans::default()));
    tracing::subscriber::with_default(spans.clone(), || (0..2).try_for_each(|_| game.run(&mut world, 0.0))).unwrap();
    let expected = ["tick 1", r#"system "drive""#, r#"system "aim""#, "tick 2", r#"system "drive""#];
    assert_eq!(*spans.0.lock().unwrap(), expected);
}
