//! Which lines of a message are shown, so that it fits a provider's limit.

use std::borrow::Cow;

use super::ChatError;
use crate::domain::base::control::Control;
use crate::domain::base::message::{Entry, Line, Mark, Message};

/// One line of a message, not yet escaped.
pub enum Row<'a> {
    /// In bold: the first line of a message that has more, or a heading.
    Strong(Cow<'a, Line>),
    Plain(Cow<'a, Line>),
    /// One line of a caller's words.
    Quote(String),
    /// One entry of a list, and a line that stands under that.
    Bullet(&'a Line, Option<Mark>),
    Indented(&'a Line),
    /// The only entry of a message, once it is over.
    Over(&'a Line, Mark),
    /// Those of the entry that ends here.
    Controls(&'a [Control]),
    /// For whoever is not shown all the controls.
    Hint(&'a Line),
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

/// Those of each entry that has any.
pub fn controls<'a>(rows: &[Row<'a>]) -> Vec<&'a [Control]> {
    rows.iter()
        .filter_map(|row| if let Row::Controls(controls) = row { Some(*controls) } else { None })
        .collect()
}

fn rows(message: &Message, shown: usize, detailed: bool) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    let headline = Cow::Borrowed(&message.headline);
    if !headline.is_empty() {
        rows.push(if message.entries.is_empty() { Row::Plain(headline) } else { Row::Strong(headline) });
    }
    rows.extend(message.quote.iter().flat_map(|quote| quote.lines()).map(Row::Quote));

    let is_a_list = !message.headline.is_empty() || message.entries.len() > 1;
    for entry in message.entries.iter().take(shown) {
        let details = entry.details.iter().filter(|_| detailed);
        rows.extend(entry.heading.iter().map(|heading| Row::Strong(Cow::Owned(Line::of(heading)))));
        if entry.line.is_empty() {
            continue;
        }
        if is_a_list {
            rows.push(Row::Bullet(&entry.line, entry.mark));
            rows.extend(details.map(Row::Indented));
        } else {
            rows.push(first_line(entry));
            rows.extend(details.map(|detail| Row::Plain(Cow::Borrowed(detail))));
        }
        if !entry.controls.is_empty() {
            rows.push(Row::Controls(&entry.controls));
        }
    }

    let left_out = message.entries.len() - shown;
    if left_out > 0 {
        let count = Line::of(format!("… and {left_out} more"));
        rows.push(Row::Plain(Cow::Owned(match &message.more {
            Some(address) => count.text(": ").link(address),
            None => count,
        })));
    }
    if detailed {
        rows.extend(message.footer.iter().map(|footer| Row::Plain(Cow::Borrowed(footer))));
    }
    rows.extend(message.hint.iter().map(Row::Hint));
    rows
}

fn first_line(entry: &Entry) -> Row<'_> {
    match entry.mark {
        Some(mark) => Row::Over(&entry.line, mark),
        None if entry.details.is_empty() => Row::Plain(Cow::Borrowed(&entry.line)),
        None => Row::Strong(Cow::Borrowed(&entry.line)),
    }
}

impl Row<'_> {
    /// What stands before its words, where there is nothing but text to show it with.
    pub fn lead(&self) -> &'static str {
        match self {
            Self::Bullet(_, Some(mark)) | Self::Over(_, mark) => mark.sign(),
            Self::Bullet(_, None) => "• ",
            Self::Indented(_) => "   ",
            _ => "",
        }
    }

    /// `None` for a quote and for controls.
    pub fn line(&self) -> Option<&Line> {
        match self {
            Self::Strong(line) | Self::Plain(line) => Some(line),
            Self::Bullet(line, _) | Self::Indented(line) | Self::Over(line, _) | Self::Hint(line) => {
                Some(line)
            }
            Self::Quote(_) | Self::Controls(_) => None,
        }
    }

    pub fn is_struck(&self) -> bool {
        matches!(self, Self::Bullet(_, Some(Mark::Struck)) | Self::Over(_, Mark::Struck))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::base::text::Untrusted;

    fn within(limit: usize, message: &Message) -> Result<String, ChatError> {
        let show = |row: &Row| match row {
            Row::Quote(text) => text.clone(),
            row => row.line().unwrap().plain(),
        };
        fit(message, |rows| {
            (rows.len() <= limit).then(|| rows.iter().map(show).collect::<Vec<_>>().join("|"))
        })
    }

    #[test]
    fn details_go_first_and_then_entries_from_the_end() {
        let entry = |name| Entry::new(Line::of(name), [Line::of("why")]);
        let message = Message {
            entries: ["a", "b", "c"].map(entry).into(),
            more: Some("https://x.example/".into()),
            footer: Some(Line::of("footer")),
            ..Message::saying(Line::of("hi"))
        };
        assert_eq!(within(8, &message).unwrap(), "hi|a|why|b|why|c|why|footer");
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
