//! The structure of a scene's files. Values stay as text until it is known what they merge with.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::recipe::{Given, SceneType};
use crate::Name;
use crate::data::codec::json::{JsonText, TextSpan};
use crate::data::error::{DataError, DataErrorKind, Result, quote, tame};
use crate::data::registry::Registry;

/// The version of the format that is written, and the newest that is read.
pub(super) const VERSION: u32 = 1;

/// One prefab, patch, entity or child, as written. It refers to others by their index in [`Outline::declarations`].
#[derive(Default)]
pub(super) struct Declaration {
    pub span: TextSpan,
    pub name: Option<Name>,
    /// The prefabs that it extends or is an instance of.
    pub bases: Box<[(usize, TextSpan)]>,
    pub components: Box<[Given]>,
    pub children: Box<[usize]>,
    pub extras: Option<Box<Extras>>,
}

/// What few declarations have, apart so that a scene of many plain entities takes little memory.
#[derive(Default)]
pub(super) struct Extras {
    pub id: Option<(Box<str>, TextSpan)>,
    /// The components that `enabled` and `disabled` list.
    pub switches: Vec<(Arc<str>, bool, TextSpan)>,
    /// The inherited components and children that it takes away.
    pub removed: Vec<Arc<str>>,
    pub removed_children: Vec<(Name, TextSpan)>,
    /// For a prefab, its patches in the order of their files.
    pub patches: Vec<usize>,
    /// Components that the program no longer has, for migrations to see, each with its version.
    pub retired: Vec<(Arc<str>, u32, TextSpan)>,
}

impl Declaration {
    pub fn extras(&self) -> &Extras {
        static NONE: Extras = Extras {
            id: None,
            switches: Vec::new(),
            removed: Vec::new(),
            removed_children: Vec::new(),
            patches: Vec::new(),
            retired: Vec::new(),
        };
        self.extras.as_deref().unwrap_or(&NONE)
    }

    pub fn extras_mut(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    /// Whether it gives, switches or removes any component.
    pub fn mentions_components(&self) -> bool {
        let Extras { switches, removed, retired, .. } = self.extras();
        !(self.components.is_empty() && switches.is_empty() && removed.is_empty() && retired.is_empty())
    }
}

/// All that the files of one scene say.
pub(super) struct Outline {
    pub texts: Arc<[JsonText]>,
    /// The prefabs, then their children and patches, then the entities and their children.
    pub declarations: Vec<Declaration>,
    pub prefabs: BTreeMap<Arc<str>, usize>,
    /// For each declaration that is a prefab or part of one, that prefab's name.
    pub homes: Vec<Arc<str>>,
    pub entities: Vec<usize>,
    /// In the order of their files.
    pub resources: Vec<Given>,
    /// Each type that is given anywhere.
    pub types: Vec<Arc<SceneType>>,
    /// The registry, if it has migrations.
    pub migrations: Option<Registry>,
    /// Whether a file says that the entities gain no required component, as a dump does.
    pub exact: bool,
}

impl Outline {
    pub fn prefab(&self, name: &str) -> Result<usize> {
        find_prefab(&self.prefabs, name).map_err(|error| self.texts.iter().fold(error, |error, text| text.name(error)))
    }

    /// Frees what is needed only to compile the scene's own entities.
    pub fn keep_only_prefabs(&mut self) {
        self.declarations.truncate(self.homes.len());
        self.declarations.shrink_to_fit();
        (self.entities, self.resources) = Default::default();
    }

    pub fn blame(&self, span: TextSpan, error: DataError) -> DataError {
        span.node(&self.texts).blame(error)
    }
}

/// How an error says whose value was at fault.
pub(super) fn label(noun: &str, name: &str) -> String {
    format!("{noun} {:?}", tame(name, 150))
}

pub(super) fn find_prefab(prefabs: &BTreeMap<Arc<str>, usize>, name: &str) -> Result<usize> {
    prefabs.get(name).copied().ok_or_else(|| {
        let known: Vec<_> = prefabs.keys().map(|name| &**name).collect();
        DataError::new(DataErrorKind::NotFound, format!("there is no prefab {}", quote(name))).suggest(name, &known)
    })
}
