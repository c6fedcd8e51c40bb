//! One test binary, with a file for each feature.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::disallowed_methods)]

mod adventure;
mod asking;
mod brute_force;
mod campaigns;
mod corrections;
mod diagnostics;
mod docs;
mod editor;
mod editor_client;
mod editor_names;
mod entries;
mod files;
mod formats;
mod formulas;
mod games;
mod generation;
mod hyrule;
mod language;
mod layers;
mod limits;
mod meanings;
mod never_panics;
mod odds;
mod pages;
mod paper;
mod promises;
mod quick;
mod record;
mod rules_hold;
mod saves;
mod server;
mod srd5;
mod support;
mod tables;
mod templates;
mod things;
mod tuning;
mod variants;
mod views;
mod words;
