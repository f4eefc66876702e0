//! The values of the Mods rows. Each entity has two components that are defined at run time, `pool` and `source`.

/// The fields of both, each an `f32`.
pub const FIELDS: [&str; 3] = ["a", "b", "c"];

/// An entity's pool and source.
pub fn values(number: usize) -> [[f32; 3]; 2] {
    [[1.0, (number % 1000) as f32, 2.0], [3.0, 4.0, (number % 7) as f32 - 3.0]]
}
