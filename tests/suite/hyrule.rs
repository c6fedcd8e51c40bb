//! Every rule of Hyrulian Adventures.

use proptest::prelude::*;
use serde_json::json;

use crate::support::{Table, cases, generator, held, number, options};

const WORKED: &str = "hyrule --seed 1 --set name=Tarin --dice 3,3,3,6,6,5,1,1,1,8,6,6,6";

#[test]
fn the_worked_cases() {
    let names = [
        "STR",
        "DEX",
        "MIND",
        "max_hp",
        "AC",
        "melee",
        "ranged",
        "magical",
        "fortitude",
        "reflex",
        "willpower",
        "money",
    ];
    for (swap, expected) in [
        ("", [9, 17, 3, 17, 13, -1, 3, -4, 3, 7, 0, 54]),
        ("--set swap=STR,DEX", [17, 9, 3, 25, 9, 3, -1, -4, 7, 3, 0, 54]),
    ] {
        let values = &Table::new().json(&format!("gen {WORKED} {swap}"))["characters"][0]["values"];
        assert_eq!(names.map(|name| values[name].as_i64().unwrap()), expected);
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn any_dice_give_the_sheet_that_the_rules_do(faces in prop::array::uniform12(1..=6i64), hit_die in 1..=8i64, swap in 0..4usize) {
        let mut scores = [0, 3, 6].map(|start| faces[start..start + 3].iter().sum::<i64>());
        let (answer, first, second) = [("none", 0, 0), ("STR,DEX", 0, 1), ("mind,str", 0, 2), ("DEX MIND", 1, 2)][swap];
        scores.swap(first, second);
        let [melee, ranged, magical] = scores.map(|score| ((score - 10) as f64 / 2.0).floor() as i64);
        let generator = generator("hyrule", &options(&[("swap", answer)], &[&faces[..9], &[hit_die], &faces[9..]].concat()));
        let mut maker = generator.maker().unwrap();
        let mut hero = maker.character(0).unwrap();
        let expected = [
            ("STR", scores[0]), ("DEX", scores[1]), ("MIND", scores[2]), ("max_hp", scores[0] + hit_die), ("hp", scores[0] + hit_die),
            ("AC", 10 + ranged), ("melee", melee), ("ranged", ranged), ("magical", magical),
            ("fortitude", 4 + melee), ("reflex", 4 + ranged), ("willpower", 4 + magical), ("money", 3 * faces[9..].iter().sum::<i64>()),
        ];
        for (name, value) in expected {
            prop_assert_eq!(number(&mut hero, name), value, "{}", name);
        }
        let sheet = hero.sheet().unwrap();
        prop_assert!(sheet.contains(&format!("Melee {melee:+} ")) && sheet.contains("Backpack") && sheet.contains("Small money bag"), "{}", sheet);
    }
}

#[test]
fn everyone_is_from_one_of_two_places_and_knows_a_little() {
    let table = Table::new();
    let batch = table.json("gen hyrule -n 40 --seed 1");
    let homes: std::collections::BTreeSet<&str> =
        batch["characters"].as_array().unwrap().iter().map(|one| one["values"]["origin"].as_str().unwrap()).collect();
    assert_eq!(Vec::from_iter(homes), ["Hyrule Castle Town", "Kakariko Village"]);
    assert!(table.ok("gen hyrule").contains("50 ft"));
}

#[test]
fn hit_points_stay_between_nothing_and_their_maximum_and_are_rolled_once() {
    let table = Table::with_hero(WORKED);
    assert_eq!(table.play(&["do damage amount=30"]), "hp 17 -> 0 (-13 is below its minimum)\n");
    table.play(&["do heal amount=5"]);
    assert_eq!(table.number("hp"), 5);
    table.play(&["do heal amount=99", "do 'STR += 4'"]);
    assert_eq!([table.number("hp"), table.number("max_hp")], [17, 17]);
    table.refuses("do damage amount=-1", "at least 0");
}

#[test]
fn the_store_has_every_good_at_its_price() {
    let prices = [
        ("lantern", 10),
        ("oil", 5),
        ("torch", 1),
        ("waterskin", 3),
        ("rope", 5),
        ("grappling_hook", 10),
        ("pole", 1),
        ("backpack", 5),
        ("money_bag", 5),
        ("flint_and_steel", 5),
        ("tent", 5),
        ("net", 5),
        ("bottle", 10),
        ("leather", 10),
        ("studded_leather", 30),
        ("wooden_shield", 10),
        ("hand_axe", 10),
        ("hunting_knife", 5),
        ("staff", 5),
        ("bow", 20),
    ];
    let table = Table::with_hero(WORKED);
    let shop = table.json("shop hero.toml");
    let wares: std::collections::BTreeMap<&str, i64> = shop["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|ware| (ware["id"].as_str().unwrap(), ware["price"].as_i64().unwrap()))
        .collect();
    assert_eq!(wares, prices.into());
    for (weapon, sides) in
        [("hand_axe", 6), ("hunting_knife", 4), ("staff", 4), ("bow", 6), ("sling", 4), ("morningstar", 10)]
    {
        assert_eq!(table.json(&format!("odds {weapon}.damage --as hero.toml"))["total"], sides.to_string());
    }
    table.refuses("buy sling", "has no price");
    table.play(&["buy sling --price 2", "buy net", "buy lantern", "buy oil", "buy torch"]);
    let sheet = table.ok("show hero.toml");
    ["dazed", "+3 to catch", "lights 20 ft, holds a pint", "burns 4 hours", "burns 1 hour", "Money 31 rupees"]
        .into_iter()
        .for_each(|note| assert!(sheet.contains(note), "{note}"));
    table.refuses("buy studded_leather --count 2", "costs 60 rupees; Tarin has 31 rupees");
}

#[test]
fn one_suit_and_one_shield_count_once_they_are_equipped() {
    let table = Table::with_hero(WORKED);
    table.play(&["buy leather", "buy 'Studded Leather'", "buy wooden_shield"]);
    assert_eq!(table.number("AC"), 13);
    table.refuses("equip wooden_shield", "needs STR >= 13; Tarin has 9");
    table.play(&["equip leather"]);
    assert_eq!(table.number("AC"), 15);
    table.play(&["do 'STR = 13'", "equip studded_leather", "equip wooden_shield"]);
    assert_eq!(table.number("AC"), 17);
    table.play(&["unequip studded_leather"]);
    assert_eq!(table.number("AC"), 14);
}

#[test]
fn saves_pass_on_20() {
    let table = Table::with_hero(WORKED);
    for (save, needed) in [("fortitude_save", 17), ("reflex_save", 13), ("willpower_save", 20)] {
        let passes = |face: i64| table.json(&format!("roll {save} --as hero.toml --dice {face}"))["total"].clone();
        assert_eq!([passes(needed - 1), passes(needed)], [false, true]);
    }
}

#[test]
fn a_drained_character_keeps_a_full_pack_but_cannot_add_to_it() {
    let table = Table::with_hero(WORKED);
    table.play(&["buy torch --count 7"]);
    table.refuses("buy rope", "can carry only 9 items");
    assert!(table.play(&["do 'STR -= 3'"]).contains("note: can carry only 6 items"));
    assert!(table.ok("show hero.toml").contains("! Can carry only 6 items"));
    table.refuses("give rope", "can carry only 6 items");
    table.play(&["do damage amount=1", "drop torch", "use torch", "give rope --force"]);
    assert_eq!([held(&table.hero(), "torch"), held(&table.hero(), "rope")], [5, 1]);
}

#[test]
fn no_rupee_is_lost_to_a_small_bag() {
    let table = Table::with_hero(WORKED);
    assert!(table.ok("show hero.toml").contains("4 rupees loose"));
    table.play(&["give money_bag"]);
    assert!(!table.ok("show hero.toml").contains("loose"));
}

#[test]
fn the_town_is_armed_after_30_days_less_one_for_five_weapons() {
    let table = Table::with_hero(WORKED);
    table.play(&["do 'money = 75'", "do pass_days days=29", "do donate count=3"]);
    table.refuses("buy chainmail", "not for sale now");
    table.play(&["do donate count=2", "buy chainmail"]);
    assert_eq!(
        table.party()["party"]["values"],
        json!({ "day": 29, "weapons_donated": 5, "days_left": 0, "town_armed": true })
    );
    table.refuses("equip chainmail", "needs STR >= 13");
    table.play(&["equip chainmail --force", "give morningstar", "do 'STR = 14'"]);
    assert_eq!(table.number("AC"), 18);
    table.refuses("equip morningstar", "needs STR >= 15");
    assert!(table.ok("show hero.toml").contains("house values"));
}

#[test]
fn growth_comes_only_from_treasure() {
    let table = Table::with_hero(WORKED);
    table.refuses("advance", "only through treasure");
    assert!(table.ok("show hero.toml").contains("needs an item"));
    table.play(&[
        "give Gauntlets --custom --bonus STR=4 --slot hands",
        "equip gauntlets",
        "give 'Fire rod' --custom --tag magic --field damage=2d4",
    ]);
    assert_eq!([table.number("STR"), table.number("melee"), table.number("max_hp")], [13, 1, 17]);
    let sheet = table.ok("show hero.toml");
    assert!(!sheet.contains("needs an item") && sheet.contains("2d4"), "{sheet}");
}

#[test]
fn an_outfit_is_paid_for_usable_and_within_the_load() {
    let table = Table::new();
    let [plain, outfitted] = ["", "--set outfit=yes"]
        .map(|flag| table.json(&format!("gen hyrule -n 2000 --seed 1 {flag}"))["characters"].take());
    let prices = [
        ("bow", 20),
        ("hand_axe", 10),
        ("hunting_knife", 5),
        ("staff", 5),
        ("leather", 10),
        ("studded_leather", 30),
        ("wooden_shield", 10),
        ("torch", 1),
    ];
    for (plain, hero) in plain.as_array().unwrap().iter().zip(outfitted.as_array().unwrap()) {
        let (value, items) = (
            |of: &serde_json::Value, name: &str| of["values"][name].as_i64().unwrap(),
            hero["items"].as_array().unwrap(),
        );
        let (strength, purse) = (value(hero, "STR"), value(plain, "money"));
        assert_eq!(purse - value(hero, "money"), prices.iter().map(|(id, price)| held(hero, id) * price).sum::<i64>());
        assert_eq!(prices[..4].iter().map(|(id, _)| held(hero, id)).sum::<i64>(), 1);
        assert!(items.len() as i64 <= strength && items[2..].iter().all(|item| item["equipped"] == true));
        assert!(strength >= 13 || held(hero, "bow") + held(hero, "wooden_shield") == 0);
        assert!(
            strength < 5 || held(hero, "torch") == 1 && (purse < 31 || value(hero, "AC") >= value(plain, "AC") + 2)
        );
    }
}
