//! Changing either file for an operator who would rather not edit it.

mod tokens;

use self::tokens::NewTokens;
use super::Ops;
use crate::config::Config;
use crate::config::form::{Draft, Entry, File, Header, Kind};
use crate::people::take_turn;
use crate::reviews::Effects;
use crate::shared::{Error, off_thread};

/// One form, as it was filled in.
#[derive(Clone)]
pub struct Edit {
    pub file: File,
    pub header: Header,
    pub entries: Vec<Entry>,
    /// Of the table as the form first showed it. `None` if the table is to be a new one.
    pub version: Option<String>,
    /// The table goes, whatever its entries say.
    pub removes: bool,
}

/// Why nothing was saved.
pub struct Refusal {
    pub why: String,
    /// What to type into the file, where it cannot be written.
    pub lines: Option<String>,
}

impl Refusal {
    fn because(why: impl std::fmt::Display) -> Self {
        Self { why: format!("Nothing was saved. {why}"), lines: None }
    }
}

impl Ops {
    pub async fn open_file(&self, file: File) -> Result<Draft, Error> {
        let config = self.config.get();
        Ok(off_thread(move || Draft::open(file, &config)).await??)
    }

    /// What a change of policy would do to the open pull requests.
    pub async fn preview(&self, edit: &Edit) -> Result<Result<Effects, Refusal>, Error> {
        match self.would_be(edit).await? {
            Ok(config) => Ok(Ok(self.reviews.effects_of(&config.policies).await?)),
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    /// It is in force when this returns.
    pub async fn save(&self, mut edit: Edit) -> Result<Result<(), Refusal>, Error> {
        let config = self.config.get();
        let tokens = match NewTokens::set_apart(&config, &mut edit) {
            Ok(tokens) => tokens,
            Err(refusal) => return Ok(Err(refusal)),
        };
        if !tokens.is_empty() {
            let tried = match self.would_be(&edit).await? {
                Ok(new) => tokens::try_out(&edit.header, &new, &self.storage.time).await,
                Err(refusal) => Err(refusal),
            };
            if tried.is_err() {
                return Ok(tried);
            }
        }
        let saved = off_thread(move || write(&config, &edit)).await?;
        // Lines that are to be typed by hand name the tokens' files too.
        if saved.as_ref().err().is_none_or(|refusal| refusal.lines.is_some()) {
            tokens.keep();
        }
        self.reload_config().await?;
        self.people.reload_roster().await?;
        Ok(saved)
    }

    async fn would_be(&self, edit: &Edit) -> Result<Result<Config, Refusal>, Error> {
        let (config, edit) = (self.config.get(), edit.clone());
        off_thread(move || edited(&config, &edit)?.0.config().map_err(Refusal::because)).await
    }
}

fn write(config: &Config, edit: &Edit) -> Result<(), Refusal> {
    let _turn = take_turn(edit.file.path_in(config))
        .map_err(|unsaved| Refusal { why: unsaved.to_string(), lines: None })?;
    let (draft, lines) = edited(config, edit)?;
    draft.save().map_err(|cause| Refusal {
        why: format!("Nothing was saved, because {cause}. Make this change in it yourself."),
        lines: Some(lines.join("\n")),
    })
}

/// The file with the form in it and no new fault, and the lines that differ.
fn edited(config: &Config, edit: &Edit) -> Result<(Draft, Vec<String>), Refusal> {
    let Edit { file, header, entries, version, removes } = edit;
    let mut draft = Draft::open(*file, config).map_err(Refusal::because)?;
    match version {
        None if draft.has(header) => {
            return Err(Refusal::because(
                "The file has that one already.\nFix: open it from the Settings page.",
            ));
        }
        Some(version) if *version != draft.version(header, entries) => {
            return Err(Refusal::because(
                "This was changed in the file meanwhile.\nFix: open it again in another tab, and make your change there.",
            ));
        }
        _ => {}
    }
    let is_moved = |entry: &Entry| {
        entry.kind != Kind::Secret && entry.text != draft.shown(header, entry.key, entry.kind)
    };
    let is_kept = |entry: &Entry| {
        entry.kind == Kind::Secret && entry.text.is_empty() && draft.has_key(header, entry.key)
    };
    if !removes && entries.iter().any(is_moved) && entries.iter().any(is_kept) {
        return Err(Refusal::because(
            "A token is only ever sent to the address that it was given for.\nFix: with a new address, give each token again.",
        ));
    }
    let lines = if *removes { draft.remove(header) } else { draft.set(header, entries) };
    let faults = draft.faults();
    if !faults.is_empty() {
        return Err(Refusal::because(format!("\n{}", faults.join("\n"))));
    }
    Ok((draft, lines))
}
