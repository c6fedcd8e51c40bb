//! "Did you mean".

use super::Key;

/// Longer names are not slips of the finger, and comparing them is slow.
const LONGEST_NAME: usize = 60;

/// A name's length and letters, which rule out most pairs cheaply.
#[derive(Clone, Copy)]
pub struct Outline {
    length: usize,
    letters: u64,
}

impl Outline {
    pub fn of(name: &Key) -> Self {
        Self {
            length: name.len(),
            letters: name.chars().fold(0, |letters, letter| letters | 1 << (u32::from(letter) % 64)),
        }
    }

    /// An edit changes at most two of the letters that a name has.
    fn is_within(self, other: Self, edits: usize) -> bool {
        self.length.abs_diff(other.length) <= edits * 2
            && (self.letters ^ other.letters).count_ones() as usize <= edits * 2
    }

    /// False only where [`is_slip`] is.
    #[inline]
    pub fn may_be_slip(self, other: Self) -> bool {
        self.is_within(other, if self.length.max(other.length) < 9 { 1 } else { 2 })
    }
}

fn distance(written: &Key, known: &Key, allowed: usize) -> Option<usize> {
    if written.len() > LONGEST_NAME || !Outline::of(written).is_within(Outline::of(known), allowed) {
        return None;
    }
    Some(strsim::osa_distance(written, known)).filter(|&edits| edits <= allowed)
}

/// The known name that `written` most likely stands for.
pub fn closest<S: AsRef<str>>(written: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let written = Key::loose(written);
    let length = written.chars().count();
    let allowed = if length < 2 { 0 } else { (length / 3).clamp(1, 3) };
    let scored = known.into_iter().filter_map(|name| {
        let key = Key::loose(name.as_ref());
        let abbreviates = length.min(key.len()) >= 3 && (key.starts_with(&*written) || written.starts_with(&*key));
        let edits = distance(&written, &key, allowed).or(abbreviates.then_some(allowed + 1))?;
        Some(((edits, key), name))
    });
    scored.min_by(|a, b| a.0.cmp(&b.0)).map(|(_, name)| name)
}

/// Whether two different names are so alike that one is probably a slip for the other.
pub fn is_slip(written: &str, known: &str) -> bool {
    let (written, known) = (Key::new(written), Key::new(known));
    let stem = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let allowed = match written.chars().count().max(known.chars().count()) {
        ..3 => 0,
        3..9 => 1,
        _ => 2,
    };
    distance(&written, &known, allowed).is_some() && stem(&written) != stem(&known)
}
