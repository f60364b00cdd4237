//! What a list can be narrowed by.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use crate::domain::asks::finding::FindingKind;
use crate::domain::base::ids::{Login, RepoName};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::Provider;
use crate::domain::review::verdict::State;

#[derive(Default, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PullFilter {
    pub repo: Option<RepoName>,
    /// Without it, all that are not closed.
    pub state: Option<State>,
    pub finding: Option<FindingKind>,
    /// Whether it is flagged: it has a finding other than `short_of_approvals` and `stale_approval`.
    pub stuck: Option<bool>,
    pub holder: Option<Login>,
    pub author: Option<Login>,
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
    pub since: Option<Timestamp>,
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
