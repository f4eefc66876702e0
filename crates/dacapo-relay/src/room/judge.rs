//! Deciding which checksum of a tick is right, and who needs a repair.

use super::{Room, Stage};
use crate::outbox::{Id, Outbox, Refusal, over_limit};
use crate::protocol::ToClient;

/// Seconds after which a tick is decided by those who have reported it.
const PATIENCE: f64 = 2.0;
/// The most reports of one member that wait to be judged.
const REPORTS: usize = 4096;

impl Room {
    pub(super) fn report(&mut self, id: Id, checksums: Vec<(u64, u64)>, now: f64) -> Result<(), Refusal> {
        // One that is not live has been told of a desync, and these were under way.
        let Some(member) = self.members.get_mut(&id).filter(|member| member.is_live()) else { return Ok(()) };
        let every = u64::from(self.terms.checksum_every);
        for (tick, checksum) in checksums {
            if tick != (member.reported / every + 1) * every || tick > self.log.tick() {
                return Err(over_limit(format!("the client reported a checksum of tick {tick} out of turn")));
            }
            if member.reports.len() == REPORTS {
                member.reports.pop_front();
            }
            member.reported = tick;
            member.reports.push_back((tick, checksum, now));
        }
        Ok(())
    }

    pub(super) fn judge(&mut self, now: f64, out: &mut Outbox) {
        self.compare(now, out);
        while let Some((tick, checksum)) = self.verdict(now) {
            self.judged = tick;
            self.checksums.insert(tick, checksum);
            self.compare(now, out);
        }
    }

    /// The oldest tick that is not judged, and the checksum that most voters have for it, once that is clear. A tie
    /// goes to the one that has been connected for longest.
    fn verdict(&self, now: f64) -> Option<(u64, u64)> {
        let voters = || self.members.values().filter(|member| member.is_voter());
        let tick = voters().filter_map(|voter| voter.reports.front()).map(|report| report.0).min()?;
        let votes = || voters().filter_map(|voter| voter.reports.front()).filter(|report| report.0 == tick);
        let (mut most, mut winner, electorate) = (0, 0, voters().count());
        for &(_, checksum, _) in votes() {
            let count = votes().filter(|vote| vote.1 == checksum).count();
            if count > most {
                (most, winner) = (count, checksum);
            }
            if 2 * most >= votes().count() {
                break;
            }
        }
        let is_clear = 2 * most > electorate || votes().count() == electorate;
        (is_clear || votes().any(|vote| now - vote.2 > PATIENCE)).then_some((tick, winner))
    }

    /// Holds each member's reports against the ticks that have been judged.
    fn compare(&mut self, now: f64, out: &mut Outbox) {
        let mut hopeless = Vec::new();
        for (&id, member) in &mut self.members {
            while let Some((tick, checksum, _)) = member.reports.pop_front_if(|report| report.0 <= self.judged) {
                if self.checksums.get(&tick).is_none_or(|&right| right == checksum) {
                    member.agreed = tick;
                    continue;
                }
                tracing::warn!(room = ?self.name, connection = id, seat = member.seat, tick, "desync");
                out.send(id, &ToClient::Desync { tick });
                member.enter(Stage::Waiting { least: tick, ask: tick, refused: None }, now);
                let what = format!("the client's world keeps differing from the room's, now at tick {tick}");
                hopeless.extend(member.strike(now, &what).err().map(|refusal| (id, refusal)));
            }
        }
        hopeless.into_iter().for_each(|(id, refusal)| self.expel(id, refusal, now, out));
    }
}
