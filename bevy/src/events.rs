//! The game's events, as Bevy messages.

use bevy_ecs::prelude::*;

use crate::GameWorld;

/// An event of the game, as a message that comes as soon as it is sent, and not again when its tick is run again. Use it
/// for sounds and sparks. It may rest on a wrong guess; [`dacapo::Predicted`] has the rules.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Predicted<E: dacapo::Event>(pub E);

/// An event of the game, as a message that comes exactly once, when its tick is confirmed. Use it for a score or the end of
/// a round. In a local game, every tick is confirmed as it runs.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Confirmed<E: dacapo::Event>(pub E);

/// A reader, which starts anew with each game.
#[derive(Default)]
pub(crate) struct PerGame<R> {
    serial: u64,
    reader: R,
}

impl<R: Default> PerGame<R> {
    fn of(&mut self, game: &GameWorld) -> &mut R {
        if self.serial != game.serial {
            *self = Self { serial: game.serial, reader: R::default() };
        }
        &mut self.reader
    }
}

pub(crate) fn deliver_predicted<E: dacapo::Event + PartialEq>(
    game: Option<Res<GameWorld>>,
    mut reader: Local<PerGame<dacapo::Predicted<E>>>,
    mut messages: MessageWriter<Predicted<E>>,
) {
    if let Some(game) = game {
        messages.write_batch(reader.of(&game).read(&game.world).cloned().map(Predicted));
    }
}

pub(crate) fn deliver_confirmed<E: dacapo::Event>(
    game: Option<Res<GameWorld>>,
    mut reader: Local<PerGame<dacapo::Confirmed<E>>>,
    mut messages: MessageWriter<Confirmed<E>>,
) {
    if let Some(game) = game {
        messages.write_batch(reader.of(&game).read(&game.world).cloned().map(Confirmed));
    }
}
