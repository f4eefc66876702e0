//! The three-way merge of a reload: the parts of a value that are still as they were written follow the new text.

use std::collections::{BTreeMap, BTreeSet};

use super::tree::{Marking, ObjectKind, SerdeTree, TUPLE, TreeMember, TreeObject};

impl SerdeTree {
    /// Gives this the parts of `new` wherever it still has those of `old`. Structs, tuples and maps go part by part, as
    /// long as all three are of one variant. A list is one part. Returns whether anything changed.
    pub(crate) fn follow(&mut self, old: &Self, new: Self) -> bool {
        if old.is_like(&new) {
            return false;
        }
        if self.is_like(old) {
            *self = new;
            return true;
        }
        match (self, old, new) {
            (Self::Wrapped(TUPLE, own), Self::Wrapped(TUPLE, old), Self::Wrapped(TUPLE, new)) => {
                let (Self::List(own), Self::List(old), Self::List(new)) = (&mut **own, &**old, *new) else {
                    return false;
                };
                let parts =
                    (own.len() == old.len() && old.len() == new.len()).then(|| own.iter_mut().zip(old).zip(new));
                parts.into_iter().flatten().fold(false, |changed, ((own, old), new)| own.follow(old, new) | changed)
            }
            (Self::Wrapped(name, own), Self::Wrapped(was, old), Self::Wrapped(is, new))
                if name == was && *name == is =>
            {
                own.follow(old, *new)
            }
            (Self::Object(own), Self::Object(old), Self::Object(new)) if own.is_kin(old) && own.is_kin(&new) => {
                own.follow(old, new)
            }
            _ => false,
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.json(Marking::None) == other.json(Marking::None) && self.order(false) == other.order(false)
    }
}

impl TreeObject {
    /// Whether two objects are maps, or have the fields of one struct or variant.
    fn is_kin(&self, other: &Self) -> bool {
        let keys_vary = matches!(self.kind, ObjectKind::Map(_) | ObjectKind::Flattened);
        self.kind == other.kind
            && self.tags().eq(other.tags())
            && (keys_vary || BTreeSet::from_iter(self.keys()) == other.keys().collect())
    }

    fn follow(&mut self, old: &Self, new: Self) -> bool {
        let mut old: BTreeMap<_, _> = old.members.iter().map(|member| (&*member.text, &member.value)).collect();
        let own: BTreeMap<_, _> = self.members.iter().enumerate().map(|(at, it)| (it.text.clone(), at)).collect();
        let mut changed = false;
        for TreeMember { text, key, value } in new.members {
            match (own.get(&text), old.remove(&*text)) {
                (Some(&at), Some(old)) => changed |= self.members[at].value.follow(old, value),
                (None, None) => {
                    self.members.push(TreeMember { text, key, value });
                    changed = true;
                }
                _ => {}
            }
        }
        // What is left of `old` is what the new text has lost.
        let count = self.members.len();
        self.members.retain(|own| old.get(&*own.text).is_none_or(|old| !own.value.is_like(old)));
        self.skipped.extend(new.skipped);
        changed || self.members.len() < count
    }
}
