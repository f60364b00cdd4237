//! The words of a message that is addressed to nobody: alerts, digests, and the answer to `stuck`.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::asks::alert::{Alert, Ending};
use crate::domain::asks::summary::Summary;
use crate::domain::base::ids::Name;
use crate::domain::base::message::{Line, Message};

/// What somebody or some room has asked to hear each morning, oldest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    /// Whose queue it is. A room hears what is flagged.
    pub recipient: Option<Name>,
    pub items: Vec<Summary>,
}

impl Digest {
    pub fn new(recipient: Option<Name>, mut items: Vec<Summary>) -> Self {
        items.sort_by_key(|summary| summary.since);
        Self { recipient, items }
    }

    /// `is_bare` picks those that the place may not hear by name.
    pub fn message(&self, is_bare: impl Fn(&Summary) -> bool, now: Timestamp) -> Message {
        let headline = match &self.recipient {
            Some(name) => format!("Waiting for {name} today:"),
            None => stuck(self.items.len()),
        };
        let entries = self.items.iter().map(|summary| summary.entry(is_bare(summary), now)).collect();
        Message { entries, ..Message::saying(Line::of(headline)) }
    }
}

fn stuck(count: usize) -> String {
    match count {
        0 => "Nothing is stuck.".to_owned(),
        1 => "1 pull request is stuck".to_owned(),
        _ => format!("{count} pull requests are stuck"),
    }
}

/// `endings` has those that are over, by their place. They come last.
pub fn alerts(
    alerts: &[Alert],
    endings: &HashMap<usize, Ending>,
    is_bare: impl Fn(&Alert) -> bool,
) -> Message {
    let mut standing = Vec::new();
    let mut over = Vec::new();
    for (place, alert) in alerts.iter().enumerate() {
        match endings.get(&place) {
            Some(ending) => over.push(alert.entry_when_over(is_bare(alert), *ending)),
            None => standing.push(alert.clone()),
        }
    }
    let headline = if standing.is_empty() {
        "Nothing here needs anybody any more".to_owned()
    } else if standing.iter().all(|alert| matches!(alert, Alert::Flagged { .. })) {
        stuck(standing.len())
    } else {
        "Standcall needs an operator".to_owned()
    };
    let mut entries: Vec<_> =
        Alert::merged(&standing).iter().map(|alert| alert.entry(is_bare(alert))).collect();
    entries.append(&mut over);
    Message { entries, ..Message::saying(Line::of(headline)) }
}
