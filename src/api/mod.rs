//! What the API, the commands and the pages show and take. These names are promises.

mod asks;
pub mod csv;
mod filters;
mod insights;
pub mod map;
mod page;
mod pulls;
mod requests;
mod stands;
mod status;
mod tokens;
mod verdict;

pub use self::asks::AskView;
pub use self::filters::{AskFilter, AuditFilter, InsightsFilter, PullFilter, RequestFilter};
pub use self::insights::{Insights, Merges, RepoInsights, TeamInsights, Week};
pub use self::page::{Page, Window};
pub use self::pulls::{Chain, Explanation, Mention, PullView, Suggestion, Wanted};
pub use self::requests::RequestView;
pub use self::stands::{StandTestView, WhichStand};
pub use self::status::{Confirmed, Problem, ProviderStatus, QueueStatus, QuotaStatus, Readiness, Status};
pub use self::tokens::{Grant, NewToken, TokenView};

pub use self::verdict::{HolderView, VerdictView};
