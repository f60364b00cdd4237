//! `standcall backup`

use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use serde_json::json;

use super::Format;
use super::failure::Failure;
use crate::config::Database;
use crate::store;

#[derive(Args)]
pub struct Options {
    /// The copy to make. It must not exist yet
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub async fn run(config: &Path, Options { file, format }: &Options) -> Result<(), Failure> {
    let Database::Sqlite(database) = Database::load(config)? else {
        return Err(Failure::usage("The database is PostgreSQL.\nFix: back it up with pg_dump."));
    };
    if !database.exists() {
        return Err(Failure::failed(format!(
            "{} does not exist. The first `standcall serve` makes it.",
            database.display()
        )));
    }
    let name = file.display();
    File::options().write(true).create_new(true).mode(0o600).open(file).map_err(|error| {
        Failure::usage(format!(
            "{name} cannot be made: {error}.\nFix: name a new file, in a folder that may be written to."
        ))
    })?;
    if let Err(error) = store::backup(&database, file).await {
        // Half a backup must not pass for one.
        fs::remove_file(file).ok();
        return Err(Failure::failed(format!("No backup was made: {error}")));
    }
    let bytes = File::open(file)
        .and_then(|copy| copy.sync_all().and(copy.metadata()))
        .map_err(Failure::failed)?
        .len();
    format.print(&json!({ "file": name.to_string(), "bytes": bytes }), |_| {
        vec![format!("Copied {bytes} bytes to {name}.")]
    })
}
