//! What a save holds changes only by an entry in its history, whatever becomes of the ruleset.

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use crate::support::{Table, cases, held, on_hero, project_text};

/// Each rule as it starts, and what a game master may change it to.
const RULES: &[&[&str]] = &[
    &[
        "money.coins = { gold = 10, silver = 1 }",
        "money.coins = { gold = 100, silver = 10, copper = 1 }",
        "money.coins = { gold = 20, silver = 1 }",
        "money.coins = { gold = 1 }",
    ],
    &[
        "stats.hp = { start = 8, max = 10 }",
        "stats.hp = { start = 2, max = 3 }",
        "stats.hp = { start = 0.5 }",
        "",
        "formulas.hp = 4",
    ],
    &["stats.luck = { start = 1.25 }", "stats.luck = { start = 1 }", "stats.luck = { start = \"'poor'\" }", ""],
    &["stats.ally.type = 'member'", "stats.ally = { start = 0 }", ""],
    &["", "stats.fame = { start = 3 }"],
    &["items.wand.state.charges = 5", "items.wand = {}", "items.wand.state.uses = 1", "features.wand = {}", ""],
    &["items.arrow = {}", "items.arrow.state.quality = 3", "features.arrow.ranked = true", ""],
    &["items.ring.slot = 'finger'\nslots.finger = 2", "items.ring.slot = 'finger'", "items.ring = {}", ""],
    &["features.lore.ranked = true", "features.lore = {}", "items.lore = {}", ""],
    &["features.guild.ranked = true", "features.guild = {}", ""],
    &["kinds.mule.stats = []\nactions.hire = [{ recruit = 'mule' }]", ""],
];

const START: &str = r#"
format = 2
ruleset = "game.toml"
coins = { gold = 10, silver = 1 }

[[characters]]
name = "Ada"
items = [{ id = "wand", charges = 2 }, { id = "wand", charges = 4 }, { id = "arrow", count = 12 }, { id = "ring", count = 2, equipped = 2 }]
features = [{ id = "lore", rank = 3 }, { id = "guild", rank = 0 }]
stats = { hp = 9, luck = 2.75, money = 305, ally = 2 }

[[characters]]
name = "Bo"
items = [{ id = "wand", charges = 1 }]
stats = { hp = 7, luck = 0.5, money = 13, ally = 1 }
"#;

const COMMANDS: &[&str] = &[
    "give torch",
    "give wand",
    "give arrow -n 3",
    "give lore",
    "give '2 gold'",
    "drop wand",
    "drop arrow -n 2",
    "drop lore",
    "drop '1 gold'",
    "equip ring",
    "unequip ring",
    "move wand --to Bo",
    "move arrow --to Ada",
    "move '1 gold' --to Bo",
    "do 'hp += 1'",
    "do 'luck = 3'",
    "do 'fame += 1'",
    "do 'wand.charges -= 1'",
    "retire",
];

fn ruleset(choices: &[usize]) -> String {
    let rules: Vec<&str> = RULES.iter().zip(choices).map(|(rule, &choice)| rule[choice]).collect();
    format!("items.torch = {{}}\n{}\n", rules.join("\n"))
}

/// Ada and Bo, in a save that rulekit has written once.
fn ada_and_bo() -> Table {
    let table = Table::new();
    table.write("game.toml", ruleset(&[0; RULES.len()])).write("hero.toml", START);
    table.play(&["give torch --who Ada"]);
    table
}

/// All that a person can read in the save, as data.
fn record(table: &Table) -> Json {
    let mut save: toml::Table = table.read("hero.toml").parse().unwrap();
    save.remove("history");
    json!(save)
}

#[derive(Clone, Debug)]
enum Event {
    Edit { rule: usize, choice: prop::sample::Index },
    Command(String),
}

fn events() -> impl Strategy<Value = Event> {
    prop_oneof![
        4 => (0..RULES.len(), any::<prop::sample::Index>()).prop_map(|(rule, choice)| Event::Edit { rule, choice }),
        5 => (prop::sample::select(COMMANDS), prop::sample::select(&["Ada", "Bo"][..]))
            .prop_map(|(command, who)| Event::Command(format!("{command} --who {who}"))),
        1 => Just(Event::Command("do hire --who Ada".to_owned())),
    ]
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn with_the_edits_reverted_and_the_commands_undone_the_record_is_as_it_was(events in prop::collection::vec(events(), 5..30)) {
        let table = ada_and_bo();
        let entries = || table.read("hero.toml").parse::<toml::Table>().unwrap()["history"]["done"].as_array().unwrap().len();
        let (before, sheets, first, mut choices) = (record(&table), table.party(), entries(), [0; RULES.len()]);
        for event in events {
            match event {
                Event::Edit { rule, choice } => {
                    choices[rule] = choice.index(RULES[rule].len());
                    table.write("game.toml", ruleset(&choices));
                }
                Event::Command(command) => {
                    let ran = table.run(&on_hero(&command));
                    prop_assert!(matches!(ran.code, Some(0 | 1)), "{command}: {ran:?}");
                }
            }
        }
        table.write("game.toml", ruleset(&[0; RULES.len()]));
        while entries() > first {
            table.play(&["undo"]);
        }
        prop_assert_eq!(record(&table), before);
        prop_assert_eq!(table.party(), sheets);
    }
}

#[test]
fn a_command_about_something_else_loses_nothing_under_any_edit() {
    for (rule, choice) in RULES.iter().enumerate().flat_map(|(rule, all)| (1..all.len()).map(move |one| (rule, one))) {
        let (table, mut choices) = (ada_and_bo(), [0; RULES.len()]);
        let before = table.party();
        choices[rule] = choice;
        table.write("game.toml", ruleset(&choices));
        table.play(&["give torch --who Ada", "drop torch --who Ada"]);
        table.write("game.toml", ruleset(&[0; RULES.len()]));
        let (after, edit) = (table.party(), RULES[rule][choice]);
        for part in ["values", "items", "features"] {
            assert_eq!(after["characters"][0][part], before["characters"][0][part], "{} as {edit}", RULES[rule][0]);
        }
    }
}

#[test]
fn state_that_the_ruleset_lacks_goes_with_its_item() {
    let table = ada_and_bo();
    table.edit("game.toml", "items.wand.state.charges = 5", "items.wand = {}");
    table.play(&["move wand --who Bo --to Ada"]);
    table.edit("game.toml", "items.wand = {}", "items.wand.state.charges = 5");
    let ada = table.hero();
    let mut charges: Vec<i64> =
        ada["items"].as_array().unwrap().iter().filter_map(|item| item["state"]["charges"].as_i64()).collect();
    charges.sort_unstable();
    assert_eq!(charges, [1, 2, 4]);
}

#[test]
fn a_link_comes_back_with_the_member_who_was_deleted_by_hand() {
    let table = ada_and_bo();
    let (before, text) = (record(&table), table.read("hero.toml"));
    let (start, end) = (text.rfind("[[characters]]").unwrap(), text.find("\n# The rest is").unwrap());
    table.write("hero.toml", [&text[..start], &text[end..]].concat());
    table.play(&["give arrow", "undo", "undo"]);
    assert_eq!(record(&table), before);
    assert_eq!(table.hero()["values"]["ally"], "Bo");
}

#[test]
fn what_is_typed_by_hand_stays_as_it_was_typed() {
    let table = ada_and_bo();
    table.edit("hero.toml", "\nhp = 9", "\nhp = 99");
    table.edit("hero.toml", "\nluck = 2.75", "\nluck = 9123456789012.123456");
    table.play(&["give torch --who Bo", "give torch --who Ada", "undo", "redo"]);
    assert_eq!(table.number("hp"), 99);
    assert!(table.ok("why hero.toml luck --who Ada").replace(',', "").contains("9123456789012.123456"));
}

#[test]
fn a_long_decimal_is_not_taken_for_a_hand_edit() {
    for decimal in ["94346916590.18471", "9123456789012.123456", "0.000001"] {
        let table = ada_and_bo();
        table.play(&[
            &format!("do 'luck = {decimal}' --who Ada"),
            "give torch --who Bo",
            "undo",
            "undo",
            "redo",
            "redo",
        ]);
        assert!(table.ok("why hero.toml luck --who Ada").replace(',', "").contains(decimal));
    }
}

#[test]
fn an_entry_is_as_large_as_its_change() {
    let table = Table::new();
    let items: String = (0..300).map(|number| format!("items.thing{number} = {{}}\n")).collect();
    table.write("game.toml", items + "items.torch = {}\ncreate.steps = [{ give = '#item' }]");
    table.ok("gen game.toml --save hero.toml");
    let before = table.read("hero.toml").len();
    table.play(&["give thing150", "drop thing7", "equip thing299", "give torch"]);
    assert!(table.read("hero.toml").len() < before + 4 * 500);
    table.play(&["undo", "undo", "undo", "undo"]);
    assert!((0..300).all({
        let hero = table.hero();
        move |number| held(&hero, &format!("thing{number}")) == 1
    }));
}

#[test]
fn a_save_of_format_1_becomes_one_of_format_2_and_keeps_its_gold() {
    let table = Table::new();
    table.write("hero.toml", project_text("tests/data/format-1/srd5.toml"));
    let before = table.party();
    table.play(&["give '1 gp' --who 1", "undo"]);
    let save = record(&table);
    assert_eq!((&save["format"], &save["coins"]["gp"]), (&json!(2), &json!(100)));
    assert_eq!(table.party(), before);
}

#[test]
fn the_history_is_read_however_an_editor_has_laid_it_out() {
    let table = ada_and_bo();
    table.play(&["give arrow --who Bo", "give ring --who Bo", "give wand --who Bo", "undo"]);
    let (text, log) = (table.read("hero.toml"), table.ok("log hero.toml"));
    let last = text.rfind(",\n]\nundone").unwrap();
    for layout in [
        text.replace('\n', "\r\n"),
        text.replace("\n  '", "\n\t'"),
        text.replacen("',\n  '", "', # mine\n  '", 1),
        [&text[..last], &text[last + 1..]].concat(),
    ] {
        assert_eq!(table.write("hero.toml", layout).ok("log hero.toml"), log);
    }
    table.write("hero.toml", format!("{text}[[characters]]\nname = 'Cy'\nitmes = []\n"));
    table.refuses("show", &format!("hero.toml:{}:1", text.lines().count() + 3));
}

/// Each step is new coins, or a command. The purse starts at 30 gold 55 copper.
#[test]
fn a_purse_keeps_its_coins_through_any_change_to_them() {
    let start = "copper = 1, gold = 100";
    let rows: [(&[&str], i64); 8] = [
        (&["copper = 1, gold = 240", "give '1 gold'", "copper = 1, crown = 240"], 31 * 240 + 55),
        (&["gold = 1"], 30),
        (&["gold = 1", "give '1 gold'", "drop '2 gold'", start], 29 * 100 + 55),
        (
            &["copper = 1, gold = 100, plat = 1000", "give '2 plat'", "copper = 1, gold = 100, plat = 500"],
            3055 + 2 * 500,
        ),
        (&["penny = 1, gold = 240"], 30 * 240 + 55),
        (&["copper = 1, gold = 10", "give '1 copper'", start], 3056),
        (
            &["copper = 1, gold = 100, plat = 500", "give '50 copper'", "drop '10 copper'", "copper = 1, gold = 100"],
            3095,
        ),
        (&["copper = 1, silver = 10, gold = 100", "drop '6 silver'"], 2995),
    ];
    for (steps, worth) in rows {
        let table = Table::new();
        let mint = |coins: &str| table.write("game.toml", format!("money.coins = {{ {coins} }}"));
        mint(start).ok("gen game.toml --save hero.toml");
        for step in ["give '30 gold 55 copper'"].iter().chain(steps) {
            if step.contains('=') {
                mint(step);
            } else {
                table.play(&[step]);
            }
        }
        assert_eq!(table.number("money"), worth, "{steps:?}");
    }
}

#[test]
fn a_value_that_cannot_be_read_is_set_again_or_left_alone() {
    let table = ada_and_bo();
    table.edit("game.toml", "{ gold = 10, silver = 1 }", "{ crown = 1 }");
    table.edit("game.toml", "stats.luck = { start = 1.25 }", "stats.luck = { start = 1 }");
    table.refuses("give '1 crown' --who Ada", "Ada has no money");
    table.refuses("do 'luck += 1' --who Ada", "Ada has no luck");
    table.play(&["do 'luck = 1' --who Ada"]);
    let stats = &record(&table)["characters"][0]["stats"];
    assert_eq!((&stats["money"], &stats["luck"]), (&json!(305), &json!(1)));
}

#[test]
fn a_member_whose_kind_is_gone_is_left_alone() {
    let table = ada_and_bo();
    table.play(&["do hire --who Ada"]);
    let mule = record(&table)["characters"][2]["stats"].clone();
    table.edit("game.toml", RULES[RULES.len() - 1][0], "");
    table.play(&["give '1 gold' --who all"]);
    assert_eq!(record(&table)["characters"][2]["stats"], mule);
}

#[test]
fn a_custom_thing_is_not_given_again_at_another_worth() {
    let table = Table::with_hero("hyrule --seed 7");
    table.play(&["give Orb --custom --price 5", "give Orb --custom --price 5"]);
    table.refuses("give Orb --custom --price 500", "a different custom Orb");
}
