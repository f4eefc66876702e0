//! A Rhai engine that can do nothing which differs between machines, and its errors in this project's words.

use std::sync::LazyLock;

use rhai::packages::{ArithmeticPackage, BasicIteratorPackage, BasicStringPackage, LogicPackage, Package};
use rhai::{Dynamic, Engine, EvalAltResult, LexError, Module, ParseErrorType, Scope, Shared};

use super::{Printer, budget, library};

/// Calls within calls, and Rhai's levels of syntax within a function. Together they bound the stack, of which a debug
/// build takes about 6 kB for each level of each call.
const CALL_DEPTH: usize = 8;
const SYNTAX_DEPTH: usize = 32;

/// What is left out of the language, and what to do without it.
const DISABLED: [(&str, &str); 7] = [
    // It calls the platform's `powf`, past any function that is registered for it.
    ("**", "write `pow(x, y)`"),
    ("**=", "write `x = pow(x, y)`"),
    ("eval", "a script cannot run text"),
    // A limit that was reached must end the call.
    ("try", "an error always ends the call, so test first, as with `has`"),
    // These three reach values that no variable holds, and so would not be weighed.
    ("this", "pass the value as a parameter, and return the new one"),
    ("curry", "call the function by its name"),
    ("Fn", "call the function by its name"),
];

/// An engine with the language and its library, in which every function sees `constants`.
pub fn new(mod_name: &str, printer: &Option<Printer>, constants: Scope<'static>) -> Engine {
    static PACKAGES: LazyLock<[Shared<Module>; 4]> = LazyLock::new(|| {
        [
            ArithmeticPackage::new().as_shared_module(),
            LogicPackage::new().as_shared_module(),
            BasicStringPackage::new().as_shared_module(),
            BasicIteratorPackage::new().as_shared_module(),
        ]
    });
    let mut engine = Engine::new_raw();
    PACKAGES.iter().for_each(|package| _ = engine.register_global_module(package.clone()));
    DISABLED.iter().for_each(|&(symbol, _)| _ = engine.disable_symbol(symbol));
    library::register(&mut engine);
    // Each limit is set here, since some defaults differ between debug and release builds. Steps are counted in
    // `budget`, where they can start again for each entity.
    engine
        .set_max_operations(0)
        .set_max_call_levels(CALL_DEPTH)
        .set_max_expr_depths(SYNTAX_DEPTH, SYNTAX_DEPTH)
        .set_max_variables(256)
        .set_max_functions(1024)
        // These are above the limit in `budget`, and catch what grows within one expression.
        .set_max_string_size(1 << 20)
        .set_max_array_size(1 << 16)
        .set_max_map_size(1 << 14)
        // Their names are hashes, with a seed that differs between builds.
        .set_allow_anonymous_fn(false)
        .set_fail_on_invalid_map_property(true)
        .on_progress(|_| (!budget::step()).then_some(Dynamic::UNIT));
    #[expect(deprecated, reason = "Rhai marks it as one that may change, and its version is exact")]
    engine.on_var(move |name, _, context| match context.scope().get(name) {
        Some(value) => budget::weigh(value).map(|()| None),
        None => constants.get(name).map(|value| budget::weigh(value).map(|()| value.clone())).transpose(),
    });
    if let Some(printer) = printer {
        let [(print, name), (debug, also_name)] = [(); 2].map(|()| (printer.clone(), mod_name.to_owned()));
        engine.on_print(move |text| print(&name, text)).on_debug(move |text, _, _| debug(&also_name, text));
    }
    engine
}

/// The message of an error that has no position.
pub fn explain(error: &EvalAltResult) -> String {
    use EvalAltResult as E;
    let message = error.to_string();
    match error {
        E::ErrorTerminated(..) => budget::out_of_steps(),
        E::ErrorStackOverflow(_) => format!("functions may call one another at most {CALL_DEPTH} deep"),
        E::ErrorDataTooLarge(..) => budget::TOO_LARGE.into(),
        E::ErrorRuntime(thrown, _) => thrown.to_string(),
        E::ErrorPropertyNotFound(field, _) => {
            format!("there is no field `{field}` here; `keys()` lists those that a value shows")
        }
        E::ErrorFunctionNotFound(signature, _) => {
            format!("there is no function `{}`", signature.replace("&str | ImmutableString | String", "text"))
        }
        E::ErrorParsing(ParseErrorType::ExprTooDeep, _) => {
            "blocks and expressions nest too deep here; move a part into a variable or a function".into()
        }
        E::ErrorParsing(ParseErrorType::VariableUndefined(name), _) => {
            format!("there is no variable `{name}` here; a function sees its own variables, and the file's `const`s")
        }
        E::ErrorParsing(ParseErrorType::Reserved(word) | ParseErrorType::UnknownOperator(word), _)
        | E::ErrorParsing(
            ParseErrorType::BadInput(LexError::ImproperSymbol(word, _) | LexError::UnexpectedInput(word)),
            _,
        ) => match DISABLED.iter().find(|disabled| disabled.0 == word) {
            Some((_, help)) => format!("scripts have no `{word}`; {help}"),
            None if word == "spawn" => "`spawn` is a reserved word; write `spawn_entity` or `spawn_prefab`".into(),
            None => message,
        },
        _ => message,
    }
}
