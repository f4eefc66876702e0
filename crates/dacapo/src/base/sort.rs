//! One compiled sort for short or rarely sorted lists.
//!
//! The standard library compiles its sort anew for each element and comparison, which adds about half a second to a
//! release build every time.

/// A stable sort.
pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    if items.is_sorted_by_key(&key) {
        return;
    }
    let swaps = swaps(items.len(), &|one, other| key(&items[one]).cmp(&key(&items[other])));
    swaps.into_iter().enumerate().for_each(|(at, with)| items.swap(at, with));
}

/// For each place in turn, the place to swap it with.
#[inline(never)]
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> std::cmp::Ordering) -> Vec<usize> {
    let mut order = Vec::from_iter(0..len);
    order.sort_by(|&one, &other| compare(one, other));
    for at in 0..len {
        // An item from an earlier place has been swapped on from there.
        while order[at] < at {
            order[at] = order[order[at]];
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::sort_by_key;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut rng = fastrand::Rng::with_seed(0);
        for len in 0..200 {
            let mut ours = Vec::from_iter((0..len).map(|at| (rng.u8(..20), at)));
            let mut theirs = ours.clone();
            sort_by_key(&mut ours, |item| item.0);
            theirs.sort_by_key(|item| item.0);
            assert_eq!(ours, theirs);
        }
    }
}
