//! A game on one machine.

use std::fmt;
use std::marker::PhantomData;

use dacapo::{FixedStep, History, Latch, Schedule, World};
#[cfg(feature = "inspect")]
use {dacapo::Registry, dacapo_inspect::Inspector};

use super::sealed::{Drive, Frame};
use crate::game_world::AnyError;
use crate::{Controls, Status};

/// A [`Driver`](crate::Driver) for a game on one machine, whose input type is `I`.
///
/// It follows Bevy's `Time<Virtual>`, so pausing that pauses the game, and its relative speed is the game's.
pub struct LocalGame<I = ()> {
    step: FixedStep,
    ticker: Ticker,
    input: PhantomData<fn(I)>,
}

/// Runs single ticks, and records them.
struct Ticker {
    schedule: Schedule,
    delta: f32,
    history: Option<History>,
    #[cfg(feature = "inspect")]
    inspector: Option<(Inspector, Registry)>,
}

impl<I> LocalGame<I> {
    /// Runs `schedule` in ticks of `delta` seconds, at most 8 in a frame.
    ///
    /// # Panics
    /// Unless `delta` is finite and more than zero.
    #[track_caller]
    pub fn new(schedule: Schedule, delta: f32) -> Self {
        let ticker = Ticker {
            schedule,
            delta,
            history: None,
            #[cfg(feature = "inspect")]
            inspector: None,
        };
        Self { step: FixedStep::new(delta), ticker, input: PhantomData }
    }

    /// Records the start, and each tick, in this history.
    #[must_use]
    pub fn with_history(mut self, history: History) -> Self {
        self.ticker.history = Some(history);
        self
    }

    /// Serves an inspector, which shows this game's history if it has one.
    #[cfg(feature = "inspect")]
    #[must_use]
    pub fn with_inspector(mut self, inspector: Inspector, registry: Registry) -> Self {
        self.ticker.inspector = Some((inspector, registry));
        self
    }

    /// The history, if it was given one. To rewind, seek in it with [`GameWorld::world_mut`](crate::GameWorld::world_mut).
    pub fn history(&self) -> Option<&History> {
        self.ticker.history.as_ref()
    }

    /// The schedule, to replace it when rules are reloaded.
    pub fn schedule_mut(&mut self) -> &mut Schedule {
        &mut self.ticker.schedule
    }
}

/// What an inspector lets the game do.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "inspect"), allow(dead_code))]
enum Permit {
    Run,
    OneTick,
    Nothing,
}

impl Ticker {
    fn tick<I: Latch + Send + Sync + 'static>(
        &mut self,
        world: &mut World,
        controls: &mut Controls<I>,
    ) -> dacapo::Result {
        controls.take().for_each(|(player, input)| world.queue_input(player, input));
        self.schedule.run(world, self.delta)?;
        self.history.as_mut().map_or(Ok(()), |history| history.record(world))
    }

    #[cfg(feature = "inspect")]
    fn serve(&mut self, world: &mut World) -> Permit {
        let Some((inspector, registry)) = &mut self.inspector else { return Permit::Run };
        let goes = match &mut self.history {
            Some(history) => inspector.serve_with_history(world, &self.schedule, registry, history),
            None => inspector.serve(world, &self.schedule, registry),
        };
        match (goes, inspector.is_paused()) {
            (true, false) => Permit::Run,
            (true, true) => Permit::OneTick,
            (false, _) => Permit::Nothing,
        }
    }

    #[cfg(not(feature = "inspect"))]
    fn serve(&mut self, _: &mut World) -> Permit {
        Permit::Run
    }
}

impl<I: Latch + Send + Sync + 'static> Drive for LocalGame<I> {
    type Input = I;

    fn drive(
        &mut self,
        world: &mut World,
        frame: Frame,
        controls: &mut Controls<I>,
    ) -> Result<(Status, f32), AnyError> {
        let Self { step, ticker, .. } = self;
        if let Some(history) = ticker.history.as_mut().filter(|history| history.is_empty()) {
            history.record(world)?;
        }
        let mut permit = ticker.serve(world);
        let Some(elapsed) = frame.in_game.filter(|_| permit == Permit::Run) else {
            if permit == Permit::OneTick {
                ticker.tick(world, controls)?;
            }
            // The inspector shows whole ticks, so the picture does too.
            return Ok((Status::Paused, if permit == Permit::Run { step.fraction() } else { 1.0 }));
        };
        step.advance(elapsed, (), |(), _| {
            if permit == Permit::Run {
                ticker.tick(world, controls)?;
                permit = ticker.serve(world);
            }
            dacapo::Result::<()>::Ok(())
        })?;
        Ok((Status::Playing, step.fraction()))
    }
}

impl<I> fmt::Debug for LocalGame<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ticker { delta, history, .. } = &self.ticker;
        f.debug_struct("LocalGame").field("delta", delta).field("history", history).finish_non_exhaustive()
    }
}
