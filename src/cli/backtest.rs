//! `standcall backtest`

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::Format;
use super::failure::Failure;
use crate::config::history;
use crate::domain::review::backtest::score;

#[derive(Args)]
pub struct Options {
    /// One merged change a line: {"at": <Unix seconds>, "author": "ada", "files": […], "reviewers": […]}
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Count each first pick as an open ask for two days, to see what load balancing costs
    #[arg(long)]
    balance_load: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(options: &Options) -> Result<(), Failure> {
    let history = history::load(&options.file)?;
    options.format.print(&score(&history, options.balance_load), |scores| {
        vec![
            format!("The last quarter of {} changes, each ranked from those a day older:", history.len()),
            String::new(),
            format!("top-1    {:.3}  the first name was a real reviewer", scores.top1),
            format!("top-3    {:.3}  one of the first three was", scores.top3),
            format!("top-5    {:.3}  one of the first five was", scores.top5),
            format!("MRR      {:.3}  mean reciprocal rank of the first real reviewer", scores.mrr),
            format!("busiest  {:.3}  share of first places that went to one person", scores.busiest),
        ]
    })
}
