//! Limits, slots, kept stats, retiring, and chance that is what it seems.

use serde_json::json;

use crate::support::{Table, held, values};

fn hero_of(ruleset: &str) -> Table {
    let table = Table::new();
    table.write("game.toml", ruleset).ok("gen game.toml --seed 1 --save hero.toml");
    table
}

#[test]
fn a_limit_binds_features_ranks_and_state() {
    let table = hero_of(
        r##"
        stats.might.start = 2
        formulas.refresh = 1
        items = { rock = {}, wand = { state.heat = 0, on_use = ["it.heat += 1"] } }
        create.steps = [{ give = ["rock", "wand"] }]
        [features]
        a = { bonus.refresh = -1 }
        b = { bonus.refresh = -1 }
        lore = { ranked = true }
        weak = { bonus.might = -1 }
        [limits]
        stunts = "refresh >= 0"
        lore = "if(has(lore), lore.rank, 0) <= might"
        heat = "wand.heat <= 1"
        load = "sum(items.count) <= might""##,
    );
    table.play(&["give a", "give lore -n 2", "use wand"]);
    table.refuses("give b", "would have -1");
    table.refuses("give lore", "would have 3");
    table.refuses("use wand", "would have 2");
    // A curse lowers the room that there is, and asks for none.
    assert!(table.play(&["give weak"]).contains("note: needs"));
    table.play(&["give b --force", "drop a"]);
}

#[test]
fn a_slot_holds_what_it_holds_after_a_hand_edit() {
    let table = Table::with_hero("hyrule --seed 7");
    table.play(&["give leather", "give studded_leather", "equip studded_leather"]);
    table.edit("hero.toml", "  \"leather\",", "  { id = \"leather\", equipped = true },");
    assert_eq!(table.number("AC"), 10 - 2 + 3);
    assert!(table.ok("show hero.toml").contains("Leather is not worn, since the armor slot is full"));
    table.play(&["unequip studded_leather"]);
    assert_eq!(table.number("AC"), 10 - 2);
}

#[test]
fn a_slot_that_shrinks_puts_away_what_no_longer_fits() {
    let table = hero_of(
        "stats.arms.start = 2\nslots.hand = 'arms'\nitems.axe.slot = 'hand'\ncreate.steps = [{ give = '2 axe', then = 'equip' }]",
    );
    assert!(table.play(&["do 'arms = 1'"]).contains("puts away Axe"));
    assert!(table.ok("show hero.toml").contains("Axe ×2 (1 equipped)"));
}

#[test]
fn the_sheet_says_why_gear_does_nothing() {
    let table = Table::with_hero("hyrule --seed 7");
    table.play(&["give bow", "give leather"]);
    let sheet = table.ok("show hero.toml");
    assert!(
        sheet.contains("Bow and arrows (cannot use: needs Strength 13)")
            && sheet.contains("Leather (not equipped, AC +2)"),
        "{sheet}"
    );
}

#[test]
fn a_kept_stat_takes_force() {
    for game in ["srd5", "knave", "adventure"] {
        let table = Table::with_hero(&format!("{game} --seed 1 --level 3"));
        table.refuses("do 'level -= 1'", "rulekit advance");
        table.refuses("do 'me.level = 4'", "--force");
        table.play(&["do 'level = 4' --force"]);
        assert_eq!(table.number("level"), 4);
    }
}

#[test]
fn an_apprentice_who_is_retired_is_lost_and_one_who_is_let_go_is_not() {
    let table = Table::with_hero("adventure --seed 1 --level 3");
    table.play(&["do recruit", "do release --who 1", "do recruit", "retire --who 2"]);
    table.refuses("do recruit", "only after the next level");
}

const ASSETS: &str = r##"
    stats = { xp.start = 9, spent.start = 0 }
    features = { a.tags = "asset", b.tags = "asset", c.tags = "asset" }
    [actions.advance]
    requires = "xp - spent >= 3"
    steps = ["PAY", { choose = "asset", from = "#asset", where = "not has(it)", then = "give" }]"##;

#[test]
fn advance_pays_only_for_the_choices_that_were_made() {
    for (pay, command, bought) in
        [("xp -= 3", "advance", 1), ("xp -= 3", "advance asset=b asset=c", 2), ("spent += 3", "advance asset=b", 1)]
    {
        let table = hero_of(&ASSETS.replace("PAY", pay));
        assert!(table.play(&[command]).contains("is due to advance"));
        assert_eq!(table.number("xp") - table.number("spent"), 9 - 3 * bought, "{command}");
        assert_eq!(["a", "b", "c"].map(|asset| held(&table.hero(), asset)).iter().sum::<i64>(), bought);
    }
}

#[test]
fn advance_ends_at_the_highest_level() {
    let table = hero_of(
        "stats = { level = { start = 9, max = 10 }, xp.start = 60 }\nactions.advance = { requires = 'xp >= level + 7', steps = ['xp -= level + 7', 'level += 1'] }",
    );
    table.play(&["advance"]);
    assert_eq!((table.number("level"), table.number("xp")), (10, 60 - 16));
    table.refuses("advance", "as high as it can be");
}

#[test]
fn nobody_is_paid_to_buy() {
    hero_of("stats.charm.start = 16\nmoney.coins.coin = 1\nitems.room.price = '14 - charm'")
        .refuses("buy room", "below nothing");
}

#[test]
fn real_dice_go_only_to_the_rolls_of_the_rules() {
    let game = r#"
        stats = { luck = "Luck", foes = "Foes" }
        tables.bands = ["{1d4} orcs", "{1d4} orcs", "{1d4} orcs"]
        create.steps = [{ choose = "side", from = [1, 2, 3], prefer = "it + 1d6" }, "foes = bands", "luck = 1d20"]"#;
    assert_eq!(values(game, "--dice 3,17"), json!({ "foes": "3 orcs", "luck": 17 }));
}

const DWARVES: &str = r##"
    stats = { CON = "Constitution", race = "Race" }
    features = { dwarf = { tags = "race", requires = "CON >= 9" }, human.tags = "race", giant = { tags = "race", requires = "CON > 18" } }
    create.steps = [
      "CON = 3d6", { choose = "race", from = "#race", then = "give" },
      { if = "CON == 3", restart = "too frail" }, { if = "CON == 18", choose = "boast", from = ["Loud", "Soft"] },
    ]"##;

#[test]
fn a_character_who_does_not_qualify_is_rolled_again() {
    let table = Table::new();
    table.write("game.toml", DWARVES);
    let scores = |flags: &str| -> Vec<i64> {
        let batch = table.json(&format!("gen game.toml -n 200 --seed 1 {flags}"));
        batch["characters"].as_array().unwrap().iter().map(|one| one["values"]["CON"].as_i64().unwrap()).collect()
    };
    assert_eq!(scores("--set race=dwarf").into_iter().min(), Some(9));
    assert_eq!(scores("--set boast=Loud"), [18; 200]);
    table.fails("gen game.toml --set race=dwarf --dice 1,2,3", "needs CON >= 9");
    table.fails("gen game.toml --set race=giant", "none got past this");
    table.fails("gen game.toml --set race=dwraf", "did you mean `dwarf`");
}

#[test]
fn odds_count_only_the_characters_that_can_be_made() {
    let table = Table::new();
    table.write("game.toml", DWARVES);
    // Of the 216 ways that 3d6 fall, 56 are under 9, one is 3 and one is 18.
    for (flags, chance, thrown_away) in
        [("--set race=dwarf", 1.0 / 160.0, 56.0), ("", 1.0 / 215.0, 1.0), ("--set boast=Loud", 1.0, 215.0)]
    {
        for (method, margin) in [("", 1e-12), ("--samples 3000", 0.03)] {
            let odds = table.json(&format!("odds 'CON == 18' --in game.toml {flags} {method}"));
            assert!((odds["mean"].as_f64().unwrap() - chance).abs() < margin, "{flags} {odds}");
            assert!((odds["thrown_away"].as_f64().unwrap() - thrown_away / 216.0).abs() < margin, "{flags} {odds}");
        }
    }
    assert!(
        table
            .ok("odds CON --in game.toml --set race=dwarf")
            .contains("25.93% of the characters rolled are thrown away")
    );
    table.write("game.toml", "stats.a = 'A'\ncreate.steps = ['a = 1d4', { if = 'a > 2', refuse = 'too high' }]");
    assert_eq!(table.json("odds a --in game.toml")["mean"], 1.5);
}

#[test]
fn the_rows_of_a_table_keep_their_chances_when_some_are_not_allowed() {
    for rows in
        ["weights = { Farm = 6, Town = 3, Court = 1 }", "{ roll = '1d10', 1-6 = 'Farm', 7-9 = 'Town', 10 = 'Court' }"]
    {
        let table = Table::new();
        let rows = if rows.starts_with('{') { rows.to_owned() } else { format!("{{ {rows} }}") };
        table.write("game.toml", format!("stats.home = 'Home'\ntables.homes = {rows}\ncreate.steps = [{{ choose = 'home', from = 'homes', where = \"it != 'Farm'\" }}]"));
        assert_eq!(table.json("odds \"home == 'Town'\" --in game.toml")["mean_fraction"], "3/4");
    }
}

#[test]
fn money_keeps_its_coins_when_their_worths_change() {
    let table = hero_of("money.coins = { gold = 10, silver = 1 }\ncreate.steps = ['money = 30 gold 5 silver']");
    table.play(&["give '2 gold'"]);
    table.edit("game.toml", "gold = 10, silver = 1", "gold = 200, silver = 10, copper = 1");
    assert_eq!(table.number("money"), 32 * 200 + 5 * 10);
    assert!(!table.run("show hero.toml").err.contains("money"));
    table.play(&["drop '3 copper'"]);
    assert_eq!(table.number("money"), 32 * 200 + 5 * 10 - 3);
    assert!(table.play(&["undo", "undo"]).contains("32 gold 5 silver -> 30 gold 5 silver"));
    table.write("game.toml", "money.coins = { crown = 10, penny = 1 }");
    assert_eq!(table.number("money"), 305);
}

#[test]
fn a_broken_limit_is_not_broken_further_however_its_rule_is_written() {
    for rule in [
        "fits",
        "load <= STR or has(bag)",
        "not (load > STR)",
        "load in 0 to STR",
        "if(STR > 0, load <= STR, false)",
        "within(load)",
    ] {
        let table = Table::new();
        table.write(
            "game.toml",
            format!(
                "stats.STR.start = 3\nitems = {{ rock = {{}}, bag = {{}} }}\ncreate.steps = [{{ give = '3 rock' }}]\n\
             formulas = {{ load = 'rock.count', fits = 'load <= STR', 'within(n)' = 'n <= STR' }}\n\
             limits.load = {{ rule = '{rule}', message = 'too heavy' }}"
            ),
        );
        table.ok("gen game.toml --save hero.toml");
        table.play(&["do 'STR = 1'", "drop rock"]);
        table.refuses("give rock", "too heavy");
    }
}

#[test]
fn odds_leave_out_the_characters_that_an_action_refuses() {
    let table = Table::new();
    table.write("game.toml", "stats.might = 'Might'\nactions.enlist = { requires = 'might >= 5', steps = [{ say = 'In' }] }\ncreate.steps = ['might = 1d6', { run = 'enlist' }]");
    assert_eq!(table.json("odds might --in game.toml")["mean_fraction"], "11/2");
}
