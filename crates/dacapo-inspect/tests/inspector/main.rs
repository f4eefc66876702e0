//! The inspector as a script sees it: over a socket, against a small game.

mod edits;
mod finding;
mod game;
mod guards;
mod listing;
mod reading;
mod references;
mod replays;
mod schemas;
mod serving;
mod time_travel;
mod undo;
