//! The game, played by a search for orders that break it. `PLAYTEST_TICKS=1000000` makes the search longer.

use colony::*;
use dacapo::prelude::*;
use dacapo_playtest::{Dice, Playtest};

/// So few that there is a squad for each of the first three factions, and that they soon meet.
const COLONISTS: usize = 30;
const PLAYERS: usize = 3;

/// A client may send anything, so some orders name entities, places and factions that make no sense.
fn order(dice: &mut Dice, world: &World, _: usize) -> Option<Order> {
    if !dice.chance(0.03) {
        return None;
    }
    if dice.chance(0.3) {
        return Some(Order::Ally { with: dice.whole(0..=7), on: dice.chance(0.5) });
    }
    let mut things = Vec::from_iter(world.query_ref::<Entity, With<Team>>().iter());
    things.push(Entity::PLACEHOLDER);
    let units = (0..dice.whole(0..=12)).map(|_| dice.pick(&things)).collect();
    Some(Order::Move { units, to: (dice.whole(-20..=70), dice.whole(-20..=70)) })
}

/// A check of each entity that has a `T`. Its error names the first that fails.
fn every<T: Component>(test: impl Fn(&World, Entity, &T) -> bool) -> impl Fn(&World) -> Result<(), String> {
    move |world| match world.query_ref::<(Entity, &T), ()>().iter().find(|(entity, it)| !test(world, *entity, it)) {
        Some((entity, _)) => Err(format!("not so for entity {entity}")),
        None => Ok(()),
    }
}

fn is_on_the_map(world: &World, _: Entity, at: &Pos) -> bool {
    at.0.min_element() >= 0.0 && at.0.max_element() <= world.resource::<MapSize>().0
}

fn is_in_a_squad_of_its_team(world: &World, unit: Entity, _: &Health) -> bool {
    world.get::<InSquad>(unit).is_some_and(|squad| world.get::<Team>(squad.0) == world.get::<Team>(unit))
}

fn is_led_by_a_member(world: &World, squad: Entity, leader: &LedBy) -> bool {
    world.get::<InSquad>(leader.0).is_some_and(|its| its.0 == squad)
}

fn is_of_its_owners_team(world: &World, thing: Entity, team: &Team) -> bool {
    let faction = world.get::<OwnedBy>(thing).and_then(|owner| world.get::<Faction>(owner.0));
    faction.is_some_and(|faction| faction.0 == team.0)
}

fn friendship_is_mutual(world: &World) -> bool {
    let friends = &world.resource::<Friends>().0;
    (0..6).all(|one| (0..6).all(|other| friends[one] >> other & 1 == friends[other] >> one & 1))
}

/// The items in all deposits and inventories.
fn goods(world: &World) -> u32 {
    let lying: u32 = world.query_ref::<&Deposit, ()>().iter().map(|deposit| deposit.left).sum();
    lying + world.query_ref::<&Inventory, ()>().iter().flat_map(|carried| carried.0.values()).sum::<u32>()
}

fn playtest(mods: &[&str], folder: &str) -> Fallible {
    let ticks = std::env::var("PLAYTEST_TICKS").map_or(Ok(2000), |ticks| ticks.parse())?;
    let new_game = || Game::new(Setup { units: COLONISTS, mods, ..Setup::default() }).unwrap();
    let Game { world, rules, registry, .. } = new_game();
    let first_goods = goods(&world);
    let deaths = |world: &World| world.resource::<Tally>().deaths as usize;
    let living = |world: &World| world.query_ref::<(), With<Health>>().count();
    let seats = |world: &World| world.resource::<Seats>().0.clone();
    let report = Playtest::new(&registry, &rules, || new_game().world)
        .with_commands(PLAYERS, order)
        .with_roster(PLAYERS, |world, player| seats(world).contains(&(player as u8)))
        .with_delta(DT)
        .with_check("everything is on the map", every(is_on_the_map))
        .with_check("the dead are buried", every(|_, _, health: &Health| health.now > 0.0))
        .with_check("nobody has more than full health", every(|_, _, health: &Health| health.now <= health.max))
        .with_check("every death is counted", |world| living(world) + deaths(world) == COLONISTS)
        .with_check("a unit is in a squad of its team", every(is_in_a_squad_of_its_team))
        .with_check("a squad is led by a member", every(is_led_by_a_member))
        .with_check("a team is its owner's", every(is_of_its_owners_team))
        .with_check("friendship is mutual", friendship_is_mutual)
        .with_check("an empty deposit is removed", every(|_, _, deposit: &Deposit| deposit.left > 0))
        .with_check("goods are neither made nor lost", |world| goods(world) == first_goods)
        .with_goal("every seat is taken", |world| seats(world).len() == PLAYERS)
        .with_goal("a unit is sheltered", |world| !world.query_ref::<(), With<Sheltered>>().is_empty())
        .with_goal("a third of the units are dead", |world| deaths(world) >= COLONISTS / 3)
        .with_place(|world| (deaths(world), world.resource::<Friends>().0.to_vec()))
        .with_ticks(ticks)
        .with_shrink_ticks(ticks)
        .run(folder)?;
    println!("{report}");
    Ok(())
}

#[test]
fn no_order_breaks_the_rules() -> Fallible {
    playtest(&[], "tests/replays/plain")
}

#[test]
fn no_order_breaks_the_rules_with_the_plague() -> Fallible {
    playtest(&[PLAGUE], "tests/replays/plague")
}
