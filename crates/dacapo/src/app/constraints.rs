//! What plugins say about order, and what the names in it refer to.

use std::collections::BTreeMap;
use std::fmt;

use super::Contents;
use crate::base::{Error, ErrorKind, Result};

/// Says where a system, a group, an observer or a whole plugin goes among the others of an [`App`](super::App).
///
/// Each method takes a full name: `"combat"` for a plugin, and `"combat/damage"` for one of its systems, groups or
/// observers. A group is never split, so the name of a member stands for the outermost group around it.
/// An order between two whole plugins also holds for their hooks, observers and setup steps.
pub struct Order<'a> {
    constraints: &'a mut Vec<Constraint>,
    subject: Subject,
}

impl<'a> Order<'a> {
    pub(super) fn new(constraints: &'a mut Vec<Constraint>, subject: Subject) -> Self {
        Self { constraints, subject }
    }

    /// Puts it before `name`, which must exist.
    pub fn before(&mut self, name: &str) -> &mut Self {
        self.add(name, true, false)
    }

    /// Puts it after `name`, which must exist.
    pub fn after(&mut self, name: &str) -> &mut Self {
        self.add(name, false, false)
    }

    /// Like [`before`](Self::before), but does nothing if the app lacks that plugin. If it has the plugin, the rest
    /// of the name must be right.
    pub fn before_if_present(&mut self, name: &str) -> &mut Self {
        self.add(name, true, true)
    }

    /// Like [`after`](Self::after), on the terms of [`before_if_present`](Self::before_if_present).
    pub fn after_if_present(&mut self, name: &str) -> &mut Self {
        self.add(name, false, true)
    }

    fn add(&mut self, name: &str, before: bool, optional: bool) -> &mut Self {
        self.constraints.push(Constraint { subject: self.subject.clone(), other: name.into(), before, optional });
        self
    }
}

impl fmt::Debug for Order<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Order").finish_non_exhaustive()
    }
}

/// The lists that are sorted, each apart from the others.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum List {
    Systems,
    Observers,
    /// The plugins themselves, whose order is that of their hooks and setup steps.
    Plugins,
}

impl List {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Systems => "system",
            Self::Observers => "observer",
            Self::Plugins => "plugin",
        }
    }
}

impl Contents {
    /// For each of the plugin's items in a list, its name, followed by the names of its members.
    pub(super) fn names(&self, list: List) -> Vec<Vec<&str>> {
        match list {
            List::Systems => self.systems.iter().map(|system| system.names()).collect(),
            List::Observers => self.observers.iter().map(|observer| vec![&*observer.erased.name]).collect(),
            List::Plugins => Vec::new(),
        }
    }
}

#[derive(Clone)]
pub(super) enum Subject {
    /// The item at this place in one of the author's own lists.
    Own(List, usize),
    Named(String),
}

#[derive(Clone)]
pub(super) struct Constraint {
    subject: Subject,
    other: String,
    /// Whether the subject comes first.
    before: bool,
    optional: bool,
}

/// What a name refers to.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// The plugin's place among all, by name.
    pub plugin: usize,
    /// The list, and the first and the last of its items that have the name. `None` for the whole plugin.
    pub items: Option<(List, usize, usize)>,
}

/// A constraint whose names have been looked up.
pub(super) struct Resolved {
    pub first: Span,
    pub then: Span,
    /// Who asked for what, for errors.
    pub request: String,
}

struct Names<'a> {
    plugins: &'a BTreeMap<String, Contents>,
    /// `None` for a name that means several things.
    spans: BTreeMap<&'a str, Option<Span>>,
}

impl<'a> Names<'a> {
    fn new(plugins: &'a BTreeMap<String, Contents>) -> Self {
        let mut spans = BTreeMap::<_, Option<Span>>::new();
        for (plugin, (name, contents)) in plugins.iter().enumerate() {
            spans.entry(&**name).and_modify(|span| *span = None).or_insert(Some(Span { plugin, items: None }));
            for list in [List::Systems, List::Observers] {
                for (at, names) in contents.names(list).into_iter().enumerate() {
                    for name in names {
                        let known = spans.entry(name).or_insert(Some(Span { plugin, items: Some((list, at, at)) }));
                        let earlier = known.filter(|span| span.plugin == plugin).and_then(|span| span.items);
                        let first = earlier.filter(|items| items.0 == list).map(|items| items.1);
                        *known = first.map(|first| Span { plugin, items: Some((list, first, at)) });
                    }
                }
            }
        }
        Self { plugins, spans }
    }

    /// `None` if the name is optional and its plugin is absent.
    fn find(&self, name: &str, optional: bool, request: &str) -> Result<Option<Span>> {
        let refuse = |why: String| Error::new(ErrorKind::BadName, format!("{request}, but {why}"));
        let plugin = name.split_once('/').map_or(name, |(plugin, _)| plugin);
        let is_present = self.plugins.contains_key(plugin);
        let error = match self.spans.get(name) {
            Some(Some(span)) => return Ok(Some(*span)),
            Some(None) => return Err(refuse(format!("`{name}` has two meanings")).help("rename one of them")),
            None if optional && !is_present => return Ok(None),
            None if is_present => refuse(format!("plugin `{plugin}` has nothing of that name")),
            None => refuse(format!("there is no plugin `{plugin}`")),
        };
        let known: Vec<_> = self.spans.keys().copied().filter(|name| !name.is_empty()).collect();
        let own_name = name.rsplit('/').next();
        let near = crate::base::nearest(name, &known)
            .or_else(|| known.iter().copied().find(|known| known.rsplit('/').next() == own_name));
        Err(match near {
            Some(near) => error.help(format_args!("did you mean `{near}`?")),
            None if is_present => {
                let own = known.iter().filter(|known| known.split_once('/').is_some_and(|(of, _)| of == plugin));
                let own: Vec<_> = own.map(|name| format!("`{name}`")).collect();
                if own.is_empty() { error } else { error.help(format_args!("it has {}", own.join(", "))) }
            }
            None => error.help("add that plugin, or use `before_if_present` or `after_if_present`"),
        })
    }
}

/// Every constraint that applies, by its author's name and then as written.
pub(super) fn resolve(plugins: &BTreeMap<String, Contents>) -> Result<Vec<Resolved>> {
    let (names, mut resolved) = (Names::new(plugins), Vec::new());
    for (plugin, (author, contents)) in plugins.iter().enumerate() {
        let author = if author.is_empty() { "the app".into() } else { format!("plugin `{author}`") };
        for Constraint { subject, other, before, optional } in &contents.constraints {
            let name = match subject {
                Subject::Own(List::Observers, at) => &contents.observers[*at].erased.name,
                Subject::Own(_, at) => contents.systems[*at].names()[0],
                Subject::Named(name) => name,
            };
            let name_or_all = if name.is_empty() { "all its own".into() } else { format!("`{name}`") };
            let request = format!("{author} puts {name_or_all} {} `{other}`", if *before { "before" } else { "after" });
            let subject = match *subject {
                Subject::Own(list, at) => Some(Span { plugin, items: Some((list, at, at)) }),
                Subject::Named(_) => names.find(name, *optional, &request)?,
            };
            let (Some(subject), Some(other)) = (subject, names.find(other, *optional, &request)?) else { continue };
            if subject.items.zip(other.items).is_some_and(|(one, other)| one.0 != other.0) {
                let message = format!("{request}, but one is an observer and the other a system");
                return Err(Error::new(ErrorKind::NotAllowed, message).help("an observer runs when its event happens"));
            }
            let (first, then) = if *before { (subject, other) } else { (other, subject) };
            resolved.push(Resolved { first, then, request });
        }
    }
    Ok(resolved)
}
