//! Scripts: from a file's text to systems and observers.
//!
//! A script's top level runs once, in an `engine` that has only the `library` and the calls that `declare` its rules. Its
//! functions then run in an engine that has the `bindings` in place of those calls. They reach the world through the
//! `call` that is under way on their thread, within a `budget`.

mod batch;
mod bindings;
mod budget;
mod bulk;
mod call;
mod convert;
mod declare;
mod engine;
mod library;
mod names;
mod prefabs;
mod rule;
mod space;

use std::sync::Arc;

use dacapo::Registry;
use rhai::{AST, Engine, EvalAltResult, Position, Scope};

pub(crate) use prefabs::Prefabs;
pub(crate) use rule::{Rule, Wiring};

use crate::error::{ModError, Result};
use crate::files::{Mod, TextFile};
use names::Names;

/// Where `print` goes.
pub(crate) type Printer = Arc<dyn Fn(&str, &str) + Send + Sync>;

/// What a function that a script calls returns.
type Outcome<T = ()> = std::result::Result<T, Box<EvalAltResult>>;

/// What the game gives to scripts.
pub(crate) struct Host<'a> {
    pub registry: &'a Registry,
    pub prefabs: &'a Arc<Prefabs>,
    pub spatial: Option<Wiring>,
    pub printer: &'a Option<Printer>,
}

/// A compiled file, with the engine that runs its functions. It holds no state.
struct Script {
    mod_name: String,
    file: String,
    engine: Engine,
    ast: AST,
}

/// The systems and observers of a mod's scripts, in written order.
pub(crate) fn load(one: &Mod, host: &Host<'_>) -> Result<Vec<Rule>> {
    let (names, mut rules) = (Arc::new(Names::new(one.name(), host.registry)), Vec::<Rule>::new());
    for TextFile { name: file, text } in &one.scripts {
        let failure = |error| failure(file, error, Position::NONE);
        let mut engine = engine::new(one.name(), host.printer, Scope::new());
        let (declared, mut top_level) = (declare::register(&mut engine), Scope::new());
        let ast = engine.compile(text).map_err(|error| failure(error.into()))?;
        budget::within(|| engine.run_ast_with_scope(&mut top_level, &ast)).map_err(failure)?;

        let mut constants = Scope::new();
        for (name, _, value) in top_level.iter_raw().filter(|(_, is_constant, _)| *is_constant) {
            constants.push_constant_dynamic(name, value.clone());
        }
        let mut engine = engine::new(one.name(), host.printer, constants.clone());
        bindings::register(&mut engine, &names, host.prefabs);
        // Now that the constants are known, a misspelt variable can be found before it is reached.
        let ast =
            engine.set_strict_variables(true).compile_with_scope(&constants, text).map_err(|it| failure(it.into()))?;
        let script = Arc::new(Script { mod_name: one.name().into(), file: file.clone(), engine, ast });
        for declaration in declared.take() {
            let rule = Rule::new(&script, &declaration, &names, host.spatial)?;
            if rules.iter().any(|other| other.name() == rule.name()) {
                return Err(
                    rule.blame(&format!("the mod already has a system or an observer called `{}`", rule.name()))
                );
            }
            rules.push(rule);
        }
    }
    Ok(rules)
}

fn place(position: Position) -> Option<(usize, usize)> {
    Some((position.line()?, position.position().unwrap_or(1)))
}

/// Restates Rhai's error, at the innermost place that it gives, or else at `fallback`.
fn failure(file: &str, mut error: Box<EvalAltResult>, fallback: Position) -> ModError {
    let mut position = error.take_position().or_else(fallback);
    while let EvalAltResult::ErrorInFunctionCall(_, _, inner, _) = *error {
        error = inner;
        position = error.take_position().or_else(position);
    }
    ModError::new(file, place(position), engine::explain(&error))
}

/// An error of ours, as a script's.
fn fail<T>(message: impl ToString) -> Outcome<T> {
    Err(message.to_string().replace("\nhelp: ", "; ").into())
}
