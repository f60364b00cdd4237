//! A message as the content of a Matrix event: plain text, HTML and whom it mentions.

use html_escape::{encode_double_quoted_attribute, encode_text};
use matrix_sdk::ruma::OwnedUserId;
use serde_json::{Value, json};

use crate::chat::layout::{self, Row};
use crate::chat::{ChatError, defuse};
use crate::domain::base::ids::MessageId;
use crate::domain::base::message::{Message, OUTSIDE_LIMIT, Span};
use crate::domain::base::text::Untrusted;

/// The content key under which a message carries its notice's id.
pub const NOTICE_KEY: &str = "standcall.notice";

/// In bytes of JSON. An event may have 65,536, but an edit repeats the plain text and encryption
/// adds a third.
const LIMIT: usize = 24_000;

/// `m.mentions` is always there: without it, servers highlight anyone whose name is in the text.
/// And only `m.text` highlights, so everything else is an `m.notice`.
pub fn message(message: &Message, mentions: &[OwnedUserId]) -> Result<Value, ChatError> {
    let ids: String = mentions.iter().map(|user| format!("{user} ")).collect();
    let pills: String =
        mentions.iter().map(|user| anchor(&user.matrix_to_uri().to_string(), user.as_str()) + " ").collect();
    let (kind, mentioned) = if mentions.is_empty() {
        ("m.notice", json!({}))
    } else {
        ("m.text", json!({ "user_ids": mentions }))
    };
    layout::fit(message, |rows| {
        let content = json!({
            "msgtype": kind,
            "body": format!("{ids}{}", rows.iter().filter_map(plain_row).collect::<Vec<_>>().join("\n")),
            "format": "org.matrix.custom.html",
            "formatted_body": format!("{pills}{}", html_rows(rows)),
            "m.mentions": mentioned,
        });
        (content.to_string().len() <= LIMIT).then_some(content)
    })
}

pub fn replying(mut content: Value, to: Option<&MessageId>) -> Value {
    if let Some(to) = to {
        content["m.relates_to"] = json!({ "m.in_reply_to": { "event_id": to } });
    }
    content
}

/// Only the outer `m.mentions` notifies, so `people` keep their pills and highlights in silence.
pub fn edit(original: &MessageId, new: &Message, people: &[OwnedUserId]) -> Result<Value, ChatError> {
    let (fallback, new) = (message(new, &[])?, message(new, people)?);
    Ok(json!({
        "msgtype": "m.notice",
        "body": format!("* {}", fallback["body"].as_str().unwrap_or_default()),
        "m.mentions": {},
        "m.new_content": new,
        "m.relates_to": { "rel_type": "m.replace", "event_id": original },
    }))
}

/// Matrix has no controls, so a hint names the reaction for each. The bot does not add them itself: each would
/// count against its rate limit like a message, and hold up the next notice.
fn plain_row(row: &Row) -> Option<String> {
    if let Row::Quote(text) = row {
        return Some(format!("> {}", defuse::mentions_and_links(text)));
    }
    let line = row.line()?;
    let mut text = row.lead().to_owned() + line.0.iter().map(plain_span).collect::<String>().as_str();
    // This is what a phone previews and a Stand reads, so a title's address comes on a line of its own.
    let indent = if matches!(row, Row::Bullet(..)) { "   " } else { "" };
    for span in &line.0 {
        if let Span::Title { address, .. } = span
            && let Some(address) = defuse::address(address)
        {
            text += &*format!("\n{indent}{address}");
        }
    }
    Some(text)
}

fn plain_span(span: &Span) -> String {
    match span {
        Span::Text(text) | Span::Aside(text) => defuse::mentions(text),
        Span::Outside(text) => inert(text),
        Span::Named(name) => format!("`{}`", inert(name)),
        Span::Title { title, .. } => format!("“{}”", inert(title)),
        Span::Labelled { label, address } => format!("{label}: {}", plain_address(address)),
        Span::Link(address) => plain_address(address),
        Span::Code(text) => format!("`{}`", defuse::mentions(text)),
    }
}

fn inert(text: &Untrusted) -> String {
    defuse::mentions_and_links(&text.line(OUTSIDE_LIMIT))
}

fn plain_address(text: &str) -> String {
    defuse::address(text).unwrap_or_else(|| defuse::mentions_and_links(text))
}

/// The kinds of row that stand together in one element.
#[derive(PartialEq)]
enum Block {
    Lines,
    Quote,
    List,
}

fn block_of(row: &Row) -> Block {
    match row {
        Row::Quote(_) => Block::Quote,
        Row::Bullet(..) | Row::Indented(_) => Block::List,
        _ => Block::Lines,
    }
}

fn html_rows(rows: &[Row]) -> String {
    let rows: Vec<_> = rows.iter().filter(|row| !matches!(row, Row::Controls(_))).collect();
    let lines = |rows: &[&Row]| rows.iter().filter_map(|row| html_row(row)).collect::<Vec<_>>().join("<br>");
    let block = |rows: &[&Row]| match block_of(rows[0]) {
        Block::Lines => lines(rows),
        Block::Quote => format!("<blockquote>{}</blockquote>", lines(rows)),
        Block::List => {
            let entries = rows.chunk_by(|_, next| matches!(next, Row::Indented(_)));
            format!(
                "<ul>{}</ul>",
                entries.map(|entry| format!("<li>{}</li>", lines(entry))).collect::<String>()
            )
        }
    };
    rows.chunk_by(|one, next| block_of(one) == block_of(next)).map(block).collect()
}

fn html_row(row: &Row) -> Option<String> {
    let html = |spans: &[Span]| spans.iter().map(html_span).collect::<String>();
    Some(match row {
        Row::Quote(text) => encode_text(&defuse::mentions_and_links(text)).into_owned(),
        Row::Strong(line) => {
            let (strong, aside) = line.split_at_aside();
            format!("<strong>{}</strong>{}", html(strong), html(aside))
        }
        Row::Bullet(line, None) | Row::Indented(line) => html(&line.0),
        _ if row.is_struck() => format!("{}<del>{}</del>", row.lead(), html(&row.line()?.0)),
        _ => format!("{}{}", row.lead(), html(&row.line()?.0)),
    })
}

fn html_span(span: &Span) -> String {
    match span {
        Span::Title { title, address } if let Some(address) = defuse::address(address) => {
            anchor(&address, &inert(title))
        }
        Span::Labelled { label, address } if let Some(address) = defuse::address(address) => {
            anchor(&address, label)
        }
        Span::Link(text) if let Some(address) = defuse::address(text) => anchor(&address, &address),
        Span::Code(text) => format!("<code>{}</code>", encode_text(&defuse::mentions(text))),
        Span::Named(name) => format!("<code>{}</code>", encode_text(&inert(name))),
        _ => encode_text(&plain_span(span)).into_owned(),
    }
}

fn anchor(address: &str, label: &str) -> String {
    format!("<a href=\"{}\">{}</a>", encode_double_quoted_attribute(address), encode_text(label))
}

#[cfg(test)]
mod tests {
    use html_escape::decode_html_entities;
    use matrix_sdk::ruma::owned_user_id;
    use proptest::prelude::*;

    use super::*;
    use crate::chat::defuse::testing::{as_seen, hostile, is_live, seeded};
    use crate::domain::base::message::{Entry, Line, TITLE_LIMIT};

    fn texts(content: &Value) -> (&str, &str) {
        (content["body"].as_str().unwrap(), content["formatted_body"].as_str().unwrap())
    }

    /// What a reader sees of plain text, or `None` if it pings, links or breaks the line.
    fn read(text: &str) -> Option<String> {
        (!is_live(text) && !text.contains(['\n', '\r', '\u{85}', '\u{2028}'])).then(|| as_seen(text))
    }

    fn read_html(html: &str) -> Option<String> {
        read(&decode_html_entities(html)).filter(|_| !html.contains('<'))
    }

    #[test]
    fn an_ask_leads_with_its_mention_in_all_three_forms() {
        let title = Untrusted::new("Fix Vec<T> in foo_bar.rs");
        let line = Line::of("A review: ").title(&title, "https://x.example/7");
        let ask = Message::about(Entry::new(line, [Line::of("say ").code("keep")]));
        let content = message(&ask, &[owned_user_id!("@s:hs")]).unwrap();
        let (body, html) = texts(&content);
        assert_eq!(
            as_seen(body),
            "@s:hs A review: “Fix Vec<T> in foo_bar.rs”\nhttps://x.example/7\nsay `keep`"
        );
        assert_eq!(
            as_seen(html),
            "<a href=\"https://matrix.to/#/@s:hs\">@s:hs</a> <strong>A review: <a href=\"https://x.example/7\">\
             Fix Vec&lt;T&gt; in foo_bar.rs</a></strong><br>say <code>keep</code>"
        );
        assert_eq!(content["m.mentions"], json!({ "user_ids": ["@s:hs"] }));
        assert_eq!(content["msgtype"], "m.text");
    }

    #[test]
    fn the_longest_edit_still_fits_an_event_when_encrypted() {
        let entry = Entry { line: Line::of("\"🦀\"".repeat(20)), ..Entry::default() };
        let long = Message { entries: vec![entry; 1000], ..Message::default() };
        let size = edit(&"$e".into(), &long, &[]).unwrap().to_string().len();
        assert!((LIMIT..60_000 * 3 / 4).contains(&size), "{size}");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_title_adds_a_mention_link_or_line(title in hostile()) {
            let title = Untrusted::new(title);
            let content = message(&Message::saying(Line::default().outside(&title)), &[]).unwrap();
            let (body, html) = texts(&content);
            prop_assert_eq!(read(body), Some(title.line(TITLE_LIMIT)));
            prop_assert_eq!(read_html(html), Some(title.line(TITLE_LIMIT)));
            prop_assert_eq!(&content["m.mentions"], &json!({}));
        }

        #[test]
        fn no_title_leaves_the_label_of_its_link(title in hostile()) {
            let title = Untrusted::new(format!("x{title}"));
            let content = message(&Message::saying(Line::default().title(&title, "https://x.example/7")), &[]).unwrap();
            let (body, html) = texts(&content);
            let quoted = body.strip_prefix('“').and_then(|rest| rest.strip_suffix("”\nhttps://x.example/7"));
            prop_assert_eq!(quoted.and_then(read), Some(title.line(TITLE_LIMIT)));
            let label = html.strip_prefix("<a href=\"https://x.example/7\">").and_then(|rest| rest.strip_suffix("</a>"));
            prop_assert_eq!(label.and_then(read_html), Some(title.line(TITLE_LIMIT)));
        }

        #[test]
        fn every_line_of_a_quote_stays_quoted_text(words in hostile()) {
            let words = Untrusted::new(format!("x{words}"));
            let content = message(&Message { quote: Some(words.clone()), ..Message::default() }, &[]).unwrap();
            let (body, html) = texts(&content);
            let lines = Some(words.lines().collect::<Vec<_>>());
            let quoted = body.split('\n').map(|line| read(line.strip_prefix("> ")?));
            prop_assert_eq!(&quoted.collect::<Option<Vec<_>>>(), &lines);
            let inner = html.strip_prefix("<blockquote>").and_then(|html| html.strip_suffix("</blockquote>"));
            prop_assert_eq!(&inner.and_then(|html| html.split("<br>").map(read_html).collect()), &lines);
        }
    }
}
