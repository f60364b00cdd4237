//! Standcall's promises, each told as a story against the real service. One topic a file.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

#[path = "../support/mod.rs"]
mod support;
mod teams;

mod access;
mod addressing;
mod agents;
mod backups;
mod chat;
mod commands;
mod comments;
mod database;
mod delivery;
mod disclosure;
mod encryption;
mod fairness;
mod files;
mod fixes;
mod fixture;
mod gate;
mod github;
mod health;
mod holidays;
mod horizons;
mod layers;
mod limits;
mod map;
mod messages;
mod outages;
mod pages;
mod picks;
mod processes;
mod reference;
mod replicas;
mod replies;
mod routing;
mod settings;
mod setup;
mod simulation;
mod stands;
mod steps;
mod sweeps;
mod tell;
mod told;
mod turns;
mod urgent;
mod visibility;
mod webhooks;
