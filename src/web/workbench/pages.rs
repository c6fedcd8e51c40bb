//! The pages about one ruleset.

use serde_json::json;

use crate::compile::Rules;
use crate::odds::{About, Comparison, InOrder};
use crate::play::{Campaign, Generator};
use crate::sheet::{Extent, Format, Shown};
use crate::view::Throwing;
use crate::web::answer::{Answer, Answered, Fault};
use crate::web::builder::{self, Builder};
use crate::web::host::Host;
use crate::web::params::{Params, address};
use crate::web::reference;
use crate::web::words::in_plain_words;

/// Seeds are kept short enough to type.
const SEEDS: u128 = 999_999;

pub struct Pages<'p> {
    pub rules: &'p Rules,
    /// Changes when the rules do.
    pub revision: u64,
    pub params: &'p Params,
    pub host: &'p dyn Host,
}

impl Pages<'_> {
    pub fn get(&self, page: &str) -> Answered {
        match page {
            "" => self.sample(),
            "detail" => self.detail(),
            "build" => self.build(),
            "print" => self.print(),
            "blank" => Ok(Answer::Printout(self.rules.blank_sheet(&builder::wishes(self.params, 0)?, Format::Html)?)),
            "handout" => reference::handout(self.rules, self.host),
            "tables" => reference::tables(self.rules),
            "throw" => self.throw(),
            "odds" => self.odds(),
            _ => Err(Fault::NotFound),
        }
    }

    fn fresh_seed(&self) -> Result<u64, Fault> {
        Ok((self.host.random()? % SEEDS + 1) as u64)
    }

    fn seed(&self) -> Result<u64, Fault> {
        Ok(self.params.number("seed")?.unwrap_or(1))
    }

    /// The character of the address, whether it is a sample or has been built.
    pub fn made(&self) -> Result<Campaign, Fault> {
        let options = builder::wishes(self.params, self.seed()?)?;
        if !self.params.has("at") {
            return Ok(Campaign::new(self.rules.clone(), &options, 1)?);
        }
        let mut campaign = Campaign::empty(self.rules.clone(), options.seed);
        Builder::new(self.params, options, 1)?.finish(&mut campaign, self.revision)?;
        Ok(campaign)
    }

    fn sample(&self) -> Answered {
        let wishes = self.params.without(&["seed"]);
        let with_seed =
            |seed: u64| [("seed".to_owned(), seed.to_string())].into_iter().chain(wishes.clone()).collect::<Vec<_>>();
        let (seed, sheets) = (self.seed()?, self.made().and_then(|made| Ok(builder::new_sheets(&made, 0)?)));
        // A wish that is refused has to stay on the page, to be mended.
        let (sheets, refused) = match sheets {
            Err(Fault::Refused(report, _)) => (Vec::new(), in_plain_words(&report)),
            sheets => (sheets?, Vec::new()),
        };
        Ok(Answer::Page(
            "sample.html",
            json!({
                "sheets": sheets,
                "refused": refused,
                "seed": seed.to_string(),
                "fields": with_seed(seed),
                "query": address("", &with_seed(seed)),
                "another": address("./", &with_seed(seed.wrapping_add(1))),
                "wishes": reference::wishes_form(self.rules, self.params),
            }),
        ))
    }

    fn detail(&self) -> Answered {
        let campaign = self.made()?;
        let mut party = campaign.party()?;
        let place = self.params.number::<usize>("sheet")?.unwrap_or(0);
        let member =
            party.company().into_iter().skip(1).filter(|member| !member.retired).nth(place).ok_or(Fault::NotFound)?;
        let mut character = party.numbered(member.number).ok_or(Fault::NotFound)?;
        let detail = character.detail(&self.params.text("topic").into(), campaign.rules())?.ok_or(Fault::NotFound)?;
        Ok(Answer::Page("detail.html", json!({ "detail": detail })))
    }

    fn build(&self) -> Answered {
        if !self.params.has("seed") {
            let fields = [vec![("seed".to_owned(), self.fresh_seed()?.to_string())], self.params.without(&[])].concat();
            return Ok(Answer::Next(address("build", &fields)));
        }
        let options = builder::wishes(self.params, self.seed()?)?;
        let campaign = Campaign::empty(self.rules.clone(), options.seed);
        Ok(Answer::Page("build.html", Builder::new(self.params, options, 1)?.page(campaign, self.revision)?))
    }

    fn print(&self) -> Answered {
        Ok(Answer::Printout(self.made()?.document(Shown::New { after: 0, seed: self.seed()? }, Format::Html)?))
    }

    /// What needs a character is rolled for the first sample.
    fn throw(&self) -> Answered {
        let (formula, modifier) =
            (self.params.needed("formula", "what to roll")?, self.params.number("modifier")?.unwrap_or(0));
        let throwing = Throwing::under(self.rules.clone(), formula, modifier).or_else(|alone| {
            self.made().ok().and_then(|made| Throwing::modified(made, Some("1"), formula, modifier).ok()).ok_or(alone)
        })?;
        let throw = throwing.thrower(self.fresh_seed()?, Vec::new())?.throw(0)?;
        let title = crate::diagnostic::words::title(formula);
        let told = json!({ "title": title, "outcome": throw.outcome, "dice": throw.thrown, "lines": [] });
        Ok(Answer::Page("result.html", json!({ "told": told })))
    }

    fn odds(&self) -> Answered {
        let options = builder::wishes(self.params, 1)?;
        let of =
            |rules: &Rules| reference::odds(About::Characters(Generator::new(rules.clone(), &options)?), self.params);
        let base = self.rules.loaded().base.as_ref().and_then(|base| Rules::load(&base.origin, self.host).ok());
        let charts = match (base, self.params.has("formula")) {
            (None, _) => of(self.rules).map(|own| vec![own]),
            (Some(base), true) => of(self.rules).map(|own| [own].into_iter().chain(of(&base).ok()).collect()),
            (Some(base), false) => {
                let names = [&base, self.rules].map(|rules| rules.name().to_owned());
                let names = if names[0] == names[1] { [names[0].clone(), "this variant".to_owned()] } else { names };
                let compared = Comparison::new([base, self.rules.clone()], names, &options, None, &mut InOrder);
                let compared = compared.and_then(|compared| compared.html_as(Extent::Part)).ok();
                of(self.rules).map(|own| compared.into_iter().chain([own]).collect())
            }
        };
        let (charts, refused) = match charts {
            Err(Fault::Refused(report, _)) => (Vec::new(), in_plain_words(&report)),
            charts => (charts?, Vec::new()),
        };
        let (formula, wishes) = (self.params.text("formula"), reference::wishes_form(self.rules, self.params));
        Ok(Answer::Page(
            "odds.html",
            json!({ "charts": charts, "refused": refused, "formula": formula, "wishes": wishes }),
        ))
    }
}
