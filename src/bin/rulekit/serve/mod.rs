//! The server under `rulekit serve`. It has the sockets, and the library has the pages.

mod network;
mod rates;
mod server;

pub use network::addresses;
pub use server::run;
