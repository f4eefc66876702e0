//! Checking a schedule, and cutting it into batches of systems that can overlap.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::builder::{Body, Check, System, Work};
use super::executor::Pace;
use super::{Context, Needs};
use crate::error::{Error, ErrorKind, Result};

#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    /// The systems that have a read position.
    pub readers: Vec<Context>,
    /// The name of every system and group.
    pub names: Vec<Arc<str>>,
}

#[repr(u8)]
pub(super) enum Step {
    Batch(Batch),
    /// A group that decides as a whole whether and how often to run. Any other is merged into its parent.
    Group {
        gate: Gate,
        repeat: Option<(Check, u32)>,
        steps: Vec<Step>,
    },
}

/// Consecutive systems of which no two conflict. Only the last can fail or change the world's structure.
pub(super) struct Batch {
    pub systems: Vec<Planned>,
    /// Why its first system cannot join the batch before.
    pub waits: Option<String>,
    pub pace: Pace,
}

pub(super) struct Planned {
    pub body: Arc<dyn Body<()>>,
    pub context: Context,
    pub gate: Gate,
    fallible: bool,
    /// How long it took when it was last timed.
    pub nanos: AtomicU64,
}

/// All that can keep a system or a group from running.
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
        let needs = self.context.needs;
        let ends_batch = match () {
            () if needs.exclusive => Some("that takes the whole world"),
            () if needs.structural => Some("its commands come first"),
            () if self.fallible => Some("that may fail"),
            () => None,
        };
        let conditions = next.gate.conditions.iter().map(|check| check.context.needs);
        let conflict = || {
            std::iter::once(next.context.needs).chain(conditions).find_map(|theirs: &Needs| theirs.conflict_with(needs))
        };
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
            let gate = Gate {
                path,
                conditions: conditions.clone(),
                pausable,
                once: *once,
                plain: conditions.is_empty() && !pausable && !once,
            };
            let (reads, repeat) = match work {
                Work::Function { needs, .. } => (needs.has_position(), None),
                Work::Group { repeat, .. } => (false, repeat.as_ref()),
            };
            for Check { context, .. } in conditions.iter().chain(repeat.map(|repeat| &repeat.0)) {
                let joint = format!(" has the condition `{}`, and that ", context.name);
                context.needs.check_condition().map_err(|error| error.in_system(name, &joint))?;
            }
            if reads || *once {
                if remembered.contains(name) {
                    let message = "is added twice, but the world keeps how far it has read, or whether it has run, under its name";
                    return Err(Error::new(ErrorKind::BadName, message)
                        .help("tell them apart with `.named(\"...\")`")
                        .in_system(name, " "));
                }
                remembered.push(name.clone());
            }
            self.names.push(name.clone());
            match work {
                Work::Function { body, needs, fallible } => {
                    needs.check_simulation().map_err(|error| error.in_system(name, " "))?;
                    let context = Context { name: name.clone(), view: false, needs };
                    self.readers.extend(reads.then(|| context.clone()));
                    place(
                        Planned { body: body.clone(), context, gate, fallible: *fallible, nanos: AtomicU64::new(0) },
                        steps,
                    );
                }
                Work::Group { members, repeat: None } if conditions.is_empty() && !once => {
                    self.add(members, &gate, steps, remembered)?
                }
                Work::Group { members, repeat } => {
                    let mut inner = Vec::new();
                    self.add(members, &gate, &mut inner, remembered)?;
                    steps.push(Step::Group { gate, repeat: repeat.clone(), steps: inner });
                }
            }
        }
        Ok(())
    }

    /// Every batch, in order.
    pub fn batches(&self) -> Vec<&Batch> {
        fn collect<'a>(steps: &'a [Step], batches: &mut Vec<&'a Batch>) {
            for step in steps {
                match step {
                    Step::Batch(batch) => batches.push(batch),
                    Step::Group { steps, .. } => collect(steps, batches),
                }
            }
        }
        let mut batches = Vec::new();
        collect(&self.steps, &mut batches);
        batches
    }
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
    steps.push(Step::Batch(Batch { systems: vec![system], waits, pace: Pace::default() }));
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path.join("/"))?;
        let conditions = self.conditions.iter().map(|check| format!("if {}", check.context.name));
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
                    Step::Group { gate, repeat, steps } => {
                        let rounds =
                            |(check, cap): &(Check, u32)| format!(", up to {cap} times while {}", check.context.name);
                        writeln!(f, "{:indent$}group {gate}{}:", "", repeat.as_ref().map_or(String::new(), rounds))?;
                        print(steps, indent + 3, number, f)?;
                    }
                }
            }
            Ok(())
        }
        print(&self.steps, 0, &mut 0, f)
    }
}
