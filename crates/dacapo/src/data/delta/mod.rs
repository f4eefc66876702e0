//! Keeping another world up to date with what changed in this one.
//!
//! A [`DeltaSender`] compares each snapshot with the one before, and keeps a list of what has changed since the
//! receiver's last receipt. A delta gives the present value of all that is on the list. So it suits a receiver
//! that holds any state from that receipt on, and the receiver needs no history.

mod apply;
mod difference;
mod gather;
mod references;
mod replica;
mod sender;
mod stage;
mod visible;
mod wire;

pub use replica::Replica;
pub use sender::DeltaSender;
