//! `standcall join`

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};

use super::Format;
use super::failure::Failure;
use super::print::{self, inert, table};
use super::remote::Remote;
use crate::agents::Joined;
use crate::agents::tools::complaint;
use crate::config::import::SIZE_LIMIT;
use crate::config::read_text;

#[derive(Args)]
pub struct Options {
    /// A room of the roster. The default is the one in the agent's reach that is meant for coordination
    room: Option<String>,
    /// A label for the agent's tone from now on
    #[arg(long, value_name = "LABEL")]
    personality: Option<String>,
    /// Write what was found to this file, keeping its other keys
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = ".discord-coordination.json")]
    write: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(
    remote: &Remote,
    Options { room, personality, write, format }: Options,
) -> Result<(), Failure> {
    // Read first, so that a file which cannot be kept stops it before it announces anything.
    let file = write.map(|path| Ok::<_, Failure>((read(&path)?, path))).transpose()?;
    let joined: Joined =
        remote.post("tools/join", &json!({ "room": room, "personality": personality })).await?;
    if let Some((old, path)) = file {
        if joined.guild_id.is_none() {
            return Err(Failure::usage("It has joined, but that file is only for a room on Discord."));
        }
        let text = format!("{:#}\n", coordination(old, &joined));
        std::fs::write(&path, text)
            .map_err(|why| Failure::failed(format!("cannot write {}: {why}", path.display())))?;
        print::note(format!("Wrote {}.", path.display()));
    }
    format.print(&joined, |joined| {
        let owner = joined.owner.as_ref().map_or("nobody", |owner| owner.name.as_str());
        let rows = joined.agents.iter().map(|agent| {
            let state = if agent.present {
                "here"
            } else if agent.known {
                "away"
            } else {
                "not in the map"
            };
            [
                agent.name.clone().unwrap_or_default(),
                agent.id.clone(),
                agent.personality.clone(),
                state.to_owned(),
            ]
        });
        let headline = inert(format!("{} is in {}, and obeys {owner}.", joined.you, joined.room));
        [vec![headline], table(["AGENT", "ID", "PERSONALITY", "STATE"], rows)].concat()
    })
}

fn read(path: &Path) -> Result<serde_json::Map<String, Value>, Failure> {
    match read_text(path, SIZE_LIMIT) {
        Err(error) if error.is_missing() => Ok(Default::default()),
        text => serde_json::from_str(&text?).map_err(|why| {
            Failure::usage(format!(
                "{} is no JSON object: {}.\nFix: correct it, or delete it.",
                path.display(),
                complaint(why)
            ))
        }),
    }
}

/// An agent that the file lists stays in it. One with no id gets none from a name.
fn coordination(mut file: serde_json::Map<String, Value>, joined: &Joined) -> Value {
    file.remove("personality");
    let listed = |old: &Value| {
        joined.agents.iter().any(|agent| {
            old["bot_id"] == agent.id
                || (old["bot_id"].is_null() && agent.known && old["name"] == json!(agent.name))
        })
    };
    let others = file
        .get("agents")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter(|old| !listed(old))
        .cloned();
    let agents = joined
        .agents
        .iter()
        .map(|agent| json!({ "name": agent.name, "bot_id": agent.id, "personality": agent.personality }));
    let agents: Value = agents.chain(others).collect();
    let mut channels = file.get("channels").and_then(Value::as_object).cloned().unwrap_or_default();
    channels.insert("coordination".into(), json!(joined.room_id));
    let owner = joined.owner.as_ref().map(|owner| json!({ "user_id": owner.id, "username": owner.name }));
    let found = [
        ("guild_id", json!(joined.guild_id)),
        ("channels", channels.into()),
        ("human_owner", json!(owner)),
        ("agents", agents),
    ];
    file.extend(found.map(|(key, value)| (key.to_owned(), value)));
    file.into()
}
