//! `POST /api/v1/tools/{name}`, and `POST /api/v1/tell` for the one that operators use most.

use crate::agents::tools::allowed;
use actix_web::get;
use actix_web::web::{Data, Json, Path, ReqData};
use actix_web::{HttpRequest, post};
use serde_json::{Value, json};

use super::Answer;
use crate::agents::tools::TOOLS;
use crate::domain::messaging::audit::AuditEntry;
use crate::domain::people::principal::Principal;
use crate::ops::Features;
use crate::outbox::Tell;
use crate::web::problem::Problem;
use crate::web::tools::Toolbox;

/// Send one message to one exact roster name
#[utoipa::path(post, path = "/tell", request_body = Tell, responses(
    (status = 200, description = "Sent", body = AuditEntry),
    (status = 422, description = "Refused, and nothing was sent", body = Problem),
    (status = 502, description = "A mismatch, a failure or an unknown outcome", body = Problem),
))]
#[post("/tell")]
pub async fn tell(
    features: Data<Features>,
    caller: ReqData<Principal>,
    request: HttpRequest,
    body: Json<Value>,
) -> Answer<Value> {
    Ok(Json(Toolbox::new(features, caller, &request).call("tell", &body).await?))
}

/// The names of the tools that this token may use
#[utoipa::path(get, path = "/tools", responses((status = 200, description = "Their names", body = Vec<String>)))]
#[get("/tools")]
pub async fn usable(caller: ReqData<Principal>) -> Json<Vec<String>> {
    Json(allowed(&caller))
}

#[post("/tools/{name}")]
pub async fn call(
    features: Data<Features>,
    caller: ReqData<Principal>,
    request: HttpRequest,
    name: Path<String>,
    body: Json<Value>,
) -> Answer<Value> {
    Ok(Json(Toolbox::new(features, caller, &request).call(&name, &body).await?))
}

/// Each tool as a path of the OpenAPI document.
pub fn describe(api: &mut Value) {
    let content = |schema| json!({ "application/json": { "schema": schema } });
    for tool in TOOLS {
        api["paths"][format!("/tools/{}", tool.name)] = json!({ "post": {
            "operationId": format!("tool_{}", tool.name),
            "description": format!("{} Its scope is {}.", tool.description, tool.scope),
            "requestBody": { "required": true, "content": content(Value::from(tool.arguments())) },
            "responses": { "200": { "description": "Its answer", "content": content(json!({ "type": "object" })) } },
        } });
    }
}
