//! `rulekit why`.

use std::path::PathBuf;

use super::flags::{Destination, Format, TextOrJson};
use super::{Done, saves};
use crate::diagnostic::Problem;
use crate::game::{MemberId, Owner};

#[derive(clap::Args, Debug)]
pub struct Why {
    /// The save
    save: PathBuf,
    /// A stat or formula, or a sum such as "mod(STR) + 2"
    name: String,
    /// The member: a name or a position
    #[arg(long, value_name = "NAME")]
    who: Option<String>,
    #[command(flatten)]
    destination: Destination<TextOrJson>,
}

impl Why {
    pub fn run(&self) -> Done {
        let campaign = saves::open(&self.save)?.campaign;
        let game = campaign.rules().game();
        let value = game
            .value_named(&self.name)
            .ok()
            .filter(|_| !self.name.contains(['(', '.', '+', '-']))
            .map(|value| &game.values[value]);
        let (text, is_shared) =
            value.map_or((self.name.clone(), false), |value| (value.name.clone(), value.owner == Owner::Party));
        let (campaign, formula) =
            campaign.with(|additions| additions.typed_formula("the name", &text, Some(&crate::game::Type::Unknown)))?;
        if campaign.rules().game().functions[formula].body.rolls {
            return Err(Problem::refusal(format!("`{text}` rolls dice, so it has no one value"))
                .help("`rulekit roll --as` rolls it, and `rulekit odds --as` gives its odds")
                .into());
        }
        let mut party = campaign.party()?;
        let member = match &self.who {
            Some(who) => party.find(who)?,
            None if is_shared => MemberId::PARTY,
            None => party.select_one(None)?,
        };
        let why = party.member(member).why_formula(formula).map_err(|problem| campaign.rules().report(problem))?;
        let (format, output) = self.destination.open()?;
        output.all(&if format == Format::Json { crate::sheet::safe_json(&why) + "\n" } else { why.to_string() })
    }
}
