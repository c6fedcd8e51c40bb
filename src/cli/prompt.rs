//! Menus for open choices.
//!
//! Going back runs the command again from its start, with the same seed and all the replies but
//! the last. The steps then need no way of being undone.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::rc::Rc;

use inquire::validator::Validation;
use inquire::{InquireError, MultiSelect, Select, Text};

use super::{Done, Failure, flags, output};
use crate::diagnostic::{Code, Problem, Report, words};
use crate::dice::Die;
use crate::eval::{Asking, Offer, Outcome, Prompt, Question};

const MENU_HELP: &str = "↑↓ to move, type to filter, Enter to pick, Esc to go back";
const PAGE: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asks {
    /// Only what has no default.
    OpenChoices,
    /// Every choice, and whether real dice are used.
    Everything,
}

/// What was typed or picked. Nothing leaves it to rulekit.
type Reply = Option<String>;
type Asked<T> = Result<T, InquireError>;

#[derive(Default)]
struct Script {
    replies: Vec<Reply>,
    next: usize,
    goes_back: bool,
}

pub struct Session {
    asks: Asks,
    script: Rc<RefCell<Script>>,
    real_dice: Option<bool>,
    rolling_for: String,
}

impl Session {
    pub fn can_ask() -> bool {
        std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }

    pub fn run<T>(
        asks: Option<Asks>,
        mut attempt: impl FnMut(Option<Box<dyn Prompt>>) -> Result<T, Report>,
    ) -> Done<T> {
        if asks.is_some() && !Self::can_ask() {
            return Err(Failure::Usage("`-i` needs a terminal; give the answers with `--set` and `--dice`".to_owned()));
        }
        let script = Rc::new(RefCell::new(Script::default()));
        loop {
            let session = asks.map(|asks| {
                Box::new(Self { asks, script: script.clone(), real_dice: None, rolling_for: String::new() })
                    as Box<dyn Prompt>
            });
            let result = attempt(session).map_err(Failure::from);
            let mut script = script.borrow_mut();
            if !std::mem::take(&mut script.goes_back) || script.replies.pop().is_none() {
                return result.map_err(|failure| {
                    if !failure.is_cancelled() {
                        return failure;
                    }
                    output::note("stopped; nothing was changed");
                    Failure::Told
                });
            }
            script.next = 0;
        }
    }

    /// The reply that was given before going back, or else a new one.
    fn reply(&self, replaces_last: bool, ask: impl FnOnce() -> Asked<Reply>) -> Outcome<Reply> {
        let mut script = self.script.borrow_mut();
        if replaces_last {
            script.next -= 1;
            script.replies.pop();
        }
        if script.next == script.replies.len() {
            match ask() {
                Ok(reply) => script.replies.push(reply),
                Err(error) => {
                    script.goes_back = matches!(error, InquireError::OperationCanceled);
                    return Err(Problem::new(Code::Cancelled, "stopped"));
                }
            }
        }
        script.next += 1;
        Ok(script.replies[script.next - 1].clone())
    }
}

impl Prompt for Session {
    fn answer(&mut self, question: &Question) -> Outcome<Reply> {
        if self.asks == Asks::OpenChoices
            && matches!(question.asking, Asking::Value { default: Some(_), .. } | Asking::Pick { default: Some(_), .. })
        {
            return Ok(None);
        }
        self.reply(question.refusal.is_some(), || {
            match &question.refusal {
                Some(refusal) => output::note(refusal),
                None if question.so_far.is_empty() => {}
                None => crate::sheet::wrap(&question.so_far, crate::sheet::WIDTH - 2, "")
                    .iter()
                    .for_each(|line| output::note(format!("  {line}"))),
            }
            ask(&words::printable(&question.label), &question.asking)
        })
    }

    fn rolling_for(&mut self, step: &str) {
        self.rolling_for = words::printable(&words::clip(step, 50)).into_owned();
    }

    fn faces(&mut self, die: Die, count: u32) -> Outcome<Option<Vec<i64>>> {
        if self.asks == Asks::Everything && self.real_dice.is_none() {
            let options = ["rulekit rolls them", "I roll real dice, and type them in"].map(str::to_owned).to_vec();
            self.real_dice = Some(
                self.reply(false, || Ok((select("Who rolls the dice?", options, 0)? == 1).then(String::new)))?
                    .is_some(),
            );
        }
        if self.real_dice != Some(true) {
            return Ok(None);
        }
        let read = move |text: &str| {
            let faces = flags::faces(text)?.0;
            faces.iter().try_for_each(|&face| die.check(face).map(drop).map_err(|problem| problem.message.clone()))?;
            if faces.is_empty() || faces.len() == count as usize {
                Ok(faces)
            } else {
                Err(format!("type {}, with spaces between them", words::count(count, "face")))
            }
        };
        let validate = move |text: &str| {
            Ok(read(text).map_or_else(|why: String| Validation::Invalid(why.into()), |_| Validation::Valid))
        };
        let title = format!("Roll {count}{die} for {}:", self.rolling_for);
        let typed = self.reply(false, || {
            Text::new(&title)
                .with_help_message("the faces; nothing to have them rolled; Esc to go back")
                .with_validator(validate)
                .prompt()
                .map(Some)
        })?;
        Ok(typed.and_then(|text| read(&text).ok()).filter(|faces| !faces.is_empty()))
    }
}

fn select(title: &str, options: Vec<String>, start: usize) -> Asked<usize> {
    let answer = |option: inquire::list_option::ListOption<&String>| {
        option.value.split("  ").next().unwrap_or_default().to_owned()
    };
    Ok(Select::new(title, options)
        .with_page_size(PAGE)
        .with_starting_cursor(start)
        .with_help_message(MENU_HELP)
        .with_formatter(&answer)
        .raw_prompt()?
        .index)
}

/// Each offer on one line, with what it does beside its name.
fn menu(offers: &[Offer]) -> Vec<String> {
    let width = offers
        .iter()
        .filter(|offer| !offer.about.is_empty())
        .map(|offer| offer.name.chars().count())
        .max()
        .unwrap_or(0)
        .min(30);
    offers
        .iter()
        .map(|offer| {
            words::printable(&words::clip(format!("{:width$}  {}", offer.name, offer.about).trim_end(), 150))
                .replace('\n', " ")
        })
        .collect()
}

fn typed(title: &str, hint: &str) -> Asked<Reply> {
    let text = Text::new(&format!("{title}:"))
        .with_help_message(&words::printable(&format!("{hint}; Esc to go back")))
        .prompt()?;
    Ok(Some(text).filter(|text| !text.trim().is_empty()))
}

fn ask(title: &str, asking: &Asking) -> Asked<Reply> {
    match asking {
        Asking::Value { hint, default: Some(default) } => typed(title, &format!("{hint}; nothing for {default}")),
        Asking::Value { hint, default: None } => typed(title, hint).map(|text| Some(text.unwrap_or_default())),
        Asking::Pick { is_free: true, .. } => typed(title, "type one, or nothing to leave it to rulekit"),
        Asking::Pick { offers, count: 1, default, .. } => {
            let start = offers.iter().position(|offer| Some(&offer.name) == default.as_ref());
            let chance = start.is_none().then(|| "(let rulekit choose)".to_owned());
            let skipped = usize::from(chance.is_some());
            let picked = select(title, chance.into_iter().chain(menu(offers)).collect(), start.unwrap_or(0))?;
            Ok(picked.checked_sub(skipped).map(|index| offers[index].answer.clone()))
        }
        Asking::Pick { offers, count, .. } => {
            let (count, help) = (
                *count,
                format!("Space to mark {count}, or none to let rulekit choose; Enter when done; Esc to go back"),
            );
            let validate = move |marked: &[inquire::list_option::ListOption<&String>]| {
                Ok(if marked.is_empty() || marked.len() == count {
                    Validation::Valid
                } else {
                    Validation::Invalid(format!("mark {count}").into())
                })
            };
            let names = |marked: &[inquire::list_option::ListOption<&String>]| {
                marked.iter().map(|option| &*offers[option.index].name).collect::<Vec<_>>().join(", ")
            };
            let marked = MultiSelect::new(title, menu(offers))
                .with_page_size(PAGE)
                .with_help_message(&help)
                .with_validator(validate)
                .with_formatter(&names)
                .raw_prompt()?;
            Ok((!marked.is_empty())
                .then(|| marked.iter().map(|option| &*offers[option.index].answer).collect::<Vec<_>>().join(",")))
        }
        Asking::Swap(stats) => {
            let pairs: Vec<(&Offer, &Offer)> = stats
                .iter()
                .enumerate()
                .flat_map(|(index, first)| stats[index + 1..].iter().map(move |second| (first, second)))
                .collect();
            let options = std::iter::once("No swap".to_owned()).chain(pairs.iter().map(|(first, second)| {
                format!("{} and {}  {}; {}", first.name, second.name, first.about, second.about)
            }));
            let picked = select(title, options.map(|option| words::printable(&option).into_owned()).collect(), 0)?;
            Ok(picked.checked_sub(1).map(|index| format!("{},{}", pairs[index].0.answer, pairs[index].1.answer)))
        }
        Asking::Place { stats, numbers } => one_each(title, stats, |taken| {
            let mut left = numbers.clone();
            for number in taken {
                if let Some(index) = left.iter().position(|other| other == number) {
                    left.remove(index);
                }
            }
            left.sort_unstable_by(|a, b| b.cmp(a));
            left.into_iter().map(|number| (number, number.to_string())).collect()
        }),
        Asking::Spend { stats, points, costs } => one_each(title, stats, |taken| {
            let left = taken
                .iter()
                .filter_map(|taken| costs.iter().find(|(score, _)| score == taken))
                .fold(*points, |left, (_, cost)| left.saturating_sub(*cost));
            costs
                .iter()
                .filter(|(_, cost)| *cost <= left.max(0))
                .map(|&(score, cost)| (score, format!("{score}  costs {cost} of the {left} left")))
                .collect()
        }),
    }
}

/// Asks for one number for each stat in turn. Esc goes back a stat.
fn one_each(title: &str, stats: &[Offer], options: impl Fn(&[i64]) -> Vec<(i64, String)>) -> Asked<Reply> {
    let mut taken: Vec<i64> = Vec::new();
    while let Some(stat) = stats.get(taken.len()) {
        let (numbers, mut labels): (Vec<i64>, Vec<String>) = options(&taken).into_iter().unzip();
        labels.extend(taken.is_empty().then(|| "(let rulekit choose)".to_owned()));
        match select(&format!("{title}: {}", stat.name), labels, 0).map(|index| numbers.get(index)) {
            Ok(Some(&number)) => taken.push(number),
            Ok(None) => return Ok(None),
            Err(InquireError::OperationCanceled) if taken.pop().is_some() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(Some(taken.iter().map(i64::to_string).collect::<Vec<_>>().join(",")))
}
