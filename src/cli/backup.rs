//! `standcall backup` and `standcall restore`

use std::fs::File;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use serde_json::json;

use super::Format;
use super::failure::Failure;
use super::print::inert;
use crate::config::Database;
use crate::store;

#[derive(Args)]
pub struct Backup {
    /// The copy to make. It must not exist yet
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Restore {
    /// A backup from any release, or the SQLite database that was in use
    #[arg(value_hint = ValueHint::FilePath, required_unless_present = "without_backup")]
    file: Option<PathBuf>,
    /// The database is lost and there is no backup: begin again from GitHub and chat
    #[arg(long, conflicts_with = "file")]
    without_backup: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn backup(config: &Path, Backup { file, format }: &Backup) -> Result<(), Failure> {
    let database = Database::load(config)?;
    let name = file.display();
    let unmade = |cause: &str| {
        Failure::usage(format!(
            "{name} cannot be made: {cause}.\nFix: name a new file, in a folder that may be written to."
        ))
    };
    if file.symlink_metadata().is_ok() {
        return Err(unmade("it exists already"));
    }
    let failed = |error| Failure::failed(format!("No backup was made: {error}"));
    if store::is_unused(&database).await.map_err(failed)? {
        return Err(Failure::failed(
            "The database holds nothing yet. The first `standcall serve` sets it up.",
        ));
    }
    match store::backup(&database, file).await {
        Ok(()) => {}
        Err(store::Error::File { source, .. }) => return Err(unmade(&source.kind().to_string())),
        Err(error) => return Err(failed(error)),
    }
    let bytes = file.metadata().map_err(Failure::failed)?.len();
    format.print(&json!({ "file": name.to_string(), "bytes": bytes }), |_| {
        vec![inert(format!("Copied {bytes} bytes to {name}."))]
    })
}

pub async fn restore(config: &Path, Restore { file, format, .. }: &Restore) -> Result<(), Failure> {
    let database = Database::load(config)?;
    let restored = match file {
        Some(file) => {
            check_readable(file)?;
            store::restore(file, &database).await
        }
        None => store::restore_nothing(&database).await,
    };
    restored.map_err(|error| {
        let message = format!("Nothing was restored: {error}");
        match error {
            store::Error::Occupied(_) | store::Error::InUse(_) => Failure::refused(message),
            store::Error::NoBackup { .. } => Failure::usage(message),
            _ => Failure::failed(message),
        }
    })?;
    let name = file.as_ref().map(|file| file.display().to_string());
    let mut lines = vec![
        name.as_ref().map_or("Made an empty database.".into(), |name| inert(format!("Restored {name}."))),
        "Start it with `standcall serve`. Before it pings anybody, it looks in chat for what they were told."
            .into(),
    ];
    if file.is_some() {
        lines.push("Agents' tokens and sessions are held until you run `standcall token confirm`.".into());
    }
    format.print(&json!({ "file": name }), |_| lines)
}

fn check_readable(file: &Path) -> Result<(), Failure> {
    let cause = match File::open(file).and_then(|file| file.metadata()) {
        Ok(found) if found.is_file() => return Ok(()),
        Ok(_) => "it is not a file".to_owned(),
        Err(error) => error.kind().to_string(),
    };
    Err(Failure::usage(format!(
        "{} cannot be read: {cause}.\nFix: name a backup that this user may read.",
        file.display()
    )))
}
