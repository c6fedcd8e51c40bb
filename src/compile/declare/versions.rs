//! Items that are a version of another, or of any of several: a fine sword, a fine axe.

use rustc_hash::FxHashMap;

use super::like::{Over, Resolved};
use super::tags::Tags;
use crate::compile::draft::Draft;
use crate::diagnostic::{Code, Key, Problem, Text};
use crate::limits;

/// The places of the plain items, by id and by `#tag`.
type Plain = FxHashMap<Key, Vec<usize>>;

fn plain_items(all: &[Resolved], tags: &mut Tags) -> Plain {
    let (mut plain, mut by_tag) = (Plain::default(), FxHashMap::<usize, Vec<usize>>::default());
    for (place, item) in all.iter().enumerate().filter(|(_, thing)| thing.is_plain_item()) {
        plain.insert(item.id.key(), vec![place]);
        tags.with_brought(item.tags.clone(), item.nature)
            .into_iter()
            .for_each(|tag| by_tag.entry(tag).or_default().push(place));
    }
    plain.extend(by_tag.into_iter().map(|(tag, places)| (Key::new(&format!("#{}", tags.all[tag].name)), places)));
    plain
}

/// Adds the versions that `all` ask for.
pub fn expand(draft: &mut Draft, all: &mut Vec<Resolved>, tags: &mut Tags) {
    let asks = |thing: &Resolved| !thing.declared.version_of.is_empty() || thing.declared.version_name.is_some();
    let asking: Vec<usize> = (0..all.len()).filter(|&place| asks(&all[place])).collect();
    if asking.is_empty() {
        return;
    }
    let (plain, mut made) = (plain_items(all, tags), Vec::new());
    for place in asking {
        let Resolved { id, declared, .. } = &all[place];
        let bases = bases_of(draft, place, all, &plain);
        let over = |base: usize, family| Over {
            base: all[base].id.clone(),
            declared: all[base].declared.clone(),
            tags: all[base].tags.clone(),
            family,
        };
        if let ([only], Some(base)) = (&declared.version_of[..], bases.first())
            && !only.starts_with('#')
        {
            (all[place].over, all[place].root) = (Some(over(*base, None)), all[*base].root.clone());
            continue;
        }
        if made.len() + bases.len() > limits::VERSIONS {
            return draft.problems.push(Problem::over_limit("too many versions", limits::VERSIONS, "item").at(id.span));
        }
        for (number, base) in bases.into_iter().enumerate() {
            let (own_id, name) = names(&all[place], &all[base]);
            made.push(Resolved {
                id: Text::new(&own_id, id.span),
                name: Some(Text::new(&name, id.span)),
                root: all[base].root.clone(),
                over: Some(over(base, Some((id.clone(), number)))),
                ..all[place].clone()
            });
        }
    }
    // An item that is written out takes the place of the version of its id.
    let written: rustc_hash::FxHashSet<Key> = all.iter().map(|thing| thing.id.key()).collect();
    all.extend(made.into_iter().filter(|version| !written.contains(&version.id.key())));
}

/// The places of the plain items that a thing is a version of.
fn bases_of(draft: &mut Draft, place: usize, all: &[Resolved], plain: &Plain) -> indexmap::IndexSet<usize> {
    let Resolved { declared, nature, .. } = &all[place];
    if let Some(name) = &declared.version_name
        && (declared.version_of.is_empty() || !name.contains("{}"))
    {
        let problem = Problem::new(Code::NoEffect, "this would not tell one version from another").at(name.span);
        draft.problems.push(problem.help("give `version_of`, and write `{}` where the plain item's name goes"));
    }
    let mut bases = indexmap::IndexSet::new();
    for wanted in &declared.version_of {
        let found = plain.get(&wanted.key()).map_or(&[][..], Vec::as_slice);
        if *nature != "item" {
            let problem = Problem::new(Code::WrongType, "only an item can be a version of another").at(wanted.span);
            draft.problems.push(problem.help("a feature can be `like` another"));
        } else if let ([base], false) = (found, wanted.starts_with('#')) {
            draft.refer(wanted.span, all[*base].id.span);
        } else if found.is_empty() {
            let known = plain.keys().map(|known| &**known);
            let problem = Problem::new(Code::UnknownName, format!("`{wanted}` names no plain item")).at(wanted.span);
            draft.problems.push(
                problem
                    .suggest(wanted, known)
                    .or_help("`version_of` takes ids and `#tags` of items that are not versions"),
            );
        }
        bases.extend(found.iter().filter(|_| *nature == "item"));
    }
    bases
}

/// The id and the name of one version.
fn names(family: &Resolved, base: &Resolved) -> (String, String) {
    let shown = |thing: &Resolved| crate::compile::vocabulary::label(thing.name.as_ref(), &thing.id);
    let Some(pattern) = &family.declared.version_name else {
        return (format!("{}_{}", family.id, base.id), format!("{} ({})", shown(family), shown(base).to_lowercase()));
    };
    let spelt = pattern.replace('+', " plus ").replace("{}", &format!(" {} ", base.id)).to_lowercase();
    let parts: Vec<&str> = spelt.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let inner = if pattern.starts_with("{}") { shown(base) } else { shown(base).to_lowercase() };
    (parts.join("_"), pattern.replace("{}", &inner))
}
