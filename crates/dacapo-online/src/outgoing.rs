//! The local player's inputs and commands, from being given to being confirmed.

use std::collections::{BTreeMap, VecDeque};

use crate::protocol::{Bytes, DATAGRAM_BYTES, MESSAGE_COST, ToRelay};
use crate::{Error, Result};

/// How many earlier inputs go with a new one, if they are small, in case their own datagrams were lost.
const COPIES: usize = 3;
const SMALL_BYTES: usize = 256;
/// How many bytes of commands may go out at once. After that, they get a quarter of the relay's rate.
const BURST: f64 = (256 << 10) as f64;
/// The most bytes of commands that may wait to be sent.
const WAITING_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Outgoing {
    /// By tick.
    inputs: BTreeMap<u64, Bytes>,
    /// The tick of the newest input.
    pub newest: u64,
    unsent: VecDeque<Bytes>,
    unsent_bytes: usize,
    /// The commands that no record has held yet, each with its number and the tick that it was sent for.
    sent: VecDeque<(u64, u64, Bytes)>,
    next_number: u64,
    /// How far the commands that were sent are ahead of their rate, in bytes.
    debt: f64,
}

impl Outgoing {
    pub fn add_input(&mut self, tick: u64, input: Bytes) {
        self.inputs.insert(tick, input);
        self.newest = tick;
    }

    /// A datagram with the `new` newest inputs, and some before them.
    pub fn inputs_message(&self, new: usize) -> ToRelay {
        let (mut inputs, mut bytes) = (Vec::new(), 16);
        for (&tick, input) in self.inputs.iter().rev().take(new + COPIES) {
            bytes += input.len() + 2;
            let most = if inputs.len() < new { DATAGRAM_BYTES } else { SMALL_BYTES };
            if bytes > most || tick + inputs.len() as u64 != self.newest {
                break;
            }
            inputs.push(input.clone());
        }
        inputs.reverse();
        ToRelay::Inputs { first: self.newest + 1 - inputs.len() as u64, inputs }
    }

    pub fn add_command(&mut self, command: Bytes) -> Result {
        if self.unsent_bytes > WAITING_BYTES {
            return Err(Error::setup(format_args!("over {WAITING_BYTES} bytes of commands are waiting to be sent")));
        }
        self.unsent_bytes += command.len() + MESSAGE_COST;
        self.unsent.push_back(command);
        Ok(())
    }

    pub fn pay_debt(&mut self, seconds: f64, rate: u32) {
        self.debt = (self.debt - seconds * f64::from(rate / 4)).max(0.0);
    }

    /// The next command, for `tick`, if the rate allows one.
    pub fn command_message(&mut self, tick: u64) -> Option<ToRelay> {
        let bytes = self.unsent.pop_front_if(|_| self.debt < BURST)?;
        self.unsent_bytes -= bytes.len() + MESSAGE_COST;
        self.debt += (bytes.len() + MESSAGE_COST) as f64;
        self.sent.push_back((self.next_number, tick, bytes.clone()));
        self.next_number = self.next_number.wrapping_add(1);
        Some(ToRelay::Command { tick, bytes })
    }

    /// Starts on a new connection. If it is to the same seat, the commands that the relay never got are sent again.
    pub fn resume(&mut self, next_number: u64, same_seat: bool) {
        for (_, _, bytes) in self.sent.drain(..).rev().filter(|sent| same_seat && sent.0 >= next_number) {
            self.unsent_bytes += bytes.len() + MESSAGE_COST;
            self.unsent.push_front(bytes);
        }
        (self.next_number, self.newest) = (next_number, 0);
        self.inputs.clear();
    }

    /// Forgets what a confirmed tick has settled: older inputs, and the commands up to a number.
    pub fn confirm(&mut self, tick: u64, command: Option<u64>) {
        while let Some(oldest) = self.inputs.first_entry().filter(|oldest| *oldest.key() < tick) {
            oldest.remove();
        }
        while self.sent.pop_front_if(|sent| Some(sent.0) <= command).is_some() {}
    }

    pub fn input_at(&self, tick: u64) -> Option<&Bytes> {
        self.inputs.range(..=tick).next_back().map(|(_, input)| input)
    }

    /// The commands to expect in a tick. The `first` after the confirmed one also gets those that are overdue.
    pub fn commands_at(&self, tick: u64, first: bool) -> impl Iterator<Item = &Bytes> {
        self.sent.iter().filter(move |sent| sent.1 == tick || first && sent.1 < tick).map(|sent| &sent.2)
    }
}
