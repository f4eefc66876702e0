//! The inspector as a script sees it: over a socket, against a small game.

mod edits;
mod game;
mod guards;
mod reading;
mod serving;
mod time_travel;
