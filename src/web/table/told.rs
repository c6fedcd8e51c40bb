//! The history as one visitor reads it: in a player's words, and only of the members that the visitor may see.

use serde::Serialize;

use super::access::{Access, PARTY};
use super::seats::Leave;
use super::store::Moment;
use crate::diagnostic::words;
use crate::play::MOST_DICE;
use crate::record::{Entry, Thrown};
use crate::view::MemberInfo;
use crate::web::host::digest;
use crate::web::words::labelled;

/// A long entry shows this many lines in a log, and all of them on its own.
const MOST_LINES: usize = 8;

#[derive(Default, Serialize)]
pub struct Told {
    number: usize,
    /// What a request to show, undo or redo it names it by.
    mark: String,
    who: String,
    title: String,
    /// What a roll came to.
    outcome: Option<String>,
    note: Option<String>,
    lines: Vec<String>,
    /// How many lines are left out.
    more: usize,
    #[serde(skip)]
    is_joining: bool,
    dice: Vec<Thrown>,
    is_undone: bool,
    /// Whether it is the next to be undone or redone, and this visitor may.
    can_travel: bool,
}

/// It stops naming an entry when another takes that one's place.
pub fn mark(number: usize, entry: &Entry) -> String {
    format!("{number}-{:x}", digest((&entry.command, &entry.lines, entry.signed.as_ref().map(|signed| &signed.token))))
}

pub fn marked(moment: &Moment, text: &str) -> Option<(usize, Entry)> {
    let number = text.split_once('-')?.0.parse().ok()?;
    moment.campaign.history.at(number).filter(|entry| mark(number, entry) == text).map(|entry| (number, entry))
}

/// Each start of a line that could be the name of the member that it is about.
fn leads(line: &str) -> impl Iterator<Item = &str> {
    [": ", " is ", " joins "].into_iter().flat_map(move |end| line.match_indices(end).map(|(at, _)| &line[..at]))
}

pub struct Teller<'t> {
    pub moment: &'t Moment,
    pub access: &'t Access,
}

impl Teller<'_> {
    /// Whom a command names, and what it does.
    fn heading(&self, entry: &Entry) -> (String, String) {
        let mut parts = entry.command.split(" --");
        let (head, mut who, mut ending) = (parts.next().unwrap_or_default(), String::new(), String::new());
        for (flag, value) in parts.map(|part| part.split_once(' ').unwrap_or((part, ""))) {
            match flag {
                // A position has moved on since, and the lines have the name.
                "who" if value.parse::<usize>().is_ok() => {}
                "who" => who = if value == "all" { "Every player" } else { value }.to_owned(),
                "to" | "in" | "from" => ending += &format!(" {flag} {value}"),
                "count" => ending += &format!(" ×{value}"),
                "force" => ending += ", overruled",
                _ => {}
            }
        }
        let word = |word: &str| match word.split_once('=') {
            Some((name, "true" | "yes")) => format!("· {name}"),
            Some((name, "false" | "no")) => format!("· no {name}"),
            Some((_, value)) => format!("· {value}"),
            None => word.to_owned(),
        };
        let title = match head.split_once(' ').unwrap_or((head, "")) {
            _ if entry.makes_members => "new to the party".to_owned(),
            ("do", assigned) if assigned.starts_with('"') => "set by hand".to_owned(),
            ("amend", thing) => thing.to_owned(),
            ("give", thing) => format!("gain {thing}"),
            ("roll", dice) if let Some(field) = dice.strip_prefix("roll(") => {
                field.trim_end_matches(')').replace('.', " ")
            }
            ("roll", formula) => formula.to_owned(),
            ("do", rest) => rest.split(' ').map(word).collect::<Vec<_>>().join(" "),
            ("retire", _) if entry.command.contains("--back") => "return to play".to_owned(),
            _ => head.split(' ').map(word).collect::<Vec<_>>().join(" "),
        };
        (words::title(&who), words::title(&(title + &ending)))
    }

    /// Whether a line starts with a name, and the visitor may see every member that has or had that name.
    fn is_seen(&self, line: &str) -> Option<bool> {
        let mut owners = leads(line).filter_map(|name| self.moment.called(name)).peekable();
        owners.peek()?;
        Some(owners.all(|owner| {
            self.moment.once_called(&owner.name).chain([owner.number]).all(|number| self.access.sees(number))
        }))
    }

    /// The lines that the visitor may read. Those that name nobody count only if the whole is the visitor's own.
    pub fn lines(&self, lines: &[String], is_own: bool, who: &str) -> Vec<String> {
        let can_read = |line: &&String| {
            self.access.may(Leave::Read)
                || self.is_seen(line).unwrap_or(is_own)
                || is_own && line.starts_with(&format!("{who}: "))
        };
        let lead = format!("{who}: ");
        lines
            .iter()
            .filter(can_read)
            .map(|line| labelled(line.strip_prefix(&lead).unwrap_or(line), self.moment.campaign.rules()))
            .collect()
    }

    /// Nothing if the visitor may know nothing of it.
    pub fn tell(&self, number: usize, entry: Entry) -> Option<Told> {
        let (access, done) = (self.access, self.moment.campaign.history.done.len());
        let about = entry.signed.as_ref().and_then(|signed| signed.about);
        let members: Vec<u32> = entry.changed_members().chain(about).collect();
        let is_alone = members.is_empty() && entry.signed.is_none() && self.moment.company.len() == 2;
        let is_own = is_alone || !members.is_empty() && members.iter().all(|&member| access.sees(member));
        let is_by_visitor = access.has_made(&entry);
        let (who, title) = self.heading(&entry);
        let mut lines = self.lines(&entry.lines, is_own, &who);
        let is_open = is_own || is_by_visitor || access.may(Leave::Read);
        if !is_open && lines.is_empty() {
            return None;
        }
        // The dice are drawn, so a line that only says what one showed is not needed.
        let is_die = |part: &str| entry.dice.iter().any(|die| part == format!("1{} = {}", die.die, die.face));
        let is_drawn = |line: &String| line.split(", ").all(is_die);
        if is_open && !lines.iter().all(is_drawn) {
            lines.retain(|line| !is_drawn(line));
        }
        for line in lines.iter_mut().filter(|line| is_open && !entry.dice.is_empty() && line.ends_with(']')) {
            line.truncate(line.find("  [").filter(|_| entry.dice.len() < MOST_DICE).unwrap_or(line.len()));
        }
        let is_roll =
            entry.command.starts_with("roll ") && !lines.is_empty() || !entry.dice.is_empty() && lines.len() == 1;
        Some(Told {
            number,
            mark: mark(number, &entry),
            who,
            title: if is_open || entry.makes_members || entry.command.starts_with("move ") {
                title
            } else {
                "acts".to_owned()
            },
            outcome: is_roll.then(|| lines.remove(0)),
            lines,
            more: 0,
            is_joining: entry.makes_members,
            is_undone: number > done,
            can_travel: (number == done && number > 1 || number == done + 1)
                && access.may_travel(&entry, number == done),
            note: entry.note.filter(|_| access.is_master() || is_by_visitor),
            dice: if is_open { entry.dice } else { Vec::new() },
        })
    }

    /// The last entries before a number, the newest first. With some members, only those about them.
    pub fn log(&self, members: Option<&[&MemberInfo]>, before: Option<usize>, count: usize) -> Vec<Told> {
        let history = &self.moment.campaign.history;
        let members = members.filter(|_| self.moment.company.len() > 2);
        // Looking through the text is far quicker than reading each entry.
        let traces: Vec<String> = members
            .into_iter()
            .flatten()
            .flat_map(|member| {
                let name = crate::record::encode(&member.name);
                let about = format!("\"about\":{}}}", member.number);
                [format!("[\"members\",\"{}\"", member.number), about, format!("{}: ", &name[..name.len() - 1])]
            })
            .collect();
        let is_wanted = |text: &&String| members.is_none() || traces.iter().any(|trace| text.contains(trace));
        let next_undone = history.undone.last().filter(|_| before.is_none()).map(|text| (history.done.len() + 1, text));
        let done = history.done.iter().enumerate().map(|(index, text)| (index + 1, text)).rev();
        let entries = next_undone
            .into_iter()
            .chain(done.skip_while(|&(number, _)| before.is_some_and(|before| number >= before)));
        let told = entries
            .filter(|(_, text)| is_wanted(text))
            .filter_map(|(number, text)| self.tell(number, Entry::decode(text).ok()?));
        let brief = |mut told: Told| {
            let all = told.lines.len();
            told.lines.retain(|line| !told.is_joining || line.ends_with(" joins the party"));
            told.lines.truncate(MOST_LINES);
            told.more = all - told.lines.len();
            told
        };
        told.filter(|told| !told.is_undone || told.can_travel).take(count).map(brief).collect()
    }

    /// Whose entries a member's page lists: for a player's own, those of all that the player has.
    pub fn circle<'m>(&'m self, member: &'m MemberInfo) -> Vec<&'m MemberInfo> {
        let is_own = |number| self.access.own.contains(&number);
        let is_in = |other: &&MemberInfo| {
            other.number == member.number || is_own(member.number) && (is_own(other.number) || other.number == PARTY)
        };
        self.moment.company.iter().filter(is_in).collect()
    }
}
