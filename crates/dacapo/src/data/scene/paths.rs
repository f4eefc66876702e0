//! Finds the entity that a reference means.

use std::collections::HashMap;
use std::iter::successors;

use crate::Name;
use crate::base::sort_by_key;
use crate::data::error::{DataError, DataErrorKind, Result, quote};

/// Stands for an entity where several have one name.
const SEVERAL: u32 = u32::MAX;

/// An entity's place in a template.
pub(super) struct Lineage {
    pub parent: Option<u32>,
    pub name: Option<Name>,
}

/// A template's entities by name.
#[derive(Default)]
pub(super) struct Paths {
    /// For each parent, and for the top level.
    children: HashMap<Option<u32>, HashMap<Name, u32>>,
    anywhere: HashMap<Name, u32>,
    ids: HashMap<Box<str>, u32>,
}

impl Paths {
    pub fn new(lineage: &[Lineage], ids: HashMap<Box<str>, u32>) -> Self {
        let mut paths = Self { ids, ..Self::default() };
        for (at, entity) in (0..).zip(lineage) {
            let Some(name) = &entity.name else { continue };
            for names in [paths.children.entry(entity.parent).or_default(), &mut paths.anywhere] {
                names.entry(name.clone()).and_modify(|found| *found = SEVERAL).or_insert(at);
            }
        }
        paths
    }

    /// Each entity that has an id, with that id.
    pub fn ids(&self) -> impl Iterator<Item = (u32, &str)> {
        self.ids.iter().map(|(id, &at)| (at, &**id))
    }

    /// Follows a reference that the entity `from` holds, or a resource does.
    pub fn resolve(&self, lineage: &[Lineage], from: Option<u32>, path: &str) -> Result<u32> {
        let missing = |message: String| DataError::new(DataErrorKind::NotFound, message);
        let one = |found: u32, name: &str| match found {
            SEVERAL => Err(missing(format!("several entities are named {}", quote(name)))
                .help("give a path, or give the one that is meant an `id` and write `#` before it")),
            _ => Ok(found),
        };
        // A name may itself hold a slash.
        if let Some(found) = self.start(lineage, from, path) {
            return one(found, path);
        }
        let mut steps = path.split('/');
        let first = steps.next().unwrap_or(path);
        let mut at = match (first, from) {
            (".", Some(from)) => from,
            ("..", Some(from)) => parent(lineage, from)?,
            _ => {
                let unknown = || missing(format!("there is no entity {} here", quote(first)));
                one(
                    self.start(lineage, from, first).ok_or_else(|| suggest(unknown(), first, Some(&self.anywhere)))?,
                    first,
                )?
            }
        };
        for step in steps {
            let children = self.children.get(&Some(at));
            at = match children.and_then(|children| children.get(step)) {
                _ if step == ".." => parent(lineage, at)?,
                Some(&found) => one(found, step)?,
                None => {
                    let message = format!("there is no entity {}: no child is named {}", quote(path), quote(step));
                    return Err(suggest(missing(message), step, children));
                }
            };
        }
        Ok(at)
    }

    /// An id, or the nearest entity of a name: among the children of `from`, then of each ancestor, then anywhere.
    fn start(&self, lineage: &[Lineage], from: Option<u32>, name: &str) -> Option<u32> {
        if let Some(&found) = name.strip_prefix('#').and_then(|id| self.ids.get(id)) {
            return Some(found);
        }
        let anywhere = *self.anywhere.get(name).filter(|_| !matches!(name, "." | ".."))?;
        let mut scopes = successors(Some(from), |scope| scope.map(|at| lineage[at as usize].parent));
        Some(scopes.find_map(|scope| self.children.get(&scope)?.get(name).copied()).unwrap_or(anywhere))
    }
}

fn parent(lineage: &[Lineage], of: u32) -> Result<u32> {
    let orphan = || DataError::new(DataErrorKind::NotFound, "`..` leads to the parent of an entity that has none");
    lineage[of as usize].parent.ok_or_else(orphan)
}

fn suggest(error: DataError, wrong: &str, known: Option<&HashMap<Name, u32>>) -> DataError {
    let mut known: Vec<_> = known.into_iter().flatten().map(|(name, _)| name.as_str()).collect();
    sort_by_key(&mut known, |&name| name);
    error.suggest(wrong, &known)
}

/// An entity's path, with `*` for each level that has no name.
pub(super) fn path_of(lineage: &[Lineage], at: u32) -> String {
    let levels = successors(Some(&lineage[at as usize]), |entity| entity.parent.map(|at| &lineage[at as usize]));
    let mut names: Vec<_> = levels.map(|entity| entity.name.as_deref().unwrap_or("*")).collect();
    names.reverse();
    names.join("/")
}
