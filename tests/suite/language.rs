//! The parts of the ruleset language that the bundled games lean on least.

use serde_json::json;

use crate::support::{Table, held, values};

#[test]
fn bonuses_set_then_add_then_raise_then_lower() {
    let ruleset = |given: &str| {
        format!(
            r#"
            stats.a.start = 10
            formulas.stored = "base(a)"
            create.steps = [{{ give = [{given}] }}, "a += 1"]
            [items]
            low.bonus.a.set = 3
            high.bonus.a.set = 5
            plus.bonus.a = 2
            ward.bonus.a = {{ add = 1, group = "ward" }}
            great_ward.bonus.a = {{ add = 4, group = "ward" }}
            floor.bonus.a.min = 20
            cap.bonus.a.max = 15
            never.bonus.a = {{ add = 100, when = "base(a) > 50" }}
            "#
        )
    };
    let rows = [
        ("'plus'", 13),
        ("'3 plus'", 17),
        ("'plus', 'high', 'low'", 7),
        ("'2 ward', 'great_ward', 'plus'", 17),
        ("'floor', 'plus'", 20),
        ("'cap', 'floor'", 15),
        ("'never'", 11),
    ];
    for (given, expected) in rows {
        assert_eq!(values(&ruleset(given), ""), json!({ "a": expected, "stored": 11 }), "{given}");
    }
}

#[test]
fn tables_by_range_word_and_two_values() {
    let ruleset = r#"
        [formulas]
        a = "[steps(-9), steps(-2), steps(0), steps(1001), steps(5000)]"
        b = "sizes('Very large') + grid(3, 12) + sides(4, 'right')"
        [tables]
        steps = { "-3 or less" = 1, "-2..-1" = 2, "0–1,000" = 3, "1,001 to 2,000" = 4, "2001 or more" = 5 }
        sizes = { small = 1, "very large" = 300 }
        grid = { columns = ["..9", "10+"], "1-2" = [0, 10], "3+" = [0, 20] }
        sides = { 4 = { left = 7, right = 1 } }
    "#;
    assert_eq!(values(ruleset, ""), json!({ "a": [1, 2, 3, 4, 5], "b": 321 }));
}

#[test]
fn a_row_can_roll_dice_and_further_tables() {
    let ruleset = r#"
        stats = { loot = "Loot", word = "Word" }
        create.steps = ["loot = hoard(1d4 + 1)", "word = words"]
        [tables]
        hoard = { "2-4" = "1d6 * 10", 5 = "gems" }
        gems = { roll = "1d2", 1 = 500, 2 = "2d6 * 100" }
        words = { roll = "1d2", list = ["well-dressed", "loot {loot}"] }
    "#;
    assert_eq!(values(ruleset, "--dice 1,6,1"), json!({ "loot": 60, "word": "well-dressed" }));
    assert_eq!(values(ruleset, "--dice 4,2,3,4,2"), json!({ "loot": 700, "word": "loot 700" }));
}

#[test]
fn a_stat_takes_its_type_from_the_step_that_sets_it_even_if_it_is_read_first() {
    let ruleset = r#"
        stats = { home = "Home", weight.start = 0, purse.start = 0 }
        money.coins = { gold = 10, copper = 1 }
        formulas.is_local = "home == 'Dale'"
        create.steps = [{ if = "false and is_local", say = "never" }, "home = 'Dale'", "weight += 0.25", "purse += 2 gold"]
    "#;
    assert_eq!(
        values(ruleset, ""),
        json!({ "money": 0, "home": "Dale", "purse": 20, "weight": 0.25, "is_local": true })
    );
}

#[test]
fn every_type_of_stat_survives_a_save() {
    let table = Table::new();
    let ruleset = r#"
        items.axe = {}
        tables.moods = { roll = "1d1", 1 = { name = "Calm", edge = 2 } }
        [stats]
        number = { start = -4 }
        weight = { start = 123456789012.123456 }
        flag = { start = true }
        words = { start = "'none of \"it\"'" }
        blow = { type = "dice" }
        arm = { type = "thing", start = "axe" }
        best = { type = "stat", start = "number" }
        friend = { type = "member" }
        list = "List"
        mood = "Mood"
        [create]
        steps = ["blow = dice(count(2d6!, >= 5) - 1d4 * 2 + 1)", "friend = me", "list = [axe, none]", "mood = moods"]
    "#;
    table.write("game.toml", ruleset).ok("gen game.toml --seed 1 --save hero.toml");
    table.play(&["do 'number += mood.edge'", "undo"]);
    assert_eq!(table.party(), table.json("gen game.toml --seed 1"));
    assert_eq!(table.json("roll 'blow + best' --as hero.toml --dice 6,1,5,3")["total"], 2 - 6 + 1 - 4);
    assert_eq!(table.json("roll 'weight == 123456789012.123456' --as hero.toml")["total"], true);
}

#[test]
fn each_copy_keeps_its_own_state_and_a_thing_can_fill_two_slots() {
    let table = Table::new();
    let ruleset = r#"
        slots.hand = 2
        formulas.charges = "sum(held(wand).left)"
        create.steps = [{ give = ["2 wands", "pike"] }]
        [items]
        wand = { slot = "hand", state.left = 2, on_use = ["it.left -= 1", { if = "it.left == 0", take = "it" }] }
        pike = { slot = ["hand", "hand"] }
    "#;
    table.write("game.toml", ruleset).ok("gen game.toml -n 2 --save hero.toml");
    table.play(&["equip wand --count 2 --who 1", "use wand --who 1"]);
    assert_eq!(table.number("charges"), 3);
    assert!(table.play(&["equip pike --who 1"]).matches("puts away Wand").count() == 2);
    table.play(&["move wand --who 1 --to 2", "use wand --count 2 --who 1"]);
    assert_eq!((held(&table.hero(), "wand"), &table.party()["characters"][1]["values"]["charges"]), (0, &json!(5)));
}

#[test]
fn a_partys_own_steps_see_its_members() {
    let table = Table::new();
    let ruleset = r#"
        stats = { might = "Might", food.start = 0 }
        formulas.strongest = "max(players.might)"
        create.steps = ["might = 1d6"]
        party.create.steps = [{ share = 7, among = "players", into = "food" }]
    "#;
    let party = table.write("game.toml", ruleset).json("gen game.toml -n 3 --seed 1");
    let each = |name: &str| {
        party["characters"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["values"][name].as_i64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(each("food"), [3, 2, 2]);
    assert_eq!(each("strongest"), [each("might").into_iter().max().unwrap(); 3]);
}

#[test]
fn points_left_to_chance_are_spent_within_the_budget() {
    let table = Table::new();
    let ruleset = "stats = { a = 'A', b = 'B' }\ntables.cost = { 0 = 0, 1 = 1, 2 = 3, 3 = 6 }\ncreate.steps = [{ spend = 4, on = ['a', 'b'], cost = 'cost' }]";
    let odds = table.write("game.toml", ruleset).json("odds 'a * 10 + b' --in game.toml");
    assert_eq!(odds["outcomes"], json!([{ "value": 12, "weight": "1" }, { "value": 21, "weight": "1" }]));
}

#[test]
fn a_plain_list_gives_one_entry_and_a_range_in_it_is_text() {
    let ruleset = "stats.age = 'Age'\ntables.ages = ['18-25', '26-40']\ncreate.steps = ['age = ages']";
    assert!([json!("18-25"), json!("26-40")].contains(&values(ruleset, "")["age"]));
}
