//! One call of a script's function, and how the functions that it calls reach the world.

use std::sync::Arc;

use dacapo::dynamic::{Dynamic, DynamicType, Value};
use dacapo::{Commands, Random, ResMut, Time};
use rhai::{CallFnOptions, Scope};
use scoped_tls_hkt::scoped_thread_local;

use super::names::Known;
use super::space::Space;
use super::{Outcome, Script, budget, fail, failure};
use crate::error::Result;

/// A script's function, with what it has declared.
pub struct Function {
    pub script: Arc<Script>,
    pub name: String,
    /// Where it is declared.
    pub position: rhai::Position,
    /// The components and resources that it may read, which include those that it may write.
    pub reads: Vec<Arc<Known>>,
    pub writes: Vec<Arc<Known>>,
    pub sends: Vec<Arc<Known>>,
}

/// All that a running function can reach.
pub struct Call<'a> {
    pub function: &'a Function,
    pub world: Dynamic<'a>,
    pub commands: Commands<'a>,
    pub time: Time,
    pub random: Option<ResMut<'a, Random>>,
    pub space: Option<&'a dyn Space>,
    /// In an observer of a trigger: the event's type, and the event.
    pub event: Option<(&'a DynamicType, &'a mut Value)>,
}

/// Hides the lifetime of a [`Call`], which Rhai's functions cannot name.
trait Lend {
    fn lend(&mut self, borrower: &mut dyn FnMut(&mut Call<'_>));
}

impl Lend for Call<'_> {
    fn lend(&mut self, borrower: &mut dyn FnMut(&mut Call<'_>)) {
        borrower(self);
    }
}

scoped_thread_local!(static mut CURRENT: for<'a> &'a mut (dyn Lend + 'a));

/// Gives `work` the call that is under way on this thread. The bindings run only within one.
pub fn current<T>(work: impl FnOnce(&mut Call<'_>) -> T) -> T {
    let (mut work, mut result) = (Some(work), None);
    CURRENT.with(|call| call.lend(&mut |call| result = work.take().map(|work| work(call))));
    result.expect("the call was lent")
}

impl Call<'_> {
    /// Runs the function, with a scope that starts empty and is dropped, so that it can remember nothing.
    pub fn run(mut self, arguments: impl FnOnce() -> Outcome<Vec<rhai::Dynamic>>) -> Result<()> {
        let Function { script, name, position, .. } = self.function;
        let call = || -> Outcome<rhai::Dynamic> {
            let options = CallFnOptions::new().eval_ast(false);
            script.engine.call_fn_with_options(options, &mut Scope::new(), &script.ast, name, arguments()?)
        };
        let outcome = CURRENT.set(&mut self, || budget::within(call));
        outcome.map(drop).map_err(|error| failure(&script.file, error, *position).in_mod(&script.mod_name))
    }
}

impl Function {
    pub fn may_write(&self, known: &Arc<Known>) -> bool {
        self.writes.iter().any(|declared| Arc::ptr_eq(declared, known))
    }

    /// Checks that a type is in the list that the option `key` declared.
    pub fn check(&self, list: &[Arc<Known>], key: &str, known: &Arc<Known>) -> Outcome {
        if list.iter().any(|declared| Arc::ptr_eq(declared, known)) {
            return Ok(());
        }
        let (function, name) = (&self.name, known.of.name());
        fail(format_args!("`{function}` has not declared that it {key} `{name}`; add it to `{key}`"))
    }
}
