//! One installation's quotas, and the holds that keep its trouble from costing anyone else time.

use std::collections::VecDeque;
use std::time::Duration;

use jiff::Timestamp;

use super::error::Error;
use super::transport::Reply;
use crate::domain::base::time::Later;

const FAILURES_BEFORE_HOLD: u32 = 3;
const FAILURE_HOLD: Duration = Duration::from_secs(30);
/// Quotas are hourly, so a longer wait can only be a wrong header or a wrong clock.
const LONGEST_WAIT: Duration = Duration::from_mins(61);

/// GitHub allows 80 writes a minute. After these few, they are a second apart.
const WRITES_AT_ONCE: u32 = 10;
/// It allows 500 new things an hour that people are notified of.
const REQUESTS_AN_HOUR: u32 = 450;
const WRITE_GAP: Duration = Duration::from_secs(1);
/// GitHub allows 60 seconds of work a minute. The rest is left for webhooks.
const SPARE_WORK: Duration = Duration::from_secs(40);
/// The part of a call's time that is taken not to be GitHub's work.
const ON_THE_WIRE: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quota {
    pub limit: u32,
    pub remaining: u32,
    pub resets_at: Timestamp,
}

impl Quota {
    /// `None` on an Enterprise Server whose limits are off.
    fn of(reply: &Reply) -> Option<Self> {
        Some(Self {
            limit: reply.header("x-ratelimit-limit")?.parse().ok()?,
            remaining: reply.header("x-ratelimit-remaining")?.parse().ok()?,
            resets_at: Timestamp::from_second(reply.header("x-ratelimit-reset")?.parse().ok()?).ok()?,
        })
    }
}

#[derive(Default)]
pub struct Limits {
    pub graphql: Option<Quota>,
    rest: Option<Quota>,
    hold: Option<(Timestamp, Error)>,
    failures: u32,
    /// When the writes so far would be over, had they been a second apart.
    written_until: Option<Timestamp>,
    /// When each of the last hour's review requests was made.
    requests: VecDeque<Timestamp>,
    /// When the present minute of GraphQL calls ends, and how long GitHub has worked on them.
    worked: Option<(Timestamp, Duration)>,
    /// The waits that had to be guessed since the last quiet hour, and when the latest ends.
    guesses: Option<(u32, Timestamp)>,
}

impl Limits {
    /// Fails for as long as a hold lasts.
    pub fn admit(&self, now: Timestamp) -> Result<(), Error> {
        match &self.hold {
            Some((until, error)) if now < *until => Err(error.clone()),
            _ => Ok(()),
        }
    }

    pub fn held_until(&self) -> Option<Timestamp> {
        self.hold.as_ref().map(|(until, _)| *until)
    }

    pub fn spare_from(&self, now: Timestamp) -> Option<Timestamp> {
        [&self.graphql, &self.rest]
            .into_iter()
            .flatten()
            .filter(|quota| quota.remaining < quota.limit / 2 && now < quota.resets_at)
            .map(|quota| quota.resets_at)
            .chain(
                self.worked
                    .filter(|(ends, worked)| now < *ends && *worked > SPARE_WORK)
                    .map(|(ends, _)| ends),
            )
            .max()
    }

    /// The same for what can wait for hours. It gets the first tenth of the points, so that sweeps keep their share.
    pub fn idle_from(&self, now: Timestamp) -> Option<Timestamp> {
        let in_use = self
            .graphql
            .as_ref()
            .filter(|quota| quota.remaining < quota.limit / 10 * 9 && now < quota.resets_at);
        in_use.map(|quota| quota.resets_at).max(self.spare_from(now))
    }

    pub fn note_query(&mut self, began: Timestamp, now: Timestamp) {
        let took =
            Duration::try_from(now.duration_since(began)).unwrap_or_default().saturating_sub(ON_THE_WIRE);
        let minute = self.worked.filter(|(ends, _)| now < *ends);
        let (ends, worked) = minute.unwrap_or((now.later(Duration::from_mins(1)), Duration::ZERO));
        self.worked = Some((ends, worked + took));
    }

    /// Takes a write's turn, or says when there is one.
    pub fn admit_write(&mut self, now: Timestamp) -> Result<(), Error> {
        let start = self.written_until.map_or(now, |until| until.max(now));
        let until = start.earlier(WRITE_GAP * WRITES_AT_ONCE);
        if now < until {
            return Err(Error::TooSoon { until });
        }
        self.written_until = Some(start.later(WRITE_GAP));
        Ok(())
    }

    /// The same for a review request.
    pub fn admit_request(&mut self, now: Timestamp) -> Result<(), Error> {
        let ends = |at: &Timestamp| at.later(Duration::from_hours(1));
        self.requests.retain(|at| now < ends(at));
        if let Some(first) =
            self.requests.front().filter(|_| self.requests.len() >= REQUESTS_AN_HOUR as usize)
        {
            return Err(Error::TooSoon { until: ends(first) });
        }
        self.admit_write(now).map(|()| self.requests.push_back(now))
    }

    /// Learns from the outcome of a call, and turns a rate limit into its error.
    pub fn observe(&mut self, outcome: Result<Reply, Error>, now: Timestamp) -> Result<Reply, Error> {
        let reply = outcome.inspect_err(|error| match error {
            Error::Unavailable(cause) => self.failed(cause, now),
            Error::TimedOut => self.failed("it did not answer in time", now),
            _ => {}
        })?;
        if let Some(quota) = Quota::of(&reply) {
            match reply.header("x-ratelimit-resource") {
                Some("graphql") => self.graphql = Some(quota),
                _ => self.rest = Some(quota),
            }
        }
        if reply.status.is_server_error() {
            self.failed(&format!("it answered {}", reply.status), now);
        } else {
            self.failures = 0;
        }
        if is_rate_limit(&reply) { Err(self.limited(&reply, now)) } else { Ok(reply) }
    }

    /// Starts the wait that `reply` asks for.
    pub fn limited(&mut self, reply: &Reply, now: Timestamp) -> Error {
        let asked = reply.header("retry-after").and_then(|seconds| seconds.parse().ok());
        let asked = asked.map(|seconds| now.later(Duration::from_secs(seconds)));
        let reset = Quota::of(reply).filter(|quota| quota.remaining == 0).map(|quota| quota.resets_at);
        let until = asked.or(reset).unwrap_or_else(|| self.guess(now));
        let until = until.clamp(now.later(Duration::from_secs(1)), now.later(LONGEST_WAIT));
        self.hold(until, Error::RateLimited { until });
        Error::RateLimited { until }
    }

    /// The end of a wait of a minute, doubling up to sixteen. Calls that were in flight together count once.
    fn guess(&mut self, now: Timestamp) -> Timestamp {
        let count = match self.guesses {
            Some((_, ends)) if now < ends => return ends,
            Some((count, ends)) if now < ends.later(Duration::from_hours(1)) => (count + 1).min(4),
            _ => 0,
        };
        let ends = now.later(Duration::from_mins(1 << count));
        self.guesses = Some((count, ends));
        ends
    }

    fn failed(&mut self, cause: &str, now: Timestamp) {
        self.failures = self.failures.saturating_add(1);
        if self.failures >= FAILURES_BEFORE_HOLD {
            let error = Error::Unavailable(format!("{cause}, and the calls before that failed too"));
            self.hold(now.later(FAILURE_HOLD), error);
        }
    }

    fn hold(&mut self, until: Timestamp, error: Error) {
        if self.hold.as_ref().is_none_or(|(current, _)| *current < until) {
            self.hold = Some((until, error));
        }
    }
}

/// A 403 is also how GitHub says that a permission is missing.
fn is_rate_limit(reply: &Reply) -> bool {
    reply.status == 429
        || reply.status == 403
            && (reply.header("retry-after").is_some()
                || reply.header("x-ratelimit-remaining") == Some("0")
                || reply.message().contains("rate limit"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn reply(status: u16, headers: &[(&'static str, &str)], message: &str) -> Result<Reply, Error> {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        let body = serde_json::json!({ "message": message }).to_string().into();
        Ok(Reply { status: status.try_into().unwrap(), headers: headers.collect(), body })
    }

    fn quota(remaining: &str) -> [(&'static str, &str); 3] {
        [("x-ratelimit-limit", "5000"), ("x-ratelimit-remaining", remaining), ("x-ratelimit-reset", "900")]
    }

    #[test]
    fn the_wait_is_the_one_asked_for_or_else_the_reset() {
        for (reply, until) in
            [(reply(429, &[("retry-after", "7")], ""), 107), (reply(403, &quota("0"), ""), 900)]
        {
            let mut limits = Limits::default();
            assert_eq!(limits.observe(reply, at(100)).err(), Some(Error::RateLimited { until: at(until) }));
            assert!(limits.admit(at(until - 1)).is_err());
            assert!(limits.admit(at(until)).is_ok());
        }
    }

    #[test]
    fn a_wait_that_is_not_stated_doubles() {
        let mut limits = Limits::default();
        for (now, until) in [(0, 60), (1, 60), (60, 180), (180, 420), (9000, 9060)] {
            let refusal = reply(403, &quota("4000"), "You have exceeded a secondary rate limit");
            assert_eq!(limits.observe(refusal, at(now)).err(), Some(Error::RateLimited { until: at(until) }));
        }
    }

    #[test]
    fn a_missing_permission_is_no_rate_limit() {
        let refusal = reply(403, &quota("4000"), "Resource not accessible by integration");
        assert!(Limits::default().observe(refusal, at(0)).is_ok());
    }

    #[test]
    fn only_three_failures_in_a_row_start_a_hold() {
        let mut limits = Limits::default();
        for status in [502, 502, 200, 502, 502, 502] {
            assert!(limits.admit(at(0)).is_ok());
            limits.observe(reply(status, &[], ""), at(0)).unwrap();
        }
        assert!(limits.admit(at(29)).is_err());
        assert!(limits.admit(at(30)).is_ok());
    }

    #[test]
    fn review_requests_stay_within_the_hours_limit() {
        let mut limits = Limits::default();
        assert_eq!((0..3600).filter(|second| limits.admit_request(at(*second)).is_ok()).count(), 450);
        assert_eq!(limits.admit_request(at(3600)), Ok(()));
    }

    #[test]
    fn background_work_gets_half_of_a_quota() {
        let mut limits = Limits::default();
        limits.observe(reply(200, &quota("2500"), ""), at(0)).unwrap();
        assert_eq!(limits.spare_from(at(0)), None);
        limits.observe(reply(200, &quota("2499"), ""), at(0)).unwrap();
        assert_eq!(limits.spare_from(at(0)), Some(at(900)));
        assert_eq!(limits.spare_from(at(900)), None);
    }

    #[test]
    fn background_work_waits_out_a_minute_in_which_github_has_worked_hard() {
        let mut limits = Limits::default();
        for _ in 0..8 {
            assert_eq!(limits.spare_from(at(6)), None);
            limits.note_query(at(0), at(5).later(Duration::from_millis(200)));
        }
        assert!(limits.spare_from(at(6)) > Some(at(65)));
        assert_eq!(limits.spare_from(at(66)), None);
    }
}
