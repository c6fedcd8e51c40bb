//! Sheets, charts and handouts in each format, and users' text staying text.

use serde_json::json;

use crate::support::{GAMES, Table};

#[test]
fn text_sheets_fit_80_columns() {
    let table = Table::new();
    let long = format!("hyrule --set 'name={}' --set outfit=yes", "長い名前 Longname".repeat(12));
    for arguments in GAMES.into_iter().chain(["srd5 --level 20", "adventure --level 7 --set porter=mule", &long]) {
        for line in table.ok(&format!("gen {arguments} -n 30 --seed 1")).lines() {
            assert!(unicode_width::UnicodeWidthStr::width(line) <= 80, "{line}");
        }
    }
}

#[test]
fn json_and_csv_hold_every_value() {
    let table = Table::new();
    let document = table.json("gen hyrule -n 2 --seed 7");
    assert_eq!(
        (&document["ruleset"], &document["seed"], &document["party"]["items"]),
        (&json!("Hyrulian Adventures"), &json!(7), &json!([]))
    );
    assert_eq!(
        document["characters"][0]["items"][0],
        json!({ "id": "backpack", "name": "Backpack", "count": 1, "equipped": false })
    );
    table.ok("gen hyrule -n 2 --seed 7 -o party.csv");
    let mut reader = csv::Reader::from_path(table.path("party.csv")).unwrap();
    let names = reader.headers().unwrap().clone();
    for (row, one) in reader.records().map(Result::unwrap).zip(document["characters"].as_array().unwrap()) {
        assert_eq!((&row[0], row.len()), (one["name"].as_str().unwrap(), 1 + one["values"].as_object().unwrap().len()));
        assert!(
            names
                .iter()
                .zip(&row)
                .skip(1)
                .all(|(name, cell)| one["values"][name].to_string().trim_matches('"') == cell)
        );
    }
    assert_eq!(table.json("gen hyrule -n 0")["characters"], json!([]));
}

#[test]
fn users_text_stays_text_everywhere() {
    let table = Table::new();
    let nasty = "=SUM(A1) <script>x</script> a|b *c* [d](e) \\u001b[2J\\u009b";
    let ruleset = format!(
        "extends = 'hyrule'\ngame = {{ name = \"{nasty}\", credit = \"{nasty}\" }}\ntables.names = [\"{nasty}\"]\nitems.backpack = {{ name = \"{nasty}\", note = \"{nasty}\" }}\nstats.STR.label = \"{nasty}\""
    );
    table
        .write("nasty.toml", ruleset)
        .write("card.html", "{{ name }}")
        .write("card.md", "{{ name }}")
        .write("card.csv", "{{ name }}");
    table.ok("gen nasty.toml --dice 1,1,1 --seed 1 --save hero.toml");
    table.play(&["do damage amount=1 --note '<script>\u{1b}[2J'"]);
    let html = [
        "show hero.toml --format html",
        "rules nasty.toml --format html",
        "odds name --in nasty.toml --format html",
        "compare hyrule nasty.toml --format html",
        "show hero.toml --template card.html",
    ];
    let markdown = ["show hero.toml --format md", "rules nasty.toml", "show hero.toml --template card.md"];
    let csv = [
        "show hero.toml --format csv",
        "roll name --as hero.toml --format csv",
        "odds name --as hero.toml --format csv",
        "show hero.toml --template card.csv",
    ];
    let others = [
        "show hero.toml",
        "show hero.toml --format line",
        "show hero.toml --format json",
        "log hero.toml",
        "why hero.toml name",
        "shop hero.toml",
        "list nasty.toml",
        "equip hero.toml backpack",
        "drop hero.toml tent",
    ];
    for line in html.iter().chain(&markdown).chain(&csv).chain(&others) {
        let ran = table.run(line);
        assert!(ran.code <= Some(1) && !(ran.out + &ran.err).contains(['\u{1b}', '\u{9b}']), "{line}");
    }
    html.into_iter().for_each(|line| {
        assert!(table.ok(line).contains("&lt;script&gt;") && !table.ok(line).contains("<script"), "{line}")
    });
    markdown.into_iter().for_each(|line| {
        assert!(
            table.ok(line).contains(r"\<script\>x\</script\> a\|b \*c\* \[d\](e)")
                && !table.ok(line).contains("<script>"),
            "{line}"
        )
    });
    csv.into_iter().for_each(|line| assert!(table.ok(line).lines().last().unwrap().starts_with("'=SUM(A1)"), "{line}"));
    assert!(table.ok(csv[0]).contains(",-4,"));
    assert!(table.hero()["name"].as_str().unwrap().ends_with("\u{1b}[2J\u{9b}"));
}

#[test]
fn a_page_needs_no_network_and_no_script_and_explains_its_values() {
    let table = Table::new();
    for game in GAMES {
        table.ok(&format!("gen {game} -n 3 --seed 8 -o party.html"));
        let page = table.read("party.html");
        assert!(
            ["<script", "src=", "href=", "url(", "@import"].iter().all(|outside| !page.contains(outside)),
            "{game}"
        );
        assert!(
            page.matches("<article").count() == 3
                && page.matches("Seed 8.").count() == 3
                && page.contains("class=\"why\""),
            "{game}"
        );
    }
    let page = table.ok("gen hyrule --dice 3,3,3,6,6,5,1,1,1,8,6,6,6 --format html");
    assert!(
        page.contains("AC 13 = 10 + mod(DEX) 3") && page.contains("3d6 [6, 6, 5]") && page.contains("Pack of Gnolls")
    );
    assert_eq!(table.ok("odds 3d6 --format html").matches("<rect").count(), 16);
}

#[test]
fn a_template_is_filled_in_for_each_character_or_once_for_all() {
    let table = Table::with_hero("hyrule --set name=Tarin --seed 4 --dice 3,3,3,6,6,5,1,1,1,8,6,6,6");
    table.write(
        "each.txt",
        "{{ name }} {{ values.ranged | signed }} {{ items | map(attribute='id') | join('+') }} {{ seed }}\n",
    );
    assert_eq!(table.ok("show hero.toml --template each.txt"), "Tarin +3 backpack+money_bag 4\n");
    table.write("all.txt", "{{ ruleset }}: {{ characters | length }}");
    assert_eq!(table.ok("gen hyrule -n 40 --template all.txt"), "Hyrulian Adventures: 40");
    table.write("endless.txt", "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}");
    table.fails("gen hyrule --template endless.txt", "too much work");
    assert_eq!(table.ok("gen knave -n 7 --format line").lines().count(), 7);
}

#[test]
fn a_handout_has_the_rules_and_marks_a_variants_changes() {
    let table = Table::new();
    let (base, variant) = (table.ok("rules hyrule"), table.ok("rules heroic-hyrule"));
    for words in [
        "Roll for Strength: 3d6.",
        "| 10 + Dexterity modifier |",
        "| Hand axe | 10 rupees |",
        "Kakariko Village or Hyrule Castle Town",
    ] {
        assert!(base.contains(words), "{words}");
    }
    assert!(
        variant.contains("**Roll for Strength: 4d6 (keep the highest 3).** *(house rule)*")
            && variant.contains(" | 3d6 | 4d6 (keep the highest 3) |")
            && variant.contains("| Hand axe |")
    );
    GAMES.into_iter().for_each(|game| assert!(!table.ok(&format!("rules {game}")).contains("house rule"), "{game}"));
    assert!(table.ok("rules adventure").contains("| 16+ | +3 |"));
}
