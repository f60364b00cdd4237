//! `standcall suggest`

use std::num::NonZeroUsize;

use clap::Args;

use super::Format;
use super::failure::Failure;
use super::print::inert;
use super::remote::Remote;
use crate::api::{Page, Suggestion, Wanted};
use crate::domain::base::ids::Login;
use crate::domain::base::subject::PullRef;

#[derive(Args)]
pub struct Options {
    /// A pull request such as acme/api#7, or a repository
    subject: String,
    /// For a repository: the files that a change would touch
    paths: Vec<String>,
    /// For a repository: who would write the change
    #[arg(long, value_name = "LOGIN")]
    author: Option<String>,
    /// The most people to show
    #[arg(long, default_value = "5", value_name = "COUNT")]
    limit: NonZeroUsize,
    #[command(flatten)]
    format: Format,
}

pub async fn run(
    remote: &Remote,
    Options { subject, paths, author, limit, format }: Options,
) -> Result<(), Failure> {
    if subject.parse::<PullRef>().is_ok() && (!paths.is_empty() || author.is_some()) {
        return Err(Failure::usage(
            "A pull request has its own paths and author.\nFix: name only its repository, or leave them out.",
        ));
    }
    let mut page: Page<Suggestion> =
        remote.post("suggest", &Wanted { subject, paths, author: author.map(Login::from) }).await?;
    page.items.truncate(limit.get());
    format.print(&page, |page| {
        let mut lines = Vec::new();
        for (Suggestion { login, name, reasons, would_be_picked }, place) in page.items.iter().zip(1..) {
            let name = name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
            let turn = if *would_be_picked { ", who is next in turn" } else { "" };
            lines.push(format!("{place}. {login}{name}{turn}"));
            lines.extend(reasons.iter().map(|reason| format!("   {reason}")));
        }
        if lines.is_empty() {
            lines.push("Nobody can be asked. A candidate is in the roster, has write access, can be reached, and is not away or full.".into());
        }
        lines.into_iter().map(inert).collect()
    })
}
