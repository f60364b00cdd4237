//! While the App is suspended on an account, its asks are held as they are and their horizons stand still.

use std::collections::BTreeMap;

use super::Reviews;
use crate::domain::asks::alert::Alert;
use crate::domain::base::ids::InstallationId;
use crate::domain::review::reading::{Origin, Tracked};
use crate::domain::review::verdict::Verdict;
use crate::shared::Error;
use crate::store::{KnownRepo, Lease, Next};

impl Reviews {
    /// Raises and ends alerts by the App's list of installations, each with whether it is suspended.
    pub(super) async fn note_installations(
        &self,
        listed: &BTreeMap<InstallationId, bool>,
    ) -> Result<(), Error> {
        let none_active = listed.values().all(|suspended| *suspended);
        for (&id, _) in listed.iter().filter(|(_, suspended)| **suspended) {
            // A stranger's installation of a public App is no news.
            if none_active || !self.storage.store.repos(Some(id)).await?.is_empty() {
                self.suspend(id).await?;
            }
        }
        let context = self.map.context().await?;
        self.storage
            .write(|changes| {
                context.heal(changes, |alert| match alert {
                    Alert::Suspended { installation } => !listed.contains_key(installation),
                    alert => *alert == Alert::NotInstalled && !listed.is_empty(),
                });
                if listed.is_empty() {
                    context.raise(changes, &Alert::NotInstalled);
                }
            })
            .await
    }

    pub(super) async fn suspend(&self, installation: InstallationId) -> Result<(), Error> {
        let (context, alert) = (self.map.context().await?, Alert::Suspended { installation });
        if context.alerts.iter().all(|(active, _)| *active != alert) {
            self.storage.write(|changes| context.raise(changes, &alert)).await?;
            self.read_all_of(installation).await?;
        }
        Ok(())
    }

    /// The installation has answered.
    pub(super) async fn resume(&self, installation: InstallationId) -> Result<(), Error> {
        let (context, alert) = (self.map.context().await?, Alert::Suspended { installation });
        let is_over = |active: &Alert| *active == alert || *active == Alert::NotInstalled;
        if context.alerts.iter().any(|(active, _)| is_over(active)) {
            self.storage.write(|changes| context.heal(changes, is_over)).await?;
            self.read_all_of(installation).await?;
        }
        Ok(())
    }

    async fn read_all_of(&self, installation: InstallationId) -> Result<(), Error> {
        for known in self.storage.store.repos(Some(installation)).await? {
            let open = self.storage.store.open_pulls(Some(known.repo.id)).await?;
            self.read_soon(&open, Origin::Sweep).await?;
        }
        Ok(())
    }

    /// Returns whether it is on hold. Then nothing is planned until the installation answers again.
    pub(super) async fn hold(
        &self,
        lease: &Lease,
        known: Option<&KnownRepo>,
        before: Option<&(Tracked, Verdict)>,
    ) -> Result<bool, Error> {
        let Some(known) = known.filter(|known| !known.gone) else { return Ok(false) };
        let (context, alert) =
            (self.map.context().await?, Alert::Suspended { installation: known.installation });
        let Some((_, since)) = context.alerts.iter().find(|(active, _)| *active == alert) else {
            return Ok(false);
        };
        let mut changes = self.storage.changes();
        if let Some((tracked, verdict)) = before.filter(|(tracked, _)| tracked.held_since.is_none()) {
            changes.save_pull(&Tracked { held_since: Some(*since), ..tracked.clone() }, verdict, false);
        }
        changes.finish(lease, Next::default());
        self.storage.store.commit(changes).await?;
        Ok(true)
    }
}
