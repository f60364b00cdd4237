//! What Standcall's own messages in a room prove about a ping that a restored database takes for unsent.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;

use crate::domain::asks::ask::Ask;
use crate::domain::asks::ledger::Record;
use crate::domain::base::ids::{MessageId, Name};
use crate::domain::base::message::Mark;
use crate::domain::base::provider::ChatId;
use crate::domain::base::text::Untrusted;
use crate::domain::people::routing::Target;

/// A pull request's address, or a request's number. An address in anybody else's words is never left whole.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"://[^/\s]+/([\w.-]+/[\w.-]+)/pull/(\d+)|\b(request)#(\d+)").expect("the pattern is valid")
});

/// A message of the bot's that the database has no record of.
pub struct Unrecorded {
    pub id: MessageId,
    pub at: Timestamp,
    pub mentions: Vec<ChatId>,
    /// `None` if it cannot be read.
    text: Option<String>,
}

pub enum Evidence<'a> {
    /// With those of the targets who had it.
    Said(&'a Unrecorded, Vec<Target>),
    NotSaid,
    /// A message may have been this ping, and does not show whether it was.
    Unsure,
}

/// A ping that may have gone out after the backup.
pub struct Sought<'a> {
    pub ask: &'a Ask,
    pub targets: &'a [Target],
    pub recipient: Option<&'a Name>,
    /// The room may not hear which pull request it is.
    pub is_bare: bool,
    /// No earlier message can be this ping.
    pub since: Timestamp,
}

impl Unrecorded {
    pub fn new(id: MessageId, at: Timestamp, mentions: Vec<ChatId>, text: Option<&Untrusted>) -> Self {
        Self { id, at, mentions, text: text.map(Untrusted::with_gaps_shown) }
    }

    /// What it still asks about, each as `acme/api#7` in lower case. Quotes and ended items are left out.
    pub fn subjects(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let mut subjects = Vec::new();
        let mut is_over = false;
        for line in self.text.iter().flat_map(|text| text.lines()) {
            // On Matrix an entry's address has a line of its own.
            if !line.trim_start().starts_with("http") {
                is_over = has_a_mark(line);
            }
            if is_over || line.starts_with('>') {
                continue;
            }
            for found in NAMED.captures_iter(line) {
                let (_, [name, number]) = found.extract();
                let subject = format!("{}#{number}", name.to_lowercase());
                if seen.insert(subject.clone()) {
                    subjects.push(subject);
                }
            }
        }
        subjects
    }

    /// Where in the message an ask's subject is.
    pub fn position_of(&self, ask: &Ask) -> Option<usize> {
        let subject = ask.item.subject.to_string().to_lowercase();
        self.subjects().iter().position(|named| *named == subject)
    }

    /// It was too long, and ends in a count of the rest.
    pub fn is_cut_short(&self) -> bool {
        self.text.as_ref().is_some_and(|text| text.lines().any(|line| line.starts_with("… and ")))
    }

    fn may_hide(&self, sought: &Sought) -> bool {
        let Some(text) = &self.text else { return true };
        self.is_cut_short() || (sought.is_bare && text.contains("private repository"))
    }

    /// On Slack and Discord an edit takes a Stand's mention away, and only the first line says whose it is.
    fn is_headed(&self, name: &Name) -> bool {
        let headline = self.text.as_ref().and_then(|text| text.lines().next()).unwrap_or_default();
        headline.match_indices(name.as_str()).any(|(start, name)| {
            let (before, after) = (&headline[..start], &headline[start + name.len()..]);
            before.to_lowercase().ends_with("for ") && !after.starts_with(char::is_alphanumeric)
        })
    }
}

/// It stands first, after any mentions.
fn has_a_mark(line: &str) -> bool {
    let is_a_mention = |word: &&str| word.starts_with(['@', '<']) || word.starts_with("slack:");
    let first = line.split_whitespace().find(|word| !is_a_mention(word));
    line.contains('✓') || first == Some(Mark::MovedOn.sign().trim())
}

/// `messages` are oldest first. The latest that fits is the one that people would answer.
pub fn weigh<'a>(sought: &Sought, messages: &'a [Unrecorded]) -> Evidence<'a> {
    let mut evidence = Evidence::NotSaid;
    for message in messages.iter().rev().filter(|message| message.at >= sought.since) {
        let mut hearers = sought.targets.to_vec();
        hearers.retain(|target| message.mentions.contains(&target.id));
        let has_lost_its_mention =
            message.mentions.is_empty() && sought.recipient.is_some_and(|name| message.is_headed(name));
        let names_it = message.position_of(sought.ask).is_some();
        if names_it && !hearers.is_empty() {
            return Evidence::Said(message, hearers);
        }
        // An author's name may also head a message to their reviewer.
        if names_it && has_lost_its_mention && sought.ask.is_review() {
            return Evidence::Said(message, sought.targets.to_vec());
        }
        let may_be_theirs = !hearers.is_empty() || has_lost_its_mention || message.text.is_none();
        if may_be_theirs && (names_it || message.may_hide(sought)) {
            evidence = Evidence::Unsure;
        }
    }
    evidence
}

/// When an ask's holder was last told of it by an earlier ping.
pub fn last_told(record: &Record) -> Option<Timestamp> {
    let earlier = record.pings.iter().filter(|(_, delivery)| delivery.is_done());
    earlier.filter_map(|(_, delivery)| delivery.told_at()).max()
}
