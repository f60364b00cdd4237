//! The `standcall` command.

mod backtest;
mod failure;
mod print;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueHint};
use clap_complete::Shell;

use self::failure::Failure;

const EXIT_CODES: &str = "Exit codes: 0 done, 1 failed, 2 wrong usage or configuration, 3 refused.";

/// Makes sure that no pull request waits on nobody.
#[derive(Parser)]
#[command(name = "standcall", version, max_term_width = 100, after_help = EXIT_CODES)]
struct Cli {
    /// The configuration file
    #[arg(
        long,
        global = true,
        env = "STANDCALL_CONFIG",
        default_value = "standcall.toml",
        value_name = "FILE",
        value_hint = ValueHint::FilePath,
        display_order = 100
    )]
    config: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Measure how often the ranking names a real reviewer, on a review history
    Backtest(backtest::Options),
    /// Print a completion script for a shell
    Completions { shell: Shell },
}

#[derive(Args, Clone, Copy)]
struct Format {
    /// Print JSON
    #[arg(long, display_order = 90)]
    json: bool,
}

/// Runs the `standcall` command with this process's arguments.
#[tokio::main]
pub async fn main() -> ExitCode {
    let Cli { config: _config, command } = Cli::parse();
    let outcome = match command {
        Command::Backtest(options) => backtest::run(&options),
        Command::Completions { shell } => completions(shell),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn completions(shell: Shell) -> Result<(), Failure> {
    // clap panics if it cannot write, so it is not given a pipe that could close.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "standcall", &mut script);
    print::bytes(&script)
}
