//! A party's sheets as one document.

use super::{Format, Header, Printer};
use crate::diagnostic::{Key, Look, Report};
use crate::game::MemberId;
use crate::play::{Campaign, Character};
use crate::view::Depth;

/// Whose sheets a document has.
#[derive(Clone, Copy, Debug)]
pub enum Shown<'s> {
    /// Every member in play, and the party's own.
    Everyone,
    /// A member's name or position, `all` for the players' characters, or `party`.
    Named(&'s str),
    /// Those who have just been made.
    New {
        /// How many [members](Campaign::members) there were before them.
        after: usize,
        /// The seed that they were made with.
        seed: u64,
    },
}

impl Campaign {
    /// A whole document, so that a mistake in a sheet or template shows before anything is written.
    pub fn document(&self, shown: Shown, format: Format) -> Result<Vec<u8>, Report> {
        let mut party = if format.explains() { self.party()? } else { self.present()? };
        let run = &party.eval.world.run;
        let mut members: Vec<MemberId> = match shown {
            Shown::Everyone => run.active().collect(),
            Shown::New { after, .. } => run.active().filter(|member| member.index() > after).collect(),
            Shown::Named(who) if Key::same(who, "all") => run.players().collect(),
            Shown::Named(who) => vec![party.roster().find(who)?],
        };
        let is_about_party = matches!(shown, Shown::Everyone) || members == [MemberId::PARTY];
        members.retain(|&member| member != MemberId::PARTY);
        let seed = if let Shown::New { seed, .. } = shown { seed } else { self.seed };
        let mut header = Header::new(&mut party, seed).map_err(|problem| self.rules().report(problem))?;
        if !matches!(shown, Shown::New { .. }) {
            header.shows_party = is_about_party && (header.shows_party || members.is_empty() || !format.explains());
        }
        let printer = Printer::new(format, header, Some(party.game()), None);
        let mut part = printer.part(true);
        members.iter().try_for_each(|&member| part.member(&mut party.member(member)))?;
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
