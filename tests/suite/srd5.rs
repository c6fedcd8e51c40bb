//! `srd5` beside the SRD's own tables, and beside sums that are worked out here.

use std::fmt::Write;

use serde_json::Value as Json;

use crate::support::{Table, held, project_text};

const SIX: [&str; 6] = ["STR", "DEX", "CON", "INT", "WIS", "CHA"];

/// What a column of a class's table stands for, given its figure.
fn expectation(class: &str, heading: &str, figure: &str) -> (String, String) {
    let if_held = |id: &str, formula: &str| format!("if(has({id}), {formula}, 0)");
    let counted = |test: &str| format!("count(spell for spell in counted({class}) where spell.level {test})");
    let formula = match heading {
        "Hit die" => "class.hit_die".to_owned(),
        "Proficiency Bonus" => "proficiency".to_owned(),
        "Increases" => format!("(sum(base(score) for score in [{}]) - 78) / 2", SIX.join(", ")),
        "Cantrips Known" => format!("{} - count([has(circle_of_the_land)])", counted("== 0")),
        "Spells Known" => counted("> 0"),
        "Invocations Known" => "count(held(#invocation))".to_owned(),
        "Spell Slots" => "pact_slots_left".to_owned(),
        "Slot Level" => "pact_slot_level".to_owned(),
        "Rages" if figure == "Unlimited" => return ("rage.uses_max".to_owned(), "0".to_owned()),
        "Rages" => "rage.uses".to_owned(),
        "Rage Damage" => "rage.rage_damage".to_owned(),
        "Ki Points" => if_held("ki", "ki.uses"),
        "Sorcery Points" => if_held("font_of_magic", "font_of_magic.uses"),
        "Martial Arts" => "unarmed_strike.own_dice".to_owned(),
        "Unarmored Movement" => "speed - 30".to_owned(),
        "Sneak Attack" => "sneak_attack.damage".to_owned(),
        slot => format!("slots_by_level({})", &slot[..1]),
    };
    (formula, figure.to_owned())
}

#[test]
fn every_class_follows_its_table() {
    let text = project_text("tests/data/srd5-classes.tsv");
    let rows: Vec<Vec<&str>> = text.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    let mut ruleset = "extends = 'srd5'\nremove = ['tests']\n".to_owned();
    for columns in rows.chunk_by(|a, b| a[0] == b[0]) {
        let class = columns[0][0];
        write!(ruleset, "[[tests]]\nname = '{class}'\nset = {{ race = 'human', class = '{class}' }}\n").unwrap();
        for level in 1..=20 {
            let commands = if level == 1 { "[]" } else { "['advance --force']" };
            write!(ruleset, "[[tests.then]]\ncommands = {commands}\n").unwrap();
            for (formula, figure) in columns.iter().map(|column| expectation(class, column[1], column[level + 1])) {
                writeln!(ruleset, "expect.'{formula}' = '{figure}'").unwrap();
            }
        }
    }
    assert_eq!(Table::new().write("tables.toml", ruleset).ok("test tables.toml"), "tables.toml: 12 tests passed\n");
}

fn wears(one: &Json, id: &str) -> i64 {
    one["items"].as_array().unwrap().iter().any(|item| item["id"] == id && item["equipped"] == true).into()
}

#[test]
fn characters_add_up_at_every_level() {
    let xp = [
        0, 300, 900, 2700, 6500, 14000, 23000, 34000, 48000, 64000, 85000, 100000, 120000, 140000, 165000, 195000,
        225000, 265000, 305000, 355000,
    ];
    for level in 1..=20i64 {
        let method = ["array", "dice", "points"][level as usize % 3];
        let batch = Table::new()
            .ok(&format!("gen srd5 -n 120 --level {level} --seed {level} --set method={method} --format jsonl"));
        for one in batch.lines().map(|line| serde_json::from_str::<Json>(line).unwrap()) {
            let number = |name: &str| one["values"][name].as_i64().unwrap();
            let modifier = |name: &str| (number(name) - 10).div_euclid(2);
            let [class, race] = ["class", "race"].map(|name| one["values"][name].as_str().unwrap());
            let (die, casting) = match class {
                "barbarian" => (12, None),
                "fighter" => (10, None),
                "monk" | "rogue" => (8, None),
                "paladin" => (10, (level > 1).then_some("CHA")),
                "ranger" => (10, (level > 1).then_some("WIS")),
                "bard" | "warlock" => (8, Some("CHA")),
                "cleric" | "druid" => (8, Some("WIS")),
                "sorcerer" => (6, Some("CHA")),
                _ => (6, Some("INT")),
            };
            assert!(one["warnings"].is_null(), "{one}");
            assert_eq!(number("xp"), xp[level as usize - 1]);
            let each_level = modifier("CON") + i64::from(race == "dwarf") + i64::from(class == "sorcerer");
            assert_eq!(
                [number("max_hp"), number("hp")],
                [die + (level - 1) * (die / 2 + 1) + level * each_level; 2],
                "{one}"
            );
            assert!(SIX.iter().all(|score| (3..=20).contains(&number(score)) || class == "barbarian" && level == 20));
            let body = match class {
                _ if wears(&one, "chain_mail") == 1 => 16,
                _ if wears(&one, "scale_mail") == 1 => 14 + modifier("DEX").min(2),
                _ if wears(&one, "leather") == 1 => 11 + modifier("DEX"),
                "barbarian" => 10 + modifier("DEX") + modifier("CON").max(0),
                "monk" => 10 + modifier("DEX") + modifier("WIS").max(0),
                "sorcerer" => 13 + modifier("DEX"),
                "wizard" => 10 + modifier("DEX"),
                _ => panic!("no armour is worn: {one}"),
            };
            assert_eq!(number("AC"), body + 2 * wears(&one, "shield") + held(&one, "defense"), "{one}");
            assert!(one["values"]["load"].as_f64().unwrap() <= 15.0 * number("STR") as f64);
            let dc = casting.map(|score| 8 + (level + 7) / 4 + modifier(score));
            assert_eq!(one["values"]["spell_dc"].as_i64(), dc, "{one}");
        }
    }
}

fn released_hero(flags: &str) -> Table {
    let released = crate::support::project("tests/data/released/srd5.toml");
    Table::with_hero(&format!("{} {flags}", shell_words::quote(released.to_str().unwrap())))
}

fn move_to_today(table: &Table) {
    let save = table.read("hero.toml");
    table.edit("hero.toml", save.lines().find(|line| line.starts_with("ruleset")).unwrap(), "ruleset = 'srd5'");
}

#[test]
fn a_released_wizard_is_offered_its_spells_and_goes_on() {
    let table = released_hero("--level 7 --set class=wizard --set race=elf");
    let before = table.hero();
    move_to_today(&table);
    for name in
        SIX.into_iter().chain(["hp", "max_hp", "AC", "speed", "spell_dc", "prepared", "cantrips", "spell_slots"])
    {
        assert_eq!(table.hero()["values"][name], before["values"][name], "{name}");
    }
    assert!(table.ok("show hero.toml").contains("spells to choose"));
    table.play(&["do learn_spells spell=fireball", "advance --force --set class=cleric"]);
    let book = table.json("roll 'count(counted(wizard))' --as hero.toml")["total"].clone();
    assert_eq!((book, held(&table.hero(), "fireball")), ((4 + 6 + 2 * 6).into(), 1));
    assert_eq!(table.hero()["values"]["spell_slots"], serde_json::json!([4, 3, 3, 2]));
    assert!(table.hero()["warnings"].is_null());
}

#[test]
fn a_saves_own_things_stay_its_own_when_the_game_gains_their_ids() {
    let table = released_hero("--set class=fighter --set race=human");
    table.play(&["give Rage --custom --bonus AC=1", "give Poisoned --custom --feature --bonus speed=-5"]);
    let figures = || ["AC", "speed", "passive_perception"].map(|name| table.number(name));
    let [armour, speed, perception] = figures();
    move_to_today(&table);
    assert_eq!(figures(), [armour, speed, perception]);
    table.play(&["give poisoned"]);
    assert_eq!(figures(), [armour, speed, perception - 5]);
    table.play(&["drop poisoned", "drop poisoned", "drop rage"]);
    assert_eq!(figures(), [armour - 1, speed + 5, perception]);
}

#[test]
fn the_released_recipe_for_a_class_still_works() {
    let table = Table::new();
    table.write("warden.toml", project_text("tests/data/released/warden.toml")).ok("check warden.toml");
    table.ok("gen warden.toml --set class=warden --set race=human --level 5 --save hero.toml");
    assert_eq!([table.number("AC"), table.number("speed")], [10 + (table.number("DEX") - 10) / 2 + 2, 40]);
    table.ok("do hero.toml award amount=9000");
    table.refuses("advance --set class=fighter", "a new class takes");
}

#[test]
fn a_spell_stays_on_others_while_its_caster_concentrates() {
    let table = Table::new();
    table.ok("gen srd5 --seed 1 --set class=cleric --set name=Ada --save hero.toml");
    table.ok("gen srd5 --seed 2 --set class=fighter --set name=Bo --join hero.toml");
    let blessed =
        || table.party()["characters"].as_array().unwrap().iter().map(|one| held(one, "blessed")).sum::<i64>();
    table.play(&["do cast spell=bless also=Bo --who Ada"]);
    assert_eq!((blessed(), &table.hero()["values"]["slots_left"]), (2, &serde_json::json!([1])));
    table.play(&["do damage amount=1 --who Ada --dice 20,1"]);
    assert_eq!(blessed(), 2);
    table.play(&["do damage amount=1 --who Ada --dice 1,1"]);
    assert_eq!(blessed(), 0);
}
