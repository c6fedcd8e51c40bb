//! A party's sheets as one document.

use super::{Format, Header, Printer};
use crate::diagnostic::{Key, Look, Problem, Report};
use crate::eval::{Luck, Outcome};
use crate::game::MemberId;
use crate::play::{Campaign, Character, Options, Party, Plan};
use crate::view::{Card, Depth};

/// Whose sheets a document has.
#[derive(Clone, Copy, Debug)]
pub enum Shown<'s> {
    /// Every member in play, and the party's own.
    Everyone,
    /// Members' names or positions with commas between them, `all` for the players' characters, `everyone`,
    /// or `party`.
    Named(&'s str),
    /// The same for a player, without the party's seed where the format is HTML.
    Own(&'s str),
    /// Those who have just been made.
    New {
        /// How many [members](Campaign::members) there were before them.
        after: usize,
        /// The seed that they were made with.
        seed: u64,
    },
}

impl Shown<'_> {
    fn members(self, party: &Party) -> Result<Vec<MemberId>, Report> {
        let run = &party.eval.world.run;
        Ok(match self {
            Self::Everyone => run.active().collect(),
            Self::New { after, .. } => run.active().filter(|member| member.index() > after).collect(),
            Self::Named(who) if Key::same(who, "all") => run.players().collect(),
            Self::Named(who) | Self::Own(who) => party.roster().select_even_retired(Some(who))?,
        })
    }
}

impl Campaign {
    /// A whole document, so that a mistake in a sheet or template shows before anything is written.
    pub fn document(&self, shown: Shown, format: Format) -> Result<Vec<u8>, Report> {
        let mut party = if format.explains() { self.party()? } else { self.present()? };
        let members = shown.members(&party)?;
        self.document_of(&mut party, members, shown, format)
    }

    /// A document for each member, with the member's name.
    pub fn documents(&self, shown: Shown, format: &Format) -> Result<Vec<(String, Vec<u8>)>, Report> {
        let mut party = if format.explains() { self.party()? } else { self.present()? };
        let members = shown.members(&party)?;
        let shown = if let Shown::Everyone = shown { Shown::Named("everyone") } else { shown };
        let one = |member| {
            let document = self.document_of(&mut party, vec![member], shown, format.clone())?;
            Ok((party.eval.world.name_of(member).to_owned(), document))
        };
        members.into_iter().map(one).collect()
    }

    fn document_of(
        &self,
        party: &mut Party,
        mut members: Vec<MemberId>,
        shown: Shown,
        format: Format,
    ) -> Result<Vec<u8>, Report> {
        let is_about_party = matches!(shown, Shown::Everyone) || members.contains(&MemberId::PARTY);
        members.retain(|&member| member != MemberId::PARTY);
        let seed = if let Shown::New { seed, .. } = shown { seed } else { self.seed };
        let mut header = Header::new(party, seed).map_err(|problem| self.rules().report(problem))?;
        if !matches!(shown, Shown::New { .. }) {
            header.shows_party = is_about_party && (header.shows_party || members.is_empty() || !format.explains());
        }
        header.hides_seed = matches!(shown, Shown::Own(_));
        let printer = Printer::new(format, header, Some(party.game()), None);
        let mut part = printer.part(true);
        members.iter().try_for_each(|&member| part.member(&mut party.member(member)))?;
        Ok([printer.head()?, part.finish(), printer.tail()?].concat())
    }
}

impl crate::compile::Rules {
    /// An empty sheet, to be filled in by hand. Of the options, only the kind counts.
    pub fn blank_sheet(&self, options: &Options, format: Format) -> Result<Vec<u8>, Report> {
        if !matches!(format, Format::Text(_) | Format::Markdown | Format::Html) {
            return Err(Problem::refusal("an empty sheet can be text, Markdown or HTML").into());
        }
        let (rules, plan) = self.clone().with(|additions| Plan::new(additions, options))?;
        let drawn = || -> Outcome<(Header, Card)> {
            let mut party = Party::empty(rules.game(), Luck::default())?;
            let member = crate::steps::members::add_member(&mut party.eval, plan.kind())?;
            let header = Header {
                ruleset: rules.game().name.clone(),
                credit: rules.game().credit.clone(),
                is_blank: true,
                ..Header::default()
            };
            Ok((header, Card { sheet: party.member(member).blank_sheet()?, ..Card::default() }))
        };
        let (header, card) = drawn().map_err(|problem| rules.report(problem))?;
        let printer = Printer::new(format, header, Some(rules.game()), None);
        let mut part = printer.part(true);
        part.card(&card)?;
        Ok([printer.head()?, part.finish(), printer.tail()?].concat())
    }
}

impl Character<'_, '_> {
    /// The sheet as plain text, 80 columns wide.
    pub fn sheet(&mut self) -> Result<String, Report> {
        let game = self.party.game();
        let sheet = self.build_sheet(Depth::Figures).map_err(|problem| game.sources.report(problem))?;
        Ok(super::text::sheet(&sheet, &game.name, Look::Plain))
    }
}
