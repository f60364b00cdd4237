//! Flat maps from a login to a chat id, as reminder bots and GitHub Actions keep them.

use super::Listing;
use super::column::Column;
use crate::config::error::quoted;

impl Listing {
    pub(super) fn pair(&mut self, place: &str, login: &str, id: &str) {
        let (mut entry, mut stand) = Default::default();
        self.set(place, &mut entry, &mut stand, "GitHub login", login);
        self.set(place, &mut entry, &mut stand, "chat id", id);
        if entry.login.is_none() {
            return;
        }
        if id.trim().is_empty() {
            self.notes.push(format!("{} has no chat id, and is skipped.", quoted(login)));
            self.passed_over.extend(entry.login);
        } else {
            self.add(place, entry, stand);
        }
    }

    pub(super) fn lines(&mut self, text: &str) {
        let mut others = Vec::new();
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim_start().starts_with('#')) {
            for pair in line.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
                match pair.split_once([':', '=']) {
                    Some((login, id)) if !is_a_heading(login, id) => {
                        self.pair(&format!("line {number}"), login, id.trim().trim_matches(['"', '\'']));
                    }
                    _ => others.push(number),
                }
            }
        }
        others.dedup();
        match others.first() {
            Some(number) if self.entries.is_empty() => {
                self.faults
                    .insert(0, format!("line {number} is not login:id. For a sheet, add --format csv."));
            }
            _ => self.notes.extend(
                others.iter().map(|number| format!("line {number} is not login:id, and is skipped.")),
            ),
        }
    }
}

/// Such as `GitHub: Slack`, or `Platform team:`.
fn is_a_heading(before: &str, after: &str) -> bool {
    Column::under(before) == Some(Column::GitHub) || (before.trim().contains(' ') && after.trim().is_empty())
}
