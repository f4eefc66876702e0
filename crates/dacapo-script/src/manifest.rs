//! A mod's `mod.json`.

use serde::{Deserialize, Serialize};

pub const MANIFEST: &str = "mod.json";

/// The most files, and the most plugins, that one list may name.
const MOST_LISTED: usize = 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(expecting = "an object with the mod's `name` and `version`")]
pub struct Manifest {
    pub name: Name,
    pub version: Version,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub after: List<String>,
    #[serde(default)]
    pub schemas: List<InnerPath>,
    #[serde(default)]
    pub scenes: List<InnerPath>,
    #[serde(default)]
    pub scripts: List<InnerPath>,
}

/// A mod's name, which starts the names of its types and systems.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(pub String);

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        match is_plain && (1..=60).contains(&name.len()) {
            true => Ok(Self(name)),
            false => Err("a mod's name has 1 to 60 ASCII letters, digits, `_` and `-`"),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Version(pub String);

impl TryFrom<String> for Version {
    type Error = &'static str;

    fn try_from(version: String) -> Result<Self, Self::Error> {
        match (1..=60).contains(&version.len()) && !version.contains(char::is_control) {
            true => Ok(Self(version)),
            false => Err("a version is one line of 1 to 60 characters, such as \"1.2.0\""),
        }
    }
}

/// A list of limited length, in which nothing comes twice.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Vec<T>", bound(deserialize = "T: Deserialize<'de> + AsRef<str>"))]
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: AsRef<str>> TryFrom<Vec<T>> for List<T> {
    type Error = String;

    fn try_from(items: Vec<T>) -> Result<Self, String> {
        if items.len() > MOST_LISTED {
            return Err(format!("a list may have at most {MOST_LISTED} items"));
        }
        let mut seen = std::collections::BTreeSet::new();
        match items.iter().map(T::as_ref).find(|&item| !seen.insert(item)) {
            Some(twice) => Err(format!("`{twice}` is listed twice")),
            None => Ok(Self(items)),
        }
    }
}

/// The path of a file within a mod's folder, with `/` between its parts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct InnerPath(String);

impl AsRef<str> for InnerPath {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// The rules are the same on every system, so that a mod which loads on one loads on all.
impl TryFrom<String> for InnerPath {
    type Error = &'static str;

    fn try_from(path: String) -> Result<Self, Self::Error> {
        let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        if path.starts_with(['/', '\\']) || path.contains(':') || parts.contains(&"..") {
            return Err("a mod's files must be within its folder: write a path with no `..`, drive or leading slash");
        }
        if parts.is_empty() || path.contains(char::is_control) {
            return Err("expected the name of a file");
        }
        Ok(Self(parts.join("/")))
    }
}
