//! Which pings a story has looked at, so that it cannot overlook one.

use std::collections::HashMap;

/// How many pings each recipient had at the last look.
#[derive(Default)]
pub struct Checked(HashMap<String, usize>);

impl Checked {
    pub fn note(&mut self, user: &str, pings: usize) {
        self.0.insert(user.into(), pings);
    }

    /// Takes each message, oldest first, as whom it woke and its text.
    pub fn overlooked<'a>(
        &self,
        messages: impl Iterator<Item = (&'a Vec<String>, &'a String)>,
    ) -> Vec<String> {
        let mut left = self.0.clone();
        let mut overlooked = Vec::new();
        for (user, text) in messages.flat_map(|(woke, text)| woke.iter().map(move |user| (user, text))) {
            match left.get_mut(user) {
                Some(seen @ 1..) => *seen -= 1,
                _ => overlooked.push(format!("to {user}: {text}")),
            }
        }
        overlooked
    }
}
