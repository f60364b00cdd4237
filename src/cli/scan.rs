//! `standcall scan`

use crate::api::{Merges, Week};
use crate::domain::base::time::Later;
use crate::domain::review::trends::{self, BASELINE, Figures};
use serde::Serialize;
use std::cell::Cell;
use std::collections::BTreeMap;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;
use strum::VariantArray;
use url::Url;

use super::failure::Failure;
use super::print::{self, table};
use super::{Format, one_of};
use crate::clock::{SystemClock, Time};
use crate::domain::asks::finding::FindingKind;
use crate::domain::base::ids::RepoName;
use crate::domain::base::policy::{Policy, StaleWhen};
use crate::domain::base::words::{counted, span};
use crate::domain::review::verdict::State;
use crate::github::{Client, Error};
use crate::reviews::scan::{PULL_LIMIT, Progress, Report, Scan, Scanned, Unread};

/// The findings that need no roster.
const FINDINGS: &[FindingKind] = &[
    FindingKind::QueuedOnNobody,
    FindingKind::ShortOfApprovals,
    FindingKind::StaleApproval,
    FindingKind::Overdue,
    FindingKind::CannotMerge,
];

#[derive(Args)]
pub struct Options {
    /// A repository such as acme/api, or a whole organisation
    #[arg(value_name = "OWNER[/REPO]", value_parser = target)]
    target: String,
    /// Exit with 1 if any pull request has one of these findings
    #[arg(long, value_parser = one_of(FINDINGS), value_delimiter = ',', value_name = "FINDING")]
    fail_on: Vec<FindingKind>,
    /// Show instead how long the pull requests of the last 90 days took, week by week
    #[arg(long, conflicts_with = "fail_on")]
    history: bool,
    /// How many approvals are needed where the branch has no rule
    #[arg(long, default_value_t = Policy::default().required_approvals, value_name = "COUNT")]
    required_approvals: u32,
    /// When an approval stops counting
    #[arg(long, value_parser = one_of(StaleWhen::VARIANTS), default_value_t = Policy::default().stale, value_name = "WHEN")]
    stale: StaleWhen,
    /// On Enterprise Server, `https://HOST/api/v3`
    #[arg(long, env = "GITHUB_API_URL", default_value = "https://api.github.com", value_name = "URL")]
    api_url: Url,
    #[command(flatten)]
    format: Format,
}

/// Takes an address too, as people paste it.
fn target(typed: &str) -> Result<String, &'static str> {
    let address = Url::parse(typed).ok().filter(Url::has_host);
    let path = address.as_ref().map_or(typed.trim(), Url::path).trim_matches('/').trim_end_matches(".git");
    let parts: Vec<_> = path.split('/').take(if address.is_some() { 2 } else { 3 }).collect();
    let is_name = parts.len() <= 2 && parts.iter().copied().all(RepoName::is_part);
    is_name.then(|| parts.join("/")).ok_or("write acme/api, or acme")
}

pub async fn run(
    Options { target, fail_on, history, required_approvals, stale, api_url, format }: Options,
) -> Result<(), Failure> {
    let token = std::env::var("GITHUB_TOKEN").ok().filter(|token| !token.trim().is_empty()).ok_or_else(|| {
        Failure::usage("GITHUB_TOKEN is not set.\nFix: set it to a token that may read the repositories, as in GITHUB_TOKEN=$(gh auth token).")
    })?;
    let time = Time::new(SystemClock);
    let client = Client::with_token(&api_url, token.into(), time.clone()).map_err(Failure::usage)?;
    let style =
        ProgressStyle::with_template("{msg} {pos}/{len} {wide_bar} {eta}").map_err(Failure::failed)?;
    let (bar, noted) = (ProgressBar::new(0).with_style(style), Cell::new(Timestamp::MIN));
    let watcher = &|progress: Progress| show(&bar, &noted, progress);
    let scan =
        Scan { client, policy: Policy { required_approvals, stale, ..Policy::default() }, time, watcher };

    if history {
        return show_history(&scan, &target, &bar, format).await;
    }
    let (mut report, mut pulls) = (Report::default(), None);
    let work = async {
        let listed = scan.list(&target, &mut report).await.map_err(|error| failure(&target, error))?;
        if listed.len() > PULL_LIMIT {
            return Err(Failure::usage(format!(
                "{target} has over {PULL_LIMIT} open pull requests, more than an hour's quota can read.\nFix: scan fewer repositories at a time, or install the App."
            )));
        }
        scan.judge(pulls.insert(listed), &mut report).await;
        Ok(())
    };
    let outcome = tokio::select! {
        outcome = work => outcome,
        Ok(()) = tokio::signal::ctrl_c() => Ok(()),
    };
    bar.finish_and_clear();
    outcome?;
    match pulls {
        Some(pulls) => report.close(&pulls),
        None => report.unread.push(Unread::stopped(target)),
    }
    format.print(&report, |report| words(report, scan.time.now()))?;
    judge(&report, &fail_on)
}

fn failure(target: &str, error: Error) -> Failure {
    match error {
        Error::Gone => Failure::failed(format!("GitHub has no {target}, or does not show it to this token.")),
        error => Failure::failed(error),
    }
}

async fn show_history(
    scan: &Scan<'_>,
    target: &str,
    bar: &ProgressBar,
    format: Format,
) -> Result<(), Failure> {
    #[derive(Serialize)]
    struct History<'a> {
        before: Merges,
        weeks: Vec<Week>,
        unread: &'a [Unread],
    }
    let (now, mut paces, mut report) = (scan.time.now(), Vec::new(), Report::default());
    let since = now.earlier(BASELINE);
    let outcome = tokio::select! {
        outcome = scan.history(target, since, &mut paces, &mut report.unread) => Some(outcome),
        Ok(()) = tokio::signal::ctrl_c() => None,
    };
    bar.finish_and_clear();
    match outcome {
        Some(outcome) => outcome.map_err(|error| failure(target, error))?,
        None => report.unread.push(Unread::stopped(target.to_owned())),
    }
    let weeks = trends::weeks(&paces, since, now).into_iter().map(Week::without_standcall).collect();
    let history = History { before: Figures::of(&paces).into(), weeks, unread: &report.unread };
    format.print(&history, |history| super::insights::lines(&history.weeks, &[("All", &history.before)]))?;
    judge(&report, &[])
}

/// The bar shows only on a terminal. A wait is noted anywhere, and once however many calls share it.
fn show(bar: &ProgressBar, noted: &Cell<Timestamp>, progress: Progress) {
    let (doing, done, all) = match progress {
        Progress::Listed(done, all) => ("listing repositories", done, all),
        Progress::Read(done, all) => ("reading pull requests", done, all),
        Progress::Waiting(error, until) => {
            if noted.replace(until).as_second() != until.as_second() {
                bar.suspend(|| print::note(format!("{error} Waiting; Ctrl-C prints what has been read.")));
            }
            return;
        }
    };
    bar.set_message(doing);
    bar.set_length(all as u64);
    bar.set_position(done as u64);
}

fn words(report: &Report, now: Timestamp) -> Vec<String> {
    let shown = || report.items.iter().filter(|item| item.verdict.state.has_holders());
    let row = |Scanned { verdict, opened_at, turns, .. }: &Scanned| {
        let mut findings: Vec<_> =
            verdict.findings.iter().map(|finding| finding.kind.words().to_lowercase()).collect();
        findings.dedup();
        let holders = turns.iter().map(|turn| format!("{} ({})", turn.login, span(turn.since, now)));
        [
            format!("{}#{}", verdict.repo, verdict.number),
            span(*opened_at, now),
            format!("{}/{}", verdict.approvals.fresh, verdict.approvals.required),
            if findings.is_empty() { verdict.state.to_string() } else { findings.join(", ") },
            if turns.is_empty() { "nobody".to_owned() } else { holders.collect::<Vec<_>>().join(", ") },
            verdict.title.line(50),
        ]
    };
    let mut lines = Vec::new();
    if shown().next().is_some() {
        lines = table(["PULL", "OPEN", "APPROVALS", "FOUND", "HELD BY", "TITLE"], shown().map(row));
        lines.push(String::new());
    }
    let count = |kind: &FindingKind| format!("{} {}", with(report, &[*kind]), kind.words().to_lowercase());
    let drafts = report.items.iter().filter(|item| item.verdict.state == State::Draft).count() as u32;
    lines.push(format!(
        "{}: {}. Not shown: {}.",
        counted(report.items.len() as u32, "open pull request"),
        FINDINGS.iter().map(count).collect::<Vec<_>>().join(", "),
        counted(drafts, "draft")
    ));
    lines.push("A scan cannot know who was told, is away or has parked something. It calls overdue only what has not changed for three horizons.".to_owned());
    lines
}

fn with(report: &Report, kinds: &[FindingKind]) -> u32 {
    report.items.iter().filter(|item| kinds.iter().any(|kind| item.verdict.has(*kind))).count() as u32
}

fn judge(report: &Report, fail_on: &[FindingKind]) -> Result<(), Failure> {
    let mut errors: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    report.unread.iter().for_each(|unread| errors.entry(&unread.error).or_default().push(&unread.subject));
    for (error, subjects) in &errors {
        let others =
            if subjects.len() > 1 { format!(" and {} more", subjects.len() - 1) } else { String::new() };
        print::note(format!("{}{others} could not be read: {error}", subjects[0]));
    }
    match with(report, fail_on) {
        _ if !errors.is_empty() => Err(Failure::failed("The scan is incomplete.")),
        0 => Ok(()),
        count => Err(Failure::failed(format!("--fail-on matches {}.", counted(count, "pull request")))),
    }
}
