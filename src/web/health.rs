//! The routes for supervisors and Prometheus. They need no token, and name no repository.

use actix_web::web::{Data, ServiceConfig};
use actix_web::{HttpResponse, get};

use super::problem::Problem;
use crate::api::Readiness;
use crate::ops::Ops;

pub fn routes(config: &mut ServiceConfig) {
    config.service(alive).service(ready).service(metrics);
}

#[get("/healthz")]
async fn alive() -> &'static str {
    "ok\n"
}

/// Trouble with chat leaves it ready: turning webhooks away would mend nothing.
#[get("/readyz")]
async fn ready(ops: Data<Ops>) -> Result<HttpResponse, Problem> {
    let mut problems = ops.problems().await?;
    problems.iter_mut().for_each(|problem| problem.faults = None);
    let status = if problems.is_empty() { "ready" } else { "degraded" };
    Ok(HttpResponse::Ok().json(Readiness { status: status.to_owned(), problems }))
}

#[get("/metrics")]
async fn metrics(ops: Data<Ops>) -> Result<HttpResponse, Problem> {
    let text = ops.metrics_text().await?;
    Ok(HttpResponse::Ok()
        .content_type("application/openmetrics-text; version=1.0.0; charset=utf-8")
        .body(text))
}
