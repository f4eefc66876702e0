//! ggrs's two kinds of session behind one face.
//!
//! ggrs talks to a [`Mailbox`] instead of the socket, so that every message passes through a link first. Its
//! timers read the real clock, so they decide nothing: the links repeat, pace and time out on the caller's time.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use dacapo::World;
use ggrs::{Frame, GgrsError, GgrsEvent, Message, NonBlockingSocket, PlayerType, SessionBuilder, SessionState};

use crate::input::Packed;
use crate::setup::Settings;
use crate::timeline::{Config, Timeline};
use crate::{Peer, Result};

type Messages = Vec<(usize, Message)>;

#[derive(Clone, Default)]
pub struct Mailbox(Arc<Mutex<Trays>>);

#[derive(Default)]
pub struct Trays {
    pub incoming: Messages,
    pub outgoing: Messages,
}

impl Mailbox {
    pub fn trays(&self) -> MutexGuard<'_, Trays> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl NonBlockingSocket<usize> for Mailbox {
    fn send_to(&mut self, message: &Message, link: &usize) {
        self.trays().outgoing.push((*link, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Messages {
        mem::take(&mut self.trays().incoming)
    }
}

pub enum Protocol {
    Player {
        ggrs: Box<ggrs::P2PSession<Config>>,
        number: usize,
        /// The last input given, and its frame. ggrs sends it even if it then waits, and ignores a second.
        offered: Option<(Frame, Packed)>,
    },
    Spectator(Box<ggrs::SpectatorSession<Config>>),
}

/// ggrs must never drop a player by itself: it may then ask for a frame that it does not hold.
const NEVER: Duration = Duration::from_secs(1 << 30);

impl Protocol {
    pub fn new(settings: &Settings, peers: &[Peer], mailbox: Mailbox) -> std::result::Result<Self, GgrsError> {
        let mut builder = SessionBuilder::new()
            .with_num_players(settings.players)?
            .with_disconnect_timeout(NEVER)
            .with_disconnect_notify_delay(NEVER);
        let Peer::Player(number) = settings.me else {
            // A spectator runs at triple speed while it has over a sixth of a second in hand.
            let in_hand = ((1.0 / 6.0 / settings.delta).round() as usize).max(1);
            let builder = builder.with_max_frames_behind(in_hand)?.with_catchup_speed(3)?;
            return Ok(Self::Spectator(Box::new(builder.start_spectator_session(0, mailbox))));
        };
        for (link, peer) in peers.iter().enumerate() {
            builder = match *peer {
                Peer::Player(other) => builder.add_player(PlayerType::Remote(link), other)?,
                _ => builder.add_player(PlayerType::Spectator(link), settings.players + link)?,
            };
        }
        let ggrs = builder
            .add_player(PlayerType::Local, number)?
            .with_input_delay(settings.input_delay)
            .with_max_prediction_window(settings.max_prediction)
            .start_p2p_session(mailbox)?;
        Ok(Self::Player { ggrs: Box::new(ggrs), number, offered: None })
    }

    /// Lets ggrs empty its mailbox.
    pub fn poll(&mut self) -> Vec<GgrsEvent<Config>> {
        match self {
            Self::Player { ggrs, .. } => {
                ggrs.poll_remote_clients();
                ggrs.events().collect()
            }
            Self::Spectator(ggrs) => {
                ggrs.poll_remote_clients();
                ggrs.events().collect()
            }
        }
    }

    pub fn is_running(&self) -> bool {
        SessionState::Running
            == match self {
                Self::Player { ggrs, .. } => ggrs.current_state(),
                Self::Spectator(ggrs) => ggrs.current_state(),
            }
    }

    /// How many ticks this player would have to wait to be level with the slowest.
    pub fn ticks_ahead(&self) -> i32 {
        match self {
            Self::Player { ggrs, .. } => ggrs.frames_ahead(),
            Self::Spectator(_) => 0,
        }
    }

    pub fn drop_spectator(&mut self, link: usize) {
        if let Self::Player { ggrs, .. } = self {
            let handle = ggrs.num_players() + link;
            ggrs.disconnect_player(handle).expect("the handle is a spectator's");
        }
    }

    /// Corrects what was guessed wrong, and goes on by a tick if it may. Returns whether it did.
    pub fn step(
        &mut self,
        world: &mut World,
        timeline: &mut Timeline,
        input: &mut dyn FnMut(&World) -> Result<Packed>,
    ) -> Result<bool> {
        let before = timeline.frame();
        match self {
            Self::Player { ggrs, number, offered } => {
                let packed = match *offered {
                    Some((frame, packed)) if frame == before => packed,
                    _ => offered.insert((before, input(world)?)).1,
                };
                ggrs.add_local_input(*number, packed).expect("the player is local");
                timeline.serve(world, ggrs.advance_frame().expect("the session runs, and has its input"))?;
                // ggrs counts inputs, and the input of one frame leads to the state of the next.
                timeline.confirmed = timeline.newest().min(ggrs.confirmed_frame() + 1);
            }
            Self::Spectator(ggrs) => {
                // It fails only for want of input, as its link gives it no more than it has room for.
                timeline.serve(world, ggrs.advance_frame().unwrap_or_default())?;
                timeline.confirmed = timeline.newest();
            }
        }
        Ok(timeline.frame() > before)
    }
}
