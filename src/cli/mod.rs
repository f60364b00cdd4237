//! The `standcall` command.

mod backtest;
mod backup;
mod doctor;
mod explain;
mod failure;
mod holidays;
mod init;
mod insights;
mod join;
mod lists;
mod map;
mod mcp;
mod print;
mod remote;
mod scan;
mod serve;
mod skill;
mod stand_test;
mod status;
mod stuck;
mod suggest;
mod tell;
mod token;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueHint};
use clap_complete::Shell;

use self::failure::Failure;
use self::remote::Remote;

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (", env!("STANDCALL_COMMIT"), ")");
const AFTER_HELP: &str = "\
A command finds the service through the configuration, or through STANDCALL_URL and STANDCALL_TOKEN.
Exit codes: 0 done, 1 failed, 2 wrong usage or configuration, 3 refused.";

/// Makes sure that no pull request waits on nobody.
#[derive(Parser)]
#[command(name = "standcall", version = VERSION, max_term_width = 100, after_help = AFTER_HELP)]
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
    /// Show which open pull requests are stuck. It needs only GITHUB_TOKEN
    Scan(scan::Options),
    /// Run the service. With no configuration, it offers a set-up page
    Serve(serve::Options),
    /// Set up from the terminal, without a browser
    Init(init::Options),
    /// Check the App, the tokens, the rooms, the roster and the database
    Doctor(doctor::Options),
    /// Show how the service is doing
    Status(status::Options),
    /// List the pull requests that are stuck, oldest first
    Stuck(stuck::Options),
    /// Show week by week how long pull requests wait, before Standcall and since
    Insights(insights::Options),
    /// Show a pull request's verdict, and why each person was or was not pinged
    Explain(explain::Options),
    /// List asks, newest first
    Asks(lists::Asks),
    /// List the audit log, newest first
    Audit(lists::Audit),
    /// Rank reviewers for a pull request or some paths
    Suggest(suggest::Options),
    /// Send a direct message to one exact name in the roster
    Tell(tell::Options),
    /// Ask the map, or put it right. By itself, it shows the quick index
    Map(map::Options),
    /// List the days off of this year and the next, everybody's or one person's
    Holidays(holidays::Options),
    /// Make, list and revoke agents' tokens
    Token(token::Options),
    /// Serve an agent's tools over MCP, on standard input and output
    Mcp,
    /// Have an agent arrive in its coordination room
    Join(join::Options),
    /// Install the skill that tells an agent when to use which tool
    Skill(skill::Options),
    /// Stop sending to chat
    Pause(Format),
    /// Send again, starting with what fell due during the pause
    Resume(Format),
    /// Copy the database to a file, even while the service runs
    Backup(backup::Backup),
    /// Fill a missing or empty database from a backup. This also moves from SQLite to PostgreSQL
    Restore(backup::Restore),
    /// Measure how often the ranking names a real reviewer, on a review history
    Backtest(backtest::Options),
    /// Print a completion script for a shell
    Completions { shell: Shell },
    /// Write a manual page for each command
    Manual {
        #[arg(value_hint = ValueHint::DirPath)]
        folder: PathBuf,
    },
}

#[derive(Args, Clone, Copy)]
struct Format {
    /// Print JSON
    #[arg(long, global = true, display_order = 90)]
    json: bool,
}

/// Without optimisation, sending to an encrypted room takes more than the usual 2 MiB. Only what is used is resident.
const STACK_SIZE: usize = 8 << 20;

/// Runs the `standcall` command with this process's arguments.
pub fn main() -> ExitCode {
    let Cli { config, command } = Cli::parse();
    match tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(STACK_SIZE).build() {
        Ok(runtime) => {
            runtime.block_on(run(&config, command)).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
        }
        Err(error) => {
            eprintln!(
                "Standcall cannot start its threads: {error}.\nFix: raise the limits on processes and open files."
            );
            ExitCode::FAILURE
        }
    }
}

async fn run(config: &Path, command: Command) -> Result<(), Failure> {
    let remote = || Remote::find(config);
    match command {
        Command::Scan(options) => scan::run(options).await,
        Command::Serve(options) => serve::run(config, options).await,
        Command::Init(options) => init::run(config, &options).await,
        Command::Doctor(options) => doctor::run(config, options).await,
        Command::Status(options) => status::show(&remote()?, options).await,
        Command::Stuck(options) => stuck::run(&remote()?, options).await,
        Command::Insights(options) => insights::run(&remote()?, options).await,
        Command::Explain(options) => explain::run(&remote()?, options).await,
        Command::Asks(options) => lists::asks(&remote()?, options).await,
        Command::Audit(options) => lists::audit(&remote()?, options).await,
        Command::Suggest(options) => suggest::run(&remote()?, options).await,
        Command::Tell(options) => tell::run(&remote()?, options).await,
        Command::Map(options) => map::run(&remote()?, options).await,
        Command::Token(options) => token::run(&remote()?, options).await,
        Command::Holidays(options) => holidays::run(config, options),
        Command::Mcp => mcp::run(config).await,
        Command::Join(options) => join::run(&Remote::of_agent(config)?, options).await,
        Command::Skill(options) => skill::run(options),
        Command::Pause(format) => status::switch(&remote()?, "pause", format).await,
        Command::Resume(format) => status::switch(&remote()?, "resume", format).await,
        Command::Backup(options) => backup::backup(config, &options).await,
        Command::Restore(options) => backup::restore(config, &options).await,
        Command::Backtest(options) => backtest::run(&options),
        Command::Completions { shell } => completions(shell),
        Command::Manual { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map_err(|error| Failure::failed(format!("{} cannot be written: {error}.", folder.display()))),
    }
}

fn completions(shell: Shell) -> Result<(), Failure> {
    // clap panics if it cannot write, so it is not given a pipe that could close.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "standcall", &mut script);
    print::bytes(&script)
}

/// Parses one of an enum's values, by the name that it has in JSON.
fn one_of<T: Copy + Display + Send + Sync>(among: &'static [T]) -> impl TypedValueParser<Value = T> {
    let names = among.iter().map(|value| &*value.to_string().leak());
    PossibleValuesParser::new(names).try_map(move |typed| {
        among.iter().copied().find(|value| value.to_string() == typed).ok_or("no such value")
    })
}

#[cfg(test)]
mod tests {
    use clap::error::ErrorKind;

    use super::*;

    fn files_in(folder: &Path) -> Vec<PathBuf> {
        let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
    }

    #[test]
    fn every_command_that_a_fix_or_the_manual_prints_exists_with_its_flags() {
        let printed = regex::Regex::new("(?:`|<code>)standcall ([a-z][^`<{\n]*)(?:`|</code>)").unwrap();
        let folders = ["src", "templates", "docs", "skills"]
            .map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join(name));
        let mut checked = 0;
        for path in
            folders.iter().flat_map(|folder| files_in(folder)).filter(|path| !path.ends_with("cli/mod.rs"))
        {
            let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
            for command in printed.captures_iter(&text) {
                let kind = Cli::try_parse_from(["standcall"].into_iter().chain(command[1].split(' ')))
                    .err()
                    .map(|error| error.kind());
                let is_unknown =
                    matches!(kind, Some(ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument));
                assert!(
                    !is_unknown || command[1].contains(['…', '\'']),
                    "{}: standcall {}",
                    path.display(),
                    &command[1]
                );
                checked += 1;
            }
        }
        assert!(checked > 50, "only {checked} commands were found");
    }
}
