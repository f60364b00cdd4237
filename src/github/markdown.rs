//! Our lines as GitHub's Markdown, in which nothing mentions, links or formats by accident.

use crate::domain::base::message::{Line, OUTSIDE_LIMIT, Span};
use crate::domain::base::text::Untrusted;

/// GitHub takes 65,535 bytes.
const SUMMARY_LIMIT: usize = 60_000;

pub fn paragraphs(lines: &[Line]) -> String {
    let mut summary = String::new();
    for (shown, line) in lines.iter().enumerate() {
        let paragraph: String = line.0.iter().map(span).collect();
        if summary.len() + paragraph.len() > SUMMARY_LIMIT {
            return format!("{summary}… and {} more", lines.len() - shown);
        }
        summary += paragraph.trim_start();
        summary += "\n\n";
    }
    summary
}

fn span(span: &Span) -> String {
    match span {
        Span::Text(text) | Span::Aside(text) => text.chars().map(escaped).collect(),
        Span::Outside(text) | Span::Named(text) | Span::Title { title: text, .. } => {
            code(&text.line(OUTSIDE_LIMIT))
        }
        Span::Code(text) => code(&Untrusted::new(&**text).line(OUTSIDE_LIMIT)),
        Span::Link(address) | Span::Labelled { address, .. } => {
            format!("<{}>", address.replace(['<', '>', ' ', '\r', '\n'], ""))
        }
    }
}

fn escaped(c: char) -> String {
    match c {
        // GitHub looks for mentions after it has undone the escapes, so a word joiner breaks them up.
        '@' => "@\u{2060}".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '#' | '~' | '|' | '&' | '$' => format!("\\{c}"),
        c if c.is_control() => " ".to_owned(),
        c => c.to_string(),
    }
}

/// Nothing in a code span mentions, links or formats.
fn code(text: &str) -> String {
    format!("` {} `", text.replace('`', "'"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_mentions_nobody_and_outside_text_stays_in_its_span() {
        let title = Untrusted::new("` @acme/all\n# [a](https://x.example)");
        let line = Line::of("@renovate[bot] holds ").outside(&title);
        assert_eq!(
            paragraphs(&[line]),
            "@\u{2060}renovate\\[bot\\] holds ` ' @acme/all # [a](https://x.example) `\n\n"
        );
    }

    #[test]
    fn a_long_summary_ends_with_a_count() {
        let summary = paragraphs(&vec![Line::of("x".repeat(998)); 100]);
        assert!(summary.len() < 65_535 && summary.ends_with("… and 40 more"));
    }
}
