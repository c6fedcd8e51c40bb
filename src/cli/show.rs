//! `rulekit show`.

use std::path::PathBuf;

use super::flags::SheetFlags;
use super::output;
use super::{Done, Failure, saves};
use crate::diagnostic::{Key, Problem, Report, words};
use crate::game::MemberId;
use crate::play::Party;
use crate::save::{Save, SaveFile};
use crate::sheet::{Card, Format, Header, Printer};

#[derive(clap::Args, Debug)]
pub struct Show {
    /// The save
    save: PathBuf,
    /// Only this member: a name, a position, `all` for the players' characters, or `party`
    #[arg(long, value_name = "NAME")]
    who: Option<String>,
    #[command(flatten)]
    sheets: SheetFlags,
}

/// A whole document, so that a mistake in a sheet or template shows before anything is written.
pub fn document(party: &mut Party, members: &[MemberId], header: Header, format: Format) -> Done<Vec<u8>> {
    let game = party.game();
    let printer = Printer::new(format, header, Some(game), None);
    let mut part = printer.part(true);
    let written = members.iter().try_for_each(|&member| part.member(&mut party.member(member)));
    let pieces = written
        .and_then(|()| Ok([printer.head()?, part.finish(), printer.tail()?]))
        .map_err(|problem| game.sources.report(problem))?;
    Ok(pieces.concat())
}

impl Show {
    pub fn run(&self) -> Done {
        let file = saves::read(&self.save)?;
        let rules = match saves::load_ruleset(&file, &self.save) {
            Ok(rules) => rules,
            Err(report) => return self.last_known(file, report),
        };
        let (rules, (format, output)) = rules.with(|additions| self.sheets.open(|| additions.sources()))?;
        let save = Save::open(file, rules)?;
        saves::tell_notices(&save);
        let campaign = &save.campaign;
        let mut party = if format.explains() { campaign.party()? } else { campaign.bind()? };
        let mut members: Vec<MemberId> = match self.who.as_deref() {
            None => party.machine.run.active().collect(),
            Some(who) if Key::same(who, "all") => party.machine.run.players().collect(),
            Some(who) => vec![party.find(who)?],
        };
        let shows_party = self.who.is_none() || members == [MemberId::PARTY];
        members.retain(|&member| member != MemberId::PARTY);
        let header = Header::new(&mut party, campaign.seed).map_err(|problem| campaign.rules().report(problem))?;
        let shows_party = shows_party && (header.shows_party || members.is_empty() || !format.explains());
        output.all(document(&mut party, &members, Header { shows_party, ..header }, format)?)?;
        let retired: Vec<&str> =
            campaign.record.members.values().filter(|member| member.retired).map(|member| &*member.name).collect();
        if self.who.is_none() && !retired.is_empty() {
            output::note(format!("out of play: {} (`--who` shows them)", words::list(retired, "and")));
        }
        Ok(())
    }

    /// With its ruleset missing or broken, a save still has the sheets as they were last written.
    fn last_known(&self, file: SaveFile, report: Report) -> Done {
        let Some(snapshot) = file.snapshot else { return Err(report.into()) };
        Failure::from(report).tell();
        let edits = if snapshot.record == file.record { "" } else { ", without the edits made by hand since" };
        output::note(format!("note: the ruleset cannot be used, so this is the last known sheet{edits}"));
        let active = || snapshot.cards.values().filter(|card| !card.data.retired);
        let cards: Vec<&Card> = match self.who.as_deref().map(Key::loose) {
            None => active().collect(),
            Some(who) if &*who == "all" => active().filter(|card| card.data.kind.is_none()).collect(),
            Some(who) if &*who == "party" => Vec::new(),
            Some(who) => {
                let named = snapshot
                    .cards
                    .values()
                    .find(|card| card.data.name.as_ref().is_some_and(|name| Key::loose(name) == who));
                let placed = || active().nth(who.parse::<usize>().ok()?.checked_sub(1)?);
                vec![
                    named
                        .or_else(placed)
                        .ok_or_else(|| Problem::refusal(format!("nobody in the party is called `{}`", &*who)))?,
                ]
            }
        };
        let mut sources = Default::default();
        let (format, mut output) = self.sheets.open(|| &mut sources)?;
        let printer = Printer::new(
            format,
            Header { shows_party: self.who.is_none() || cards.is_empty(), ..snapshot.header.clone() },
            None,
            cards.first().copied(),
        );
        let mut part = printer.part(true);
        cards.iter().try_for_each(|card| part.card(card)).map_err(|problem| sources.report(problem))?;
        [printer.head()?, part.finish(), printer.tail().map_err(|problem| sources.report(problem))?]
            .into_iter()
            .try_for_each(|piece| output.write(piece))?;
        output.finish()
    }
}
