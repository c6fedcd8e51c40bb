//! A user's own templates.

use crate::support::Table;

const GAME: &str = r#"
    stats = { zeal = { start = 1 }, motto = { start = "'a*b, c'" }, looks = "Looks" }
    create.steps = ["looks = ['tall', 'grim']", { choose = "name", from = ["Zed", "Abe", "Moe"] }]"#;

fn filled(name: &str, template: &str, count: usize) -> String {
    let table = Table::new();
    table.write("game.toml", GAME).write(name, template).ok(&format!("gen game.toml -n {count} --template {name}"))
}

#[test]
fn characters_is_found_however_it_is_used() {
    for (template, text) in [
        ("{{ characters[:2] | length }}", "2"),
        (
            "{% set characters = characters | sort(attribute='name') %}{{ characters | map(attribute='name') | join }}",
            "AbeMoeZed",
        ),
        ("characters{# characters #}{{ 'characters' | length }}", &"characters10".repeat(3)),
    ] {
        assert_eq!(filled("all.txt", template, 3), text);
    }
}

#[test]
fn text_is_escaped_once_and_a_list_is_one_cell() {
    let in_macro = "{% macro cell(text) %}{{ text }}{% endmacro %}{{ cell(values.motto) }}";
    assert_eq!(filled("card.md", in_macro, 1), r"a\*b, c");
    assert_eq!(filled("card.csv", in_macro, 1), "\"a*b, c\"");
    assert_eq!(filled("card.csv", "{{ values.looks }},{{ values.zeal }}", 1), "\"tall, grim\",1");
}

#[test]
fn values_keep_the_order_of_the_sheet() {
    let table = Table::new();
    table.write("card.txt", "{% for name in values %}{{ name }} {% endfor %}");
    assert!(table.ok("gen hyrule --template card.txt").contains("STR DEX MIND "));
}

#[test]
fn a_template_too_deep_to_compile_is_refused() {
    let table = Table::new();
    let sum = |terms: usize| format!("{{{{ seed{} }}}}", " + 1".repeat(terms));
    assert_eq!(table.write("sum.txt", sum(990)).ok("gen hyrule --seed 10 --template sum.txt"), "1000");
    table.write("sum.txt", sum(50_000)).fails("gen hyrule --template sum.txt", "the limit is 2,000 parts");
    let branches = format!("{{% if false %}}{}{{% endif %}}", "{% elif false %}".repeat(50_000));
    table.write("if.txt", branches).fails("gen hyrule --template if.txt", "the limit is 1,000 tags");
}

#[test]
fn a_template_that_could_never_finish_is_refused() {
    let table = Table::new();
    for template in
        ["{% for c in characters %}{{ loop.cycle() }}{% endfor %}", "{% set n = namespace() %}{% set n.s = n %}{{ n }}"]
    {
        table.write("odd.txt", template).fails("gen hyrule --template odd.txt", "bad-template");
    }
}

#[test]
fn any_number_can_be_signed() {
    assert_eq!(filled("card.txt", "{{ 1.5 | signed }} {{ -2 | signed }} {{ 0 | signed }}", 1), "+1.5 -2 +0");
}

#[test]
fn an_empty_value_leaves_no_marks_in_markdown() {
    let table = Table::new();
    table.write("game.toml", "stats.motto = { start = \"''\" }\nstats.luck.start = 1");
    assert!(!table.ok("gen game.toml --format markdown").contains("****"));
}
