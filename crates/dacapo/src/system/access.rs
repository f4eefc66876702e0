//! All that a system's parameters ask for, and the checks on it.

use std::any::TypeId;
use std::sync::Arc;

use crate::base::{Error, ErrorKind, Interner, Result};
use crate::component::Info;
use crate::query::QueryInfo;
use crate::world::World;

static ACCESS: Interner<Access> = Interner::new();

/// Which member of which `ParamSet` a borrow is in, outermost first.
type Turn = Vec<(u32, u32)>;

/// Whether two borrows are in different members of one set, and so are never held together.
fn take_turns(one: &Turn, other: &Turn) -> bool {
    one.iter().zip(other).find(|(one, other)| one != other).is_some_and(|(one, other)| one.0 == other.0)
}

/// A list of parameters, as far as its access goes.
pub(super) trait Declares: 'static {
    fn declare(access: &mut Access);
}

/// All that a system reads, writes and does. It decides where the system is allowed, and what it can overlap with.
#[derive(Clone, Default)]
pub struct Access {
    /// What declared it, unless its borrows conflict with one another.
    sound_for: Option<TypeId>,
    queries: Vec<(&'static QueryInfo, Turn)>,
    /// Each resource, and whether it is written.
    resources: Vec<(&'static Info, bool, Turn)>,
    /// `&World` parameters.
    whole_world: Vec<Turn>,
    /// What its caches read before it starts.
    caches: Vec<Access>,
    /// The channels that it reads and sends to, with the names of their events.
    pub(super) receives: Vec<(&'static Info, String)>,
    pub(super) sends: Vec<(&'static Info, String)>,
    /// Gives a new reader of the state, by its name, its position in each channel.
    pub(super) enrolments: Vec<fn(&mut World, &Arc<str>)>,
    /// Moves such a reader past every event of each channel.
    pub(super) catch_ups: Vec<fn(&mut World, &Arc<str>)>,
    /// How many `Commands` and `ViewCommands` it takes.
    pub(super) commands: u32,
    pub(super) view_commands: u32,
    /// The name of a parameter that only a view may have.
    pub(super) view_only: Option<&'static str>,
    /// Whether it takes `&mut World`.
    pub(super) exclusive: bool,
    /// Whether it changes the world's structure when it returns.
    pub(super) structural: bool,
    /// Whether it may change any tracked value when it returns, other than by commands. Those sweep if there are any.
    pub(super) sweeps_all: bool,
    /// The tracked types that it writes, and those that it has change filters for.
    pub(super) sweeps: Vec<&'static Info>,
    pub(super) watches: Vec<&'static Info>,
    pub(super) toggles: bool,
    /// Whether it has any of the last three.
    pub(super) settles: bool,
    /// Whether there is nothing to do for it but to prepare and finish its parameters.
    pub(super) simple: bool,
    /// What its `Dynamic` parameter may reach, and how many of those it takes.
    #[cfg(feature = "serde")]
    pub(super) dynamic: Option<&'static crate::query::DynamicRights>,
    pub(super) dynamic_params: u32,
    /// While it is being declared: the members that are open, and how many `ParamSet`s there have been.
    turn: Turn,
    sets: u32,
}

impl Access {
    pub(super) fn of<P: Declares>() -> &'static Self {
        ACCESS.get::<P>(|_| Self::new(P::declare, TypeId::of::<P>()))
    }

    fn new(declare: fn(&mut Self), params: TypeId) -> Self {
        Self { sound_for: Some(params), ..Self::default() }.extended(&declare)
    }

    /// This, with more that the same parameters ask for.
    pub(super) fn extended(&self, declare: &dyn Fn(&mut Self)) -> Self {
        let mut access = self.clone();
        declare(&mut access);
        access.sweeps_all = access.structural;
        access.structural |= access.commands + access.view_commands > 0 || access.toggles;
        access.settles = !access.sweeps.is_empty() || !access.watches.is_empty() || access.toggles;
        access.simple = !access.structural && !access.settles;
        Self { sound_for: access.check_borrows().ok().and(self.sound_for), ..access }
    }

    /// Whether `P` declared this, and no two of its borrows can alias.
    #[inline(always)]
    pub(super) fn is_sound_for<P: Declares>(&self) -> bool {
        self.sound_for == Some(TypeId::of::<P>())
    }

    #[cfg(feature = "serde")]
    pub(super) fn dynamic_rights(&self) -> &'static crate::query::DynamicRights {
        self.dynamic.unwrap_or(crate::query::DynamicRights::NONE)
    }

    pub(super) fn exclusive() -> &'static Self {
        ACCESS.get::<World>(|_| Self { exclusive: true, structural: true, ..Self::default() })
    }

    pub(super) fn query(&mut self, query: &'static QueryInfo) {
        self.sweeps.extend(query.writes().filter(|info| info.tracking.is_some()));
        self.watches.extend(&query.access.watches);
        self.toggles |= !query.access.toggles.is_empty();
        self.queries.push((query, self.turn.clone()));
    }

    pub(super) fn resource(&mut self, info: &'static Info, writes: bool) {
        self.sweeps.extend((writes && info.resource_tracking.is_some()).then_some(info));
        self.resources.push((info, writes, self.turn.clone()));
    }

    pub(super) fn cache(&mut self, declare_source: fn(&mut Self)) {
        declare_source(self.caches.push_mut(Self::default()));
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

    pub(super) fn sees_whole_world(&self) -> bool {
        !self.whole_world.is_empty()
    }

    fn sees_cosmetic(&self) -> bool {
        self.queries.iter().any(|query| query.0.cosmetic) || self.caches.iter().any(Self::sees_cosmetic)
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
                return Err(query.aliasing_error(info));
            }
            let mut earlier = self.queries[..at].iter().filter(|other| !take_turns(turn, &other.1));
            let follows =
                |other: &(&QueryInfo, _)| query.follows_a_write_of(other.0).or(other.0.follows_a_write_of(query));
            if let Some(info) = earlier.clone().find_map(follows) {
                return Err(QueryInfo::following_error(info));
            }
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
        if self.dynamic_params > 1 {
            return Err(conflict("takes `Dynamic` twice".into()).help("keep one, and pass it on as `&mut Dynamic`"));
        }
        if self.commands + self.view_commands > 1 {
            return Err(conflict("takes commands twice".into()).help("keep one, and pass it on as `&mut Commands`"));
        }
        Ok(())
    }

    /// Checks that a schedule may run it. The error's message continues a sentence that starts with the system's name.
    pub(super) fn check_simulation(&self) -> Result {
        self.check_borrows()?;
        let cosmetic = self.sees_cosmetic().then_some("a query for Cosmetic entities");
        match self.view_only.or(cosmetic) {
            Some(what) => Err(Error::new(ErrorKind::NotAllowed, format!("takes {what}, which only a view may"))
                .help("add it to a `View`")),
            None => Ok(()),
        }
    }

    pub(super) fn check_condition(&self) -> Result {
        self.check_simulation()?;
        let written = self.writes().map(|(info, _)| format!("writes {info}")).next();
        let acts = (self.structural || !self.sends.is_empty()).then(|| "changes the world".to_owned());
        match written.or(acts) {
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
        // Caches are brought up to date before any system of a batch is called, so only an earlier writer matters.
        if let Some(conflict) = self.caches.iter().find_map(|cache| cache.conflict_with(earlier)) {
            return Some(conflict);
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
        let seen_by_all =
            |one: &Self, other: &Self| other.writes().next().filter(|_| one.sees_whole_world()).map(|it| (it.0, false));
        let values = queries.or(resources).or(tracked(self, earlier)).or(tracked(earlier, self));
        let values = values.or(seen_by_all(self, earlier)).or(seen_by_all(earlier, self));
        // Events are added when their sender returns, so only a later reader has to wait.
        let sent = earlier
            .sends
            .iter()
            .find(|sent| self.sees_whole_world() || self.receives.iter().any(|read| read.0 == sent.0));
        // A read position is state too, and is also written on return.
        let sees_position = self.sees_whole_world() && earlier.has_position();
        values
            .map(|(info, both)| clash(info, both))
            .or(sent.map(|(_, event)| format!("it reads the {event} events sent there")))
            .or(sees_position.then(|| "it sees the whole world, and so how far that has read".into()))
    }
}

/// The accesses of systems that can run at the same time.
#[cfg(feature = "parallel")]
pub(crate) struct Compatible(Vec<&'static Access>);

#[cfg(feature = "parallel")]
impl Compatible {
    /// Panics if one conflicts with an earlier one.
    pub(super) fn new(all: Vec<&'static Access>) -> Self {
        for (at, access) in all.iter().enumerate() {
            assert_eq!(all[..at].iter().find_map(|earlier| access.conflict_with(earlier)), None);
        }
        Self(all)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &'static Access> {
        self.0.iter().copied()
    }
}
