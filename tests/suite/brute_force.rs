//! Exact odds of random rulesets, against making a character for every way that the dice can fall.

use std::collections::BTreeMap;

use proptest::prelude::*;
use rulekit::{Generator, Options, Rules, Value};

use crate::support::cases;

const WORLD: &str = r##"
    stats = { a = { start = 1 }, b = { start = 2, max = "a + 3" }, c = { start = 0, min = 0 } }
    formulas = { guard = "b + if(has(lore), lore.rank, 0)", power = "if(has(wand), wand.charges, 0) + c" }
    tables.step = { "..1" = 5, "2+" = "c + 1" }
    tables.find = { roll = "1d2", 1 = "helm", 2 = "hat" }
    items.helm = { slot = "head", bonus.guard = 2 }
    money.coins.gp = 1
    items.mail = { price = 2, slot = "body", requires = "b >= 3" }
    items.hat = { slot = "head", bonus.a = 1 }
    items.wand = { state.charges = "a", on_gain = ["c += 1"] }
    features.lore = { ranked = true }
    features.bold = { when = "c >= 2", bonus.b = 1 }
    actions.train = { inputs.by = { default = 1 }, requires = "b + by <= 4", steps = ["b += by"] }
"##;

/// Each rolls at most one die, and the last six can throw a character away.
const STEPS: &[&str] = &[
    r#""a = 1d2""#,
    r#""a += 1d2 * b""#,
    r#""b = guard + 1d2""#,
    r#""c += 1d2 - a""#,
    r#""c = step(a)""#,
    r#"{ do = ["let kept = a + 1d2", "a = 0", "c += kept"] }"#,
    r#"{ if = "1d2 == 1", do = ["b += 1"], else = ["c += 2"] }"#,
    r#"{ if = "has(bold)", give = "lore" }"#,
    r#"{ repeat = "1d2", do = ["c += b"] }"#,
    r#"{ each = "stat", in = ["a", "c"], do = ["stat += 1"] }"#,
    r#"{ give = "find", then = "equip" }"#,
    r#"{ give = "lore", count = "1d2" }"#,
    r#"{ if = "not has(wand)", give = "wand" }"#,
    r#"{ if = "has(wand)", do = ["wand.charges += 1d2"] }"#,
    r#"{ if = "has(hat)", take = "hat" }"#,
    r#"{ if = "a + 1d2 > 4", refuse = "too strong" }"#,
    r#"{ run = "train", with.by = "1d2" }"#,
    r#"{ do = ["money += 1d2 + c", { buy = "mail" }] }"#,
    r#""money += a - 1d2""#,
    r#"{ give = "mail", then = "equip" }"#,
    r#"{ take = "hat" }"#,
];
const ASKED: [&str; 5] = ["a", "b", "c", "guard", "power"];

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn exact_odds_are_the_count_of_every_way(steps in prop::collection::vec(prop::sample::select(STEPS), 1..8)) {
        let rules = Rules::parse("game.toml", &format!("{WORLD}\ncreate.steps = [{}]", steps.join(", "))).unwrap();
        let mut counts: [BTreeMap<i64, u128>; ASKED.len()] = Default::default();
        for way in 0..1 << steps.len() {
            let faces = (0..steps.len()).map(|die| 1 + (way >> die & 1)).collect();
            let generator = Generator::new(rules.clone(), &Options { faces, ..Options::default() }).unwrap();
            let mut maker = generator.maker().unwrap();
            let Ok(mut character) = maker.character(0) else { continue };
            for (name, counts) in ASKED.iter().zip(&mut counts) {
                *counts.entry(crate::support::number(&mut character, name)).or_default() += 1;
            }
        }
        let generator = Generator::new(rules, &Options::default()).unwrap();
        for (name, counts) in ASKED.iter().zip(counts) {
            let (odds, made) = (generator.odds(name), counts.values().sum::<u128>());
            prop_assert_eq!(odds.is_ok(), made > 0);
            let Ok(odds) = odds else { continue };
            let total: u128 = odds.total().parse().unwrap();
            let exact: Vec<_> = odds.outcomes().map(|(value, weight)| (value, weight.parse::<u128>().unwrap() * made)).collect();
            let counted: Vec<_> = counts.into_iter().map(|(value, count)| (Value::Number(value), count * total)).collect();
            prop_assert!(odds.is_exact());
            prop_assert_eq!(exact, counted, "{}", name);
        }
    }
}
