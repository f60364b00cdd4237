//! `standcall status`, `pause` and `resume`

use clap::Args;

use super::Format;
use super::failure::Failure;
use super::print::{inert, optional, time};
use super::remote::Remote;
use crate::api::Status;
use crate::domain::base::words::counted;

#[derive(Args)]
pub struct Options {
    /// Exit 1 if anything needs an operator
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn show(remote: &Remote, Options { check, format }: Options) -> Result<(), Failure> {
    let status: Status = remote.get("status", &()).await?;
    format.print(&status, |status| {
        let mut lines = vec![
            format!("Standcall {}, up since {}", status.version, time(status.started_at)),
            format!("health      {}", if status.problems.is_empty() { "ready" } else { "degraded" }),
            format!("sending     {}", sending(status)),
            format!("map         people {}, agents {}, rooms {}", status.people, status.agents, status.rooms),
            format!("last sweep  {}, repositories {}", optional(status.swept_at.map(time)), status.repos),
            format!("jobs due    {}", status.queues.iter().map(|queue| queue.due).sum::<i64>()),
        ];
        lines.extend(status.providers.iter().map(|connection| {
            format!("{:<12}{}", connection.provider.to_string(), connection.words(status.leading))
        }));
        lines.extend(status.quotas.iter().map(|quota| {
            format!(
                "quota       {} of {} points for installation {}",
                quota.remaining, quota.limit, quota.installation
            )
        }));
        for problem in &status.problems {
            lines.extend([String::new(), problem.detail.clone(), format!("Fix: {}", problem.fix)]);
        }
        for note in &status.notes {
            lines.extend([String::new(), format!("Note: {}", note.detail), note.fix.clone()]);
        }
        lines.into_iter().map(inert).collect()
    })?;
    match status.problems.len() {
        count if check && count > 0 => {
            Err(Failure::failed(format!("Standcall has {}.", counted(count as u32, "problem"))))
        }
        _ => Ok(()),
    }
}

pub async fn switch(remote: &Remote, action: &str, format: Format) -> Result<(), Failure> {
    format.print(&remote.post(action, &()).await?, |status| vec![format!("Sending is {}.", sending(status))])
}

fn sending(status: &Status) -> String {
    match status.paused_at {
        Some(since) => format!("paused since {}", time(since)),
        None if status.dry_run => "off: this is a dry run".to_owned(),
        None => "on".to_owned(),
    }
}
