//! Commented files for a first start.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

const CONFIG: &str = include_str!("standcall.toml");
const ROSTER: &str = include_str!("roster.toml");

/// Writes a configuration at `config_path` and a roster beside it, and returns the paths it wrote.
/// A file that exists is left alone.
pub fn write(config_path: &Path) -> io::Result<Vec<PathBuf>> {
    config_path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut written = Vec::new();
    for (path, text) in
        [(config_path.to_owned(), CONFIG), (config_path.with_file_name("roster.toml"), ROSTER)]
    {
        // People paste secrets into the one, and the other lists everybody's accounts.
        match File::options().mode(0o600).write(true).create_new(true).open(&path) {
            Ok(mut file) => {
                file.write_all(text.as_bytes())?;
                written.push(path);
            }
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
    }
    Ok(written)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Config, roster};

    fn uncommented(text: &str) -> String {
        regex::Regex::new(r"(?m)^# (\[|\w+ = )").unwrap().replace_all(text, "$1").into_owned()
    }

    #[test]
    fn the_starter_says_what_to_fill_in_and_overwrites_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/standcall.toml");
        assert_eq!(write(&path).unwrap(), [path.clone(), path.with_file_name("roster.toml")]);
        let error = Config::load(&path).unwrap_err().to_string();
        for wanted in ["has no app_id", "has no allow", "\"app.pem\", but there is no such file"] {
            assert!(error.contains(wanted), "{error}");
        }

        fs::write(&path, "mine").unwrap();
        assert!(write(&path).unwrap().is_empty());
        assert_eq!(fs::read_to_string(&path).unwrap(), "mine");
    }

    #[test]
    fn every_commented_example_is_valid() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, uncommented(ROSTER)).unwrap();
        let (roster, faults) = roster::load(file.path()).unwrap();
        assert_eq!((roster.rooms.len(), roster.entities.len(), faults), (1, 2, vec![]));

        let deployed = ["compose/config", "kubernetes", "systemd"].map(|folder| {
            fs::read_to_string(format!("{}/deploy/{folder}/standcall.toml", env!("CARGO_MANIFEST_DIR")))
                .unwrap()
        });
        for text in deployed.iter().map(String::as_str).chain([CONFIG]) {
            fs::write(&file, uncommented(text)).unwrap();
            // Only the secrets are missing.
            for problem in Config::load(&file).unwrap_err().problems {
                assert!(problem.cause.contains(" comes from the "), "{}", problem.cause);
            }
        }
    }
}
