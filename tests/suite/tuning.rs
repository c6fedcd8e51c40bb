//! Tuned rules make the same characters as the rules as they are written.

use proptest::prelude::*;
use rulekit::{Generator, Options, Rules, bundled_names};
use serde_json::{Value as Json, json};

use crate::support::{cases, options};

const WORLD: &str = r##"
    switches.hard = "Hard"
    party.stats.day = { start = 2 }
    money.coins.gp = 1
    tables.step = { "..1" = 5, "2-3" = "c + 1", "5+" = -2 }
    tables.band = { columns = ["low", "high"], "..2" = [1, 4], "3+" = [2, "a"] }
    tables.find = { roll = "1d4", 1 = "helm", 2 = "hat", "3-4" = "wand" }
    tables.luck = { roll = "2d2", 2 = 7, 3 = "1d6", 4 = -1 }
    tables.mood = { weights = { Calm = 3, Wild = 1 } }
    items.helm = { slot = "head", bonus.guard = 2, weight = 3, tags = "gear", price = 1 }
    items.hat = { slot = "head", bonus.a = 1, weight = "b / 2", tags = "gear", price = 2 }
    items.wand = { state.charges = "1d3", weight = 1, on_gain = ["c += 1d2"] }
    items.kit = { contains = ["helm", "2 rope"] }
    items.rope = { weight = 2, bonus."#gear.weight" = 1 }
    features.lore = { ranked = true, requires = "a >= 2" }
    features.bold = { when = "c >= 2", bonus.b = 1 }
    kinds.mule = { stats = ["c"], steps = ["c = 1d4"] }
    actions.train = { inputs.by = { default = 1 }, steps = ["b += by + 1d2"] }
    rolls = { "twice(n)" = "n + 1d4 + n", "once(n)" = "1d4 * 10 - n" }

    [stats]
    a = { start = 1 }
    b = { start = 2, max = "a + 9" }
    c = { start = 0, min = 0 }
    late = "Late"
    tool = { start = "none", type = "thing" }
    word = { start = "plain" }

    [formulas]
    guard = "(b - 10) / 2 + 4"
    load = "sum(thing.weight * thing.count for thing in items)"
    "half(n)" = "(n - 1) / 2"
    "either(n, other)" = "if(n > 2, n, other)"
    "unused(n)" = "3"
"##;

/// `@` stands for a formula, and `~` for one that may roll.
const STEPS: &[&str] = &[
    r#""a = @""#,
    r#""b += @""#,
    r#""c = ~""#,
    r#""late = ~""#,
    r#""money = @ + 1d6""#,
    r#"{ do = ["let kept = @", "a = 0", "c += kept"] }"#,
    r#"{ do = ["let n = 3", { if = "@ > 1", do = ["n = 4"] }, "c += n"] }"#,
    r#"{ if = "@ > ~", do = ["b += 1d3"], else = ["b += 1"] }"#,
    r#"{ if = "hard", give = "rope", else = ["a += 1"] }"#,
    r#"{ repeat = "1d3", do = ["c += ~"] }"#,
    r#"{ until = "1d3 == 1", do = ["c += 1"] }"#,
    r#"{ each = "stat", in = ["a", "c"], do = ["stat += 1d2"] }"#,
    r#"{ do = [{ choose = "side", from = ["a", "b"] }, "side += ~"] }"#,
    r#"{ do = [{ choose = "keen", default = true }, { if = "keen", give = "kit" }] }"#,
    r#"{ do = [{ choose = "a", from = "1 to 4", default = 2 }, "a += 1d2"] }"#,
    r#"{ choose = "word", from = "mood" }"#,
    r#"{ choose = "tool", from = ["helm", "hat", "wand"], then = "give" }"#,
    r#"{ choose = "tool", from = ["helm", "hat"], where = "it.price <= @", optional = true, then = ["give", "equip"] }"#,
    r#"{ choose = "tool", from = ["helm", "hat"], prefer = "it.weight + 1d2", then = "give" }"#,
    r#"{ swap = ["a", "b"] }"#,
    r#"{ place = "[@, 1d6]", in = ["a", "b"] }"#,
    r#"{ give = "find", then = "equip" }"#,
    r#"{ give = "wand" }"#,
    r#"{ give = "lore", count = "1d2" }"#,
    r#""word = '{mood} {@}'""#,
    r#""day += 1""#,
    r#"{ run = "train", with.by = "@" }"#,
    r#"{ recruit = "mule" }"#,
    r#"{ if = "1d4 == 1", restart = "lost" }"#,
    r#"{ if = "@ > 5", refuse = "too strong" }"#,
];

const STEADY: &[&str] = &[
    "a",
    "b",
    "c",
    "base(a)",
    "guard",
    "load",
    "day",
    "2",
    "7",
    "(0 - 3)",
    "step(a)",
    "step(2)",
    "band(c).high",
    "band(4).low",
    "hat.weight",
    "if(has(helm), 1, 0)",
    "if(tool in #gear, 3, 1)",
    "if(hard, 2, c)",
    "count(different(items))",
];
/// These can fail.
const RISKY: &[&str] = &["late", "tool.weight", "(a * 3000000000000000000)"];
const DICE: &[&str] =
    &["1d6", "2d4kh1", "luck", "step(1d3)", "twice(a)", "once(1d2)", "either(1d4, 1d6)", "pick([1, 2, b])"];
const JOINS: &[&str] = &[
    "(L + R)",
    "(L - R)",
    "(L * R)",
    "(L / (abs(R) + 1))",
    "(L / 3)",
    "(5 - L)",
    "(L % 4)",
    "half(L)",
    "either(L, R)",
    "unused(L)",
    "max(L, R)",
    "if(L > R, 1, R)",
    "ceil(L / 2 + R)",
];

fn formula(leaves: Vec<&'static str>) -> impl Strategy<Value = String> {
    let leaf = prop_oneof![30 => prop::sample::select(leaves), 1 => prop::sample::select(RISKY)];
    leaf.prop_map(str::to_owned).prop_recursive(3, 8, 2, |part| {
        (prop::sample::select(JOINS), part.clone(), part)
            .prop_map(|(join, left, right)| join.replace('L', &left).replace('R', &right))
    })
}

fn step() -> impl Strategy<Value = String> {
    (prop::sample::select(STEPS), formula(STEADY.to_vec()), formula([STEADY, DICE, DICE].concat()))
        .prop_map(|(step, steady, rolled)| step.replace('@', &steady).replace('~', &rolled))
}

/// All that each of some characters is, or why it cannot be made.
fn characters(generator: &Generator, names: &[String], count: u64) -> Vec<Json> {
    let mut maker = generator.maker().unwrap();
    let made = |index| {
        let mut character = maker.character(index)?;
        let values: Vec<_> = names.iter().map(|name| character.value(name).ok()).collect();
        Ok(json!([values, character.view()?]))
    };
    let said = |report: rulekit::Report| report.json()[0]["code"].clone();
    (0..count).map(made).map(|character| character.unwrap_or_else(said)).collect()
}

fn assert_same(rules: Rules, options: &Options, count: u64) {
    let names: Vec<String> = rules.contents().values.into_iter().map(|value| value.name).collect();
    let generator = Generator::new(rules, options).unwrap();
    let (tuned, plain) = (characters(&generator, &names, count), characters(&generator.untuned(), &names, count));
    tuned.into_iter().zip(plain).for_each(|(tuned, plain)| assert_eq!(tuned, plain));
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn random_rulesets_make_the_same_characters(
        steps in prop::collection::vec(step(), 1..10),
        extra in formula(STEADY.to_vec()),
        is_hard: bool,
        seed: u64,
    ) {
        let text = format!("{WORLD}extra = \"{extra}\"\n[create]\nsteps = [{}]", steps.join(", "));
        let rules = Rules::parse("game.toml", &text);
        // Arithmetic on bare numbers can be refused as it is written.
        prop_assume!(rules.is_ok());
        assert_same(rules.unwrap(), &Options { seed, ..options(&[("hard", if is_hard { "yes" } else { "no" })], &[]) }, 6);
    }
}

#[test]
fn the_bundled_games_make_the_same_characters() {
    for name in bundled_names() {
        assert_same(Rules::bundled(name).unwrap(), &Options::default(), 100);
    }
    for (name, answer) in [("hyrule", ("outfit", "yes")), ("knave", ("shopping", "yes")), ("srd5", ("level", "12"))] {
        assert_same(Rules::bundled(name).unwrap(), &options(&[answer], &[]), 100);
    }
}
