//! A message as the content of a Matrix event: plain text, HTML and whom it mentions.

use std::borrow::Cow;

use html_escape::{encode_double_quoted_attribute, encode_text};
use matrix_sdk::ruma::OwnedUserId;
use serde_json::{Value, json};

use crate::chat::layout::{self, Row};
use crate::chat::{ChatError, defuse};
use crate::domain::base::choice::TAPS;
use crate::domain::base::ids::MessageId;
use crate::domain::base::message::{Line, Message, OUTSIDE_LIMIT, Span};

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
    layout::fit(&with_reactions(message), |rows| {
        let content = json!({
            "msgtype": kind,
            "body": format!("{ids}{}", rows.iter().map(plain_row).collect::<Vec<_>>().join("\n")),
            "format": "org.matrix.custom.html",
            "formatted_body": format!("{pills}{}", html_rows(rows)),
            "m.mentions": mentioned,
        });
        (content.to_string().len() <= LIMIT).then_some(content)
    })
}

/// Matrix has no buttons, so the footer names the reaction for each. The bot does not add them itself:
/// each would count against its rate limit like a message, and hold up the next notice.
fn with_reactions(message: &Message) -> Cow<'_, Message> {
    let actions = || message.entries.iter().flat_map(|entry| &entry.actions);
    let offered = TAPS.iter().filter(|tap| actions().any(|action| action.choice == tap.choice));
    let legend: Vec<_> = offered.map(|tap| format!("{} {}", tap.emoji, in_a_sentence(tap.label))).collect();
    if legend.is_empty() {
        return Cow::Borrowed(message);
    }
    let lead = message.footer.clone().map_or(Line::of("React: "), |footer| footer.text(" Or react: "));
    Cow::Owned(Message { footer: Some(lead.text(legend.join(", ") + ".")), ..message.clone() })
}

fn in_a_sentence(label: &str) -> String {
    if label.starts_with("I'") { label.to_owned() } else { label.to_lowercase() }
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

fn numbered(number: Option<usize>, done: bool) -> String {
    let number = number.map(|number| format!("{number}. ")).unwrap_or_default();
    if done { number + "✓ " } else { number }
}

fn plain_row(row: &Row) -> String {
    let plain = |line: &Line| line.0.iter().map(plain_span).collect::<String>();
    match row {
        Row::Headline(line) => plain(line),
        Row::Quote(text) => format!("> {}", defuse::mentions_and_links(text)),
        Row::Entry { number, line, done, .. } => numbered(*number, *done) + plain(line).as_str(),
        Row::Detail(line) => format!("   {}", plain(line)),
        Row::Closing(line) => plain(line),
    }
}

fn plain_span(span: &Span) -> String {
    match span {
        Span::Text(text) => defuse::mentions(text),
        Span::Outside(text) => defuse::mentions_and_links(&text.line(OUTSIDE_LIMIT)),
        Span::Link(text) => defuse::address(text).unwrap_or_else(|| defuse::mentions_and_links(text)),
        Span::Code(text) => format!("`{}`", defuse::mentions(text)),
    }
}

fn html_rows(rows: &[Row]) -> String {
    let is_quote = |row: &Row| matches!(row, Row::Quote(_));
    let block = |rows: &[Row]| {
        let lines = rows.iter().map(html_row).collect::<Vec<_>>().join("<br>");
        if rows.iter().any(is_quote) { format!("<blockquote>{lines}</blockquote>") } else { lines }
    };
    rows.chunk_by(|a, b| is_quote(a) == is_quote(b)).map(block).collect()
}

fn html_row(row: &Row) -> String {
    let html = |line: &Line| line.0.iter().map(html_span).collect::<String>();
    match row {
        Row::Headline(line) => html(line),
        Row::Quote(text) => encode_text(&defuse::mentions_and_links(text)).into_owned(),
        Row::Entry { number, line, done: true, .. } => {
            format!("{}<del>{}</del>", numbered(*number, true), html(line))
        }
        Row::Entry { number, line, done: false, .. } => numbered(*number, false) + html(line).as_str(),
        // nheko drops any other space at the start of a line.
        Row::Detail(line) => format!("&nbsp;&nbsp;&nbsp;{}", html(line)),
        Row::Closing(line) => html(line),
    }
}

fn html_span(span: &Span) -> String {
    match span {
        Span::Link(text) if let Some(address) = defuse::address(text) => anchor(&address, &address),
        Span::Code(text) => format!("<code>{}</code>", encode_text(&defuse::mentions(text))),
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
    use crate::domain::base::message::Entry;
    use crate::domain::base::message::TITLE_LIMIT;
    use crate::domain::base::text::Untrusted;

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
        let line = Line::default().outside(&title).text(" ").link("https://x.example/7");
        let entry = Entry { line, details: vec![Line::of("say ").code("keep")], ..Entry::default() };
        let ask = Message { entries: vec![entry], ..Message::saying(Line::of("A review")) };
        let content = message(&ask, &[owned_user_id!("@s:hs")]).unwrap();
        let (body, html) = texts(&content);
        assert_eq!(
            as_seen(body),
            "@s:hs A review\nFix Vec<T> in foo_bar.rs https://x.example/7\n   say `keep`"
        );
        assert_eq!(
            as_seen(html),
            "<a href=\"https://matrix.to/#/@s:hs\">@s:hs</a> A review<br>Fix Vec&lt;T&gt; in foo_bar.rs \
             <a href=\"https://x.example/7\">https://x.example/7</a><br>&nbsp;&nbsp;&nbsp;say <code>keep</code>"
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
        fn every_line_of_a_quote_stays_quoted_text(words in hostile()) {
            let words = Untrusted::new(format!("x{words}"));
            let content = message(&Message { quote: Some(words.clone()), ..Message::default() }, &[]).unwrap();
            let (body, html) = texts(&content);
            let lines = Some(words.lines().collect::<Vec<_>>());
            let quoted = body.split('\n').skip(1).map(|line| read(line.strip_prefix("> ")?));
            prop_assert_eq!(&quoted.collect::<Option<Vec<_>>>(), &lines);
            let inner = html.strip_prefix("<blockquote>").and_then(|html| html.strip_suffix("</blockquote>"));
            prop_assert_eq!(&inner.and_then(|html| html.split("<br>").map(read_html).collect()), &lines);
        }
    }
}
