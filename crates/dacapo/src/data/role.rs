//! What a type is registered as.

/// What a type is registered as. Each role has names of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) enum Role {
    Component,
    Resource,
    Event,
}

impl Role {
    pub(crate) fn noun(self) -> &'static str {
        ["component", "resource", "event"][self as usize]
    }

    pub(crate) fn article(self) -> &'static str {
        if self == Self::Event { "an" } else { "a" }
    }
}
