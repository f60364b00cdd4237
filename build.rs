//! Gives the binary its commit, and its allocator's settings.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-env-changed=STANDCALL_COMMIT");
    let commit = env::var("STANDCALL_COMMIT").ok().filter(|commit| !commit.is_empty()).or_else(checked_out);
    println!("cargo::rustc-env=STANDCALL_COMMIT={}", commit.as_deref().unwrap_or("unknown commit"));
    #[cfg(feature = "jemalloc")]
    configure_jemalloc();
}

fn git(arguments: &[&str]) -> Option<String> {
    let output =
        Command::new("git").args(arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}

/// `None` for sources that are not a checkout of their own.
fn checked_out() -> Option<String> {
    git(&["ls-files", "--error-unmatch", "build.rs"])?;
    let log =
        git(&["rev-parse", "--git-path", "logs/HEAD"]).filter(|log| std::fs::exists(log).unwrap_or(false));
    log.iter().for_each(|log| println!("cargo::rerun-if-changed={log}"));
    git(&["rev-parse", "--short=9", "HEAD"])
}

/// jemalloc reads its settings from a symbol. Rust could export one only with `unsafe`.
#[cfg(feature = "jemalloc")]
fn configure_jemalloc() {
    println!("cargo::rerun-if-changed=src/malloc_conf.c");
    for object in cc::Build::new().file("src/malloc_conf.c").compile_intermediates() {
        println!("cargo::rustc-link-arg-bins={}", object.display());
    }
}
