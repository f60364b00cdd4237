//! How much to ask for at once. GitHub gives up on a query after ten seconds, and what fits in them
//! differs from one repository to the next.

use std::collections::HashMap;
use std::sync::Mutex;

use super::error::Error;
use crate::locks::lock;

pub const SMALLEST: usize = 2;
/// A slow moment passes, so a size is doubled again after this many answers in a row.
const ANSWERS_BEFORE_DOUBLING: u32 = 32;

/// By operation and repository, for those that have timed out: the size, and the answers at that size.
#[derive(Default)]
pub struct Sizes(Mutex<HashMap<String, (usize, u32)>>);

impl Sizes {
    /// Asks with the size that last worked, and with half of it after each timeout.
    pub async fn fit<T, F>(&self, key: &str, usual: usize, ask: impl Fn(usize) -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let mut size = lock(&self.0).get(key).map_or(usual, |(size, _)| usual.min(*size));
        loop {
            match ask(size).await {
                Err(Error::TimedOut) if size > SMALLEST => size = (size / 2).max(SMALLEST),
                // A timeout at the smallest size is an outage, and says nothing about sizes.
                outcome => return outcome.inspect(|_| self.worked(key, size, usual)),
            }
        }
    }

    fn worked(&self, key: &str, size: usize, usual: usize) {
        let mut sizes = lock(&self.0);
        let answers =
            sizes.remove(key).filter(|(known, _)| *known == size).map_or(1, |(_, answers)| answers + 1);
        let next = if answers < ANSWERS_BEFORE_DOUBLING { (size, answers) } else { (size * 2, 0) };
        if next.0 < usual {
            sizes.insert(key.to_owned(), next);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sizes that one query is asked with, if no more than `most` fits.
    async fn asked(sizes: &Sizes, most: usize) -> Vec<usize> {
        let asked = Mutex::new(Vec::new());
        let ask = |size| {
            lock(&asked).push(size);
            std::future::ready(if size <= most { Ok(()) } else { Err(Error::TimedOut) })
        };
        sizes.fit("key", 25, ask).await.ok();
        asked.into_inner().unwrap()
    }

    #[tokio::test]
    async fn a_size_halves_until_it_fits_and_grows_back_but_an_outage_teaches_nothing() {
        let sizes = Sizes::default();
        assert_eq!(asked(&sizes, 0).await, [25, 12, 6, 3, 2]);
        assert_eq!(asked(&sizes, 10).await, [25, 12, 6]);
        for _ in 1..ANSWERS_BEFORE_DOUBLING {
            assert_eq!(asked(&sizes, 100).await, [6]);
        }
        assert_eq!(asked(&sizes, 100).await, [12]);
    }
}
