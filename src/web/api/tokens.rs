//! `/api/v1/tokens`

use actix_web::web::{Json, Path};
use actix_web::{delete, get, post};

use super::Answer;
use crate::service::Error;
use crate::service::map::{Grant, NewToken};
use crate::store::{Page, Token};
use crate::web::caller::Operator;

/// Make a token for one agent
#[utoipa::path(post, path = "/tokens", request_body = Grant, responses((status = 200, description = "The token, this once", body = NewToken)))]
#[post("/tokens")]
pub async fn create(service: Operator, grant: Json<Grant>) -> Answer<NewToken> {
    Ok(Json(service.create_token(&grant).await?))
}

/// The tokens that work, without their secrets
#[utoipa::path(get, path = "/tokens", responses((status = 200, description = "All of them", body = Page<Token>)))]
#[get("/tokens")]
pub async fn list(service: Operator) -> Answer<Page<Token>> {
    Ok(Json(Page { items: service.store.tokens().await.map_err(Error::from)?, next: None }))
}

/// Revoke a token
#[utoipa::path(delete, path = "/tokens/{id}", params(("id" = String, Path)), responses((status = 200, description = "Revoked", body = Token)))]
#[delete("/tokens/{id}")]
pub async fn revoke(service: Operator, id: Path<String>) -> Answer<Token> {
    Ok(Json(service.revoke_token(&id).await?))
}
