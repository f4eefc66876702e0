//! Change tracking for a schema's values, which finds what it would for a Rust type with a derived `PartialEq`.

use super::layout::{inside, occupy};
use super::scalar::{Scalar, with_scalar};
use crate::column::{Block, BlockMut, bits};
use crate::component::Marks;
use crate::erased::{RecordList, Ref};

/// Copies those of a block's `rows` that differ from their kept copy, marks them with `number`, and returns them.
pub(super) fn sweep(values: Block<'_>, rows: u64, [mut kept, mut marks]: [BlockMut<'_>; 2], number: u64) -> u64 {
    let mut changed = 0;
    for row in bits::ones(values.rows() & rows) {
        let value = values.get_ref(row).expect("the row holds a value");
        let copy = inside(kept.as_block().get_ref(row).expect("each value has a copy"));
        if copy.is_some_and(|copy| alike(value, copy)) {
            continue;
        }
        let marks = marks.value::<Marks>(row);
        *marks = Marks { added: if copy.is_some() { marks.added } else { number }, changed: number };
        occupy(kept.get_mut(row)).assign(value);
        changed |= 1 << row;
    }
    changed
}

/// As for a Rust type, a value with a NaN in it is compared by how it would print.
fn alike(value: Ref<'_>, kept: Ref<'_>) -> bool {
    let equal = |one: f64, other: f64| one == other;
    let print_alike = |one: f64, other: f64| one.to_bits() == other.to_bits() || one.is_nan() && other.is_nan();
    compare(value, kept, equal) || !compare(value, value, equal) && compare(value, kept, print_alike)
}

fn compare(one: Ref<'_>, other: Ref<'_>, floats: fn(f64, f64) -> bool) -> bool {
    fn both<'a, T: 'static>(one: Ref<'a>, other: Ref<'a>) -> Option<(&'a T, &'a T)> {
        Some((one.downcast_ref()?, other.downcast_ref()?))
    }
    if one.members().next().is_some() {
        one.members().zip(other.members()).all(|(one, other)| compare(one, other, floats))
    } else if let Some((&one, &other)) = both::<f32>(one, other) {
        floats(one.into(), other.into())
    } else if let Some((&one, &other)) = both::<f64>(one, other) {
        floats(one, other)
    } else if let Some((one, other)) = both::<RecordList>(one, other) {
        one.len() == other.len() && (0..one.len()).all(|at| compare(one.get(at), other.get(at), floats))
    } else {
        let equal = |scalar| with_scalar!(scalar, T => both::<T>(one, other).map(|(one, other)| one == other));
        Scalar::ALL.into_iter().find_map(equal).unwrap_or(true)
    }
}
