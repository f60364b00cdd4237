//! What can be wrong with a pull request.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    QueuedOnNobody,
    ShortOfApprovals,
    StaleApproval,
    HolderNotTold,
    PingPong,
    Overdue,
    CannotMerge,
}

impl FindingKind {
    /// What ends it.
    pub fn fix(self) -> &'static str {
        match self {
            Self::QueuedOnNobody => "Request a review on GitHub, or have an operator say `reassign` in chat.",
            Self::ShortOfApprovals => "It needs more approvals.",
            Self::StaleApproval => "It needs a new approval of the latest change.",
            Self::HolderNotTold => "An operator can put the roster right, or somebody else can be asked.",
            Self::PingPong => "The agents' owners should settle it. Pings resume within a day.",
            Self::Overdue => "Its holder can say `keep` or `pass`, and its author can `park` or close it.",
            Self::CannotMerge => "Its author should fix that on GitHub.",
        }
    }

    /// Whether it is a fault. Healthy pull requests have the other two as well.
    pub fn flags(self) -> bool {
        !matches!(self, Self::ShortOfApprovals | Self::StaleApproval)
    }

    /// The same for somebody who has not read the manual.
    pub fn in_chat(self) -> &'static str {
        match self {
            Self::QueuedOnNobody => "It has no reviewer",
            Self::HolderNotTold => "Whoever has it could not be told",
            Self::CannotMerge => "It cannot merge",
            kind => kind.words(),
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::QueuedOnNobody => "Queued on nobody",
            Self::ShortOfApprovals => "Short of approvals",
            Self::StaleApproval => "Stale approval",
            Self::HolderNotTold => "Holder not told",
            Self::PingPong => "Too many pings",
            Self::Overdue => "Overdue",
            Self::CannotMerge => "Cannot merge",
        }
    }
}
