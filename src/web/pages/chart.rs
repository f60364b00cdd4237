//! A column for each week, laid out in percent of the chart.

use crate::api::Week;
use crate::domain::base::words::day;

pub struct Chart {
    pub title: &'static str,
    pub caption: &'static str,
    /// What the whole height stands for. `None` if there is nothing to draw.
    pub top: Option<String>,
    /// The classes that need explaining, each with its meaning.
    pub legend: Vec<(&'static str, &'static str)>,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub week: String,
    pub value: String,
    pub left: f64,
    pub width: f64,
    pub before: bool,
    pub parts: Vec<Part>,
}

pub struct Part {
    pub class: &'static str,
    pub top: f64,
    pub height: f64,
}

impl Chart {
    pub fn of(
        title: &'static str,
        caption: &'static str,
        weeks: &[Week],
        value: impl Fn(&Week) -> Option<f64>,
        words: impl Fn(f64) -> String,
    ) -> Self {
        let highest = weeks.iter().filter_map(&value).reduce(f64::max);
        let columns = columns(weeks, |week| {
            let Some((value, highest)) = value(week).zip(highest) else {
                return ("–".to_owned(), Vec::new());
            };
            // A week that has a figure shows a sliver at least.
            let height = (100.0 * value / highest).max(1.0);
            (words(value), vec![(if week.before { "nobody" } else { "reviewer" }, height)])
        });
        Self { title, caption, top: highest.map(words), legend: Vec::new(), columns }
    }

    pub fn shares(title: &'static str, caption: &'static str, weeks: &[Week]) -> Self {
        let columns = columns(weeks, |week| {
            let shares = week.merges.waited_seconds.shares();
            let words: Vec<_> = shares.iter().map(|(name, share)| format!("{name} {share:.0}%")).collect();
            (if words.is_empty() { "–".to_owned() } else { words.join(", ") }, shares)
        });
        let top = columns.iter().any(|column| !column.parts.is_empty()).then(|| "100%".to_owned());
        let legend = [
            ("reviewer", "a reviewer"),
            ("author", "the author"),
            ("merge", "the merge"),
            ("nobody", "nobody"),
        ];
        Self { title, caption, top, legend: legend.into(), columns }
    }
}

/// `drawn` gives a week's figure in words, and the class and height of each part, from the bottom up.
fn columns(weeks: &[Week], drawn: impl Fn(&Week) -> (String, Vec<(&'static str, f64)>)) -> Vec<Column> {
    let width = 100.0 / weeks.len() as f64;
    let column = |(position, week): (usize, &Week)| {
        let ((value, heights), mut top) = (drawn(week), 100.0);
        let parts = heights.into_iter().map(|(class, height)| {
            top -= height;
            Part { class, top, height }
        });
        let left = position as f64 * width;
        Column { week: day(week.week), value, left, width, before: week.before, parts: parts.collect() }
    };
    weeks.iter().enumerate().map(column).collect()
}
