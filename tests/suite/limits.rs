//! Input past a limit is refused by name, and large input below the limits works.

use crate::support::Table;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn input_past_a_limit_is_refused() {
    let table = Table::new();
    let formula = |text: String| format!("formulas.a = '{text}'");
    let steps = |steps: &str| format!("stats = {{ a.start = 0, t.start = \"'x'\" }}\ncreate.steps = [{steps}]\n");
    let rows = [
        ("rolls.a = '999999999d999999999'".to_owned(), "too many dice"),
        ("rolls.a = '1d9999999999'".to_owned(), "too many sides"),
        ("rolls.a = 'explode(1000d1000000, > 1)'".to_owned(), "too many dice"),
        (formula("(".repeat(100_000)), "too long"),
        (formula(format!("{}1{}", "(".repeat(100), ")".repeat(100))), "nested too deeply"),
        (formula("-".repeat(3_000) + "1"), "too many parts"),
        (formula("1 + ".repeat(250_000) + "1"), "too long"),
        (formula("count(1 to 999999999)".to_owned()), "list is too long"),
        (format!("a = {}", "[".repeat(100_000)), "nested too deeply"),
        (format!("a = {}{}", "[".repeat(100), "]".repeat(100)), "nested too deeply"),
        (format!("{}a = 1", "a.".repeat(100_000)), "nested too deeply"),
        (format!("[{}a]", "a.".repeat(100_000)), "nested too deeply"),
        (format!("formulas.a = {}", "9".repeat(50)), "too large"),
        ("formulas.a = 1e999".to_owned(), "too large"),
        (format!("# {}", "x".repeat(2_000_000)), "too large"),
        (format!("game.name = 'x' {}", "y".repeat(1_000_000)), "line"),
        ("tables.t = { roll = '1d1', 1 = 't' }".to_owned(), "itself"),
        (
            steps("{ run = 'again' }") + "tables.again = { roll = '1d1', type = 'steps', 1.run = 'again' }",
            "inside one another",
        ),
        (steps("{ repeat = 60, do = [\"t = '{t}{t}'\"] }"), "text is too long"),
        (steps("'let all = [1]', { repeat = 60, do = ['all += all'] }"), "list is too long"),
        (
            steps("{ repeat = 9999, do = [{ repeat = 9999, do = [{ repeat = 9999, do = ['a += 1'] }] }] }"),
            "too much work",
        ),
        (steps("{ while = 'true', do = ['a = 100000d6'] }"), "too much work"),
        (
            steps(&format!("{}'a += 1'{}", "{ each = 'it', in = ['a', 'a'], do = [".repeat(20), "] }".repeat(20))),
            "too many steps",
        ),
        (steps("{ while = 'true', do = [{ story = 'and then' }] }"), "too much work"),
        (steps("{ recruit = 'friend' }") + "kinds.friend = 'Friend'", "inside one another"),
        (steps("{ repeat = 5000, do = [{ recruit = 'mule' }] }") + "kinds.mule.stats = []", "party is too large"),
        (steps("{ restart = 'never good enough' }"), "never good enough"),
        (steps("{ give = 'box' }") + "items.box.contains = ['box']", "contains itself"),
        (steps("{ give = 'hydra' }") + "items.hydra.on_gain = { give = '2 hydra' }", "inside one another"),
        (
            lines(60, |index| format!("formulas.'f{index}(n)' = 'f{0}(n) + f{0}(n)'", index + 1))
                + "formulas.'f60(n)' = 'n'\nformulas.a = 'f0(0)'",
            "too much work",
        ),
        (
            lines(6_000, |index| format!("formulas.f{index} = 'f{} + 1'", index + 1)) + "formulas.f6000 = 1",
            "wait on one another",
        ),
        ("extends = 'folder.toml'".to_owned(), "it is a folder"),
        ("extends = '/dev/zero'".to_owned(), "no bundled ruleset"),
    ];
    std::fs::create_dir(table.path("folder.toml")).unwrap();
    for (index, (ruleset, words)) in rows.into_iter().enumerate() {
        table.write(&format!("{index}.toml"), ruleset);
        table.fails(&format!("gen {index}.toml --seed 1"), words);
        table.fails(&format!("gen {index}.toml --seed 1 --save hero.toml"), words);
        assert!(table.run(&format!("check {index}.toml")).err.len() < 10_000);
    }
    table.fails("gen hyrule -n 1001 --save hero.toml", "party is too large");
    assert!(table.ok("odds 100000d1000000").contains("estimated from"));
}

#[cfg(unix)]
#[test]
fn a_device_is_not_read() {
    let table = Table::new();
    std::os::unix::fs::symlink("/dev/zero", table.path("zero.toml")).unwrap();
    table.write("game.toml", "extends = 'zero.toml'").fails("gen game.toml", "not an ordinary file");
    table.fails("show zero.toml", "not an ordinary file");
}

#[test]
fn long_and_doubling_chains_of_formulas_work() {
    let table = Table::new();
    table.write(
        "long.toml",
        lines(2_000, |index| format!("formulas.f{index} = 'f{} + 1'", index + 1)) + "stats.f2000.start = 0",
    );
    table.write(
        "doubling.toml",
        lines(60, |index| format!("formulas.f{index} = 'f{0} + f{0}'", index + 1)) + "stats.f60.start = 1",
    );
    for (ruleset, expected) in [("long.toml", 2_000), ("doubling.toml", 1i64 << 60)] {
        table.ok(&format!("gen {ruleset} --save hero.toml --overwrite"));
        assert_eq!(table.number("f0"), expected);
        assert!(table.ok("why hero.toml f0").len() < 50_000);
        assert_eq!(table.json(&format!("odds f0 --in {ruleset}"))["outcomes"][0]["value"], expected);
        table.ok(&format!("check {ruleset}"));
    }
}

#[test]
fn a_party_of_500_can_play() {
    let table = Table::with_hero("adventure -n 500 --seed 1");
    table.play(&["do goal adventure_level=400 amount=500500", "advance --who all"]);
    assert!(
        table.party()["characters"]
            .as_array()
            .unwrap()
            .iter()
            .all(|one| one["values"]["level"] == 2 && one["values"]["xp"] == 1001)
    );
}
