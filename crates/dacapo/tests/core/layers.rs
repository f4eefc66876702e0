//! The order of the crate's layers, as `docs/architecture.md` gives it, checked against the paths in its source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each may import only those before it. A module that is not listed must still be in no cycle.
const LAYERS: &[&str] = &[
    "base",
    "erased",
    "column",
    "component",
    "store",
    "event",
    "world",
    "query",
    "system",
    "relation",
    "history",
    "mirror",
    "data",
    "dynamic",
];

/// The modules among whose files and folders there is no cycle.
const ACYCLIC: &[&str] = &["", "data", "data/codec", "data/codec/json", "data/delta", "data/scene", "system"];

const MOST_UNSAFE_FILES: usize = 25;

/// The text of each file, by its module's path: `data/scene` for `data/scene/mod.rs`, and the empty one for `lib.rs`.
type Sources = BTreeMap<String, String>;

fn read_sources(folder: &Path, module: &str, sources: &mut Sources) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        match path.file_stem().unwrap().to_str().unwrap() {
            name if path.is_dir() => read_sources(&path, &child(module, name), sources),
            _ if path.extension().is_none_or(|extension| extension != "rs") => {}
            "lib" | "mod" => _ = sources.insert(module.into(), fs::read_to_string(&path).unwrap()),
            name => _ = sources.insert(child(module, name), fs::read_to_string(&path).unwrap()),
        }
    }
}

fn child(module: &str, name: &str) -> String {
    if module.is_empty() { name.into() } else { format!("{module}/{name}") }
}

/// The name of the file or folder of `parent` that holds `module`. For `parent` itself it is `mod.rs`.
fn part_of<'a>(parent: &str, module: &'a str) -> Option<&'a str> {
    if module == parent { Some("mod.rs") } else { module.strip_prefix(&child(parent, ""))?.split('/').next() }
}

/// Words and punctuation, without comments, strings and unit tests.
fn tokens(source: &str) -> Vec<&str> {
    let (mut rest, mut tokens) = (source.split("#[cfg(test)]\nmod tests {").next().unwrap(), Vec::new());
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    while let Some(first) = rest.chars().next() {
        let through = |skip: usize, end: &str| skip + rest[skip..].find(end).map_or(0, |at| at + end.len());
        let mut escaped = true;
        let ends_string = |c| !std::mem::replace(&mut escaped, false) && (c == '"' || (escaped = c == '\\', false).1);
        let (length, kept) = match rest.as_bytes() {
            [b'/', b'/', ..] => (through(2, "\n"), false),
            [b'/', b'*', ..] => (through(2, "*/"), false),
            [b'r', b'#', b'"', ..] => (through(3, "\"#"), false),
            [b'"', ..] => (rest.find(ends_string).unwrap() + 1, false),
            [b'\'', b'\\', ..] => (through(3, "'"), false),
            [b'\'', _, b'\'', ..] => (3, false),
            [b':', b':', ..] => (2, true),
            _ if is_word(first) => (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend(kept.then_some(&rest[..length]));
        rest = &rest[length..];
    }
    tokens
}

/// A path in a file, in a `use` or anywhere else.
struct Mention<'a> {
    /// The module that it starts from, which may be one written inside the file.
    scope: String,
    path: Vec<&'a str>,
    /// The name that a `use` gives it.
    bound_as: Option<&'a str>,
    is_export: bool,
}

/// Takes a path, or a tree of them, from the front of `tokens`. Each comes with the name that a `use` would bind.
fn take_paths<'a>(tokens: &mut &[&'a str], mut path: Vec<&'a str>) -> Vec<(Vec<&'a str>, &'a str)> {
    loop {
        let word = *tokens.split_off_first().unwrap();
        if word == "{" {
            let mut paths = Vec::new();
            while tokens[0] != "}" {
                paths.extend(take_paths(tokens, path.clone()));
                *tokens = tokens.strip_prefix(&[","]).unwrap_or(tokens);
            }
            *tokens = &tokens[1..];
            return paths;
        }
        path.extend((word != "self").then_some(word));
        match **tokens {
            ["::", ..] => *tokens = &tokens[1..],
            ["as", name, ..] => return (vec![(path, name)], *tokens = &tokens[2..]).0,
            _ => return vec![(path.clone(), path[path.len() - 1])],
        }
    }
}

fn mentions<'a>(module: &str, source: &'a str) -> Vec<Mention<'a>> {
    let (all, mut scopes, mut found) = (tokens(source), vec![module.to_owned()], Vec::new());
    let mut rest = &all[..];
    while !rest.is_empty() {
        let (before, scope) = (&all[..all.len() - rest.len()], scopes[scopes.len() - 1].clone());
        match (before, rest) {
            // A visibility is no import.
            ([.., "(", "in"] | [.., "::"], _) => {}
            (_, [word, "::", ..]) if word.starts_with(char::is_lowercase) => {
                let (is_use, is_export) = (before.ends_with(&["use"]), matches!(before, [.., "pub" | ")", "use"]));
                for (path, name) in take_paths(&mut rest, Vec::new()) {
                    found.push(Mention { scope: scope.clone(), path, bound_as: is_use.then_some(name), is_export });
                }
                continue;
            }
            ([.., "mod", name], ["{", ..]) => scopes.push(child(&scope, name)),
            (_, ["{", ..]) => scopes.push(scope),
            (_, ["}", ..]) => _ = scopes.pop(),
            _ => {}
        }
        rest = &rest[1..];
    }
    found
}

/// The file that defines what a path names, through any `use` on the way. `None` for a local or another crate's name.
fn resolve<'a>(files: &'a BTreeMap<&str, Vec<Mention<'_>>>, scope: &str, path: &[&str]) -> Option<&'a str> {
    let mut module = scope.to_owned();
    for (at, &name) in path.iter().enumerate() {
        module = match name {
            "crate" => String::new(),
            "super" => module.rsplit_once('/').map_or("", |(parent, _)| parent).into(),
            _ if files.contains_key(&*child(&module, name)) => child(&module, name),
            _ if at == 0 => return None,
            _ => match files.get(&*module)?.iter().find(|it| it.scope == module && it.bound_as == Some(name)) {
                Some(import) => return resolve(files, &module, &[&import.path, &path[at + 1..]].concat()),
                None => break,
            },
        };
    }
    files.get_key_value(&*module).map(|(&module, _)| module)
}

/// Each file with each other that it imports. A folder may export what its own files define.
fn imports(sources: &Sources) -> BTreeSet<(String, String)> {
    let files: BTreeMap<_, _> = sources.iter().map(|(module, source)| (&**module, mentions(module, source))).collect();
    let mut imports = BTreeSet::new();
    for (&from, mention) in files.iter().flat_map(|(from, mentions)| mentions.iter().map(move |it| (from, it))) {
        let to = resolve(&files, &mention.scope, &mention.path);
        let to = to.filter(|to| *to != from && !(mention.is_export && part_of(from, to).is_some()));
        imports.extend(to.map(|to| (from.into(), to.into())));
    }
    imports
}

/// What breaks the rules, as messages.
fn faults(sources: &Sources) -> Vec<String> {
    let (mut imports, mut faults) = (imports(sources), Vec::new());
    let layer = |module: &str| LAYERS.iter().position(|&layer| Some(layer) == part_of("", module));
    imports.retain(|(from, to)| {
        let upward = layer(from).zip(layer(to)).is_some_and(|(from, to)| from < to);
        faults.extend(upward.then(|| format!("{from} imports {to}, which is in a later layer")));
        !upward
    });
    for parent in ACYCLIC {
        let parts = imports.iter().filter_map(|it| Some((part_of(parent, &it.0)?, part_of(parent, &it.1)?, it)));
        let mut left: Vec<_> = parts.filter(|(from, to, _)| from != to).collect();
        // An import is on no cycle if nothing leads to it, or nothing leads on from it.
        while let Some(at) =
            left.iter().position(|it| left.iter().all(|next| next.0 != it.1) || left.iter().all(|last| last.1 != it.0))
        {
            left.remove(at);
        }
        let steps: Vec<_> = left.iter().map(|(.., (from, to))| format!("{from} -> {to}")).collect();
        faults.extend((!steps.is_empty()).then(|| format!("a cycle in src/{parent}: {}", steps.join(", "))));
    }
    faults
}

fn own_sources() -> Sources {
    let mut sources = Sources::new();
    read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut sources);
    sources
}

#[test]
fn each_layer_imports_only_earlier_ones_and_no_files_form_a_cycle() {
    let sources = own_sources();
    assert!(LAYERS.iter().chain(ACYCLIC).all(|module| sources.contains_key(*module)), "a listed module is gone");
    let faults = faults(&sources);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn few_files_allow_unsafe_code_and_none_in_data() {
    let sources = own_sources();
    let allowing = sources.iter().filter(|(_, source)| tokens(source).contains(&"unsafe_code"));
    let allowing: Vec<_> = allowing.map(|(module, _)| &**module).collect();
    assert!((1..=MOST_UNSAFE_FILES).contains(&allowing.len()), "{} files: {allowing:?}", allowing.len());
    assert!(allowing.iter().all(|module| !module.is_empty() && part_of("data", module).is_none()), "{allowing:?}");
}

#[test]
fn a_planted_cycle_or_upward_import_is_found_however_it_is_spelt() {
    let with = |module: &str, planted: &str| {
        let mut sources: Sources = [
            ("", "pub use system::Plan; pub use base::Entity;"),
            ("base", "pub struct Entity; // crate::Plan\nconst A: (char, &str) = ('\"', \"\\\" crate::Plan\");"),
            ("system", "pub use plan::Plan; use access::Access as Needs;"),
            ("system/plan", "use super::Needs; use crate::Entity; pub struct Plan;"),
            ("system/access", "pub(in crate::system) struct Access; use std::{fmt, iter::{self, once}};"),
        ]
        .map(|(module, source)| (module.into(), source.into()))
        .into();
        sources.entry(module.into()).or_default().push_str(planted);
        faults(&sources)
    };
    assert_eq!(with("base", ""), [""; 0]);
    for planted in [
        "use super::plan::Plan;",
        "use crate::{Entity, system::{self, Plan as Order}};",
        "fn make() { crate::Plan::new::<u8>() }",
        "mod inner { use super::super::plan::*; }",
    ] {
        let found = with("system/access", planted).join("\n");
        assert!(
            found.starts_with("a cycle in src/system:") && found.contains("system/access -> system/plan"),
            "{found}"
        );
    }
    assert_eq!(with("base", "pub use crate::Plan;"), ["base imports system/plan, which is in a later layer"]);
}
