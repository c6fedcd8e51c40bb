//! The shortcuts and the polynomials, against rolling each die in every way that it can fall.

use std::collections::BTreeMap;

use dashu_int::UBig;
use proptest::prelude::*;

use super::exact::{Budget, ratio};
use super::*;
use crate::diagnostic::{Code, Problem};
use crate::value::Comparison;

fn pools() -> impl Strategy<Value = Pool> {
    let comparison = prop::sample::select(vec![
        Comparison::Less,
        Comparison::AtMost,
        Comparison::Equal,
        Comparison::AtLeast,
        Comparison::Greater,
    ]);
    let threshold = (comparison, 0..5i64).prop_map(|(comparison, value)| Threshold { comparison, value });
    let end = prop::sample::select(vec![End::Highest, End::Lowest]);
    let die = prop_oneof![(1..5u32).prop_map(Die::Sided), Just(Die::Fudge)];
    (0..5i64, die, prop::collection::vec((0..11u8, threshold, end, 0..4u32), 0..4)).prop_filter_map(
        "it never stops",
        |(count, die, suffixes)| {
            let suffix = |(kind, threshold, end, number): (u8, Threshold, End, u32)| match kind {
                0 | 1 => Suffix::Keep(end, number),
                2 | 3 => Suffix::Drop(end, number),
                4 => Suffix::Explode(Threshold::exactly(die.top())),
                5 => Suffix::Compound(Threshold::exactly(die.top())),
                6 => Suffix::RerollOnce(threshold),
                7 => Suffix::Reroll(threshold),
                8 => Suffix::AtLeast(number.into()),
                9 => Suffix::AtMost(number.into()),
                _ => Suffix::Count(threshold),
            };
            Pool::new(count, die, suffixes.into_iter().map(suffix).collect()).ok()
        },
    )
}

/// Faces from a list, and an error when it runs out.
struct Script<'a>(std::slice::Iter<'a, u32>);

impl Faces for Script<'_> {
    fn draw(&mut self, die: Die, count: u32, mut each: impl FnMut(i64)) -> Result<(), Problem> {
        (0..count).try_for_each(|_| {
            self.0.next().map(|&index| each(die.face(index))).ok_or_else(|| Problem::new(Code::BadFaces, ""))
        })
    }
}

/// The chance of each total over all the short ways to roll, and the chance of the longer ways.
fn brute_force(pool: &Pool) -> (BTreeMap<i64, f64>, f64) {
    let (mut chances, mut unfinished, mut pending) = (BTreeMap::new(), 0.0, vec![Vec::new()]);
    while let Some(faces) = pending.pop() {
        let chance = f64::from(pool.die().sides()).powi(-(faces.len() as i32));
        match pool.roll_each(&mut Script(faces.iter())) {
            Ok((total, _)) => *chances.entry(total).or_default() += chance,
            Err(_) if chance < 2e-5 || faces.len() > 40 => unfinished += chance,
            Err(_) => pending.extend((0..pool.die().sides()).map(|face| [&faces[..], &[face]].concat())),
        }
    }
    (chances, unfinished)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_total_is_the_same_with_and_without_its_dice(pool in pools(), seed: u64) {
        let mut streams = [(); 2].map(|()| Stream::open(StreamKey::seed(seed)));
        for _ in 0..20 {
            prop_assert_eq!(pool.roll(&mut streams[0]).ok(), pool.roll_each(&mut streams[1]).ok().map(|(total, _)| total));
        }
    }

    #[test]
    fn exact_odds_agree_with_brute_force(pool in pools()) {
        let Ok(exact) = pool.exact(&mut Budget::new(200_000_000, 1e-13)) else { return Err(TestCaseError::reject("it is estimated")) };
        let (chances, unfinished) = brute_force(&pool);
        prop_assert!(ratio(&(&exact.total - exact.sum()), &exact.total) < 1e-12, "{} leaves too much out", pool);
        let weights: BTreeMap<i64, UBig> = exact.outcomes.into_iter().collect();
        for total in chances.keys().chain(weights.keys()) {
            let (least, found) = (chances.get(total).copied().unwrap_or(0.0), weights.get(total).map_or(0.0, |weight| ratio(weight, &exact.total)));
            prop_assert!(least - 1e-9 <= found && found <= least + unfinished + 1e-9, "{}: {} has {}, not {}", pool, total, found, least);
        }
    }
}
