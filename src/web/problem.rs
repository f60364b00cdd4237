//! Errors as `application/problem+json`, each with a reason that programs can rely on.

use actix_web::http::StatusCode;
use actix_web::http::header::WWW_AUTHENTICATE;
use actix_web::{HttpResponse, ResponseError};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::agents::tools::complaint;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::messaging::audit::AuditEntry;
use crate::shared::Error;

#[derive(Debug, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{detail}")]
#[schema(as = Error)]
pub struct Problem {
    title: String,
    status: u16,
    /// Stable. For a message that was not sent, it is the audit entry's reason.
    reason: String,
    /// The cause and the fix, for people.
    pub detail: String,
    /// What was logged, if anything was.
    #[serde(skip_serializing_if = "Option::is_none")]
    entry: Option<Box<AuditEntry>>,
}

impl Problem {
    pub fn new(status: StatusCode, reason: impl ToString, detail: impl ToString) -> Self {
        let title = status.canonical_reason().unwrap_or_default().to_owned();
        Self {
            title,
            status: status.as_u16(),
            reason: reason.to_string(),
            detail: detail.to_string(),
            entry: None,
        }
    }

    pub fn unreadable(status: StatusCode, why: impl ToString) -> Self {
        Self::new(status, "invalid_request", complaint(why))
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::NotFound(_) => Self::new(StatusCode::NOT_FOUND, "not_found", error),
            Error::Invalid(_) => Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_request", error),
            Error::Forbidden(_) => Self::new(StatusCode::FORBIDDEN, "forbidden", error),
            Error::TooOften(_) => Self::new(StatusCode::TOO_MANY_REQUESTS, "too_often", error),
            Error::GitHub(_) => Self::new(StatusCode::BAD_GATEWAY, "github_failed", error),
            Error::Chat(_) => Self::new(StatusCode::BAD_GATEWAY, "chat_failed", error),
            Error::Unsent(ref entry) | Error::Inexact(ref entry, _) => {
                let status = if entry.outcome == Outcome::Refused {
                    StatusCode::UNPROCESSABLE_ENTITY
                } else {
                    StatusCode::BAD_GATEWAY
                };
                Self {
                    entry: Some(entry.clone()),
                    ..Self::new(status, entry.reason.unwrap_or(Cause::NoReply), &error)
                }
            }
            Error::NotLeading | Error::CalledOff => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "no_leader", error)
            }
            Error::Store(_) | Error::Config(_) => {
                tracing::error!("{error}");
                Self::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "database_failed",
                    "The database failed. The log says how.",
                )
            }
        }
    }
}

impl ResponseError for Problem {
    fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    fn error_response(&self) -> HttpResponse {
        let mut response = HttpResponse::build(self.status_code());
        if self.status_code() == StatusCode::UNAUTHORIZED {
            response.insert_header((WWW_AUTHENTICATE, "Bearer"));
        }
        response.content_type("application/problem+json").json(self)
    }
}
