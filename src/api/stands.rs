//! Testing a Stand.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::domain::base::ids::Name;
use crate::domain::messaging::stand_test::TestResult;

#[derive(Serialize, Deserialize, ToSchema, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WhichStand {
    /// Its name or its chat id, or its owner's.
    pub stand: String,
}

/// How a Stand's latest test stands.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct StandTestView {
    pub stand: Name,
    pub sent_at: Timestamp,
    pub result: TestResult,
    /// Whether Standcall takes it to allow Standcall now. The roster outranks a test. Null is not known.
    pub allowlisted: Option<bool>,
}
