//! The save file's guarantees.

use std::process::Stdio;

use serde_json::json;

use crate::support::{Table, held, project_text};

const TARIN: &str = "--seed 1 --set name=Tarin --dice 3,3,3,6,6,5,1,1,1,8,6,6,6";

/// A save whose ruleset is a file that can be edited.
fn with_own_rules() -> Table {
    let table = Table::new();
    table.write("rules/mine.toml", project_text("rulesets/hyrule.toml"));
    table.ok(&format!("gen rules/mine.toml {TARIN} --save hero.toml"));
    table.play(&["buy leather", "equip leather", "buy tent"]);
    table
}

#[test]
fn undo_and_redo_never_roll_again() {
    let table = Table::with_hero("adventure --seed 1");
    table.refuses("undo", "nothing to undo");
    table.play(&["do award amount=30000"]);
    let before = table.party();
    table.play(&["advance --note 'at the inn'"]);
    let after = table.party();
    table.play(&["undo"]);
    assert_eq!(table.party(), before);
    table.play(&["redo"]);
    assert_eq!(table.party(), after);
    assert!(table.ok("log hero.toml").contains("3. advance  # at the inn"));
    table.play(&["undo", "do damage amount=1"]);
    table.refuses("redo", "nothing to redo");
}

#[test]
fn why_goes_down_to_the_dice_and_the_swap() {
    let table = Table::with_hero(&format!("hyrule {TARIN} --set swap=STR,DEX"));
    table.play(&["buy leather", "equip leather"]);
    let (why, rules) = (table.ok("why hero.toml ac"), project_text("rulesets/hyrule.toml"));
    for (words, rule) in [
        ("AC 11 = 10 + mod(DEX) -1 + Leather 2", "AC = "),
        ("DEX 9, swapped with STR", "{ swap"),
        ("3d6 [3, 3, 3]", "ability = "),
        ("└ Leather 2", "leather = "),
    ] {
        let line = rules.lines().position(|line| line.trim_start().starts_with(rule)).unwrap() + 1;
        assert!(
            why.lines().any(|shown| shown.contains(words) && shown.ends_with(&format!("hyrule.toml:{line}"))),
            "{words}\n{why}"
        );
    }
}

#[test]
fn a_changed_formula_is_told_and_the_past_still_explains_itself() {
    let table = with_own_rules();
    table.edit("rules/mine.toml", "10 + mod(DEX)", "11 + mod(DEX)");
    table.edit("rules/mine.toml", "STR + 1d8", "STR + 1d4");
    let before = table.read("hero.toml");
    assert!(table.run("show hero.toml").err.contains("AC 15 -> 16"));
    assert_eq!(table.read("hero.toml"), before);
    assert!(table.ok("why hero.toml max_hp").contains("1d8 [8]"));
    assert!(table.run("undo hero.toml").err.contains("AC 15 -> 16"));
    assert_eq!((&*table.run("show hero.toml").err, table.number("max_hp")), ("", 17));
}

#[test]
fn a_new_stat_takes_its_start_or_says_how_to_get_one() {
    let table = with_own_rules();
    table.edit("rules/mine.toml", "[stats]", "[stats]\nfame = { start = 2 }\nluck = 'Luck'");
    table.edit("rules/mine.toml", "\"hp = max_hp\",", "\"hp = max_hp\", \"luck = 1d6\",");
    assert!(table.run("show hero.toml").err.contains("rulekit do SAVE \"luck = ...\""));
    table.play(&["do 'luck = 4'", "do 'fame += 1'"]);
    assert_eq!([table.number("luck"), table.number("fame"), table.number("AC")], [4, 3, 15]);
}

#[test]
fn what_the_ruleset_loses_stays_in_the_save_and_comes_back_with_it() {
    let table = with_own_rules();
    table.play(&["give Charm --custom --bonus reflex=1 --bonus STR=1"]);
    let (rules, before) = (table.read("rules/mine.toml"), table.hero());
    table.write(
        "rules/mine.toml",
        "[stats]\nSTR = 'Strength'\nhp = { type = 'flag', start = true }\n[money]\ncoins.rupee = 1\n[items]\nrope = {}",
    );
    let sheet = table.ok("show hero.toml");
    assert!(
        sheet.contains("Leather (no longer in the ruleset)") && sheet.contains("DEX 17 (no longer in the ruleset)"),
        "{sheet}"
    );
    assert_eq!(table.number("STR"), 10);
    table.play(&["give rope", "drop rope", "drop tent", "undo"]);
    table.write("rules/mine.toml", rules);
    let after = table.hero();
    assert_eq!((&after["values"], held(&after, "tent")), (&before["values"], 1));
}

#[test]
fn a_save_and_its_ruleset_can_move_together() {
    let table = with_own_rules();
    let before = table.party();
    std::fs::create_dir(table.path("new home")).unwrap();
    ["hero.toml", "rules"]
        .into_iter()
        .for_each(|name| std::fs::rename(table.path(name), table.path("new home").join(name)).unwrap());
    assert_eq!(table.json("show 'new home/hero.toml'"), before);
    table.ok("undo 'new home/hero.toml'");
}

#[test]
fn without_its_ruleset_a_save_still_shows_the_last_sheet() {
    let table = with_own_rules();
    let formats = || ["text", "json", "csv", "md"].map(|format| table.ok(&format!("show hero.toml --format {format}")));
    let before = formats();
    table.write("rules/mine.toml", "[stats");
    assert_eq!(formats(), before);
    std::fs::remove_file(table.path("rules/mine.toml")).unwrap();
    assert_eq!(formats(), before);
    assert!(
        table.run("show hero.toml").err.contains("last known sheet") && table.ok("log hero.toml").contains("buy tent")
    );
    table.refuses("buy rope", "cannot read");
}

#[test]
fn a_hand_edit_counts_and_is_an_entry_of_its_own() {
    let table = with_own_rules();
    table.edit("hero.toml", "DEX = 17", "DEX = 12 # cursed in the well");
    table.edit("hero.toml", "  \"tent\",", "  # from the fair\n  \"tent\", # leaks\n  \"rope\",");
    table.edit("hero.toml", "[[characters]]", "# Sam's character\n[[characters]]");
    assert_eq!((table.number("AC"), held(&table.hero(), "rope")), (13, 1));
    assert!(table.ok("why hero.toml DEX").contains("edited by hand"));
    table.play(&["do 'DEX += 2'", "drop tent", "drop rope"]);
    let text = table.read("hero.toml");
    ["DEX = 14 # cursed in the well", "# from the fair", "# leaks", "# Sam's character\n[[characters]]"]
        .into_iter()
        .for_each(|kept| assert_eq!(text.matches(kept).count(), 1, "{kept}\n{text}"));
    assert!(table.ok("log hero.toml").contains("5. edited by hand\n    Tarin: DEX 17 -> 12"));
    table.play(&["undo", "undo", "undo", "undo"]);
    assert_eq!((table.number("DEX"), held(&table.hero(), "rope")), (17, 0));
}

#[test]
fn a_mistake_made_by_hand_is_shown_at_its_line() {
    let mistakes = [
        ("DEX = 17", "DEX = \"high\"", "not a whole number"),
        ("DEX = 17", "DEZ = 17", "did you mean `DEX`?"),
        ("AC = 15", "AC = 18", "has no effect"),
        ("\"tent\"", "{ id = \"tent\", cuont = 2 }", "did you mean `count`?"),
        ("DEX = 17", "DEX = 1d6", "need quotes"),
    ];
    for (old, new, words) in mistakes {
        let table = with_own_rules();
        table.edit("hero.toml", old, new);
        let line = table.read("hero.toml").lines().position(|line| line.contains(new)).unwrap() + 1;
        table.refuses("buy rope", words);
        table.refuses("show", &format!("[hero.toml:{line}:"));
    }
}

#[test]
fn nothing_is_written_over_unasked() {
    let table = with_own_rules();
    let before = table.read("hero.toml");
    table.write("copy.bak", &before).write("rules.txt", table.read("rules/mine.toml"));
    table.fails("gen hyrule --save hero.toml", "exists already");
    table.fails("gen rules/mine.toml --save rules/mine.toml --overwrite", "its own ruleset");
    ["hero.toml", "copy.bak", "rules.txt", "rules/mine.toml"]
        .into_iter()
        .for_each(|name| table.fails(&format!("gen hyrule --format json -o {name}"), "does not write over"));
    table.fails("gen adventure --join hero.toml", "one ruleset");
    table.fails("gen hyrule --join hero.toml --set name=tarin", "has a tarin already");
    assert_eq!(table.read("hero.toml"), before);
    table.edit("hero.toml", "format = 2", "format = 3");
    table.refuses("buy rope", "save format 3");
    table.ok("gen hyrule --save hero.toml --overwrite");
}

#[test]
fn twenty_commands_at_once_all_take_effect() {
    let table = Table::with_hero(&format!("hyrule {TARIN}"));
    let children: Vec<_> = (1..=20)
        .map(|amount| {
            table.command(&format!("do hero.toml 'money += {amount}'")).stdout(Stdio::null()).spawn().unwrap()
        })
        .collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(table.number("money"), 54 + 210);
    assert_eq!(table.json("log hero.toml")["entries"].as_array().unwrap().len(), 21);
}

#[test]
fn a_command_that_is_killed_leaves_the_old_file_or_the_new() {
    let table = Table::with_hero("hyrule -n 100 --seed 1");
    let (mut day, mut has_finished) = (0, false);
    for wait in (0..).map(|step| std::time::Duration::from_micros(step * step * 40)).take(200) {
        let mut child = table.command("do hero.toml pass_days days=1").stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(wait);
        child.kill().unwrap();
        has_finished = child.wait().unwrap().success();
        let now = table.party()["party"]["values"]["day"].as_i64().unwrap();
        assert!(now == day + 1 || now == day && !has_finished);
        day = now;
        if has_finished {
            break;
        }
    }
    assert!(has_finished);
}

#[test]
fn a_party_shares_stock_and_can_be_joined_and_left() {
    let table = Table::with_hero(&format!("hyrule {TARIN}"));
    table.ok("gen hyrule --join hero.toml --set name=Pia --dice 4,4,4,4,4,4,4,4,4,4,1,1,1");
    table.play(&[
        "buy torch --count 3 --who tarin",
        "move torch --count 2 --who 1 --to party",
        "move '20 rupees' --who 1 --to Pia",
        "move money --count 4 --who Pia --to party",
        "do damage amount=2 --who all",
    ]);
    let party = table.party();
    let values = |name: &str| [0, 1].map(|index| party["characters"][index]["values"][name].clone());
    assert_eq!((values("money"), values("hp")), ([json!(31), json!(25)], [json!(15), json!(14)]));
    assert_eq!((&party["party"]["values"]["money"], held(&party["party"], "torch")), (&json!(4), 2));
    table.refuses("move '99 rupees' --who 1 --to Pia", "Tarin has 31 rupees");
    table.refuses("buy tent --count 6 --who all", "Pia has 25 rupees");
    table.refuses("do \"name = 'pia'\" --who 1", "name of its own");
    table.play(&["retire --who Tarin", "buy rope"]);
    assert_eq!((&table.hero()["name"], held(&table.hero(), "rope")), (&json!("Pia"), 1));
    table.refuses("buy rope --who Tarin", "out of play");
}

#[cfg(unix)]
#[test]
fn a_save_keeps_its_permissions_and_is_reached_through_a_link() {
    use std::os::unix::fs::PermissionsExt;
    let table = with_own_rules();
    let set_mode =
        |mode| std::fs::set_permissions(table.path("hero.toml"), std::fs::Permissions::from_mode(mode)).unwrap();
    set_mode(0o664);
    std::os::unix::fs::symlink(table.path("hero.toml"), table.path("rules/link.toml")).unwrap();
    table.ok("buy rules/link.toml rope");
    assert!(table.path("rules/link.toml").is_symlink() && held(&table.hero(), "rope") == 1);
    assert_eq!(table.path("hero.toml").metadata().unwrap().permissions().mode() & 0o777, 0o664);
    set_mode(0o444);
    table.refuses("buy rope", "read-only");
}

/// A limit on the size of files fails a write part-way, as a full disk does.
#[cfg(target_os = "linux")]
#[test]
fn a_write_that_fails_loses_nothing() {
    let table = with_own_rules();
    let before = table.read("hero.toml");
    let mut command = std::process::Command::new("sh");
    command
        .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" buy hero.toml rope", env!("CARGO_BIN_EXE_rulekit")])
        .current_dir(table.path(""));
    let ran = crate::support::finish(command);
    assert!(ran.code == Some(1) && ran.err.contains("cannot write hero.toml") && ran.out.is_empty(), "{ran:?}");
    assert_eq!(table.read("hero.toml"), before);
    table.fails("gen hyrule --format text -o /dev/full", "the disk is full");
}

#[test]
fn a_comment_stays_with_its_item() {
    let table = Table::new();
    table.ok("gen hyrule --seed 7 --save hero.toml");
    table.edit(
        "hero.toml",
        "\"backpack\",\n  \"money_bag\",",
        "\"backpack\", # torn\n  # above\n  \"money_bag\", # from mum",
    );
    table.play(&["buy rope"]);
    assert!(
        table
            .read("hero.toml")
            .contains("\"backpack\", # torn\n  # above\n  \"money_bag\", # from mum\n  \"rope\",\n]")
    );
    table.play(&["drop backpack"]);
    assert!(table.read("hero.toml").contains("[\n  # above\n  \"money_bag\", # from mum\n"));
    assert!(table.read("hero.toml").contains("# torn"));
}

#[test]
fn custom_names_that_differ_in_a_sign_are_two_things_and_undo_keeps_its_note() {
    let table = Table::new();
    table.ok("gen hyrule --seed 7 --save hero.toml");
    let armour = table.number("AC");
    table.play(&["give 'Ring +1' --custom --bonus AC=1", "give 'Ring -1' --custom --bonus AC=-1", "drop 'Ring +1'"]);
    assert_eq!(table.number("AC"), armour - 1);
    table.play(&["undo --note 'wrong ring'", "drop 'Ring -1'", "undo", "redo --note 'right ring'"]);
    assert_eq!(table.number("AC"), armour + 1);
    assert!(table.ok("log hero.toml").contains("redo: right ring"));
}
