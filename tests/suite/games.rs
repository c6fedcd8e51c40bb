//! Ten thousand characters of each of the other games, against assertions written from their rules.

use serde_json::Value as Json;

use crate::support::{Table, held};

const SIX: [&str; 6] = ["STR", "DEX", "CON", "INT", "WIS", "CHA"];

struct Sheet(Json);

impl Sheet {
    fn number(&self, name: &str) -> i64 {
        self.0["values"][name].as_i64().unwrap_or_else(|| panic!("{name} in {}", self.0))
    }

    fn text(&self, name: &str) -> &str {
        self.0["values"][name].as_str().unwrap()
    }

    fn count(&self, ids: &str) -> i64 {
        ids.split_whitespace().map(|id| held(&self.0, id)).sum()
    }

    fn things(&self, list: &str) -> &[Json] {
        self.0[list].as_array().unwrap()
    }

    fn pieces(&self) -> i64 {
        self.things("items").iter().map(|item| item["count"].as_i64().unwrap()).sum()
    }
}

fn batch(arguments: &str, count: usize) -> Vec<Sheet> {
    let lines = Table::new().ok(&format!("gen {arguments} -n {count} --format jsonl"));
    let sheets: Vec<Sheet> = lines.lines().map(|line| Sheet(serde_json::from_str(line).unwrap())).collect();
    assert!(sheets.len() == count && sheets.iter().all(|sheet| sheet.0["warnings"].is_null()));
    sheets
}

#[test]
fn knave() {
    for level in 1..=10 {
        let sheets = batch(&format!("knave --level {level} --seed {level}"), 1_000);
        for one in &sheets {
            let bonuses = SIX.map(|name| one.number(name));
            assert!(
                bonuses.iter().all(|bonus| (1..=(5 + level).min(10)).contains(bonus))
                    && bonuses.iter().sum::<i64>() >= 6 + 3 * (level - 1)
            );
            let extra = one.count("brigandine spear sword mace axe flail bow")
                + 2 * one.count("chain halberd war_hammer long_sword battle_axe crossbow");
            assert!(one.pieces() + extra == one.number("load") && one.number("load") <= 10 + one.number("CON"));
            assert_eq!(
                one.number("armor_defense"),
                11 + one.count("gambeson helmet shield") + 2 * one.count("brigandine") + 3 * one.count("chain")
            );
            assert!((1..=8 * level).contains(&one.number("max_hp")) && one.number("hp") == one.number("max_hp"));
            assert_eq!([one.number("xp"), one.number("money"), one.count("ration")], [1000 * (level - 1), 0, 2]);
        }
        // The lowest of 3d6 has a mean of 441/216, and each level adds three points to six abilities.
        let mean = sheets.iter().flat_map(|one| SIX.map(|name| one.number(name))).sum::<i64>() as f64 / 6_000.0;
        assert!((mean - 441.0 / 216.0 - (level - 1) as f64 / 2.0).abs() < 0.06, "{mean} at level {level}");
    }
}

#[test]
fn cairn() {
    for one in batch("cairn --seed 1", 10_000) {
        assert!(
            ["STR", "DEX", "WIL"]
                .iter()
                .all(|name| (3..=18).contains(&one.number(name))
                    && one.number(name) == one.number(&format!("max_{name}")))
        );
        assert!(
            (1..=6).contains(&one.number("hp"))
                && one.number("hp") == one.number("max_hp")
                && (12..=50).contains(&one.number("age"))
        );
        assert!((300..=1800).contains(&one.number("money")) && one.number("money") % 100 == 0);
        let load =
            one.pieces() + one.count("brigandine chainmail plate bow crossbow halberd war_hammer battleaxe cart");
        assert!(load == one.number("load") && load < 10 + 4 * one.count("cart"));
        let body = [("plate", 3), ("chainmail", 2), ("brigandine", 1)]
            .into_iter()
            .find(|(id, _)| one.count(id) > 0)
            .map_or(0, |(_, armor)| armor);
        assert_eq!(one.number("armor"), (body + one.count("helmet shield")).min(3), "{}", one.0);
        assert!(one.count("dagger cudgel staff sword mace axe bow crossbow sling halberd war_hammer battleaxe") >= 1);
    }
}

#[test]
fn cairn_scars() {
    // The dice after the damage, then the maximum HP, DEX and WIL once mended, from 3, 9 and 9.
    let rows = [
        ("1,5", "", [5, 9, 9]),
        ("2", "", [3, 9, 9]),
        ("", "4", [7, 9, 9]),
        ("1", "3,4", [7, 9, 9]),
        ("", "1,1", [3, 9, 9]),
        ("3,4,4,4", "", [3, 12, 9]),
        ("", "6,6,5", [3, 17, 9]),
        ("9,2", "", [3, 9, 11]),
        ("5,5,5", "", [3, 9, 15]),
        ("10", "", [3, 9, 9]),
        ("", "1,1", [2, 9, 9]),
        ("", "", [3, 9, 9]),
    ];
    for (damage, (dice, mending, expected)) in (1..).zip(rows) {
        let table = Table::with_hero("cairn --seed 1");
        table.play(&[
            "do 'max_DEX = 9'",
            "do 'DEX = 9'",
            "do 'max_WIL = 9'",
            "do 'WIL = 9'",
            "do 'max_hp = 3'",
            &format!("advance damage={damage} --dice '{dice}'"),
        ]);
        if !mending.is_empty() {
            table.play(&[&format!("do mend --dice {mending}")]);
        }
        assert_eq!(["max_hp", "max_DEX", "max_WIL"].map(|name| table.number(name)), expected, "scar {damage}");
        assert_eq!(held(&table.hero(), "doomed"), i64::from(damage == 12));
    }
}

#[test]
fn srd5_attack_lines_and_score_methods() {
    let table = Table::with_hero(
        "srd5 --seed 1 --set race=halfling --set class=wizard --set method=points --set points=8,15,14,15,8,8",
    );
    // DEX 17 and STR 8: finesse takes the better, a thrown melee weapon keeps STR, and a wizard knows few weapons.
    for (weapon, attack, damage) in [
        ("dagger", 5, "1d4+3"),
        ("quarterstaff", 1, "1d6-1"),
        ("javelin", -1, "1d6-1"),
        ("longbow", 3, "1d8+3"),
        ("blowgun", 3, "4"),
    ] {
        assert_eq!(table.json(&format!("roll {weapon}.attack --as hero.toml"))["total"], attack);
        assert!(
            table.ok(&format!("why hero.toml {weapon}.hit")).starts_with(&format!("{weapon}.hit {damage} ")),
            "{weapon}"
        );
    }
    let rolled = table.json("gen srd5 --set race=human --set class=rogue --set method=dice --set scores=CHA,WIS,INT,CON,DEX --dice 6,6,6,1,1,1,1,1,5,5,5,5,2,3,4,1,4,4,4,4,2,2,2,2");
    assert_eq!(SIX.map(|name| rolled["characters"][0]["values"][name].clone()), [4, 7, 10, 13, 16, 19]);
    table.fails("gen srd5 --set scores=15,15,13,12,10,8", "give 15, 14, 13, 12, 10 and 8");
    table.fails("gen srd5 --level 4 --set class=wizard --set race=elf --set feat=grappler", "needs STR >= 13");
}

#[test]
fn lifepath() {
    let sheets = batch("lifepath --seed 1", 10_000);
    for one in &sheets {
        let scores = ["MGT", "AGI", "GRT", "WIT", "LOR", "STA"].map(|name| one.number(name));
        assert_eq!(one.text("profile"), scores.map(|score| format!("{score:X}")).concat());
        assert!(scores.iter().all(|score| (1..=15).contains(score)));
        let (terms, story) = (one.number("terms"), one.0["story"].to_string());
        assert!((1..=7).contains(&terms) && one.number("age") == 18 + 4 * terms);
        let careers: Vec<(i64, i64)> = one
            .things("features")
            .iter()
            .filter_map(|feature| Some((feature["state"]["terms_served"].as_i64()?, feature["rank"].as_i64()?)))
            .collect();
        assert_eq!(
            careers.iter().map(|(terms, _)| terms).sum::<i64>() + story.matches("drifted").count() as i64,
            terms
        );
        assert!(careers.iter().all(|(terms, rank)| rank <= terms.min(&6)));
        assert_eq!(story.matches(": made ").count() as i64, careers.iter().map(|(_, rank)| rank).sum::<i64>());
        assert_eq!(story.matches("drafted").count(), usize::from(one.0["values"]["drafted"] == true));
        let benefits: i64 = careers.iter().map(|(terms, rank)| terms + (rank + 1) / 2).sum();
        assert!(
            one.number("cash_rolls") <= 3
                && one.number("cash_rolls") + one.pieces() <= benefits
                && !story.contains("died")
        );
        assert_eq!(one.number("money") > 0, one.number("cash_rolls") > 0);
    }
    assert!(
        ["fleet", "survey", "haulers", "wardens"].iter().all(|career| sheets
            .iter()
            .filter(|one| one.count(career) == 1)
            .count()
            > 1_000)
    );
}

#[test]
fn each_game_saves_advances_and_explains_itself() {
    let games = [
        ("knave", ["do award amount=1000", "advance"], "level", 2),
        ("srd5", ["do award amount=6500", "advance"], "proficiency", 3),
        ("cairn", ["advance damage=11", "do mend --dice 6,6"], "max_hp", 12),
        ("lifepath", ["do 'age = 22'", "advance study=law"], "age", 26),
    ];
    for (game, commands, value, expected) in games {
        let table = Table::with_hero(&format!("{game} --seed 1"));
        let before = table.party();
        table.play(&commands);
        assert_eq!(table.number(value), expected);
        for (name, _) in table.hero()["values"].as_object().unwrap().iter().filter(|(_, value)| !value.is_null()) {
            assert!(table.ok(&format!("why hero.toml {name}")).starts_with(name), "{game} {name}");
        }
        table.play(&["undo", "undo"]);
        assert_eq!(table.party(), before);
    }
}

#[test]
fn placed_scores_are_explained_down_to_their_dice() {
    let table = Table::new();
    table.ok("gen srd5 --set method=dice --dice 6,1,4,5 --save hero.toml");
    assert!(table.ok("why hero.toml STR").contains("15 = 4d6kh3 [6, (1), 4, 5]"));
}

#[test]
fn srd5_counts_what_is_in_each_hand() {
    let table = Table::new();
    table.ok("gen srd5 --seed 1 --set class=fighter --set style=dueling --set arms=shield --save hero.toml");
    table.play(&["give shield", "equip shield"]);
    assert_eq!(table.number("AC"), 16 + 2);
    table.play(&["unequip shield --count 2", "give dagger --count 2", "equip dagger"]);
    let extra = || table.json("roll dagger.one_hand_damage --as hero.toml")["total"].clone();
    assert_eq!(extra(), 2);
    table.play(&["equip dagger", "give Scrap --custom --tag heavy_armor"]);
    assert_eq!(extra(), 0);
    table.refuses("equip scrap", "has no `ac`");
}

#[test]
fn reliable_talent_lifts_a_low_roll() {
    let table = Table::new();
    table.ok("gen srd5 --seed 1 --set class=rogue --level 11 --save hero.toml");
    let check =
        |face| table.json(&format!("roll 'check(insight)' --as hero.toml --dice {face}"))["total"].as_i64().unwrap();
    assert_eq!((check(2), check(11)), (check(10), check(10) + 1));
}

#[test]
fn cairn_takes_a_hit_once_and_mends_each_scar() {
    let table = Table::new();
    table.ok("gen cairn --seed 2 --save hero.toml");
    table.play(&["do 'max_hp = 6'", "advance damage=3", "advance damage=3", "do mend --dice 2,3", "do rest"]);
    assert_eq!(table.number("max_hp"), 6 + 2 + 3);
    let (strength, hit) = (table.number("STR"), table.number("armor") + 1);
    table.play(&["give fatigue --count 10 --force", &format!("do damage amount={hit}"), "drop fatigue --count 10"]);
    assert_eq!((table.number("STR"), table.number("hp")), (strength - 1, 11));
}
