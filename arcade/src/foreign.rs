//! Recognising a file of another game. A save does not name its game, so each game tries to read it.

use crate::{Entry, GAMES, Session, Setup, platform};
use anyhow::{Result, anyhow};
use dacapo::data::DataErrorKind;
use dacapo::{Registry, World};
use std::path::Path;

/// Replaces the session's state through `read`, which fills a world of a game from the save or replay at `path`.
/// If the file is another game's, the error says whose, and the state stays.
pub fn read_own<T>(
    session: &mut Session,
    path: &Path,
    noun: &str,
    read: impl Fn(&Entry, &Registry, &mut World) -> Result<T>,
) -> Result<T> {
    let Session { game, registry, world, .. } = session;
    let before = world.snapshot();
    let outcome = read(game, registry, world);
    if outcome.is_ok() && is_complete(game, registry, world) || !platform::can_read_again(path) {
        return outcome;
    }
    let owns = |other: &&&Entry| {
        let (registry, mut world) = ((other.registry)(), World::new());
        read(other, &registry, &mut world).is_ok() && is_complete(other, &registry, &world)
    };
    let Some(owner) = GAMES.iter().filter(|other| other.info.name != game.info.name).find(owns) else { return outcome };
    if outcome.is_ok() {
        world.restore(&before?)?;
    }
    Err(anyhow!("{} is a {noun} of {}, not of {}", path.display(), owner.info.name, game.info.name))
}

/// Whether a world has every resource that the game starts with. Another game's world may lack some, and yet hold
/// no type that this game does not know.
fn is_complete(game: &Entry, registry: &Registry, world: &World) -> bool {
    let mut fresh = World::new();
    let lacks =
        |world: &World, name| registry.get_resource(world, name).is_err_and(|it| it.kind() == DataErrorKind::NotFound);
    (game.prepare)(&mut fresh, Setup::at_most(&game.info, u32::MAX)).is_ok()
        && registry.resources().all(|name| lacks(&fresh, name) || !lacks(world, name))
}
