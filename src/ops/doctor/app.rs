//! The GitHub App: its key, permissions, events and installations.

use std::sync::Arc;

use super::{Notes, Status, some_of};
use crate::clock::Time;
use crate::config::Config;
use crate::domain::base::policy::{CheckRun, Solicit, StatusComments};
use crate::domain::base::words::counted;
use crate::domain::review::snapshot::Repo;
use crate::github::inspect::{Grant, Installed, Level};
use crate::github::{App, Client};

pub const UNREACHED: &str = "check github.api_url, and that this machine can reach it.";

const OLDEST_SERVER: [u32; 2] = [3, 17];

/// A repository that the App may read and `allow` lets in.
pub struct Watched {
    pub repo: Repo,
    pub client: Arc<Client>,
}

/// `None` if GitHub does not know the App, so that nothing more can be asked.
pub async fn check(config: &Config, time: &Time, notes: &mut Notes) -> Option<(App, Vec<Watched>)> {
    let read = async {
        let app = App::new(&config.github, time.clone())?;
        tokio::try_join!(app.about(), app.installed()).map(|(about, installed)| (app, about, installed))
    };
    let (app, about, installed) = read.await.map_err(|error| notes.error(error, UNREACHED)).ok()?;
    notes.ok(format!("The private key is that of the App \"{}\".", about.name.line(100)));

    let install = format!("install it at {}/installations/new", about.html_url);
    let (mut watched, mut in_use, mut all_listed) = (Vec::new(), Vec::new(), true);
    for installation in &installed {
        let owner = owner(installation);
        if installation.suspended_at.is_some() {
            let fix = format!("if it should be watched, unsuspend it at {}", installation.html_url);
            notes.warn(format!("The App is suspended on {owner}."), fix);
            continue;
        }
        let client = app.installation(installation.id);
        match client.repos().await {
            Ok(mut repos) => {
                repos.retain(|repo| !repo.archived && config.github.allows(&repo.name));
                if !repos.is_empty() {
                    notes.ok(format!("It watches {} of {owner}.", repositories(&repos)));
                    in_use.push(installation);
                }
                watched.extend(repos.into_iter().map(|repo| Watched { repo, client: Arc::clone(&client) }));
            }
            Err(error) => {
                all_listed = false;
                notes.error(format!("{owner}: {error}"), UNREACHED);
            }
        }
    }
    for pattern in config.github.allow.iter().filter(|_| all_listed) {
        if !watched.iter().any(|watched| pattern.matches(&watched.repo.name)) {
            notes.add(
                if watched.is_empty() { Status::Failed } else { Status::Warning },
                format!(
                    "github.allow has \"{}\", but the App is installed on no such repository.",
                    pattern.as_str()
                ),
                format!("correct the pattern, or {install}"),
            );
        }
    }
    if let Some(first) = watched.first() {
        server(&first.client, notes).await;
    }
    let mut wanted = wanted(config, &watched);
    // An App without a webhook can have no events, and lives on sweeps.
    let has_webhook = !matches!(app.webhook_url().await, Ok(None));
    if !has_webhook {
        wanted.events.clear();
    }
    grants(&wanted, &about.grant, &in_use, notes);
    if has_webhook {
        extras(&wanted, &about.grant, notes);
    }
    Some((app, watched))
}

async fn server(client: &Client, notes: &mut Notes) {
    let version = match client.server_version().await {
        Ok(Some(version)) => version.line(20),
        Ok(None) => return,
        Err(error) => return notes.error(error, UNREACHED),
    };
    let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    if numbers.len() >= 2 && numbers[..] < OLDEST_SERVER[..] {
        let [major, minor] = OLDEST_SERVER;
        notes.fail(
            format!("Enterprise Server {version} may lack fields that every read asks for."),
            format!("upgrade it to {major}.{minor} or later."),
        );
    } else {
        notes.ok(format!("It is on Enterprise Server {version}."));
    }
}

/// What nothing needs, but would bring some news sooner.
fn extras(wanted: &Grant, asked: &Grant, notes: &mut Notes) {
    let offers = [
        (
            "merge_queues",
            "merge_group",
            wanted.allows("checks", Level::Write),
            "a merge queue gets the check at once",
        ),
        ("administration", "repository_ruleset", true, "a changed ruleset is seen at once"),
    ];
    for (permission, event, applies, gain) in offers {
        if applies && !asked.events.contains(event) {
            notes.ok(format!(
                "Optional: with {permission}: read and the event {event}, {gain}, not at a later sweep."
            ));
        }
    }
}

fn repositories(repos: &[Repo]) -> String {
    match repos {
        [one] => format!("1 repository ({})", one.name),
        _ => format!("{} repositories", repos.len()),
    }
}

fn owner(installation: &Installed) -> String {
    let unnamed = || format!("installation {}", installation.id);
    installation.account.as_ref().map_or_else(unnamed, |owner| owner.login.to_string())
}

/// The manifest, and the writes that the policies ask for.
fn wanted(config: &Config, watched: &[Watched]) -> Grant {
    let mut wanted = Grant::least();
    for Watched { repo, .. } in watched {
        let writes = [
            (
                "pull_requests",
                config.policies.anywhere_in(&repo.name, |policy| {
                    policy.solicit == Solicit::Request || policy.status_comment != StatusComments::Off
                }),
            ),
            ("checks", config.policies.anywhere_in(&repo.name, |policy| policy.check_run != CheckRun::Off)),
        ];
        let writes = writes.into_iter().filter(|(_, needed)| *needed);
        wanted.permissions.extend(writes.map(|(name, _)| (name.to_owned(), Level::Write)));
    }
    wanted
}

fn grants(wanted: &Grant, asked: &Grant, installations: &[&Installed], notes: &mut Notes) {
    const SETTINGS: &str = "in the App's settings on GitHub, under Permissions & events";
    let before = notes.findings.len();
    for (name, level) in &wanted.permissions {
        let (status, loss) = without(name, *level);
        let lacking = || {
            let applies = |installation: &&&Installed| name != "members" || !installation.is_personal();
            installations
                .iter()
                .filter(applies)
                .filter(|installation| !installation.grant.allows(name, *level))
        };
        if asked.allows(name, *level) {
            for installation in lacking() {
                let owner = owner(installation);
                let detail = format!("{owner} has not accepted the permission {name}: {level}, so {loss}.");
                notes.add(status, detail, format!("have an owner accept it at {}", installation.html_url));
            }
        } else if installations.is_empty() || lacking().next().is_some() {
            let detail = format!("The App lacks the permission {name}: {level}, so {loss}.");
            notes.add(
                status,
                detail,
                format!("grant it {SETTINGS}, then accept the change on each account."),
            );
        }
    }
    let (vital, minor): (Vec<_>, Vec<_>) = wanted
        .events
        .difference(&asked.events)
        .partition(|event| matches!(event.as_str(), "pull_request" | "pull_request_review"));
    for (status, events) in [(Status::Failed, vital), (Status::Warning, minor)] {
        if !events.is_empty() {
            let count = counted(events.len() as u32, "event");
            let detail = format!(
                "The App is not subscribed to {count} ({}), so that news waits for a sweep.",
                some_of(&events)
            );
            notes.add(status, detail, format!("subscribe {SETTINGS}."));
        }
    }
    if notes.findings.len() == before {
        notes.ok("It has every permission and event that this configuration needs.");
    }
}

fn without(permission: &str, level: Level) -> (Status, &'static str) {
    match (permission, level) {
        ("pull_requests", Level::Write) => {
            (Status::Failed, "no review can be requested, and no status comment written")
        }
        ("checks", Level::Write) => (Status::Failed, "check_run cannot be shown"),
        ("checks" | "statuses", _) => (Status::Warning, "checks are not shown or waited for"),
        ("issues", _) => (Status::Warning, "an author's comment waits for a sweep"),
        ("members", _) => (Status::Warning, "nobody can be picked for a team"),
        _ => (Status::Failed, "pull requests cannot be read"),
    }
}
