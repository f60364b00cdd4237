//! `docs/reference` is made from what the program says of itself. UPDATE_SCHEMAS=1 rewrites it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::mcp::Agent;
use crate::support::world::*;

fn docs(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name)
}

fn is_current(name: &str, title: &str, body: &str) {
    let text = format!("# {title}\n\nThis page is generated from the code.\n{body}");
    let path = docs("reference").join(name);
    if std::env::var_os("UPDATE_SCHEMAS").is_some() {
        fs::write(&path, &text).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == text,
        "{name} is stale: run `UPDATE_SCHEMAS=1 scripts/test reference`"
    );
}

/// An object's keys, and then each table that is inside it.
fn keys(schema: &Value, heading: &str, path: &str) -> String {
    let (mut rows, mut inner) = (String::new(), String::new());
    for (key, about) in schema["properties"].as_object().into_iter().flatten() {
        let is_required =
            schema["required"].as_array().is_some_and(|keys| keys.contains(&key.as_str().into()));
        let words = about["description"].as_str().unwrap_or_default().replace('\n', " ").replace('|', r"\|");
        let default = match &about["default"] {
            Value::Null => String::new(),
            default => format!(" The default is `{default}`."),
        };
        rows += &*format!("| `{key}`{} | {words}{default} |\n", if is_required { " (required)" } else { "" });
        for (shape, table) in
            [("", about), ("[]", &about["items"]), (".NAME", &about["additionalProperties"])]
        {
            if table["properties"].is_object() {
                let path = format!("{path}{key}{shape}");
                inner += &*keys(table, &format!("### {path}\n"), &(path + "."));
            }
        }
    }
    let table = if rows.is_empty() { rows } else { format!("\n| Key | Meaning |\n|---|---|\n{rows}") };
    format!("\n{heading}{table}{inner}")
}

#[tokio::test]
async fn every_command_is_in_the_reference() {
    let world = World::plain().stopped().await;
    let (mut body, mut waiting) = (String::new(), vec![Vec::<String>::new()]);
    while let Some(command) = waiting.pop() {
        let words: Vec<_> = command.iter().map(String::as_str).chain(["--help"]).collect();
        let help = world.cli(&words).await.stdout;
        let listed =
            help.split("Commands:\n").nth(1).unwrap_or_default().lines().take_while(|line| !line.is_empty());
        let names: Vec<_> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
        let names = names.into_iter().rev().filter(|name| !["", "help"].contains(name));
        waiting.extend(names.map(|name| [&command[..], &[name.to_owned()]].concat()));
        let help: String = help.lines().map(|line| line.trim_end().to_owned() + "\n").collect();
        body +=
            &*format!("\n## {}\n\n```\n{help}```\n", format!("standcall {}", command.join(" ")).trim_end());
    }
    assert_says(&body, &["## standcall map undo"]);
    is_current("commands.md", "Commands and their flags", &body);
}

#[test]
fn every_key_is_in_the_reference() {
    let body = ["standcall", "roster"].map(|name| {
        let schema = fs::read_to_string(docs(&format!("schemas/{name}.schema.json"))).unwrap();
        keys(&schema.parse().unwrap(), &format!("## {name}.toml\n"), "")
    });
    is_current("keys.md", "The keys of the two files", &body.concat());
}

#[tokio::test]
#[ignore = "needs an MCP client: run scripts/test"]
async fn every_tool_is_in_the_reference() {
    let world = World::plain().start().await;
    let agent = Agent::over_http(&world, "Ada's Stand").await;
    let tool = |tool: &Value| {
        let heading =
            format!("## {}\n\n{}\n", tool["name"].as_str().unwrap(), tool["description"].as_str().unwrap());
        keys(&tool["inputSchema"], &heading, "")
    };
    is_current(
        "tools.md",
        "The MCP tools",
        &agent.tools.as_array().unwrap().iter().map(tool).collect::<String>(),
    );
    world.finish().await;
}
