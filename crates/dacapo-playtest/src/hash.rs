//! Hashes that depend on no random key, so that a search repeats.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hash, Hasher};

/// A map whose keys are hashes already. Nothing may depend on its order.
pub(crate) type IdMap<T> = HashMap<u64, T, BuildHasherDefault<Mixer>>;
pub(crate) type IdSet = HashSet<u64, BuildHasherDefault<Mixer>>;

/// Two numbers as one, through SplitMix64's finalizer.
#[inline]
pub(crate) fn mix(one: u64, other: u64) -> u64 {
    let bits = one.wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(other).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

pub(crate) fn hash_bytes(bytes: &[u8]) -> u64 {
    dacapo::__private::hash_bytes(0, bytes)
}

pub(crate) fn hash_of(value: &impl Hash) -> u64 {
    let mut mixer = Mixer::default();
    value.hash(&mut mixer);
    mixer.finish()
}

/// A [`Hasher`] on [`mix`].
#[derive(Default)]
pub(crate) struct Mixer(u64);

impl Hasher for Mixer {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.write_u64(hash_bytes(bytes));
    }

    #[inline]
    fn write_u64(&mut self, number: u64) {
        self.0 = mix(self.0, number);
    }
}
