//! What each provider is sent, with its controls written out.

use serde_json::Value;

use super::Exhibit;
use crate::chat::{discord, matrix, slack};
use crate::domain::base::provider::{ChatId, Provider};

/// The plain text, and under it the same in HTML.
pub fn matrix(exhibit: &Exhibit) -> String {
    let mentions = Vec::from_iter(exhibit.pings.then(|| "@you:example.org".try_into().unwrap()));
    let content = matrix::content::message(&exhibit.message, &mentions).unwrap();
    format!("{}\n\n    {}", text(&content["body"]), text(&content["formatted_body"]))
}

pub fn discord(exhibit: &Exhibit) -> String {
    let mentions = mentions(exhibit, Provider::Discord, "100000000000000001");
    let rendered = discord::markdown::render(&exhibit.message, &mentions, None).unwrap();
    let rows = rendered.components.iter().map(|row| format!("\n{}", each(&row["components"], control)));
    rendered.content + rows.collect::<String>().as_str()
}

/// The blocks, and under them the first line of the text, which is what a phone shows.
pub fn slack(exhibit: &Exhibit) -> String {
    let mentions = mentions(exhibit, Provider::Slack, "U0000000YOU");
    let rendered = slack::blocks::message(&exhibit.message, &mentions).unwrap();
    let blocks = each(&rendered.blocks, |block| element(block).trim_end().to_owned() + "\n");
    format!("{blocks}\n    {}", rendered.text.lines().next().unwrap())
}

fn mentions(exhibit: &Exhibit, provider: Provider, id: &str) -> Vec<ChatId> {
    Vec::from_iter(exhibit.pings.then(|| ChatId::new(provider, id).unwrap()))
}

fn element(it: &Value) -> String {
    let words = match text(&it["type"]) {
        "actions" => return each(&it["elements"], control),
        "text" => text(&it["text"]).to_owned(),
        "user" => format!("@{}", text(&it["user_id"])),
        "link" => format!("[{}]({})", text(&it["text"]), text(&it["url"])),
        "rich_text" => return each(&it["elements"], |part| element(part).trim_end().to_owned() + "\n"),
        _ => return each(&it["elements"], element),
    };
    let styles = [("bold", "**"), ("code", "`"), ("strike", "~~")];
    let applied = styles.iter().filter(|(style, _)| it["style"][style] == true);
    applied.fold(words, |words, (_, mark)| format!("{mark}{words}{mark}"))
}

/// Discord's labels are strings, and Slack's are objects.
fn control(it: &Value) -> String {
    let label = |of: &Value| {
        let places = [&of["label"], &of["placeholder"], &of["text"]["text"], &of["placeholder"]["text"]];
        places.into_iter().find_map(Value::as_str).unwrap().to_owned()
    };
    match it["options"].as_array() {
        Some(options) => {
            format!("[{} ▾ {}]", label(it), options.iter().map(label).collect::<Vec<_>>().join(" | "))
        }
        None => format!("[{}]", label(it)),
    }
}

fn each(list: &Value, show: impl Fn(&Value) -> String) -> String {
    list.as_array().unwrap().iter().map(show).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
