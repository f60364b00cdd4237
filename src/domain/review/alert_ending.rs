//! When what a room was told about a pull request is over.

use super::verdict::{State, Verdict};
use crate::domain::asks::alert::{Alert, Ending};
use crate::domain::asks::ledger::Record;

/// `None` while it stands. `before` is how its message shows it: a flag that comes back raises no second
/// alert, so the first one comes back with it.
pub fn ending(alert: &Alert, before: Option<Ending>, verdict: &Verdict, ledger: &[Record]) -> Option<Ending> {
    if verdict.state == State::Closed {
        let how = if verdict.merged { Ending::Merged } else { Ending::Closed };
        return Some(before.unwrap_or(how));
    }
    let flags = verdict.flags();
    let goes_on = before.is_none() && !flags.is_empty();
    let stands = match alert {
        Alert::Flagged { summary, .. } => goes_on || summary.flags.iter().any(|kind| flags.contains(kind)),
        Alert::Stuck { blocker, .. } => !flags.is_empty() && verdict.is_blocked_by(blocker),
        _ => alert.is_still_untold(ledger),
    };
    if stands { None } else { Some(Ending::Over) }
}
