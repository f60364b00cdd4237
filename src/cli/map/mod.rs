//! `standcall map`

mod words;

use std::io::{IsTerminal, stderr, stdin};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use dialoguer::Confirm;
use jiff::Timestamp;
use strum::VariantArray;

use super::failure::Failure;
use super::lists::moment;
use super::remote::Remote;
use super::{Format, one_of, print};
use crate::api::map::{Done, Dossier, RosterEntries};
use crate::config::import::{ImportFormat, SIZE_LIMIT};
use crate::config::read_text;
use crate::domain::base::text::Untrusted;
use crate::domain::people::fact::Predicate;
use crate::domain::people::observation::Observation;
use crate::people::{Correction, Import, Question, Report};

#[derive(Args)]
pub struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    /// The room that the answer is for, or that a note was learned in
    #[arg(long, global = true, display_order = 80)]
    room: Option<String>,
    /// Do not ask before a correction. Without a terminal it never asks
    #[arg(long, short, global = true, display_order = 81)]
    yes: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Command {
    /// Who is this name or id?
    Who { name_or_id: String },
    /// Who is in this room, and which are agents?
    Room { name_or_id: String },
    /// Who owns this agent, or a component such as acme/api:/src/auth/?
    Owner { agent_or_component: String },
    /// Where is this repository or pull request discussed?
    Where { work: String },
    /// Where do I reach this person?
    Reach { name_or_id: String },
    /// Show only what has changed
    Changes {
        /// How long ago, a date or a time. The default is 1d
        #[arg(long, value_parser = moment, value_name = "WHEN")]
        since: Option<Timestamp>,
    },
    /// List unknowns, candidate links and contradictions
    Review,
    /// State a fact, as in: note @kim:example.org role customer
    Note {
        subject: String,
        #[arg(value_parser = one_of(Predicate::VARIANTS))]
        predicate: Predicate,
        object: String,
        /// The evidence for a link, or the reason for a priority
        #[arg(long)]
        detail: Option<String>,
        /// Such as 3d
        #[arg(long, value_name = "SPAN")]
        expires_in: Option<String>,
    },
    /// Remove facts. Dropping a room's audience makes it internal again
    Drop {
        subject: String,
        #[arg(value_parser = one_of(Predicate::VARIANTS))]
        predicate: Predicate,
        object: Option<String>,
    },
    /// Say that an id is somebody in the map, or github:LOGIN
    Merge { id: String, into: String },
    /// Say that an id is not that person
    Split { id: String, from: String },
    /// Take back the latest merge, split, drop or note of a role
    Undo,
    /// Preview a list of people: a sheet, a map from login to chat id, or reviewer-stands.json
    Import {
        file: PathBuf,
        /// Without it, this goes by the file's name and its first character
        #[arg(long = "format", value_parser = one_of(ImportFormat::VARIANTS), value_name = "FORMAT")]
        kind: Option<ImportFormat>,
        /// Import it
        #[arg(long)]
        apply: bool,
        /// The file need not list an operator
        #[arg(long)]
        partial: bool,
    },
    /// Print all that is kept about a person, as JSON
    Export {
        #[arg(required_unless_present = "roster")]
        person: Option<String>,
        /// Print what was linked or imported instead, as entries for roster.toml
        #[arg(long, conflicts_with = "person")]
        roster: bool,
    },
    /// Erase a person and their agents, for good. Without a terminal it needs --yes
    Forget {
        person: String,

        /// Only show what would go
        #[arg(long)]
        preview: bool,
    },
    /// Let a forgotten id be known again
    Admit { id: String },
    /// Read who is in the rooms now
    Sweep,
}

pub async fn run(remote: &Remote, Options { command, room, yes, format }: Options) -> Result<(), Failure> {
    let has_terminal = stdin().is_terminal() && stderr().is_terminal();
    let here = [("room", &room)];
    let ask = async |question: Question, about: String| {
        format.print(
            &remote.get(&format!("map/{question}"), &[("about", &Some(about)), here[0]]).await?,
            words::answer,
        )
    };
    let correct = async |correction: Correction| {
        format.print(&remote.post("map/settle", &correction).await?, words::done)
    };
    let confirmed = async |correction: Correction| {
        if !yes && has_terminal {
            confirm(remote.post("map/preview", &correction).await?)?;
        }
        correct(correction).await
    };
    let Some(command) = command else {
        return format.print(&remote.get("map/index", &here).await?, words::index);
    };
    match command {
        Command::Who { name_or_id } => ask(Question::Who, name_or_id).await,
        Command::Room { name_or_id } => ask(Question::Room, name_or_id).await,
        Command::Owner { agent_or_component } => ask(Question::Owner, agent_or_component).await,
        Command::Where { work } => ask(Question::Where, work).await,
        Command::Reach { name_or_id } => ask(Question::Reach, name_or_id).await,
        Command::Changes { since } => format.print(
            &remote.get("map/changes", &[("since", &since.map(|at| at.to_string())), here[0]]).await?,
            words::news,
        ),
        Command::Review => format.print(&remote.get("map/review", &()).await?, |review| {
            words::or_else(words::review(review), "Nothing is unsettled.")
        }),
        Command::Note { subject, predicate: Predicate::Role, object, detail: None, expires_in: None }
            if room.is_none() =>
        {
            confirmed(Correction::Role { id: subject, role: object }).await
        }
        Command::Note { subject, predicate, object, detail, expires_in } => {
            let observations = vec![Observation {
                subject,
                predicate,
                object,
                detail: detail.map(Untrusted::new),
                confidence: None,
                expires_in,
            }];
            let done: Done = remote
                .post("map/observations", &Report { room: room.clone(), observations, retract: false })
                .await?;
            format
                .print(&done, |done| vec![if done.changed > 0 { "Noted." } else { "That was known." }.into()])
        }
        Command::Drop { subject, predicate, object } => {
            confirmed(Correction::Drop { subject, predicate, object }).await
        }
        Command::Merge { id, into } => confirmed(Correction::Merge { id, into }).await,
        Command::Split { id, from } => confirmed(Correction::Split { id, from }).await,
        Command::Import { file, kind, apply, partial } => {
            let text = read_text(&file, SIZE_LIMIT)?;
            let import =
                Import { format: kind.unwrap_or_else(|| format_of(&file, &text)), text, apply, partial };
            format.print(&remote.post("map/import", &import).await?, words::done)?;
            print::note(if apply { "Imported." } else { "This is a preview. Add --apply to import it." });
            Ok(())
        }
        Command::Export { person: Some(person), .. } => Format { json: true }
            .print(&remote.get::<Dossier>("map/export", &[("person", person)]).await?, |_| Vec::new()),
        Command::Export { person: None, .. } => {
            format.print(&remote.get("map/roster", &()).await?, |entries: &RosterEntries| {
                words::or_else(
                    entries.toml.lines().map(str::to_owned).collect(),
                    "# Nothing has been linked or imported.",
                )
            })
        }
        Command::Undo => correct(Correction::Undo { id: None }).await,
        Command::Forget { person, preview: true } => {
            correct(Correction::Forget { person, preview: true }).await
        }
        Command::Forget { person, preview } if !yes && !has_terminal => {
            let preview: Done = remote.post("map/preview", &Correction::Forget { person, preview }).await?;
            print::note(preview.notes.join("\n"));
            Err(Failure::usage(
                "Nothing was forgotten: this cannot be undone, and there is no terminal to ask on.\nFix: run it again with --yes.",
            ))
        }
        Command::Forget { person, preview } => confirmed(Correction::Forget { person, preview }).await,
        Command::Admit { id } => correct(Correction::Admit { id }).await,
        Command::Sweep => correct(Correction::Sweep).await,
    }
}

fn format_of(file: &Path, text: &str) -> ImportFormat {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    match name.rsplit('.').next() {
        Some("csv" | "tsv") => ImportFormat::Csv,
        _ if name.contains("coordination") => ImportFormat::Coordination,
        Some("yml" | "yaml") => ImportFormat::Yaml,
        kind if kind == Some("json") || text.trim_start().starts_with(['{', '[']) => ImportFormat::Stands,
        _ => ImportFormat::Lines,
    }
}

fn confirm(preview: Done) -> Result<(), Failure> {
    preview.notes.into_iter().map(print::inert).for_each(print::note);
    let agreed =
        Confirm::new().with_prompt("Go ahead?").default(false).interact().map_err(Failure::failed)?;
    agreed.then_some(()).ok_or_else(|| Failure::refused("Nothing was changed."))
}
