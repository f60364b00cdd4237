//! Ending a park from the pull request's own page, where its author need hold no ask.

use super::Asks;
use super::respond::{Answering, Reply};
use crate::domain::asks::answer::among_open;
use crate::domain::base::choice::Choice;
use crate::domain::base::subject::Subject;
use crate::domain::people::principal::Principal;
use crate::shared::Error;

static UNPARK: Choice = Choice::Park(None);

impl Asks {
    pub async fn unpark(&self, actor: &Principal, subject: Subject) -> Result<Reply, Error> {
        let reply = self.answer(self.unparking(actor, subject).await?).await?;
        self.storage.until_planned([subject]).await?;
        Ok(reply)
    }

    /// Runs the real rule, and commits nothing.
    pub async fn may_unpark(&self, actor: &Principal, subject: Subject) -> Result<bool, Error> {
        let (context, mut unused) = (self.map.context().await?, self.storage.changes());
        Ok(self.apply_choice(&mut unused, &context, self.unparking(actor, subject).await?).await?.is_ok())
    }

    async fn unparking<'a>(&self, actor: &'a Principal, subject: Subject) -> Result<Answering<'a>, Error> {
        let asks = among_open(actor, self.storage.store.ledger(subject).await?);
        Ok(Answering { actor, choice: &UNPARK, asks, subject: Some(subject), said: None })
    }
}
