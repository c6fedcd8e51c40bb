//! The formula language, and the fairness of the dice.

use rulekit::Roll;

use crate::support::{Table, project_text};

/// What each refusal in the table has to say.
fn words_of(refusal: &str) -> &str {
    match refusal {
        "a negative number of dice"
        | "a die needs at least one side"
        | "division by zero"
        | "too large"
        | "a d6 cannot show 7" => refusal,
        "it would never stop" => "would never stop",
        "suggests ro1 or rr1" => "`4d6ro1` to reroll once, or `4d6rr1`",
        "points at the unclosed bracket" => "[the formula:1:1]",
        "a value must follow +" => "a value must follow `+`",
        "one face left over" => "1 face left over",
        _ => refusal.strip_prefix("suggests ").unwrap(),
    }
}

#[test]
fn every_row_of_the_table_holds() {
    let table = Table::new();
    for row in project_text("tests/data/formulas.tsv").lines().skip(1) {
        let [formula, dice, result] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let line =
            format!("roll '{formula}' {}", if dice.is_empty() { String::new() } else { format!("--dice {dice}") });
        match result.strip_prefix("error: ") {
            Some(refusal) => table.fails(&line, words_of(refusal)),
            None => {
                let rolled = table.json(&line);
                assert_eq!(rolled["total"].to_string(), result, "{formula}");
                // A d66 is one die of two digits.
                let dice = if formula == "d66" { dice.replace(',', "") } else { dice.to_owned() };
                assert_eq!(rolled["dice"].to_string(), format!("[{dice}]"), "{formula}");
            }
        }
    }
}

#[test]
fn the_rest_of_the_syntax() {
    let table = Table::new();
    let rows = [
        ("2d(2 + 2)", "4,1", "5"),
        ("d(66)", "7", "7"),
        ("4d6dh1", "6,1,4,5", "10"),
        ("2d6max4", "6,1", "5"),
        ("explode(1d10, >= 9)", "9,10,2", "21"),
        ("reroll_once(2d6, <= 2)", "1,5,2", "7"),
        ("count(2d10!, >= 8)", "10,3,8", "2"),
        ("2D6KH1", "2,5", "5"),
        ("7\u{a0}÷\u{a0}2 – 1 ≥ 2 and not 1 ≤ 0", "", "true"),
        ("1 == 2 or 3 != 4", "", "true"),
        ("clamp(abs(-9), 1, 6) + min(4, 2, 3) + max(1, 5)", "", "13"),
        ("round(-5/2)", "", "-2"),
        ("ceil(abs(5/2))", "", "3"),
        ("0.25 * 3 + 1", "", "1.75"),
        ("0.1 + 0.2 == 0.3", "", "true"),
        ("ceil(7 * 0.5)", "", "4"),
        ("\"Mule\" in [\"mule\", \"follower\"]", "", "true"),
        ("sum(x * x for x in 1 to 4 where x % 2 == 0)", "", "20"),
        ("1,001", "", "1001"),
        ("dice(2 * (1d8 + 1) - 1d4)", "8,3", "15"),
    ];
    for (formula, dice, total) in rows {
        assert_eq!(table.json(&format!("roll '{formula}' --dice '{dice}'"))["total"].to_string(), total, "{formula}");
    }
    let refusals = [
        ("5d10!>8", "explode(5d10, > 8)"),
        ("10d10cs>=7", "count(10d10, >= 7)"),
        ("1d6 = 3", "1d6 == 3"),
        ("1d6rr1min1 + reroll(1d4, < 5)", "would never stop"),
        ("1.5 / 2", "`* 0.5`"),
        ("3 d6", "`3d6`"),
        ("max(2d20)", "2d20kh1"),
        ("d20_bonus", "nothing called `d20_bonus`"),
    ];
    refusals.into_iter().for_each(|(formula, words)| table.fails(&format!("roll '{formula}'"), words));
}

/// Pearson's statistic, against the value that fair dice pass 999 times in 1,000 (Wilson and Hilferty).
fn assert_fair(counts: &[u32], what: &str) {
    let expected = f64::from(counts.iter().sum::<u32>()) / counts.len() as f64;
    let statistic: f64 = counts.iter().map(|&count| (f64::from(count) - expected).powi(2) / expected).sum();
    let freedom = counts.len() as f64 - 1.0;
    let critical = freedom * (1.0 - 2.0 / (9.0 * freedom) + 3.09 * (2.0 / (9.0 * freedom)).sqrt()).powi(3);
    assert!(statistic < critical, "{what}: {statistic} is past {critical}");
}

#[test]
fn dice_of_every_size_are_fair() {
    for sides in [2, 3, 6, 7, 13, 20, 100, 997] {
        let roll = Roll::new(&format!("1d{sides}")).unwrap();
        let (mut roller, mut counts) = (roll.roller(1).unwrap(), vec![0; sides]);
        (0..200_000).for_each(|_| counts[roller.roll().unwrap() as usize - 1] += 1);
        assert_fair(&counts, &format!("d{sides}"));
    }
}

#[test]
fn dice_that_share_a_random_word_are_independent() {
    let table = Table::new();
    for sides in [6, 7, 100] {
        let mut pairs = vec![0; sides * sides];
        for line in table.ok(&format!("roll 1000d{sides} -n 200 --seed 1 --format jsonl")).lines() {
            let dice: Vec<usize> =
                serde_json::from_value(serde_json::from_str::<serde_json::Value>(line).unwrap()["dice"].take())
                    .unwrap();
            dice.chunks(2).for_each(|pair| pairs[(pair[0] - 1) * sides + pair[1] - 1] += 1);
        }
        assert_fair(&pairs, &format!("pairs of d{sides}"));
    }
}

#[test]
fn the_streams_of_neighbouring_steps_and_characters_are_independent() {
    let table = Table::new();
    table.write("pair.toml", "stats = { a = 'A', b = 'B' }\ncreate.steps = ['a = 1d7', 'b = 1d7']");
    let csv = table.ok("gen pair.toml -n 100000 --seed 1 --format csv");
    let rows: Vec<Vec<usize>> = csv
        .lines()
        .skip(1)
        .map(|row| row.split(',').skip(1).map(|cell| cell.parse::<usize>().unwrap() - 1).collect())
        .collect();
    let mut counts = vec![0; 7 * 7 * 7];
    rows.chunks(2).for_each(|pair| counts[pair[0][0] * 49 + pair[0][1] * 7 + pair[1][0]] += 1);
    assert_fair(&counts, "two steps and the next character");
}
