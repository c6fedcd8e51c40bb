//! The guided builder: a new character, one question at a time.

use serde_json::{Value as Json, json};

use super::answer::Fault;
use super::params::{Params, address};
use super::talk::Talk;
use super::words::{in_plain_words, labelled};
use crate::diagnostic::Report;
use crate::eval::Asks;
use crate::play::{Attempt, Campaign, Options, Request, Task};
use crate::record::Entry;
use crate::view::Living;

/// The rolls among this many lines before a question are shown with it.
const LATEST_LINES: usize = 8;

/// What is asked of new characters in advance, as with `--set`, `--where` and `--kind`.
pub fn wishes(params: &Params, seed: u64) -> Result<Options, Fault> {
    let named = params.under("set.").map(|(name, value)| (name.to_owned(), value.to_owned()));
    let [filter, kind] = ["where", "kind"].map(|name| params.get(name).map(str::to_owned));
    Ok(Options { seed, answers: named.chain(params.pairs("set")?).collect(), faces: Vec::new(), filter, kind })
}

/// The sheets of all but the first `after` members.
pub fn new_sheets(campaign: &Campaign, after: usize) -> Result<Vec<Living>, Report> {
    let mut party = campaign.present()?;
    let new = party.company().into_iter().skip(after + 1).filter(|member| !member.retired);
    new.filter_map(|member| Some(party.numbered(member.number)?.living())).collect()
}

pub struct Builder<'p> {
    params: &'p Params,
    request: Request,
    talk: Talk,
}

enum Progress {
    /// What the page shows, until the character is finished.
    Open(Json),
    Done(Box<Entry>),
}

impl<'p> Builder<'p> {
    pub fn new(params: &'p Params, options: Options, count: u64) -> Result<Self, Fault> {
        Ok(Self {
            params,
            request: Request::new(Task::Make(options, count), Asks::Everything),
            talk: Talk::read(params)?,
        })
    }

    /// Adds the character to the party if no question is left. `rules` changes when the ruleset does.
    fn run(&mut self, campaign: &mut Campaign, rules: u64) -> Result<Progress, Fault> {
        Ok(match self.talk.attempt(campaign, &self.request, rules).map_err(Fault::from) {
            Ok(Attempt::Done(entry)) => Progress::Done(Box::new(entry)),
            Ok(Attempt::Ask(mut question)) => {
                let sheet = campaign.sheet_so_far(&self.request, &self.talk.replies()[..question.place]);
                // The sheet shows all else that has happened, but not what the dice were.
                let lead = format!("{}: ", sheet.as_ref().map_or("", |sheet| &sheet.title));
                let latest = question.told.iter().rev().take(LATEST_LINES).rev().filter(|line| line.contains(" = "));
                question.told =
                    latest.map(|line| labelled(line.strip_prefix(&lead).unwrap_or(line), campaign.rules())).collect();
                let mut page = self.talk.asking(&question, self.params);
                page["sheets"] = json!(Vec::from_iter(sheet));
                Progress::Open(page)
            }
            Err(Fault::Refused(report, _)) if self.talk.can_go_back() => Progress::Open(
                json!({ "refused": in_plain_words(&report), "fields": self.talk.fields(self.params), "can_go_back": true }),
            ),
            Err(fault) => return Err(fault),
        })
    }

    /// What the page shows: the next question, or the finished sheet.
    pub fn page(mut self, mut campaign: Campaign, rules: u64) -> Result<Json, Fault> {
        let before = campaign.members().count();
        if let Progress::Open(page) = self.run(&mut campaign, rules)? {
            return Ok(page);
        }
        let fields = self.talk.fields(self.params);
        Ok(json!({
            "is_done": true,
            "sheets": new_sheets(&campaign, before)?,
            "print": address("print", &fields),
            "fields": fields,
            "can_go_back": self.talk.can_go_back(),
        }))
    }

    /// For a request that takes the character as finished.
    pub fn finish(mut self, campaign: &mut Campaign, rules: u64) -> Result<Entry, Fault> {
        match self.run(campaign, rules)? {
            Progress::Done(entry) => Ok(*entry),
            Progress::Open(_) => Err(Fault::stale("the rules have changed, and this character is no longer finished")),
        }
    }
}
