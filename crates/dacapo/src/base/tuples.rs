//! The sizes of tuple that bundles, queries and systems accept.

/// Calls a macro for each size from 0 to 16, with a type name and an index for each member.
macro_rules! for_tuples {
    ($each:ident) => {
        $crate::base::for_tuples!(@ $each []
            T0 0, T1 1, T2 2, T3 3, T4 4, T5 5, T6 6, T7 7, T8 8, T9 9, T10 10, T11 11, T12 12, T13 13, T14 14, T15 15,
        );
    };
    (@ $each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
    (@ $each:ident [$($done:tt)*] $name:ident $index:tt, $($rest:tt)*) => {
        $each!($($done)*);
        $crate::base::for_tuples!(@ $each [$($done)* $name $index,] $($rest)*);
    };
}

pub(crate) use for_tuples;
