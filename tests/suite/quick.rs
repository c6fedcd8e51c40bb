//! The short commands for the table.

use serde_json::{Value as Json, json};

use crate::support::{Table, held};

const GAME: &str = r##"
    game.name = "Test"
    money = { coins = { gold = 10, silver = 1 } }
    stats = { hp = { start = 10, min = 0 }, might = { start = 3 } }
    formulas.guard = "might + 1"
    create.steps = ["money = 5 gold"]
    kinds.wolf = { stats = ["hp"], steps = ["hp = 2d6"] }
    [items]
    rope = { price = "1 gold" }
    torch = { price = "2 silver" }
    knife = { price = "3 silver" }
    silver_ring = { price = "9 gold" }
    silver_spoon = { price = "1 silver" }
    [actions.hurt]
    for = ["character", "wolf"]
    inputs = { amount = { min = 0 }, half.default = "false", extra.default = 0 }
    steps = ["hp -= if(half, amount / 2, amount) + extra"]
"##;

fn party() -> Table {
    let table = Table::new();
    table.write("game.toml", GAME).ok("gen game.toml -n 3 --set name=Ada --set name=Bo --set name=Cy --save hero.toml");
    table
}

fn each(table: &Table, value: &str) -> Json {
    table.party()["characters"].as_array().unwrap().iter().map(|member| member["values"][value].clone()).collect()
}

#[test]
fn inputs_go_by_position_and_to_several_members() {
    let table = party();
    table.play(&[
        "do hurt 3 --who Ada,Cy",
        "do hu 4 half --who b",
        "do hurt 1 2 --who Cy",
        "do hurt extra=1 2 y --who Ada",
    ]);
    assert_eq!(each(&table, "hp"), json!([5, 8, 4]));
    table.refuses("do hurt 1 2 3 --who Ada", "no input left for `3`");
    table.play(&["do hp=7 might=5 --who Bo", "do hp += 2 --who Bo"]);
    assert_eq!((each(&table, "hp"), each(&table, "guard")), (json!([5, 9, 4]), json!([4, 6, 4])));
}

#[test]
fn another_kind_joins_is_rolled_for_and_leaves() {
    let table = party();
    table.ok("gen game.toml --kind wolf --total 9 --join hero.toml");
    table.play(&["do hurt 1 --who all", "do hurt 2 --who everyone"]);
    assert_eq!(each(&table, "hp"), json!([7, 7, 7, 7]));
    table.play(&["retire --who wolf"]);
    assert_eq!(each(&table, "hp"), json!([7, 7, 7]));
    assert_eq!(table.ok("gen game.toml --kind wolf -n 300 --format line").lines().count(), 300);
    table.fails("gen game.toml --kind bear", "`wolf`");
}

#[test]
fn several_things_are_bought_together_or_not_at_all() {
    let table = party();
    table.play(&["buy rope '3 torches' 2 knives --who Ada"]);
    let ada = table.hero();
    assert_eq!(["rope", "torch", "knife"].map(|id| held(&ada, id)), [1, 3, 2]);
    assert_eq!(ada["values"]["money"], 50 - 10 - 6 - 6);
    table.refuses("buy rope silver_ring --who Ada", "costs");
    table.refuses("buy silv --who Ada", "`silver_ring` or `silver_spoon`");
    table.refuses("buy rope torch --price '1 gold' --who Ada", "a command of its own");
    table.play(&["give '2 silver spoons' '2 silver' --who Ada", "move ro '2 torch' --who Ada --to Bo", "undo"]);
    assert_eq!((held(&table.hero(), "silver_spoon"), held(&table.hero(), "torch"), table.number("money")), (2, 3, 30));
}

#[test]
fn money_is_paid_and_split_without_a_coin_lost() {
    let table = party();
    table.play(&["split 2 gold", "pay 3 silver --who Bo", "pay 1 gold --who Ada --to Cy"]);
    assert_eq!(each(&table, "money"), json!([47, 54, 66]));
    table.play(&["split 5 silver --from Cy --who Ada,Bo"]);
    assert_eq!(each(&table, "money"), json!([50, 56, 61]));
    table.refuses("pay 6 gold --who all", "Ada has");
    table.refuses("split 7 gold --from Cy", "Cy has");
}

#[test]
fn the_fallen_are_looted_and_can_come_back() {
    let table = party();
    table.play(&["give rope '4 torch' --who Cy", "retire --who Cy", "move everything --who Cy --to Ada"]);
    assert_eq!((held(&table.hero(), "torch"), held(&table.hero(), "rope"), table.number("money")), (4, 1, 100));
    table.refuses("give rope --who Cy", "out of play");
    table.refuses("retire --back --who Bo", "Bo is in play");
    table.play(&["retire --back"]);
    assert_eq!(each(&table, "money"), json!([100, 50, 0]));
}

#[test]
fn a_listed_weapon_is_not_taken_for_one_of_the_players_own() {
    let table = Table::new();
    table.write("house.toml", "extends = 'adventure'\nitems.axe = { tags = 'weapon', name = 'Great axe' }");
    for (answer, id) in [("axe", "axe"), ("'great axe'", "axe"), ("swords", "sword"), ("'War hammer'", "own_weapon")] {
        assert_eq!(
            held(&table.json(&format!("gen house.toml --set weapon={answer}"))["characters"][0], id),
            1,
            "{answer}"
        );
    }
}

#[test]
fn a_wound_is_no_loot() {
    let table = Table::with_hero("mausritter -n 2 --seed 5");
    table.play(&["give injured --who 2", "move everything --who 2 --to party"]);
    assert_eq!(held(&table.party()["characters"][1], "injured"), 1);
}

#[test]
fn an_amount_needs_no_quotes_and_a_mule_takes_no_money() {
    let table = Table::with_hero("adventure --set name=Ada --set porter=mule");
    table.play(&["do treasure 12 gc 10 ss", "do treasure 10 ss", "move everything --who Ada --to mule"]);
    assert_eq!((table.number("xp"), table.number("money"), table.number("objects")), (13, 4000, 0));
}

#[test]
fn names_and_notes_are_kept_and_undone_several_at_a_time() {
    let table = party();
    let before = table.party();
    table.play(&[
        "rename Adah --who Ada",
        "note 'owes <b>Bo</b>' --who Adah",
        "note is cursed --who Adah",
        "do hurt 1 --who Bo",
    ]);
    assert!(table.ok("show hero.toml --who 1").contains("2. is cursed"));
    assert!(!table.ok("show hero.toml --format html").contains("<b>Bo"));
    table.refuses("rename Bo --who Adah", "a name of its own");
    let log = table.json("log hero.toml --who Bo");
    assert_eq!(
        log["entries"].as_array().unwrap().iter().map(|entry| entry["number"].clone()).collect::<Json>(),
        json!([1, 5])
    );
    table.refuses("undo 5", "only 4 commands");
    table.play(&["undo 4"]);
    assert_eq!(table.party(), before);
    table.play(&["redo 3", "note --strike 1 --who Adah"]);
    assert!(table.ok("show hero.toml --who 1").contains("1. is cursed"));
    let glance = table.ok("party hero.toml");
    assert!(glance.lines().count() == 3 && glance.starts_with("Adah") && glance.contains("Hp 10"), "{glance}");
}

#[test]
fn a_new_name_keeps_an_attunement() {
    let table = Table::with_hero("srd5 --set class=fighter --set race=human --set name=Ada");
    table.play(&["give amulet_of_health", "do attune 'amulet of'"]);
    table.run("equip hero.toml amulet");
    assert_eq!(table.number("CON"), 19);
    table.play(&["rename Bea"]);
    assert_eq!(table.number("CON"), 19);
}

#[test]
fn a_campaign_adopts_a_variant_and_goes_back() {
    let table = party();
    table.write("house.toml", "extends = 'game.toml'\nformulas.guard = 'might * 2'\nremove = ['items.rope']");
    let told = table.play(&["give rope --who Ada", "adopt house.toml"]);
    assert!(told.contains("Guard: was Might + 1; now Might × 2") && told.contains("Bo: guard 4 -> 6"), "{told}");
    table.play(&["do might=4 --who Ada"]);
    assert_eq!(table.number("guard"), 8);
    table.refuses("adopt house.toml", "already");
    table.play(&["undo 2"]);
    assert_eq!((table.number("guard"), held(&table.hero(), "rope")), (4, 1));
    assert_eq!(table.run("show hero.toml").err, "");
    table.play(&["redo"]);
    assert_eq!(table.number("guard"), 6);
}

#[test]
fn each_member_gets_a_file_in_the_folder_whatever_the_name() {
    let table = Table::new();
    table.write("out/keep", "");
    table.ok("gen hyrule -n 3 --set name=../up --set 'name=a/b' --set 'name=a?b' -o 'out/{name}.md'");
    assert!(table.read("out/___up.md").contains("../up") && table.read("out/a_b 2.md").contains("a?b"));
    assert_eq!(std::fs::read_dir(table.path("out")).unwrap().count(), 4);
}
