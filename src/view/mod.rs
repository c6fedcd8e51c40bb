//! What there is to see of a game or a party, as data that can be serialised. Each face draws it in its own way.

mod blank;
mod build;
mod company;
mod contents;
mod data;
mod detail;
mod form;
mod glance;
mod handling;
mod living;
mod model;
mod rolls;
mod shop;
mod things;
mod throw;
mod topic;

pub(crate) use build::Depth;
pub use company::MemberInfo;
pub use contents::{ActionInfo, ChoiceInfo, Contents, Definition, InputInfo};
pub use data::{Card, MemberData, ThingData};
pub use detail::{Adjustable, Detail, Measure, Reason};
pub use form::{ActionForm, Entering, FormField, Pickable};
pub use glance::Glance;
pub use handling::{Found, Held, HeldGauge, Named};
pub use living::{Living, Panel, PanelKind, Row, Shortcut};
pub use model::{BLANK, Body, Boxes, Figure, Listed, Section, Sheet};
pub use rolls::{RollInfo, TableInfo};
pub use shop::{Offered, Shop, Ware};
pub use throw::{Throw, Thrower, Throwing};
pub use topic::Topic;
