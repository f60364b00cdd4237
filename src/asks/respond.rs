//! What a holder, their Stand or an operator may do about an ask, from chat or from a page.

use super::Asks;
use super::successor::as_meant_by;
use crate::domain::asks::answer::{self, Declined, Effect};
use crate::domain::asks::instruction::{Instruction, Says};
use crate::domain::asks::ledger::{Record, Response, Utterance};
use crate::domain::base::choice::Choice;
use crate::domain::base::ids::AskId;
use crate::domain::base::subject::{PullKey, Subject};
use crate::domain::people::principal::Principal;
use crate::domain::review::choices::instructor;
use crate::shared::{Context, Error};
use crate::store::{self, Changes};

/// What to say back: what was done, or why nothing was.
pub type Reply = Result<String, Declined>;

/// A choice, and what it is about.
pub struct Answering<'a> {
    pub actor: &'a Principal,
    pub choice: &'a Choice,
    pub asks: Vec<Record>,
    /// What was named. Parking and muting need no ask on it.
    pub subject: Option<Subject>,
    pub said: Option<Utterance>,
}

impl Asks {
    /// Applies a choice to one ask.
    pub async fn respond(&self, actor: &Principal, ask: &AskId, choice: &Choice) -> Result<Reply, Error> {
        let asks = Vec::from_iter(self.storage.store.ask(ask).await?);
        self.answer(Answering { actor, choice, asks, subject: None, said: None }).await
    }

    /// Of two calls that say the same at once, one is recorded and both are answered.
    pub async fn answer(&self, answering: Answering<'_>) -> Result<Reply, Error> {
        let (context, mut changes) = (self.map.context().await?, self.storage.changes());
        if let Some(record) = answering.asks.first() {
            let (id, count, now) = (&record.ask.id, record.responses.len(), self.storage.now().as_second());
            changes.hear_once(&format!("{id} {count} {now} {:?}", answering.choice));
        }
        let reply = self.apply_choice(&mut changes, &context, answering).await?;
        match self.storage.store.commit(changes).await {
            Ok(()) | Err(store::Error::AlreadyHeard) => Ok(reply),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn apply_choice(
        &self,
        changes: &mut Changes,
        context: &Context,
        answering: Answering<'_>,
    ) -> Result<Reply, Error> {
        split(self.record_choice(changes, context, answering).await)
    }

    pub(super) async fn record_choice(
        &self,
        changes: &mut Changes,
        context: &Context,
        answering: Answering<'_>,
    ) -> Result<String, Stop> {
        let Answering { actor, choice, asks, subject, said } = answering;
        let about: Vec<_> = subject
            .into_iter()
            .chain(asks.iter().filter(|_| subject.is_none()).map(|record| record.ask.subject))
            .collect();
        if let Some(stand) = actor.agent() {
            context.note_sign_of(changes, stand);
        }
        if *choice == Choice::Undo {
            return self.undo(changes, &context.map, actor, asks, subject, said).await;
        }
        let choice = &as_meant_by(&context.map, actor, choice);
        let mut asks = answer::meant(actor, choice, asks)?;
        if let (Choice::ToOwner(_), Some(record)) = (choice, asks.first()) {
            self.check_owner(context, actor, &record.ask)?;
        }
        let mut successor = match (choice, asks.first()) {
            (Choice::Pass(Some(typed)), Some(record)) => {
                Some(self.successor(context, &record.ask, typed).await?)
            }
            _ => None,
        };
        let mut speaker = None;
        if *choice == Choice::Volunteer {
            let pull = subject.and_then(Subject::pull).ok_or(Declined::WhichPull)?;
            let (name, holder) = Box::pin(self.volunteer(actor, pull)).await?;
            speaker = Some((pull, Some(holder.clone())));
            successor = Some((name, holder));
        }
        if let Choice::Park(_) | Choice::Mute | Choice::Take | Choice::AddReviewer(_) = choice {
            let pull = answer::only_pull(asks.iter().map(|record| record.ask.subject), &about)?;
            let (tracked, verdict, _) =
                self.storage.store.tracked(pull).await?.ok_or(Declined::NothingOpen)?;
            asks.retain(|record| actor.holds(record.ask.holder.id));
            let by = instructor(actor, choice, &asks, &tracked.snapshot, &verdict, &context.map)?;
            if let Choice::AddReviewer(typed) = choice {
                successor = Some(self.successor_on(context, pull, None, typed).await?);
            }
            speaker = Some((pull, by));
        }
        let calendar = match (asks.first(), actor.entity()) {
            (Some(record), _) => context.map.calendar(&record.ask.holder),
            (_, entity) => entity
                .map(|entity| context.map.calendar_of(context.map.person_of(entity).unwrap_or(entity)))
                .unwrap_or_default(),
        };
        let now = self.storage.now();
        let Effect { act, instruction, words } = answer::effect(choice, &asks, successor, &calendar, now)?;
        if let Some((mut says, (pull, by))) = instruction.zip(speaker) {
            if let Says::Assign { agent, .. } = &mut says {
                *agent = actor.agent_name().cloned();
            }
            self.instruct(changes, pull, Instruction { at: now, by, says }).await?;
        }
        // Somebody who types a thing twice means it twice. A form, a press or a tool call may only have come twice.
        let is_typed = said.as_ref().is_some_and(|said| said.message.is_some());
        let Some(response) = act.map(|act| Response { at: now, by: actor.label(), act, said }) else {
            return Ok(words);
        };
        for record in asks
            .iter()
            .filter(|record| is_typed || !answer::is_an_echo(record, &response.act, &response.by, now))
        {
            changes.respond(&record.ask, &response);
        }
        Ok(words)
    }

    pub(super) async fn instruct(
        &self,
        changes: &mut Changes,
        pull: PullKey,
        instruction: Instruction,
    ) -> Result<(), Stop> {
        if self.storage.store.instructions(pull).await?.len() >= answer::RESPONSES_KEPT {
            return Err(Declined::TooOften.into());
        }
        changes.instruct(pull, &instruction);
        Ok(())
    }
}

/// Why a choice was not recorded.
pub(super) enum Stop {
    Declined(Declined),
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl From<Declined> for Stop {
    fn from(declined: Declined) -> Self {
        Self::Declined(declined)
    }
}

pub(super) fn split(outcome: Result<String, Stop>) -> Result<Reply, Error> {
    match outcome {
        Ok(words) => Ok(Ok(words)),
        Err(Stop::Declined(declined)) => Ok(Err(declined)),
        Err(Stop::Failed(error)) => Err(error),
    }
}
