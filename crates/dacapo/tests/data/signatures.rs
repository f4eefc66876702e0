//! The stricter hash, which sees what `fingerprint` does not.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU8;

use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

/// Both hashes of a registry that has one component, `T`, which may use the other items.
macro_rules! hashes {
    ($(#[component($flag:ident)])? $kind:ident T $body:tt $(; $($other:item)*)?) => {{
        hashes!(@ $(#[component($flag)])? $kind $body);
        $($(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $other)*)?
        let mut registry = Registry::new();
        registry.component::<T>("t");
        (registry.fingerprint(), registry.strict_fingerprint())
    }};
    (@ $(#[$flag:meta])? $kind:ident $body:tt) => {
        #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
        $(#[$flag])?
        $kind T $body
    };
}

#[test]
fn any_change_of_shape_or_storage_changes_the_strict_fingerprint_alone() {
    let all = [
        hashes!(
            struct T {
                x: f32,
                y: f32,
            }
        ),
        hashes!(
            struct T {
                y: f32,
                x: f32,
            }
        ),
        hashes!(
            struct T {
                x: f32,
                y: f64,
            }
        ),
        hashes!(
            struct T {
                x: f32,
                z: f32,
            }
        ),
        hashes!(
            #[component(sparse)]
            struct T {
                x: f32,
                y: f32,
            }
        ),
        hashes!(
            enum T {
                A,
                B,
            }
        ),
        hashes!(
            enum T {
                B,
                A,
            }
        ),
        hashes!(
            enum T {
                A,
                B(u8),
            }
        ),
        hashes!(
            enum T {
                A(u8, u8),
                B(u8, u8),
            }
        ),
        hashes!(
            enum T {
                A(u8, u8),
                B(u8, i8),
            }
        ),
        hashes!(
            enum T {
                A { x: u8 },
                B { x: u8 },
            }
        ),
        hashes!(
            enum T {
                A { x: u8 },
                B { x: i8 },
            }
        ),
        hashes!(struct T { it: Vec<Option<U>> }; struct U { a: u8, b: u8 }),
        hashes!(struct T { it: Vec<Option<U>> }; struct U { b: u8, a: u8 }),
        hashes!(struct T { it: BTreeMap<Entity, U> }; struct U { a: u8, b: u8 }),
        hashes!(struct T { it: BTreeMap<Entity, U> }; struct U { b: u8, a: u8 }),
        hashes!(struct T { it: (Entity, NonZeroU8, U, [u8; 2]) }; struct U { a: String }),
        hashes!(struct T { it: (Entity, NonZeroU8, U, [u8; 3]) }; struct U { a: String }),
        hashes!(struct T { a: U<u8>, b: U<u8> }; struct U<V> { v: V }),
        hashes!(struct T { a: U<u8>, b: U<i8> }; struct U<V> { v: V }),
        hashes!(struct T { any: U, after: u8 }; #[serde(untagged)] enum U { A(u8), B(String) }),
        hashes!(struct T { any: U, after: i8 }; #[serde(untagged)] enum U { A(u8), B(String) }),
        hashes!(
            enum T {
                Pair(Box<T>, Box<T>),
                Many(Vec<T>),
                Leaf(u8),
            }
        ),
        hashes!(
            enum T {
                Pair(Box<T>, Box<T>),
                Many(Vec<T>),
                Leaf(u16),
            }
        ),
        hashes!(struct T { it: U }; #[serde(transparent)] struct U(Vec<(U, U)>);),
    ];
    assert_eq!(all.iter().map(|it| it.0).collect::<BTreeSet<_>>().len(), 1);
    assert_eq!(all.iter().map(|it| it.1).collect::<BTreeSet<_>>().len(), all.len(), "{all:x?}");
    assert_ne!(
        hashes!(
            #[component(tracked)]
            struct T {
                x: f32,
                y: f32,
            }
        )
        .1,
        all[0].1
    );
}

#[test]
fn rusts_names_and_newtypes_change_nothing() {
    let plain = hashes!(struct T { a: U, b: U }; struct U { x: u8 });
    assert_eq!(plain, hashes!(struct T { a: V, b: W }; struct V { x: u8 } struct W { x: X } struct X(u8);));
}
