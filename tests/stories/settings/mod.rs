//! Changing things while the service runs, in the files or on the Settings page.

mod forms;
mod reloading;
