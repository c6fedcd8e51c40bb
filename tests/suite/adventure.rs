//! Every rule of Have you ever felt Adventure?

use proptest::prelude::*;
use serde_json::json;

use crate::support::{Table, cases, generator, held, number, options};

const WORKED: &str = "adventure --seed 1 --set name=Wren --set age=19 --set weapon=sword --dice 5,6,3,4,3,1,4";
const XP: [i64; 7] = [0, 1001, 2501, 3501, 6251, 10501, 20001];

#[test]
fn the_worked_cases() {
    let rows = [
        ("--set age=19", "", [17, 13, 10, 22]),
        ("--set age=15", "", [13, 13, 10, 18]),
        ("--set age=33", "", [16, 13, 13, 21]),
        ("--set age=19 --level 2", ",2,6,6,5,6,6,2,3,3,4", [17, 14, 10, 24]),
    ];
    for (flags, more, expected) in rows {
        let values =
            &Table::new().json(&format!("gen adventure {flags} --dice 5,6,3,4,3,1,4{more}"))["characters"][0]["values"];
        assert_eq!(["STR", "DEX", "KNW", "max_lp"].map(|name| values[name].as_i64().unwrap()), expected);
    }
}

/// The four bands as the rulebook has them, so that 33 is in two.
fn aged([mut strength, mut dexterity, mut knowledge]: [i64; 3], age: i64) -> [i64; 3] {
    if (14..=16).contains(&age) {
        (strength, knowledge, dexterity) = (strength.min(13), knowledge.min(13), dexterity.max(13));
    }
    if (17..=21).contains(&age) {
        (strength, knowledge) = (strength.max(11), knowledge.min(16));
    }
    if (22..=33).contains(&age) {
        (strength, knowledge) = (strength.max(10), knowledge.max(12));
    }
    if age >= 33 {
        (strength, dexterity, knowledge) = (strength.min(16), dexterity.min(16), knowledge.max(13));
    }
    [strength, dexterity, knowledge]
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn any_dice_at_every_age_give_the_sheet_that_the_rules_do(faces in prop::collection::vec(1..=6i64, 68), level in 1..=7i64) {
        for age in 14..=61 {
            let mut dice = faces.iter().copied();
            let mut roll = |count| dice.by_ref().take(count).sum::<i64>();
            let mut scores = aged([roll(2) + 6, roll(2) + 6, roll(2) + 6], age);
            let mut life = scores[0] + 1 + roll(1);
            for reached in 2..=level {
                life += roll(1);
                scores.iter_mut().for_each(|score| *score += i64::from(roll(3) > *score));
                life += roll(usize::from(reached == 7));
            }
            let bonus = |score: i64| [9, 12, 14, 16].iter().filter(|&&step| score >= step).count() as i64 - 1;
            let generator = generator("adventure", &options(&[("age", &age.to_string()), ("level", &level.to_string())], &faces[..68 - dice.len()]));
            let mut maker = generator.maker().unwrap();
            let mut hero = maker.character(0).unwrap();
            let expected = [
                ("STR", scores[0]), ("DEX", scores[1]), ("KNW", scores[2]), ("max_lp", life), ("lp", life), ("money", 4000), ("level", level), ("xp", XP[level as usize - 1]),
                ("str_bonus", bonus(scores[0])), ("dex_bonus", bonus(scores[1])), ("knw_bonus", bonus(scores[2])), ("combat_bonus", i64::from(level >= 5) + i64::from(level == 7)),
            ];
            for (name, value) in expected {
                prop_assert_eq!(number(&mut hero, name), value, "{} at age {}", name, age);
            }
        }
    }
}

#[test]
fn age_is_from_14_to_61() {
    [13, 62].into_iter().for_each(|age| Table::new().fails(&format!("gen adventure --set age={age}"), "from 14 to 61"));
}

#[test]
fn the_kit() {
    let hero = Table::with_hero(WORKED).hero();
    assert_eq!(["bedroll", "backpack", "ration", "clothes", "sword"].map(|id| held(&hero, id)), [1, 1, 7, 1, 1]);
    assert_eq!(hero["items"].as_array().unwrap().len(), 5);
}

#[test]
fn overkill_leaves_no_life_points() {
    let table = Table::with_hero(WORKED);
    assert!(table.play(&["do damage amount=30"]).contains("may die"));
    assert_eq!(table.number("lp"), 0);
    table.play(&["do heal amount=30"]);
    assert_eq!(table.number("lp"), 22);
}

#[test]
fn money_is_read_and_written_in_the_games_own_way() {
    let table = Table::with_hero(WORKED);
    assert_eq!(table.play(&["do 'money += 1-15/78'"]), "money 2-0/0 -> 3-15/78\n");
    assert_eq!(table.number("money"), 4000 + 2000 + 1500 + 78);
    table.play(&[
        "do 'money -= 1 gc 15 ss'",
        "do 'money += 1-0/0'",
        "buy Lamp --custom --price 0-2/50",
        "sell lamp --price '1 ss'",
    ]);
    assert_eq!(table.number("money"), 7578 - 3500 + 2000 - 250 + 100);
    table.refuses("do 'money += 5'", "does not say which coin");
    table.refuses("buy Horse --custom --price '9 gc'", "costs 9-0/0; Wren has 2-19/28");
    table.refuses("do 'money -= 3 gc'", "Wren has 2-19/28");
}

#[test]
fn each_level_needs_its_xp_and_brings_its_benefit() {
    let table = Table::with_hero(WORKED);
    let benefits =
        [("hero", 1), ("simple_spells", 2), ("intermediate_spells", 4), ("advanced_spells", 6), ("final_quest", 7)];
    for level in 2..=7 {
        table.play(&[&format!("do 'xp = {}'", XP[level as usize - 1] - 1), "do damage amount=3"]);
        table.refuses("advance", &format!("which is {}", XP[level as usize - 1]));
        assert!(table.play(&["do award amount=1"]).contains("due to advance"));
        assert_eq!(table.number("level"), level - 1);
        table.play(&["advance"]);
        assert_eq!([table.number("level"), table.number("lp")], [level, table.number("max_lp")]);
        assert_eq!(benefits.map(|(id, _)| held(&table.hero(), id)), benefits.map(|(_, from)| i64::from(level >= from)));
    }
    table.refuses("advance", "7 is the highest level");
}

#[test]
fn advancement_is_rolled_against_the_attribute_without_items() {
    let table = Table::with_hero(WORKED);
    let told = table.play(&[
        "give Boots --custom --bonus DEX=3",
        "do award amount=3000",
        "advance --once --dice 2,6,6,5,6,6,2,3,3,4",
    ]);
    assert!(told.contains("3d6 = 14 beats DEX 13: DEX 13 -> 14"), "{told}");
    assert_eq!(["level", "STR", "DEX", "max_lp"].map(|name| table.number(name)), [2, 17, 17, 24]);
}

#[test]
fn the_four_ways_to_earn_xp() {
    let table = Table::with_hero("adventure -n 3 --seed 1");
    let xp = || {
        table.party()["characters"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["values"]["xp"].as_i64().unwrap())
            .collect::<Vec<_>>()
    };
    table.play(&["do session --who all --dice 1,2,6"]);
    assert_eq!(xp(), [1, 2, 6]);
    table.play(&[
        "do defeat monster_level=3 --who 1",
        "do defeat monster_level=3 extra=15 --who 2",
        "do treasure worth=12-19/99 --who 3",
    ]);
    assert_eq!(xp(), [16, 32, 18]);
    table.play(&["do goal adventure_level=2 amount=1001"]);
    assert_eq!(xp(), [350, 366, 351]);
    table.refuses("do defeat monster_level=3 extra=16 --who 1", "from 0 to 15");
    table.refuses("do goal adventure_level=2 amount=999", "from 1000 to 3000");
    table.refuses("do session", "not clear who");
}

#[test]
fn one_heroic_deed_a_day() {
    let table = Table::with_hero(WORKED);
    assert!(table.play(&["do heroic"]).contains("takes an 18"));
    table.refuses("do heroic", "today's heroic deed is done");
    table.play(&["do new_day", "do heroic"]);
}

#[test]
fn the_apprentice() {
    let table = Table::with_hero(WORKED);
    let names = || {
        table.party()["characters"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| (one["name"].clone(), one["kind"].clone()))
            .collect::<Vec<_>>()
    };
    table.refuses("do recruit", "level 3");
    table.play(&[
        "do award amount=2501",
        "advance",
        "do recruit name=Pip age=19 --dice 5,6,3,4,3,1,4",
        "do goal adventure_level=1 amount=500",
    ]);
    let pip = &table.party()["characters"][1];
    assert_eq!(["level", "STR", "max_lp", "money", "xp"].map(|name| pip["values"][name].clone()), [1, 17, 22, 4000, 0]);
    table.refuses("do recruit", "has an apprentice already");
    table.play(&["do lose_apprentice"]);
    table.refuses("do recruit", "only after the next level");
    table.play(&["do award amount=500", "advance", "do recruit name=Moss", "do release", "do recruit name=Fen"]);
    assert_eq!(names(), [(json!("Wren"), json!(null)), (json!("Fen"), json!("apprentice"))]);
    table.play(&["do promote"]);
    assert_eq!(names(), [(json!("Fen"), json!(null))]);
    table.play(&["undo", "retire --who Wren", "do promote"]);
    assert_eq!(names(), [(json!("Fen"), json!(null))]);
    assert!(table.ok("show hero.toml --who Pip").contains("Out of play"));
}

#[test]
fn the_load() {
    let table = Table::with_hero(WORKED);
    table.play(&[
        "give Anvil --custom --tag large",
        "give Ring --custom --tag pocket --count 9",
        "give ration --count 3",
        "give shield",
        "give bow",
        "give armor",
    ]);
    table.refuses("give ration", "holds 12 objects");
    table.refuses("give dagger", "three weapons");
    table.refuses("give bedroll", "one bedroll");
    table.refuses("give Mail --custom --tag armor", "one suit of armour");
}

#[test]
fn the_mule_and_the_follower() {
    assert_eq!(Table::new().json("gen adventure")["party"]["values"]["porter"], "none");
    let table = Table::with_hero(&format!("{WORKED} --set porter=mule"));
    table.play(&["give ration --count 35 --who mule", "move ration --to Mule", "do new_day"]);
    table.refuses("move sword --to Mule", "36 objects");
    table.refuses("do award amount=5 --who Mule", "cannot do `award`");
    assert_eq!(table.party()["characters"][1]["values"]["STR"], json!(null));
    let table = Table::with_hero(&format!("{WORKED} --set porter=follower"));
    table.play(&["do goal adventure_level=1 amount=500", "move sword --to 2", "equip sword --who 2"]);
    let follower = &table.party()["characters"][1];
    assert_eq!(["level", "money", "xp"].map(|name| follower["values"][name].clone()), [0, 0, 0]);
    assert_eq!(
        (&follower["items"], &follower["features"]),
        (&json!([{ "id": "sword", "name": "Sword", "count": 1, "equipped": true }]), &json!([]))
    );
    assert!((8..=18).contains(&follower["values"]["DEX"].as_i64().unwrap()));
}
