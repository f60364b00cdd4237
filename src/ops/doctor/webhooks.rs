//! Where GitHub sends webhooks, and how the latest have fared.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;

use super::Notes;
use super::app::UNREACHED;
use crate::config::Config;
use crate::domain::base::time::Later;
use crate::github::App;
use crate::github::inspect::Delivery;

const ROUTE: &str = "/webhooks/github";
const OFTEN_ENOUGH: Duration = Duration::from_mins(3);
const RECENT: Duration = Duration::from_hours(3 * 24);

pub async fn check(config: &Config, app: &App, now: Timestamp, notes: &mut Notes) {
    let base = config.public_url.as_ref().map(|url| url.as_str().trim_end_matches('/'));
    let expected = format!("{}{ROUTE}", base.unwrap_or("https://YOUR-HOST"));
    let fix =
        format!("in the App's settings on GitHub, make the webhook active and set its URL to {expected}");
    match app.webhook_url().await {
        Ok(None) => {
            let every = humantime::format_duration(config.github.sweep_every);
            let detail = format!("The App has no webhook, so changes are found by sweeps, every {every}.");
            if config.github.sweep_every <= OFTEN_ENOUGH {
                return notes.ok(detail);
            }
            return notes.warn(detail, format!("set github.sweep_every to \"2m\", or {fix}"));
        }
        // Its query is not shown, since a proxy's key may be there.
        Ok(Some(url)) => match url.split('?').next().unwrap_or_default() {
            url if url == expected || base.is_none() && url.ends_with(ROUTE) => {
                notes.ok(format!("They go to {url}"))
            }
            url => notes.warn(format!("They go to {url}, which is not Standcall's address for them."), fix),
        },
        Err(error) => return notes.error(error, UNREACHED),
    }
    match app.deliveries().await {
        Ok(mut attempts) => {
            attempts.retain(|attempt| attempt.delivered_at > now.earlier(RECENT));
            deliveries(&attempts, notes);
        }
        Err(error) => notes.error(error, UNREACHED),
    }
}

/// `attempts` is newest first. An event that was redelivered with success has not failed.
fn deliveries(attempts: &[Delivery], notes: &mut Notes) {
    let arrived = |attempt: &&Delivery| (200..300).contains(&attempt.status_code);
    let Some(newest) = attempts.first() else { return notes.ok("GitHub has sent none in the last 3 days.") };
    let mut counted: HashSet<_> = attempts.iter().filter(arrived).map(|attempt| &attempt.guid).collect();
    let mut failures: BTreeMap<u16, Vec<Timestamp>> = BTreeMap::new();
    for attempt in attempts.iter().filter(|attempt| counted.insert(&attempt.guid)) {
        failures.entry(attempt.status_code).or_default().push(attempt.delivered_at);
    }
    let total = counted.len();
    if failures.is_empty() {
        notes.ok(format!("Of the latest {total}, all arrived."));
    }
    for (code, times) in failures {
        let answer = if code == 0 { "no answer".to_owned() } else { format!("the answer {code}") };
        let detail =
            format!("{} of the latest {total} got {answer}, most recently at {:.0}.", times.len(), times[0]);
        if arrived(&newest) {
            let fix = format!("nothing, if the cause is past: sweeps catch up. Otherwise {}", remedy(code));
            notes.warn(format!("{detail} The newest arrived."), fix);
        } else {
            notes.fail(detail, remedy(code));
        }
    }
}

fn remedy(code: u16) -> &'static str {
    match code {
        401 => "make github.webhook_secret equal to the webhook secret in the App's settings.",
        300..400 | 404 | 405 => "set the webhook URL to the exact address, which ends in /webhooks/github.",
        403 | 413 => {
            "let GitHub's requests, with bodies up to 25 MiB, through the proxy in front of Standcall."
        }
        400 | 500 | 503 => "see the log of the service, and of any proxy in front of it, for that time.",
        _ => "check that the service is running, and that GitHub can reach it over TLS.",
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Area, Status};
    use super::*;

    fn statuses(attempts: &[(&str, u16)]) -> Vec<Status> {
        let attempt = |(guid, code): &(&str, u16)| Delivery {
            guid: (*guid).to_owned(),
            delivered_at: Timestamp::UNIX_EPOCH,
            status_code: *code,
        };
        let mut notes = Notes { area: Area::Webhooks, findings: Vec::new() };
        deliveries(&attempts.iter().map(attempt).collect::<Vec<_>>(), &mut notes);
        notes.findings.iter().map(|finding| finding.status).collect()
    }

    #[test]
    fn a_failure_counts_until_it_is_redelivered_and_fails_the_check_while_it_is_the_newest() {
        assert_eq!(statuses(&[("a", 202), ("a", 502)]), [Status::Ok]);
        assert_eq!(statuses(&[("b", 202), ("a", 502)]), [Status::Warning]);
        assert_eq!(statuses(&[("b", 0), ("b", 502), ("a", 202)]), [Status::Failed]);
    }
}
