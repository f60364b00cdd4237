//! What every feature is built on.

mod caller;
mod error;
mod files;
mod leader;
mod links;
mod live_config;
mod map_cache;
mod roster_file;
mod secrets;
mod storage;
mod visibility;

pub use self::caller::{require_agent, require_scope};
pub use self::error::{Error, quoted, unknown_person};
pub use self::files::off_thread;
pub use self::leader::Leader;
pub use self::links::{Links, STUCK_PAGE};
pub use self::live_config::{LiveConfig, LivePolicies};
pub use self::map_cache::{Context, MapCache};
pub use self::roster_file::RosterFile;
pub use self::secrets::{new_notice_id, random_text, same_secret};
pub use self::storage::Storage;
pub use self::visibility::Visibility;
