//! The types in a bundle, and what follows from them.

use super::bundle::One;
use super::{Component, Cosmetic, Info, Parts};
use crate::intern::Interner;

static SHAPES: Interner<Shape> = Interner::new();

#[derive(Clone)]
pub struct Shape {
    /// An index for caches. A bundle put together at run time has none.
    pub(crate) id: Option<u32>,
    pub(crate) infos: Vec<&'static Info>,
    pub(crate) duplicate: Option<&'static Info>,
    pub(crate) cosmetic: bool,
    pub(crate) has_table_parts: bool,
    /// There is nothing to check before storing it, and no books to keep afterwards.
    pub(crate) plain: bool,
}

impl Shape {
    #[inline(always)]
    pub(crate) fn of<P: Parts>() -> &'static Self {
        SHAPES.get::<P>(|id| {
            let mut infos = Vec::new();
            P::list(&mut infos);
            Self { id: Some(id), ..Self::uncached(infos) }
        })
    }

    #[inline(always)]
    pub(crate) fn of_component<T: Component>() -> &'static Self {
        match const { T::SPEC.memo } {
            Some(memo) => memo.shape(Self::of::<One<T>>),
            None => Self::of::<One<T>>(),
        }
    }

    pub(crate) fn uncached(infos: Vec<&'static Info>) -> Self {
        let duplicate = (0..infos.len()).find(|&at| infos[..at].contains(&infos[at])).map(|at| infos[at]);
        let cosmetic = infos.contains(&Info::of::<Cosmetic>());
        Self {
            id: None,
            duplicate,
            cosmetic,
            has_table_parts: infos.iter().any(|info| !info.sparse),
            plain: duplicate.is_none() && !cosmetic && !infos.iter().any(|info| info.is_observed()),
            infos,
        }
    }
}
