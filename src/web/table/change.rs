//! Every change to a table's save. Each is made at most once, on the save as the disk has it.

use std::collections::{BTreeSet, VecDeque};

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::json;

use super::access::{Access, with_companions};
use super::orders::{Orders, Verb};
use super::seats::Leave;
use super::store::Moment;
use super::told::{Teller, mark, marked};
use crate::eval::Asks;
use crate::play::{Attempt, Campaign, Command, Request};
use crate::record::{Entry, Signature};
use crate::view::{MemberInfo, Throwing};
use crate::web::answer::{Answer, Fault};
use crate::web::host::digest;
use crate::web::keys::Secret;
use crate::web::params::Params;
use crate::web::talk::{self, Talk};

/// What a request is known by, however often it is sent and whatever its questions are answered with.
pub struct Ticket {
    pub token: String,
    pub seed: u64,
    dice: Secret,
}

impl Ticket {
    pub fn new(dice: Secret, key: Secret, params: &Params) -> Result<Self, Fault> {
        params.get("token").ok_or_else(|| Fault::stale("this form did not come from the page"))?;
        let mut fields = params.without(&[&talk::FIELDS[..], &["force"]].concat());
        fields.sort();
        Ok(Self {
            token: format!("{:x}", digest((dice, key, &fields, "token"))),
            seed: digest((dice, key, &fields, "seed")) >> 1,
            dice,
        })
    }
}

/// What is to be written, if anything is, and what is then answered.
pub type Changed = Result<(Option<Campaign>, Answer), Fault>;

pub fn result(number: usize, entry: &Entry) -> Answer {
    Answer::Next(format!("result?mark={}", mark(number, entry)))
}

/// The latest requests that were carried out. The history forgets one that is undone and then overtaken, and
/// never has an undo.
#[derive(Default)]
pub struct Spent(VecDeque<String>);

impl Spent {
    const MOST: usize = 10_000;

    pub fn add(&mut self, ticket: &Ticket) {
        self.0.truncate(Self::MOST);
        self.0.push_front(ticket.token.clone());
    }
}

pub struct Change<'c> {
    pub spent: &'c Spent,
    pub moment: &'c Moment,
    pub access: &'c Access,
    pub params: &'c Params,
    pub ticket: &'c Ticket,
}

impl Change<'_> {
    /// The entry that this request has made already.
    pub fn earlier(&self) -> Option<(usize, Entry)> {
        let history = &self.moment.campaign.history;
        history.signed(&self.ticket.token).and_then(|number| Some((number, history.at(number)?)))
    }

    /// Marks the last entry as this request's.
    pub fn sign(&self, campaign: &mut Campaign, done: Entry, about: Option<u32>) -> Result<Answer, Fault> {
        let real = self.params.has("real").then_some("with real dice");
        let note = self.params.get("remark").into_iter().chain(real).collect::<Vec<_>>().join(", ");
        let signed = Some(Signature { token: self.ticket.token.clone(), by: self.access.player(), about });
        let entry = Entry { signed, note: Some(note).filter(|note| !note.is_empty()), ..done };
        let answer = result(campaign.history.done.len(), &entry);
        campaign.history.amend_last(|last| *last = entry)?;
        Ok(answer)
    }

    /// A player's dice stay the same until that player has something in the log, so nothing is gained by giving up
    /// at a question, or by an undo.
    fn seed(&self) -> u64 {
        let last = self.access.player().map(|player| self.moment.campaign.history.last_by(player));
        last.map_or(self.ticket.seed, |last| digest((self.ticket.dice, self.access.player(), last)) >> 1)
    }

    fn member(&self) -> Result<Option<&MemberInfo>, Fault> {
        self.params.number("m")?.map(|number| self.moment.member(number).ok_or(Fault::NotFound)).transpose()
    }

    pub fn make(&self) -> Changed {
        if let Some((number, entry)) = self.earlier() {
            return Ok((None, result(number, &entry)));
        }
        if self.spent.0.contains(&self.ticket.token) {
            return Ok((
                None,
                Answer::Next(format!(
                    "result?mark={}",
                    self.params.text("mark").replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "")
                )),
            ));
        }
        match self.params.text("verb") {
            "roll" => self.roll(),
            "undo" => self.travel(Command::Undo),
            "redo" => self.travel(Command::Redo),
            verb => self.play(
                Verb::deserialize(verb.into_deserializer()).map_err(|_: serde::de::value::Error| Fault::NotFound)?,
            ),
        }
    }

    fn play(&self, verb: Verb) -> Changed {
        let Self { moment, access, params, .. } = *self;
        let member = self.member()?.ok_or(Fault::NotFound)?;
        let mut party = moment.campaign.present()?;
        let character = party.numbered(member.number).ok_or(Fault::NotFound)?;
        let mut order = Orders { params, access, moment, member, character }.order(verb)?;
        order.seed = Some(self.seed());
        let request = Request { real_dice: params.has("real"), ..Request::new(order, Asks::Choices) };
        let (mut campaign, mut talk) = (moment.campaign.clone(), Talk::read(params)?);
        let can_overrule = access.may(Leave::Overrule) && !params.has("force");
        let overruled = || {
            params
                .without(&[])
                .into_iter()
                .chain([("force".to_owned(), "1".to_owned())])
                .filter(|_| can_overrule)
                .collect()
        };
        match talk
            .attempt(&mut campaign, &request, moment.revision)
            .map_err(|report| Fault::from(report).or_overrule(overruled))?
        {
            Attempt::Ask(mut question) => {
                question.told = Teller { moment, access }.lines(&question.told, true, &member.name);
                let mut page = talk.asking(&question, params);
                (page["title"], page["back"]) =
                    (json!(crate::diagnostic::words::title(params.text("action"))), json!(member.number));
                Ok((None, Answer::Page("ask.html", page)))
            }
            Attempt::Done(entry) => {
                if !matches!(verb, Verb::Move | Verb::Pay) {
                    access.check_reach(&entry, moment)?;
                }
                let answer = self.sign(&mut campaign, entry, (!params.has("whom")).then_some(member.number))?;
                Ok((Some(campaign), answer))
            }
        }
    }

    /// A roll changes nothing, and is in the history so that the table can see it.
    fn roll(&self) -> Changed {
        let (campaign, member) = (&self.moment.campaign, self.member()?);
        member.map_or_else(|| self.access.check_master(), |member| self.access.check_controls(member))?;
        let inputs: Vec<&str> = self.params.all("input").collect();
        let formula = self.params.needed("formula", "what to roll")?;
        let formula = if inputs.is_empty() { formula.to_owned() } else { format!("{formula}({})", inputs.join(", ")) };
        let (modifier, faces) =
            (self.params.number("modifier")?.unwrap_or(0), crate::dice::read_faces(self.params.text("real"))?);
        let who = member.map(|member| &*member.who);
        let throwing = Throwing::modified(campaign.clone(), who.or(Some("party")), &formula, modifier)?;
        if throwing.names_members() && !self.access.may(Leave::Read) {
            return Err(Fault::forbidden("a roll of yours cannot look at other characters"));
        }
        let mut thrower = throwing.thrower(self.seed(), faces)?;
        let (throw, extra_dice) = (thrower.throw(0)?, thrower.extra_dice()?);
        let lead = member
            .filter(|_| self.moment.company.len() > 2)
            .map(|member| format!("{}: ", member.name))
            .unwrap_or_default();
        let is_sum = throw.columns.is_empty() && !matches!(throw.total, crate::value::Value::Text(_));
        let lines = [Some(throw.outcome), is_sum.then_some(throw.working), crate::play::ran_out(extra_dice)];
        let entry = Entry {
            command: format!("roll {formula}{}", who.map(|who| format!(" --who {who}")).unwrap_or_default()),
            lines: lines.into_iter().flatten().map(|line| format!("{lead}{line}")).collect(),
            dice: throw.thrown,
            ..Entry::default()
        };
        let mut campaign = campaign.clone();
        campaign.history.push(&entry);
        let answer = self.sign(&mut campaign, entry, member.map(|member| member.number))?;
        Ok((Some(campaign), answer))
    }

    /// It names its entry, so a page that is out of date takes back nothing else.
    fn travel(&self, command: Command) -> Changed {
        let (number, entry) =
            marked(self.moment, self.params.text("mark")).ok_or_else(|| Fault::stale("the game has moved on"))?;
        let (done, is_undo) = (self.moment.campaign.history.done.len(), matches!(command, Command::Undo));
        if !self.access.may_travel(&entry, is_undo) {
            return Err(Fault::forbidden("you can take back only what you did yourself"));
        }
        if is_undo == (number > done) {
            return Ok((None, result(number, &entry)));
        }
        if number != done + usize::from(!is_undo) {
            return Err(Fault::stale("something else has happened since"));
        }
        let mut campaign = self.moment.campaign.clone();
        campaign.apply(command)?;
        Ok((Some(campaign), result(number, &entry)))
    }
}

/// The members that a player had before a change or gained by it, and that the character now has no link to.
pub fn unlinked<'m>(access: &Access, before: &Moment, after: &'m Moment, entry: &Entry) -> Vec<&'m MemberInfo> {
    let linked = with_companions(after, access.player().into_iter().chain([super::access::PARTY]));
    let is_theirs = |member: &&MemberInfo| {
        access.own.contains(&member.number) && member.is_player || before.member(member.number).is_none()
    };
    let changed: BTreeSet<u32> = entry.changed_members().filter(|number| !linked.contains(number)).collect();
    changed.into_iter().filter_map(|number| after.member(number)).filter(is_theirs).collect()
}
