//! A token that was typed into a form: it gets a file of its own, and is tried before it replaces another.

use std::fs::DirBuilder;
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use tempfile::TempPath;

use super::{Edit, Refusal};
use crate::chat::registry::{self, Purpose, advice};
use crate::chat::{ChatError, Matrix, Slack};
use crate::clock::Time;
use crate::config::Config;
use crate::config::form::{Header, Kind};
use crate::domain::base::provider::Provider;

const FOLDER: &str = "secrets";

/// Their files are deleted unless they are kept.
pub struct NewTokens(Vec<TempPath>);

impl NewTokens {
    /// Leaves in the form the path of each token's file. A new name is what tells other replicas of the change.
    pub fn set_apart(config: &Config, edit: &mut Edit) -> Result<Self, Refusal> {
        let folder = config.path().with_file_name(FOLDER);
        let mut files = Vec::new();
        let Header::Single(table) = edit.header else { return Ok(Self(files)) };
        for entry in &mut edit.entries {
            if entry.kind != Kind::Secret || entry.text.is_empty() || edit.removes {
                continue;
            }
            let prefix = format!("{table}-{}-", entry.key.replace('_', "-"));
            let file = store(&folder, &prefix, &entry.text).map_err(|error| {
                Refusal::because(format!(
                    "{} cannot be written to ({}).\nFix: put the token wherever `{}` under [{table}] takes it from.",
                    folder.display(),
                    error.kind(),
                    entry.key,
                ))
            })?;
            entry.text = format!("{FOLDER}/{}", file.file_name().unwrap_or_default().display());
            files.push(file);
        }
        Ok(Self(files))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn keep(self) {
        for mut file in self.0 {
            file.disable_cleanup(true);
        }
    }
}

/// Only its owner can read it.
fn store(folder: &Path, prefix: &str, token: &str) -> io::Result<TempPath> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut file = tempfile::Builder::new().prefix(prefix).tempfile_in(folder)?;
    writeln!(file, "{token}")?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

/// Asks the provider whose table this is whether it takes the tokens that `new` has for it.
pub async fn try_out(header: &Header, new: &Config, time: &Time) -> Result<(), Refusal> {
    let chat = new.chat();
    let mut clients = registry::clients(&chat, Purpose::Inspect, time).into_iter();
    let Some((provider, client)) =
        clients.find(|(provider, _)| *header == Header::Single((*provider).into()))
    else {
        return Ok(());
    };
    let matrix = chat.matrix.as_ref().filter(|_| provider == Provider::Matrix);
    if matrix.is_some_and(|matrix| Matrix::is_short_lived(&matrix.access_token)) {
        return Err(Refusal::because(
            "That token is a chat client's own, and expires within minutes.\n\
             Fix: make one with `mas-cli manage issue-compatibility-token`.",
        ));
    }
    client
        .whoami()
        .await
        .map_err(|error| refusal(provider, "that token", advice(provider).find_token, &error))?;
    if provider == Provider::Slack
        && let Some(slack) = &chat.slack
        && slack.app_token.is_some()
    {
        let fix = "make one with the scope connections:write, under Basic Information. It starts with xapp-.";
        let listening = Slack::new(slack, time.clone()).accepts_app_token().await;
        listening.map_err(|error| refusal(provider, "the app-level token", fix, &error))?;
    }
    Ok(())
}

/// An outage is not blamed on what was typed.
fn refusal(provider: Provider, token: &str, fix: &str, error: &ChatError) -> Refusal {
    let name = provider.title();
    if error.passes() {
        return Refusal::because(format!(
            "{name} could not be asked about {token} ({error}).\nFix: {}",
            error.cause().fix()
        ));
    }
    Refusal::because(format!("{name} did not accept {token}.\nFix: {fix}"))
}
