//! `extends`, and files as people save them.

use serde_json::{Value as Json, json};

use crate::support::{Table, held, project_text};

fn first(table: &Table, arguments: &str) -> Json {
    table.json(&format!("gen {arguments} --seed 1"))["characters"][0].take()
}

#[test]
fn another_hit_die_changes_hit_points_alone() {
    let table = Table::new();
    table.write("tough.toml", "extends = 'hyrule'\ncreate.replace = ['max_hp = STR + 2d6 + 8']");
    let [mut base, mut variant] = ["hyrule", "tough.toml"]
        .map(|ruleset| table.json(&format!("gen {ruleset} -n 200 --seed 3"))["characters"].take());
    for (old, new) in base.as_array_mut().unwrap().iter_mut().zip(variant.as_array_mut().unwrap()) {
        assert!(
            ["hp", "max_hp"]
                .into_iter()
                .all(|name| old["values"][name].take().as_i64() < new["values"][name].take().as_i64())
        );
        assert_eq!(old, new);
    }
}

#[test]
fn an_added_step_leaves_the_dice_of_the_others_alone() {
    let table = Table::new();
    table.write(
        "lucky.toml",
        "extends = 'adventure'\nstats.luck = 'Luck'\ncreate.add = [{ before = 'name', do = 'luck = 3d6' }]",
    );
    let mut lucky = first(&table, "lucky.toml --level 7");
    assert!(lucky["values"].as_object_mut().unwrap().remove("luck").is_some());
    assert_eq!(lucky, first(&table, "adventure --level 7"));
}

#[test]
fn anything_can_be_replaced_added_or_removed() {
    let table = Table::new();
    let variant = r#"
        extends = "adventure"
        remove = ["items.spear", "tables.bonus.16 or more", "limits.bedroll", "actions.heroic", "tests.youth caps strength"]
        tables.bonus = { "16-17" = 4, "18+" = 5, "9 to 11" = "-1" }
        tables.names.add = ["Zed"]
        stats.lp.label = "Vigour"
        items.clothes.name = "Rags"
        create.remove = ["age_bounds"]
        create.replace = [{ id = "kit", give = ["clothes", "2 bedrolls"] }]
        create.add = [{ after = "max_lp", do = "max_lp += 100" }, "max_lp += 1000"]
        sheet.remove = ["Features"]
        sheet.replace = [{ title = "Progress", values = ["xp"] }]
        sheet.add = [{ title = "Motto", before = "Attributes", text = "Onward, {name}!" }]
    "#;
    table.write("house.toml", variant);
    let arguments = "house.toml --set name=Zed --set age=15 --dice 5,6,3,4,3,1,4";
    let hero = first(&table, arguments);
    assert_eq!(
        ["STR", "str_bonus", "knw_bonus", "max_lp", "lp"].map(|name| hero["values"][name].clone()),
        [17, 4, -1, 1122, 1122]
    );
    assert_eq!((held(&hero, "bedroll"), held(&hero, "ration"), &hero["warnings"]), (2, 0, &json!(null)));
    let sheet = table.ok(&format!("gen {arguments}"));
    assert!(
        sheet.contains("Vigour")
            && sheet.contains("Rags")
            && !sheet.contains("Next level")
            && sheet.find("Onward, Zed!") < sheet.find("Attributes"),
        "{sheet}"
    );
    table.fails("odds 'has(spear)' --in house.toml", "spear");
    assert!(!table.run("test house.toml").err.contains("youth caps"));
}

#[test]
fn chains_and_siblings_combine_and_a_clash_can_be_settled() {
    let table = Table::new();
    table.write("my rules/a.toml", "extends = 'hyrule'\nrolls.ability = 18\ncreate.add = [{ give = 'rope' }]");
    table.write("my rules/b.toml", "extends = 'hyrule'\nitems.rope.name = 'Cord'\ncreate.add = [{ give = 'tent' }]");
    table.write("my rules/c.toml", "extends = 'b.toml'\nrolls.ability = 4");
    table.write("both.toml", "extends = ['my rules/a.toml', 'my rules\\b.toml']");
    let hero = first(&table, "both.toml");
    assert_eq!(
        (&hero["values"]["STR"], &hero["items"][2]["name"], held(&hero, "tent")),
        (&json!(18), &json!("Cord"), 1)
    );
    table.write("clash.toml", "extends = ['my rules/a.toml', 'my rules/c.toml']");
    table.fails("gen clash.toml", "both change `rolls.ability`");
    table.write("settled.toml", table.read("clash.toml") + "\nrolls.ability = 11");
    assert_eq!(first(&table, "settled.toml")["values"]["STR"], 11);
}

#[test]
fn two_siblings_cannot_both_change_one_step_or_one_remove_what_the_other_changes() {
    let table = Table::new();
    table.write("both.toml", "extends = ['a.toml', 'b.toml']");
    let pairs = [
        ("create.replace = ['max_hp = 1']", "create.replace = ['max_hp = 2']"),
        ("items.tent.price = 1", "remove = ['items.tent']"),
        ("remove = ['items.tent']", "items.tent.price = 1"),
        ("create.add = [{ give = 'rope' }]", "create.steps = []"),
    ];
    for (a, b) in pairs {
        table.write("a.toml", format!("extends = 'hyrule'\n{a}")).write("b.toml", format!("extends = 'hyrule'\n{b}"));
        table.fails("check both.toml", "both change");
    }
}

#[test]
fn a_switch_is_off_until_it_is_set_and_is_kept_in_the_save() {
    let table = Table::with_hero("srd5 --seed 1 --set class=fighter --set race=human --set roll_hp=yes");
    table.play(&["do award amount=300", "advance --dice 1"]);
    assert_eq!(table.number("max_hp"), 10 + 1 + 2 * 2);
    assert_eq!(
        first(&table, "srd5 --level 2 --set class=fighter --set race=human")["values"]["max_hp"],
        10 + 6 + 2 * 2
    );
}

/// The same TOML with the keys of every table in reverse order.
fn reversed(text: &str) -> String {
    fn write(value: &toml::Value) -> String {
        match value {
            toml::Value::Table(table) => format!("{{ {} }}", lines(table).join(", ")),
            toml::Value::Array(values) => format!("[{}]", values.iter().map(write).collect::<Vec<_>>().join(", ")),
            other => other.to_string(),
        }
    }
    fn lines(table: &toml::Table) -> Vec<String> {
        table.iter().rev().map(|(key, value)| format!("{} = {}", json!(key), write(value))).collect()
    }
    lines(&text.parse().unwrap()).join("\n")
}

fn as_people_save_it(text: &str) -> [String; 5] {
    [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        reversed(text),
        text.trim_end().replace("\n  ", "\n\t"),
        text.replace(" = [\n", " = [  \n\n"),
    ]
}

#[test]
fn a_ruleset_means_the_same_however_it_is_saved() {
    let table = Table::new();
    for game in ["hyrule", "adventure", "knave", "cairn", "lifepath"] {
        let outputs = |ruleset: &str| {
            ["text", "json", "csv"].map(|format| table.ok(&format!("gen '{ruleset}' -n 4 --seed 2 --format {format}")))
        };
        for text in as_people_save_it(&project_text(&format!("rulesets/{game}.toml"))) {
            table.write("Mes règles/jeu été.toml", text);
            assert_eq!(outputs("Mes règles/jeu été.toml"), outputs(game));
        }
    }
}

#[test]
fn a_save_means_the_same_however_it_is_saved() {
    let table = Table::with_hero("adventure --seed 2 --level 3 --set name=Éowyn --set porter=mule");
    table.play(&["do recruit", "give Épée --custom --tag weapon --bonus STR=1"]);
    let (original, before) = (table.read("hero.toml"), table.party());
    for text in as_people_save_it(&original) {
        table.write("hero.toml", text);
        let shown = table.run("show hero.toml --format json");
        assert_eq!((serde_json::from_str::<Json>(&shown.out).unwrap(), &*shown.err), (before.clone(), ""));
        // The accent is typed as a separate mark here, as macOS does.
        table.play(&["do damage amount=1 --who 'e\u{301}owyn'", "drop épée", "undo", "undo"]);
        assert_eq!(table.party(), before);
    }
}

#[test]
fn other_encodings_are_refused_with_their_cause() {
    let table = Table::new();
    let text = "extends = 'hyrule'\ngame.name = 'Épée'";
    table.write(
        "wide.toml",
        [0xff, 0xfe].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect::<Vec<u8>>(),
    );
    table.write("rich.toml", "{\\rtf1\\ansi extends}").write("mac.toml", text.replace('\n', "\r"));
    table.fails("gen wide.toml", "not saved as UTF-8");
    table.fails("gen rich.toml", "plain text");
    table.fails("gen mac.toml", "line endings");
}

#[test]
fn numbers_in_quotes_and_accents_in_names_just_work() {
    let table = Table::new();
    let variant = "extends = 'hyrule'\nstats.'Agilité' = { start = '3', max = '1,000' }\nitems.rope.price = '7'\nformulas.AC = { formula = 'AGILITÉ + rope.price', signed = 'false' }";
    assert_eq!(first(table.write("quoted.toml", variant), "quoted.toml")["values"]["AC"], 10);
}

#[test]
fn siblings_that_make_the_same_change_agree() {
    let (table, change) = (Table::new(), "extends = 'hyrule'\nactions.heal.steps = ['hp += amount + 1']");
    table.write("a.toml", change).write("b.toml", change).write("both.toml", "extends = ['a.toml', 'b.toml']");
    table.ok("check both.toml");
}
