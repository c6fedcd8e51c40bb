//! Help that works: every correction that is offered is applied, and the result is loaded.

use serde_json::Value as Json;

use crate::support::{Table, project, unwrapped};

const WORLD: &str = r#"
stats = { STR = { start = 10 }, DEX = { start = 10 }, level = { start = 1 }, look = { type = "text", start = "plain" } }
formulas.AC = 10
money.coins = { gold = 10, silver = 1 }
items = { torch = { weight = 1, tags = "gear" }, sword = { weight = 3, tags = "gear", sheath = "torch", magic = false } }
tables.colours = ["red", "green"]
"#;

/// One mistake each, in a variant of [`WORLD`].
const MISTAKES: &[&str] = &[
    r#"items.axe.damage = "1d6/1d8""#,
    r#"items.axe.damage = 'd6/d8'"#,
    r#"items.axe.skill = "STR/DEX""#,
    r#"tables.gifts = { roll = "1d1", 1 = "STR +1" }"#,
    r#"tables.rooms = { roll = "1d1", 1 = "10 x 10" }"#,
    r#"tables.pay = { roll = "1d1", 1 = "levl * 10" }"#,
    r#"tables.pay = { roll = "1d3", 1 = "level * 10", 2 = "a meal", 3 = "a bed" }"#,
    r#"tables.loot = { roll = "1d3", 1 = "sword", 2 = "a meal", 3 = "a bed" }"#,
    r#"tables.loot = { roll = "1d3", 1 = "2d6 gold", 2 = "a meal", 3 = "a bed" }"#,
    r#"tables.kit = ["torch", "swrod"]"#,
    r#"tables.trades = "Baker, Cooper""#,
    r#"tables.omens = { "6-1" = "A crow" }"#,
    r#"tables.xp = [0, 500, 1,500]"#,
    r#"stats.luck.start = "2+1""#,
    r#"stats.luck = 3"#,
    r#"items.bell = { price = 5 }"#,
    r#"items.bell = { price = "1/2 gold" }"#,
    r#"items.bell = { price = "10-100 gold" }"#,
    r#"items.bell = { requires = "STR 12+, DEX 9 or more" }"#,
    r#"items.bell = { requires = "torch" }"#,
    r##"items.bell = { requires = "#gear" }"##,
    r#"items.bell = { bonuses.AC = 1 }"#,
    r#"items.bell = { bonus = "+2 AC, STR -1" }"#,
    r#"items.bell = { bonus.AC = 1.5 }"#,
    r#"items.bell = { AC = 1 }"#,
    r#"items.bell = { slot = "hand, hand" }"#,
    r#"items.bell.bonus.AC = [{ add = 1, group = "deflection" }, { add = 1, group = "deflecton" }]"#,
    "items.bell.weight = \"1/2\"\nformulas.load = \"sum(it.weight * it.count for it in items)\"",
    r#"formulas.load = "sum(items.weight)""#,
    r#"formulas.load = "sum(it.weight + 1 for it in items where it.weight > 1)""#,
    r#"formulas.load = "count(held(#gear))""#,
    r#"formulas.load = "count(it for it in items where it.weight > 1)""#,
    r#"formulas.load = "count(torch)""#,
    r#"formulas.load = "count(items.weight)""#,
    r#"formulas.load = "sum([items.weight])""#,
    r#"formulas.load = "sum(p.items.weight for p in players)""#,
    r#"formulas.load = "has(20 torch)""#,
    r#"create.steps = [{ give = "2-8 torch" }]"#,
    r#"items.bell = { requires = "STR 13" }"#,
    r#"items.bell = { requires = "13+ STR" }"#,
    "slots.hand = 2\nitems.bell.slot = '2 hands'",
    "tables = { kit = ['sword', 'torch'], t = { roll = '1d1', 1 = 'kit' } }\nstats.got = 'Got'\ncreate.steps = ['got = t']",
    r#"formulas.load = "has(sword.sheath)""#,
    r#"formulas.load = "has(sword.magic)""#,
    r#"formulas.load = "STR * (1/2)""#,
    r#"formulas.load = "85% + level""#,
    r#"formulas.load = "1e3""#,
    r#"formulas.load = "level in 2-5""#,
    r#"formulas.load = "'Jack o' Trades'""#,
    r#"items.bell = { tags = "gear, loud" }"#,
    r#"items.bell = { tags = ["+1 damage"] }"#,
    r#"tables.loot = { roll = "1d1", 1 = "1d4+1 torch" }"#,
    r##"tables.loot = { roll = "1d2", 1 = "#gear", 2 = "torch" }"##,
    r#"create.steps = ["STR =- 1"]"#,
    r#"create.steps = [{ give = "torch x3" }]"#,
    "items.torch.uses = 'STR'\ncreate.steps = ['let hit = torch.uses', 'hit += 1d6']",
    r#"formulas.load = "min(5000, 1,500)""#,
    r#"formulas.load = "level >= 1,500""#,
    r#"formulas.load = "clamp(STR, 18, 3)""#,
    r#"formulas.load = "STR / 0.5""#,
    r#"formulas.load = "look == colours""#,
    r#"formulas.load = "6 to 1""#,
    r#"rolls.luck = "pick(6)""#,
    r#"rolls.luck = "roll on colours""#,
    r#"create.steps = ["look = 'A {colours} cloak'"]"#,
    r#"create.steps = ["let colour = colours"]"#,
    r#"create.steps = [{ choose = "age", from = "18-25" }]"#,
    "stats.class = 'Class'\nfeatures.knight = { tags = 'class', bonus.AC = 4 }\ncreate.steps = [{ choose = 'class', from = '#class' }]",
];

/// Applies a fix from `check --format json`.
fn mended(text: &str, fix: &Json) -> String {
    let number = |key: &str| fix[key].as_u64().unwrap() as usize - 1;
    let line: usize = text.split_inclusive('\n').take(number("line")).map(str::len).sum();
    let start = line + text[line..].chars().take(number("column")).map(char::len_utf8).sum::<usize>();
    let rest = text[start..].strip_prefix(fix["old"].as_str().unwrap()).unwrap();
    format!("{}{}{rest}", &text[..start], fix["new"].as_str().unwrap())
}

fn errors(table: &Table) -> Vec<Json> {
    let found: Json = serde_json::from_str(&table.run("check game.toml --format json").out).unwrap();
    found["diagnostics"].as_array().unwrap().iter().filter(|problem| problem["severity"] == "error").cloned().collect()
}

/// Tries each fix of the first error, and follows the first fix of any further ones. Gives how many it tried.
fn try_fixes(table: &Table, text: &str) -> usize {
    let before = errors(table.write("game.toml", text));
    let Some(first) = before.first() else { return 0 };
    let fixes: Vec<&Json> =
        first["fixes"].as_array().unwrap().iter().filter(|fix| fix["file"] == "game.toml").collect();
    let says_what_to_write =
        first["help"].as_str().is_some_and(|help| help.starts_with("write `") || help.starts_with("did you mean"));
    assert!(!says_what_to_write || !fixes.is_empty(), "no fix comes with {first}");
    for fix in &fixes {
        let mut text = mended(text, fix);
        // A name that is mended where it is declared has to be mended where it is used, too.
        for _ in 1..before.len() + usize::from(first["code"] == "bad-name") {
            if let Some(fix) = errors(table.write("game.toml", &text)).first().and_then(|next| next["fixes"].get(0)) {
                text = mended(&text, fix);
            }
        }
        let left = errors(table.write("game.toml", &text));
        assert!(left.len() < before.len() && (before.len() > 1 || left.is_empty()), "{text}\nstill gives {left:#?}");
    }
    fixes.len()
}

#[test]
fn every_correction_of_a_ruleset_loads() {
    let table = Table::new();
    table.write("world.toml", WORLD);
    for mistake in MISTAKES {
        assert!(try_fixes(&table, &format!("extends = 'world.toml'\n{mistake}\n")) > 0, "{mistake}");
    }
}

#[test]
fn every_correction_of_the_broken_files_loads() {
    let table = Table::new();
    let files = project("tests/broken")
        .read_dir()
        .unwrap()
        .filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok());
    let tried: usize = files
        .filter(|text| !text.contains("# run:") && !text.contains("my-base"))
        .map(|text| try_fixes(&table, &text))
        .sum();
    assert!(tried > 30, "{tried}");
}

/// Each spelling comes with the faces rolled, and the total that each correction should then give, in order.
#[test]
fn every_correction_of_foreign_dice_rolls_what_was_meant() {
    let rows: &[(&str, &str, &[&str])] = &[
        ("{1d6,1d8}kh1", "2,7", &["7"]),
        ("{1d6, 1d8}kl1 + 3", "2,7", &["5"]),
        ("{1d6,1d8}", "2,7", &["9"]),
        ("{1d6+1}*2", "3", &["8"]),
        ("[1d6,1d8]kh1", "2,7", &["7"]),
        ("[[1d6]]d6", "2,4,5", &["9"]),
        ("300 * 50% + 2", "", &["152"]),
        ("count(3d10, 7)", "7,2,9", &["2"]),
        ("1d8[fire] + 2[magic]", "5", &["7"]),
        ("/r 1d20+2", "5", &["7"]),
        ("1d20 + 2 # attack", "5", &["7"]),
        ("d20adv", "4,15", &["15"]),
        ("1d20dis+1", "4,15", &["5"]),
        ("1d20 + 1 with advantage", "4,15", &["16"]),
        ("[[1d6]]+2", "3", &["5"]),
        ("[[1d6+1]]*2", "3", &["8"]),
        ("[1d6] + 2", "3", &["5"]),
        ("2d6ro<3", "1,5,4", &["9", "9", "false"]),
        ("4d6ro=1kh3", "1,5,4,2,6", &["15"]),
        ("4d6r<2kh3", "1,5,4,2,6", &["15", "15"]),
        ("1d6rr<2", "1,1,4", &["4", "4", "false"]),
        ("2d6!>5", "6,1,2", &["9", "9", "true"]),
        ("7 <= 2d6 <= 9", "4,4", &["true"]),
        ("2d6 not in 7-9", "4,4", &["false"]),
        ("2d6 == 7-9", "4,4", &["true"]),
        ("2d6!!=6kh1", "6,1,2", &["8"]),
        ("2D-2", "4,4", &["8"]),
        ("3d10>=7", "7,2,9", &["2", "true"]),
        ("3d10cs>=7", "7,2,9", &["2"]),
        ("4d6k3", "1,2,3,4", &["9", "6"]),
        ("2d20h", "4,15", &["15", "4"]),
        ("2d6mi2", "1,5", &["7"]),
        ("3d6s", "1,2,3", &["6"]),
        ("1d6x", "6,2", &["8"]),
        ("d00", "42", &["42"]),
        ("min(5000, 1,500)", "", &["1500", "1"]),
        ("sum([1,000, 2])", "", &["1002"]),
        ("1-100", "", &["", "-99"]),
        ("d666", "", &["", ""]),
        ("6x 4d6kh3", "", &["", ""]),
        ("6x4d6", "", &["", ""]),
    ];
    let table = Table::new();
    for (written, faces, totals) in rows {
        let said = unwrapped(&table.run(&format!("roll '{written}'")).err);
        let help = said.split_once("help: write ").unwrap_or_else(|| panic!("{written}: {said}")).1;
        let corrections: Vec<&str> =
            help.split(" `rulekit roll`").next().unwrap().split('`').skip(1).step_by(2).collect();
        assert_eq!(corrections.len(), totals.len(), "{written}: {said}");
        for (correction, total) in corrections.into_iter().zip(*totals) {
            let dice = if faces.is_empty() { "--seed 1".to_owned() } else { format!("--dice {faces}") };
            let rolled = table.json(&format!("roll '{correction}' {dice}"))["total"].to_string();
            assert!(total.is_empty() || rolled == *total, "{written} as {correction} gave {rolled}");
        }
    }
    assert_eq!(table.json("roll '(1d6 * 100 + 1d6 * 10 + 1d6)' --dice 2,5,3")["total"], 253);
}
