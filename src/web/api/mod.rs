//! `/api/v1`: its routes, and their description.

mod map;
mod reads;
mod stands;
mod tokens;
mod tools;

use actix_web::http::StatusCode;
use actix_web::middleware::from_fn;
use actix_web::web::{self, Json, JsonConfig, PathConfig, ServiceConfig};
use actix_web::{HttpResponse, error, post};
use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};

use super::caller::{Operator, authorize};
use super::problem::Problem;
use crate::api::Status;
use crate::ops::Ops;

type Answer<T> = Result<Json<T>, Problem>;

pub const BODY_LIMIT: usize = 1 << 20;

#[derive(OpenApi)]
#[openapi(
    info(title = "Standcall", description = "Verdicts, the ledger of asks, the audit log, the map, and agents' tools."),
    servers((url = "/api/v1")),
    security(("bearer" = [])),
    paths(
        reads::pulls, reads::pull, reads::explain, reads::asks, reads::audit, reads::suggest, reads::status, reads::insights,
        tools::tell, tools::usable, reads::requests, pause, resume,
        map::ask, map::index, map::changes, map::observe, map::review, map::preview, map::correct, map::import, map::export, map::roster,
        tokens::create, tokens::list, tokens::revoke, tokens::confirm, stands::send_test, stands::read_test,
    ),
    components(schemas(Problem, crate::domain::asks::finding::FindingKind)),
)]
struct Api;

pub fn routes(config: &mut ServiceConfig) {
    let bodies =
        JsonConfig::default().limit(BODY_LIMIT).content_type_required(false).error_handler(|why, _| {
            let status = match &why {
                error::JsonPayloadError::Deserialize(why) if why.is_data() => {
                    StatusCode::UNPROCESSABLE_ENTITY
                }
                _ => error::ResponseError::status_code(&why),
            };
            Problem::unreadable(status, why).into()
        });
    let guarded = web::scope("/api/v1")
        .wrap(from_fn(authorize))
        .app_data(bodies)
        .app_data(PathConfig::default().error_handler(|_, _| no_route().into()))
        .service((reads::pulls, reads::pull, reads::explain, reads::asks, reads::audit, reads::suggest))
        .service((
            reads::status,
            reads::insights,
            tools::tell,
            tools::usable,
            tools::call,
            reads::requests,
            pause,
            resume,
        ))
        .service((
            map::index,
            map::changes,
            map::observe,
            map::review,
            map::preview,
            map::correct,
            map::import,
            map::export,
            map::roster,
            map::ask,
        ))
        .service((tokens::create, tokens::list, tokens::revoke, tokens::confirm))
        .service((stands::send_test, stands::read_test))
        .default_service(web::to(async || Err::<HttpResponse, _>(no_route())));
    config.route("/api/v1/openapi.json", web::get().to(describe)).service(guarded);
}

fn no_route() -> Problem {
    Problem::new(
        StatusCode::NOT_FOUND,
        "not_found",
        "There is no such route. /api/v1/openapi.json lists them all.",
    )
}

async fn describe() -> Json<Value> {
    let mut api = Api::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    api.components.get_or_insert_default().add_security_scheme("bearer", bearer);
    let mut api = json!(api);
    tools::describe(&mut api);
    Json(api)
}

/// Stop sending to chat
#[utoipa::path(post, path = "/pause", responses((status = 200, description = "Paused", body = Status)))]
#[post("/pause")]
async fn pause(ops: Operator<Ops>) -> Result<Json<Status>, Problem> {
    ops.pause(true).await?;
    Ok(Json(ops.status().await?))
}

/// Send again, starting with what fell due during the pause
#[utoipa::path(post, path = "/resume", responses((status = 200, description = "Resumed", body = Status)))]
#[post("/resume")]
async fn resume(ops: Operator<Ops>) -> Result<Json<Status>, Problem> {
    ops.pause(false).await?;
    Ok(Json(ops.status().await?))
}
