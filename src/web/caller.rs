//! Who is calling the API.

use std::future::{Ready, ready};
use std::ops::Deref;

use actix_web::body::MessageBody;
use actix_web::dev::{Payload, ServiceRequest, ServiceResponse};
use actix_web::http::StatusCode;
use actix_web::http::header::AUTHORIZATION;
use actix_web::middleware::Next;
use actix_web::web::Data;
use actix_web::{FromRequest, HttpMessage, HttpRequest};

use super::problem::Problem;
use crate::domain::people::principal::Principal;
use crate::people::People;
use crate::shared::Error;

/// Lets only a known token through, and leaves its [`Principal`] with the request.
pub async fn authorize(
    people: Data<People>,
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> Result<ServiceResponse<impl MessageBody>, actix_web::Error> {
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let token = header
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let unknown = |detail| Problem::new(StatusCode::UNAUTHORIZED, "bad_token", detail);
    let usual =
        "Send `Authorization: Bearer` with the admin_token of the configuration, or with an agent's token.";
    let (_, token) = token.ok_or_else(|| unknown(usual))?;
    let Some(caller) = people.bearer(token).await.map_err(Problem::from)? else {
        if people.is_held(token).await.map_err(Problem::from)? {
            let held =
                "This token is held since a restore. Ask the operator to run `standcall token confirm`.";
            return Err(unknown(held).into());
        }
        let is_revoked = people.is_revoked(token).await.map_err(Problem::from)?;
        return Err(unknown(if is_revoked {
            "This token has been revoked. Ask the operator for a new one."
        } else {
            usual
        })
        .into());
    };
    request.extensions_mut().insert(caller);
    next.call(request).await
}

/// A feature, for a route that no agent may use.
pub struct Operator<F>(Data<F>);

impl<F: 'static> FromRequest for Operator<F> {
    type Error = Problem;
    type Future = Ready<Result<Self, Problem>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(match (request.extensions().get(), request.app_data::<Data<F>>()) {
            (Some(principal), Some(feature)) if Principal::is_operator(principal) => {
                Ok(Self(feature.clone()))
            }
            _ => {
                Err(Error::Forbidden("Only the operator's token can do that. Ask the operator.".into())
                    .into())
            }
        })
    }
}

impl<F> Deref for Operator<F> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.0
    }
}
