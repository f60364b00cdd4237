//! `POST /api/v1/tell`

use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::web::Json;
use actix_web::{HttpRequest, HttpResponse, post};
use secrecy::ExposeSecret;

use super::Operator;
use crate::domain::audit::{AuditEntry, Outcome};
use crate::service::{Error, Service, Tell};
use crate::web::problem::Problem;

/// Marks a request from another replica, which is never passed on again.
const RELAYED: &str = "x-standcall-relayed";
const RELAY_PATIENCE: Duration = Duration::from_secs(60);

/// Send one message to one exact roster name
#[utoipa::path(post, path = "/tell", request_body = Tell, responses(
    (status = 200, description = "Sent", body = AuditEntry),
    (status = 422, description = "Refused, and nothing was sent", body = Problem),
    (status = 502, description = "A mismatch, a failure or an unknown outcome", body = Problem),
))]
#[post("/tell")]
pub async fn tell(
    service: Operator,
    request: HttpRequest,
    body: Json<Tell>,
) -> Result<HttpResponse, Problem> {
    let entry = match service.tell(&body).await {
        Err(Error::NotLeading) if !request.headers().contains_key(RELAYED) => {
            return relay(&service, &body).await;
        }
        entry => entry?,
    };
    let Some(cause) = entry.reason.filter(|_| !entry.outcome.is_told()) else {
        return Ok(HttpResponse::Ok().json(entry));
    };
    let (status, opening, fix) = match entry.outcome {
        Outcome::Refused => (StatusCode::UNPROCESSABLE_ENTITY, "Nothing was sent", cause.fix()),
        Outcome::Unknown => {
            (StatusCode::BAD_GATEWAY, "It may have been sent", "Send it again with the same idempotency key.")
        }
        _ if entry.message_id.is_some() => {
            (StatusCode::BAD_GATEWAY, "It was sent, but its receipt is wrong", cause.fix())
        }
        _ => (StatusCode::BAD_GATEWAY, "Nothing was sent", cause.fix()),
    };
    Err(Problem::new(status, cause, format!("{opening}: {}.\nFix: {fix}", cause.problem())).with(entry))
}

/// The text is never stored, so it cannot wait in the database for the replica that talks to chat.
async fn relay(service: &Service, body: &Tell) -> Result<HttpResponse, Problem> {
    let leader = service.store.leader().await.map_err(Error::from)?.ok_or(Error::NotLeading)?;
    let relayed = async {
        let client = reqwest::Client::builder().no_proxy().timeout(RELAY_PATIENCE).build()?;
        let request =
            client.post(format!("{}/api/v1/tell", leader.trim_end_matches('/'))).header(RELAYED, "1");
        let reply = request.bearer_auth(service.config.admin_token.expose_secret()).json(body).send().await?;
        Ok::<_, reqwest::Error>((reply.status().as_u16(), reply.bytes().await?))
    };
    let (status, body) = relayed.await.map_err(|_| {
        let detail = format!(
            "The replica that talks to chat did not answer at {leader}.\n\
             Fix: send it again with the same idempotency key. If this lasts, check replica_url."
        );
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, "no_leader", detail)
    })?;
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_GATEWAY);
    let kind = if status.is_success() { "application/json" } else { "application/problem+json" };
    Ok(HttpResponse::build(status).content_type(kind).body(body))
}
