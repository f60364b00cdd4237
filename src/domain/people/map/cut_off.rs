//! The check that an import and a list of members must pass: no id is a copy that was cut short.

use std::collections::BTreeSet;

use super::Map;
use crate::domain::base::provider::ChatId;

impl Map {
    /// Each id with a longer one that it is the beginning of, unless the map has both already.
    pub fn cut_off<'a>(&self, ids: impl IntoIterator<Item = &'a ChatId>) -> Vec<(&'a ChatId, &'a ChatId)> {
        let sorted: BTreeSet<_> = ids.into_iter().collect();
        let is_new = |id: &ChatId| self.by_chat_id.get(id).is_empty();
        let with_longer = |short: &'a ChatId| {
            let mut longer = sorted
                .range::<&ChatId, _>(short..)
                .skip(1)
                .take_while(|other| other.id.starts_with(&short.id));
            longer.find(|long| is_new(short) || is_new(long)).map(|long| (short, *long))
        };
        sorted.iter().copied().filter_map(with_longer).collect()
    }
}
