//! The game, played by a search for turns that break it. `PLAYTEST_TICKS=1000000` makes the search longer.

use std::collections::HashSet;

use dacapo::prelude::*;
use dacapo_playtest::{Dice, Playtest};
use roguelike::*;

fn hero(world: &World) -> (Entity, Tile, i32) {
    let heroes = world.query_ref::<(Entity, &Tile, &Health), With<Hero>>();
    heroes.single().map(|(hero, &tile, health)| (hero, tile, health.0)).unwrap()
}

fn pack(world: &World) -> Vec<Item> {
    world.relations::<CarriedBy>().sources(hero(world).0).map(|item| *world.get(item).unwrap()).collect()
}

fn phase(world: &World) -> Phase {
    *world.resource::<State<Phase>>().get()
}

fn depth(world: &World) -> usize {
    world.resource::<Dungeon>().depth()
}

fn action(dice: &mut Dice, _: &World, _: usize) -> Action {
    let (step, slot) = (Action::Step(dice.whole(-1..=1), dice.whole(-1..=1)), dice.whole(0..=3));
    let other = dice.pick(&[Action::Wait, Action::Take, Action::Stairs, Action::Use(slot), Action::Raise(slot)]);
    if dice.chance(0.6) { step } else { other }
}

fn no_two_solids_share_a_tile(world: &World) -> Result<(), String> {
    let (solids, mut taken) = (world.query_ref::<(&Name, &Tile), With<Solid>>(), HashSet::new());
    let intruder = solids.iter().find(|(_, tile)| !taken.insert(**tile));
    intruder.map_or(Ok(()), |(name, tile)| Err(format!("the {name} on {tile:?} has company")))
}

fn nothing_is_in_a_wall(world: &World) -> bool {
    world.query_ref::<&Tile, ()>().iter().all(|&tile| world.resource::<Dungeon>().ground(tile) != Ground::Wall)
}

fn an_item_is_carried_or_lies_somewhere(world: &World) -> bool {
    let items = world.query_ref::<Entity, With<Item>>();
    items.iter().all(|item| world.has::<CarriedBy>(item) != world.has::<Tile>(item))
}

#[test]
fn no_turn_breaks_the_rules() -> Result {
    let ticks = std::env::var("PLAYTEST_TICKS").map_or(5000, |ticks| ticks.parse().expect("a number of ticks"));
    let (registry, rules) = (registry(), rules());
    let amulets = |world: &World| world.query_ref::<&Item, ()>().iter().filter(|&&item| item == Item::Amulet).count();
    let has_amulet = |world: &World| pack(world).contains(&Item::Amulet);
    let report = Playtest::new(&registry, &rules, || Game::new(1).unwrap().world)
        .with_input(1, action)
        .with_delta(1.0)
        .with_longest_hold(8)
        .with_check("no two solids share a tile", no_two_solids_share_a_tile)
        .with_check("nothing is in a wall", nothing_is_in_a_wall)
        .with_check("an item is carried or lies somewhere", an_item_is_carried_or_lies_somewhere)
        .with_check("the pack holds nine things at most", |world| pack(world).len() <= 9)
        .with_check("there is one amulet", |world| amulets(world) == 1)
        .with_check("the hero has full health at most", |world| hero(world).2 <= 30)
        .with_check("the game is lost when health is gone", |world| {
            (hero(world).2 <= 0) == (phase(world) == Phase::Dead)
        })
        .with_check("the slain are buried", |world| {
            world.query_ref::<&Health, With<Monster>>().iter().all(|it| it.0 > 0)
        })
        .with_check("a chain reaction ends in its turn", |world| {
            world.query_ref::<&Fuse, ()>().iter().all(|it| it.0 > 0)
        })
        .with_check("only the amulet wins", |world| phase(world) != Phase::Won || has_amulet(world))
        .with_goal("the hero dies", |world| phase(world) == Phase::Dead)
        .with_goal("the second level", |world| depth(world) == 1)
        .with_goal("the amulet", has_amulet)
        .with_goal("the way out", |world| phase(world) == Phase::Won)
        .with_place(|world| (depth(world), hero(world).1, has_amulet(world)))
        .with_end(|world| phase(world) != Phase::Exploring)
        .with_ticks(ticks)
        .run("tests/replays")?;
    println!("{report}");
    // The dungeon is dug before the first turn.
    assert_eq!(report.unreached_systems(), ["dig"]);
    Ok(())
}
