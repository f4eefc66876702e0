//! Reading a value back as it is written, so that nothing is written which would not load or would load as another.
//!
//! Types need not be `PartialEq`, and some change their numbers on loading by design. So what is compared is a value's
//! [shape](Tree::shape), which shows the wrong variant of an untagged enum and a skipped field that comes back filled.

use std::collections::BTreeSet;

use serde_json::Value;

use super::entry::Entry;
use crate::data::codec::binary::{Survey, transcode};
use crate::data::codec::entity::with_entity_names;
use crate::data::codec::json::{Marking, SerdeTree, audit, ignores};
use crate::data::error::{DataError, PathStep, Result};
use crate::erased::{AnyValue, Ref};

impl Entry {
    /// Refuses a value that a save or a delta would not give back. If its variants and options alone decide that, they
    /// are noted as proven, and later values with the same ones skip this check.
    pub fn check_saved(&self, value: Ref<'_>, survey: Survey<'_>) -> Result<()> {
        with_entity_names(None, || {
            let mut bytes = Vec::new();
            self.codec.encode(value, &mut bytes, &mut Survey::discarded())?;
            let quick = self.codec.decode_front(&mut &*bytes);
            if !quick.as_ref().is_some_and(|(copy, _)| self.alike(value, copy.get(), &mut Default::default())) {
                let copy = self.decode_one(&mut &*bytes, self.version()).map_err(DataError::unloadable)?;
                if let (Ok(tree), Ok(copy)) = (self.to_tree(value), self.to_tree(copy.get())) {
                    self.check_copy(&tree, &copy)?;
                }
            }
            if quick.is_none_or(|(_, buffered)| !buffered) {
                survey.prove_if(&|| {
                    let findings = |json| self.filling(true, |filler| audit(self.codec, &json, filler));
                    transcode(&mut &*bytes).ok().and_then(findings).is_some_and(|it| !it.buffered && !it.converted)
                });
            }
            Ok(())
        })
    }

    /// JSON that a scene reads, over `default`, as this value: plain if that will do, and otherwise with marks. Also
    /// whether the plain form came back with exactly the same shape.
    pub fn to_scene_json(&self, value: Ref<'_>, default: Option<&Value>) -> Result<(Value, bool)> {
        let (tree, all) = (self.to_tree(value)?, BTreeSet::new());
        let read_back = |json: &Value| -> Result<SerdeTree> {
            let layers = Vec::from_iter(default.into_iter().chain([json]));
            let copy =
                self.to_tree(self.merge_json(&layers, layers.len() - 1).map_err(DataError::unloadable)?.get())?;
            self.check_copy(&tree, &copy).map(|()| copy)
        };
        let plain = tree.json(Marking::None);
        let copy = read_back(&plain).ok();
        let intact = copy.as_ref().is_some_and(|copy| copy.shape(&all) == tree.shape(&all));
        let in_order = |unknown| copy.as_ref().is_some_and(|copy| copy.order(unknown) == tree.order(unknown));
        if in_order(true) {
            return Ok((plain, intact));
        }
        let marked = match self.keeps_order(&tree) {
            true => tree.json(Marking::All),
            false if in_order(false) => return Ok((plain, intact)),
            false => tree.json(Marking::Sorted),
        };
        read_back(&marked).map(|_| (marked, intact))
    }

    /// A copy of a value with some fields changed. It is refused if any other would change too.
    pub fn patched(&self, value: Ref<'_>, fields: &Value) -> Result<AnyValue> {
        let tree = self.to_tree(value)?;
        let current = tree.json(Marking::All);
        if let Ok(copy) = self.merge_json(&[&current], 1)
            && let Err(error) = self.check_copy(&tree, &self.to_tree(copy.get())?)
            && !replaces(fields, error.path())
        {
            return Err(error);
        }
        self.read_json(&[&current, fields], 1)
    }

    /// Whether two values that have the same JSON differ all the same.
    pub fn differ_beyond_json(&self, one: &SerdeTree, other: &SerdeTree) -> bool {
        one.shape(&BTreeSet::new()) != other.shape(&BTreeSet::new())
            || one.order(false) != other.order(false)
            || one.order(true) != other.order(true) && self.keeps_order(one) && self.keeps_order(other)
    }

    /// Whether the maps of unknown types in a value come back in the order in which they are read.
    fn keeps_order(&self, tree: &SerdeTree) -> bool {
        // A small hash map often does so by chance, but each new one has another seed.
        let tries = if tree.order(true) == tree.order(false) { 0 } else { 48 };
        let json = tree.json(Marking::All);
        let order = || Some(self.to_tree(self.merge_json(&[&json], 1).ok()?.get()).ok()?.order(true));
        (0..tries).all(|_| order() == Some(tree.order(true)))
    }

    /// Refuses a value that came back with another shape, unless its type means it to.
    fn check_copy(&self, tree: &SerdeTree, copy: &SerdeTree) -> Result<()> {
        let mut unread = BTreeSet::new();
        let Some(mut path) = tree.mismatch(copy, &unread) else { return Ok(()) };
        let (codec, json) = (self.codec, tree.json(Marking::All));
        self.filling(true, |filler| {
            // With nothing skipped and nothing for serde to guess, only the type's own code can have changed it.
            if !tree.skips_fields() && audit(codec, &json, filler).is_some_and(|findings| !findings.buffered) {
                return Ok(());
            }
            // A `skip_deserializing` field is not meant to come back.
            while let Some(end) = (0..path.len()).find(|&end| ignores(codec, &json, &path[..=end], filler))
                && let PathStep::Key(field) = path.swap_remove(end)
            {
                unread.insert(field);
                let Some(next) = tree.mismatch(copy, &unread) else { return Ok(()) };
                path = next;
            }
            let error = DataError::invalid("would not load again as what it is").in_type(&self.name).help(
                "a skipped field must default to the value that is skipped, and no variant of an untagged enum may \
                 fit an earlier one",
            );
            Err(path.into_iter().rev().fold(error, DataError::under))
        })
    }
}

/// Whether a patch gives a value for the part at `path`, or for a list around it.
fn replaces(fields: &Value, path: &[PathStep]) -> bool {
    match (fields, path) {
        (Value::Object(members), [PathStep::Key(key), rest @ ..]) => {
            members.get(key).is_some_and(|it| replaces(it, rest))
        }
        _ => true,
    }
}
