//! Odds: against icepool's, against brute force, and against simulation.

use std::collections::BTreeMap;

use proptest::prelude::*;
use rulekit::{Roll, Value};
use serde_json::{Value as Json, json};

use crate::support::{Table, cases, finish, project_text};

fn weights(odds: &Json) -> BTreeMap<String, String> {
    odds["outcomes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|outcome| (outcome["value"].to_string(), outcome["weight"].as_str().unwrap().to_owned()))
        .collect()
}

fn chances(odds: &Json) -> BTreeMap<String, f64> {
    let total: f64 = odds["total"].as_str().unwrap().parse().unwrap();
    weights(odds).into_iter().map(|(value, weight)| (value, weight.parse::<f64>().unwrap() / total)).collect()
}

/// The distributions in the file were computed with the Python package icepool.
#[test]
fn dice_have_the_weights_that_icepool_gives() {
    let table = Table::new();
    for (formula, expected) in
        serde_json::from_str::<BTreeMap<String, Json>>(&project_text("tests/data/odds.json")).unwrap()
    {
        let odds = table.json(&format!("odds '{formula}'"));
        assert_eq!(
            (&odds["exact"], &odds["total"], json!(weights(&odds))),
            (&json!(true), &expected["total"], expected["weights"].clone()),
            "{formula}"
        );
    }
}

#[test]
fn the_founding_games_have_their_known_odds() {
    let table = Table::new();
    let rows = [
        ("'STR >= 13' --in hyrule", "7/27"),
        ("'money > 50' --in hyrule", "1/54"),
        ("fortitude_save --in hyrule", "1/4"),
        ("max_lp --in adventure --set age=25", "317/18"),
        ("max_lp --in adventure --set age=25 --level 7", "379/9"),
        // 17 has three ways to come up, and 18 has one.
        ("STR --in hyrule --where 'STR >= 17'", "69/4"),
        ("'max_hp - DEX' --in hyrule --set swap=STR,DEX --where 'STR == 3'", "-3"),
    ];
    for (question, mean) in rows {
        let odds = table.json(&format!("odds {question}"));
        assert_eq!((&odds["exact"], &odds["mean_fraction"]), (&json!(true), &json!(mean)), "{question}");
    }
    let strength = table.json("odds STR --in adventure --set age=25 --level 7");
    assert!(strength["exact"] == true && (strength["mean"].as_f64().unwrap() - 14.092_274_525_5).abs() < 1e-10);
    assert_eq!(table.json("odds 'STR - STR' --in hyrule")["outcomes"], json!([{ "value": 0, "weight": "1" }]));
    for ruleset in ["hyrule", "adventure", "adventure --level 7"] {
        let values = table.json(&format!("odds --in {ruleset}"))["values"].take();
        assert!(
            values.as_object().unwrap().len() > 12
                && values.as_object().unwrap().values().all(|odds| odds["exact"] == true),
            "{ruleset}"
        );
    }
}

#[test]
fn explosions_leave_out_less_than_a_trillionth_and_say_so() {
    let table = Table::new();
    for (formula, mean) in [("1d6!", 4.2), ("8d6!", 33.6), ("3d10!! + explode(2d10, >= 9)", 55.0 / 3.0 + 13.75)] {
        let odds = table.json(&format!("odds '{formula}'"));
        let big = |text: &Json| text.as_str().unwrap().parse::<dashu_int::UBig>().unwrap();
        let (total, left_out) = (big(&odds["total"]), big(&odds["left_out"]));
        assert_eq!(
            odds["outcomes"].as_array().unwrap().iter().map(|outcome| big(&outcome["weight"])).sum::<dashu_int::UBig>()
                + &left_out,
            total
        );
        assert!(
            left_out * 1_000_000_000_000u64 < total && (odds["mean"].as_f64().unwrap() - mean).abs() < 1e-9,
            "{formula}"
        );
    }
    assert!(table.ok("odds 1d6!").contains("less than 1e-12"));
}

#[test]
fn large_sums_agree_however_they_are_split() {
    let table = Table::new();
    assert_eq!(table.json("odds '120d6 + 80d6'"), table.json("odds 200d6"));
    assert_eq!(table.json("odds '200d6min1max6'"), table.json("odds 200d6"));
    assert_eq!(table.json("odds '21 * 10 - 30d20kl10'")["outcomes"], table.json("odds 30d20kh10")["outcomes"]);
}

#[test]
fn an_estimate_says_so_and_is_the_same_on_any_threads() {
    let table = Table::new();
    let with_threads = |threads: &str| {
        let mut command = table.command("odds age --in lifepath --samples 20000 --format json");
        command.env("RAYON_NUM_THREADS", threads);
        finish(command).out
    };
    assert_eq!(with_threads("1"), with_threads("4"));
    let odds = table.json("odds 3d6 --samples 50000");
    let [low, high] = [0, 1].map(|end| odds["interval"][end].as_f64().unwrap());
    assert!(odds["exact"] == false && odds["total"] == "50000" && low < 10.5 && 10.5 < high);
    assert!((high - low - 2.0 * 1.96 * (8.75f64 / 50_000.0).sqrt()).abs() < 1e-3);
    let text = table.ok("odds age --in lifepath");
    assert!(text.contains("estimated from") && text.contains("95% interval") && !text.contains("exact"), "{text}");
}

#[test]
fn odds_for_a_saved_character_use_its_own_values() {
    let table = Table::with_hero("hyrule --dice 3,3,3,6,6,5,1,1,1,8,6,6,6");
    assert_eq!(table.json("odds reflex_save --as hero.toml")["mean_fraction"], "2/5");
}

#[test]
fn a_comparison_names_the_rules_and_the_values_that_move() {
    let comparison = Table::new().json("compare hyrule heroic-hyrule");
    let rules = json!([{ "rule": "rolls.ability", "old": "3d6", "new": "4d6kh3" }, { "rule": "create", "old": "max_hp = STR + 1d8", "new": "max_hp = STR + 8" }]);
    for (index, key) in [0, 1].into_iter().flat_map(|index| ["rule", "old", "new"].map(|key| (index, key))) {
        assert_eq!(comparison["rules"][index][key], rules[index][key]);
    }
    assert_eq!(comparison["rules"][1]["now"], "Set Maximum hit points to Strength + 8.");
    assert_eq!((&comparison["rules"][2], &comparison["unchanged"]), (&json!(null), &json!(["money", "carried"])));
    let strength = &comparison["values"][0];
    assert_eq!(
        [&strength["name"], &strength["old"]["mean_fraction"], &strength["new"]["mean_fraction"]],
        ["STR", "21/2", "15869/1296"]
    );
    assert_eq!(Table::new().json("compare lifepath lifepath")["values"], json!([]));
}

/// A formula, with every one of its equally likely results.
fn formulas() -> impl Strategy<Value = (String, Vec<i64>)> {
    let dice = (1..=3usize, 2..=4i64, 1..=3usize).prop_map(|(count, sides, kept)| {
        let total = |mut way: i64| {
            let mut faces: Vec<i64> = (0..count).map(|_| (way % sides + 1, way /= sides).0).collect();
            faces.sort_unstable();
            faces.iter().rev().take(kept).sum()
        };
        (format!("{count}d{sides}kh{kept}"), (0..sides.pow(count as u32)).map(total).collect())
    });
    let leaf = prop_oneof![dice, (-3..5i64).prop_map(|number| (format!("({number})"), vec![number]))];
    leaf.prop_recursive(2, 4, 2, |inner| {
        type Operator = (&'static str, fn(i64, i64) -> i64);
        let operators: Vec<Operator> = vec![
            ("(A + B)", |a, b| a + b),
            ("(A - B)", |a, b| a - b),
            ("(A * B)", |a, b| a * b),
            ("(A / (abs(B) + 1))", |a, b| a.div_euclid(b.abs() + 1)),
            ("max(A, B)", i64::max),
            ("if(A >= B, 7, 2)", |a, b| if a >= b { 7 } else { 2 }),
            ("ceil(sum(A) / 3 + sum(B) / 2)", |a, b| (2 * a + 3 * b + 5).div_euclid(6)),
        ];
        (inner.clone(), inner, prop::sample::select(operators)).prop_filter_map(
            "too many ways",
            |((left, lefts), (right, rights), (pattern, apply))| {
                let results = || lefts.iter().flat_map(|&a| rights.iter().map(move |&b| apply(a, b))).collect();
                (lefts.len() * rights.len() < 300_000)
                    .then(|| (pattern.replace('A', &left).replace('B', &right), results()))
            },
        )
    })
}

const STEPS: [&str; 16] = [
    "'a = 2d4'",
    "'b = a + 1d3'",
    "'c += a - b'",
    "{ if = '1d6 > a', do = ['b += 1d2'], else = ['c -= 1'] }",
    "{ swap = ['a', 'b'] }",
    "{ repeat = '1d2', do = ['c += 1d2'] }",
    "{ until = '1d3 == 1', do = ['a += 1'] }",
    "{ if = 'a == 2 and 1d2 == 1', restart = 'unlucky' }",
    "{ do = [{ choose = 'raised', from = ['a', 'b', 'c'], prefer = 'it' }, 'raised += 2'] }",
    "{ do = [{ choose = 'gift', from = ['charm', 'curse', 'seed'], then = 'give' }] }",
    "{ place = '[1d4, 5]', in = ['a', 'c'] }",
    "{ run = 'fortune' }",
    "{ if = 'has(charm)', take = 'charm' }",
    "{ each = 'score', in = ['a', 'b'], do = [{ if = '1d4 > 2', do = ['score -= 1'] }] }",
    "{ run = 'grow', with = { by = '1d2' } }",
    "{ do = ['let kept = 1d3', 'b += kept', 'c -= kept'] }",
];

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn small_formulas_agree_with_brute_force((formula, results) in formulas()) {
        let odds = Roll::new(&formula).unwrap().odds().unwrap();
        let total: usize = odds.total().parse().unwrap();
        let mut expected: BTreeMap<i64, usize> = BTreeMap::new();
        results.iter().for_each(|&result| *expected.entry(result).or_default() += total);
        let found: Vec<(Value, usize)> = odds.outcomes().map(|(value, weight)| (value, weight.parse::<usize>().unwrap() * results.len())).collect();
        prop_assert!(odds.is_exact());
        prop_assert_eq!(found, expected.into_iter().map(|(value, weight)| (Value::Number(value), weight)).collect::<Vec<_>>());
    }

    #[test]
    fn small_rulesets_agree_with_simulation(
        steps in prop::collection::vec(prop::sample::select(STEPS.to_vec()), 2..7),
        question in prop::sample::select(vec!["a", "b", "c", "total", "'a - b'", "'c + 1d2 > b'", "'sum(items.count)'", "'b' --where 'a + 1d4 > 2'"]),
    ) {
        let table = Table::new();
        let rules = "stats = { a = { start = 2, min = 0, max = 9 }, b.start = 1, c.start = 0 }\nformulas.total = 'a + c'\n\
            items = { charm.bonus.b = 2, curse.bonus.a.max = 3, seed.on_gain = ['c += 1d2'] }\n\
            tables.fortune = { roll = '1d4', type = 'steps', 1 = 'a += 1', 2-3.give = 'charm', 4.run = 'fortune' }\n\
            actions.grow = { inputs.by = {}, steps = ['c += by * b'] }";
        table.write("game.toml", format!("{rules}\ncreate.steps = [{}]", steps.join(", ")));
        let swap = if steps.contains(&STEPS[4]) { "--set swap=a,b" } else { "" };
        let [exact, estimate] = ["", "--samples 10000"].map(|flag| table.json(&format!("odds {question} --in game.toml {swap} {flag}")));
        prop_assume!(exact["exact"] == true);
        let (exact, estimate) = (chances(&exact), chances(&estimate));
        prop_assert!((exact.values().sum::<f64>() - 1.0).abs() < 1e-9 && estimate.keys().all(|value| exact.contains_key(value)));
        for (value, chance) in exact {
            let margin = 5.0 * (chance * (1.0 - chance).max(0.0) / 10_000.0).sqrt() + 0.000_5;
            prop_assert!((estimate.get(&value).unwrap_or(&0.0) - chance).abs() < margin, "{} has {}", value, chance);
        }
    }
}
