//! Suggestions for a name that is misspelt.

#[cfg(feature = "serde")]
use strsim::osa_distance as distance;

/// Without the dependency, only case and punctuation are forgiven.
#[cfg(not(feature = "serde"))]
fn distance(one: &str, other: &str) -> usize {
    if one == other { 0 } else { usize::MAX }
}

/// The known name that is nearest to `wrong`, if it is near enough to have been meant.
pub(crate) fn nearest<'a>(wrong: &str, known: &[&'a str]) -> Option<&'a str> {
    let plain = |name: &str| -> String {
        name.chars().filter(|c| c.is_alphanumeric()).take(64).flat_map(char::to_lowercase).collect()
    };
    let wrong = plain(wrong);
    let allowed = (wrong.chars().count() + 1) / 3;
    let distances = known.iter().map(|name| (distance(&wrong, &plain(name)), *name));
    distances.filter(|(distance, _)| *distance <= allowed).min().map(|(_, name)| name)
}
