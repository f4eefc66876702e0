//! The calls at a script's top level, which declare its systems and observers.

use std::sync::{Arc, Mutex, PoisonError};

use rhai::{Array, Engine, Map, NativeCallContext, Position};

use super::names::unknown;
use super::{Outcome, fail};

/// Systems and observers in one file.
const MOST_RULES: usize = 256;

/// One call of `system` or `observer`.
pub struct Declaration {
    pub is_observer: bool,
    pub function: String,
    options: Map,
    pub position: Position,
}

/// The declarations that a top level has made so far.
#[derive(Clone, Default)]
pub struct Declared(Arc<Mutex<Vec<Declaration>>>);

impl Declared {
    pub fn take(&self) -> Vec<Declaration> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

pub fn register(engine: &mut Engine) -> Declared {
    let declared = Declared::default();
    for (name, is_observer) in [("system", false), ("observer", true)] {
        let list = declared.clone();
        engine.register_fn(name, move |context: NativeCallContext<'_>, function: &str, options: Map| {
            let mut list = list.0.lock().unwrap_or_else(PoisonError::into_inner);
            if list.len() == MOST_RULES {
                return fail(format_args!("a file may declare at most {MOST_RULES} systems and observers"));
            }
            list.push(Declaration {
                is_observer,
                function: function.into(),
                options,
                position: context.call_position(),
            });
            Ok(())
        });
    }
    declared
}

impl Declaration {
    /// Checks that it has no options but these.
    pub fn allow(&self, known: &[&str]) -> Outcome {
        let wrong = self.options.keys().find(|key| !known.contains(&key.as_str()));
        wrong.map_or(Ok(()), |key| unknown("option", key, known.iter().copied()))
    }

    pub fn has(&self, key: &str) -> bool {
        self.options.contains_key(key)
    }

    /// An option that is a name, or an array of names.
    pub fn names(&self, key: &str) -> Outcome<Vec<String>> {
        let Some(value) = self.options.get(key) else { return Ok(Vec::new()) };
        let items = value.read_lock::<Array>().map_or_else(|| vec![value.clone()], |items| items.clone());
        let names: Result<_, _> = items.into_iter().map(rhai::Dynamic::into_string).collect();
        names.or_else(|_| fail(format_args!("`{key}` takes names in quotes, as in `{key}: [\"health\"]`")))
    }

    /// An option that is one name.
    pub fn name(&self, key: &str) -> Outcome<Option<String>> {
        match self.names(key)? {
            mut names if names.len() == 1 || !self.has(key) => Ok(names.pop()),
            _ => fail(format_args!("`{key}` takes one name")),
        }
    }

    pub fn flag(&self, key: &str) -> Outcome<bool> {
        let flag = self.options.get(key).map_or(Ok(false), rhai::Dynamic::as_bool);
        flag.or_else(|_| fail(format_args!("`{key}` is true or false")))
    }
}
