//! Checking a schedule, and cutting it into batches of systems that can overlap.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::access::Access;
use super::builder::{Body, Check, System, Work};
use super::context::Context;
use super::pace::Pace;
use crate::base::{Error, ErrorKind, Result};

/// A checked schedule, as the steps that the executor goes through.
#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    /// The systems that have a read position.
    pub readers: Vec<Context>,
    /// The name of every system and group.
    pub names: Vec<Arc<str>>,
}

/// One line of a plan.
#[repr(u8)]
pub(super) enum Step {
    Batch(Batch),
    /// A group that decides as a whole whether and how often to run. Any other is merged into its parent.
    Group {
        gate: Gate,
        repeat: Option<(Check, u32)>,
        steps: Vec<Step>,
        /// What runs if the cap ends the repeats.
        at_cap: Vec<Step>,
    },
}

/// Consecutive systems of which no two conflict. Only the last can fail or change the world's structure.
pub(super) struct Batch {
    pub systems: Vec<Planned>,
    /// Why its first system cannot join the batch before.
    pub waits: Option<String>,
    pub pace: Pace,
    /// The proof that its systems can overlap, made when they first do.
    #[cfg(feature = "parallel")]
    pub compatible: std::sync::OnceLock<super::access::Compatible>,
}

/// One system in a plan.
pub(super) struct Planned {
    pub body: Arc<dyn Body<()>>,
    pub context: Context,
    pub gate: Gate,
    fallible: bool,
    /// How long it took when it was last timed.
    pub nanos: AtomicU64,
}

/// The run conditions, switches and flags that can keep a system or a group from running.
#[derive(Clone, Default)]
pub(super) struct Gate {
    /// The names of the groups around it, and last its own.
    pub path: Vec<Arc<str>>,
    pub conditions: Vec<Check>,
    pub pausable: bool,
    pub once: bool,
    /// Whether only a switch can close it.
    pub plain: bool,
}

impl Gate {
    pub fn name(&self) -> &Arc<str> {
        self.path.last().expect("a gate has its own name")
    }
}

impl Planned {
    /// Why `next` must wait for this system.
    fn holds_up(&self, next: &Self) -> Option<String> {
        let access = self.context.access;
        let ends_batch = match () {
            () if access.exclusive => Some("that takes the whole world"),
            () if access.structural => Some("its commands come first"),
            () if self.fallible => Some("that may fail"),
            // A condition's position is moved when it is asked, which in a batch is before any of it has run.
            () if next.gate.conditions.iter().any(|check| check.context.access.has_position()) => {
                Some("its condition reads events or changes")
            }
            () => None,
        };
        let conditions = next.gate.conditions.iter().map(|check| check.context.access);
        let conflict_with = |theirs: &Access| {
            let sees_run = self.gate.once && theirs.sees_whole_world();
            theirs
                .conflict_with(access)
                .or(sees_run.then(|| "it sees the whole world, and so whether that has run".into()))
        };
        let conflict = || std::iter::once(next.context.access).chain(conditions).find_map(conflict_with);
        ends_batch.map(str::to_owned).or_else(conflict).map(|why| format!("after `{}`: {why}", self.context.name))
    }
}

impl Plan {
    pub fn new(systems: &[System]) -> Result<Self> {
        let (mut plan, mut steps) = (Self::default(), Vec::new());
        plan.add(systems, &Gate::default(), &mut steps, &mut Vec::new())?;
        Ok(Self { steps, ..plan })
    }

    /// `remembered` collects the names under which the world keeps something.
    fn add(
        &mut self,
        systems: &[System],
        outer: &Gate,
        steps: &mut Vec<Step>,
        remembered: &mut Vec<Arc<str>>,
    ) -> Result {
        for System { name, work, conditions, pausable, once } in systems {
            let pausable = *pausable || outer.pausable;
            let path = outer.path.iter().chain([name]).cloned().collect();
            let mut placed = Vec::new();
            for (number, check) in (1..).zip(conditions) {
                placed.push(self.condition(check, name, &number, remembered)?);
            }
            let gate = Gate {
                path,
                conditions: placed,
                pausable,
                once: *once,
                plain: conditions.is_empty() && !pausable && !once,
            };
            let reads = matches!(work, Work::Function { access, .. } if access.has_position());
            if reads || *once {
                remember(name, name, remembered)?;
            }
            self.names.push(name.clone());
            match work {
                Work::Function { body, access, fallible } => {
                    access.check_simulation().map_err(|error| error.in_system(name, " "))?;
                    let context = Context::new(name.clone(), false, access);
                    self.readers.extend(reads.then(|| context.clone()));
                    place(
                        Planned { body: body.clone(), context, gate, fallible: *fallible, nanos: AtomicU64::new(0) },
                        steps,
                    );
                }
                Work::Group { repeat: None, at_cap, .. } if !at_cap.is_empty() => {
                    let message = format!("the group `{name}` has an `on_cap`, but no `repeat_while` to give it a cap");
                    return Err(Error::new(ErrorKind::NotAllowed, message));
                }
                Work::Group { members, repeat: None, .. } if conditions.is_empty() && !once => {
                    self.add(members, &gate, steps, remembered)?
                }
                Work::Group { members, repeat, at_cap } => {
                    let repeat = match repeat {
                        Some((check, cap)) => Some((self.condition(check, name, &"while", remembered)?, *cap)),
                        None => None,
                    };
                    let (mut inner, mut last) = (Vec::new(), Vec::new());
                    self.add(members, &gate, &mut inner, remembered)?;
                    self.add(at_cap, &gate, &mut last, remembered)?;
                    steps.push(Step::Group { gate, repeat, steps: inner, at_cap: last });
                }
            }
        }
        Ok(())
    }

    /// Checks one of a system's conditions, and names its read positions after the system and its `place` there.
    fn condition(
        &mut self,
        check: &Check,
        system: &str,
        place: &dyn fmt::Display,
        remembered: &mut Vec<Arc<str>>,
    ) -> Result<Check> {
        let (mut check, joint) = (check.clone(), format!(" has the condition `{}`, and that ", check.name));
        check.context.access.check_condition().map_err(|error| error.in_system(system, &joint))?;
        if check.context.access.has_position() {
            check.context.name = format!("{system}?{place}").into();
            remember(&check.context.name, system, remembered)?;
            self.readers.push(check.context.clone());
        }
        Ok(check)
    }

    /// Every batch, in order.
    pub fn batches(&self) -> Vec<&Batch> {
        fn collect<'a>(steps: &'a [Step], batches: &mut Vec<&'a Batch>) {
            for step in steps {
                match step {
                    Step::Batch(batch) => batches.push(batch),
                    Step::Group { steps, at_cap, .. } => {
                        [steps, at_cap].into_iter().for_each(|it| collect(it, batches))
                    }
                }
            }
        }
        let mut batches = Vec::new();
        collect(&self.steps, &mut batches);
        batches
    }
}

/// Notes a name under which the world keeps something for `system`, unless it is taken.
fn remember(name: &Arc<str>, system: &str, remembered: &mut Vec<Arc<str>>) -> Result {
    if remembered.contains(name) {
        let message = "is added twice, but the world keeps how far it has read, or whether it has run, under its name";
        let error = Error::new(ErrorKind::BadName, message).help("tell them apart with `.named(\"...\")`");
        return Err(error.in_system(system, " "));
    }
    remembered.push(name.clone());
    Ok(())
}

/// Adds a system to the last batch if it can overlap with all of it, and else starts a new one.
fn place(system: Planned, steps: &mut Vec<Step>) {
    let waits = match steps.last_mut() {
        Some(Step::Batch(batch)) => match batch.systems.iter().rev().find_map(|earlier| earlier.holds_up(&system)) {
            None => return batch.systems.push(system),
            why => why,
        },
        Some(Step::Group { gate, .. }) => Some(format!("after the group `{}`", gate.name())),
        None => None,
    };
    steps.push(Step::Batch(Batch {
        systems: vec![system],
        waits,
        pace: Pace::default(),
        #[cfg(feature = "parallel")]
        compatible: std::sync::OnceLock::new(),
    }));
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A plugin's names have a slash of their own.
        let joint = if self.path.iter().all(|name| name.contains('/')) { " > " } else { "/" };
        f.write_str(&self.path.join(joint))?;
        let conditions = self.conditions.iter().map(|check| format!("if {}", check.name));
        let flags = [(self.pausable, "pausable"), (self.once, "once")].into_iter().filter(|flag| flag.0);
        let notes: Vec<_> = conditions.chain(flags.map(|flag| flag.1.to_owned())).collect();
        if notes.is_empty() { Ok(()) } else { write!(f, " [{}]", notes.join(", ")) }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn print(steps: &[Step], indent: usize, number: &mut usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            for step in steps {
                match step {
                    Step::Batch(batch) => {
                        *number += 1;
                        let systems: Vec<_> = batch.systems.iter().map(|system| system.gate.to_string()).collect();
                        let waits = batch.waits.as_ref().map_or(String::new(), |why| format!("  ({why})"));
                        writeln!(f, "{:indent$}{number}. {}{waits}", "", systems.join(" | "))?;
                    }
                    Step::Group { gate, repeat, steps, at_cap } => {
                        let rounds = |(check, cap): &(Check, u32)| format!(", up to {cap} times while {}", check.name);
                        writeln!(f, "{:indent$}group {gate}{}:", "", repeat.as_ref().map_or(String::new(), rounds))?;
                        print(steps, indent + 3, number, f)?;
                        if !at_cap.is_empty() {
                            writeln!(f, "{:indent$}if that reaches its cap:", "")?;
                            print(at_cap, indent + 3, number, f)?;
                        }
                    }
                }
            }
            Ok(())
        }
        print(&self.steps, 0, &mut 0, f)
    }
}
