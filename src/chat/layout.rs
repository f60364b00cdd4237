//! Which lines of a message are shown, so that it fits a provider's limit.

use super::ChatError;
use crate::domain::base::choice::Action;
use crate::domain::base::message::{Line, Message};

/// One line of a message, not yet escaped.
pub enum Row<'a> {
    Headline(&'a Line),
    /// One line of a caller's words.
    Quote(String),
    Entry {
        number: Option<usize>,
        line: &'a Line,
        done: bool,
        actions: &'a [Action],
    },
    Detail(&'a Line),
    /// The footer, or the count of what was left out.
    Closing(Line),
}

/// The fullest form of `message` that `render` accepts. It answers `None` for one that is too long.
pub fn fit<T>(message: &Message, render: impl Fn(&[Row]) -> Option<T>) -> Result<T, ChatError> {
    let all = message.entries.len();
    let attempt = |shown, detailed| render(&rows(message, shown, detailed));
    attempt(all, true)
        .or_else(|| attempt(all, false))
        .or_else(|| {
            let counts: Vec<usize> = (0..all).collect();
            let too_many = counts.partition_point(|shown| attempt(*shown, false).is_some());
            attempt(too_many.checked_sub(1)?, false)
        })
        .ok_or(ChatError::TooLong)
}

fn rows(message: &Message, shown: usize, detailed: bool) -> Vec<Row<'_>> {
    let mut rows = vec![Row::Headline(&message.headline)];
    rows.extend(message.quote.iter().flat_map(|quote| quote.lines()).map(Row::Quote));
    for (entry, number) in message.entries.iter().take(shown).zip(1..) {
        let number = (message.entries.len() > 1).then_some(number);
        rows.push(Row::Entry { number, line: &entry.line, done: entry.done, actions: &entry.actions });
        rows.extend(entry.details.iter().filter(|_| detailed).map(Row::Detail));
    }
    let left_out = message.entries.len() - shown;
    if left_out > 0 {
        let count = Line::of(format!("… and {left_out} more"));
        rows.push(Row::Closing(match &message.more {
            Some(address) => count.text(": ").link(address),
            None => count,
        }));
    }
    rows.extend(message.footer.iter().filter(|_| detailed).cloned().map(Row::Closing));
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::base::message::Entry;
    use crate::domain::base::text::Untrusted;

    fn within(limit: usize, message: &Message) -> Result<String, ChatError> {
        let show = |row: &Row| match row {
            Row::Headline(line) | Row::Detail(line) | Row::Entry { line, .. } => line.plain(),
            Row::Closing(line) => line.plain(),
            Row::Quote(text) => text.clone(),
        };
        fit(message, |rows| {
            (rows.len() <= limit).then(|| rows.iter().map(show).collect::<Vec<_>>().join("|"))
        })
    }

    #[test]
    fn details_go_first_and_then_entries_from_the_end() {
        let entry = |name| Entry { line: Line::of(name), details: vec![Line::of("why")], ..Entry::default() };
        let message = Message {
            entries: ["a", "b", "c"].map(entry).into(),
            more: Some("https://x.example/".into()),
            footer: Some(Line::of("hint")),
            ..Message::saying(Line::of("hi"))
        };
        assert_eq!(within(8, &message).unwrap(), "hi|a|why|b|why|c|why|hint");
        assert_eq!(within(7, &message).unwrap(), "hi|a|b|c");
        assert_eq!(within(3, &message).unwrap(), "hi|a|… and 2 more: https://x.example/");
    }

    #[test]
    fn a_quote_is_never_cut() {
        let message = Message { quote: Some(Untrusted::new("a\nb")), ..Message::saying(Line::of("hi")) };
        assert_eq!(within(3, &message).unwrap(), "hi|a|b");
        assert_eq!(within(2, &message), Err(ChatError::TooLong));
    }
}
