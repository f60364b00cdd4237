//! `standcall doctor`

use std::path::Path;

use console::style;

use super::Format;
use super::failure::Failure;
use super::print::inert;
use crate::clock::{SystemClock, Time};
use crate::config::Config;
use crate::domain::base::words::counted;
use crate::ops::doctor::{Report, Status, examine};

pub async fn run(config: &Path, format: Format) -> Result<(), Failure> {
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
        for finding in area {
            let mark = match finding.status {
                Status::Ok => style("ok  ").green(),
                Status::Warning => style("warn").yellow(),
                Status::Failed => style("FAIL").red().bold(),
            };
            lines.push(format!("  {mark}  {}", inert(&finding.detail)));
            lines.extend(
                finding.fix.iter().map(|fix| format!("        {} {}", style("Fix:").dim(), inert(fix))),
            );
        }
        lines.push(String::new());
    }
    if report.healthy {
        lines.push(format!("No check failed, with {}.", counted(count(report, Status::Warning), "warning")));
    }
    lines
}

fn count(report: &Report, status: Status) -> u32 {
    report.findings.iter().filter(|finding| finding.status == status).count() as u32
}
