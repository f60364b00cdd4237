//! Watches the two files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use notify::event::{AccessKind, AccessMode};
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

use crate::ops::Features;

/// Lets an editor finish writing.
const QUIET: Duration = Duration::from_millis(200);

pub async fn run(features: Arc<Features>) {
    let config = features.config.get();
    let changed = Arc::new(Notify::new());
    let _watcher = watch(&[config.path().to_owned(), config.roster.clone()], Arc::clone(&changed)).inspect_err(|error| {
        tracing::warn!(%error, "the configuration and the roster cannot be watched, so they are read again only at each sweep");
    });
    loop {
        once(&features).await;
        changed.notified().await;
        tokio::time::sleep(QUIET).await;
    }
}

pub async fn once(features: &Features) {
    if let Err(error) = features.ops.reload_config().await {
        tracing::error!("the configuration's changes could not be applied: {error}");
    }
    if let Err(error) = features.people.reload_roster().await {
        tracing::error!("the roster's changes could not be applied: {error}");
    }
}

/// Watches folders, since editors and Kubernetes replace a file, or a link to it, and do not write to it.
fn watch(files: &[PathBuf], changed: Arc<Notify>) -> notify::Result<impl Watcher + use<>> {
    let paths: Vec<_> =
        files.iter().flat_map(|file| [std::path::absolute(file), file.canonicalize()]).flatten().collect();
    let names: Vec<_> = paths.iter().filter_map(|path| path.file_name()).map(ToOwned::to_owned).collect();
    // Linux can report a file's closing in place of each write, which spares it the database's.
    let kinds = match cfg!(target_os = "linux") {
        true => (EventKindMask::CORE - EventKindMask::MODIFY_DATA) | EventKindMask::ACCESS_CLOSE,
        false => EventKindMask::CORE,
    };
    let mut watcher = RecommendedWatcher::new(
        move |event: notify::Result<Event>| {
            let is_ours = |path: &PathBuf| {
                path.file_name().is_some_and(|name| names.iter().any(|watched| watched == name))
            };
            // The database is often in the same folder, and is written all the time.
            let matters = |event: Event| match event.kind {
                EventKind::Access(AccessKind::Close(AccessMode::Write)) => event.paths.iter().any(is_ours),
                EventKind::Access(_) => false,
                EventKind::Modify(notify::event::ModifyKind::Data(_)) => event.paths.iter().any(is_ours),
                _ => true,
            };
            if event.map_or(true, matters) {
                changed.notify_one();
            }
        },
        notify::Config::default().with_event_kinds(kinds),
    )?;
    for folder in paths.iter().filter_map(|path| path.parent()).filter(|folder| folder.is_dir()) {
        watcher.watch(folder, RecursiveMode::NonRecursive)?;
    }
    Ok(watcher)
}
