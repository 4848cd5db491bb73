//! A brain's operations as Model Context Protocol tools. One server answers for one brain.

mod server;
mod tools;

use std::time::Duration;

use brain_base::{Error, Result};
use brain_ops::Brain;
use rmcp::ServiceExt;
use server::Server;

/// After a failed sync, so that a full disk is not tried in a tight loop.
const PAUSE: Duration = Duration::from_secs(5);

/// Serves on stdin and stdout until the client hangs up.
pub fn serve_stdio(brain: Brain) -> Result<()> {
    let server = Server::new(keep_current(brain)?);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let service = server.serve(rmcp::transport::stdio()).await.map_err(|error| error.to_string())?;
        service.waiting().await.map(drop).map_err(|error| error.to_string())
    });
    runtime.shutdown_background();
    served.map_err(|cause| {
        Error::failed(format!("the MCP session failed: {cause}")).hint("`brain serve` is for an MCP client to start")
    })
}

/// Syncs in the background as the folder changes, so that a question seldom has to.
fn keep_current(brain: Brain) -> Result<Brain> {
    let brain = brain.watched()?;
    let follower = brain.clone();
    std::thread::spawn(move || {
        loop {
            // The next question meets the same failure, and reports it.
            if follower.follow().is_err() {
                std::thread::sleep(PAUSE);
            }
        }
    });
    Ok(brain)
}
