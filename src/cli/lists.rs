//! `standcall asks` and `standcall audit`

use std::num::NonZeroUsize;

use clap::Args;
use jiff::Timestamp;
use strum::VariantArray;

use super::failure::Failure;
use super::print::{self, optional, table, time};
use super::remote::Remote;
use super::{Format, one_of};
use crate::api::{AskFilter, AskView, AuditFilter, Page, csv};
use crate::clock::{SystemClock, Time};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::Provider;
use crate::domain::base::time::{Later, instant_of};
use crate::domain::messaging::audit::AuditEntry;

#[derive(Args)]
struct Scope {
    /// A repository or a pull request: acme/api, acme/api#7
    subject: Option<String>,
    /// A name or a login
    #[arg(long, value_name = "NAME")]
    person: Option<String>,
    /// The most rows to show
    #[arg(long, default_value = "50", value_name = "COUNT")]
    limit: NonZeroUsize,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Asks {
    #[command(flatten)]
    scope: Scope,
    /// Those that have ended too
    #[arg(long)]
    all: bool,
}

#[derive(Args)]
pub struct Audit {
    #[command(flatten)]
    scope: Scope,
    /// What is known to have happened
    #[arg(long, value_parser = one_of(Outcome::VARIANTS))]
    outcome: Option<Outcome>,
    /// Why, as in no_stand or off_allowlist
    #[arg(long, value_parser = one_of(Cause::VARIANTS), hide_possible_values = true)]
    reason: Option<Cause>,
    /// The chat network
    #[arg(long, value_parser = one_of(Provider::VARIANTS), value_name = "PROVIDER")]
    via: Option<Provider>,
    /// How long ago, a date or a time: 2d, 2027-01-04, 2027-01-04T09:00Z
    #[arg(long, value_parser = moment, value_name = "WHEN")]
    since: Option<Timestamp>,
    /// The same, for the end
    #[arg(long, value_parser = moment, value_name = "WHEN")]
    until: Option<Timestamp>,
    /// Print CSV
    #[arg(long, conflicts_with = "json", display_order = 91)]
    csv: bool,
}

pub fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let ago = || Some(Time::new(SystemClock).now().earlier(humantime::parse_duration(text).ok()?));
    instant_of(text).or_else(ago).ok_or("write 2d, 2027-01-04 or 2027-01-04T09:00Z")
}

pub async fn asks(remote: &Remote, Asks { scope, all }: Asks) -> Result<(), Failure> {
    let filter = AskFilter { subject: scope.subject, person: scope.person, open: (!all).then_some(true) };
    let page: Page<AskView> = remote.list("asks", &filter, scope.limit.get()).await?;
    let row = |ask: &AskView| {
        let state = match (ask.trouble, ask.end) {
            (_, Some(end)) => format!("ended: {end}"),
            (Some(trouble), _) => format!("not told: {}", trouble.cause),
            _ => ask.state.to_string(),
        };
        let (pull, horizon) = (ask.subject.clone(), optional(ask.horizon.map(time)));
        [pull, ask.holder.to_string(), ask.reason.to_string(), state, horizon, ask.title.line(50)]
    };
    scope.format.print(&page, |page| match page.items.is_empty() {
        true => vec![
            if all { "No ask matches." } else { "No open ask matches. --all adds those that have ended." }
                .into(),
        ],
        false => table(["SUBJECT", "HOLDER", "REASON", "STATE", "DUE", "TITLE"], page.items.iter().map(row)),
    })?;
    say_if_cut(&page);
    Ok(())
}

pub async fn audit(remote: &Remote, options: Audit) -> Result<(), Failure> {
    let Audit { scope: Scope { subject, person, limit, format }, outcome, reason, via, since, until, csv } =
        options;
    let filter = AuditFilter { subject, person, via, outcome, reason, since, until };
    let page: Page<AuditEntry> = remote.list("audit", &filter, limit.get()).await?;
    if csv {
        print::bytes(&csv::audit(&page.items))?;
    } else {
        format.print(&page, |page| log(&page.items))?;
    }
    say_if_cut(&page);
    Ok(())
}

fn log(entries: &[AuditEntry]) -> Vec<String> {
    if entries.is_empty() {
        return vec!["No entry matches.".into()];
    }
    let row = |entry: &AuditEntry| {
        let about = match &entry.subjects[..] {
            [] => entry.senders.iter().fold(entry.kind.to_string(), |about, by| format!("{about} by {by}")),
            [one] => one.clone(),
            [first, rest @ ..] => format!("{first} +{}", rest.len()),
        };
        let (requested, recipient) = (optional(entry.requested.as_ref()), optional(entry.recipient.as_ref()));
        let target = optional(entry.target.as_ref().or(entry.room.as_ref()));
        [
            time(entry.at),
            about,
            requested,
            recipient,
            target,
            entry.outcome.to_string(),
            optional(entry.reason),
        ]
    };
    let mut lines = table(
        ["AT", "ABOUT", "REQUESTED", "RECIPIENT", "TARGET", "OUTCOME", "REASON"],
        entries.iter().map(row),
    );
    let causes: std::collections::BTreeSet<_> = entries.iter().filter_map(|entry| entry.reason).collect();
    lines.extend((!causes.is_empty()).then(String::new));
    lines.extend(
        causes.into_iter().map(|cause| format!("{cause}: {}. Fix: {}", cause.problem(), cause.fix())),
    );
    lines
}

fn say_if_cut<T>(page: &Page<T>) {
    if page.next.is_some() {
        print::note(format!("These are the newest {}. Raise --limit for more.", page.items.len()));
    }
}
