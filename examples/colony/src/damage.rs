//! Wounds and deaths, and the hits that they cause in turn.

use dacapo::data::json;
use dacapo::dynamic::Fields;
use dacapo::prelude::*;
use dacapo::{App, On};
use serde::{Deserialize, Serialize};

use crate::buffs::{Effect, buff};
use crate::combat::Targets;
use crate::spatial::Units;
use crate::{Pos, Sheltered};

/// What makes an entity a unit.
#[derive(Component, Clone, Copy, Default, PartialEq, Debug, Serialize, Deserialize, Fields)]
#[component(tracked)]
pub struct Health {
    /// What is left. The unit dies at zero.
    pub now: f32,
    /// What a full health bar stands for.
    pub max: f32,
}

/// The share of each hit that does no harm.
#[derive(Component, Clone, Copy, Default, PartialEq, Debug, Serialize, Deserialize, Fields)]
pub struct Armor(pub f32);

/// The harm that a unit does to whoever strikes it.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize, Fields)]
pub struct Thorns(pub f32);

/// On a unit that explodes as it dies, and hits its nearest neighbour.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Volatile {
    /// How near the neighbour must be.
    pub radius: f32,
    /// The harm done.
    pub damage: f32,
    /// Who that was as the tick began.
    pub neighbour: Option<Entity>,
}

/// Triggered on a unit that is struck.
#[derive(Event, Clone, Serialize, Deserialize, Fields)]
pub struct Hit {
    /// Who struck, if a unit did.
    pub by: Option<Entity>,
    /// The harm, before armor and shelter.
    pub amount: f32,
}

/// Triggered on a unit whose health has run out, while it is still there.
#[derive(Event, Clone, Serialize, Deserialize, Fields)]
pub struct Died;

/// Counts since the game began.
#[derive(Resource, Clone, Default, Debug, Serialize, Deserialize, Fields)]
pub struct Tally {
    /// Hits on living units.
    pub hits: u64,
    /// Units killed.
    pub deaths: u64,
}

/// The one way to harm a unit.
#[derive(SystemParam)]
pub struct Wounds<'w> {
    victims: Query<'w, (&'static mut Health, Option<&'static Armor>, Has<Sheltered>)>,
    tally: ResMut<'w, Tally>,
    commands: Commands<'w>,
}

impl Wounds<'_> {
    pub fn deal(&mut self, unit: Entity, amount: f32) {
        let Some((health, armor, sheltered)) = self.victims.get_mut(unit) else { return };
        if health.now > 0.0 {
            self.tally.hits += 1;
            health.now -= amount * (1.0 - armor.map_or(0.0, |armor| armor.0)) * if sheltered { 0.5 } else { 1.0 };
            if health.now <= 0.0 {
                self.tally.deaths += 1;
                self.commands.trigger_on(unit, Died);
            }
        }
    }
}

fn wound(hit: On<Hit>, mut wounds: Wounds) {
    wounds.deal(hit.entity(), hit.amount);
}

fn thorns(hit: On<Hit>, thorny: Query<&Thorns>, mut commands: Commands) {
    if let (Some(attacker), Some(thorns)) = (hit.by, thorny.get(hit.entity())) {
        commands.trigger_on(attacker, Hit { by: None, amount: thorns.0 });
    }
}

/// It searches before anything moves or dies, so it shares the tick's one grid. A search at each death would need a new one.
fn find_neighbours(mut bombs: Query<(Entity, &Pos, &mut Volatile)>, units: Units) {
    bombs.par_for_each(|(unit, at, bomb)| {
        bomb.neighbour = units.nearest(at.0, bomb.radius, |spot| spot.entity != unit).map(|spot| spot.entity);
    });
}

fn explode(death: On<Died>, bombs: Query<&Volatile>, mut commands: Commands) {
    if let Some(&Volatile { neighbour: Some(neighbour), damage, .. }) = bombs.get(death.entity()) {
        commands.trigger_on(neighbour, Hit { by: None, amount: damage });
    }
}

/// Despawns the dead, and enrages those who hunted them.
fn bury(death: On<Died>, targeted: Relations<Targets>, time: Res<Time>, mut commands: Commands) {
    for hunter in targeted.sources(death.entity()) {
        commands.spawn(buff(hunter, Effect::Rage(0.5), time.tick() + 60));
    }
    commands.despawn(death.entity());
}

/// The second half of the combat plugin.
pub fn install(app: &mut App) {
    app.component::<Health>("health").component::<Armor>("armor");
    app.component::<Thorns>("thorns").component::<Volatile>("volatile").resource_or_default::<Tally>("tally");
    app.system(find_neighbours).before("movement");
    // Older saves have one `stats` for both.
    app.registry_mut().migrate("stats", 1, |unit| {
        let stats = unit["stats"].take();
        unit["health"] = json!({ "now": stats["hp"], "max": stats["max_hp"] });
        unit["armor"] = json!(stats["armor"]);
        Ok(())
    });
    app.observe(wound);
    app.observe(thorns);
    app.observe(explode);
    app.observe(bury);
}
