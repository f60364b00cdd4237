//! The words of a message that is addressed to nobody: alerts, digests, and the answer to `stuck`.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::domain::asks::alert::{Alert, Ending};
use crate::domain::asks::summary::Summary;
use crate::domain::base::ids::Name;
use crate::domain::base::message::{Line, Message};
use crate::domain::base::words::counted;
use crate::domain::people::voice::Voice;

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
    pub fn message(&self, is_bare: impl Fn(&Summary) -> bool, voice: &Voice) -> Message {
        let headline = match &self.recipient {
            Some(name) => format!("Today's list for {name}: {}", counted(self.items.len() as u32, "item")),
            None => stuck(self.items.len()),
        };
        let entries = self.items.iter().map(|summary| summary.entry(is_bare(summary), voice)).collect();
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
    voice: &Voice,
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
        "All of this is over".to_owned()
    } else if standing.iter().all(|alert| matches!(alert, Alert::Flagged { .. })) {
        stuck(standing.len())
    } else {
        "Standcall needs an operator".to_owned()
    };
    let mut entries: Vec<_> =
        Alert::merged(&standing).iter().map(|alert| alert.entry(is_bare(alert), voice)).collect();
    entries.append(&mut over);
    Message::of(entries, Line::of(headline))
}
