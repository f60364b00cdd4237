//! `standcall backtest`

use std::path::PathBuf;

use clap::{Args, ValueHint};
use jiff::SignedDuration;

use super::Format;
use super::failure::Failure;
use crate::config::history;
use crate::domain::review::backtest::score;

#[derive(Args)]
pub struct Options {
    /// One merged change a line: {"at": <Unix seconds>, "author": "ada", "files": […], "reviewers": […]}
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Rank each change only from those at least this much older. With 0s, work in flight counts too
    #[arg(long, default_value = "1d", value_parser = gap, value_name = "DURATION")]
    gap: SignedDuration,
    /// Count each first pick as an open ask for two days, to see what load balancing costs
    #[arg(long)]
    balance_load: bool,
    #[command(flatten)]
    format: Format,
}

fn gap(typed: &str) -> Result<SignedDuration, &'static str> {
    let gap = humantime::parse_duration(typed).ok().and_then(|gap| gap.try_into().ok());
    gap.ok_or("write a duration such as 0s, 6h or 1d")
}

pub fn run(options: &Options) -> Result<(), Failure> {
    let history = history::load(&options.file)?;
    options.format.print(&score(&history, options.gap, options.balance_load), |scores| {
        vec![
            format!(
                "The last quarter of {} changes, each ranked from those at least {:#} older:",
                history.len(),
                options.gap
            ),
            String::new(),
            format!("top-1    {:.3}  the first name was a real reviewer", scores.top1),
            format!("top-3    {:.3}  one of the first three was", scores.top3),
            format!("top-5    {:.3}  one of the first five was", scores.top5),
            format!("MRR      {:.3}  mean reciprocal rank of the first real reviewer", scores.mrr),
            format!("busiest  {:.3}  share of first places that went to one person", scores.busiest),
            String::new(),
            "With Standcall's own picks taken as the reviews that happened:".to_owned(),
            String::new(),
            format!(
                "busiest  {:.3}  share of picks that went to one person, against {:.3} of the real reviews",
                scores.picks.busiest, scores.picks.really_busiest
            ),
            format!(
                "knew     {:.3}  the pick had worked in a folder of the change",
                scores.picks.knew_the_folders
            ),
        ]
    })
}
