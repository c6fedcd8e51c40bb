//! What differs between two rulesets, and what that does to their characters.

use indexmap::{IndexMap, IndexSet};

use super::{Odds, Workers};
use crate::compile::{Additions, Rules};
use crate::diagnostic::{Key, Report};
use crate::play::Generator;

/// A rule that one ruleset lacks, or that they write differently.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct RuleChange {
    /// The keys that lead to it.
    pub rule: String,
    /// As the base writes it.
    pub old: Option<String>,
    /// As the variant does.
    pub new: Option<String>,
    /// What a player calls it.
    pub label: String,
    /// The base's rule, in words.
    pub was: Option<String>,
    /// The variant's, in words.
    pub now: Option<String>,
}

/// What a variant changes, and what that does to new characters.
#[non_exhaustive]
pub struct Comparison {
    /// Of the base, and of the variant.
    pub names: [String; 2],
    /// The rules that differ.
    pub rules: Vec<RuleChange>,
    /// The values that move, with their odds on each side.
    pub moved: Vec<(String, [Option<Odds>; 2])>,
    /// The names of the other values.
    pub unmoved: Vec<String>,
}

impl Comparison {
    /// Without the rules that differ, which are put into words with the handout.
    pub(crate) fn of_values(
        [old, new]: [Rules; 2],
        names: [String; 2],
        options: &crate::play::Options,
        samples: Option<u64>,
        workers: &mut dyn Workers,
    ) -> Result<Self, Report> {
        let knows = [&old, &new].map(|rules| rules.game().answerable());
        // If neither has a choice, both will say so.
        let generator = |side: usize, rules| {
            let mut options = options.clone();
            options.answers.retain(|(name, _)| {
                [side, 1 - side].map(|side| knows[side].contains(&Key::loose(name))) != [false, true]
            });
            Generator::new(rules, &options)
        };
        compare([generator(0, old)?, generator(1, new)?], names, samples, workers)
    }
}

fn compare(
    [old, new]: [Generator; 2],
    names: [String; 2],
    samples: Option<u64>,
    workers: &mut dyn Workers,
) -> Result<Comparison, Report> {
    let mut values: IndexMap<Key, (String, [Option<Odds>; 2])> = IndexMap::new();
    let mut formulas = Vec::new();
    let ((old, old_values), (new, new_values)) =
        (old.with(Additions::numeric_values)?, new.with(Additions::numeric_values)?);
    let sides = [old, new];
    for (side, (generator, numeric)) in sides.iter().zip([old_values, new_values]).enumerate() {
        let (names, functions): (Vec<String>, Vec<_>) = numeric.into_iter().unzip();
        let answers = generator
            .question(samples)
            .answer(&functions, workers)
            .map_err(|problem| generator.rules.report(problem))?;
        formulas.push(names.iter().map(|name| Key::new(name)).zip(functions).collect::<IndexMap<_, _>>());
        names
            .into_iter()
            .zip(answers)
            .for_each(|(name, odds)| values.entry(Key::new(&name)).or_insert((name, [None, None])).1[side] = odds);
    }
    // An estimate always differs from other odds. With the same seed on both sides, it differs only if the rules do.
    let is_unsure = |odds: &[Option<Odds>; 2]| matches!(odds, [Some(old), Some(new)] if old.samples() != new.samples());
    let unsure: IndexSet<Key> =
        values.iter().filter(|(_, (_, odds))| is_unsure(odds)).map(|(key, _)| key.clone()).collect();
    let fewest = unsure.iter().flat_map(|key| values[key].1.iter().flatten().filter_map(Odds::samples)).min();
    let mut again = Vec::new();
    for (generator, formulas) in sides.iter().zip(&formulas).filter(|_| !unsure.is_empty()) {
        let functions: Vec<_> = unsure.iter().map(|key| formulas[key]).collect();
        again.push(
            generator
                .question(fewest)
                .answer(&functions, workers)
                .map_err(|problem| generator.rules.report(problem))?,
        );
    }
    let is_same = |old: &Option<Odds>, new: &Option<Odds>| {
        old.as_ref().zip(new.as_ref()).map_or(old.is_none() && new.is_none(), |(old, new)| old.has_same_weights(new))
    };
    let stays = |key: &Key, [old, new]: &[Option<Odds>; 2]| {
        unsure.get_index_of(key).map_or_else(|| is_same(old, new), |index| is_same(&again[0][index], &again[1][index]))
    };
    let (unmoved, moved): (Vec<_>, Vec<_>) = values.into_iter().partition(|(key, (_, odds))| stays(key, odds));
    let (moved, unmoved) =
        (moved.into_iter().map(|(_, value)| value).collect(), unmoved.into_iter().map(|(_, (name, _))| name).collect());
    Ok(Comparison { names, rules: Vec::new(), moved, unmoved })
}
