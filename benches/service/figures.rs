//! Medians and spread.

use std::fmt;
use std::time::Instant;

#[derive(Clone, Default)]
pub struct Samples(pub Vec<f64>);

impl Samples {
    pub fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[((sorted.len() - 1) as f64 * share).round() as usize]
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// Adds how many milliseconds `work` takes.
    pub async fn time<T>(&mut self, work: impl Future<Output = T>) -> T {
        let began = Instant::now();
        let outcome = work.await;
        self.0.push(began.elapsed().as_secs_f64() * 1000.0);
        outcome
    }
}

impl FromIterator<f64> for Samples {
    fn from_iter<I: IntoIterator<Item = f64>>(samples: I) -> Self {
        Self(Vec::from_iter(samples))
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = usize::from(self.median() < 100.0) + usize::from(self.median() < 2.0);
        write!(
            f,
            "{:.digits$} ({:.digits$} to {:.digits$})",
            self.median(),
            self.quantile(0.0),
            self.quantile(1.0)
        )
    }
}

pub fn show(what: &str, figure: impl fmt::Display) {
    println!("{what:<62} {figure}");
}

pub fn judge(what: &str, figure: impl fmt::Display, met: bool) {
    show(what, format!("{figure}  [{}]", if met { "met" } else { "MISSED" }));
}
