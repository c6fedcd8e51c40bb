//! One spelling has one meaning, and whatever is accepted has an effect.

use serde_json::json;

use crate::support::{Table, values};

fn refused(ruleset: &str, words: &str) {
    let table = Table::new();
    table.write("game.toml", ruleset);
    table.fails("gen game.toml --seed 1", words);
    table.fails("check game.toml", words);
}

#[test]
fn a_choice_or_each_sets_a_stat_of_any_type() {
    let types = [
        ("'empty'", "'torch'", json!("empty"), json!("torch")),
        ("true", "false", json!(true), json!(false)),
        ("0.5", "hand * 3", json!(0.5), json!(1.5)),
        ("2 gold", "hand + 5 silver", json!(20), json!(25)),
        ("axe", "bow", json!("axe"), json!("bow")),
        ("dice(1d4)", "dice(2d6)", json!("1d4"), json!("2d6")),
    ];
    for (start, value, old, new) in types {
        for list in ["['left', 'right']", "'[left, right]'", "'hands'", "'axe.grips'"] {
            let game = |step: &str| {
                format!(
                    "money.coins = {{ gold = 10, silver = 1 }}\nitems = {{ axe.grips = ['left', 'right'], bow = {{}} }}\ntables.hands = ['left', 'right']
                    stats = {{ left.start = {start:?}, right.start = {start:?} }}\ncreate.steps = [{step}]"
                )
            };
            let chosen =
                values(&game(&format!("{{ choose = 'hand', from = {list} }}, \"hand = {value}\"")), "--set hand=right");
            assert_eq!([&chosen["left"], &chosen["right"]], [&old, &new], "{start} from {list}");
            let each = values(&game(&format!("{{ each = 'hand', in = {list}, do = [\"hand = {value}\"] }}")), "");
            assert_eq!([&each["left"], &each["right"]], [&new, &new], "{start} in {list}");
        }
    }
}

#[test]
fn stats_without_a_start_take_their_type_through_a_choice() {
    let game = r#"
        stats = { left = "Left", right = "Right", told = "Told" }
        create.steps = [
          { choose = "hand", from = ["left", "right"] }, "hand = 'torch'",
          { choose = "other", from = ["left", "right"], where = "it != hand" }, "other = 'rope'", "told = '{other.label}: {other}'",
        ]"#;
    assert_eq!(values(game, "--set hand=right"), json!({ "left": "rope", "right": "torch", "told": "Left: rope" }));
    refused(
        "formulas = { a = 1, b = 2 }\ncreate.steps = [{ each = 'x', in = ['a', 'b'], do = ['x += 1'] }]",
        "would not change `a`",
    );
}

#[test]
fn keys_that_could_do_nothing_are_errors() {
    let rows = [
        ("slots = { paw = 1, body = 1 }\nitems.lamp.slot = 'pack'", "no slot called `pack`"),
        ("items.lamp.slot = 'paw/body'", "write a choice as one text"),
        ("slots.paw = 2\nitems.lamp.slot = 'paws'", "did you mean `paw`"),
        ("slots.paw = 2\nitems.lamp.slot = 'both paws'", "names it twice"),
        ("features.tall.slot = 'body'", "never equipped"),
        ("features.tall = { when = 'true', on_gain = [{ say = 'Hello' }] }", "never given"),
        ("formulas.a = 1\nitems = { b = {}, kit = { contains = 'b', bonus.a = 1 } }", "a bundle is never held"),
        ("formulas.a = 1\nitems.b.bonus.a = { set = 2, group = 'x' }", "only what a bonus adds"),
        ("stats.a = { start = 0, min = 1 }", "`min` is above its `start`"),
        ("money.coins.gp = 1\nitems.arrow.price = '5 gp/20'", "not a whole number of the smallest coin"),
        ("tables.t = ['1-5 Alpha', '6 Beta']", "its numbers and columns"),
        ("stats.a = '3d6'", "would only be the label"),
        ("items.arrow = {}\nformulas.ready = 'has(20 arrow)'", "arrow.count >= 20"),
        ("rolls.hits = 'count(6d10 >= 7)'", "count(6d10, >= 7)"),
        ("rolls.hits = 'count(6d10>=7)'", "write `count(6d10, >= 7)`"),
        ("rolls.hits = 'count(6d10, 7)'", "count(6d10, >= 7)"),
        ("rolls.blow = '1d6/1d8'", "(1d6/1d8)"),
        ("items.axe.damage = 'd4-d8'", "a range of dice"),
        ("stats.a = 'A'\ncreate.steps = ['a = 1-6 x 10']", "could be a range"),
        ("items.a.slot = 'none'", "leave out `slot`"),
        ("tables.t = { from = 'loot.csv' }", "looks like a file"),
        ("rolls.half = '1/2 d6'", "1d6 / 2"),
        ("rolls.best = '(1d6+1d8)kh1'", "max(1d6, 1d8)"),
        (
            "stats.class = 'Class'\nformulas.AC = 1\nfeatures.knight.bonus.AC = 4\ncreate.steps = ['class = knight']",
            "nothing gives them",
        ),
        ("items = { a.slot = 'hand', b.slot = 'two hands' }", r#"["hand", "hand"]"#),
        ("tables.t = '''\nBaker, Cooper,\nGroom, Hunter'''", "one entry or several"),
        ("stats.a.start = 5\ntables.t = { '1+' = 'a / 2' }\nformulas.up = 'ceil(t(a))'", "rounded down already"),
        (
            "items.wand.state.uses = 1\ncreate.steps = [{ each = 'u', in = 'items.uses', do = ['u = 9'] }]",
            "would not change",
        ),
        (
            "stats.class = 'Class'\nformulas.AC = 1\nfeatures.knight = { tags = 'class', bonus.AC = 4 }\ncreate.steps = [{ choose = 'class', from = '#class' }]\nactions.retrain = [{ choose = 'new', from = '#class', then = 'give' }]",
            "nothing gives them",
        ),
        ("switches.gritty = true", "which starts off"),
        ("money = { coins.gold = 1, sell_rate = 50 }", "a part of the price"),
        ("create.steps = [{ choose = 'a', from = ['Red', 'Blue'], prefer = ['Green'] }]", "not one of the options"),
        ("stats.a.start = 5\nformulas = { half = 'a / 2', up = 'ceil(half)' }", "rounded down already"),
        ("extends = 'srd5'\nitems.charm = { name = 'Charm', AC = 1 }", "bonus.AC"),
        ("extends = 'srd5'\nfeatures.swift = { name = 'Swift', tags = 'feat', speed = 10 }", "bonus.speed"),
        ("extends = 'hyrule'\nitems.belt = { name = 'Belt', Strength = 2 }", "bonus.STR"),
        ("extends = 'knave'\ncreate.steps = [{ give = 'rope' }]", "create.add"),
        (
            "stats.class = 'Class'\nformulas.AC = 1\nfeatures.knight = { tags = 'class', bonus.AC = 4 }\ncreate.steps = ['class = pick(#class)']",
            "give = \"class\"",
        ),
        ("stats.level = { start = 1, set_by = 'rest' }\nactions.rest = [{ say = 'Zzz' }]", "never changes `level`"),
    ];
    for (ruleset, words) in rows {
        refused(ruleset, words);
    }
    let idle = "features.admin = {}\ncreate.steps = [{ give = 'admin', count = 0 }]";
    assert!(Table::new().write("game.toml", idle).run("check game.toml").err.contains("has no ranks"));
}

#[test]
fn a_list_where_one_entry_may_be_meant_is_refused() {
    let world = "stats.look = 'Look'\nfeatures.elf.looks = ['fair', 'grim']\n[tables]\nbig = ['gaunt', 'tall']\nby = { elf = 'big' }\n[create]\nsteps = ";
    for step in
        ["\"look = if(true, big, big)\"", "\"look = by('elf')\"", "'look = elf.looks'", "{ story = 'Very {big}' }"]
    {
        refused(&format!("{world}[{step}]"), "pick(");
    }
    assert_eq!(values(&format!("{world}['look = [big]']"), "")["look"], json!(["gaunt", "tall"]));
}

#[test]
fn no_spelling_of_a_sum_counts_a_stack_once_unasked() {
    for sum in [
        "sum([t.weight for t in items])",
        "sum([items.weight])",
        "sum(p.items.weight for p in players)",
        "sum(t.weight for t in items where t.count > 0)",
        "sum(t.weight for t in #food where has(t))",
    ] {
        refused(&format!("items.ration = {{ tags = 'food', weight = 2 }}\nformulas.load = '{sum}'"), "whether a stack");
    }
}

#[test]
fn a_count_a_list_and_a_row_mean_what_they_say() {
    let rings = "items.ring = { slot = 'finger', bonus.AC = 1 }\nslots.finger = 2\nformulas.AC = 10\ncreate.steps = ";
    assert_eq!(values(&format!("{rings}[{{ give = 'ring', count = 2, then = 'equip' }}]"), "")["AC"], 12);
    assert_eq!(values(&format!("{rings}[{{ give = 'ring', count = '1d2', then = 'equip' }}]"), "--dice 2")["AC"], 12);
    assert_eq!(values("tables.t = '''\nBaker,\nCooper'''\nformulas.all = 't'", "")["all"], json!(["Baker", "Cooper"]));
    assert_eq!(
        values(
            "stats.a = 'A'\ntables.t = { roll = '1d2', 1 = '1d3', 2 = '1d6/2' }\ncreate.steps = ['a = t']",
            "--dice 2,5"
        )["a"],
        2
    );
    let table = Table::with_hero("hyrule");
    table.refuses("do 'hp -= 1/2'", "rounds down to 0");
    table.refuses("do heal amount=1d6/1d8", "could be a division");
}

#[test]
fn stacks_are_summed_and_taken_whole() {
    let game = |step: &str| {
        format!(
            r##"
            items = {{ torch = {{ tags = "gear", weight = 2 }}, rope = {{ tags = "gear", weight = 5 }}, coin.weight = 0 }}
            features.lore = {{ ranked = true, tags = "skill" }}
            formulas = {{ load = "sum(it.weight * it.count for it in items)", kinds = "count(different(items))", has_any = "count(items) > 0", learned = "has(lore)" }}
            create.steps = [{{ give = ["3 torch", "2 rope", "4 coin", "3 lore"] }}, {{ give = "torch", count = 20000 }}, {step}]"##
        )
    };
    let rows = [
        ("{ take = 'torch' }", 40_014, 3),
        ("{ take = 'held(#gear)' }", 0, 1),
        ("{ take = 'items - [rope]' }", 10, 1),
        ("{ take = ['held(torch)', 'rope'] }", 5, 2),
        ("{ take = 'it for it in items where it.weight < 5' }", 10, 1),
        ("'let all = items', { take = 'all' }", 0, 0),
        ("{ take = 'held(#gear)', count = 2 }", 40_002, 2),
    ];
    for (step, load, kinds) in rows {
        assert_eq!(
            values(&game(step), ""),
            json!({ "load": load, "kinds": kinds, "has_any": kinds > 0, "learned": true }),
            "{step}"
        );
    }
    assert_eq!(values(&game("{ take = 'held(#skill)' }"), "")["learned"], false);
}

#[test]
fn a_let_keeps_the_value_that_a_stat_had() {
    let game = "stats = { STR.start = 5, gain = 'Gain' }\nitems.axe.uses = 'STR'\ncreate.steps = ['let old = axe.uses', 'STR += 3', 'gain = STR - old']";
    assert_eq!(values(game, "")["gain"], 3);
}

#[test]
fn a_copy_stays_itself_while_others_are_taken() {
    let game = r#"
        items.wand.state.charges = "1d6"
        formulas.left = "held(wand).charges"
        create.steps = [{ give = "4 wand" }, { each = "one", in = "held(wand)", do = [{ if = "one.charges < 3", take = "one" }] }]"#;
    assert_eq!(values(game, "--dice 1,5,2,6")["left"], json!([5, 6]));
}

#[test]
fn minus_takes_one_twin_from_a_list_and_every_copy_from_a_tag() {
    let game = r##"
        items = { axe.tags = ["tool", "weapon"], saw.tags = "tool" }
        [formulas]
        numbers = "[3, 2, 2, 1, 1] - [2, 1, 1]"
        words = "['a', 'a', 'b'] - 'a'"
        things = "3 saw - saw"
        tagged = "#tool + #weapon - axe""##;
    assert_eq!(
        values(game, ""),
        json!({ "numbers": [3, 2], "words": ["a", "b"], "things": ["saw", "saw"], "tagged": ["saw"] })
    );
}

#[test]
fn a_rounding_reaches_through_min_max_clamp_and_if() {
    let rows = [
        ("ceil(max(5/2, 1))", 3),
        ("round(min(9, 7/2, [4, 5]))", 4),
        ("ceil(if(2 > 1, 5/2, 0) + 1/4)", 3),
        ("floor(max(5/2, 1) * 2)", 5),
        ("ceil(clamp(7/3, 1, 10))", 3),
        ("trunc(min(-7/2, 0))", -3),
    ];
    for (formula, total) in rows {
        assert_eq!(Table::new().json(&format!("roll '{formula}'"))["total"], total, "{formula}");
    }
    // Halves of 1 to 6, rounded up, are 1, 1, 2, 2, 3 and 3.
    assert_eq!(Table::new().json("odds 'ceil(max(1d6/2, 1))'")["mean"], 2.0);
}

#[test]
fn a_group_counts_its_best_bonus_and_its_worst_penalty() {
    let game = r#"
        formulas.attack = 5
        create.steps = [{ give = ["a", "b", "c", "d", "e"] }]
        [features]
        a.bonus.attack = { add = -1, group = "mood" }
        b.bonus.attack = { add = -3, group = "mood" }
        c.bonus.attack = { add = 0, group = "mood" }
        d.bonus.attack = { add = 2, group = "mood" }
        e.bonus.attack = { add = 1, group = "mood" }"#;
    assert_eq!(values(game, "")["attack"], 5 - 3 + 2);
}
