//! Keeping a link up: noticing that it has broken, trying again, and giving up.

use crate::error::printable;
use crate::protocol::{self, ToClient, ToRelay};
use crate::{Error, Link, Reason};

/// Seconds of silence after which a connection counts as broken.
const SILENCE: f64 = 4.0;
/// Seconds between attempts.
const PAUSE: f64 = 0.5;
/// A relay that was never reached is given up after this many attempts that failed outright.
const ATTEMPTS: u32 = 3;
/// The most seconds that one frame counts for here. A process that was stopped has not been waiting.
const FRAME: f64 = 0.5;

/// How a connection ended.
pub enum Break {
    /// Another attempt may work.
    Passing(Error),
    Final(Error),
}

impl Break {
    pub fn unreachable(cause: impl Into<String>) -> Self {
        Self::Passing(Error::Unreachable { cause: cause.into() })
    }
}

pub struct Connection {
    link: Box<dyn Link>,
    /// While it is closed: the seconds until the next attempt.
    pause: Option<f64>,
    silence: f64,
    /// Seconds since the client was last in the room, or `None` while it is.
    outside: Option<f64>,
    /// How many attempts have failed outright, or `None` once the room has been reached.
    failures: Option<u32>,
    timeout: f64,
}

impl Connection {
    pub fn new(link: Box<dyn Link>, timeout: f64) -> Self {
        Self { link, pause: Some(0.0), silence: 0.0, outside: Some(0.0), failures: Some(0), timeout }
    }

    /// Lets time pass. Returns whether it has opened the link, which then needs a hello.
    pub fn advance(&mut self, seconds: f64) -> bool {
        let seconds = seconds.min(FRAME);
        self.silence += seconds;
        self.outside = self.outside.map(|outside| outside + seconds);
        self.pause = self.pause.map(|pause| pause - seconds);
        let opens = self.pause.take_if(|pause| *pause <= 0.0).is_some();
        if opens {
            self.silence = 0.0;
            self.link.open();
        }
        opens
    }

    pub fn welcomed(&mut self) {
        (self.outside, self.failures) = (None, None);
    }

    pub fn send(&mut self, message: &ToRelay) {
        if self.pause.is_none() {
            let bytes = protocol::encode(message);
            match message {
                ToRelay::Ping(_) | ToRelay::Inputs { .. } => self.link.send_datagram(&bytes),
                _ => self.link.send(&bytes),
            }
        }
    }

    pub fn receive(&mut self) -> Result<Option<ToClient>, Break> {
        if self.pause.is_some() {
            return Ok(None);
        }
        let bytes = match self.link.receive() {
            Ok(Some(bytes)) => bytes,
            Ok(None) if self.silence > SILENCE.min(self.timeout) => {
                return Err(Break::unreachable("it does not answer"));
            }
            Ok(None) => return Ok(None),
            Err(cause) => {
                self.failures = self.failures.map(|failures| failures + 1);
                return Err(Break::unreachable(printable(&cause)));
            }
        };
        self.silence = 0.0;
        match protocol::decode(&bytes) {
            Some(ToClient::Closed { reason, detail }) => {
                let error = Error::Refused { reason, detail: printable(&detail) };
                Err(if matches!(reason, Reason::Silent | Reason::NoRoom) {
                    Break::Passing(error)
                } else {
                    Break::Final(error)
                })
            }
            Some(message) => Ok(Some(message)),
            None => Err(out_of_turn()),
        }
    }

    /// Closes the connection. Returns whether it will be opened again.
    pub fn close(&mut self, for_good: bool) -> bool {
        let was_inside = self.outside.is_none();
        let outside = *self.outside.get_or_insert(0.0);
        let retries = !for_good && outside < self.timeout && self.failures.is_none_or(|failures| failures < ATTEMPTS);
        self.pause = Some(match (retries, was_inside) {
            (false, _) => f64::INFINITY,
            (true, true) => PAUSE / 10.0,
            (true, false) => PAUSE,
        });
        retries
    }
}

pub fn out_of_turn() -> Break {
    Break::Final(Error::Unreachable { cause: "it sent something that no relay of this version sends".to_owned() })
}
