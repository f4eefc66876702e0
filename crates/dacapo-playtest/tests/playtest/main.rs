//! The playtester as an author uses it: on a lift, and on five games with a planted bug each.

mod bugs;
mod commands;
mod failures;
mod lift;
mod measure;
mod planted;
mod replays;
mod search;
mod shortest;
