//! Characters that come from paper, and sheets and handouts that go to it.

use serde_json::json;

use crate::support::{Table, values};

const GAME: &str = r#"
    stats = { STR = { max = 18 }, DEX = "Dexterity", hp = "Hit points", luck = { start = 1 } }
    features.ox = { bonus.STR = 2 }
    create.steps = [
      { each = "score", in = ["STR", "DEX"], do = ["score = 3d6"] },
      { swap = ["STR", "DEX"] },
      "DEX += 1",
      { give = "ox" },
      "hp = STR + 1d6",
    ]
    actions.advance = { inputs.times.default = 1, steps = ["hp += 2d6 + 1"] }
"#;

#[test]
fn later_steps_follow_from_a_given_stat() {
    let made = |flags| {
        let values = values(GAME, flags);
        json!(["STR", "DEX", "hp", "luck"].map(|name| &values[name]))
    };
    assert_eq!(made("--set STR=14 --set dexterity=9 --dice 4"), json!([16, 10, 20, 1]));
    assert_eq!(made("--set STR=14 --set luck=3 --total 7,2"), json!([16, 8, 18, 3]));
    assert_eq!(made("--set STR=14 --set DEX=9 --set swap=STR,DEX --set hp=5"), json!([11, 15, 5, 1]));
    assert_eq!(made("--set final.STR=17 --set final.DEX=9 --dice =10,1,1,1,6"), json!([17, 9, 18, 1]));
    let table = Table::new();
    table.write("game.toml", GAME).fails("gen game.toml --set STR=19", "hold it at 18");
    assert_eq!(table.json("gen adventure --level 5 --set final.max_lp=60")["characters"][0]["values"]["lp"], 60);
    let wizard =
        table.json("gen srd5 --level 5 --set class=wizard --set race=human --set final.max_hp=29 --set final.CON=14");
    assert_eq!(["max_hp", "hp", "hit_dice_total"].map(|name| &wizard["characters"][0]["values"][name]), [29, 29, 19]);
    table.fails("gen hyrule --set AC=12", "`DEX`");
    assert_eq!(table.ok("roll 4d6kh3+1 --total 14").trim(), "4d6kh3 [14]+1 = 15");
    table.fails("gen game.toml --total 19", "3d6 cannot come to 19");
    table.fails("gen game.toml --dice 1,=5", "in the middle of a roll");
}

#[test]
fn a_given_stat_holds_in_a_large_batch_and_in_odds() {
    let table = Table::new();
    let rows = table.ok("gen hyrule -n 500 --set STR=14 --format csv");
    assert!(rows.lines().skip(1).all(|row| row.split(',').any(|cell| cell == "14")));
    assert_eq!(table.json("odds 'mod(STR)' --in hyrule --set STR=14")["mean"], 2.0);
}

#[test]
fn a_total_has_to_be_one_that_the_dice_can_come_to() {
    let table = Table::new();
    for (dice, possible, impossible) in [
        ("4d6kh3", [3, 18], [2, 19]),
        ("2d6min2", [4, 12], [3, 13]),
        ("count(5d10, >= 7)", [0, 5], [-1, 6]),
        ("2d6!", [2, 40], [1, -3]),
    ] {
        possible.into_iter().for_each(|total| _ = table.ok(&format!("roll '{dice}' --total {total}")));
        impossible
            .into_iter()
            .for_each(|total| table.fails(&format!("roll '{dice}' --total {total}"), "cannot come to"));
    }
}

#[test]
fn an_advance_takes_a_total() {
    let table = Table::new();
    table.write("game.toml", GAME).ok("gen game.toml --set hp=5 --save hero.toml");
    table.play(&["advance --total 9"]);
    assert_eq!(table.number("hp"), 15);
}

#[test]
fn every_game_has_an_empty_sheet_with_nobody_on_it() {
    let table = Table::new();
    for game in rulekit::bundled_names() {
        let [one, other] = [1, 2].map(|seed| table.ok(&format!("gen {game} --blank --seed {seed}")));
        assert!(one == other && one.contains("Name: ____"), "{one}");
        assert!(!table.ok(&format!("gen {game} --blank --format html")).contains("Seed"));
    }
    assert!(table.ok("gen srd5 --blank").contains("Stealth"));
}

#[test]
fn a_handout_is_in_words_and_an_author_can_choose_them() {
    let table = Table::new();
    table.write(
        "game.toml",
        r#"
        game.helpers = ["secret"]
        stats = { STR = "Strength", hp = "Hit points" }
        tables.secret = ["a", "b"]
        items.net = { note = "{+mod(STR)} to catch" }
        [formulas]
        "mod(score)" = { formula = "(score - 10) / 2", label = "modifier" }
        carried = "sum(items.count)"
        reach = { formula = "max(1, STR * 2)", wording = "Twice Strength" }
        inner = { formula = "STR - 1", wording = "" }
        [create]
        steps = ["STR = 4d6kh3", { run = "first" }, { give = "net", wording = "Take a net from the boat." }]
        [actions]
        first = { hidden = true, steps = [{ run = "second" }] }
        second = { hidden = true, steps = ["hp = 1d8 + mod(STR) * 2"] }
    "#,
    );
    let handout = table.ok("rules game.toml");
    for words in [
        "Roll for Strength: 4d6 (keep the highest 3).",
        "Roll for Hit points: 1d8 + Strength modifier × 2.",
        "Take a net from the boat.",
        "| Carried | the number of your items |",
        "| Reach | Twice Strength |",
        "Strength modifier to catch",
    ] {
        assert!(handout.contains(words), "{words}\n{handout}");
    }
    assert!(!handout.contains("Inner") && !handout.contains("Secret"), "{handout}");
    table.write("house.toml", "extends = 'game.toml'\nformulas.reach.formula = 'STR * 3'");
    let house = table.ok("rules house.toml");
    assert!(house.contains("Strength × 3") && !house.contains("| Twice Strength |\n| "), "{house}");
}

#[test]
fn no_bundled_handout_shows_an_id_a_function_or_a_hole() {
    for game in rulekit::bundled_names() {
        let handout = Table::new().ok(&format!("rules {game}"));
        let calls = ["sum(", "held(", "has(", "if(", "max(", "min(", "mod("];
        let is_raw = |line: &&str| line.contains(['_', '{']) || calls.iter().any(|call| line.contains(call));
        assert_eq!(handout.lines().filter(is_raw).take(5).collect::<Vec<_>>(), [""; 0], "{game}");
    }
}
