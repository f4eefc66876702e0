//! Spatial search, against a plain double loop.

mod grids;
mod hard_cases;
mod plain;
mod worlds;
