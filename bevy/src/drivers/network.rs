//! Games over a network. They follow real time, since the others do not pause.

use dacapo::{Latch, World};

use super::sealed::{Drive, Frame};
use crate::game_world::AnyError;
use crate::{Controls, Status};

#[cfg(feature = "session")]
impl<I: Latch + dacapo_net::NetInput> Drive for dacapo_net::Session<I> {
    type Input = I;

    fn drive(
        &mut self,
        world: &mut World,
        frame: Frame,
        controls: &mut Controls<I>,
    ) -> Result<(Status, f32), AnyError> {
        let status = match self.advance(world, frame.real, |_| controls.take_first())? {
            dacapo_net::Status::Connecting => Status::Connecting,
            dacapo_net::Status::Playing => Status::Playing,
            dacapo_net::Status::Finished => Status::Finished,
            _ => Status::Waiting,
        };
        Ok(with_fraction(status, self.fraction()))
    }
}

#[cfg(feature = "online")]
impl<I: Latch + dacapo_online::Payload, C: dacapo_online::Payload> Drive for dacapo_online::Client<I, C> {
    type Input = I;

    fn drive(
        &mut self,
        world: &mut World,
        frame: Frame,
        controls: &mut Controls<I>,
    ) -> Result<(Status, f32), AnyError> {
        let status = match self.advance(world, frame.real, |_| controls.take_first())? {
            dacapo_online::Status::Connecting => Status::Connecting,
            dacapo_online::Status::Playing => Status::Playing,
            dacapo_online::Status::Finished => Status::Finished,
            _ => Status::Waiting,
        };
        Ok(with_fraction(status, self.fraction()))
    }
}

/// While no next tick is on its way, the picture rests at the last one.
fn with_fraction(status: Status, fraction: f32) -> (Status, f32) {
    (status, if status == Status::Playing { fraction } else { 1.0 })
}
