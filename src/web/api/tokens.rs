//! `/api/v1/tokens`

use actix_web::web::{Json, Path};
use actix_web::{delete, get, post};

use super::Answer;
use crate::api::{Confirmed, Grant, NewToken, Page, TokenView};
use crate::ops::Ops;
use crate::people::People;
use crate::web::caller::Operator;

/// Make a token for one agent
#[utoipa::path(post, path = "/tokens", request_body = Grant, responses((status = 200, description = "The token, this once", body = NewToken)))]
#[post("/tokens")]
pub async fn create(people: Operator<People>, grant: Json<Grant>) -> Answer<NewToken> {
    Ok(Json(people.create_token(&grant).await?))
}

/// The tokens that are not revoked, without their secrets
#[utoipa::path(get, path = "/tokens", responses((status = 200, description = "All of them", body = Page<TokenView>)))]
#[get("/tokens")]
pub async fn list(people: Operator<People>) -> Answer<Page<TokenView>> {
    Ok(Json(Page { items: people.tokens().await?, next: None }))
}

/// Revoke a token
#[utoipa::path(delete, path = "/tokens/{id}", params(("id" = String, Path)), responses((status = 200, description = "Revoked", body = TokenView)))]
#[delete("/tokens/{id}")]
pub async fn revoke(people: Operator<People>, id: Path<String>) -> Answer<TokenView> {
    Ok(Json(people.revoke_token(&id).await?))
}

/// Let the tokens and sessions that a restore has held work again
#[utoipa::path(post, path = "/tokens/confirm", responses((status = 200, description = "How many were held", body = Confirmed)))]
#[post("/tokens/confirm")]
pub async fn confirm(ops: Operator<Ops>) -> Answer<Confirmed> {
    Ok(Json(ops.confirm_held().await?))
}
