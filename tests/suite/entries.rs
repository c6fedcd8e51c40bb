//! What an entry, a field or a row's key means.

use serde_json::{Value as Json, json};

use crate::support::Table;

const WORLD: &str = r#"
stats = { level = { start = 3 }, STR = { start = 12 }, find = "Find" }
formulas.melee = "level + 1"
money.coins.gold = 1
items.sword = {}
tables.gems = { roll = "1d1", 1 = "An opal" }
tables.purse = { roll = "1d1", 1 = "7 gold" }
tables.birds = ["A wren"]
create.steps = ["find = loot"]
"#;

fn game(rest: &str) -> Table {
    let table = Table::new();
    table.write("game.toml", format!("{WORLD}{rest}"));
    table
}

/// The table `loot`, whose first row is always rolled.
fn loot(entry: &str, neighbours: &[&str]) -> Table {
    let rows: String = (2..).zip(neighbours).map(|(key, row)| format!(", {key} = {row:?}")).collect();
    game(&format!("tables.loot = {{ roll = '1d1', 1 = {entry:?}{rows} }}"))
}

fn found(table: &Table, flags: &str) -> Json {
    table.json(&format!("gen game.toml --seed 1 {flags}"))["characters"][0]["values"]["find"].take()
}

#[test]
fn text_is_text_whatever_is_beside_it() {
    let texts = [
        "80/320",
        "2+1",
        "1/2",
        "1-1",
        "10-100 gold",
        "18 - 25",
        "30/60 ft",
        "2d6 goblins",
        "1d6/round",
        "1/day",
        "Sword +1",
        "sword +1",
        "Melee",
        "Sword and Shield",
        "level-headed",
        "Arrows (20)",
        "Torch x 3",
        "5%",
        "25% + 5",
        "1 in 6",
        "<5",
        "\"Run!\"",
        "None",
        "3 candles and a bell",
        "Mr. Smith",
        "—",
    ];
    for text in texts {
        for neighbours in [&[][..], &["A boot"], &["12", "7", "3 gold"]] {
            assert_eq!(found(&loot(text, neighbours), ""), text);
        }
    }
}

#[test]
fn a_formula_is_worked_out_or_refused_however_much_text_is_beside_it() {
    for (formula, value) in [
        ("level * 10", json!(30)),
        ("melee", json!(4)),
        ("(2+1)", json!(3)),
        ("2d1", json!(2)),
        ("sword", json!("sword")),
    ] {
        assert_eq!(found(&loot(formula, &[formula]), ""), value);
        for neighbours in [&["a meal"][..], &["a meal", "a bed", "a song"]] {
            loot(formula, neighbours).fails("gen game.toml", "type = \"text\"");
        }
    }
}

#[test]
fn beside_text_a_table_is_rolled_and_a_figure_is_shown() {
    for (entry, shown) in [
        ("gems", "An opal"),
        ("purse", "7 gold"),
        ("birds", "A wren"),
        ("+1", "+1"),
        ("kind", "kind"),
        ("{level * 10}", "30"),
        ("'melee'", "melee"),
    ] {
        for neighbours in [&["A boot"][..], &["A boot", "A nail", "A map"]] {
            assert_eq!(found(&loot(entry, neighbours), ""), shown);
        }
    }
}

#[test]
fn what_reads_two_ways_is_refused_until_it_has_a_type() {
    for entry in [
        "d6/d8",
        "1d8+1/1d10+1",
        "STR/level",
        "+1/level",
        "STR +1",
        "10 x 10",
        "18 to 25",
        "levl * 10",
        "1d6 + poison",
        "4d6k3",
    ] {
        loot(entry, &[]).fails("gen game.toml", &format!("'{entry}'"));
        assert_eq!(found(&game(&format!("tables.loot = {{ roll = '1d1', type = 'text', 1 = '{entry}' }}")), ""), entry);
    }
}

#[test]
fn a_word_in_a_list_of_words_stays_a_word() {
    let table = game("tables.loot = ['level', 'sword', 'fame', 'love', 'rest']");
    let odds = table.json("odds find --in game.toml");
    let mut words: Vec<&str> =
        odds["outcomes"].as_array().unwrap().iter().map(|one| one["value"].as_str().unwrap()).collect();
    words.sort_unstable();
    assert_eq!(words, ["fame", "level", "love", "rest", "sword"]);
    game("tables.loot = ['sword', 'swrod']").fails("gen game.toml", "did you mean `sword`");
}

#[test]
fn a_list_that_is_named_among_words_is_one_entry() {
    let table = game("tables.beasts = ['Dog', 'Cat', 'Rat']\ntables.loot = ['beasts', 'Rock']");
    assert_eq!(table.json("odds \"find == 'Rock'\" --in game.toml")["mean_fraction"], "1/2");
}

#[test]
fn a_saves_own_things_do_not_change_what_the_ruleset_means() {
    let table = game(
        "tables.loot = ['grim']\nitems.axe = { attack = 'melee', range = '20/60' }\nformulas.hit = 'axe.attack'\nformulas.reach = 'axe.range'\nactions.look.steps = ['find = loot']",
    );
    table.ok("gen game.toml --save hero.toml");
    table.play(&[
        "give grim --custom",
        "give melee --custom",
        "give bow --custom --field range=1d6 --field damage=d6/d8",
        "do look",
    ]);
    let values = &table.hero()["values"];
    assert_eq!([&values["find"], &values["hit"], &values["reach"]], [&json!("grim"), &json!(4), &json!("20/60")]);
}

#[test]
fn a_pasted_list_has_an_entry_on_each_line() {
    let table = game("tables.loot = \"\"\"\r\n  Baker\r\n\r\n  - Cooper, retired\r\n\"\"\"");
    let odds = table.json("odds find --in game.toml");
    assert_eq!(
        odds["outcomes"],
        json!([{ "value": "Baker", "weight": "1" }, { "value": "Cooper, retired", "weight": "1" }])
    );
    game("tables.loot = 'loot.csv'").fails("gen game.toml", "looks like a file");
    game("tables.loot = ['1. Baker', '2. Cooper']").fails("gen game.toml", "its numbers and columns");
}

#[test]
fn keys_as_books_print_them() {
    let table = game(
        r#"tables.loot = { roll = "d%", "00-09" = "A", "10,11,12" = "B", "13, 15-97" = "C", "14 or 98" = "D", "99" = "E" }"#,
    );
    for (face, row) in [(100, "A"), (1, "A"), (11, "B"), (13, "C"), (97, "C"), (14, "D"), (98, "D"), (99, "E")] {
        assert_eq!(found(&table, &format!("--dice {face}")), row);
    }
    assert_eq!(found(&game(r#"tables.loot = { roll = "d%", "01-98" = "A", "99,100" = "B" }"#), "--dice 100"), "B");
    game(r#"tables.loot = { roll = "1d6", "1,2,3" = "A", "3-6" = "B" }"#).fails("gen game.toml", "cover 3");
}

#[test]
fn a_row_is_shown_by_its_text() {
    let table = game("tables.loot = { roll = '1d1', columns = ['cost', 'trade', 'tool'], 1 = [2, 'Cooper', 'Adze'] }");
    assert!(table.ok("gen game.toml").contains("Find: Cooper"));
}
