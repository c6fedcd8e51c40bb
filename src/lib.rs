//! A rules interpreter for tabletop role-playing games.
//!
//! [`Rules`] is a compiled ruleset. A [`Campaign`] is a party that is played by [`Command`]s and
//! kept in a [`Save`]. A [`Generator`] makes characters in bulk, and a [`Roll`] is a dice formula
//! with its [`Odds`]. What there is to see of them is data in [`view`], and [`editor`] helps to
//! write rulesets. Every failure is a [`Report`], which prints as the command line shows it.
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
//! The default features build the `rulekit` program, and another program can leave them out. The feature `web` has
//! only the pages of `rulekit serve`.

mod check;
mod compile;
mod diagnostic;
mod dice;
pub mod editor;
mod eval;
mod formula;
mod game;
pub mod limits;
mod odds;
mod play;
mod record;
mod ruleset;
mod save;
mod sheet;
mod starter;
mod steps;
pub mod text;
mod tune;
mod value;
pub mod view;
#[cfg(feature = "web")]
pub mod web;

pub use check::TestRun;
pub use compile::Rules;
pub use diagnostic::{Code, Look, Report, Severity};
pub use eval::{Asks, Offer, Question, QuestionKind, Reply};
pub use odds::{About, Comparison, InOrder, Odds, OddsTable, RuleChange, Sampling, Workers};
pub use play::{
    Attempt, Campaign, Character, Command, CustomThing, GearVerb, Generator, Maker, Options, Order, Party, Request,
    Roll, Roller, Task, ValueKey,
};
pub use record::{Entry, Log, Logged, Move, Thrown, Why};
pub use ruleset::{Care, Files, Origin, Watched, bundled_names, json_schema};
pub use save::{Save, SaveFile};
pub use sheet::{Batch, Format, Handout, Shown, Template};
pub use starter::starter;
pub use value::{Decimal, Value};
