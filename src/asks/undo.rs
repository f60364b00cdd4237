//! Taking back what has just been given away.

use super::Asks;
use super::respond::Stop;
use crate::domain::asks::answer::{self, Declined};
use crate::domain::asks::instruction::{Instruction, Says};
use crate::domain::asks::ledger::{Act, Record, Response, Utterance};
use crate::domain::asks::undo;
use crate::domain::base::subject::Subject;
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::store::Changes;

impl Asks {
    /// Without an ask or a subject, it is the latest thing that they or their Stand gave away.
    pub(super) async fn undo(
        &self,
        changes: &mut Changes,
        map: &Map,
        actor: &Principal,
        asks: Vec<Record>,
        subject: Option<Subject>,
        said: Option<Utterance>,
    ) -> Result<String, Stop> {
        let (store, now) = (&self.storage.store, self.storage.now());
        let subject = subject.or(asks.first().map(|record| record.ask.subject));
        let asks = match subject {
            Some(subject) => store.ledger(subject).await?,
            None => store.asks_answered_since(now.earlier(undo::WINDOW)).await?,
        };
        let is_theirs = |response: &Response| match (actor.entity(), map.named(&response.by)) {
            (Some(own), Ok(speaker)) => {
                speaker.name == own.name
                    || map.owner_if_stand(speaker).is_some_and(|owner| owner.name == own.name)
            }
            _ => false,
        };
        let response = Response { at: now, by: actor.label(), act: Act::Undo, said };
        for record in undo::latest(asks, is_theirs, now)? {
            if undo::has_moved_on(&record, &store.ledger(record.ask.subject).await?) {
                return Err(Declined::MovedOnSince.into());
            }
            if record.responses.len() >= answer::RESPONSES_KEPT {
                return Err(Declined::TooOften.into());
            }
            self.unmute(changes, &record).await?;
            changes.respond(&record.ask, &response);
        }
        Ok("Undone. It is back where it was.".to_owned())
    }

    /// A mute would only give it away again.
    async fn unmute(&self, changes: &mut Changes, record: &Record) -> Result<(), Stop> {
        let Some(pull) = record.ask.subject.pull() else { return Ok(()) };
        let by = Some(record.ask.holder.clone());
        let instructions = self.storage.store.instructions(pull).await?;
        let is_their_mute = |said: &Instruction| {
            said.says == Says::Mute && said.by.as_ref().is_some_and(|by| by.id == record.ask.holder.id)
        };
        if instructions.iter().any(is_their_mute) {
            self.instruct(changes, pull, Instruction { at: self.storage.now(), by, says: Says::Unmute })
                .await?;
        }
        Ok(())
    }
}
