//! The pages of `rulekit serve`, with no socket, file or browser.

mod builder;
mod crawl;
mod keys;
mod memory;
mod play;
mod visitor;
mod workbench;
