//! The replies so far to a request's questions. They travel in the form, so the server keeps nothing between two.

use serde_json::{Value as Json, json};

use super::answer::Fault;

use super::params::Params;
use super::words::sentence;
use crate::diagnostic::Report;
use crate::eval::{Question, Reply};
use crate::play::{Attempt, Campaign, Request};

/// The fields that a talk is kept in, and those of the latest reply.
pub const FIELDS: [&str; 7] = ["said", "at", "finish", "asked", "go", "pick", "text"];
/// No request has more questions than this that are worth asking.
const MOST_REPLIES: usize = 5_000;

struct Said {
    /// The mark of its question, unless it was never shown.
    asked: Option<u32>,
    reply: Reply,
}

pub struct Talk {
    said: Vec<Said>,
    /// The revision of the game that the questions were asked in.
    at: Option<u64>,
    /// Whether all else is left to the ruleset.
    is_finishing: bool,
}

impl Said {
    fn read(text: &str) -> Option<Self> {
        let (asked, rest) = text.split_once('.')?;
        let reply = match rest.split_at_checked(1)? {
            ("o", places) => Reply::Options(places.split('-').filter_map(|place| place.parse().ok()).collect()),
            ("t", text) => Reply::Text(text.to_owned()),
            _ => Reply::Leave,
        };
        Some(Self { asked: asked.parse().ok(), reply })
    }

    fn written(&self) -> String {
        let asked = self.asked.map(|mark| mark.to_string()).unwrap_or_default();
        match &self.reply {
            Reply::Leave => format!("{asked}.l"),
            Reply::Options(places) => {
                format!("{asked}.o{}", places.iter().map(usize::to_string).collect::<Vec<_>>().join("-"))
            }
            Reply::Text(text) => format!("{asked}.t{text}"),
        }
    }
}

impl Talk {
    pub fn read(params: &Params) -> Result<Self, Fault> {
        let said = params.all("said").map_while(Said::read).take(MOST_REPLIES).collect();
        let mut talk = Self { said, at: params.number("at")?, is_finishing: params.has("finish") };
        let places: Vec<usize> = params.all("pick").filter_map(|place| place.parse().ok()).collect();
        let reply = match (params.get("go"), params.get("text")) {
            (Some("back"), _) => {
                if !std::mem::take(&mut talk.is_finishing) {
                    talk.said.pop();
                }
                return Ok(talk);
            }
            (Some("finish"), None) if places.is_empty() => return Ok(Self { is_finishing: true, ..talk }),
            (Some("leave"), _) => Reply::Leave,
            (_, Some(text)) => Reply::Text(text.to_owned()),
            _ if places.is_empty() => Reply::Leave,
            _ => Reply::Options(places),
        };
        talk.is_finishing |= params.text("go") == "finish";
        talk.said.extend(params.number("asked")?.map(|asked| Said { asked: Some(asked), reply }));
        Ok(talk)
    }

    pub fn replies(&self) -> Vec<Reply> {
        let left = std::iter::repeat_n(Reply::Leave, if self.is_finishing { MOST_REPLIES } else { 0 });
        self.said.iter().map(|said| said.reply.clone()).chain(left).collect()
    }

    /// `revision` changes when the questions might.
    pub fn attempt(&mut self, campaign: &mut Campaign, request: &Request, revision: u64) -> Result<Attempt, Report> {
        let has_changed = self.at.replace(revision) != Some(revision);
        let marks = self.said.iter().map(|said| said.asked).filter(|_| has_changed).collect();
        let mut attempt = campaign.attempt(&Request { marks, ..request.clone() }, &self.replies())?;
        if let Attempt::Ask(question) = &mut attempt {
            self.is_finishing &= question.place >= self.said.len();
            question.refusal = question.refusal.take().filter(|_| question.place < self.said.len());
            self.said.resize_with(question.place, || Said { asked: None, reply: Reply::Leave });
        }
        Ok(attempt)
    }

    /// The request's own fields, and then the talk.
    pub fn fields(&self, params: &Params) -> Vec<(String, String)> {
        let said = self.said.iter().map(|said| ("said", said.written()));
        let own = said
            .chain(self.at.map(|at| ("at", at.to_string())))
            .chain(self.is_finishing.then(|| ("finish", "1".to_owned())));
        params.without(&FIELDS).into_iter().chain(own.map(|(name, value)| (name.to_owned(), value))).collect()
    }

    pub fn can_go_back(&self) -> bool {
        self.is_finishing || !self.said.is_empty()
    }

    /// What the template of a question takes.
    pub fn asking(&self, question: &Question, params: &Params) -> Json {
        json!({
            "question": question,
            "refusal": question.refusal.as_deref().map(sentence),
            "asked": question.mark(),
            "fields": self.fields(params),
            "can_go_back": self.can_go_back(),
        })
    }
}
