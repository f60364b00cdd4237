//! A message as Slack's blocks, and as the text beside them.
//!
//! People see the blocks, whose rich text cannot be formatted or linked by what is in it. Agents and
//! notifications read only the text, so that holds the whole message too.

use serde_json::{Value, json};

use super::controls;
use crate::chat::layout::{self, Row};
use crate::chat::{ChatError, defuse};
use crate::domain::base::message::{Line, Message, OUTSIDE_LIMIT, Span};
use crate::domain::base::provider::ChatId;

/// The most that an edit may have, in bytes.
const TEXT_LIMIT: usize = 4000;
/// Of all blocks as JSON. Slack documents no total, and has refused messages from about 11,000 characters.
const BLOCKS_LIMIT: usize = 10_500;
/// The most entries that get controls. Each takes two blocks, of which a message may have fifty.
const WITH_CONTROLS: usize = 24;
/// The same two for the Home tab, which may have a hundred blocks and 250 kB.
const HOME_LIMIT: usize = 100_000;
const WITH_CONTROLS_IN_HOME: usize = 49;

pub struct Rendered {
    pub text: String,
    pub blocks: Value,
    /// For when Slack refuses the blocks. It says what to type in place of their controls.
    pub text_alone: String,
}

pub fn message(message: &Message, mentions: &[ChatId]) -> Result<Rendered, ChatError> {
    let lead: String = mentions.iter().map(|who| format!("<@{}> ", who.id)).collect();
    let text_of = |rows: &[Row]| {
        lead.clone() + rows.iter().filter_map(text_row).collect::<Vec<_>>().join("\n").as_str()
    };
    layout::fit(message, |rows| {
        let text_alone = text_of(rows);
        if text_alone.len() > TEXT_LIMIT {
            return None;
        }
        // The later entries lose their controls before any loses its words.
        (0..=layout::controls(rows).len().min(WITH_CONTROLS)).rev().find_map(|count| {
            let rows = without_a_needless_hint(rows, count);
            let blocks = Value::from(blocks(rows, mentions, count));
            let fits = blocks.to_string().len() <= BLOCKS_LIMIT;
            fits.then(|| Rendered { text: text_of(rows), blocks, text_alone: text_alone.clone() })
        })
    })
}

pub fn home(message: &Message) -> Result<Value, ChatError> {
    layout::fit(message, |rows| {
        let rows = without_a_needless_hint(rows, WITH_CONTROLS_IN_HOME);
        let blocks = Value::from(blocks(rows, &[], WITH_CONTROLS_IN_HOME));
        (blocks.to_string().len() <= HOME_LIMIT).then_some(blocks)
    })
}

fn without_a_needless_hint<'r, 'm>(rows: &'r [Row<'m>], with_controls: usize) -> &'r [Row<'m>] {
    match rows {
        [rest @ .., Row::Hint(_)] if layout::controls(rows).len() <= with_controls => rest,
        all => all,
    }
}

/// Slack has no list of who may be pinged. Without these three, text cannot mention or link.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// What a span shows, and where it leads if it is a link.
fn parts(span: &Span) -> (String, Option<String>) {
    match span {
        Span::Text(text) | Span::Aside(text) | Span::Code(text) => (defuse::mentions(text), None),
        Span::Outside(text) | Span::Named(text) => {
            (defuse::mentions_and_links(&text.line(OUTSIDE_LIMIT)), None)
        }
        Span::Title { title, address } => {
            (defuse::mentions_and_links(&title.line(OUTSIDE_LIMIT)), defuse::address(address))
        }
        Span::Labelled { label, address } => ((*label).to_owned(), defuse::address(address)),
        Span::Link(text) => (defuse::mentions_and_links(text), defuse::address(text)),
    }
}

fn text_span(span: &Span) -> String {
    let (shown, address) = parts(span);
    match (span, address.map(|address| escape(&address).replace('|', "%7C"))) {
        (Span::Link(_), Some(address)) => format!("<{address}>"),
        (_, Some(address)) => format!("<{address}|{}>", escape(&shown)),
        (Span::Code(_) | Span::Named(_), None) => format!("`{}`", escape(&shown)),
        (_, None) => escape(&shown),
    }
}

fn text_row(row: &Row) -> Option<String> {
    if let Row::Quote(words) = row {
        return Some(format!("&gt; {}", escape(&defuse::mentions_and_links(words))));
    }
    Some(row.lead().to_owned() + row.line()?.0.iter().map(text_span).collect::<String>().as_str())
}

/// The first `count` entries that have controls get them, after their details.
fn blocks(rows: &[Row], mentions: &[ChatId], count: usize) -> Vec<Value> {
    let (mut blocks, mut start, mut mentions) = (Vec::new(), 0, mentions);
    let with_controls = rows.iter().enumerate().filter_map(|(at, row)| match row {
        Row::Controls(controls) => Some((at, controls::block(controls)?)),
        _ => None,
    });
    for (at, controls) in with_controls.take(count) {
        blocks.extend(rich_text(&rows[start..at], std::mem::take(&mut mentions)));
        blocks.push(controls);
        start = at + 1;
    }
    blocks.extend(rich_text(&rows[start..], mentions));
    blocks
}

/// Slack refuses an element, a section or a block that is empty.
fn rich_text(rows: &[Row], mentions: &[ChatId]) -> Option<Value> {
    let is_quote = |row: &Row| matches!(row, Row::Quote(_));
    let mut lead: Vec<_> =
        mentions.iter().flat_map(|who| [json!({ "type": "user", "user_id": who.id }), plain(" ")]).collect();
    let section = |rows: &[Row]| {
        let mut parts = std::mem::take(&mut lead);
        parts.extend(rows.iter().filter_map(elements).collect::<Vec<_>>().join(&plain("\n")));
        parts.retain(|part| part["text"] != "");
        let kind = if rows.iter().any(is_quote) { "rich_text_quote" } else { "rich_text_section" };
        (!parts.is_empty()).then(|| json!({ "type": kind, "elements": merged(parts) }))
    };
    let sections: Vec<_> = rows.chunk_by(|a, b| is_quote(a) == is_quote(b)).filter_map(section).collect();
    (!sections.is_empty()).then(|| json!({ "type": "rich_text", "elements": sections }))
}

/// Text in one style as one element, which leaves room for more entries.
fn merged(elements: Vec<Value>) -> Vec<Value> {
    let is_text = |element: &Value| element["type"] == "text";
    let runs = elements.chunk_by(|one, next| is_text(one) && is_text(next) && one["style"] == next["style"]);
    let as_one = |run: &[Value]| {
        let mut first = run[0].clone();
        if run.len() > 1 {
            first["text"] =
                run.iter().filter_map(|element| element["text"].as_str()).collect::<String>().into();
        }
        first
    };
    runs.map(as_one).collect()
}

fn plain(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn elements(row: &Row) -> Option<Vec<Value>> {
    if let Row::Quote(words) = row {
        return Some(vec![plain(&defuse::mentions_and_links(words))]);
    }
    let line: &Line = row.line()?;
    let bold_spans = if matches!(row, Row::Strong(_)) { line.split_at_aside().0.len() } else { 0 };
    let mut elements = vec![plain(row.lead())];
    for (place, span) in line.0.iter().enumerate() {
        let mut element = match (span, parts(span)) {
            (Span::Link(_), (_, Some(address))) => json!({ "type": "link", "url": address }),
            (_, (shown, Some(address))) => json!({ "type": "link", "url": address, "text": shown }),
            (_, (shown, None)) => plain(&shown),
        };
        let is_code = matches!(span, Span::Code(_) | Span::Named(_));
        for (style, applies) in [("code", is_code), ("bold", place < bold_spans), ("strike", row.is_struck())]
        {
            if applies {
                element["style"][style] = json!(true);
            }
        }
        elements.push(element);
    }
    Some(elements)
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
            let Rendered { text, blocks, .. } = message(&Message::saying(Line::default().outside(&title)), &[]).unwrap();
            prop_assert!(!text.contains(['<', '>', '\n']) && !is_live(&text));
            let shown = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
            prop_assert_eq!(as_seen(&shown), title.line(TITLE_LIMIT));
            prop_assert_eq!(&blocks[0]["elements"][0]["elements"], &json!([plain(&shown)]));
        }

        #[test]
        fn no_title_leaves_the_label_of_its_link(title in hostile()) {
            let title = Untrusted::new(format!("x{title}"));
            let line = Line::default().title(&title, "https://x.example/7");
            let Rendered { text, blocks, .. } = message(&Message::saying(line), &[]).unwrap();
            let label = text.strip_prefix("<https://x.example/7|").and_then(|rest| rest.strip_suffix('>')).unwrap();
            prop_assert!(!label.contains(['<', '>', '\n']) && !is_live(label));
            let shown = label.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
            prop_assert_eq!(as_seen(&shown), title.line(TITLE_LIMIT));
            let link = json!([{ "type": "link", "url": "https://x.example/7", "text": shown }]);
            prop_assert_eq!(&blocks[0]["elements"][0]["elements"], &link);
        }
    }
}
