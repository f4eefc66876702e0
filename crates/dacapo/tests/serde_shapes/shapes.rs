//! One Rust type that stands for thousands: two levels of wrappers around a leaf.
//!
//! Every wrapper and leaf has serde's own derive. The enums that choose among them add nothing to what is written, and
//! read the choice from the thread. So the compiler's work follows the number of parts, and not of their combinations.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::marker::PhantomData;

use dacapo::Entity;
use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub type Shape = Wrapper<Wrapper<Leaf, 1>, 0>;

thread_local! {
    /// The outer wrapper, the inner one and the leaf that `Shape` stands for.
    pub static CHOICE: Cell<[&'static str; 3]> = const { Cell::new([""; 3]) };
    /// Two living entities.
    pub static ENTITIES: Cell<[Entity; 2]> = const { Cell::new([Entity::PLACEHOLDER; 2]) };
}

pub trait Sample: Clone {
    /// One of two values that differ.
    fn sample(second: bool) -> Self;
}

macro_rules! choice {
    ($name:ident<$($T:ident, $LEVEL:ident)?> in $list:ident at $level:expr, |$second:ident| {
        $($variant:ident($type:ty) = $sample:expr,)*
    }) => {
        pub const $list: &[&str] = &[$(stringify!($variant)),*];

        #[derive(Clone, Debug)]
        pub enum $name<$($T, const $LEVEL: usize)?> {
            $($variant($type),)*
        }

        impl<$($T: Sample, const $LEVEL: usize)?> Sample for $name<$($T, $LEVEL)?> {
            fn sample($second: bool) -> Self {
                match CHOICE.get()[$level] {
                    $(stringify!($variant) => Self::$variant($sample),)*
                    other => unreachable!("{other}"),
                }
            }
        }

        impl<$($T: Serialize, const $LEVEL: usize)?> Serialize for $name<$($T, $LEVEL)?> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match self {
                    $(Self::$variant(value) => value.serialize(serializer),)*
                }
            }
        }

        impl<'de, $($T: Deserialize<'de>, const $LEVEL: usize)?> Deserialize<'de> for $name<$($T, $LEVEL)?> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match CHOICE.get()[$level] {
                    $(stringify!($variant) => Deserialize::deserialize(deserializer).map(Self::$variant),)*
                    other => unreachable!("{other}"),
                }
            }
        }
    };
}

macro_rules! derived {
    ($($item:item)*) => {$(#[derive(Clone, Debug, Serialize, Deserialize)] $item)*};
}

derived! {
    pub struct Plain<T> { zed: u8, inner: T }
    pub struct Newtype<T>(T);
    pub struct Flat<T> { own: u8, #[serde(flatten)] rest: Plain<T> }
    #[serde(tag = "type")]
    pub struct Labelled<T> { inner: T }
    pub struct Unread<T> { #[serde(skip_deserializing)] _cache: u8, inner: T }
    #[serde(rename_all = "UPPERCASE", deny_unknown_fields)]
    pub struct Renamed<T> { #[serde(alias = "old")] inner: T }
    pub enum External<T> { One(T), Two { inner: T } }
    #[serde(tag = "kind")]
    pub enum Internal<T> { One { inner: T }, Two(Plain<T>) }
    #[serde(tag = "t", content = "c")]
    pub enum Adjacent<T> { One(T), Two { inner: T } }
    #[serde(untagged)]
    pub enum Untagged<T> { One { one: T, list: Vec<u8> }, Two { two: T } }

    pub struct Marker;
    pub enum Side { Left, Right }
    pub struct Skipped { #[serde(default, skip_serializing_if = "Option::is_none")] ammo: Option<u8> }
    pub struct Required { #[serde(skip_serializing_if = "String::is_empty")] text: String }
    #[serde(untagged)]
    pub enum Figure { Circle { radius: u8 }, Square { side: u8 } }
    #[serde(untagged)]
    pub enum Amount { Number(f32), Text(String) }
    #[serde(untagged)]
    pub enum Width { Narrow(u8), Wide(u16) }
    #[serde(untagged)]
    pub enum Target { Named(String), Known(Entity) }
}

/// Prints in order.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hashed(HashMap<u8, u8>);

impl fmt::Debug for Hashed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        BTreeMap::from_iter(&self.0).fmt(f)
    }
}

fn pick<T>(second: bool, one: T, other: T) -> T {
    if second { other } else { one }
}

fn entity(second: bool) -> Entity {
    ENTITIES.get()[usize::from(second)]
}

choice!(Wrapper<T, LEVEL> in WRAPPERS at LEVEL, |b| {
    Plain(Plain<T>) = Plain { zed: 1, inner: T::sample(b) },
    Newtype(Newtype<T>) = Newtype(T::sample(b)),
    Optional(Option<T>) = Some(T::sample(b)),
    List(Vec<T>) = vec![T::sample(b), T::sample(!b)],
    Keyed(IndexMap<i8, T>) = [(9, T::sample(b)), (-1, T::sample(!b))].into(),
    Flat(Flat<T>) = Flat { own: 2, rest: Plain { zed: 3, inner: T::sample(b) } },
    Labelled(Labelled<T>) = Labelled { inner: T::sample(b) },
    Unread(Unread<T>) = Unread { _cache: 0, inner: T::sample(b) },
    Renamed(Renamed<T>) = Renamed { inner: T::sample(b) },
    External(External<T>) = pick(b, External::One(T::sample(b)), External::Two { inner: T::sample(b) }),
    Internal(Internal<T>) = Internal::One { inner: T::sample(b) },
    Variants(Internal<T>) =
        pick(b, Internal::One { inner: T::sample(b) }, Internal::Two(Plain { zed: 4, inner: T::sample(b) })),
    Adjacent(Adjacent<T>) = pick(b, Adjacent::One(T::sample(b)), Adjacent::Two { inner: T::sample(b) }),
    Untagged(Untagged<T>) = Untagged::One { one: T::sample(b), list: Vec::new() },
});

choice!(Leaf<> in LEAVES at 2, |b| {
    Integer(i64) = pick(b, i64::MIN, 7),
    Huge(u128) = pick(b, u128::MAX, 7),
    Float(f32) = pick(b, f32::INFINITY, 0.1),
    Text(String) = pick(b, "NaN", "7").into(),
    Units((PhantomData<u8>, Marker, Vec<u8>, (), bool)) = (PhantomData, Marker, Vec::new(), (), b),
    Side(Side) = pick(b, Side::Left, Side::Right),
    Twice(Option<Option<u8>>) = pick(b, Some(None), Some(Some(1))),
    Entity(BTreeMap<Entity, Entity>) = [(entity(b), entity(!b))].into(),
    Ordered(IndexMap<String, u8>) = [b, !b].map(|b| (pick(b, "zed", "amy").into(), 1)).into(),
    Pairs(BTreeMap<(u8, bool), char>) = [((10, b), 'é'), ((2, b), '1')].into(),
    Hashed(Hashed) = Hashed((0..6).map(|key| (key, b.into())).collect()),
    Skipped(Skipped) = Skipped { ammo: pick(b, None, Some(6)) },
    Required(Required) = Required { text: pick(b, "", "given").into() },
    Figure(Figure) = pick(b, Figure::Circle { radius: 1 }, Figure::Square { side: 1 }),
    Amount(Amount) = pick(b, Amount::Number(f32::INFINITY), Amount::Text("Infinity".into())),
    Width(Width) = pick(b, Width::Narrow(1), Width::Wide(1)),
    Target(Target) = pick(b, Target::Named("orc".into()), Target::Known(entity(b))),
});
