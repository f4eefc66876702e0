//! Getting a save from one member, and handing it to those who join or need a repair. The relay cannot read it.

use super::{Member, Room, Stage};
use crate::outbox::{Id, Outbox, Refusal, over_limit};
use crate::protocol::{Bytes, CHUNK_BYTES, ToClient, ToRelay};
use crate::{Reason, RelayConfig};

/// A save that is at most this many seconds old will do for a join.
const FRESH: f64 = 2.0;
/// Seconds after which a new save is asked for, so that the older records can go.
const RENEW: f64 = 60.0;
/// Seconds after which a donor that makes no progress is given up, and a member takes an old save.
const STALLED: f64 = 10.0;
/// The most seconds that a save may take on its way in or out.
const TRANSFER: f64 = 120.0;
/// The most bytes of a save that are on their way to a member.
const WINDOW: usize = 1 << 20;

#[derive(Clone)]
pub struct Save {
    request: u32,
    pub tick: u64,
    checksum: u64,
    bytes: Bytes,
    donor: Option<Id>,
    /// Whether a member has refused it. That member may be the one at fault, so it stays as a last resort.
    doubted: bool,
}

impl Save {
    /// Stands for the state that a member has already.
    pub fn own(tick: u64, checksum: u64) -> Self {
        Self { request: 0, tick, checksum, bytes: Bytes::new(), donor: None, doubted: false }
    }
}

#[derive(Default)]
pub struct Saves {
    pub newest: Option<Save>,
    upload: Option<Upload>,
    requests: u32,
    /// Why the last upload failed.
    problem: Option<String>,
}

struct Upload {
    donor: Id,
    asked: u64,
    began: f64,
    progressed: f64,
    /// The tick, the checksum and the length.
    offer: Option<(u64, u64, usize)>,
    bytes: Vec<u8>,
}

impl Room {
    /// Whether a message is part of a save that the room wants, and so does not count against the sender's rate.
    pub fn asked_for(&self, id: Id, message: &ToRelay) -> bool {
        matches!(message, ToRelay::SaveChunk { request, bytes } if *request == self.saves.requests
            && bytes.len() == CHUNK_BYTES
            && self.saves.upload.as_ref().is_some_and(|upload| upload.donor == id))
    }

    fn last_checked_tick(&self) -> u64 {
        let tick = self.log.tick();
        (tick - tick % u64::from(self.terms.checksum_every)).max(self.log.base)
    }

    pub(super) fn wait_for_recent_save(&self) -> Stage {
        let ask = self.last_checked_tick();
        Stage::Waiting { least: self.log.tick().saturating_sub(self.terms.ticks(FRESH)).min(ask), ask, refused: None }
    }

    pub(super) fn start(&mut self, id: Id, save: Save, now: f64, out: &mut Outbox) {
        let Save { tick, checksum, .. } = save;
        let (table, length) = (self.log.table_at(tick), save.bytes.len() as u64);
        out.send(id, &ToClient::Start { tick, checksum, table, length });
        let member = self.members.get_mut(&id).expect("only members are started");
        (member.sent, member.reported, member.agreed) = (Some(tick), tick, tick);
        member.enter(Stage::Loading { save, sent: 0, got: 0 }, now);
        send_chunks(id, member, out);
    }

    pub(super) fn receive_about_saves(
        &mut self,
        id: Id,
        message: ToRelay,
        now: f64,
        config: &RelayConfig,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        let (current, ask) = (self.saves.requests, self.last_checked_tick());
        let upload = self.saves.upload.as_mut().filter(|upload| upload.donor == id);
        let Some(member) = self.members.get_mut(&id) else { return Ok(()) };
        match (message, upload, &mut member.stage) {
            (ToRelay::SaveOffer { request, tick, checksum, length }, Some(upload), _) if request == current => {
                if upload.offer.is_some() || length == 0 || !(upload.asked..=member.reported).contains(&tick) {
                    return Err(over_limit("the client offered a save that was not asked for"));
                }
                if length > config.save_bytes as u64 {
                    let most = config.save_bytes;
                    self.fail_upload(format!("its save has {length} bytes, and the relay's limit is {most}"), now);
                    return Ok(());
                }
                (upload.offer, upload.progressed) = (Some((tick, checksum, length as usize)), now);
                out.send(id, &ToClient::Got { request, bytes: 0 });
            }
            (ToRelay::SaveChunk { request, bytes }, Some(upload), _) if request == current => {
                let left = upload.offer.map_or(0, |(.., length)| length - upload.bytes.len());
                if left == 0 || bytes.len() != left.min(CHUNK_BYTES) {
                    return Err(over_limit("a piece of the client's save has the wrong size"));
                }
                upload.bytes.extend_from_slice(&bytes);
                upload.progressed = now;
                out.send(id, &ToClient::Got { request, bytes: upload.bytes.len() as u64 });
            }
            // Of an upload that was given up.
            (ToRelay::SaveOffer { .. } | ToRelay::SaveChunk { .. }, ..) => {}
            (ToRelay::Got(bytes), _, Stage::Loading { sent, got, .. }) => {
                *got = bytes.min(*sent as u64) as usize;
                send_chunks(id, member, out);
            }
            (ToRelay::Ready, _, Stage::Loading { .. }) => member.enter(Stage::Live, now),
            (ToRelay::BadSave, _, Stage::Loading { save, .. }) => {
                let (request, donor) = (save.request, save.donor);
                tracing::warn!(room = ?self.name, connection = id, donor, "a save was refused");
                member.enter(Stage::Waiting { least: 0, ask, refused: Some(request) }, now);
                member.strike(now, "no save of the room loads with the right checksum")?;
                self.saves.newest.iter_mut().for_each(|save| save.doubted |= save.request == request);
            }
            _ => return Err(over_limit("a message came out of turn")),
        }
        Ok(())
    }

    fn fail_upload(&mut self, problem: String, now: f64) {
        let Some(Upload { donor, .. }) = self.saves.upload.take() else { return };
        tracing::warn!(room = ?self.name, donor, problem, "no save came");
        self.members.entry(donor).and_modify(|donor| donor.shunned_until = now + STALLED);
        self.saves.problem = Some(problem);
    }

    pub(super) fn tend_saves(&mut self, now: f64, config: &RelayConfig, out: &mut Outbox) {
        self.finish_upload(now);
        self.serve_waiting(now, out);
        let asks = self.members.values().filter_map(|member| match member.stage {
            Stage::Waiting { ask, .. } => Some(ask),
            _ => None,
        });
        let is_old = self.saves.newest.as_ref().is_none_or(|save| {
            let age = self.last_checked_tick().saturating_sub(save.tick);
            age > self.terms.ticks(RENEW) || self.log.bytes > config.log_bytes / 2 && age > self.terms.ticks(FRESH)
        });
        let wanted = asks.min().or_else(|| is_old.then(|| self.last_checked_tick()));
        if let Some(tick) = wanted.filter(|_| self.saves.upload.is_none())
            && let Some(donor) = self.donor(now)
        {
            let asked = tick.max(self.log.base);
            self.saves.requests = self.saves.requests.wrapping_add(1);
            self.saves.upload = Some(Upload { donor, asked, began: now, progressed: now, offer: None, bytes: vec![] });
            out.send(donor, &ToClient::SaveWanted { request: self.saves.requests, tick: asked });
        }
    }

    /// A voter that keeps up. Not the giver of a doubted save, and not a browser, which has no second thread to write
    /// one on, if there is a choice.
    fn donor(&self, now: f64) -> Option<Id> {
        let (recent, newest) = (self.last_checked_tick(), self.saves.newest.as_ref());
        let recent = recent.saturating_sub(self.terms.ticks(FRESH) + u64::from(self.terms.checksum_every));
        let able = self.members.iter().filter(|(_, member)| {
            member.is_voter() && member.shunned_until <= now && now - member.heard < 1.0 && member.reported >= recent
        });
        let is_doubted = |id| newest.is_some_and(|save| save.doubted && save.donor == Some(id));
        able.min_by_key(|&(&id, member)| (is_doubted(id), !member.datagrams)).map(|(&id, _)| id)
    }

    /// Accepts the upload once it is whole and its tick has been judged, or gives it up.
    fn finish_upload(&mut self, now: f64) {
        let Some(upload) = &mut self.saves.upload else { return };
        let whole = upload.offer.filter(|&(tick, _, length)| length == upload.bytes.len() && tick <= self.judged);
        if let Some((tick, checksum, _)) = whole {
            if self.checksums.get(&tick) != Some(&checksum) {
                return self.fail_upload("its save did not have the room's checksum".to_owned(), now);
            }
            let (bytes, donor) = (Bytes::from(std::mem::take(&mut upload.bytes).into_boxed_slice()), upload.donor);
            tracing::debug!(room = ?self.name, donor, tick, bytes = bytes.len(), "save received");
            let save = Save { request: self.saves.requests, bytes, donor: Some(donor), ..Save::own(tick, checksum) };
            (self.saves.newest, self.saves.upload, self.saves.problem) = (Some(save), None, None);
        } else if !self.members.get(&upload.donor).is_some_and(|donor| donor.is_live() && now - donor.heard < FRESH) {
            self.saves.upload = None;
        } else if now - upload.progressed > STALLED || now - upload.began > TRANSFER {
            self.fail_upload("its save took too long".to_owned(), now);
        }
    }

    fn serve_waiting(&mut self, now: f64, out: &mut Outbox) {
        let unserved = self.members.iter().filter(|(_, member)| !member.is_live()).map(|(&id, _)| id);
        for id in unserved.collect::<Vec<_>>() {
            let Member { stage, since, .. } = &self.members[&id];
            let (waited, is_coming) = (now - since, self.saves.upload.is_some() || self.donor(now).is_some());
            if let Stage::Waiting { least, refused, .. } = *stage {
                let usable = self.saves.newest.as_ref().filter(|save| Some(save.request) != refused);
                let best = |save: &&Save| save.tick >= least && !save.doubted || !is_coming || waited > STALLED;
                if let Some(save) = usable.filter(best) {
                    self.start(id, save.clone(), now, out);
                } else if waited > TRANSFER || waited > STALLED / 2.0 && !is_coming {
                    let problem = self.saves.problem.as_deref().unwrap_or("nobody in it has a good save");
                    self.expel(id, (Reason::NoSave, format!("the room cannot be joined: {problem}")), now, out);
                }
            } else if waited > TRANSFER {
                self.expel(id, (Reason::NoSave, format!("the save took over {TRANSFER} s to load")), now, out);
            }
        }
    }
}

fn send_chunks(id: Id, member: &mut Member, out: &mut Outbox) {
    let Stage::Loading { save, sent, got } = &mut member.stage else { return };
    while *sent < save.bytes.len().min(*got + WINDOW) {
        let chunk = save.bytes.slice(*sent..save.bytes.len().min(*sent + CHUNK_BYTES));
        *sent += chunk.len();
        out.send(id, &ToClient::SaveChunk(chunk));
    }
}
