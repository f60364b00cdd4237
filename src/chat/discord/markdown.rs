//! A message as Discord's Markdown.

use crate::chat::layout::{self, Row};
use crate::chat::{ChatError, defuse};
use crate::domain::base::ids::NoticeId;
use crate::domain::base::message::{Line, Message, OUTSIDE_LIMIT, Span};
use crate::domain::base::provider::ChatId;

/// In code points.
const LIMIT: usize = 2000;

/// The last line of a notice, in small print. History does not return nonces, so this finds it.
pub fn marker(id: &NoticeId) -> String {
    format!("\n-# ref {id}")
}

pub fn render(message: &Message, mentions: &[ChatId], id: Option<&NoticeId>) -> Result<String, ChatError> {
    let lead: String = mentions.iter().map(|who| format!("<@{}> ", who.id)).collect();
    let marker = id.map(marker).unwrap_or_default();
    layout::fit(message, |rows| {
        let text = format!("{lead}{}{marker}", rows.iter().map(row).collect::<Vec<_>>().join("\n"));
        (text.chars().count() <= LIMIT).then_some(text)
    })
}

fn row(row: &Row) -> String {
    match row {
        Row::Headline(text) => line(text),
        Row::Quote(text) => format!("> {}", no_block(escape(&defuse::mentions_and_links(text)))),
        Row::Entry { number, line: text, done, .. } => {
            let number = number.map(|number| format!("{number}. ")).unwrap_or_default();
            if *done { format!("{number}✓ ~~{}~~", line(text)) } else { number + line(text).as_str() }
        }
        Row::Detail(text) => format!("   {}", line(text)),
        Row::Closing(text) => line(text),
    }
}

fn line(line: &Line) -> String {
    no_block(line.0.iter().map(span).collect())
}

fn span(span: &Span) -> String {
    match span {
        Span::Text(text) => escape(&defuse::mentions(text)),
        Span::Outside(text) => escape(&defuse::mentions_and_links(&text.line(OUTSIDE_LIMIT))),
        Span::Link(text) => match defuse::address(text) {
            Some(address) => format!("<{address}>"),
            None => escape(&defuse::mentions_and_links(text)),
        },
        Span::Code(text) => format!("`{}`", defuse::mentions(text).replace('`', "'")),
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
    use crate::domain::base::message::Entry;
    use crate::domain::base::message::TITLE_LIMIT;
    use crate::domain::base::provider::Provider;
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

    #[test]
    fn a_notice_reads_well() {
        let title = Untrusted::new("Fix Vec<T> in foo_bar.rs");
        let line = Line::of("acme/api#7 ").outside(&title).text(" ").link("https://x.example/pull/7");
        let open = Entry { line, details: vec![Line::of("+40 −12")], ..Entry::default() };
        let done = Entry { line: Line::of("acme/api#8"), done: true, ..Entry::default() };
        let message = Message { entries: vec![open, done], ..Message::saying(Line::of("2 reviews")) };
        let stand = ChatId::new(Provider::Discord, "42").unwrap();
        assert_eq!(
            as_seen(&render(&message, &[stand], Some(&"n1".into())).unwrap()),
            "<@42> 2 reviews\n\
             1. acme/api#7 Fix Vec\\<T> in foo\\_bar.rs <https://x.example/pull/7>\n   \\+40 −12\n\
             2. ✓ ~~acme/api#8~~\n\
             -# ref n1"
        );
    }

    #[test]
    fn the_limit_counts_code_points() {
        let quoting =
            |count| Message { quote: Some(Untrusted::new("🦀".repeat(count))), ..Message::default() };
        assert_eq!(render(&quoting(1997), &[], None).unwrap().chars().count(), LIMIT);
        assert_eq!(render(&quoting(1998), &[], None), Err(ChatError::TooLong));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_title_adds_a_mention_link_or_line(title in hostile()) {
            let title = Untrusted::new(title);
            let text = render(&Message::saying(Line::default().outside(&title)), &[], None).unwrap();
            prop_assert_eq!(read(&text), Some(title.line(TITLE_LIMIT)));
        }

        #[test]
        fn every_line_of_a_quote_stays_quoted_text(words in hostile()) {
            let words = Untrusted::new(words);
            let text = render(&Message { quote: Some(words.clone()), ..Message::default() }, &[], None).unwrap();
            let seen: Option<Vec<_>> = text.split('\n').skip(1).map(|line| read(line.strip_prefix("> ")?)).collect();
            prop_assert_eq!(seen, Some(words.lines().collect()));
        }
    }
}
