//! An operator moves what somebody holds, or an author the review of their own pull request.

use super::respond::{Stop, split};
use super::{Answering, Asks, Reply};
use crate::domain::asks::answer::{self, Declined};
use crate::domain::asks::instruction::{Instruction, Says};
use crate::domain::asks::ledger::{Act, Record, Response};
use crate::domain::base::choice::Choice;
use crate::domain::base::subject::{PullKey, Subject, SubjectRef};
use crate::domain::people::principal::Principal;
use crate::domain::review::choices::is_its_author;
use crate::shared::{Context, Error};
use crate::store::Changes;

/// `reassign SUBJECT [from FROM] to TO`, with the names as they were typed.
pub struct Reassignment<'a> {
    pub subject: &'a SubjectRef,
    pub from: Option<&'a str>,
    pub to: &'a str,
}

impl Asks {
    pub async fn reassign(
        &self,
        changes: &mut Changes,
        context: &Context,
        actor: &Principal,
        reassignment: Reassignment<'_>,
    ) -> Result<Reply, Error> {
        split(self.record_reassignment(changes, context, actor, reassignment).await)
    }

    async fn record_reassignment(
        &self,
        changes: &mut Changes,
        context: &Context,
        actor: &Principal,
        Reassignment { subject, from, to }: Reassignment<'_>,
    ) -> Result<String, Stop> {
        let subject = self.storage.subject_of(subject).await.ok();
        if !actor.is_operator() && !self.is_their_own(context, actor, subject.and_then(Subject::pull)).await?
        {
            return Err(Declined::NotTheirsToReassign.into());
        }
        let subject = subject.ok_or(Declined::NothingOpen)?;
        let holders =
            from.map(|typed| context.map.called(typed).map(|entity| context.map.answers_for(entity)));
        let holders = holders.transpose().map_err(|_| Declined::Stranger)?;
        let mut ledger = self.storage.store.ledger(subject).await?;
        if !actor.is_operator() {
            ledger.retain(|record| record.ask.is_review());
        }
        let asks = answer::to_reassign(ledger, holders.as_deref())?;

        match subject.pull() {
            Some(pull) if asks.is_empty() => {
                let (name, to) = self.successor_on(context, pull, None, to).await?;
                let says = Says::Assign { to, agent: None };
                self.instruct(changes, pull, Instruction { at: self.storage.now(), by: None, says }).await?;
                Ok(format!("Its review goes to {name}."))
            }
            _ if actor.is_operator() => {
                let choice = &Choice::Pass(Some(to.to_owned()));
                self.record_choice(
                    changes,
                    context,
                    Answering { actor, choice, asks, subject: None, said: None },
                )
                .await
            }
            _ => self.move_review(changes, context, actor, &asks, to).await,
        }
    }

    async fn is_their_own(
        &self,
        context: &Context,
        actor: &Principal,
        pull: Option<PullKey>,
    ) -> Result<bool, Stop> {
        let Some(pull) = pull else { return Ok(false) };
        let stored = self.storage.store.tracked(pull).await?;
        Ok(stored.is_some_and(|(tracked, ..)| is_its_author(actor, &tracked.snapshot, &context.map)))
    }

    async fn move_review(
        &self,
        changes: &mut Changes,
        context: &Context,
        author: &Principal,
        reviews: &[Record],
        to: &str,
    ) -> Result<String, Stop> {
        let review = reviews.iter().find(|record| record.pass().is_none()).ok_or(Declined::NothingOpen)?;
        if review.ask.item.why.is_blocking() {
            return Err(Declined::BlockStays.into());
        }
        let (name, to) = self.successor(context, &review.ask, to).await?;
        let act = Act::Pass { to: Some(to) };
        changes
            .respond(&review.ask, &Response { at: self.storage.now(), by: author.label(), act, said: None });
        Ok(format!("Its review goes to {name}."))
    }
}
