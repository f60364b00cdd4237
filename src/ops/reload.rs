//! Puts `standcall.toml` in force again when it changes.

use super::Ops;
use crate::api::Problem;
use crate::config::Config;
use crate::shared::Error;
use crate::store::Job;

impl Ops {
    /// Does nothing unless the file's text has changed.
    pub async fn reload_config(&self) -> Result<(), Error> {
        self.reread_config(false).await
    }

    /// A token in a file of its own can change while the configuration stays as it is.
    pub(super) async fn reload_config_and_secrets(&self) -> Result<(), Error> {
        self.reread_config(true).await
    }

    async fn reread_config(&self, for_secrets: bool) -> Result<(), Error> {
        let mut last_seen = self.config_seen.lock().await;
        let (before, seen) = (self.config.get(), last_seen.clone());
        let path = before.path().to_owned();
        let reading = tokio::task::spawn_blocking(move || {
            let digest = Config::digest_of(&path);
            (for_secrets || digest != seen).then(|| (digest, Config::load(&path)))
        });
        let Ok(Some((digest, file))) = reading.await else { return Ok(()) };
        let has_changed = digest != *last_seen;
        *last_seen = digest;
        let is_good = file.is_ok();
        if has_changed && let Err(error) = &file {
            tracing::error!("The last good configuration stays in force. {error}");
        }
        self.config.follow(file);
        if !has_changed || !is_good {
            return Ok(());
        }
        tracing::info!("read the configuration");
        if self.config.get().github.allow != before.github.allow {
            self.storage.write(|changes| changes.mark(Job::Sweep)).await?;
        }
        // Everything that rests on the roster rests on the policy too.
        self.people.apply_roster().await
    }

    /// Chat has been connected anew, with other tokens or providers.
    pub async fn try_chat_again(&self) -> Result<(), Error> {
        let mut changes = self.storage.changes();
        changes.mark(Job::Probe);
        changes.mark(Job::Observe);
        self.storage.store.commit(changes).await?;
        self.storage.retry_unsent().await
    }

    pub(super) fn config_problem(&self) -> Option<Problem> {
        let fault = self.config.unapplied().fault?;
        let problem = Problem::new(
            "The configuration has a fault, so the last good one is in force, and the next start would fail.",
            "Correct it; `standcall doctor` shows the line.",
        );
        Some(Problem { faults: Some(fault.to_string()), ..problem })
    }

    pub(super) fn config_note(&self) -> Option<Problem> {
        let keys = self.config.unapplied().keys;
        if keys.is_empty() {
            return None;
        }
        let detail = format!("These keys have changed, and are read only at a start: {}.", keys.join(", "));
        Some(Problem::new(detail, "Restart Standcall when it suits you."))
    }
}
