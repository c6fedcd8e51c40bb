//! Names as people type them at the table: cut short, or in the plural.

use super::Key;

/// Whether `typed` is the plural of `name`. Both are loose keys.
fn is_plural(typed: &str, name: &str) -> bool {
    let endings = [("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man")];
    endings.iter().any(|(many, one)| typed.strip_suffix(many).is_some_and(|stem| name.strip_suffix(one) == Some(stem)))
}

/// The options that some words could mean: those that they are the plural of, or else the start of, or else
/// the start of a later word of. They mean one only if there is just one.
pub fn guesses<T: Copy + PartialEq>(typed: &str, options: impl IntoIterator<Item = (T, String)>) -> Vec<T> {
    if !typed.contains(char::is_alphabetic) {
        return Vec::new();
    }
    let (key, mut best, mut found) = (Key::loose(typed), usize::MAX, Vec::new());
    // "potions of healing"
    let first_word = typed.trim().split_once([' ', '_']).map(|(first, rest)| (Key::loose(first), Key::loose(rest)));
    for (option, name) in options {
        let whole = Key::loose(&name);
        let is_first_plural = first_word
            .as_ref()
            .is_some_and(|(first, rest)| whole.strip_suffix(&**rest).is_some_and(|word| is_plural(first, word)));
        let starts_word = |(at, _)| key.len() > 2 && Key::loose(&name[at..]).starts_with(&*key);
        let tests = [
            is_plural(&key, &whole) || is_first_plural,
            whole.starts_with(&*key),
            name.match_indices([' ', '_']).any(starts_word),
        ];
        let Some(rank) = tests.iter().position(|&holds| holds).filter(|&rank| rank <= best) else { continue };
        if std::mem::replace(&mut best, rank) > rank {
            found.clear();
        }
        if !found.contains(&option) {
            found.push(option);
        }
    }
    found
}

/// The one option that some words can mean.
pub fn guess<T: Copy + PartialEq>(typed: &str, options: impl IntoIterator<Item = (T, String)>) -> Option<T> {
    if let [only] = guesses(typed, options)[..] { Some(only) } else { None }
}
