//! The types in a bundle, and what follows from them.

use super::{Cosmetic, Info};
use crate::base::ShapeId;

/// The component types of a bundle, in its order, and what follows from them.
#[derive(Clone)]
pub struct Shape {
    /// `NONE` for a bundle that was put together at run time.
    pub(crate) id: ShapeId,
    pub(crate) infos: Vec<&'static Info>,
    pub(crate) duplicate: Option<&'static Info>,
    pub(crate) cosmetic: bool,
    pub(crate) has_table_parts: bool,
    /// There is nothing to check before storing it, and no link or tracking to update afterwards.
    pub(crate) plain: bool,
}

impl Shape {
    pub(crate) fn uncached(infos: Vec<&'static Info>) -> Self {
        assert!(infos.iter().all(|info| !info.hidden), "a companion moves only with its component");
        let duplicate = (0..infos.len()).find(|&at| infos[..at].contains(&infos[at])).map(|at| infos[at]);
        let cosmetic = infos.contains(&Info::of::<Cosmetic>());
        Self {
            id: ShapeId::NONE,
            duplicate,
            cosmetic,
            has_table_parts: infos.iter().any(|info| !info.sparse),
            plain: duplicate.is_none()
                && !cosmetic
                && !infos.iter().any(|info| info.tracking.is_some() || info.has_targets()),
            infos,
        }
    }
}
