//! A GitHub account.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ids::{Login, UserId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Account {
    pub id: UserId,
    pub login: Login,
    pub bot: bool,
}
