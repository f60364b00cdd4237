//! Gets the bot into its configured rooms. Any other invitation is left open, in case its room is
//! configured later.

use std::collections::BTreeSet;
use std::time::Duration;

use matrix_sdk::RoomState;
use matrix_sdk::ruma::OwnedRoomId;
use tokio::sync::watch;
use tokio::time::sleep;

use super::Matrix;
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, Effect};
use crate::domain::base::provider::RoomId;

const RETRY_AFTER: Duration = Duration::from_secs(5);

/// Tries each configured room once, and again whenever there is an invitation to it.
pub async fn run(matrix: &Matrix, mut configured: watch::Receiver<Vec<RoomId>>) {
    let mut synced = matrix.synced.subscribe();
    let mut tried = BTreeSet::new();
    let mut refused_invitations = BTreeSet::new();
    loop {
        tokio::select! {
            _ = synced.changed() => {}
            Ok(()) = configured.changed() => {}
        }
        let Some(session) = matrix.session.get().filter(|_| *synced.borrow()) else { continue };
        let wanted: BTreeSet<OwnedRoomId> =
            configured.borrow().iter().filter_map(|room| room.id.parse().ok()).collect();
        tried.retain(|room| wanted.contains(room));
        let state = |room: &OwnedRoomId| session.client.get_room(room).map(|room| room.state());
        refused_invitations.retain(|room| state(room) == Some(RoomState::Invited));

        let invited: BTreeSet<_> =
            wanted.iter().filter(|room| state(room) == Some(RoomState::Invited)).cloned().collect();
        let mut due = &(&wanted - &tried) | &(&invited - &refused_invitations);
        tried.extend(wanted);
        due.retain(|room| state(room) != Some(RoomState::Joined));
        let mut pause = None;
        for room in due {
            let joining = Box::pin(session.join(&room));
            match Deadline::start().run(Effect::Reads, joining).await {
                Ok(()) => tracing::info!(%room, "joined a Matrix room"),
                Err(error @ (ChatError::Forbidden(_) | ChatError::Rejected(_))) => {
                    tracing::warn!(%room, %error, "cannot join a Matrix room; invite {}", session.me);
                    refused_invitations.extend((state(&room) == Some(RoomState::Invited)).then_some(room));
                }
                Err(error) => {
                    tried.remove(&room);
                    pause = pause.max(Some(error.wait().max(RETRY_AFTER)));
                }
            }
        }
        if let Some(pause) = pause {
            sleep(pause).await;
            synced.mark_changed();
        }
    }
}
