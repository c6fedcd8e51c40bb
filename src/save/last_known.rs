//! With its ruleset missing or broken, a save still has the sheets as they were last written.

use super::SaveFile;
use crate::diagnostic::{Key, Problem, Report};
use crate::sheet::{Format, Header, Printer};
use crate::view::Card;

impl SaveFile {
    /// Whether it has been edited by hand since its sheets were last written. Nothing if it has no sheets.
    pub fn is_edited(&self) -> Option<bool> {
        self.snapshot.as_ref().map(|snapshot| snapshot.record != self.record)
    }

    /// Those sheets, of everyone or of the members that `who` names.
    pub fn last_known(&self, who: Option<&str>, format: Format) -> Result<Vec<u8>, Report> {
        let snapshot = self.snapshot.as_ref().ok_or_else(|| Problem::refusal("this save keeps no sheets"))?;
        let active = || snapshot.cards.values().filter(|card| !card.data.retired);
        let cards: Vec<&Card> = match who.map(Key::loose) {
            None => active().collect(),
            Some(who) if &*who == "all" => active().filter(|card| card.data.kind.is_none()).collect(),
            Some(who) if &*who == "party" => Vec::new(),
            Some(who) => {
                let named = snapshot
                    .cards
                    .values()
                    .find(|card| card.data.name.as_ref().is_some_and(|name| Key::loose(name) == who));
                let placed = || active().nth(who.parse::<usize>().ok()?.checked_sub(1)?);
                let nobody = || Problem::refusal(format!("nobody in the party is called `{}`", &*who));
                vec![named.or_else(placed).ok_or_else(nobody)?]
            }
        };
        let header = Header { shows_party: who.is_none() || cards.is_empty(), ..snapshot.header.clone() };
        let printer = Printer::new(format, header, None, cards.first().copied());
        let mut part = printer.part(true);
        cards.iter().try_for_each(|card| part.card(card))?;
        Ok([printer.head()?, part.finish(), printer.tail()?].concat())
    }
}
