//! The server and its bots: in memory, where a test decides what arrives, and as processes over loopback.

mod memory;
mod processes;
