//! Finds cycles among prefabs, and how far they would expand, without expanding them.

use super::outline::Outline;
use crate::data::error::{DataError, DataErrorKind, Result, quote};
use crate::data::limits::{EXPANDED_BYTES, EXPANDED_ENTITIES, PREFAB_DEPTH};

/// What one spec comes to. A child that overrides another is counted as one more.
#[derive(Clone, Copy, Default)]
struct Size {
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

#[derive(Clone, Copy)]
enum Progress {
    Ahead,
    Open,
    Done(Size),
}

struct Measure<'a> {
    outline: &'a Outline,
    progress: Vec<Progress>,
    open: Vec<usize>,
}

/// After this, the specs can be expanded by recursion, in bounded time and memory.
pub(super) fn check(outline: &Outline) -> Result<()> {
    let mut measure = Measure { outline, progress: vec![Progress::Ahead; outline.specs.len()], open: Vec::new() };
    // Every part of every prefab is checked against what it extends, whether or not it is used.
    let mut checked = Size::default();
    for spec in 0..outline.homes.len() {
        checked.bytes += measure.size(spec)?.own_bytes;
        measure.within_limits(spec, checked, None)?;
    }
    let written = (outline.specs.len() - outline.homes.len()) as u64;
    let mut total = Size::default();
    for &spec in &outline.entities {
        let size = measure.size(spec)?;
        (total.entities, total.bytes) = (total.entities + size.entities, total.bytes + size.bytes);
        measure.within_limits(spec, Size { entities: total.entities.saturating_sub(written), ..total }, None)?;
    }
    Ok(())
}

impl Measure<'_> {
    fn size(&mut self, at: usize) -> Result<Size> {
        match self.progress[at] {
            Progress::Done(size) => return Ok(size),
            Progress::Open => return Err(self.cycle(at)),
            Progress::Ahead if self.open.len() > PREFAB_DEPTH => return Err(self.too_deep(self.open.clone())),
            Progress::Ahead => {}
        }
        self.progress[at] = Progress::Open;
        self.open.push(at);
        let spec = &self.outline.specs[at];
        // Each spec costs something to merge, however little it says.
        let own_bytes = 16 + spec.components.iter().map(|(_, span)| 16 + span.len() as u64).sum::<u64>();
        let mut size =
            Size { entities: u64::from(spec.base.is_none()), bytes: own_bytes, own_bytes, ..Size::default() };
        let mut most = 0;
        for part in spec.base.iter().map(|base| base.0).chain(spec.children.iter().copied()) {
            let inner = self.size(part)?;
            (size.entities, size.bytes) = (size.entities + inner.entities, size.bytes + inner.bytes);
            if spec.base.as_ref().is_some_and(|base| base.0 == part) {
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

    fn within_limits(&self, at: usize, size: Size, prefab: Option<&str>) -> Result<()> {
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
        Err(self.outline.blame(&self.outline.specs[at].span, DataError::new(DataErrorKind::Limit, message)))
    }

    fn follow(&self, from: usize, next: impl Fn(Size) -> Option<usize>) -> Vec<usize> {
        let step = |&at: &usize| if let Progress::Done(size) = self.progress[at] { next(size) } else { None };
        std::iter::successors(Some(from), step).collect()
    }

    fn cycle(&self, again: usize) -> DataError {
        let round = self.open.iter().copied().skip_while(|&at| at != again).chain([again]).collect();
        let message = format!("prefabs extend or contain one another{}", self.chain(round));
        let last = &self.outline.specs[*self.open.last().expect("a cycle is found from within it")];
        let span = last.base.as_ref().filter(|base| base.0 == again).map_or(&last.span, |base| &base.1);
        self.outline.blame(span, DataError::new(DataErrorKind::Cycle, message))
    }

    fn too_deep(&self, specs: Vec<usize>) -> DataError {
        let span = &self.outline.specs[specs[0]].span;
        let message = format!("prefabs and children go deeper than the limit of {PREFAB_DEPTH}{}", self.chain(specs));
        self.outline.blame(span, DataError::new(DataErrorKind::Limit, message))
    }

    /// The prefabs among `specs`, as the end of a message, with the middle of a long chain left out.
    fn chain(&self, specs: Vec<usize>) -> String {
        let prefabs = specs.into_iter().filter(|&at| at < self.outline.prefabs.len());
        let mut names: Vec<_> = prefabs.map(|at| quote(&self.outline.homes[at])).collect();
        if names.len() > 12 {
            names.splice(8..names.len() - 3, ["…".into()]);
        }
        if names.is_empty() { String::new() } else { format!(": {}", names.join(" -> ")) }
    }
}
