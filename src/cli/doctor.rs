//! `standcall doctor`

use std::collections::HashMap;
use std::path::Path;

use clap::Args;
use console::style;

use super::failure::Failure;
use super::print::inert;
use super::remote::Remote;
use super::{Format, stand_test};
use crate::clock::{SystemClock, Time};
use crate::config::Config;
use crate::domain::base::words::counted;
use crate::ops::doctor::{Finding, Report, Status, examine};

/// How many of a group are printed.
const SHOWN: usize = 3;
const MANY: usize = 20;

#[derive(Args)]
pub struct Options {
    /// Instead, mention this Stand with a test that only a deliberate answer passes
    #[arg(long, value_name = "NAME")]
    stand: Option<String>,
    /// How long to wait for that answer
    #[arg(long, requires = "stand", default_value_t = 120, value_name = "SECONDS")]
    wait: u32,
    #[command(flatten)]
    format: Format,
}

pub async fn run(config: &Path, Options { stand, wait, format }: Options) -> Result<(), Failure> {
    if let Some(stand) = stand {
        return stand_test::run(&Remote::find(config)?, stand, wait, format).await;
    }
    let report = examine(&Config::load(config)?, &Time::new(SystemClock)).await;
    format.print(&report, words)?;
    match count(&report, Status::Failed) {
        0 => Ok(()),
        failed => Err(Failure::failed(format!("{} failed.", counted(failed, "check")))),
    }
}

fn words(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for area in report.findings.chunk_by(|one, next| one.area == next.area) {
        lines.push(style(area[0].area).bold().to_string());
        for alike in by_fix(area) {
            let is_one_fix = alike.iter().all(|finding| finding.fix == alike[0].fix);
            let fix = |finding: &Finding| {
                finding.fix.as_ref().map(|fix| format!("        {} {}", style("Fix:").dim(), inert(fix)))
            };
            for finding in alike.iter().take(SHOWN) {
                let mark = match finding.status {
                    Status::Ok => style("ok  ").green(),
                    Status::Warning => style("warn").yellow(),
                    Status::Failed => style("FAIL").red().bold(),
                };
                lines.push(format!("  {mark}  {}", inert(&finding.detail)));
                lines.extend(fix(finding).filter(|_| !is_one_fix));
            }
            if alike.len() > SHOWN {
                lines.push(format!(
                    "        … and {} more like these. `standcall doctor --json` lists them all.",
                    alike.len() - SHOWN
                ));
            }
            lines.extend(fix(alike[0]).filter(|_| is_one_fix));
        }
        lines.push(String::new());
    }
    if report.healthy {
        lines.push(format!("No check failed, with {}.", counted(count(report, Status::Warning), "warning")));
    }
    lines
}

/// Those whose fixes differ only in the ids and values that they quote, in the order of each group's first.
fn by_fix(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for finding in findings {
        let is_a_word = |word: &&str| word.trim_end_matches([',', '.']).chars().all(char::is_alphabetic);
        let words: Vec<_> =
            finding.fix.as_ref().unwrap_or(&finding.detail).split(' ').filter(is_a_word).collect();
        // What is in order is grouped only when there is much of it.
        let key = (
            finding.status as u8,
            if finding.fix.is_none() && findings.len() <= MANY { vec![&*finding.detail] } else { words },
        );
        let place = *places.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(finding);
    }
    groups
}

fn count(report: &Report, status: Status) -> u32 {
    report.findings.iter().filter(|finding| finding.status == status).count() as u32
}
