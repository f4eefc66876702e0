//! What a world shows of itself after a tick, as marks that can be new or familiar.
//!
//! The fields whose [`Tempo`] is calm are together the *situation*. So the same position with another key in hand is
//! a new mark.

use dacapo::__private::inspection::{Scanned, Scanner};
use dacapo::World;
use dacapo::data::Value;

use crate::game::{Fault, Game, Source};
use crate::hash::{IdMap, hash_bytes, mix};
use crate::leaves::{Leaf, Values};
use crate::tempo::{Changes, Tempo, Tempos};

/// Of each column, only the first so many values give marks. All are searched for NaN.
const MOST_ROWS: usize = 16;

/// The kinds of [`Mark`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// The author's key.
    Key,
    KeyInSituation,
    Situation,
    /// A component or a resource that has a busy field, in a situation.
    ValueInSituation,
    /// All of a column's values.
    Column,
    /// One field, or a table's count of rows.
    Field,
    /// A goal held, a system ran, or an event was sent.
    Occurrence,
    /// The state just before the situation changed, or the game ended. Rules meet there, and so do their bugs.
    Brink,
}

/// One thing that is true of a state. Each mark that has been seen is a place to play on from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark {
    pub kind: Kind,
    /// The marks of a series are alternatives, such as the values of one field.
    pub series: u64,
    pub id: u64,
}

impl Mark {
    pub fn new(kind: Kind, series: u64, value: u64) -> Self {
        let series = mix(kind as u64, series);
        Self { kind, series, id: mix(series, value) }
    }
}

/// What was last read from a column.
#[derive(Default)]
struct Column {
    /// The last look at which it had rows.
    present: u64,
    /// A hash of the bytes that were read.
    bytes: u64,
    /// A hash of the leaves among them.
    leaves: u64,
    /// For each field, rising, a sum over its values.
    totals: Vec<(u64, u64)>,
    /// Its share of the situation.
    calm: u64,
    /// A hash of each value that has a busy field.
    busy_values: Vec<u64>,
    changed: bool,
}

/// Follows one world from a load on.
pub(crate) struct Observer<'a> {
    game: &'a Game<'a>,
    tempos: &'a Tempos,
    scanner: Scanner,
    columns: IdMap<Column>,
    leaves: Vec<Leaf>,
    looks: u64,
    /// The world's tick, the situation, and a hash of the key or else of the busy values, at the last look.
    tick: u64,
    situation: u64,
    whereabouts: u64,
    pub changes: IdMap<Changes>,
}

impl<'a> Observer<'a> {
    pub fn new(game: &'a Game<'a>, tempos: &'a Tempos) -> Self {
        let (scanner, columns, leaves, changes) = Default::default();
        Self { game, tempos, scanner, columns, leaves, looks: 0, tick: 0, situation: 0, whereabouts: 0, changes }
    }

    /// Looks only for a NaN.
    pub fn check(&mut self, world: &mut World) -> Result<(), Fault> {
        self.scan(world, &mut |_, _| {})
    }

    /// Looks for a NaN, and gives `note` the marks of the state. Those that the last look gave may be left out.
    pub fn look(&mut self, world: &mut World, key: Option<u64>, note: &mut dyn FnMut(Mark)) -> Result<(), Fault> {
        (self.looks, self.tick) = (self.looks + 1, world.tick());
        self.scan(world, &mut |observer, scanned| observer.read(scanned, note))?;

        for (_, gone) in self.columns.extract_if(|_, column| column.present != self.looks) {
            gone.totals.iter().for_each(|total| self.changes.entry(total.0).or_default().count += 1);
        }
        let situation = self.columns.values().fold(0_u64, |sum, column| sum.wrapping_add(column.calm));
        let is_new = situation != self.situation;
        if is_new && self.looks > 1 {
            note(self.brink(situation));
        }
        let busy = self.columns.values().flat_map(|column| &column.busy_values);
        self.whereabouts = key.unwrap_or_else(|| busy.fold(0, |sum, &value| sum.wrapping_add(mix(value, 0))));
        self.situation = situation;
        for (&id, column) in self.columns.iter_mut() {
            if std::mem::take(&mut column.changed) || is_new {
                let marks =
                    column.busy_values.iter().map(|&value| Mark::new(Kind::ValueInSituation, id, value ^ situation));
                marks.for_each(&mut *note);
            }
        }
        note(Mark::new(Kind::Situation, 0, situation));
        if let Some(key) = key {
            note(Mark::new(Kind::Key, 0, key));
            note(Mark::new(Kind::KeyInSituation, 0, mix(situation, key)));
        }
        Ok(())
    }

    /// The mark of the last look's state as the brink of `outcome`.
    pub fn brink(&self, outcome: u64) -> Mark {
        Mark::new(Kind::Brink, mix(self.situation, outcome), self.whereabouts)
    }

    fn scan(&mut self, world: &mut World, read: &mut dyn FnMut(&mut Self, &Scanned<'_>)) -> Result<(), Fault> {
        let (game, mut scanner) = (self.game, std::mem::take(&mut self.scanner));
        let mut with_nan: Option<String> = None;
        let outcome = scanner.scan(world, game.registry, &mut |scanned| {
            let is_allowed = || game.nan_allowed.iter().any(|name| name == scanned.name);
            if scanned.values.is_some_and(|values| Values(values).has_nan()) && !is_allowed() {
                // The order of the columns depends on what this world has held before, and the report must not.
                with_nan = with_nan.take().into_iter().chain([scanned.name.to_owned()]).min();
            }
            read(self, scanned);
        });
        self.scanner = scanner;
        outcome.map_err(|error| {
            let name = error.type_name().unwrap_or("state").to_owned();
            Fault { source: Source::State, name, message: format!("the state cannot be saved: {error}") }
        })?;
        with_nan
            .map_or(Ok(()), |name| Err(Fault { source: Source::State, message: locate_nan(game, world, &name), name }))
    }

    fn read(&mut self, scanned: &Scanned<'_>, note: &mut dyn FnMut(Mark)) {
        let column = self.columns.entry(scanned.id).or_default();
        column.present = self.looks;
        let Some(bytes) = scanned.values else { return };
        let hash = mix(hash_bytes(bytes), mix(scanned.rows as u64, scanned.disabled as u64));
        if scanned.is_event {
            note(Mark::new(Kind::Occurrence, 0, scanned.id));
        }
        if std::mem::replace(&mut column.bytes, hash) == hash {
            return;
        }

        let (leaves, mut values, mut all) = (&mut self.leaves, Values(bytes), 0_u64);
        // The hashes of the calm leaves, and of those and the busy ones.
        let hashes = |leaves: &[Leaf]| {
            leaves.iter().fold((0_u64, 0_u64), |(calm, whole), leaf| {
                let hash = mix(leaf.field, leaf.rough);
                match self.tempos.of(leaf.field) {
                    Tempo::Calm if !scanned.is_event => (calm.wrapping_add(hash), whole.wrapping_add(hash)),
                    Tempo::Calm | Tempo::Busy => (calm, whole.wrapping_add(hash)),
                    Tempo::Clock => (calm, whole),
                }
            })
        };
        leaves.clear();
        leaves.push(Leaf::whole(mix(scanned.id, !1), scanned.rows as i128));
        leaves.push(Leaf::whole(mix(scanned.id, !2), scanned.disabled as i128));
        column.calm = hashes(leaves).0;
        column.busy_values.clear();
        for _ in 0..MOST_ROWS {
            if values.0.is_empty() {
                break;
            }
            let first = leaves.len();
            values.read(scanned.id, leaves);
            let (calm, whole) = hashes(&leaves[first..]);
            column.busy_values.extend((calm != whole).then_some(whole));
            column.calm = column.calm.wrapping_add(if calm == 0 { 0 } else { mix(calm, 0) });
            all = all.wrapping_add(mix(whole, 0));
        }
        // Which further rows were in the bytes, and the order of a hash map, depend on what the world has held before.
        let exact = leaves.iter().fold(all, |sum, leaf| sum.wrapping_add(mix(leaf.field, leaf.exact)));
        if std::mem::replace(&mut column.leaves, exact) == exact {
            return;
        }
        column.changed = true;
        if (2..=MOST_ROWS).contains(&scanned.rows) {
            note(Mark::new(Kind::Column, scanned.id, all));
        }

        leaves.sort_unstable_by_key(|leaf| leaf.field);
        let before = std::mem::take(&mut column.totals);
        for same in leaves.chunk_by(|one, next| one.field == next.field) {
            let field = same[0].field;
            let total = (field, same.iter().fold(0_u64, |sum, leaf| sum.wrapping_add(mix(leaf.exact, 0))));
            if before.binary_search(&total).is_err() {
                same.iter().for_each(|leaf| note(Mark::new(Kind::Field, field, leaf.rough)));
                if self.looks > 1 {
                    let changes = self.changes.entry(field).or_default();
                    changes.count += 1;
                    changes.whole += u32::from(same[0].is_whole);
                    // An early tick's number is too likely to be some other count as well.
                    changes.stamps += u32::from(self.tick > 16 && same.iter().any(|leaf| leaf.exact == self.tick));
                }
            }
            column.totals.push(total);
        }
    }
}

impl Game<'_> {
    /// Judges a state by itself, with a search of all of it for NaN.
    pub fn judge_whole(&self, world: &mut World) -> Result<(), Fault> {
        self.judge(world).and_then(|_| Observer::new(self, &Tempos::default()).check(world))
    }
}

/// Says which value of the type that has this name holds a NaN.
fn locate_nan(game: &Game<'_>, world: &World, name: &str) -> String {
    let component = world.entities().find_map(|entity| {
        let field = nan_field(&game.registry.get(world, entity, name).ok()?)?;
        let owner = world.get::<dacapo::Name>(entity).map_or(String::new(), |name| format!(" ({:?})", name.as_str()));
        Some(format!("{name}{field} of entity {entity}{owner} is NaN"))
    });
    let resource =
        || Some(format!("resource {name}{} is NaN", nan_field(&game.registry.get_resource(world, name).ok()?)?));
    let event = || {
        let events = game.registry.get_events(world, name).ok()?;
        Some(format!("event {name}{} is NaN", events.iter().rev().find_map(|(_, event)| nan_field(event))?))
    };
    component.or_else(resource).or_else(event).unwrap_or_else(|| format!("{name} holds a NaN"))
}

/// The path to the first NaN, such as `.wheels[2].radius`.
fn nan_field(value: &Value) -> Option<String> {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().find_map(|(at, item)| Some(format!("[{at}]{}", nan_field(item)?)))
        }
        Value::Object(members) => {
            members.iter().find_map(|(key, member)| Some(format!(".{key}{}", nan_field(member)?)))
        }
        other => (other == "NaN").then(String::new),
    }
}
