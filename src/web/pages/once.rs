//! A form that comes twice, as by a double click, is acted on once and answered alike.
//!
//! Each showing of a page has a token of its own, so two forms are equal only if they came from the same one.

use std::time::Duration;

use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::{Method, StatusCode};
use actix_web::middleware::Next;
use actix_web::web::{Bytes, Data};

use super::sign_in::SESSION;
use super::{Stop, flash};
use crate::ops::Features;
use crate::people::{Accepted, FormClaim, SentForm};

const CHECK_EVERY: Duration = Duration::from_millis(50);
/// Half a minute in all.
const CHECKS: usize = 600;

type Answer = Result<ServiceResponse, actix_web::Error>;

pub async fn once(features: Data<Features>, mut request: ServiceRequest, next: Next<BoxBody>) -> Answer {
    let cookie = match request.cookie(SESSION) {
        Some(cookie) if request.method() == Method::POST => cookie,
        _ => return next.call(request).await,
    };
    let body = request.extract::<Bytes>().await?;
    let form = features.people.sent_form(cookie.value(), request.path(), &String::from_utf8_lossy(&body));
    request.set_payload(body.into());
    // At a second click the browser hangs up on the first, which must still run to its end.
    let answering = actix_web::rt::spawn(answer(features, form, request, next));
    answering.await.map_err(actix_web::error::ErrorInternalServerError)?
}

async fn answer(
    features: Data<Features>,
    form: SentForm,
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> Answer {
    for _ in 0..CHECKS {
        match features.people.claim_form(&form).await.map_err(Stop::from)? {
            FormClaim::First => return act(&features, &form, request, next).await,
            FormClaim::UnderWay => tokio::time::sleep(CHECK_EVERY).await,
            FormClaim::Done(accepted) => {
                let response = flash::accept(request.request(), accepted);
                return Ok(request.into_response(response));
            }
        }
    }
    let detail = "That form was sent twice, and the first has not finished. Look whether it has taken effect before you send it again.";
    Err(Stop::new(StatusCode::CONFLICT, detail).into())
}

async fn act(features: &Features, form: &SentForm, request: ServiceRequest, next: Next<BoxBody>) -> Answer {
    let answer = next.call(request).await;
    let accepted = match &answer {
        Ok(answer) => answer.response().extensions().get::<Accepted>().cloned(),
        Err(_) => None,
    };
    // The form has been acted on, so its own answer is still the true one.
    if let Err(error) = features.people.finish_form(form, accepted.as_ref()).await {
        tracing::warn!(%error, "what came of a form could not be noted");
    }
    answer
}
