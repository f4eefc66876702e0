//! Measures dacapo against other ECS libraries and plain arrays. `--help` lists the options.

mod ours;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: harness::CountingAllocator = harness::CountingAllocator;

fn main() -> ExitCode {
    let mut rosters = vec![ours::roster()];
    #[cfg(feature = "colony")]
    rosters.push(ours::port_roster());
    rosters.extend(peers::rosters());
    #[cfg(feature = "spatial")]
    rosters.extend(spatial_peers::rosters());
    if cfg!(feature = "data") {
        rosters.push(peers::checksums::<ours::OurHashing>());
    }
    let checks = if cfg!(feature = "growth") { ours::growth_checks() } else { Vec::new() };
    harness::main(&Vec::from_iter(rosters.into_iter().flatten()), &checks)
}
