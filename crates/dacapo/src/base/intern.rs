//! Process-wide facts about types, found in a few instructions and without a lock.
//!
//! The numbers given out here depend on which type was seen first. They index caches, and must never
//! order anything that a program can observe.

use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

const BUCKETS: usize = 1024;

/// A map from types to values that are made once and live for ever.
pub(crate) struct Interner<V: 'static> {
    buckets: [OnceLock<&'static Interned<V>>; BUCKETS],
    count: AtomicU32,
}

struct Interned<V: 'static> {
    key: TypeId,
    value: V,
    next: OnceLock<&'static Interned<V>>,
}

impl<V> Interner<V> {
    pub const fn new() -> Self {
        Self { buckets: [const { OnceLock::new() }; BUCKETS], count: AtomicU32::new(0) }
    }

    /// The value for `Key`. The first call makes it, from a small number that no other value has.
    #[inline(always)]
    pub fn get<Key: 'static>(&self, make: fn(u32) -> V) -> &'static V {
        let key = TypeId::of::<Key>();
        let mut hasher = Passthrough(0);
        key.hash(&mut hasher);
        let bucket = &self.buckets[hasher.0 as usize % BUCKETS];
        match bucket.get() {
            Some(entry) if entry.key == key => &entry.value,
            _ => self.search(bucket, const { &TypeId::of::<Key>() }, make),
        }
    }

    #[cold]
    #[inline(never)]
    fn search(&self, mut link: &OnceLock<&'static Interned<V>>, key: &TypeId, make: fn(u32) -> V) -> &'static V {
        let mut made = None;
        loop {
            match link.get() {
                Some(entry) if entry.key == *key => return &entry.value,
                Some(entry) => link = &entry.next,
                None => {
                    // Made outside the lock, because `make` may intern other types.
                    let value = made.take().unwrap_or_else(|| make(self.count.fetch_add(1, Ordering::Relaxed)));
                    let mut entry = Some(Interned { key: *key, value, next: OnceLock::new() });
                    link.get_or_init(|| Box::leak(Box::new(entry.take().expect("initialised once"))));
                    made = entry.map(|lost_the_race| lost_the_race.value);
                }
            }
        }
    }
}

/// A `TypeId` is a hash already. Passing it through lets the compiler work out the bucket.
struct Passthrough(u64);

impl Hasher for Passthrough {
    #[inline(always)]
    fn write_u64(&mut self, value: u64) {
        self.0 ^= value;
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(7) ^ u64::from(byte));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// A type's name without its module paths: `Track<Left>`.
pub(crate) fn short_name(full: &str) -> String {
    let mut short = String::new();
    let mut segment = 0;
    let mut rest = full;
    while let Some(next) = rest.chars().next() {
        if let Some(after) = rest.strip_prefix("::") {
            if after.starts_with('{') || short.ends_with('>') {
                short.push_str("::");
            } else {
                short.truncate(segment);
            }
            rest = after;
            continue;
        }
        short.push(next);
        if "<>()[],;&* ".contains(next) {
            segment = short.len();
        }
        rest = &rest[next.len_utf8()..];
    }
    short
}

#[cfg(test)]
mod tests {
    use super::short_name;

    #[test]
    fn short_names_lose_their_paths_at_every_depth() {
        assert_eq!(short_name("game::Track<game::side::Left>"), "Track<Left>");
        assert_eq!(short_name("(a::B, &mut [c::D; 3])"), "(B, &mut [D; 3])");
        assert_eq!(short_name("game::main::{{closure}}"), "main::{{closure}}");
    }
}
