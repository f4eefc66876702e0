//! Comparing a tracked component's values with their kept copies.

use std::fmt::Debug;
use std::ops::Range;

use crate::column::bits::{self, BLOCK};
use crate::column::{Block, BlockMut};

/// The change clock's readings when a row was added and when it last changed.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub(crate) struct Marks {
    pub added: u64,
    pub changed: u64,
}

/// Copies those of a block's `rows` that differ from their kept copy, marks them with `number`, and returns them.
pub(super) fn sweep_rows<T: Clone + PartialEq + Debug + 'static>(
    values: Block<'_>,
    rows: u64,
    [mut kept, mut marks]: [BlockMut<'_>; 2],
    number: u64,
) -> u64 {
    // Nothing is borrowed mutably, and so stamped, until a row differs.
    if rows != !0 {
        let mut changed = 0;
        for row in bits::ones(values.rows() & rows) {
            let value = values.value::<T>(row).expect("the row holds a value");
            if !same(value, kept.as_block().value(row).expect("each value has a copy")) {
                keep(value, kept.value(row), marks.value(row), number);
                changed |= 1 << row;
            }
        }
        return changed;
    }
    // Most blocks are full, and a constant run spares them the checks on its ends.
    if values.rows() == !0 {
        return sweep_run::<T>(values, 0..BLOCK, [&mut kept, &mut marks], number);
    }
    bits::runs(values.rows())
        .fold(0, |changed, run| changed | sweep_run::<T>(values, run, [&mut kept, &mut marks], number))
}

#[inline(always)]
fn sweep_run<T: Clone + PartialEq + Debug + 'static>(
    values: Block<'_>,
    run: Range<usize>,
    [kept, marks]: [&mut BlockMut<'_>; 2],
    number: u64,
) -> u64 {
    let values = values.slice::<T>(run.clone());
    let mut pairs = values.iter().zip(kept.as_block().slice(run.clone()));
    let Some(skipped) = pairs.position(|(value, kept)| !same(value, kept)) else { return 0 };
    let (kept, marks) = (kept.slice(run.clone()), marks.slice(run.clone()));
    let alike = keep_run(&values[skipped..], &mut kept[skipped..], &mut marks[skipped..], number);
    (bits::low(run.len() - skipped) & !alike) << (run.start + skipped)
}

/// Returns the rows that were alike. It stands apart so that its loop has the registers to itself.
#[inline(never)]
fn keep_run<T: Clone + PartialEq + Debug>(
    values: &[T],
    kept: &mut [Option<T>],
    marks: &mut [Marks],
    number: u64,
) -> u64 {
    let mut alike = 0;
    for (row, (value, (kept, marks))) in values.iter().zip(kept.iter_mut().zip(marks)).enumerate() {
        if same(value, kept) {
            std::hint::cold_path();
            alike |= 1 << row;
        } else {
            keep(value, kept, marks, number);
        }
    }
    alike
}

#[inline(always)]
fn keep<T: Clone>(value: &T, kept: &mut Option<T>, marks: &mut Marks, number: u64) {
    match kept {
        Some(kept) => kept.clone_from(value),
        None => {
            std::hint::cold_path();
            (*kept, marks.added) = (Some(value.clone()), number);
        }
    }
    marks.changed = number;
}

#[inline(always)]
fn same<T: PartialEq + Debug>(value: &T, kept: &Option<T>) -> bool {
    match kept {
        Some(kept) => alike(value, kept),
        None => {
            std::hint::cold_path();
            false
        }
    }
}

/// A value with a NaN in it equals nothing, not even itself. Two such values are told apart by how they print.
#[inline(always)]
#[expect(clippy::eq_op, reason = "this is the test for NaN")]
pub(super) fn alike<T: PartialEq + Debug>(value: &T, kept: &T) -> bool {
    #[cold]
    #[inline(never)]
    fn print_alike(one: &dyn Debug, other: &dyn Debug) -> bool {
        let (one, other) = (format!("{one:?}"), format!("{other:?}"));
        one == other || one.len() == other.len() && sort_entries(&one) == sort_entries(&other)
    }
    value == kept || value != value && print_alike(value, kept)
}

/// Sorts the entries between each pair of braces in `Debug` text, since equal hash maps and sets print in any order.
fn sort_entries(text: &str) -> String {
    // For each open bracket: the text up to and including it, and the finished entries after it.
    let mut open: Vec<(String, Vec<String>)> = Vec::new();
    let (mut entry, mut quote, mut escaped) = (String::new(), None, false);
    for c in text.chars() {
        match (c, open.last_mut()) {
            _ if quote.is_some() => {
                quote = quote.filter(|&quote| escaped || c != quote);
                escaped = !escaped && c == '\\';
                entry.push(c);
            }
            ('{' | '[' | '(', _) => open.push((format!("{}{c}", std::mem::take(&mut entry)), Vec::new())),
            (',', Some((_, entries))) => entries.push(std::mem::take(&mut entry).trim().into()),
            ('}' | ']' | ')', Some(_)) => {
                let (before, mut entries) = open.pop().expect("a bracket is open");
                entries.push(entry.trim().into());
                if c == '}' {
                    entries.sort_unstable();
                }
                entry = format!("{before}{}{c}", entries.join(","));
            }
            _ => {
                quote = matches!(c, '"' | '\'').then_some(c);
                entry.push(c);
            }
        }
    }
    // A hand-written `Debug` may leave a bracket open. Then only the text itself can be compared.
    if open.is_empty() { entry } else { text.into() }
}
