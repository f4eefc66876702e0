//! A room's seats: who has each, and what it puts into the next record.

use std::collections::{BTreeMap, VecDeque};

use crate::outbox::{Id, Refusal, over_limit};
use crate::protocol::{AHEAD, Bytes, COMMAND_BYTES, INPUT_BYTES, MESSAGE_COST, Record, Terms};

/// Once a record's commands have this many bytes, the rest wait for the next.
const COMMAND_BYTES_A_TICK: usize = 512 << 10;
/// The most bytes of one seat's commands that may wait.
const WAITING_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct Seat {
    /// Of the token of whoever had it last.
    pub secret: Option<u128>,
    pub member: Option<Id>,
    /// Until then, it is given to nobody else. `None` if nobody has had it.
    pub held_until: Option<f64>,
    /// Whether its member has begun to play.
    playing: bool,
    /// Whether the records have said that it is taken.
    present: bool,
    /// The inputs that no record has reached yet.
    inputs: BTreeMap<u64, Bytes>,
    /// The tick for which the newest input that was used was meant.
    used: u64,
    /// The input in the newest record, and for how many ticks it has been repeated.
    input: (Bytes, u32),
    /// Each with its tick. The last has the number before `next_command`.
    commands: VecDeque<(u64, Bytes)>,
    command_bytes: usize,
    pub next_command: u64,
}

impl Seat {
    /// A seat that the room's first world may count as taken, which the first record then corrects.
    pub fn new(present: bool) -> Self {
        Self { present, ..Self::default() }
    }

    /// Whether the records have more to say about it.
    pub fn is_busy(&self) -> bool {
        self.present || self.playing || !self.commands.is_empty()
    }

    /// Whether it can be given to someone new.
    pub fn is_free(&self, now: f64) -> bool {
        self.member.is_none() && self.held_until.is_none_or(|until| until <= now && !self.is_busy())
    }

    pub fn take(&mut self, member: Id, secret: u128) {
        (self.member, self.secret, self.used) = (Some(member), Some(secret), 0);
        self.inputs.clear();
    }

    pub fn vacate(&mut self, held_until: f64) {
        (self.member, self.playing, self.held_until) = (None, false, Some(held_until));
        self.inputs.clear();
    }

    pub fn add_inputs(&mut self, first: u64, inputs: Vec<Bytes>, now: u64) -> Result<(), Refusal> {
        for (tick, input) in (first..=now + AHEAD).zip(inputs) {
            if input.len() > INPUT_BYTES {
                return Err(over_limit(format!("an input has {} bytes, and the most is {INPUT_BYTES}", input.len())));
            }
            if tick > self.used {
                self.inputs.entry(tick).or_insert(input);
            }
        }
        self.playing = true;
        Ok(())
    }

    pub fn add_command(&mut self, tick: u64, command: Bytes, now: u64) -> Result<(), Refusal> {
        if command.len() > COMMAND_BYTES {
            return Err(over_limit(format!("a command has {} bytes, and the most is {COMMAND_BYTES}", command.len())));
        }
        if self.command_bytes > WAITING_BYTES {
            return Err(over_limit(format!("over {WAITING_BYTES} bytes of commands are waiting for a tick")));
        }
        self.command_bytes += command.len() + MESSAGE_COST;
        self.commands.push_back((tick.min(now + AHEAD), command));
        self.next_command += 1;
        self.playing = true;
        Ok(())
    }

    /// The input for `tick`, or else a late one that was never used, or else the last one for a while.
    fn next_input(&mut self, tick: u64, repeat: u32) -> Bytes {
        let mut newest = None;
        while let Some(due) = self.inputs.first_entry().filter(|first| *first.key() <= tick) {
            newest = Some(due.remove_entry());
        }
        self.input.1 = self.input.1.saturating_add(1);
        match newest {
            Some((meant, input)) => {
                (self.used, self.input.1) = (meant, 0);
                input
            }
            None if self.input.1 <= repeat => self.input.0.clone(),
            None => Bytes::new(),
        }
    }

    /// `spare` is how many more bytes of commands the record takes.
    fn add_to(&mut self, record: &mut Record, seat: u16, tick: u64, repeat: u32, spare: &mut usize) {
        // Commands that were accepted are delivered, before their sender leaves.
        let stays = self.playing || !self.commands.is_empty();
        match (std::mem::replace(&mut self.present, stays), stays) {
            (false, false) => return,
            (true, false) => {
                self.input.0 = Bytes::new();
                return record.left.push(seat);
            }
            (false, true) => record.joined.push(seat),
            (true, true) => {}
        }
        let input = self.next_input(tick, repeat);
        if input != self.input.0 {
            self.input.0 = input.clone();
            record.inputs.push((seat, input));
        }
        while *spare > 0
            && let Some((_, command)) = self.commands.pop_front_if(|(due, _)| *due <= tick || !self.playing)
        {
            self.command_bytes -= command.len() + MESSAGE_COST;
            *spare = spare.saturating_sub(command.len() + MESSAGE_COST);
            record.commands.push((seat, self.next_command - self.commands.len() as u64 - 1, command));
        }
    }
}

/// Closes a tick. The seats take turns at going first, so that none can crowd out another's commands.
pub fn next_record(seats: &mut [Seat], tick: u64, terms: &Terms) -> Record {
    let (mut record, mut spare) = (Record::default(), COMMAND_BYTES_A_TICK);
    let first = (tick % seats.len() as u64) as usize;
    for seat in (first..seats.len()).chain(0..first) {
        seats[seat].add_to(&mut record, seat as u16, tick, terms.repeat, &mut spare);
    }
    record.commands.sort_by_key(|command| command.0);
    record
}
