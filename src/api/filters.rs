//! What a list can be narrowed by.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::IntoParams;

use crate::domain::asks::finding::FindingKind;
use crate::domain::base::ids::{Login, RepoName};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::Provider;
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::instant_of;
use crate::domain::review::verdict::State;

#[derive(Default, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PullFilter {
    pub repo: Option<RepoName>,
    /// Without it, all that are not closed.
    pub state: Option<State>,
    pub finding: Option<FindingKind>,
    /// Whether it is stuck: nobody has it, its holder was not told, or it was left undone.
    pub stuck: Option<bool>,
    /// A login, or anything else that names somebody in the map.
    pub holder: Option<Login>,
    pub author: Option<Login>,
    /// A team of the roster, by its name there or on GitHub.
    pub team: Option<String>,
    /// `acme/api#7`, `api#7`, `#7` or an address. Or else words, each in the title or else its number, repository or author.
    pub search: Option<String>,
}

#[derive(Default, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AskFilter {
    /// `acme/api`, `acme/api#7` or `request#12`.
    pub subject: Option<String>,
    /// The holder's name or login in the roster.
    pub person: Option<String>,
    pub open: Option<bool>,
}

#[derive(Default, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AuditFilter {
    /// `acme/api`, `acme/api#7` or `request#12`.
    pub subject: Option<String>,
    /// Who was requested, or whom that resolved to.
    pub person: Option<String>,
    pub via: Option<Provider>,
    pub outcome: Option<Outcome>,
    pub reason: Option<Cause>,
    /// A time, or a date for the start of that day in UTC.
    #[serde(default, deserialize_with = "moment")]
    pub since: Option<Timestamp>,
    /// The same, for the first moment that is left out.
    #[serde(default, deserialize_with = "moment")]
    pub until: Option<Timestamp>,
}

#[derive(Default, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct InsightsFilter {
    pub repo: Option<RepoName>,
    /// A team of the roster, by its name there or on GitHub.
    pub team: Option<String>,
    /// A time or a date. The default is 90 days before Standcall was installed, or else a year before `until`.
    #[serde(default, deserialize_with = "moment")]
    pub since: Option<Timestamp>,
    /// The first moment that is left out. The default is now.
    #[serde(default, deserialize_with = "moment")]
    pub until: Option<Timestamp>,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct RequestFilter {
    pub open: Option<bool>,
    /// Whether it waits on nobody.
    pub unowned: Option<bool>,
}

fn moment<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Timestamp>, D::Error> {
    let typed = Untrusted::deserialize(from)?.line(40);
    let fault =
        || format!("\"{typed}\" is no date such as 2027-01-05, and no time such as 2027-01-05T09:00Z");
    instant_of(&typed).map(Some).ok_or_else(|| serde::de::Error::custom(fault()))
}
