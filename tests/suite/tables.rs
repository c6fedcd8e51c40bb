//! Tables that are pasted or kept in files, as people have them.

use serde_json::{Value as Json, json};

use crate::support::{Table, values};

fn rolled(table: &Table, file: &str, face: u32) -> Json {
    table.json(&format!("roll --table {file} --dice {face}"))["total"].take()
}

#[test]
fn every_form_of_one_table_reads_alike() {
    let forms = [
        (
            "a.md",
            "# Loot\n\nRoll once.\n\n| d20 | Find |\n|:-:|---|\n| **1–3** | Rope, frayed |\n| 4, 5 | 2d6 rats |\n| 6-20 | {gem} |\n\nThe end.\n",
        ),
        ("b.md", "d20 | Find\n--- | ---\n01-03 | Rope, frayed\n4 or 5 | 2d6 rats\n6+ | {gem}"),
        ("c.csv", "\u{feff}d20,Find\r\n1-3,\"Rope, frayed\"\r\n\"4, 5\",2d6 rats\r\n6-20,{gem}\r\n,\r\n"),
        ("d.csv", "Roll (d20);Find;\n1-3;Rope, frayed;\n4, 5;2d6 rats;\n6-20;{gem};\n"),
        ("e.csv", "sep=;\n1-3;Rope, frayed\n4-5;2d6 rats\n6-20;{gem}"),
        ("f.tsv", "Loot\t\nD20\tFind\n1-3\tRope, frayed\n4,5\t2d6 rats\n6 - 20\t{gem}\n"),
        ("g.txt", "d20 Find\n1-3 Rope, frayed\n4, 5: 2d6 rats\n6–20. {gem}\n"),
        ("h.txt", "1 - 3) Rope, frayed\r4 to 5 - 2d6 rats\r6-20 {gem}\r"),
        (
            "i.md",
            "| d20 | Find | d20 | Find |\n|-|-|-|-|\n| 1-3 | Rope, frayed | 6-20 | {gem} |\n| 4-5 | 2d6 rats | | |",
        ),
        ("j.md", "| | | | |\n|-|-|-|-|\n| 1-3 | Rope, frayed | 6-20 | {gem} |\n| 4-5 | 2d6 rats | | |"),
        (
            "k.md",
            "---\ntitle: x\n---\n# Loot (d20)\n\nRoll when they dig.\n\n1-3. Rope,\n     frayed\n4-5. 2d6 rats\n6-20. {gem}",
        ),
        ("n.md", "1-3. Rope, frayed | 4-5. 2d6 rats\n6-19. {gem} | 20. {gem}"),
        ("o.md", "| d20 | Find |\r|-|-|\r| 1-3 | Rope, frayed |\r| 4-5 | 2d6 rats |\r| 6-20 | {gem} |\r"),
        ("p.csv", "Loot\nSaved on Monday\n\nd20,Find\n1-3,\"Rope, frayed\"\n4-5,2d6 rats\n6-20,{gem}"),
        ("q.csv", "Loot\nSaved on Monday\n\nd20;Find\n1-3;Rope, frayed\n4-5;2d6 rats\n6-20;{gem}"),
        ("l.csv", "Find,d20\n\"Rope, frayed\",1-3\n2d6 rats,4-5\n{gem},6-20"),
        ("m.csv", "Find,Chance\n\"Rope, frayed\",3\n2d6 rats,2\n{gem},15"),
    ];
    let table = Table::new();
    for (file, text) in forms {
        table.write(file, text);
        assert_eq!(
            json!([3, 4, 5, 6, 20].map(|face| rolled(&table, file, face))),
            json!(["Rope, frayed", "2d6 rats", "2d6 rats", "{gem}", "{gem}"]),
            "{file}"
        );
        if ["l.csv", "m.csv"].contains(&file) {
            continue;
        }
        table.write(
            "pasted.toml",
            format!(
                "tables.loot = '''\n{}'''",
                text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace("sep=;\n", "")
            ),
        );
        assert_eq!(table.json("roll loot --in pasted.toml --dice 5")["total"], "2d6 rats", "{file}");
    }
}

#[test]
fn percentile_keys_and_plain_lines() {
    let table = Table::new();
    table.write("a.csv", "d100,Sky\n01-95,Clear\n96-00,Storm").write("b.txt", "10 ft pole\n2 rations\n");
    assert_eq!([95, 96, 100].map(|face| rolled(&table, "a.csv", face)), ["Clear", "Storm", "Storm"]);
    let lines = table.ok("roll --table b.txt -n 40 --seed 1 --format csv");
    assert_eq!(lines.lines().collect::<std::collections::BTreeSet<_>>(), ["total", "10 ft pole", "2 rations"].into());
}

#[test]
fn a_mistake_is_shown_at_its_line_in_its_file() {
    let table = Table::new();
    table.write("game.toml", "tables.loot = { file = 'loot.csv' }");
    for (text, words, place) in [
        ("d6,Find\n1-3,A\n3-6,B", "two rows of `loot` cover 3", "loot.csv:3"),
        ("d6,Find\n1-3,A\n4-Jun,B", "is a date", "loot.csv:3"),
        ("d6,Find\n1-3,A, B\n4-6,B", "more than the table's 2 columns", "loot.csv:2"),
        ("d6,Find\n1-3,\"A\n4-6,B", "never closed", "loot.csv:2"),
        ("d6,Find\n1-3,A\n,B\n4-6,C", "has no key", "loot.csv:3"),
        ("d6,Find\n1-3,A\n5-6,C", "can roll 4", "loot.csv:1"),
    ] {
        table.write("loot.csv", text);
        table.fails("check game.toml", words);
        table.fails("roll --table loot.csv", place);
    }
}

#[test]
fn a_ruleset_reads_tables_only_in_its_own_folder() {
    let table = Table::new();
    table.write("secret.csv", "a\nb").write("game/below/loot.csv", "1,Rope\n2,Rat");
    let with = |path: &str| table.write("game/game.toml", format!("tables.loot.file = {path:?}"));
    assert_eq!(with("below\\loot.csv").json("roll loot --in game/game.toml --dice 2")["total"], "Rat");
    for path in ["../secret.csv", "below/../../secret.csv", table.path("secret.csv").to_str().unwrap()] {
        with(path).fails("check game/game.toml", "outside the ruleset's folder");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../secret.csv", table.path("game/link.csv")).unwrap();
        with("link.csv").fails("check game/game.toml", "outside the ruleset's folder");
    }
    table.fails("roll --table secret.csv -o secret.csv", "which this command reads");
    assert_eq!(table.read("secret.csv"), "a\nb");
}

#[test]
fn dice_in_text_are_rolled_where_that_is_asked() {
    let table = Table::new();
    table.write("a.md", "1. 1d4+1 orcs and d6 x 1,000gp - 2 each\n2. 1d4 +1 arrows for R2d2");
    let rolled = |faces| table.json(&format!("roll --table a.md --roll-text --dice {faces}"))["total"].take();
    assert_eq!([rolled("1,3,2"), rolled("2,4")], ["4 orcs and 2000gp - 2 each", "4 +1 arrows for R2d2"]);
}

#[test]
fn a_row_can_roll_twice_and_a_list_follows_its_dice() {
    let table = Table::new();
    table.write("g.toml", "[tables]\nt = { roll = '1d6', 1-3 = 'A', 4-5 = 'B', 6 = '{t} and {t}' }\nu = { roll = '2d2', list = ['X', 'Y', 'Z'] }");
    assert_eq!(table.json("roll t --in g.toml --dice 6,6,1,4,5")["total"], "A and B and B");
    assert_eq!(table.json("roll u --in g.toml --dice 2,2")["total"], "Z");
    assert!((table.json("odds \"roll(t) == 'A'\" --in g.toml")["mean"].as_f64().unwrap() - 0.5).abs() < 0.01);
    table.write("w.csv", "Find,Weight\nRope,9\nGem,1").fails("roll --table w.csv", "does not say how it is rolled");
}

#[test]
fn a_modifier_stops_at_the_ends_and_columns_are_kept() {
    let table = Table::new();
    table.write("a.csv", "d4,Mood,Then\n1,Hostile,=fight\n2-3,Wary,talk\n4,Warm,trade");
    let mood = |modifier| table.json(&format!("roll --table a.csv --dice 2 -m {modifier}"))["columns"]["Mood"].take();
    assert_eq!([-5, 1, 2, 9].map(mood), ["Hostile", "Wary", "Warm", "Warm"]);
    assert_eq!(table.ok("roll --table a.csv --dice 1 --format csv"), "Mood,Then\nHostile,'=fight\n");
}

#[test]
fn a_file_by_class_and_level_is_looked_up_and_varied() {
    let table = Table::new();
    table.write("levels.csv", "Class,Level,XP,Spell slots\nMage,1st,0,-\n,2nd,\"2,500\",1\nThief,1-2,1250,—");
    table.write("game.toml", "tables.levels = { file = 'levels.csv', by = ['class', 'level'], type = 'number' }");
    let of = |game: &str, formula: &str| table.json(&format!("roll \"{formula}\" --in {game}"))["total"].take();
    assert_eq!(
        of("game.toml", "[levels('mage', 2).xp, levels('mage', 1).spell_slots, levels('thief', 2).xp]"),
        json!([2500, 0, 1250])
    );
    table.fails("roll \"levels('mage', 3).xp\" --in game.toml", "no row for mage and 3");
    table.write("house/levels.csv", "Class,Level,XP\nMage,2,3000");
    table.write(
        "house/house.toml",
        "extends = '../game.toml'\ntables.levels = { file = 'levels.csv', by = ['class', 'level'] }",
    );
    assert_eq!(of("house/house.toml", "levels('mage', 2)"), json!(3000));
    table.fails("roll \"levels('thief', 2)\" --in house/house.toml", "no row for thief");
}

#[test]
fn a_pasted_table_has_its_chances_and_gives_things_by_name() {
    let game = "items.axe = 'War axe'\nstats.find = 'Find'\ncreate.steps = ['find = loot.item']
        [tables.loot]\ntype = 'thing'\nlist = '''\n| 2d6 | Item |\n|-|-|\n| 2-6 | - |\n| 7-12 | War axe |'''";
    assert_eq!(values(game, "--dice 3,4")["find"], "axe");
    assert_eq!(Table::new().write("g.toml", game).json("odds 'find == axe' --in g.toml")["mean_fraction"], "7/12");
}
