//! `standcall skill`

use std::fs;
use std::path::PathBuf;

use clap::{Args, Subcommand};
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
        dir: PathBuf,
        /// Replace one that differs
        #[arg(long)]
        force: bool,
    },
}

pub fn run(Options { command: Command::Install { dir, force }, format }: Options) -> Result<(), Failure> {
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
