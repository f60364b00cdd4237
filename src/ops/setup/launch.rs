//! Trying the set-up out, and making it final.

use super::files::Files;
use super::{Setback, Setup};
use crate::config::Config;
use crate::ops::{Features, Rehearsal};
use crate::shared::Error;

impl Setup {
    /// Has the real service work out, as a dry run, who would be pinged.
    pub async fn rehearse(&mut self) -> Result<Rehearsal, Setback> {
        let reachability = self.look_at_room(self.draft.people.as_deref().unwrap_or_default()).await?;
        self.with_service(async |features| features.rehearse(&reachability).await).await
    }

    /// The id that Stands must allow, if anybody has one.
    pub fn bot_for_stands(&self) -> Option<String> {
        let any = self.draft.people.iter().flatten().any(|person| person.stand.is_some());
        self.draft.bot.as_ref().filter(|_| any).map(|bot| bot.id.id.clone())
    }

    /// Writes the files for good. Returns the cookie of an operator's session, if one is wanted.
    pub async fn finish(&mut self, live: bool, session: bool) -> Result<Option<String>, Setback> {
        let cookie = match session {
            true => self.with_service(async |features| features.people.sign_in(None).await).await?,
            false => None,
        };
        self.write_files(Files::Final { live })?;
        self.forget_draft()?;
        Ok(cookie)
    }

    /// It runs from files of its own, since a configuration in place would end the set-up at the next start.
    async fn with_service<T>(
        &self,
        work: impl AsyncFnOnce(&Features) -> Result<T, Error>,
    ) -> Result<T, Setback> {
        let config = Config::load(self.write_files(Files::Trial)?)?;
        let (features, _) = Features::open(&config, self.time.clone()).await?;
        let outcome = work(&features).await;
        features.ops.end().await;
        Ok(outcome?)
    }
}
