#![no_main]

use dacapo_fuzz::online::{Direction, play};

libfuzzer_sys::fuzz_target!(|script: &[u8]| play(script, Direction::ToRelay));
