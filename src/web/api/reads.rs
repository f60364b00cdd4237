//! The routes that change nothing.

use crate::api::Insights;
use crate::api::InsightsFilter;
use actix_web::web::{Json, Path};
use actix_web::{HttpRequest, get, post};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Answer;
use crate::api::{
    AskFilter, AskView, AuditFilter, Explanation, Page, PullFilter, PullView, RequestFilter, RequestView,
    Status, Suggestion, Wanted,
};
use crate::asks::Asks;
use crate::domain::base::subject::PullRef;
use crate::domain::messaging::audit::AuditEntry;
use crate::ops::Ops;
use crate::reviews::Reviews;
use crate::web::caller::Operator;
use crate::web::problem::Problem;
use crate::web::query::{self, Paging, PullPath};

/// Verdicts: what waits on nobody first, then by age
#[utoipa::path(get, path = "/pulls", params(PullFilter, Paging), responses(
    (status = 200, description = "One page", body = Page<PullView>),
))]
#[get("/pulls")]
pub async fn pulls(reviews: Operator<Reviews>, request: HttpRequest) -> Answer<Page<PullView>> {
    let (filter, window) = query::list(&request)?;
    Ok(Json(reviews.pulls(&filter, &window).await?))
}

/// One verdict
#[utoipa::path(get, path = "/pulls/{owner}/{repo}/{number}", params(PullPath), responses(
    (status = 200, description = "The verdict", body = PullView),
    (status = 404, description = "It has not been read", body = Problem),
))]
#[get("/pulls/{owner}/{repo}/{number}")]
pub async fn pull(reviews: Operator<Reviews>, path: Path<PullPath>) -> Answer<PullView> {
    Ok(Json(reviews.pull(&PullRef::from(&*path)).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Who {
    /// A login, or a name in the roster.
    person: Option<String>,
}

/// A verdict, with each participant's route and the pull request's history
#[utoipa::path(get, path = "/pulls/{owner}/{repo}/{number}/explain", params(PullPath, Who), responses(
    (status = 200, description = "The explanation", body = Explanation),
    (status = 404, description = "No such pull request or person", body = Problem),
))]
#[get("/pulls/{owner}/{repo}/{number}/explain")]
pub async fn explain(
    reviews: Operator<Reviews>,
    path: Path<PullPath>,
    request: HttpRequest,
) -> Answer<Explanation> {
    let Who { person } = query::whole(&request)?;
    Ok(Json(reviews.explain(&PullRef::from(&*path), person.as_deref()).await?))
}

/// The ledger, newest first
#[utoipa::path(get, path = "/asks", params(AskFilter, Paging), responses(
    (status = 200, description = "One page", body = Page<AskView>),
))]
#[get("/asks")]
pub async fn asks(ledger: Operator<Asks>, request: HttpRequest) -> Answer<Page<AskView>> {
    let (filter, window) = query::list(&request)?;
    Ok(Json(ledger.asks(&filter, &window).await?))
}

/// Requests, newest first
#[utoipa::path(get, path = "/requests", params(RequestFilter, Paging), responses(
    (status = 200, description = "One page", body = Page<RequestView>),
))]
#[get("/requests")]
pub async fn requests(ledger: Operator<Asks>, request: HttpRequest) -> Answer<Page<RequestView>> {
    let (filter, window) = query::list(&request)?;
    Ok(Json(ledger.requests(&filter, &window).await?))
}

/// The audit log, newest first
#[utoipa::path(get, path = "/audit", params(AuditFilter, Paging), responses(
    (status = 200, description = "One page", body = Page<AuditEntry>),
))]
#[get("/audit")]
pub async fn audit(ledger: Operator<Asks>, request: HttpRequest) -> Answer<Page<AuditEntry>> {
    let (filter, window) = query::list(&request)?;
    Ok(Json(ledger.audit_log(&filter, &window).await?))
}

/// Who could review a pull request or some paths, best first. It asks nobody
#[utoipa::path(post, path = "/suggest", request_body = Wanted, responses(
    (status = 200, description = "The ranking", body = Page<Suggestion>),
    (status = 404, description = "No such repository or pull request", body = Problem),
))]
#[post("/suggest")]
pub async fn suggest(reviews: Operator<Reviews>, wanted: Json<Wanted>) -> Answer<Page<Suggestion>> {
    Ok(Json(Page { items: reviews.suggest(&wanted).await?, next: None }))
}

/// Weekly figures, beside those of the 90 days before Standcall
#[utoipa::path(get, path = "/insights", params(InsightsFilter), responses(
    (status = 200, description = "The figures", body = Insights),
))]
#[get("/insights")]
pub async fn insights(ops: Operator<Ops>, request: HttpRequest) -> Answer<Insights> {
    Ok(Json(ops.insights(&query::whole(&request)?).await?))
}

/// How the service is doing
#[utoipa::path(get, path = "/status", responses((status = 200, description = "The status", body = Status)))]
#[get("/status")]
pub async fn status(ops: Operator<Ops>) -> Answer<Status> {
    Ok(Json(ops.status().await?))
}
