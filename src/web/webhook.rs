//! `POST /webhooks/github`

use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::web::{Data, Payload};
use actix_web::{HttpMessage, HttpRequest, HttpResponse, ResponseError, post};
use futures_util::StreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tracing::{Instrument, Span};

use super::problem::Problem;
use crate::domain::base::text::Untrusted;
use crate::github::webhook::{self, Hint, Verification};
use crate::reviews::Reviews;

/// GitHub's own limit.
const BODY_LIMIT: usize = 25 << 20;
/// Nearly every webhook is smaller than this, and never waits for a larger one.
const SMALL: usize = 256 << 10;
/// A delivery's id has 36 characters.
const HEADER_SHOWN: usize = 40;
const LARGE_AT_ONCE: usize = 4;
/// GitHub gives up on a delivery after ten seconds.
const PATIENCE: Duration = Duration::from_secs(15);

/// A body must be held whole before its signature can be judged, so only a few large ones are.
pub struct Budget(Semaphore);

impl Default for Budget {
    fn default() -> Self {
        Self(Semaphore::new(LARGE_AT_ONCE))
    }
}

#[post("/webhooks/github")]
pub async fn receive(
    reviews: Data<Reviews>,
    budget: Data<Budget>,
    request: HttpRequest,
    body: Payload,
) -> HttpResponse {
    let hint = read_hint(&reviews, &budget, &request, body).await;
    let span = span_for(&request, hint.as_ref().ok());
    let accepting = async { Ok::<_, Problem>(reviews.accept(hint?).await?) };
    let response = match accepting.instrument(span.clone()).await {
        Ok(()) => HttpResponse::Accepted().finish(),
        Err(problem) => problem.error_response(),
    };
    tracing::debug!(parent: &span, status = response.status().as_u16(), "answered");
    reviews.count_webhook(response.status().as_u16());
    response
}

fn span_for(request: &HttpRequest, hint: Option<&Hint>) -> Span {
    // No signature covers the headers.
    let shown = |name| Untrusted::new(header(request, name)).line(HEADER_SHOWN);
    let pull = match hint {
        Some(Hint::Pull { name, number, .. } | Hint::MergeGroup { name, number, .. }) => {
            Some(format!("{name}#{number}"))
        }
        _ => None,
    };
    let (delivery, event) = (shown("x-github-delivery"), shown("x-github-event"));
    tracing::error_span!("webhook", delivery, event, pull)
}

fn header<'a>(request: &'a HttpRequest, name: &str) -> &'a str {
    request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

async fn read_hint(
    reviews: &Reviews,
    budget: &Budget,
    request: &HttpRequest,
    body: Payload,
) -> Result<Hint, Problem> {
    let length = header(request, "content-length").parse().unwrap_or(0);
    if length > BODY_LIMIT {
        return Err(too_large());
    }
    let unsigned = || {
        let detail = "The signature does not match. Set github.webhook_secret to the App's webhook secret.";
        Problem::new(StatusCode::UNAUTHORIZED, "bad_signature", detail)
    };
    let signature = header(request, "x-hub-signature-256");
    let mut verification = reviews.verifier().begin(signature).ok_or_else(unsigned)?;
    let reading = tokio::time::timeout(PATIENCE, read(body, length, &mut verification, budget)).await;
    let too_slow =
        |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "too_slow", "The body did not arrive in time.");
    let (body, _permit) = reading.map_err(too_slow)??;
    if !verification.matches() {
        return Err(unsigned());
    }
    let is_form = request.content_type().eq_ignore_ascii_case("application/x-www-form-urlencoded");
    webhook::parse(header(request, "x-github-event"), is_form, &body)
        .map_err(|why| Problem::new(StatusCode::BAD_REQUEST, "unreadable", why))
}

async fn read<'a>(
    mut payload: Payload,
    length: usize,
    verification: &mut Verification,
    budget: &'a Budget,
) -> Result<(Vec<u8>, Option<SemaphorePermit<'a>>), Problem> {
    let (mut body, mut permit) = (Vec::with_capacity(length.min(SMALL)), None);
    while let Some(chunk) = payload.next().await {
        let chunk = chunk.map_err(|why| Problem::new(StatusCode::BAD_REQUEST, "unreadable", why))?;
        match body.len() + chunk.len() {
            size if size > BODY_LIMIT => return Err(too_large()),
            size if size > SMALL && permit.is_none() => permit = budget.0.acquire().await.ok(),
            _ => {}
        }
        verification.update(&chunk);
        body.extend_from_slice(&chunk);
    }
    Ok((body, permit))
}

fn too_large() -> Problem {
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", "A webhook may be 25 MiB at most.")
}
