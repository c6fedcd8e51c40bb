//! A rules interpreter for tabletop role-playing games.
//!
//! [`Rules`] is a compiled ruleset. A [`Campaign`] is a party that is played by [`Command`]s and
//! kept in a [`Save`]. A [`Generator`] makes characters in bulk, and a [`Roll`] is a dice formula
//! with its [`Odds`]. Every failure is a [`Report`], which prints as the command line shows it.
//!
//! ```
//! use rulekit::{Campaign, Command, Options, Rules, Save, Value};
//!
//! let rules = Rules::bundled("adventure")?;
//! let mut campaign = Campaign::new(rules, &Options { seed: 7, ..Options::default() }, 1)?;
//! campaign.apply(Command::Assign("xp += 1001".into()))?;
//! campaign.apply(Command::Advance { once: false })?;
//! assert_eq!(campaign.party()?.character("1")?.value("level")?, Value::Number(2));
//!
//! let text = Save::new(campaign, "adventure").to_text()?;
//! let save = Save::parse("hero.toml", &text, Rules::bundled)?;
//! println!("{}", save.campaign.party()?.character("1")?.sheet()?);
//! # Ok::<(), rulekit::Report>(())
//! ```
//!
//! Where a person makes the choices, [`Campaign::attempt`] gives each [`Question`] as data:
//!
//! ```
//! use rulekit::{Asks, Attempt, Campaign, Options, Reply, Request, Rules, Task};
//!
//! let rules = Rules::parse("game.toml", r#"
//!     stats.home = "Home"
//!     create.steps = [{ choose = "home", from = ["Hill", "Dale"] }]
//! "#)?;
//! let mut campaign = Campaign::empty(rules, 7);
//! let request = Request::new(Task::Make(Options::default(), 1), Asks::OpenChoices);
//! let mut replies = Vec::new();
//! while let Attempt::Ask(question) = campaign.attempt(&request, &replies)? {
//!     replies.truncate(question.place);
//!     replies.push(if question.label == "Home" { Reply::Options(vec![1]) } else { Reply::Leave });
//! }
//! assert!(campaign.party()?.character("1")?.sheet()?.contains("Dale"));
//! # Ok::<(), rulekit::Report>(())
//! ```
//!
//! For many characters, look a value up once and reuse one [`Maker`] on each thread:
//!
//! ```
//! use rulekit::{Generator, Options, Rules, Value};
//!
//! let rules = Rules::parse("game.toml", r#"
//!     stats.might = "Might"
//!     create.steps = ["might = 3d6"]
//! "#)?;
//! let might = rules.key("might")?;
//! let generator = Generator::new(rules, &Options::default())?;
//! let mut maker = generator.maker()?;
//! for index in 0..1000 {
//!     assert!(matches!(maker.character(index)?.get(might)?, Value::Number(3..=18)));
//! }
//! # Ok::<(), rulekit::Report>(())
//! ```
//!
//! The default feature `cli` builds the command line and the language server. A program can leave it out.

// Rendering, lints and the like are reached only through the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compile;
mod diagnostic;
mod dice;
mod eval;
mod formula;
mod game;
mod limits;
#[cfg(feature = "cli")]
mod lsp;
mod odds;
mod play;
mod ruleset;
mod save;
mod sheet;
mod steps;
mod value;

pub use compile::Rules;
pub use diagnostic::{Code, Look, Report, Severity};
pub use eval::{Asks, Offer, Question, QuestionKind, Reply};
pub use odds::Odds;
pub use play::{
    Attempt, Campaign, Character, Command, CustomThing, Entry, GearVerb, Generator, Maker, Options, Order, Party,
    Request, Roll, Roller, Task, ValueKey, Why,
};
pub use ruleset::{Files, Origin, bundled_names};
pub use save::Save;
pub use value::{Decimal, Value};
