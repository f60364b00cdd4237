//! Backups that need no care.
