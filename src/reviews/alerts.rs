//! What becomes of the alerts on a pull request once it is planned anew.

use super::Reviews;
use super::evaluate::Evaluation;
use crate::domain::review::alert_ending::ending;
use crate::domain::review::plan::Plan;
use crate::shared::Error;
use crate::store::Changes;

impl Reviews {
    /// An alert waits for others to share its message. If it is over by then, it would blame somebody who has acted.
    pub(super) async fn withdraw_alerts(
        &self,
        changes: &mut Changes,
        evaluation: &Evaluation,
        plan: &mut Plan,
    ) -> Result<(), Error> {
        let was_stuck = evaluation.before.as_ref().is_some_and(|(_, verdict)| !verdict.flags().is_empty());
        if !was_stuck {
            return Ok(());
        }
        let unsent = self.storage.store.unsent_alerts_about(evaluation.tracked.snapshot.key()).await?;
        for alert in unsent.iter().filter(|alert| alert.is_about_a_stuck_pull()) {
            if ending(alert, None, &plan.verdict, &plan.ledger).is_some() {
                changes.withdraw(alert);
                plan.memory.take_back(alert);
            }
        }
        Ok(())
    }

    /// Has those that were sent edited, if they are over or stand again.
    pub(super) async fn end_alerts(
        &self,
        changes: &mut Changes,
        evaluation: &Evaluation,
        plan: &Plan,
    ) -> Result<(), Error> {
        for announced in self.storage.store.announced(evaluation.tracked.snapshot.key()).await? {
            let ending = ending(&announced.alert, announced.ending, &plan.verdict, &plan.ledger);
            changes.set_ending(&announced, ending);
        }
        Ok(())
    }
}
