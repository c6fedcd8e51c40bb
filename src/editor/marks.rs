//! Places in some files where one name is written, and those files with another name there.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::positions::is_letter;
use super::{Location, positions};
use crate::diagnostic::{SourceFile, Sources, Span};
use crate::ruleset::Files;

/// Each place in a text that has a name as people write it: in any letter case, with spaces, or in the plural.
pub fn mentions<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = Range<usize>> {
    let starts = text.char_indices().map(|(at, _)| at).filter(|&at| !text[..at].ends_with(is_letter));
    starts.filter_map(move |start| {
        let mut rest = text[start..].chars();
        let is_same = |wanted: char| {
            rest.next().is_some_and(|own| own.to_lowercase().eq(wanted.to_lowercase()) || (own, wanted) == (' ', '_'))
        };
        name.chars().all(is_same).then_some(())?;
        let after = ["", "s", "es"].into_iter().filter_map(|ending| rest.as_str().strip_prefix(ending));
        after.into_iter().find(|after| !after.starts_with(is_letter)).map(|after| start..text.len() - after.len())
    })
}

#[derive(Clone)]
struct Marked {
    text: std::sync::Arc<str>,
    places: BTreeSet<(usize, usize)>,
}

#[derive(Clone)]
pub struct Marks<'m> {
    pub files: &'m dyn Files,
    pub name: String,
    marked: BTreeMap<PathBuf, Marked>,
    /// Whether a bundled file has it, which cannot be changed.
    pub is_bundled: bool,
}

/// The files, with another name at each mark.
pub struct Renamed<'r>(pub &'r Marks<'r>, pub &'r str);

impl Files for Renamed<'_> {
    fn read(&self, path: &Path, limit: usize) -> std::io::Result<Vec<u8>> {
        let Some(Marked { text, places }) = self.0.marked.get(&self.identify(path)) else {
            return self.0.files.read(path, limit);
        };
        let (mut renamed, mut from) = (String::new(), 0);
        for &(start, end) in places {
            renamed.extend([text.get(from..start).unwrap_or_default(), self.1]);
            from = end;
        }
        Ok((renamed + &text[from..]).into())
    }

    fn identify(&self, path: &Path) -> PathBuf {
        self.0.files.identify(path)
    }
}

impl<'m> Marks<'m> {
    pub fn new(name: String, files: &'m dyn Files) -> Self {
        Self { files, name, marked: BTreeMap::new(), is_bundled: false }
    }

    /// The first mention that a span has or is the start of. A use can have a count, and a definition its inputs.
    pub fn mention_at(&self, file: &SourceFile, span: Span) -> Option<Range<usize>> {
        let (start, end) = (span.start as usize, file.text.ceil_char_boundary(span.end as usize + self.name.len() + 3));
        let first =
            mentions(file.text.get(start..end)?, &self.name).next().filter(|first| first.start < span.range().len())?;
        Some(start + first.start..start + first.end)
    }

    /// Says whether the place is new.
    pub fn mark_range(&mut self, file: &SourceFile, Range { start, end }: Range<usize>) -> bool {
        self.is_bundled |= file.path.is_none();
        let Some(path) = &file.path else { return false };
        let new = || Marked { text: file.text.as_str().into(), places: BTreeSet::new() };
        let places = &mut self.marked.entry(self.files.identify(path)).or_insert_with(new).places;
        let overlaps = places.range(..(end, 0)).next_back().is_some_and(|&(_, last)| last > start);
        !overlaps && places.insert((start, end))
    }

    pub fn mark(&mut self, sources: &Sources, span: Span) {
        let file = sources.get(span.file);
        self.mark_range(file, self.mention_at(file, span).unwrap_or(span.range()));
    }

    /// How many of the spans are clear of every mark. They are in the files as renamed to `new`, if that is given.
    pub fn count_unmarked(&self, sources: &Sources, spans: impl Iterator<Item = Span>, new: Option<&str>) -> usize {
        let is_marked = |span: Span| {
            let path = sources.get(span.file).path.as_deref()?;
            let Range { start, end } = span.range();
            let [start, end] = [start, end].map(|place| new.map_or(place, |new| self.place_before(path, place, new)));
            let last = self.marked.get(&self.files.identify(path))?.places.range(..(end, 0)).next_back()?;
            Some(last.1 > start)
        };
        spans.filter(|&span| is_marked(span) != Some(true)).count()
    }

    /// Where a place in a renamed file was before.
    pub fn place_before(&self, path: &Path, place: usize, new: &str) -> usize {
        let places = self.marked.get(&self.files.identify(path)).into_iter().flat_map(|marked| &marked.places);
        places.fold(
            place,
            |place, &(start, end)| if start < place { (place + end - start).saturating_sub(new.len()) } else { place },
        )
    }

    /// `own` is the document at hand.
    pub fn locations(&self, own: &Path) -> Vec<Location> {
        let in_file = |(path, Marked { text, places }): (&PathBuf, &Marked)| {
            let mut sources = Sources::default();
            let id = sources.add("", text.to_string(), None);
            let file = (*path != self.files.identify(own)).then(|| path.clone());
            let ranges =
                positions::ranges(sources.get(id), places.iter().map(|&(start, end)| Span::new(id, start..end)));
            ranges.map(|range| Location { file: file.clone(), range }).collect::<Vec<_>>()
        };
        self.marked.iter().flat_map(in_file).collect()
    }
}
