//! Checks everything that Standcall depends on. It changes nothing and sends nothing, so it can run
//! beside the service.

mod accounts;
mod app;
mod chat;
mod roster;
mod state;
mod teams;
mod webhooks;

use std::fmt::Display;
use std::sync::Arc;

use serde::Serialize;

use crate::clock::Time;
use crate::config::Config;
use crate::domain::base::words::capitalised;
use crate::domain::people::map::Map;

/// How many calls to one provider are in flight at a time.
const AT_ONCE: usize = 8;

#[derive(Serialize)]
pub struct Report {
    /// No check failed. There may still be warnings.
    pub healthy: bool,
    /// Grouped by area.
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Finding {
    pub area: Area,
    pub status: Status,
    pub detail: String,
    /// Every warning and failure has one.
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Area {
    Service,
    Database,
    #[serde(rename = "github")]
    GitHub,
    Webhooks,
    Chat,
    Roster,
    Reviewers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    /// It works, though less well than it could.
    Warning,
    /// Somebody who should hear something will not.
    Failed,
}

pub async fn examine(config: &Config, time: &Time) -> Report {
    let [mut service, mut database, mut github, mut hooks, mut rooms, mut entries, mut reviewers] = [
        Area::Service,
        Area::Database,
        Area::GitHub,
        Area::Webhooks,
        Area::Chat,
        Area::Roster,
        Area::Reviewers,
    ]
    .map(|area| Notes { area, findings: Vec::new() });

    let stored = state::database(config, time.now(), &mut database).await;
    state::service(config, &stored, time.now(), &mut service).await;
    let roster = roster::file(config, &mut entries);
    if let Some(roster) = &roster {
        roster::holidays(roster, time.now(), &mut entries);
    }
    let readable = roster.is_some();
    let map =
        Map::new(Arc::new(roster.unwrap_or_default()), stored.learned).with_silent(stored.silent_stands);

    let on_github = async {
        let (app, watched) = app::check(config, time, &mut github).await?;
        webhooks::check(config, &app, time.now(), &mut hooks).await;
        Some(watched)
    };
    let (watched, reachability) = tokio::join!(on_github, chat::check(config, &map, time, &mut rooms));
    let watched = watched.unwrap_or_default();
    if readable {
        accounts::logins(&map, &watched, &mut entries).await;
        roster::routes(config, &map, &reachability, &watched, &mut entries);
        teams::check(&map, &watched, &mut entries).await;
        accounts::strangers(&map, &watched, &stored.holders, &mut reviewers).await;
    }

    let areas = [service, database, github, hooks, rooms, entries, reviewers];
    let findings: Vec<_> = areas.into_iter().flat_map(|notes| notes.findings).collect();
    Report { healthy: findings.iter().all(|finding| finding.status != Status::Failed), findings }
}

/// The findings of one area.
struct Notes {
    area: Area,
    findings: Vec<Finding>,
}

impl Notes {
    fn ok(&mut self, detail: impl Display) {
        self.findings.push(Finding {
            area: self.area,
            status: Status::Ok,
            detail: detail.to_string(),
            fix: None,
        });
    }

    fn warn(&mut self, detail: impl Display, fix: impl Display) {
        self.add(Status::Warning, detail, fix);
    }

    fn fail(&mut self, detail: impl Display, fix: impl Display) {
        self.add(Status::Failed, detail, fix);
    }

    /// A failure in an error's own words. `fix` is for an error that brings none.
    fn error(&mut self, error: impl Display, fix: &str) {
        // A file's error lists each of its faults, with a blank line between.
        for fault in error.to_string().split("\n\n") {
            let (detail, fix) = fault.split_once("\nFix: ").unwrap_or((fault, fix));
            self.fail(detail, fix);
        }
    }

    fn add(&mut self, status: Status, detail: impl Display, fix: impl Display) {
        let fix = capitalised(&fix.to_string());
        self.findings.push(Finding { area: self.area, status, detail: detail.to_string(), fix: Some(fix) });
    }
}

/// The first few, and a count of the rest.
fn some_of(items: &[impl Display]) -> String {
    const SHOWN: usize = 5;
    let shown = items.iter().take(SHOWN).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
