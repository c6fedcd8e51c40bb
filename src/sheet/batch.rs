//! A document of any number of new characters, in pieces that threads can make side by side.

use std::ops::Range;

use super::{Format, Header, Printer};
use crate::diagnostic::Report;
use crate::eval::{Luck, Outcome};
use crate::play::{Generator, Maker};
use crate::record::Past;
use crate::steps::members;

/// For no more characters than this, tuning the rules takes longer than it saves.
const FEW: u64 = 200;

/// The sheets of characters who have nothing to do with one another: a head, pieces in order, and a tail.
pub struct Batch {
    generator: Generator,
    printer: Printer,
    count: u64,
    extra_dice: usize,
}

/// The party's own steps do not look at the characters, so they can run first and apart.
fn founded(generator: &Generator) -> Outcome<Maker<'_>> {
    let mut maker = generator.start_plain()?;
    maker.party.eval.source = Luck::new(generator.plan.seed);
    maker.keep_trace();
    maker.found_party(0)?;
    maker.party.past = Past::new(vec![maker.party.narrate()]);
    maker.party.eval.trace = None;
    Ok(maker)
}

impl Batch {
    /// This is for rules whose characters are not [made together](crate::Rules::makes_characters_together).
    pub fn new(generator: Generator, count: u64, format: Format) -> Result<Self, Report> {
        let generator = if count <= FEW && generator.plan.filter.is_none() || format.explains() {
            generator.untuned()
        } else {
            generator
        };
        let (plan, report) = (&generator.plan, |problem| generator.rules.report(problem));
        plan.check_names_used(count).map_err(report)?;
        let mut party = founded(&generator).map_err(report)?.party;
        let printer =
            Printer::new(format, Header::new(&mut party, plan.seed).map_err(report)?, Some(party.game()), None);
        if printer.needs_order() {
            members::check_room(&party.eval, count)?;
        }
        let mut extra_dice = 0;
        // A mistake in the options shows in the first character, before anything is written.
        let is_first_alone = count == 1 && plan.faces.is_empty() && printer.head()?.is_empty();
        if count > 0 && !is_first_alone && !(plan.answers.is_empty() && plan.faces.is_empty() && plan.filter.is_none())
        {
            let mut trial = generator.maker()?;
            extra_dice = trial.alone(0).and_then(|_| trial.party.eval.source.check_faces()).map_err(report)?;
        }
        Ok(Self { printer, count, extra_dice, generator })
    }

    /// How many dice rulekit rolls after the given faces have run out.
    pub fn extra_dice(&self) -> usize {
        self.extra_dice
    }

    /// Whether the pieces have to be made one after another.
    pub fn needs_order(&self) -> bool {
        self.printer.needs_order()
    }

    /// What comes before the characters.
    pub fn head(&self) -> Result<Vec<u8>, Report> {
        self.printer.head()
    }

    /// Some characters, and the problem that stopped them short, if any.
    pub fn piece(&self, range: Range<u64>) -> (Vec<u8>, Option<Report>) {
        let (mut part, explains) = (self.printer.part(range.start == 0), self.printer.format().explains());
        let written = self.generator.maker().and_then(|mut maker| {
            if explains {
                maker.keep_trace();
            }
            range.into_iter().try_for_each(|index| {
                maker.character(index)?;
                if explains {
                    maker.party.past = Past::new(vec![maker.party.narrate()]);
                }
                part.members_in_play(&mut maker.party)
            })
        });
        (part.finish(), written.err())
    }

    /// The party's own companions, and what closes the document.
    pub fn tail(&self) -> Result<Vec<u8>, Report> {
        let mut maker = founded(&self.generator).map_err(|problem| self.generator.rules.report(problem))?;
        let mut companions = self.printer.part(self.count == 0);
        companions.members_in_play(&mut maker.party)?;
        Ok([companions.finish(), self.printer.tail()?].concat())
    }
}
