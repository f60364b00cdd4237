//! `standcall stuck`

use clap::Args;
use strum::VariantArray;

use super::Format;
use super::failure::Failure;
use super::print::{optional, table, time};
use super::remote::Remote;
use crate::api::{PullFilter, PullView};
use crate::domain::asks::finding::FindingKind;

#[derive(Args)]
pub struct Options {
    /// Only this repository: acme/api
    repo: Option<String>,
    /// Only this team's pull requests
    #[arg(long)]
    team: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(remote: &Remote, Options { repo, team, format }: Options) -> Result<(), Failure> {
    let filter = PullFilter { repo: repo.map(Into::into), team, stuck: Some(true), ..PullFilter::default() };
    let mut pulls: Vec<PullView> = remote.list("pulls", &filter, usize::MAX).await?.items;
    pulls.sort_by_key(|pull| pull.since);
    let row = |PullView { verdict, since, .. }: &PullView| {
        let flags = FindingKind::VARIANTS.iter().filter(|kind| kind.flags() && verdict.has(**kind));
        let holders =
            verdict.holders.iter().map(|holder| format!("{} ({})", holder.login, holder.reason.words()));
        let holders = Some(holders.collect::<Vec<_>>().join(", ")).filter(|holders| !holders.is_empty());
        [
            format!("{}#{}", verdict.repo, verdict.number),
            flags.map(ToString::to_string).collect::<Vec<_>>().join(", "),
            optional(holders),
            time(*since),
            verdict.title.line(50),
        ]
    };
    format.print(&pulls, |pulls| match pulls.is_empty() {
        true => vec!["Nothing is stuck.".to_owned()],
        false => table(["PULL REQUEST", "FLAGGED", "HELD BY", "SINCE", "TITLE"], pulls.iter().map(row)),
    })
}
