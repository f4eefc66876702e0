//! The uses of a type that its declaration rules out. Call these in a `const` block, so that they stop the build.
//!
//! The compiler reports such a failure at a line of this library, so each message starts with the type's name.

use super::Spec;

#[allow(missing_docs)]
impl<T> Spec<T> {
    #[track_caller]
    pub const fn assert_tracked(&self) {
        let why = "is not tracked, as `Changed`, `Added` and `Removed` need: add `#[component(tracked)]` to it";
        self.require(self.traits.tracking.is_some(), why);
    }

    #[track_caller]
    pub const fn assert_tracked_resource(&self) {
        let why = "is not tracked, as `ResChanged` needs: add `#[resource(tracked)]` to it";
        self.require(self.traits.resource_tracking.is_some(), why);
    }

    #[track_caller]
    pub const fn assert_mutable(&self) {
        let why = "is a relation, is indexed or belongs to the library, so it cannot be borrowed mutably: insert a new value instead";
        self.require(!self.traits.immutable, why);
    }

    #[track_caller]
    pub const fn assert_indexed(&self) {
        self.require(self.traits.index.is_some(), "cannot be found by value: add `#[component(indexed)]` to it");
    }

    #[track_caller]
    pub const fn assert_in_tables(&self) {
        self.require(!self.traits.sparse, "is stored sparsely, so it does not lie in slices: use `for_each`");
    }

    #[track_caller]
    pub const fn assert_hookable(&self) {
        let why = "is `transient` or `derived`, so it cannot have a hook: a hook may change the state";
        self.require(self.traits.is_state(), why);
    }

    #[track_caller]
    pub const fn assert_observable(&self, on_removal: bool) {
        let why = "is `transient` or `derived`, so it cannot be observed: an observer may change the state";
        self.require(self.traits.is_state(), why);
        let why = "goes with its last edge, so its removal cannot be observed beforehand: use `on_remove`";
        self.require(!on_removal || self.traits.edges.is_none(), why);
    }

    #[track_caller]
    pub const fn assert_may_require_state(&self) {
        self.require(
            self.traits.is_state(),
            "is `transient` or `derived`, so it cannot require a component that is state",
        );
    }

    #[track_caller]
    pub const fn assert_not_state(&self) {
        let why =
            "is state, so neither a view nor `rebuild` may insert or remove it: declare it `transient` or `derived`";
        self.require(!self.traits.is_state(), why);
    }

    /// A constant panic can print only one string, so the message is put together in a buffer.
    #[track_caller]
    const fn require(&self, holds: bool, why: &'static str) {
        if holds {
            return;
        }
        let name = if self.name.len() < 256 { self.name } else { "T" };
        let (parts, mut buffer) = (["`", name, "` ", why], [0; 512]);
        let (mut len, mut next) = (0, 0);
        while next < parts.len() {
            let part = parts[next].as_bytes();
            buffer.split_at_mut(len).1.split_at_mut(part.len()).0.copy_from_slice(part);
            (len, next) = (len + part.len(), next + 1);
        }
        let Ok(message) = str::from_utf8(buffer.split_at(len).0) else { unreachable!() };
        panic!("{}", message);
    }
}
