//! Small pieces of English for messages.

use std::borrow::Cow;
use std::fmt::Display;

/// The most entries that a message lists.
const LONGEST_LIST: usize = 40;

/// `1 face`, `2 faces`.
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    match noun.strip_suffix('y') {
        _ if number == "1" => format!("1 {noun}"),
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{} {stem}ies", grouped(number)),
        _ => format!("{} {noun}s", grouped(number)),
    }
}

/// `20,001`.
pub fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if (digits.len() - index).is_multiple_of(3) && text.ends_with(|c: char| c.is_ascii_digit()) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `a, b and c`, or with another last word.
pub fn list(entries: impl IntoIterator<Item = impl Display>, last_word: &str) -> String {
    let mut entries: Vec<String> = entries.into_iter().map(|entry| entry.to_string()).collect();
    if entries.len() > LONGEST_LIST {
        let more = entries.split_off(LONGEST_LIST - 1).len();
        entries.push(format!("{more} more"));
    }
    match entries.split_last() {
        None => "nothing".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} {last_word} {last}", rest.join(", ")),
    }
}

/// A [`list`] of names in backticks.
pub fn names(entries: impl IntoIterator<Item = impl Display>, last_word: &str) -> String {
    list(entries.into_iter().map(|entry| format!("`{entry}`")), last_word)
}

/// `hand_axe` as `Hand axe`.
pub fn title(id: &str) -> String {
    let (mut letters, mut title) =
        (id.chars().map(|c| if c == '_' { ' ' } else { c }), String::with_capacity(id.len()));
    title.extend(letters.next().into_iter().flat_map(char::to_uppercase));
    letters.for_each(|letter| title.push(letter));
    title
}

/// Text as a TOML string.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Text as one word of a command. Double quotes are the ones that every system's shell knows.
pub fn argument(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=+".contains(c) || cfg!(windows) && c == '\\';
    match text {
        _ if !text.is_empty() && text.chars().all(is_plain) => text.to_owned(),
        _ if !text.contains(['"', '$', '`', '!']) && (cfg!(windows) || !text.contains('\\')) => format!("\"{text}\""),
        _ => format!("'{}'", text.replace('\'', if cfg!(windows) { "''" } else { "'\\''" })),
    }
}

/// Whether a terminal would obey this character in place of showing it.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that is safe to print: control codes other than line breaks are replaced.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c| c != '\n' && is_control(c);
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.replace("\r\n", "\n").replace('\t', " ").replace(is_unsafe, "\u{fffd}").into()
}

/// The start of a text, for quoting in a message.
pub fn clip(text: &str, length: usize) -> Cow<'_, str> {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Why reading or writing failed, without the system's error number.
pub fn cause(error: &std::io::Error) -> String {
    match error.kind() {
        std::io::ErrorKind::NotFound => "there is no such file or folder".to_owned(),
        std::io::ErrorKind::StorageFull => "the disk is full".to_owned(),
        _ => error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase(),
    }
}

/// Keeps the lines of a drawing from being wrapped or losing their indents, until [`rewrappable`] undoes it.
pub fn unwrappable(text: &str) -> String {
    text.replace(' ', "\u{2007}")
}

pub fn rewrappable(text: &str) -> String {
    text.replace('\u{2007}', " ")
}
