//! What makes [`Random`] a resource, a generator for each entity, and a source for `rand`.

use super::{Resource, Spec};
use crate::base::{Entity, Random};

impl Resource for Random {
    const SPEC: Spec<Self> = Spec::state();
}

impl Random {
    /// A generator of its own for one entity in one tick. It takes `&self`, so it works inside `par_for_each`.
    ///
    /// Its numbers follow from the seed and the arguments alone: not from what has been drawn, the order of visits or
    /// the number of threads. Give each use its own `purpose`, or two systems will roll the same numbers. To keep a roll
    /// for 40 ticks, pass `tick / 40`.
    #[inline]
    #[must_use]
    pub fn for_entity(&self, entity: Entity, tick: u64, purpose: &str) -> Self {
        self.derive(entity.to_bits(), tick, purpose)
    }
}

#[cfg(feature = "rand_core")]
impl rand_core::TryRng for Random {
    type Error = rand_core::Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
        Ok((self.bits() >> 32) as u32)
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
        Ok(self.bits())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.chunks_mut(8).for_each(|chunk| chunk.copy_from_slice(&self.bits().to_le_bytes()[..chunk.len()]));
        Ok(())
    }
}

#[cfg(feature = "rand_core")]
impl rand_core::SeedableRng for Random {
    type Seed = [u8; 8];

    fn from_seed(seed: [u8; 8]) -> Self {
        Self::new(u64::from_le_bytes(seed))
    }

    fn seed_from_u64(seed: u64) -> Self {
        Self::new(seed)
    }
}
