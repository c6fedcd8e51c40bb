//! What there is to see of a game or a party, as data that can be serialised. Each face draws it in its own way.

mod blank;
mod build;
mod contents;
mod data;
mod glance;
mod model;
mod shop;
mod things;
mod throw;

pub(crate) use build::Depth;
pub use contents::{ActionInfo, ChoiceInfo, Contents, Definition, InputInfo, OpenAction};
pub use data::{Card, MemberData, ThingData};
pub use glance::Glance;
pub use model::{BLANK, Body, Boxes, Figure, Listed, Section, Sheet};
pub use shop::{Shop, Ware};
pub use throw::{Throw, Thrower, Throwing};
