//! Finds cycles among prefabs, and how far they would expand, without expanding them.

use super::outline::Outline;
use crate::data::error::{DataError, DataErrorKind, Result, quote};
use crate::data::limits::{EXPANDED_BYTES, EXPANDED_ENTITIES, PREFAB_DEPTH};

/// An upper bound on what one declaration expands to. A child that overrides another counts as one more, and a prefab
/// that is mixed in twice counts twice.
#[derive(Clone, Copy, Default)]
struct Expansion {
    entities: u64,
    /// The JSON that has to be merged, for all of them and for the first alone.
    bytes: u64,
    own_bytes: u64,
    /// The longest run of prefabs and children.
    depth: usize,
    /// The base or the child that brings the most, and the one that goes deepest.
    largest: Option<usize>,
    deepest: Option<usize>,
}

/// How far the walk has come with one declaration.
#[derive(Clone, Copy)]
enum Progress {
    Ahead,
    Open,
    Done(Expansion),
}

/// A depth-first walk over the declarations.
struct Measurer<'a> {
    outline: &'a Outline,
    progress: Vec<Progress>,
    open: Vec<usize>,
}

/// After this, the declarations can be expanded by recursion, in bounded time and memory.
pub(super) fn check(outline: &Outline) -> Result<()> {
    let mut measure =
        Measurer { outline, progress: vec![Progress::Ahead; outline.declarations.len()], open: Vec::new() };
    // Every part of every prefab is checked against what it extends, whether or not it is used.
    let mut checked = Expansion::default();
    for declaration in 0..outline.homes.len() {
        checked.bytes += measure.size(declaration)?.own_bytes;
        measure.within_limits(declaration, checked, None)?;
    }
    let written = (outline.declarations.len() - outline.homes.len()) as u64;
    let mut total = Expansion::default();
    for &declaration in &outline.entities {
        let size = measure.size(declaration)?;
        (total.entities, total.bytes) = (total.entities + size.entities, total.bytes + size.bytes);
        measure.within_limits(
            declaration,
            Expansion { entities: total.entities.saturating_sub(written), ..total },
            None,
        )?;
    }
    Ok(())
}

impl Measurer<'_> {
    fn size(&mut self, at: usize) -> Result<Expansion> {
        match self.progress[at] {
            Progress::Done(size) => return Ok(size),
            Progress::Open => return Err(self.cycle(at)),
            Progress::Ahead if self.open.len() > PREFAB_DEPTH => return Err(self.too_deep(self.open.clone())),
            Progress::Ahead => {}
        }
        self.progress[at] = Progress::Open;
        self.open.push(at);
        let declaration = &self.outline.declarations[at];
        let values = declaration
            .components
            .iter()
            .map(|given| given.span)
            .chain(declaration.extras().retired.iter().map(|it| it.2));
        // Each declaration costs something to merge, however little it says.
        let own_bytes = 16 + values.map(|span| 16 + span.len() as u64).sum::<u64>();
        let mut size = Expansion { entities: 1, bytes: own_bytes, own_bytes, ..Expansion::default() };
        let mut most = 0;
        let layers = declaration.bases.iter().map(|base| base.0).chain(declaration.extras().patches.iter().copied());
        for (part, is_layer) in layers.map(|it| (it, true)).chain(declaration.children.iter().map(|&it| (it, false))) {
            let inner = self.size(part)?;
            (size.entities, size.bytes) =
                (size.entities + inner.entities - u64::from(is_layer), size.bytes + inner.bytes);
            if is_layer {
                size.own_bytes += inner.own_bytes;
            }
            if inner.bytes > most {
                (most, size.largest) = (inner.bytes, Some(part));
            }
            if inner.depth >= size.depth {
                (size.depth, size.deepest) = (inner.depth + 1, Some(part));
            }
        }
        self.open.pop();
        self.progress[at] = Progress::Done(size);
        if size.depth > PREFAB_DEPTH {
            return Err(self.too_deep(self.follow(at, |size| size.deepest)));
        }
        if at < self.outline.homes.len() {
            self.within_limits(at, size, Some(&self.outline.homes[at]))?;
        }
        Ok(size)
    }

    fn within_limits(&self, at: usize, size: Expansion, prefab: Option<&str>) -> Result<()> {
        let limit = if size.entities > EXPANDED_ENTITIES {
            format!("{EXPANDED_ENTITIES} entities")
        } else if size.bytes > EXPANDED_BYTES {
            format!("{} MiB of values", EXPANDED_BYTES >> 20)
        } else {
            return Ok(());
        };
        let subject = prefab.map_or("the scene".into(), |name| format!("prefab {}", quote(name)));
        let chain = self.chain(self.follow(at, |size| size.largest));
        let message = format!("{subject} expands to more than the limit of {limit}{chain}");
        Err(self.outline.blame(self.outline.declarations[at].span, DataError::new(DataErrorKind::Limit, message)))
    }

    fn follow(&self, from: usize, next: impl Fn(Expansion) -> Option<usize>) -> Vec<usize> {
        let step = |&at: &usize| if let Progress::Done(size) = self.progress[at] { next(size) } else { None };
        std::iter::successors(Some(from), step).collect()
    }

    fn cycle(&self, again: usize) -> DataError {
        let round = self.open.iter().copied().skip_while(|&at| at != again).chain([again]).collect();
        let message = format!("prefabs extend or contain one another{}", self.chain(round));
        let last = &self.outline.declarations[*self.open.last().expect("a cycle is found from within it")];
        let span = last.bases.iter().find(|base| base.0 == again).map_or(last.span, |base| base.1);
        self.outline.blame(span, DataError::new(DataErrorKind::Cycle, message))
    }

    fn too_deep(&self, declarations: Vec<usize>) -> DataError {
        let span = self.outline.declarations[declarations[0]].span;
        let message =
            format!("prefabs and children go deeper than the limit of {PREFAB_DEPTH}{}", self.chain(declarations));
        self.outline.blame(span, DataError::new(DataErrorKind::Limit, message))
    }

    /// The prefabs among `declarations`, as the end of a message, with the middle of a long chain left out.
    fn chain(&self, declarations: Vec<usize>) -> String {
        let prefabs = declarations.into_iter().filter(|&at| at < self.outline.prefabs.len());
        let mut names: Vec<_> = prefabs.map(|at| quote(&self.outline.homes[at])).collect();
        if names.len() > 12 {
            names.splice(8..names.len() - 3, ["…".into()]);
        }
        if names.is_empty() { String::new() } else { format!(": {}", names.join(" -> ")) }
    }
}
