//! The words of a team's stand-up.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::domain::asks::summary::{Part, Summary};
use crate::domain::base::ids::TeamName;
use crate::domain::base::message::{Line, Message};
use crate::domain::base::words::counted;
use crate::domain::people::voice::Voice;

/// Of each part. The headline counts them all.
const LISTED: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standup {
    pub team: TeamName,
    counts: Vec<(Part, u32)>,
    pub items: Vec<(Part, Summary)>,
}

impl Standup {
    /// Each part has the oldest first.
    pub fn new(team: TeamName, mut all: Vec<(Part, Summary)>) -> Self {
        all.sort_by_key(|(_, summary)| summary.since);
        let (mut counts, mut items) = (Vec::new(), Vec::new());
        for &part in Part::VARIANTS {
            let in_it: Vec<_> = all.iter().filter(|(of, _)| *of == part).collect();
            if !in_it.is_empty() {
                counts.push((part, in_it.len() as u32));
                items.extend(in_it.into_iter().take(LISTED).cloned());
            }
        }
        Self { team, counts, items }
    }

    /// `is_bare` picks those that the room may not hear by name.
    pub fn message(&self, is_bare: impl Fn(&Summary) -> bool, voice: &Voice) -> Message {
        let counts: Vec<_> = self.counts.iter().map(|(part, count)| tally(*part, *count)).collect();
        let mut entries = Vec::new();
        for of_one_part in self.items.chunk_by(|one, next| one.0 == next.0) {
            for (place, (part, summary)) in of_one_part.iter().enumerate() {
                let mut entry = summary.entry(is_bare(summary), voice);
                entry.heading = (place == 0).then(|| heading(*part).to_owned());
                if *part == Part::Merged {
                    entry.details.clear();
                }
                entries.push(entry);
            }
        }
        let headline = Line::of(format!("Stand-up for {}: {}", self.team, counts.join(", ")));
        Message { entries, ..Message::saying(headline) }
    }
}

fn tally(part: Part, count: u32) -> String {
    match part {
        Part::OnTheTeam => format!("{count} waiting on the team"),
        Part::OnOthers => format!("{count} waiting on others"),
        Part::OldDraft => counted(count, "old draft"),
        Part::Merged => format!("{count} merged"),
    }
}

fn heading(part: Part) -> &'static str {
    match part {
        Part::OnTheTeam => "Waiting on the team",
        Part::OnOthers => "Waiting on others",
        Part::OldDraft => "Old drafts",
        Part::Merged => "Merged",
    }
}
