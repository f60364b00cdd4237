//! A message as Slack's blocks, and as the text beside them.
//!
//! People see the blocks, whose rich text cannot be formatted or linked by what is in it. Agents and
//! notifications read only the text, so that holds the whole message too.

use serde_json::{Value, json};

use crate::chat::layout::{self, Row};
use crate::chat::{ChatError, defuse};
use crate::domain::base::choice::Action;
use crate::domain::base::message::{Line, Message, OUTSIDE_LIMIT, Span};
use crate::domain::base::provider::ChatId;

/// The most that an edit may have, in bytes.
const TEXT_LIMIT: usize = 4000;
/// Of all blocks as JSON. Slack documents no total, and has refused messages from about 11,000 characters.
const BLOCKS_LIMIT: usize = 10_500;
/// The most entries that get buttons. Each takes two blocks, and a message may have fifty.
const WITH_BUTTONS: usize = 24;

pub struct Rendered {
    pub text: String,
    pub blocks: Value,
}

pub fn message(message: &Message, mentions: &[ChatId]) -> Result<Rendered, ChatError> {
    let lead: String = mentions.iter().map(|who| format!("<@{}> ", who.id)).collect();
    layout::fit(message, |rows| {
        let text = lead.clone() + rows.iter().map(text_row).collect::<Vec<_>>().join("\n").as_str();
        if text.len() > TEXT_LIMIT {
            return None;
        }
        // The later entries lose their buttons before any loses its words.
        let mut forms = (0..=WITH_BUTTONS).rev().map(|count| Value::from(blocks(rows, mentions, count)));
        let blocks = forms.find(|blocks| blocks.to_string().len() <= BLOCKS_LIMIT)?;
        Some(Rendered { text, blocks })
    })
}

fn numbered(number: Option<usize>, done: bool) -> String {
    let number = number.map(|number| format!("{number}. ")).unwrap_or_default();
    if done { number + "✓ " } else { number }
}

/// Slack has no list of who may be pinged. Without these three, text cannot mention or link.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn inert(span: &Span) -> String {
    match span {
        Span::Text(text) | Span::Code(text) => defuse::mentions(text),
        Span::Outside(text) => defuse::mentions_and_links(&text.line(OUTSIDE_LIMIT)),
        Span::Link(text) => defuse::mentions_and_links(text),
    }
}

fn text_row(row: &Row) -> String {
    let span = |span: &Span| match span {
        Span::Link(text) if let Some(address) = defuse::address(text) => {
            format!("<{}>", escape(&address).replace('|', "%7C"))
        }
        Span::Code(_) => format!("`{}`", escape(&inert(span))),
        _ => escape(&inert(span)),
    };
    let text = |line: &Line| line.0.iter().map(span).collect::<String>();
    match row {
        Row::Headline(line) => text(line),
        Row::Quote(words) => format!("&gt; {}", escape(&defuse::mentions_and_links(words))),
        Row::Entry { number, line, done, .. } => numbered(*number, *done) + text(line).as_str(),
        Row::Detail(line) => format!("   {}", text(line)),
        Row::Closing(line) => text(line),
    }
}

/// The first `count` entries that have buttons get them, after their details.
fn blocks(rows: &[Row], mentions: &[ChatId], count: usize) -> Vec<Value> {
    let (mut blocks, mut start, mut mentions) = (Vec::new(), 0, mentions);
    let with_buttons = rows.iter().enumerate().filter_map(|(at, row)| match row {
        Row::Entry { actions, .. } => Some((at, buttons(actions)?)),
        _ => None,
    });
    for (at, buttons) in with_buttons.take(count) {
        let end = at + 1 + rows[at + 1..].iter().take_while(|row| matches!(row, Row::Detail(_))).count();
        blocks.extend(rich_text(&rows[start..end], std::mem::take(&mut mentions)));
        blocks.push(buttons);
        start = end;
    }
    blocks.extend(rich_text(&rows[start..], mentions));
    blocks
}

fn buttons(actions: &[Action]) -> Option<Value> {
    let button = |action: &Action| {
        let tap = action.choice.tap()?;
        let text = json!({ "type": "plain_text", "text": tap.label });
        Some(json!({ "type": "button", "text": text, "action_id": tap.word, "value": action.id()? }))
    };
    let buttons: Vec<_> = actions.iter().filter_map(button).collect();
    (!buttons.is_empty()).then(|| json!({ "type": "actions", "elements": buttons }))
}

/// Slack refuses an element, a section or a block that is empty.
fn rich_text(rows: &[Row], mentions: &[ChatId]) -> Option<Value> {
    let is_quote = |row: &Row| matches!(row, Row::Quote(_));
    let mut lead: Vec<_> =
        mentions.iter().flat_map(|who| [json!({ "type": "user", "user_id": who.id }), plain(" ")]).collect();
    let section = |rows: &[Row]| {
        let mut parts = std::mem::take(&mut lead);
        parts.extend(rows.iter().map(elements).collect::<Vec<_>>().join(&plain("\n")));
        parts.retain(|part| part["text"] != "");
        let kind = if rows.iter().any(is_quote) { "rich_text_quote" } else { "rich_text_section" };
        (!parts.is_empty()).then(|| json!({ "type": kind, "elements": parts }))
    };
    let sections: Vec<_> = rows.chunk_by(|a, b| is_quote(a) == is_quote(b)).filter_map(section).collect();
    (!sections.is_empty()).then(|| json!({ "type": "rich_text", "elements": sections }))
}

fn plain(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn elements(row: &Row) -> Vec<Value> {
    let (lead, line, struck) = match row {
        Row::Quote(words) => return vec![plain(&defuse::mentions_and_links(words))],
        Row::Headline(line) => (String::new(), *line, false),
        Row::Entry { number, line, done, .. } => (numbered(*number, *done), *line, *done),
        Row::Detail(line) => ("    ".to_owned(), *line, false),
        Row::Closing(line) => (String::new(), line, false),
    };
    let element = |span: &Span| {
        let mut element = match span {
            Span::Link(text) if let Some(address) = defuse::address(text) => {
                json!({ "type": "link", "url": address })
            }
            _ => plain(&inert(span)),
        };
        for (style, applies) in [("code", matches!(span, Span::Code(_))), ("strike", struck)] {
            if applies {
                element["style"][style] = json!(true);
            }
        }
        element
    };
    [plain(&lead)].into_iter().chain(line.0.iter().map(element)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::chat::defuse::testing::{as_seen, hostile, is_live, seeded};
    use crate::domain::base::message::TITLE_LIMIT;
    use crate::domain::base::text::Untrusted;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_title_adds_a_mention_link_or_line(title in hostile()) {
            let title = Untrusted::new(format!("x{title}"));
            let Rendered { text, blocks } = message(&Message::saying(Line::default().outside(&title)), &[]).unwrap();
            prop_assert!(!text.contains(['<', '>', '\n']) && !is_live(&text));
            let shown = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
            prop_assert_eq!(as_seen(&shown), title.line(TITLE_LIMIT));
            prop_assert_eq!(&blocks[0]["elements"][0]["elements"], &json!([plain(&shown)]));
        }
    }
}
