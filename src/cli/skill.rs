//! `standcall skill`

use std::path::PathBuf;
use std::{env, fs};

use clap::{Args, Subcommand, ValueEnum};
use serde_json::json;

use super::Format;
use super::failure::Failure;
use super::print::inert;

const SKILL: &str = include_str!("../../skills/standcall/SKILL.md");

#[derive(Args)]
pub struct Options {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Command {
    /// Put standcall/SKILL.md in an agent's folder of skills
    Install {
        /// Such as ~/.claude/skills
        #[arg(required_unless_present = "runtime", conflicts_with = "runtime")]
        dir: Option<PathBuf>,
        /// In place of a folder: wherever this runtime keeps its skills
        #[arg(long = "for", value_name = "RUNTIME")]
        runtime: Option<Runtime>,
        /// Replace one that differs
        #[arg(long)]
        force: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Runtime {
    Hermes,
    Openclaw,
    Sutando,
    Claude,
}

impl Runtime {
    fn skills(self) -> Option<PathBuf> {
        let set_in = |variable| env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
        let in_home = |folder| Some(set_in("HOME")?.join(folder));
        let own_folder = match self {
            Self::Hermes => set_in("HERMES_HOME").or_else(|| in_home(".hermes")),
            Self::Openclaw => in_home(".openclaw/workspace"),
            // Sutando runs on Claude Code, and uses its skills.
            Self::Sutando | Self::Claude => set_in("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude")),
        };
        Some(own_folder?.join("skills"))
    }
}

pub fn run(
    Options { command: Command::Install { dir, runtime, force }, format }: Options,
) -> Result<(), Failure> {
    let Some(dir) = dir.or_else(|| runtime?.skills()) else {
        return Err(Failure::usage("HOME is not set.\nFix: name the folder of skills instead."));
    };
    let (folder, path) = (dir.join("standcall"), dir.join("standcall/SKILL.md"));
    let is_there = || fs::read(&path).map(|text| text == SKILL.as_bytes());
    if !force && is_there().is_ok_and(|same| !same) {
        return Err(Failure::refused(format!(
            "{} is another version, or has been edited.\nFix: add --force to replace it.",
            path.display()
        )));
    }
    match fs::create_dir_all(folder).and_then(|()| fs::write(&path, SKILL)).and_then(|()| is_there()) {
        Ok(true) => format.print(&json!({ "path": path.to_string_lossy() }), |_| {
            vec![inert(format!("The skill is in place: {}", path.display()))]
        }),
        Ok(false) => Err(Failure::failed(format!("{} does not read as it was written.", path.display()))),
        Err(why) => Err(Failure::failed(format!(
            "cannot write {}: {why}.\nFix: name a folder that you may write to.",
            path.display()
        ))),
    }
}
