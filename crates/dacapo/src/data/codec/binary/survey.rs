//! Which values must be read back before they are saved.
//!
//! Reading all of them back would double the cost of a save. But whether a derived type loads depends only on the
//! *choices* in a value: its variants, and which options, lists and fields hold something. So a survey lists the choices
//! that are not yet proven to load, and for a struct of numbers compiles to two comparisons. Nothing is ever proven of a
//! part that serde buffers or that is converted as it is read, since there the contents matter too.

use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::ser::{self, Serialize};

use crate::data::error::{DataError, Result};
use crate::data::limits::VALUE_DEPTH;

/// A hash of the choices and the fields that lead to a part of a value.
type Route = u64;

const ROOT: Route = 0x243f_6a88_85a3_08d3;
/// Stands for any struct with a flattened field, which does not say what it skips.
const FLATTENED: Route = 0x1319_8a2e_0370_7344;

/// A step of a [`Route`].
#[derive(Clone, Copy)]
enum RouteStep {
    Field = 1,
    Skipped,
    Some,
    Variant,
    Length,
    Item,
}

#[inline(always)]
fn then(path: Route, step: RouteStep, number: u32) -> Route {
    (path ^ ((step as u64) << 32 | u64::from(number))).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

/// A set of hashes that only grows, and takes no more when it is full.
struct HashSlots<const N: usize>([AtomicU64; N]);

impl<const N: usize> HashSlots<N> {
    const fn new() -> Self {
        Self([const { AtomicU64::new(0) }; N])
    }

    fn places(&self, hash: u64) -> impl Iterator<Item = &AtomicU64> {
        (0..8).map(move |probe| &self.0[(hash as usize % N + probe) % N])
    }

    fn contains(&self, hash: u64) -> bool {
        self.places(hash).any(|place| place.load(Relaxed) == hash)
    }

    /// Returns whether there was room.
    fn insert(&self, hash: u64) -> bool {
        self.places(hash)
            .any(|place| place.compare_exchange(0, hash, Relaxed, Relaxed).err().is_none_or(|it| it == hash))
    }
}

const CHOICES: usize = 512;

/// The choices of one type that are known to load. A cache, never state.
pub(crate) struct Proven {
    choices: HashSlots<CHOICES>,
    /// The sets of choices that could not be proven, so that the attempt is not repeated.
    failures: HashSlots<64>,
}

static NOTHING: Proven = Proven { choices: HashSlots::new(), failures: HashSlots::new() };

impl Default for Proven {
    fn default() -> Self {
        Self { choices: HashSlots::new(), failures: HashSlots::new() }
    }
}

/// The choices in some values that are not yet proven.
pub(crate) struct Survey<'a> {
    proven: &'a Proven,
    unproven: Option<Vec<Route>>,
}

impl<'a> Survey<'a> {
    pub fn new(proven: &'a Proven) -> Self {
        Self { proven, unproven: Some(Vec::new()) }
    }

    /// A survey that notes no choices, and only refuses what no type could load.
    pub fn discarded() -> Self {
        Self { proven: &NOTHING, unproven: None }
    }

    /// Refuses a value that is nested too deeply, or holds a `Some` that would be read as `None`.
    #[inline]
    pub(super) fn add<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.serialize(SurveyWalk { survey: self, path: ROOT, depth: 0, parts: 0 }.noted()).map(drop)
    }

    #[inline(always)]
    fn note(&mut self, choice: Route) {
        if self.proven.choices.0[choice as usize % CHOICES].load(Relaxed) != choice {
            self.look_further(choice);
        }
    }

    #[cold]
    #[inline(never)]
    fn look_further(&mut self, choice: Route) {
        if let Some(unproven) = &mut self.unproven
            && !unproven.iter().rev().take(16).any(|&known| known == choice)
            && !self.proven.choices.contains(choice)
        {
            unproven.push(choice);
        }
    }

    pub fn is_proven(&self) -> bool {
        self.unproven.as_ref().is_some_and(Vec::is_empty)
    }

    /// Takes the choices of one value that has loaded as proven, if `choices_decide` says that nothing else matters.
    pub fn prove_if(self, choices_decide: &dyn Fn() -> bool) {
        let (Proven { choices, failures }, unproven) = (self.proven, self.unproven.unwrap_or_default());
        let set = unproven.iter().fold(ROOT, |set, choice| then(set ^ choice, RouteStep::Item, 0));
        let can_note_failure = failures.places(set).any(|place| place.load(Relaxed) == 0);
        if can_note_failure && !failures.contains(set) && !unproven.contains(&FLATTENED) {
            let proven = choices_decide() && unproven.iter().all(|&choice| choices.insert(choice));
            if !proven {
                failures.insert(set);
            }
        }
    }
}

/// A serializer that writes nothing, and notes the choices in one part of a value.
struct SurveyWalk<'s, 'a> {
    survey: &'s mut Survey<'a>,
    path: Route,
    depth: usize,
    /// How many fields have gone by. In a list or a map, whether any item has.
    parts: u32,
}

/// What the part around a value needs to know of it.
#[derive(Clone, Copy)]
enum SeenPart {
    /// JSON and MessagePack write it as they write `None`.
    Null,
    UnitVariant(u32),
    Other,
}

impl SurveyWalk<'_, '_> {
    #[inline(always)]
    fn noted(self) -> Self {
        self.survey.note(self.path);
        self
    }

    #[inline(always)]
    fn choose(self, step: RouteStep, number: u32) -> Self {
        Self { path: then(self.path, step, number), ..self }.noted()
    }

    #[inline(always)]
    fn deeper(self) -> Result<Self> {
        if self.depth == VALUE_DEPTH {
            Err(DataError::too_deep(VALUE_DEPTH))
        } else {
            Ok(Self { depth: self.depth + 1, ..self })
        }
    }

    #[inline(always)]
    fn part<T: Serialize + ?Sized>(&mut self, path: Route, value: &T) -> Result<SeenPart> {
        value.serialize(SurveyWalk { survey: self.survey, path, depth: self.depth, parts: 0 })
    }

    #[inline(always)]
    fn field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.parts += 1;
        self.part(then(self.path, RouteStep::Field, self.parts), value).map(drop)
    }

    #[inline(always)]
    fn named_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.parts += 1;
        // This may be the tag of an adjacently tagged enum, on which the next field's type depends.
        if let (SeenPart::UnitVariant(index), 1) =
            (self.part(then(self.path, RouteStep::Field, self.parts), value)?, self.parts)
        {
            self.path = then(self.path, RouteStep::Variant, index);
        }
        Ok(())
    }

    #[inline(always)]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let path = then(self.path, RouteStep::Item, 0);
        if std::mem::replace(&mut self.parts, 1) == 0 {
            self.survey.note(path);
        }
        self.part(path, value).map(drop)
    }
}

/// `method(arguments) -> result = body;`, with `this` for `self`.
macro_rules! methods {
    ($this:ident; $($method:ident $(<$T:ident>)? ($($name:tt: $type:ty),*) -> $ok:ty = $body:expr;)*) => {$(
        #[inline]
        fn $method<$($T: Serialize + ?Sized)?>(self, $($name: $type),*) -> Result<$ok> {
            let $this = self;
            $body
        }
    )*};
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {$(
        #[inline]
        fn $method(self, _: $type) -> Result<SeenPart> {
            Ok(SeenPart::Other)
        }
    )*};
}

impl ser::Serializer for SurveyWalk<'_, '_> {
    type Ok = SeenPart;
    type Error = DataError;
    type SerializeSeq = Self;
    type SerializeMap = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    scalars! {
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128,
        serialize_f32: f32, serialize_f64: f64, serialize_bool: bool, serialize_char: char, serialize_str: &str,
        serialize_bytes: &[u8]
    }

    #[inline]
    fn collect_str<T: Display + ?Sized>(self, _: &T) -> Result<SeenPart> {
        Ok(SeenPart::Other)
    }

    #[inline]
    fn serialize_unit(self) -> Result<SeenPart> {
        Ok(SeenPart::Null)
    }

    methods! {
        this;
        serialize_none() -> SeenPart = this.serialize_unit();
        serialize_some<T>(value: &T) -> SeenPart = match value.serialize(this.choose(RouteStep::Some, 0))? {
            SeenPart::Null => Err(DataError::ambiguous_option()),
            _ => Ok(SeenPart::Other),
        };
        serialize_unit_struct(_: &str) -> SeenPart = this.deeper().map(|_| SeenPart::Other);
        serialize_unit_variant(_: &str, index: u32, _: &str) -> SeenPart = {
            this.choose(RouteStep::Variant, index);
            Ok(SeenPart::UnitVariant(index))
        };
        serialize_newtype_struct<T>(_: &str, value: &T) -> SeenPart = value.serialize(this);
        serialize_newtype_variant<T>(_: &str, index: u32, _: &str, value: &T) -> SeenPart =
            value.serialize(this.choose(RouteStep::Variant, index).deeper()?).map(|_| SeenPart::Other);
        serialize_seq(_: Option<usize>) -> Self = this.deeper();
        serialize_map(len: Option<usize>) -> Self = {
            if len.is_none() {
                this.survey.note(FLATTENED);
            }
            this.deeper()
        };
        serialize_tuple(_: usize) -> Self = this.deeper();
        // The length tells a value that has all of its fields from one that skips some.
        serialize_struct(_: &str, len: usize) -> Self = this.choose(RouteStep::Length, len as u32).deeper();
        serialize_tuple_struct(_: &str, len: usize) -> Self = this.choose(RouteStep::Length, len as u32).deeper();
        serialize_tuple_variant(_: &str, index: u32, _: &str, len: usize) -> Self =
            this.choose(RouteStep::Variant, index).choose(RouteStep::Length, len as u32).deeper()?.deeper();
        serialize_struct_variant(_: &str, index: u32, _: &str, len: usize) -> Self =
            this.choose(RouteStep::Variant, index).choose(RouteStep::Length, len as u32).deeper()?.deeper();
    }
}

macro_rules! compounds {
    ($($trait:ident::$method:ident($($key:ty)?) => $part:ident,)*) => {$(
        impl ser::$trait for SurveyWalk<'_, '_> {
            type Ok = SeenPart;
            type Error = DataError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Result<()> {
                self.$part(value)
            }

            $(
                #[inline]
                fn skip_field(&mut self, _: $key) -> Result<()> {
                    self.parts += 1;
                    self.path = then(self.path, RouteStep::Skipped, self.parts);
                    self.survey.note(self.path);
                    Ok(())
                }
            )?

            #[inline]
            fn end(self) -> Result<SeenPart> {
                Ok(SeenPart::Other)
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() => item,
    SerializeTuple::serialize_element() => field,
    SerializeTupleStruct::serialize_field() => field,
    SerializeTupleVariant::serialize_field() => field,
    SerializeStruct::serialize_field(&'static str) => named_field,
    SerializeStructVariant::serialize_field(&'static str) => named_field,
}

impl ser::SerializeMap for SurveyWalk<'_, '_> {
    type Ok = SeenPart;
    type Error = DataError;

    #[inline]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.item(key)
    }

    #[inline]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.part(then(self.path, RouteStep::Item, 1), value).map(drop)
    }

    #[inline]
    fn end(self) -> Result<SeenPart> {
        Ok(SeenPart::Other)
    }
}
