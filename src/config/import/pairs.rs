//! Flat maps from a login to a chat id, as reminder bots and GitHub Actions keep them.

use yaml_rust2::parser::{Event, Parser};

use super::Listing;
use super::column::Column;

impl Listing {
    pub(super) fn pair(&mut self, place: &str, login: &str, id: &str) {
        let (mut entry, mut stand) = Default::default();
        self.set(place, &mut entry, &mut stand, "GitHub login", login);
        self.set(place, &mut entry, &mut stand, "chat id", id);
        if entry.login.is_some() && entry.ids.is_empty() && id.trim().is_empty() {
            self.notes
                .push(format!("{} has no chat id, and is skipped.", crate::config::error::quoted(login)));
        } else if entry.login.is_some() {
            self.add(entry, stand);
        }
    }

    pub(super) fn lines(&mut self, text: &str) {
        let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim_start().starts_with('#'));
        for (line, number) in lines {
            for pair in line.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
                let place = format!("line {number}");
                match pair.split_once([':', '=']) {
                    Some((login, id)) => self.pair(&place, login, id.trim().trim_matches(['"', '\''])),
                    None => {
                        let fault = format!("{place} is not login:id. For a sheet, add --format csv.");
                        return self.faults.push(fault);
                    }
                }
            }
        }
    }

    /// The map may stand under one key, such as `users`. Events keep a long id as it was written.
    pub(super) fn yaml(&mut self, text: &str) {
        let (mut parser, mut key) = (Parser::new_from_str(text), None::<String>);
        loop {
            match (parser.next_token(), key.take()) {
                (Err(why), _) => {
                    let line = why.marker().line();
                    let fault = format!(
                        "It is not YAML: it goes wrong at line {line}. An id that starts with @ needs quotes."
                    );
                    return self.faults.push(fault);
                }
                (Ok((Event::StreamEnd, _)), _) => return,
                (Ok((Event::Scalar(text, ..), _)), None) => key = Some(text),
                (Ok((Event::Scalar(..), at)), Some(login)) if Column::under(&login).is_some() => {
                    let fault = format!(
                        "line {}: it must be a flat map from login to chat id, such as ada: U024BE7LH.",
                        at.line()
                    );
                    return self.faults.push(fault);
                }
                (Ok((Event::Scalar(id, ..), at)), Some(login)) => {
                    self.pair(&format!("line {}", at.line()), &login, &id)
                }
                _ => {}
            }
        }
    }
}
