//! All that a system's parameters ask for, and the checks on it.

use super::{Context, SystemParam};
use crate::component::Info;
use crate::error::{Error, ErrorKind, Result};
use crate::intern::Interner;
use crate::query::QueryInfo;
use crate::world::World;

static NEEDS: Interner<Needs> = Interner::new();

/// Which member of which `ParamSet` a borrow is in, outermost first.
type Turn = Vec<(u32, u32)>;

/// Whether two borrows are in different members of one set, and so are never held together.
fn take_turns(one: &Turn, other: &Turn) -> bool {
    one.iter().zip(other).find(|(one, other)| one != other).is_some_and(|(one, other)| one.0 == other.0)
}

#[derive(Default)]
pub struct Needs {
    queries: Vec<(&'static QueryInfo, Turn)>,
    /// Each resource, and whether it is written.
    resources: Vec<(&'static Info, bool, Turn)>,
    /// `&World` parameters.
    whole_world: Vec<Turn>,
    /// The channels that it reads and sends to, with the names of their events.
    pub(super) receives: Vec<(&'static Info, String)>,
    pub(super) sends: Vec<(&'static Info, String)>,
    /// Gives a new reader its position in each channel.
    pub(super) enrolments: Vec<fn(&mut World, &Context)>,
    pub(super) commands: u32,
    pub(super) view_commands: u32,
    /// A parameter that only a view may have.
    pub(super) view_only: Option<&'static str>,
    pub(super) exclusive: bool,
    /// Whether it changes the world's structure when it returns.
    pub(super) structural: bool,
    /// The tracked types that it writes, and those that it has change filters for.
    pub(super) sweeps: Vec<&'static Info>,
    pub(super) watches: Vec<&'static Info>,
    pub(super) toggles: bool,
    /// Whether there is nothing to do for it but to prepare and finish its parameters.
    pub(super) simple: bool,
    turn: Turn,
    sets: u32,
}

impl Needs {
    pub(super) fn of<P: SystemParam + 'static>() -> &'static Self {
        NEEDS.get::<P>(|_| {
            let mut needs = Self::default();
            P::declare(&mut needs);
            needs.structural |= needs.commands + needs.view_commands > 0 || needs.toggles;
            needs.simple = !needs.structural && needs.sweeps.is_empty() && needs.watches.is_empty();
            needs
        })
    }

    pub(super) fn exclusive() -> &'static Self {
        NEEDS.get::<World>(|_| Self { exclusive: true, structural: true, ..Self::default() })
    }

    pub(super) fn query(&mut self, query: &'static QueryInfo) {
        self.sweeps.extend(query.writes().filter(|info| info.tracking.is_some()));
        self.watches.extend(&query.access.watches);
        self.toggles |= !query.access.toggles.is_empty();
        self.queries.push((query, self.turn.clone()));
    }

    pub(super) fn resource(&mut self, info: &'static Info, writes: bool) {
        self.resources.push((info, writes, self.turn.clone()));
    }

    pub(super) fn whole_world(&mut self) {
        self.whole_world.push(self.turn.clone());
    }

    /// Adds parameters of which only one is held at a time.
    pub(super) fn in_turn(&mut self, members: &[fn(&mut Self)]) {
        self.sets += 1;
        let set = self.sets;
        for (member, declare) in (0..).zip(members) {
            self.turn.push((set, member));
            declare(self);
            self.turn.pop();
        }
    }

    pub(super) fn has_position(&self) -> bool {
        !self.receives.is_empty() || !self.watches.is_empty()
    }

    /// Each type that it writes, with the turn in which it does.
    fn writes(&self) -> impl Iterator<Item = (&'static Info, &Turn)> {
        let components = self.queries.iter().flat_map(|(query, turn)| query.writes().map(move |info| (info, turn)));
        components.chain(self.resources.iter().filter(|resource| resource.1).map(|(info, _, turn)| (*info, turn)))
    }

    /// Checks that no two of its borrows can alias. No system runs without passing this.
    fn check_borrows(&self) -> Result {
        let conflict = |message: String| Error::new(ErrorKind::Conflict, message);
        for (at, (query, turn)) in self.queries.iter().enumerate() {
            if let Some(info) = query.aliased {
                return Err(QueryInfo::aliasing_error(info));
            }
            let mut earlier = self.queries[..at].iter().filter(|other| !take_turns(turn, &other.1));
            if let Some((info, both)) = earlier.find_map(|other| query.conflict(other.0)) {
                let what = if both {
                    format!("writes {info} in two queries")
                } else {
                    format!("reads {info} in one query and writes it in another")
                };
                let help = "for some marker `M`, add With<M> to one and Without<M> to the other; or use them in turn, in a `ParamSet`";
                return Err(conflict(format!("{what}, and an entity could match both")).help(help));
            }
        }
        for (at, (info, writes, turn)) in self.resources.iter().enumerate() {
            if self.resources[..at]
                .iter()
                .any(|other| other.0 == *info && (*writes || other.1) && !take_turns(turn, &other.2))
            {
                return Err(conflict(format!("takes the resource {info} twice, and one of the two writes"))
                    .help(format_args!("keep only `ResMut<{info}>`")));
            }
        }
        if let Some((info, _)) =
            self.writes().find(|(_, turn)| self.whole_world.iter().any(|other| !take_turns(turn, other)))
        {
            return Err(conflict(format!("writes {info} while it also takes `&World`"))
                .help("take `&mut World` alone, or use them in turn, in a `ParamSet`"));
        }
        if self.commands + self.view_commands > 1 {
            return Err(conflict("takes commands twice".into()).help("keep one, and pass it on as `&mut Commands`"));
        }
        Ok(())
    }

    /// The error reads on from the system's name.
    pub(super) fn check_simulation(&self) -> Result {
        self.check_borrows()?;
        let cosmetic = self.queries.iter().any(|query| query.0.cosmetic).then_some("a query for Cosmetic entities");
        match self.view_only.or(cosmetic) {
            Some(what) => Err(Error::new(ErrorKind::NotAllowed, format!("takes {what}, which only a view may"))
                .help("add it to a `View`")),
            None => Ok(()),
        }
    }

    pub(super) fn check_condition(&self) -> Result {
        self.check_simulation()?;
        let written = self.writes().map(|(info, _)| format!("writes {info}")).next();
        let reads_on = self.has_position().then(|| "reads events or changes".to_owned());
        let acts = (self.structural || !self.sends.is_empty()).then(|| "changes the world".to_owned());
        match written.or(reads_on).or(acts) {
            Some(what) => Err(Error::new(ErrorKind::NotAllowed, format!("{what}, which a run condition may not"))),
            None => Ok(()),
        }
    }

    pub(super) fn check_view(&self) -> Result {
        self.check_borrows()?;
        let refuse = |what: String, help: &str| {
            Err(Error::new(ErrorKind::NotAllowed, format!("{what}, but a view cannot change the state")).help(help))
        };
        let queries = self.queries.iter().map(|query| query.0).filter(|query| !query.cosmetic);
        if let Some(info) = queries
            .flat_map(|query| query.writes().chain(query.access.toggles.iter().copied()))
            .find(|info| info.is_state())
        {
            return refuse(
                format!("writes {info}"),
                "add With<Cosmetic> to the query, or declare the component `transient`",
            );
        }
        if let Some((info, ..)) = self.resources.iter().find(|(info, writes, _)| *writes && info.is_state()) {
            return refuse(
                format!("writes the resource {info}"),
                "declare it `#[resource(transient)]`, or queue an input instead",
            );
        }
        match self.sends.first() {
            Some((_, event)) => {
                refuse(format!("sends {event} events"), "queue an input, and let the schedule send them")
            }
            None if self.commands > 0 => refuse("takes `Commands`".into(), "take `ViewCommands`"),
            None if self.exclusive => refuse("takes `&mut World`".into(), "take `&World`, or `ViewCommands`"),
            None => Ok(()),
        }
    }

    /// Why this cannot run at the same time as `earlier`, which comes before it in the schedule.
    pub(super) fn conflict_with(&self, earlier: &Self) -> Option<String> {
        if self.exclusive {
            return Some("it takes the whole world".into());
        }
        let clash =
            |info: &Info, both| format!("{} {info}", if both { "both write" } else { "one reads and one writes" });
        let queries =
            self.queries.iter().find_map(|ours| earlier.queries.iter().find_map(|theirs| ours.0.conflict(theirs.0)));
        let resources = self.resources.iter().find_map(|&(info, writes, _)| {
            let theirs = earlier.resources.iter().find(|theirs| theirs.0 == info && (writes || theirs.1))?;
            Some((info, writes && theirs.1))
        });
        // A sweep covers a whole type, so filters cannot keep the users of a tracked one apart.
        let tracked = |one: &Self, other: &Self| {
            let info = *one.sweeps.iter().find(|info| other.sweeps.contains(info) || other.watches.contains(info))?;
            Some((info, other.sweeps.contains(&info)))
        };
        let seen_by_all = |one: &Self, other: &Self| {
            other.writes().next().filter(|_| !one.whole_world.is_empty()).map(|it| (it.0, false))
        };
        let values = queries.or(resources).or(tracked(self, earlier)).or(tracked(earlier, self));
        let values = values.or(seen_by_all(self, earlier)).or(seen_by_all(earlier, self));
        // Events are added when their sender returns, so only a later reader has to wait.
        let sent = earlier
            .sends
            .iter()
            .find(|sent| !self.whole_world.is_empty() || self.receives.iter().any(|read| read.0 == sent.0));
        values
            .map(|(info, both)| clash(info, both))
            .or(sent.map(|(_, event)| format!("it reads the {event} events sent there")))
    }
}
