//! Measures dacapo against other ECS libraries and plain arrays. `--help` lists the options.

mod ours;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: harness::CountingAllocator = harness::CountingAllocator;

fn main() -> ExitCode {
    let entries: Vec<_> = [ours::roster()].into_iter().chain(peers::rosters::<ours::OurHashing>()).flatten().collect();
    harness::main(&entries, &ours::growth_checks())
}
