//! `docs/reference` is made from what the program says of itself. UPDATE_SCHEMAS=1 rewrites it.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::mcp::Agent;
use crate::support::world::*;

fn docs(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name)
}

fn is_current(name: &str, title: &str, preface: &str, body: &str) {
    let text = format!("# {title}\n\nThis page is generated from the code. {preface}\n{body}");
    let path = docs("reference").join(name);
    if std::env::var_os("UPDATE_SCHEMAS").is_some() {
        fs::write(&path, &text).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == text,
        "{name} is stale: run `UPDATE_SCHEMAS=1 scripts/test reference`"
    );
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn is_required(schema: &Value, key: &str) -> bool {
    schema["required"].as_array().is_some_and(|keys| keys.contains(&key.into()))
}

fn meaning(about: &Value) -> String {
    about["description"].as_str().unwrap_or_default().replace('\n', " ").replace('|', r"\|")
}

/// The tables of a file, with each key described once.
#[derive(Default)]
struct KeyTables {
    text: String,
    /// Each row so far, and the heading that it stands under.
    rows: HashMap<String, String>,
}

impl KeyTables {
    fn add(&mut self, schema: &Value, heading: &str) {
        let (mut rows, mut inner, mut shared) = (String::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (key, about) in properties(schema) {
            if let Some(table) = table_in(key, about) {
                inner.push(table);
                continue;
            }
            let default = match &about["default"] {
                _ if is_required(schema, key) => "required".to_owned(),
                Value::Null => String::new(),
                Value::String(text) => format!("`{text}`"),
                other => format!("`{other}`"),
            };
            let takes = about["title"].as_str().unwrap_or("list");
            let row = format!("| `{key}` | {takes} | {default} | {} |\n", meaning(about));
            match self.rows.get(&row) {
                Some(earlier) => shared.entry(earlier.clone()).or_default().push(format!("`{key}`")),
                None => {
                    rows += &*row;
                    self.rows.insert(row, heading.to_owned());
                }
            }
        }
        self.text += &*format!("\n{heading}\n\n");
        for (earlier, keys) in shared {
            let keys = if keys.len() > 10 { "every key".to_owned() } else { keys.join(", ") };
            self.text +=
                &*format!("It takes {keys} as under {}, and these.\n\n", earlier.trim_start_matches("### "));
        }
        self.text += &*format!("| Key | Takes | Default | Meaning |\n|---|---|---|---|\n{rows}");
        for (header, table) in inner {
            self.add(table, &format!("### `{header}`"));
        }
    }
}

/// The header and the keys of a table that stands under `key`.
fn table_in<'a>(key: &str, about: &'a Value) -> Option<(String, &'a Value)> {
    let shapes = [
        (format!("[{key}]"), about),
        (format!("[[{key}]]"), &about["items"]),
        (format!("[{key}.NAME]"), &about["additionalProperties"]),
    ];
    shapes.into_iter().find(|(_, table)| table["properties"].is_object() && table["title"].is_null())
}

fn arguments(schema: &Value, indent: &str) -> String {
    let mut list = String::new();
    for (key, about) in properties(schema) {
        let need = if is_required(schema, key) { " (required)" } else { "" };
        let line = format!("- `{key}`{need}: {}", meaning(about));
        match line.trim_end_matches([':', ' ']) {
            "- `room`" => {}
            line => list += &*format!("{indent}{line}\n{}", arguments(&about["items"], "  ")),
        }
    }
    list
}

/// Without the options that every command has.
fn own_help(help: &str) -> String {
    let is_shared =
        |line: &&str| ["--config <FILE>", "-h, --help"].iter().any(|option| line.contains(option));
    let mut lines = Vec::new();
    let mut is_in_a_shared_one = false;
    for line in help.lines() {
        let goes_on = line.starts_with("            ") && !line.trim_start().starts_with('-');
        is_in_a_shared_one = is_shared(&line) || (is_in_a_shared_one && goes_on);
        if !is_in_a_shared_one {
            lines.push(line.trim_end());
        }
    }
    lines.join("\n").trim_end().trim_end_matches("Options:").trim_end().to_owned()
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
        let help = if command.is_empty() { help.trim_end().to_owned() } else { own_help(&help) };
        body +=
            &*format!("\n## {}\n\n```\n{help}\n```\n", format!("standcall {}", command.join(" ")).trim_end());
    }
    assert_says(&body, &["## standcall map undo"]);
    is_current(
        "commands.md",
        "Commands and their flags",
        "Every command takes `--config` and `--help`.",
        &body,
    );
}

#[test]
fn every_key_is_in_the_reference() {
    let body = ["standcall", "roster"].map(|name| {
        let schema = fs::read_to_string(docs(&format!("schemas/{name}.schema.json"))).unwrap();
        let mut tables = KeyTables::default();
        tables.add(&schema.parse().unwrap(), &format!("## {name}.toml"));
        tables.text
    });
    let preface = "[Configuration](../configuration.md) says how to write a secret, a duration and a label. One value \
                   will do for a list.";
    is_current("keys.md", "The keys of the two files", preface, &body.concat());
}

#[tokio::test]
#[ignore = "needs an MCP client: run scripts/test"]
async fn every_tool_is_in_the_reference() {
    let world = World::plain().start().await;
    let agent = Agent::over_http(&world, "Ada's Stand").await;
    let tool = |tool: &Value| {
        let (name, arguments) = (tool["name"].as_str().unwrap(), arguments(&tool["inputSchema"], ""));
        format!("\n## {name}\n\n{}\n\n{arguments}", meaning(tool)).trim_end().to_owned() + "\n"
    };
    let body: String = agent.tools.as_array().unwrap().iter().map(tool).collect();
    is_current(
        "tools.md",
        "The MCP tools",
        "Most tools also take the [`room`](../agents.md#tokens) that the call is for.",
        &body,
    );
    world.finish().await;
}
