//! How much of the bot's rate limits people may use up by speaking to it, or by inviting it.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;

use crate::domain::base::provider::{ChatId, Provider};
use crate::domain::base::time::Later;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Favour {
    /// Looking into a command from somebody who is not in the map, and answering it.
    AnswerStranger,
    JoinStranger,
    JoinKnown,
}

/// `burst` at once, and then one `every` so often.
#[derive(Clone, Copy)]
struct Rate {
    burst: u32,
    every: Duration,
}

impl Favour {
    /// For one sender, and for all together. Strangers together stay well inside what Synapse allows
    /// an account by default: ten at once, then a message in five seconds and a join in ten.
    fn rates(self) -> (Rate, Rate) {
        let rate = |burst, seconds| Rate { burst, every: Duration::from_secs(seconds) };
        match self {
            Self::AnswerStranger => (rate(3, 300), rate(5, 30)),
            Self::JoinStranger => (rate(2, 86_400), rate(5, 60)),
            Self::JoinKnown => (rate(3, 3600), rate(20, 10)),
        }
    }
}

/// When each allowance will be whole again. One that is whole is not kept, so the totals bound its size.
#[derive(Default)]
pub struct Allowances(HashMap<(Favour, Provider, Option<String>), Timestamp>);

impl Allowances {
    /// Whether `who` may have it now. If so, it is counted.
    pub fn grant(&mut self, favour: Favour, who: &ChatId, now: Timestamp) -> bool {
        let (each, all) = favour.rates();
        let after = [(Some(who.id.clone()), each), (None, all)].map(|(whose, rate)| {
            let key = (favour, who.provider, whose);
            let whole_at = self.0.get(&key).map_or(now, |at| now.max(*at)).later(rate.every);
            (whole_at <= now.later(rate.every * rate.burst)).then_some((key, whole_at))
        });
        let [Some(own), Some(shared)] = after else { return false };
        self.0.retain(|_, whole_at| *whole_at > now);
        self.0.extend([own, shared]);
        true
    }
}
