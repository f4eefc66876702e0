//! Making a system or an observer of a declaration.

use std::sync::Arc;

use dacapo::dynamic::{Dynamic, DynamicAccess, DynamicQuery, DynamicType, Occasion, Value};
use dacapo::{App, Commands, IntoSystem, Observer, On, Random, Res, ResMut, System, Time};
use dacapo_spatial::{Position, Spatial};

use super::batch::{Batch, Items};
use super::call::{Call, Function};
use super::convert::to_script;
use super::declare::Declaration;
use super::names::Names;
use super::space::Space;
use super::{Outcome, Script, engine, fail, place};
use crate::error::{ModError, Result};

const COMMON: [&str; 6] = ["reads", "writes", "sends", "spatial", "after", "before"];
const FILTERS: [&str; 4] = ["has", "lacks", "changed", "added"];
const OCCASIONS: [(&str, Occasion); 7] = [
    ("on_trigger", Occasion::Trigger),
    ("on_add", Occasion::Add),
    ("on_replace", Occasion::Replace),
    ("on_remove", Occasion::Remove),
    ("on_despawn", Occasion::Despawn),
    ("on_enable", Occasion::Enable),
    ("on_disable", Occasion::Disable),
];

/// One of a script's systems or observers, ready to be added to an app.
pub struct Rule {
    name: String,
    runs: Runs,
    after: Vec<String>,
    before: Vec<String>,
    file: String,
    position: Option<(usize, usize)>,
}

enum Runs {
    System(System),
    Observer(Observer),
}

impl Rule {
    pub(super) fn new(
        script: &Arc<Script>,
        declared: &Declaration,
        names: &Names,
        spatial: Option<Wiring>,
    ) -> Result<Self> {
        let (file, position) = (script.file.clone(), place(declared.position));
        // A name with no plugin in front means one of the mod's own functions, if there is such a one.
        let is_own = |name: &str| script.ast.iter_functions().any(|function| function.name == name);
        let in_full = |name: String| if is_own(&name) { format!("{}/{name}", script.mod_name) } else { name };
        let others = |key| declared.names(key).map(|names| names.into_iter().map(in_full).collect());
        let parts = || Ok((runs(script, declared, names, spatial)?, others("after")?, others("before")?));
        let (runs, after, before) =
            parts().map_err(|error: Box<_>| ModError::new(&file, position, engine::explain(&error)))?;
        Ok(Self { name: declared.function.clone(), runs, after, before, file, position })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// An error at its declaration.
    pub fn blame(&self, message: &str) -> ModError {
        ModError::new(&self.file, self.position, message)
    }

    /// Adds it to the plugin that is being added, with its `after` and `before` if `ordered`.
    pub fn add_to(&self, app: &mut App, ordered: bool) {
        let mut order = match &self.runs {
            Runs::System(system) => app.system(system.clone()),
            Runs::Observer(observer) => app.observe(observer.clone()),
        };
        if ordered {
            self.after.iter().for_each(|name| _ = order.after(name));
            self.before.iter().for_each(|name| _ = order.before(name));
        }
    }
}

fn runs(script: &Arc<Script>, declared: &Declaration, names: &Names, spatial: Option<Wiring>) -> Outcome<Runs> {
    let own = if declared.is_observer {
        OCCASIONS.map(|it| it.0).to_vec()
    } else {
        [&FILTERS[..], &["events", "once"]].concat()
    };
    declared.allow(&[&own[..], &COMMON].concat())?;
    let wiring = match declared.flag("spatial")? {
        true => spatial.map_or_else(|| fail("this game offers mods no spatial search"), Ok)?,
        false => Wiring::PLAIN,
    };
    let (function, mut access) = function(script, declared, names)?;
    if declared.is_observer {
        let observer = ScriptObserver::new(function, declared, names)?;
        return (wiring.observer)(&access, observer).map(Runs::Observer).or_else(fail);
    }
    let system = ScriptSystem::new(function, declared, names)?;
    access = system.query.iter().fold(access, DynamicAccess::query);
    access = system.events.iter().fold(access, DynamicAccess::reads);
    let system = (wiring.system)(&access, system);
    Ok(Runs::System(if declared.flag("once")? { system.once() } else { system }))
}

fn function(script: &Arc<Script>, declared: &Declaration, names: &Names) -> Outcome<(Function, DynamicAccess)> {
    let (mut reads, mut writes, mut sends) = (Vec::new(), Vec::new(), Vec::new());
    for (key, list) in [("reads", &mut reads), ("writes", &mut writes)] {
        for name in declared.names(key)? {
            list.extend(names.values(&name)?.into_iter().cloned());
        }
    }
    for name in [declared.names("has")?, declared.names("changed")?, declared.names("added")?].concat() {
        reads.push(names.components.get(&name)?.clone());
    }
    for name in declared.names("sends")? {
        sends.push(names.events.get(&name)?.clone());
    }
    for key in OCCASIONS[1..].iter().map(|it| it.0) {
        for name in declared.names(key)? {
            reads.push(names.components.get(&name)?.clone());
        }
    }
    reads.extend(writes.iter().cloned());
    let access = reads.iter().fold(DynamicAccess::new(), |access, known| access.reads(&known.of));
    let access = writes.iter().chain(&sends).fold(access, |access, known| access.writes(&known.of));
    Ok((
        Function {
            script: script.clone(),
            name: declared.function.clone(),
            position: declared.position,
            reads,
            writes,
            sends,
        },
        access,
    ))
}

/// Checks that the script has the function, with these parameters.
fn check_signature(Function { script, name, .. }: &Function, parameters: &[&str]) -> Outcome {
    match script.ast.iter_functions().any(|it| it.name == name && it.params.len() == parameters.len()) {
        true => Ok(()),
        false => fail(format_args!("this file needs a function `fn {name}({})`", parameters.join(", "))),
    }
}

/// A function that the schedule calls, with the entities that match and the events that it has not read.
pub struct ScriptSystem {
    function: Function,
    query: Option<DynamicQuery>,
    events: Option<DynamicType>,
}

impl ScriptSystem {
    fn new(function: Function, declared: &Declaration, names: &Names) -> Outcome<Self> {
        let mut query = FILTERS.iter().any(|key| declared.has(key)).then(DynamicQuery::new);
        let filters = [DynamicQuery::with, DynamicQuery::without, DynamicQuery::changed, DynamicQuery::added];
        for (key, filter) in FILTERS.into_iter().zip(filters) {
            for name in declared.names(key)? {
                query = Some(filter(query.unwrap_or_default(), &names.components.get(&name)?.of).or_else(fail)?);
            }
        }
        let events =
            declared.name("events")?.map(|name| names.events.get(&name).map(|it| it.of.clone())).transpose()?;
        let parameters = [query.as_ref().map(|_| "entities"), events.as_ref().map(|_| "events")];
        check_signature(&function, &Vec::from_iter(parameters.into_iter().flatten()))?;
        Ok(Self { function, query, events })
    }

    fn run(&self, mut params: Params<'_>, space: Option<&dyn Space>) -> dacapo::Result {
        let entities = self.query.as_ref().map(|query| params.0.entities(query)).transpose()?.map(Items::Entities);
        let events = self.events.as_ref().map(|event| params.0.read(event)).transpose()?.map(Items::Events);
        let arguments = || Ok(entities.into_iter().chain(events).map(Batch::with_turns).collect());
        Ok(call(&self.function, params, space).run(arguments)?)
    }
}

/// A function that is called when something happens, with the entity and perhaps a value.
pub struct ScriptObserver {
    function: Function,
    occasion: Occasion,
    subject: DynamicType,
}

impl ScriptObserver {
    fn new(function: Function, declared: &Declaration, names: &Names) -> Outcome<Self> {
        let given: Vec<_> = OCCASIONS.iter().filter(|it| declared.has(it.0)).collect();
        let [&(key, occasion)] = given[..] else {
            return fail(format_args!("an observer needs exactly one of {}", OCCASIONS.map(|it| it.0).join(", ")));
        };
        let (space, parameters): (_, &[_]) = match occasion {
            Occasion::Trigger => (&names.events, &["entity", "event"]),
            Occasion::Replace => (&names.components, &["entity", "old"]),
            _ => (&names.components, &["entity"]),
        };
        let subject = space.get(&declared.name(key)?.unwrap_or_default())?.of.clone();
        check_signature(&function, parameters).map(|()| Self { function, occasion, subject })
    }

    fn run(&self, mut on: On<'_, Value>, params: Params<'_>, space: Option<&dyn Space>) -> dacapo::Result {
        let entity = on.get_entity().map_or(rhai::Dynamic::UNIT, rhai::Dynamic::from);
        let value = matches!(self.occasion, Occasion::Trigger | Occasion::Replace).then(|| Value::clone(&on));
        let event = (self.occasion == Occasion::Trigger).then(|| (&self.subject, &mut *on));
        let arguments = || [Ok(entity)].into_iter().chain(value.map(to_script)).collect();
        Ok(Call { event, ..call(&self.function, params, space) }.run(arguments)?)
    }
}

/// The parameters that every script takes.
type Params<'w> = (Dynamic<'w>, Commands<'w>, Option<Res<'w, Time>>, Option<ResMut<'w, Random>>);

fn call<'a>(
    function: &'a Function,
    (world, commands, time, random): Params<'a>,
    space: Option<&'a dyn Space>,
) -> Call<'a> {
    Call { function, world, commands, time: time.map_or_else(Time::default, |time| *time), random, space, event: None }
}

/// Gives a script's function its parameters, with a spatial search or without.
#[derive(Clone, Copy)]
pub struct Wiring {
    system: fn(&DynamicAccess, ScriptSystem) -> System,
    observer: fn(&DynamicAccess, ScriptObserver) -> dacapo::Result<Observer>,
}

impl Wiring {
    const PLAIN: Self = Self {
        system: |access, it| access.system(&it.function.name.clone(), move |params: Params| it.run(params, None)),
        observer: |access, it| {
            let (name, occasion, subject) = (it.function.name.clone(), it.occasion, it.subject.clone());
            access.observer(&name, occasion, &subject, move |on: On<Value>, params: Params| it.run(on, params, None))
        },
    };

    pub fn spatial<P: Position>() -> Self {
        Self {
            system: |access, it| {
                let name = it.function.name.clone();
                access.system(&name, move |params: Params, grid: Spatial<&P>| it.run(params, Some(&*grid)))
            },
            observer: |access, it| {
                let (name, occasion, subject) = (it.function.name.clone(), it.occasion, it.subject.clone());
                let run = move |on: On<Value>, params: Params, grid: Spatial<&P>| it.run(on, params, Some(&*grid));
                access.observer(&name, occasion, &subject, run)
            },
        }
    }
}
