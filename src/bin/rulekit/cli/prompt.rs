//! Questions as menus in the terminal.

use std::io::IsTerminal;

use inquire::list_option::ListOption;
use inquire::validator::Validation;
use inquire::{InquireError, MultiSelect, Select, Text};

use super::{Done, Failure, output};
use rulekit::{Attempt, Campaign, Entry, Offer, Question, QuestionKind, Reply, Request, text};

const MENU_HELP: &str = "↑↓ to move, type to filter, Enter to pick, Esc to go back";
const PAGE: usize = 12;
/// Of the options that are not open, this many are named.
const MOST_BARRED: usize = 5;

type Asked<T> = Result<T, InquireError>;

pub fn can_ask() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// Carries out a request, and asks what it needs to know.
pub fn carry_out(campaign: &mut Campaign, request: &Request) -> Done<Entry> {
    if request.asks != rulekit::Asks::Nothing && !can_ask() {
        return Err(Failure::Usage("`-i` needs a terminal; give the answers with `--set` and `--dice`".to_owned()));
    }
    let mut replies = Vec::new();
    loop {
        let question = match campaign.attempt(request, &replies)? {
            Attempt::Done(entry) => return Ok(entry),
            Attempt::Ask(question) => question,
        };
        replies.truncate(question.place);
        match ask(&question) {
            Ok(reply) => replies.push(reply),
            Err(InquireError::OperationCanceled) if replies.pop().is_some() => {}
            Err(_) => {
                output::note("stopped; nothing was changed");
                return Err(Failure::Told);
            }
        }
    }
}

/// Offers to keep a character that has been made by hand. Gives the name of a file that does not exist yet.
pub fn where_to_save() -> Option<std::path::PathBuf> {
    loop {
        let help = "a new file, such as hero.toml; nothing to only print the sheet";
        let typed =
            Text::new("Save as:").with_help_message(help).prompt().ok().filter(|name| !name.trim().is_empty())?;
        let mut path = std::path::PathBuf::from(typed.trim());
        if path.extension().is_none() {
            path.set_extension("toml");
        }
        match (path.symlink_metadata().is_ok(), super::replace::folder(&path).is_dir()) {
            (true, _) => output::note(format!("{} exists already", path.display())),
            (_, false) => output::note("there is no such folder"),
            _ => return Some(path),
        }
    }
}

fn tell(text: &str) {
    text::wrap(text, text::WIDTH - 2, "").iter().for_each(|line| output::note(format!("  {line}")));
}

fn ask(question: &Question) -> Asked<Reply> {
    match &question.refusal {
        Some(refusal) => output::note(refusal),
        None if question.so_far.is_empty() => {}
        None => tell(&question.so_far),
    }
    let title = &*text::printable(&question.label);
    match (&question.kind, &question.suggested) {
        (QuestionKind::Text { hint }, Some(suggested)) => typed(title, &format!("{hint}; nothing for {suggested}")),
        (QuestionKind::Text { hint }, None) => typed(title, hint),
        (QuestionKind::Faces { .. }, _) => typed(title, "the faces, or their total; nothing to have them rolled"),
        (QuestionKind::Pick { options, barred, count, leaving }, suggested) => {
            barred.iter().take(MOST_BARRED).for_each(|offer| tell(&format!("Not {}: {}", offer.name, offer.note)));
            match count {
                1 => pick_one(title, options, leaving.as_deref(), suggested.as_deref()),
                _ => pick_several(title, options, *count, leaving.as_deref().unwrap_or_default()),
            }
        }
    }
}

/// Each offer on one line, with what it does beside its name.
fn menu(offers: &[Offer]) -> Vec<String> {
    let noted = offers.iter().filter(|offer| !offer.note.is_empty());
    let width = noted.map(|offer| offer.name.chars().count()).max().unwrap_or(0).min(30);
    let line = |offer: &Offer| format!("{:width$}  {}", offer.name, offer.note);
    offers.iter().map(|offer| text::printable(&text::clip(line(offer).trim_end(), 150)).replace('\n', " ")).collect()
}

fn typed(title: &str, hint: &str) -> Asked<Reply> {
    let help = format!("{hint}; Esc to go back");
    let text = Text::new(&format!("{title}:")).with_help_message(&text::printable(&help)).prompt()?;
    Ok(if text.trim().is_empty() { Reply::Leave } else { Reply::Text(text) })
}

fn pick_one(title: &str, offers: &[Offer], leaving: Option<&str>, suggested: Option<&str>) -> Asked<Reply> {
    let (first, start) =
        (usize::from(leaving.is_some()), offers.iter().position(|offer| Some(&*offer.name) == suggested));
    let name = |line: ListOption<&String>| match line.index.checked_sub(first) {
        Some(place) => text::printable(&offers[place].name).into_owned(),
        None => line.value.clone(),
    };
    let picked =
        Select::new(title, leaving.map(|leaving| format!("({leaving})")).into_iter().chain(menu(offers)).collect())
            .with_page_size(PAGE)
            .with_starting_cursor(start.map_or(0, |start| start + first))
            .with_help_message(MENU_HELP)
            .with_formatter(&name)
            .raw_prompt()?;
    Ok(picked.index.checked_sub(first).map_or(Reply::Leave, |place| Reply::Options(vec![place])))
}

fn pick_several(title: &str, offers: &[Offer], count: usize, leaving: &str) -> Asked<Reply> {
    let help = format!("Space to mark {count}, or none to {leaving}; Enter when done; Esc to go back");
    let validate = move |marked: &[ListOption<&String>]| {
        let is_valid = marked.is_empty() || marked.len() == count;
        Ok(if is_valid { Validation::Valid } else { Validation::Invalid(format!("mark {count}").into()) })
    };
    let names = |marked: &[ListOption<&String>]| {
        text::printable(&marked.iter().map(|line| &*offers[line.index].name).collect::<Vec<_>>().join(", "))
            .into_owned()
    };
    let marked = MultiSelect::new(title, menu(offers))
        .with_page_size(PAGE)
        .with_help_message(&help)
        .with_validator(validate)
        .with_formatter(&names)
        .raw_prompt()?;
    Ok(if marked.is_empty() { Reply::Leave } else { Reply::Options(marked.iter().map(|line| line.index).collect()) })
}
