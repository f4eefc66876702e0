//! Which of the layers of a value merge, and what their members are together.
//!
//! The type decides. A struct takes each field from the topmost layer that has it, and an enum merges only within one
//! variant. Lists, tuples and maps come whole from the top layer.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::de::Expected;
use serde_json::{Map, Value};

use super::context::{ReadContext, Site};
use super::guide::Guide;
use super::marks;
use crate::data::error::{DataError, Result};

/// A value, and the number of the layer that it is part of.
pub(super) type JsonLayer<'a> = (&'a Value, usize);

/// A deserializer of one part of a value: what each layer gives for that part.
#[derive(Clone)]
pub(crate) struct LayeredReader<'a> {
    pub(super) top: JsonLayer<'a>,
    /// Lowest first.
    pub(super) below: Vec<JsonLayer<'a>>,
    guide: Guide<'a>,
    pub(super) site: Site<'a>,
    pub(super) context: &'a ReadContext,
}

impl<'a> LayeredReader<'a> {
    pub(super) fn new(values: &[&'a Value], guide: Guide<'a>, context: &'a ReadContext) -> Self {
        let mut below: Vec<_> = values.iter().copied().zip(0..).collect();
        let top = below.pop().expect("there is at least one layer");
        Self { top, below, guide, site: Site::default(), context }
    }

    pub(super) fn only(&self, top: JsonLayer<'a>, site: Site<'a>) -> Self {
        Self { top, below: Vec::new(), guide: Guide::None, site, context: self.context }
    }

    /// The top layer and those right below it, lowest first, as far as they are objects and none has a `dacapo:keys` mark,
    /// which hides those below it.
    fn objects(&self) -> Vec<&'a Map<String, Value>> {
        let mut objects = Vec::new();
        for object in self.below.iter().chain([&self.top]).rev().map_while(|layer| layer.0.as_object()) {
            objects.push(object);
            if marks::keys(object).is_some() {
                break;
            }
        }
        objects.reverse();
        objects
    }

    /// The members of the top layer, and of those right below it that pass `merges`.
    pub(super) fn members(&self, merges: impl Fn(&Map<String, Value>) -> bool) -> Members<'a> {
        self.merge(self.objects().into_iter().rev().skip(1).take_while(|lower| merges(lower)).count())
    }

    /// The members of the top layer and of `lower` more.
    pub(super) fn merge(&self, lower: usize) -> Members<'a> {
        let (mut members, mut listed) = (BTreeMap::<&str, Self>::new(), &[][..]);
        for &(object, layer) in self.below[self.below.len() - lower..].iter().chain([&self.top]) {
            let Some(object) = object.as_object() else { continue };
            listed = marks::keys(object).map_or(listed, |keys| keys);
            for (key, value) in marks::members(object) {
                let top = (value, layer);
                members
                    .entry(key)
                    .and_modify(|member| {
                        member.below.push(std::mem::replace(&mut member.top, top));
                        member.guide = if value.is_object() { self.guide.member(key) } else { Guide::None };
                    })
                    .or_insert_with(|| self.only(top, Site { key, index: None }));
            }
        }
        let mut all = Vec::with_capacity(members.len());
        for key in listed {
            let text = marks::key_text(key);
            all.extend(members.remove(&*text).map(|member| (Some(key).filter(|&key| *key != text), member)));
        }
        all.extend(members.into_values().map(|member| (None, member)));
        Members { rest: all.into_iter(), current: None, site: self.site }
    }

    /// The members of a struct, which must all be among its fields.
    pub(super) fn fields(&self, name: &'static str, fields: &[&str], expected: &dyn Expected) -> Result<Members<'a>> {
        // Serde presents `#[serde(tag, content)]` as a struct, whose content must not cross variants.
        let tagged = fields.len() == 2 && expected.to_string().starts_with("adjacently tagged enum");
        let tag = |object: Option<&Map<String, Value>>| object?.get(fields[0]).cloned();
        let members = self.members(|lower| !tagged || tag(Some(lower)) == tag(self.top.0.as_object()));
        let mut known = Vec::new();
        for (_, member) in members.rest {
            let key = member.site.key;
            if fields.contains(&key) {
                // With the tag first, serde does not buffer the content.
                known.insert(if tagged && key == fields[0] { 0 } else { known.len() }, (None, member));
            } else if self.context.is_unknown(member.top.1, name, key) {
                return Err(DataError::unknown_key(key, fields).in_layer(member.top.1));
            }
        }
        Ok(Members { rest: known.into_iter(), ..members })
    }

    /// The members of a struct that has a flattened field. Those that are new come first, since a flattened enum
    /// takes the first variant that it finds.
    pub(super) fn flattened(&self) -> Members<'a> {
        let members = self.members(|_| true);
        let mut all = Vec::from_iter(members.rest);
        crate::base::sort_by_key(&mut all, |(_, member)| Reverse(member.below.first().unwrap_or(&member.top).1));
        Members { rest: all.into_iter(), ..members }
    }

    /// The members of an object that serde is about to buffer.
    pub(super) fn buffered(&self) -> Members<'a> {
        let objects = self.objects();
        if objects.len() == 1 {
            return self.merge(0);
        }
        self.context.note(|findings| findings.overlapped = true);
        self.merge(objects.len() - 1 - self.guide.first_to_merge(&objects))
    }
}

/// The members of an object, as the layers give them together.
pub(super) struct Members<'a> {
    /// Each with its key, if a mark says that it is not text.
    pub rest: std::vec::IntoIter<(Option<&'a Value>, LayeredReader<'a>)>,
    pub current: Option<LayeredReader<'a>>,
    pub site: Site<'a>,
}
