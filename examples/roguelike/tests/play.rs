//! The game, played by a script.

use std::collections::{HashSet, VecDeque};
use std::path::Path;

use dacapo::prelude::*;
use ratatui::{Terminal, backend::TestBackend};
use roguelike::*;

fn hero(game: &Game) -> (Entity, Tile) {
    let hero = game.world.named("hero").unwrap();
    (hero, *game.world.get(hero).unwrap())
}

fn pack(game: &Game) -> Vec<Item> {
    game.world.relations::<CarriedBy>().sources(hero(game).0).map(|item| *game.world.get(item).unwrap()).collect()
}

fn count(game: &Game, name: &str) -> usize {
    game.world.query_ref::<&Name, ()>().iter().filter(|found| found.as_str() == name).count()
}

/// The first step of a shortest way to a goal, around kegs and through monsters.
fn step_toward(game: &Game, is_goal: impl Fn(Tile) -> bool) -> Option<Action> {
    let (world, start) = (&game.world, hero(game).1);
    let open = |tile: &Tile| {
        world.resource::<Dungeon>().ground(*tile) != Ground::Wall
            && !world.find(tile).any(|thing| world.has::<Solid>(thing) && !world.has::<Monster>(thing))
    };
    let mut seen = HashSet::new();
    let mut frontier: VecDeque<_> = start.around(1).filter(open).map(|first| (first, first)).collect();
    while let Some((tile, first)) = frontier.pop_front() {
        if is_goal(tile) {
            return Some(Action::Step(first.0 - start.0, first.1 - start.1));
        }
        frontier.extend(tile.around(1).filter(|next| open(next) && seen.insert(*next)).map(|next| (next, first)));
    }
    None
}

/// Fights, loots each level, bombs kegs as it leaves them behind, and carries the amulet out.
fn script(game: &Game) -> Action {
    let (world, (hero, here), pack) = (&game.world, hero(game), pack(game));
    let slot = |wanted| pack.iter().position(|&item| item == wanted);
    let wanted = |thing| world.get::<Item>(thing).is_some_and(|&item| item == Item::Amulet || pack.len() < 8);
    let loot = |tile| world.find(&tile).any(|thing| wanted(thing) && !world.has::<Fuse>(thing));
    let lit = !world.query_ref::<(), (With<Fuse>, With<Tile>)>().is_empty();
    let keg = |tile| world.find(&tile).any(|thing| world.has::<Explosive>(thing) && world.has::<Solid>(thing));
    let monster = |tile: &Tile| world.find(tile).any(|thing| world.has::<Monster>(thing));
    let homeward = slot(Item::Amulet).is_some();
    let stairs = world.resource::<Dungeon>().find(if homeward { Ground::Up } else { Ground::Down });
    match (slot(Item::Potion), slot(Item::Bomb)) {
        (Some(potion), _) if world.get::<Health>(hero).unwrap().0 < 15 => Action::Use(potion),
        _ if let Some(foe) = here.around(1).find(monster) => Action::Step(foe.0 - here.0, foe.1 - here.1),
        (_, Some(bomb)) if homeward && !lit && keg(Tile(here.0 + 2, here.1 - 2)) => Action::Use(bomb),
        _ if loot(here) => Action::Take,
        _ if !homeward && let Some(step) = step_toward(game, loot) => step,
        _ if stairs == Some(here) => Action::Stairs,
        _ => step_toward(game, |tile| Some(tile) == stairs).unwrap_or(Action::Wait),
    }
}

const SEED: u64 = 1;

#[test]
fn two_hundred_turns_undone_and_played_again_give_the_same_checksums() -> Result {
    let mut game = Game::new(SEED)?;
    let (kegs, mut deepest) = (count(&game, "keg"), 0);
    let mut turns = Vec::new();
    for _ in 0..200 {
        let action = script(&game);
        turns.push((game.checksum()?, action));
        game.play(action)?;
        deepest = deepest.max(game.world.resource::<Dungeon>().depth());
    }
    let end = game.checksum()?;
    assert_eq!((game.world.tick(), deepest), (201, 1), "every turn counted, on both levels");
    assert!(count(&game, "keg") < kegs, "kegs exploded");

    for (before, _) in turns.iter().rev() {
        assert!(game.undo()?);
        assert_eq!(game.checksum()?, *before);
    }
    assert!(!game.undo()?);
    turns.iter().try_for_each(|&(_, action)| game.play(action))?;
    assert_eq!(game.checksum()?, end);
    Ok(())
}

#[test]
fn a_game_saved_on_the_second_level_is_won_just_like_the_original() -> Result {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("roguelike.sav");
    let mut game = Game::new(SEED)?;
    (0..100).try_for_each(|_| game.play(script(&game)))?;
    assert_eq!(game.world.resource::<Dungeon>().depth(), 1);
    game.save(&path)?;
    let mut loaded = Game::load(&path)?;
    for _ in 0..200 {
        game.play(script(&game))?;
        loaded.play(script(&loaded))?;
    }
    assert_eq!((loaded.phase(), loaded.checksum()?), (Phase::Won, game.checksum()?));
    Ok(())
}

#[test]
fn a_level_comes_back_as_it_was_left() -> Result {
    let in_play = |game: &Game| {
        let things = game.world.query_ref::<(Entity, &Tile, Option<&Health>, Option<&Fuse>), Without<Hero>>();
        let listed =
            things.iter().map(|(entity, &tile, health, fuse)| (entity, tile, health.copied(), fuse.map(|f| f.0)));
        listed.collect::<Vec<_>>()
    };
    let mut game = Game::new(SEED)?;
    let monsters: Vec<_> = game.world.query_filtered::<Entity, (With<Monster>, With<Tile>)>().iter().collect();
    // One that could see the hero would take its turn before the hero leaves.
    game.world.despawn(monsters[monsters.len() - 1])?;
    let stairs = game.world.resource::<Dungeon>().find(Ground::Down).unwrap();
    game.world.insert(hero(&game).0, stairs)?;
    game.play(Action::Use(0))?;
    let mut expected = in_play(&game);
    let fuse = expected.iter_mut().find_map(|thing| thing.3.as_mut()).unwrap();
    *fuse -= 1;

    game.play(Action::Stairs)?;
    assert!(in_play(&game).iter().all(|thing| expected.iter().all(|left| left.0 != thing.0)));
    (0..10).try_for_each(|_| game.play(Action::Wait))?;
    game.play(Action::Stairs)?;
    assert_eq!(in_play(&game), expected);
    Ok(())
}

#[test]
fn a_chain_of_kegs_explodes_within_one_turn() -> Result {
    let mut game = Game::new(SEED)?;
    let kegs = game.world.spawn_batch((0..20).map(|at| (Name::new("keg"), Explosive, Tile(12 + 2 * at, 0))));
    let beyond_reach = game.world.spawn((Name::new("keg"), Explosive, Tile(9, 0)));
    game.world.insert(kegs[0], Fuse(2))?;
    game.play(Action::Wait)?;
    assert!(kegs.iter().all(|&keg| game.world.contains(keg)));
    game.play(Action::Wait)?;
    assert!(kegs.iter().all(|&keg| !game.world.contains(keg)) && game.world.contains(beyond_reach));
    Ok(())
}

#[test]
fn the_pack_keeps_its_order() -> Result {
    let mut game = Game::new(SEED)?;
    for item in [Item::Potion, Item::Amulet] {
        game.world.spawn((Name::new("gift"), item, hero(&game).1));
        game.play(Action::Take)?;
    }
    game.play(Action::Raise(2))?;
    assert_eq!(pack(&game), [Item::Amulet, Item::Bomb, Item::Potion]);
    game.play(Action::Use(1))?;
    assert_eq!(pack(&game), [Item::Amulet, Item::Potion]);
    game.undo()?;
    game.undo()?;
    assert_eq!(pack(&game), [Item::Bomb, Item::Potion, Item::Amulet]);
    Ok(())
}

#[test]
fn death_can_be_undone() -> Result {
    let mut game = Game::new(SEED)?;
    game.world.insert(hero(&game).0, Health(1))?;
    [Action::Use(0), Action::Wait, Action::Wait, Action::Wait].into_iter().try_for_each(|action| game.play(action))?;
    assert_eq!(game.phase(), Phase::Dead);
    game.undo()?;
    assert_eq!(game.phase(), Phase::Exploring);
    Ok(())
}

#[test]
fn it_draws_in_a_terminal_of_any_size() -> Result {
    let game = Game::new(SEED)?;
    for (width, height) in [(80, 24), (20, 6), (1, 1)] {
        let Ok(mut terminal) = Terminal::new(TestBackend::new(width, height));
        let Ok(_) = terminal.draw(|frame| draw_game(frame, &game.world, "").unwrap());
        let screen = terminal.backend().to_string();
        assert!(width < 80 || screen.contains('@') && screen.contains("1 bomb"), "{screen}");
    }
    Ok(())
}
