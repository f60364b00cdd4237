//! A message as Discord's Markdown.

use serde_json::Value;

use super::controls::{self, Components};
use crate::chat::layout::{self, Row};
use crate::chat::{ChatError, defuse};
use crate::domain::base::ids::NoticeId;
use crate::domain::base::message::{Message, OUTSIDE_LIMIT, Span};
use crate::domain::base::provider::ChatId;

/// In code points.
const LIMIT: usize = 2000;

pub struct Rendered {
    pub content: String,
    pub components: Vec<Value>,
}

/// The last line of a notice, in small print. History does not return nonces, so this finds it.
pub fn marker(id: &NoticeId) -> String {
    format!("\n-# ref {id}")
}

pub fn render(message: &Message, mentions: &[ChatId], id: Option<&NoticeId>) -> Result<Rendered, ChatError> {
    let lead: String = mentions.iter().map(|who| format!("<@{}> ", who.id)).collect();
    let marker = id.map(marker).unwrap_or_default();
    layout::fit(message, |rows| {
        let Components { rows: components, is_complete } = controls::of(&layout::controls(rows));
        let shown = rows.iter().filter(|row| !(is_complete && matches!(row, Row::Hint(_))));
        let content = format!("{lead}{}{marker}", shown.filter_map(row).collect::<Vec<_>>().join("\n"));
        (content.chars().count() <= LIMIT).then_some(Rendered { content, components })
    })
}

fn row(row: &Row) -> Option<String> {
    if let Row::Quote(text) = row {
        return Some(format!("> {}", no_block(escape(&defuse::mentions_and_links(text)))));
    }
    let line = row.line()?;
    let words = match row {
        Row::Strong(_) => {
            let (strong, aside) = line.split_at_aside();
            format!("**{}**{}", spans(strong).trim(), spans(aside))
        }
        _ if row.is_struck() => format!("~~{}~~", spans(&line.0)),
        _ => no_block(spans(&line.0)),
    };
    Some(row.lead().to_owned() + words.as_str())
}

fn spans(spans: &[Span]) -> String {
    spans.iter().map(span).collect()
}

fn span(span: &Span) -> String {
    match span {
        Span::Text(text) | Span::Aside(text) => escape(&defuse::mentions(text)),
        Span::Outside(text) => escape(&defuse::mentions_and_links(&text.line(OUTSIDE_LIMIT))),
        Span::Named(name) => code(&defuse::mentions_and_links(&name.line(OUTSIDE_LIMIT))),
        Span::Title { title, address } => {
            link(&defuse::mentions_and_links(&title.line(OUTSIDE_LIMIT)), address)
        }
        Span::Labelled { label, address } => link(label, address),
        Span::Link(text) => match defuse::address(text) {
            Some(address) => format!("<{address}>"),
            None => escape(&defuse::mentions_and_links(text)),
        },
        Span::Code(text) => code(&defuse::mentions(text)),
    }
}

fn code(text: &str) -> String {
    format!("`{}`", text.replace('`', "'"))
}

/// Nothing can be escaped inside a label. So one with any other character is shown as text, with the link beside it.
fn link(label: &str, address: &str) -> String {
    let Some(address) = defuse::address(address) else { return escape(label) };
    let address = address.replace('(', "%28").replace(')', "%29");
    let is_harmless = |c: char| c.is_alphanumeric() || " .,:;!?'’\"/+=%&#()-–—…\u{200b}".contains(c);
    if label.chars().all(is_harmless) {
        format!("[{label}](<{address}>)")
    } else {
        format!("{} ([open](<{address}>))", escape(label))
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        escaped.extend(r"\*_~`|[]<".contains(c).then_some('\\'));
        escaped.push(c);
    }
    escaped
}

/// Keeps the start of a line from opening a heading, quote or list.
fn no_block(mut line: String) -> String {
    let start = line.trim_start();
    let after_digits = start.trim_start_matches(|c: char| c.is_ascii_digit());
    if start.starts_with(['#', '-', '>', '+']) {
        line.insert(line.len() - start.len(), '\\');
    } else if after_digits.len() < start.len() && after_digits.starts_with(". ") {
        line.insert(line.len() - after_digits.len(), '\\');
    }
    line
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use regex::Regex;

    use super::*;
    use crate::chat::defuse::testing::{as_seen, hostile, is_live, seeded};
    use crate::domain::base::message::{Line, TITLE_LIMIT};
    use crate::domain::base::text::Untrusted;

    /// What a reader sees of `line`, or `None` if any of it is markup.
    fn read(line: &str) -> Option<String> {
        static BLOCK: std::sync::LazyLock<Regex> =
            std::sync::LazyLock::new(|| Regex::new(r"^\s*([#>+-]|[0-9]+\. )").unwrap());
        let mut seen = String::new();
        let mut chars = line.chars();
        while let Some(c) = chars.next() {
            match c {
                '\\' => seen.push(chars.next().filter(char::is_ascii_punctuation)?),
                '*' | '_' | '~' | '`' | '|' | '[' | ']' | '<' | '\n' | '\r' => return None,
                _ => seen.push(c),
            }
        }
        (!BLOCK.is_match(line) && !is_live(&seen)).then(|| as_seen(&seen))
    }

    fn content(message: &Message) -> Result<String, ChatError> {
        Ok(render(message, &[], None)?.content)
    }

    #[test]
    fn the_limit_counts_code_points() {
        let quoting =
            |count| Message { quote: Some(Untrusted::new("🦀".repeat(count))), ..Message::default() };
        assert_eq!(content(&quoting(1998)).unwrap().chars().count(), LIMIT);
        assert_eq!(content(&quoting(1999)), Err(ChatError::TooLong));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_title_adds_a_mention_link_or_line(title in hostile()) {
            let title = Untrusted::new(title);
            let text = content(&Message::saying(Line::default().outside(&title))).unwrap();
            prop_assert_eq!(read(&text), Some(title.line(TITLE_LIMIT)));
        }

        #[test]
        fn no_title_leaves_the_label_of_its_link(title in hostile()) {
            let title = Untrusted::new(format!("x{title}"));
            let text = content(&Message::saying(Line::default().title(&title, "https://x.example/7"))).unwrap();
            let seen = match text.strip_suffix(" ([open](<https://x.example/7>))") {
                Some(beside) => read(beside),
                None => {
                    let label = text.strip_prefix('[').and_then(|rest| rest.strip_suffix("](<https://x.example/7>)"));
                    label.filter(|label| !label.contains('\\')).and_then(read)
                }
            };
            prop_assert_eq!(seen, Some(title.line(TITLE_LIMIT)));
        }

        #[test]
        fn every_line_of_a_quote_stays_quoted_text(words in hostile()) {
            let words = Untrusted::new(words);
            let text = content(&Message { quote: Some(words.clone()), ..Message::saying(Line::of("hi")) }).unwrap();
            let seen: Option<Vec<_>> = text.split('\n').skip(1).map(|line| read(line.strip_prefix("> ")?)).collect();
            prop_assert_eq!(seen, Some(words.lines().collect()));
        }
    }
}
