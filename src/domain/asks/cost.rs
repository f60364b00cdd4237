//! What reviewing a pull request involves.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::base::message::Line;
use crate::domain::base::text::Untrusted;
use crate::domain::base::words::counted;

/// What reviewing it involves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Cost {
    pub additions: u32,
    pub deletions: u32,
    pub files: u32,
    pub conflicts: bool,
    pub checks: Checks,
    /// The open pull request whose branch this one is based on.
    pub stacked_on: Option<u32>,
}

impl Cost {
    pub fn facts(&self) -> Vec<String> {
        let mut facts =
            vec![format!("+{} −{} in {}", self.additions, self.deletions, counted(self.files, "file"))];
        match self.checks {
            Checks::None => {}
            Checks::Pending => facts.push("checks running".to_owned()),
            Checks::Passing => facts.push("checks pass".to_owned()),
            Checks::Failing => facts.push("checks fail".to_owned()),
        }
        facts.extend(self.conflicts.then(|| "has conflicts".to_owned()));
        facts.extend(self.stacked_on.map(|base| format!("builds on #{base}")));
        facts
    }
}

/// The latest run of each required check, or of every check if none is required. Standcall's own is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Checks {
    #[default]
    None,
    Pending,
    Passing,
    Failing,
}

/// The files of a reviewer's own that have changed since they last looked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnFiles {
    first: Vec<Untrusted>,
    count: usize,
}

impl OwnFiles {
    const NAMED: usize = 5;

    /// `None` if there are none.
    pub fn of(paths: &[&String]) -> Option<Self> {
        let first = paths.iter().take(Self::NAMED).map(|path| Untrusted::new(*path)).collect();
        (!paths.is_empty()).then_some(Self { first, count: paths.len() })
    }

    pub fn line(&self) -> Line {
        let line =
            (0..).zip(&self.first).fold(Line::of("Changed among your files"), |line, (place, path)| {
                line.text(if place == 0 { ": " } else { ", " }).outside(path)
            });
        match self.count.saturating_sub(self.first.len()) {
            0 => line,
            more => line.text(format!(" and {more} more")),
        }
    }
}
