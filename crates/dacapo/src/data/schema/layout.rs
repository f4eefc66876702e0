//! Laying a schema's type out in memory.
//!
//! A struct, a tuple and an array are records. An enum is the `u32` index of its variant, a list is a [`RecordList`], and
//! an option is a record of a `bool` and a value, which is blank while there is none.

use super::Type;
use super::scalar::{Scalar, ScalarType, with_scalar};
use super::structure::{Container, Part, Structure};
use crate::erased::{AnyValue, RecordList, Ref, RefMut, VTable};

const OWN_TYPE: &str = "a container is given only its own type";

/// A type's vtable and structure, which live as long as the process.
#[derive(Clone, Copy)]
struct LaidOut {
    vtable: &'static VTable,
    structure: &'static Structure,
}

/// Lays out a type that has been checked. It is put inside a record, which makes even a number a type of its own.
pub(super) fn lay_out_root(of: &Type) -> Part {
    record(&[lay_out(of)]).1[0]
}

fn lay_out(of: &Type) -> LaidOut {
    let (vtable, structure) = match of {
        Type::Unit => (const { &VTable::plain::<()>() }, Structure::Unit),
        Type::Enum(variants) => {
            let index = |place: Ref<'_>| *place.downcast_ref::<u32>().expect(OWN_TYPE) as usize;
            let select = |place: RefMut<'_>, at: usize| *place.downcast_mut::<u32>().expect(OWN_TYPE) = at as u32;
            (u32::VTABLE, Structure::Enum { variants: leak_names(variants.iter()), index, select })
        }
        Type::Option(item) => {
            let item = lay_out(item);
            (leak(optional(item.vtable)), Structure::Option(Box::new(Optional(item))))
        }
        Type::List(item) => (LIST, Structure::List(Box::new(Listed(lay_out(item))))),
        Type::Newtype(inner) => {
            let (vtable, parts) = record(&[lay_out(inner)]);
            (vtable, Structure::Newtype(parts[0]))
        }
        Type::Array(item, length) => tuple(&vec![lay_out(item); *length]),
        Type::Tuple(parts) => tuple(&Vec::from_iter(parts.iter().map(lay_out))),
        Type::Struct(fields) => {
            let (vtable, parts) = record(&Vec::from_iter(fields.iter().map(|field| lay_out(&field.1))));
            (vtable, Structure::Struct(leak_names(fields.iter().map(|field| &field.0)), parts))
        }
        _ => {
            let scalar = of.as_scalar().expect("no other type is left");
            (with_scalar!(scalar, T => T::VTABLE), Structure::Scalar(scalar))
        }
    };
    LaidOut { vtable, structure: leak(structure) }
}

fn record(members: &[LaidOut]) -> (&'static VTable, Vec<Part>) {
    let vtable = leak(VTable::record(&Vec::from_iter(members.iter().map(|member| member.vtable))));
    let part = |(at, member): (usize, &LaidOut)| Part { projection: vtable.member(at), structure: member.structure };
    (vtable, members.iter().enumerate().map(part).collect())
}

fn tuple(members: &[LaidOut]) -> (&'static VTable, Structure) {
    let (vtable, parts) = record(members);
    (vtable, Structure::Tuple(parts))
}

pub(super) fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn leak_names<'a>(names: impl Iterator<Item = &'a String>) -> &'static [&'static str] {
    names.map(|name| &*name.clone().leak()).collect::<Vec<_>>().leak()
}

/// The vtable of an option that holds `item`.
pub(super) fn optional(item: &'static VTable) -> VTable {
    VTable::record(&[bool::VTABLE, item])
}

/// The value in an [`optional`].
pub(crate) fn inside(option: Ref<'_>) -> Option<Ref<'_>> {
    option.member(0).downcast_ref::<bool>().expect(OWN_TYPE).then(|| option.member(1))
}

/// Counts an [`optional`] as holding a value, and returns that.
pub(crate) fn occupy(mut option: RefMut<'_>) -> RefMut<'_> {
    *option.reborrow().member(0).downcast_mut().expect(OWN_TYPE) = true;
    option.member(1)
}

struct Optional(LaidOut);

impl Container for Optional {
    fn item(&self) -> &'static Structure {
        self.0.structure
    }

    fn len(&self, option: Ref<'_>) -> usize {
        inside(option).is_some().into()
    }

    fn get<'a>(&self, option: Ref<'a>, _: usize) -> Ref<'a> {
        option.member(1)
    }

    fn clear(&self, option: RefMut<'_>) {
        let mut blank = AnyValue::blank(option.as_ref().vtable());
        option.swap(blank.get_mut());
    }

    fn can_grow(&self) -> bool {
        true
    }

    fn push_blank<'a>(&self, option: RefMut<'a>) -> RefMut<'a> {
        occupy(option)
    }
}

const LIST: &VTable = &{
    let mut vtable = VTable::defaulted::<RecordList>();
    vtable.measure = Some(|list, _| list.downcast_ref().map_or(0, RecordList::heap_size));
    vtable
};

struct Listed(LaidOut);

impl Container for Listed {
    fn item(&self) -> &'static Structure {
        self.0.structure
    }

    fn len(&self, list: Ref<'_>) -> usize {
        list.downcast_ref::<RecordList>().expect(OWN_TYPE).len()
    }

    fn get<'a>(&self, list: Ref<'a>, at: usize) -> Ref<'a> {
        list.downcast_ref::<RecordList>().expect(OWN_TYPE).get(at)
    }

    fn clear(&self, list: RefMut<'_>) {
        *list.downcast_mut().expect(OWN_TYPE) = RecordList::default();
    }

    fn can_grow(&self) -> bool {
        true
    }

    fn push_blank<'a>(&self, list: RefMut<'a>) -> RefMut<'a> {
        list.downcast_mut::<RecordList>().expect(OWN_TYPE).push_blank(self.0.vtable)
    }
}
