//! One broken file for each mistake. Its first line names the problems that it has to give, and
//! no others. A `# run:` line gives the command, if that is not `check`.

use rulekit::Code;

use crate::support::{Table, command, finish, project};

#[test]
fn each_mistake_gives_its_own_diagnostics() {
    let mut seen = std::collections::BTreeSet::new();
    insta::glob!("../broken", "*.toml", |path| {
        let (name, source) = (
            path.file_name().unwrap().to_str().unwrap(),
            String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned(),
        );
        let header = |key| source.lines().find_map(|line| line.strip_prefix(key));
        let ran =
            finish(command(&project("tests/broken"), &header("# run: ").unwrap_or("check FILE").replace("FILE", name)));
        let codes: Vec<&str> = ran
            .err
            .lines()
            .filter_map(|line| line.strip_prefix("error[").or(line.strip_prefix("warning["))?.strip_suffix(']'))
            .collect();
        assert_eq!(codes.join(" "), header("# expect: ").unwrap(), "{name}\n{}", ran.err);
        assert_eq!(ran.code, Some(ran.err.contains("error[").into()), "{name}");
        for jargon in ["expected one of", "EOI", "serde", "invalid type", "Some(", "i64", "os error"] {
            assert!(!ran.err.contains(jargon), "{name} says {jargon}");
        }
        seen.extend(codes.iter().map(|code| code.to_string()));
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false, snapshot_path => "../broken/snapshots" }, {
            insta::assert_snapshot!("broken", format!("{source}\n{}\n{}", "=".repeat(80), ran.err.replace("parts\\", "parts/")));
        });
    });
    // Stopping at a prompt is not a mistake, and is never printed as one.
    let missing: Vec<_> =
        Code::ALL.iter().filter(|code| **code != Code::Unanswered && !seen.contains(code.name())).collect();
    assert!(missing.is_empty(), "no broken file gives {missing:?}");
}

#[test]
fn three_mistakes_are_each_at_their_own_line_and_column() {
    let table = Table::new();
    table.write("game.toml", "[stats]\nSTR = 'Force'\nlp = { lable = 'Vie' }\n[formulas]\n\"é\" = '(STR - 10 / 2'\n[create]\nsteps = [\"STR = 3d6\", \"lp = STRR + 1 + 1d6\"]\n");
    let ran = table.run("check game.toml --format json");
    let found: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    let places: Vec<String> = found["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| format!("{} {} {}:{}", one["code"], one["file"], one["line"], one["column"]))
        .collect();
    assert_eq!(
        places,
        [
            r#""unknown-key" "game.toml" 3:8"#,
            r#""unclosed-bracket" "game.toml" 5:8"#,
            r#""unknown-name" "game.toml" 7:29"#
        ]
    );
    assert_eq!(ran.code, Some(1));
    assert_eq!(
        table.run("check game.toml --format short").out.lines().nth(1),
        Some("game.toml:5:8: error: this bracket is never closed")
    );
    assert!(table.run("check game.toml").err.contains("[game.toml:5:8]"));
}

#[test]
fn the_seed_of_a_failed_trial_repeats_it() {
    let table = Table::new();
    table.write("rare.toml", "extends = 'hyrule'\ncreate.replace = ['max_hp = 100 / (STR - 4)']");
    let told = table.run("check rare.toml").err;
    let flags = told.split('`').find(|part| part.starts_with("--seed")).unwrap();
    table.fails(&format!("gen rare.toml {flags}"), "division by zero");
}

#[test]
fn every_bundled_ruleset_is_clean_and_passes_its_tests() {
    let table = Table::new();
    for name in rulekit::bundled_names() {
        assert_eq!(table.ok(&format!("check {name}")), format!("{name}: no problems\n"));
        assert!(table.ok(&format!("test {name}")).ends_with(" passed\n"), "{name}");
    }
}

#[test]
fn a_starter_works_at_once() {
    let table = Table::new();
    table.ok("new mine.toml");
    assert_eq!(
        table.ok("check mine.toml") + &table.ok("test mine.toml"),
        "mine.toml: no problems\nmine.toml: 1 test passed\n"
    );
    table.fails("new mine.toml", "exists already");
    for (index, base) in crate::support::GAMES.into_iter().chain(["mine.toml"]).enumerate() {
        let name = format!("house{index}.toml");
        table.ok(&format!("new {name} --extends {base}"));
        let is_example = |line: &&str| line.contains(" = ");
        table.write(
            &name,
            table
                .read(&name)
                .lines()
                .map(|line| line.strip_prefix("# ").filter(is_example).unwrap_or(line).to_owned() + "\n")
                .collect::<String>(),
        );
        assert!(table.ok(&format!("gen {name} --seed 1")).contains("Lucky charm"), "{base}");
    }
}
