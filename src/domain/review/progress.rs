//! Who has a pull request, since when, and whether they are at work: the answer to `mine` and `status`.

use jiff::Timestamp;

use super::verdict::{Holding, Verdict};
use crate::domain::asks::ledger::Record;
use crate::domain::base::account::HolderId;
use crate::domain::base::message::{Entry, Line};
use crate::domain::base::words::counted;
use crate::domain::people::voice::Voice;

pub struct Progress {
    pub verdict: Verdict,
    pub ledger: Vec<Record>,
    /// When it entered its state.
    pub since: Timestamp,
}

impl Progress {
    /// `own` are the ids under which its reader holds things.
    pub fn entry(&self, voice: &Voice, own: &[HolderId]) -> Entry {
        let verdict = &self.verdict;
        let line = Line::default().title(&verdict.title, &verdict.url);
        let mut details = Vec::new();
        if verdict.holders.is_empty() || verdict.parked.is_some() {
            details.push(Line::of(verdict.headline_naming(|logins| voice.names(logins))));
        }
        details.extend(verdict.holders.iter().map(|holder| self.line_of(holder, voice, own)));
        if verdict.state.has_holders() {
            let approvals = &verdict.approvals;
            let mut facts =
                vec![format!("{} of {}", approvals.fresh, counted(approvals.required, "approval"))];
            facts.extend(verdict.cost.facts());
            details.push(Line::of(facts.join(" · ")));
        }
        Entry::new(line.aside(format!("{}#{}", verdict.repo, verdict.number)), details)
    }

    fn line_of(&self, holder: &Holding, voice: &Voice, own: &[HolderId]) -> Line {
        let is_theirs = |record: &&Record| {
            record.ask.is_open()
                && record.ask.holder.login == holder.login
                && record.ask.reason() == holder.reason
        };
        let record = self.ledger.iter().rfind(is_theirs);
        let is_the_reader = record.is_some_and(|record| own.contains(&record.ask.holder.id));
        let who = if is_the_reader { "you".to_owned() } else { voice.name(&holder.login) };
        let since = voice.time(record.map_or(self.since, |record| record.ask.opened_at));

        let mut facts = vec![format!("With {who} to {}, since {since}", holder.reason.task())];
        facts.extend(holder.due.map(|due| format!("due {}", voice.time(due))));
        if let Some(record) = record.filter(|_| !is_the_reader) {
            facts.extend(whereabouts(record, voice));
        }
        Line::of(facts.join(" · "))
    }
}

/// Only colleagues hear of somebody's hours and leave.
fn whereabouts(record: &Record, voice: &Voice) -> Vec<String> {
    let Some(map) = voice.map else { return Vec::new() };
    let (calendar, now) = (map.calendar(&record.ask.holder), voice.said_at);
    let mut facts = Vec::new();
    if let Some(back_at) = calendar.back_at(now) {
        facts.push(format!("away until {}", voice.day(calendar.today(back_at))));
    } else if calendar.opens_at(now) > now {
        facts.push(format!("back at work on {}", voice.time(calendar.opens_at(now))));
    } else if calendar.hours().is_some() {
        facts.push("at work now".to_owned());
    }
    if record.trouble().is_some() {
        facts.push("could not be told".to_owned());
    } else if record.told_at().is_none() {
        facts.push("not told yet".to_owned());
    }
    facts
}
