//! `standcall mcp`

use crate::agents::tools::TOOLS;
use std::path::Path;
use std::sync::Arc;

use rmcp::ServiceExt;

use super::failure::Failure;
use super::remote::Remote;
use crate::web::mcp::Mcp;

/// Each call goes to the running service, so an agent's machine holds nothing but its token.
pub async fn run(config: &Path) -> Result<(), Failure> {
    let remote = Arc::new(Remote::of_agent(config)?);
    // If the service does not answer, all are listed, and the first call says what is wrong.
    let allowed = remote.get("tools", &()).await;
    let tools = allowed.unwrap_or_else(|_| TOOLS.iter().map(|tool| tool.name.to_owned()).collect());
    let call = move |name, arguments| {
        let remote = Arc::clone(&remote);
        async move { remote.post(&format!("tools/{name}"), &arguments).await.map_err(Failure::into_problem) }
    };
    let no_client = |why| {
        Failure::failed(format!(
            "No MCP client spoke on standard input: {why}.\nFix: have the agent's runtime start this command."
        ))
    };
    Mcp { call, tools }
        .serve(rmcp::transport::stdio())
        .await
        .map_err(no_client)?
        .waiting()
        .await
        .map(drop)
        .map_err(Failure::failed)
}
