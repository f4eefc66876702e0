//! Types across serde's attributes: each comes back equal from wherever it is written, or is refused when written.
#![cfg(feature = "serde")]

mod cases;
mod search;
mod shapes;
