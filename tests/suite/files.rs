//! Files, links and streams, and an exit status that tells the truth about them.

use std::process::Stdio;

use crate::support::{Table, finish, held, unwrapped};

#[test]
fn a_failing_template_changes_no_save() {
    let table = Table::with_hero("hyrule --seed 7");
    table.write("card.txt", "{{ values.nothing.at_all }}");
    let before = table.read("hero.toml");
    for line in ["gen hyrule --join hero.toml", "gen hyrule --save hero.toml --overwrite"] {
        table.fails(&format!("{line} --template card.txt"), "template");
        assert_eq!(table.read("hero.toml"), before);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_failure_after_the_save_says_that_it_was_saved() {
    let table = Table::with_hero("hyrule --seed 7");
    for line in ["give hero.toml tent --who 1", "gen hyrule --join hero.toml"] {
        let mut command = table.command(line);
        command.stdout(std::fs::File::create("/dev/full").unwrap());
        let ran = finish(command);
        assert!(ran.code == Some(1) && unwrapped(&ran.err).contains("hero.toml was saved, but"), "{ran:?}");
    }
    assert_eq!((held(&table.hero(), "tent"), table.party()["characters"].as_array().unwrap().len()), (1, 2));
}

#[test]
fn a_verdict_stands_when_nobody_reads_it() {
    let table = Table::new();
    table
        .write("good.toml", "formulas.a = 1\n[[tests]]\nname = 'one'\nexpect.a = 1")
        .write("bad.toml", "formulas.a = 'b + 1'");
    for (line, code) in [
        ("test good.toml bad.toml", 1),
        ("check good.toml bad.toml", 1),
        ("check good.toml bad.toml --format json", 1),
        ("test good.toml good.toml", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            table.command(line).stdout(writer).stderr(Stdio::null()).status().unwrap().code(),
            Some(code),
            "{line}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_dangling_link_leads_to_an_ordinary_new_file() {
    use std::os::unix::fs::PermissionsExt;
    let table = Table::new();
    let mode = |name: &str| table.path(name).metadata().unwrap().permissions().mode();
    table.write("plain", "");
    for (flag, ending) in [("-o", "txt"), ("--overwrite --save", "toml")] {
        let (link, real) = (format!("link.{ending}"), format!("real.{ending}"));
        std::os::unix::fs::symlink(&real, table.path(&link)).unwrap();
        table.ok(&format!("gen hyrule --format text {flag} {link}"));
        assert!(table.path(&link).is_symlink() && !table.read(&real).is_empty());
        assert_eq!(mode(&real), mode("plain"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_link_to_a_stream_is_written_through() {
    let table = Table::new();
    std::os::unix::fs::symlink("/dev/stdout", table.path("out.txt")).unwrap();
    assert!(table.ok("gen hyrule --seed 7 -o out.txt").starts_with("Fitch") && table.path("out.txt").is_symlink());
}

#[test]
fn a_save_under_any_amount_of_comments_is_not_written_over() {
    let table = Table::with_hero("hyrule");
    let text = "# The story so far.\n".repeat(10_000) + &table.read("hero.toml");
    table.write("hero.toml", &text).fails("gen hyrule --format text -o hero.toml", "save");
    assert_eq!(table.read("hero.toml"), text);
}

#[test]
fn the_next_write_clears_up_after_one_that_was_killed() {
    let table = Table::with_hero("hyrule");
    table.write(".hero.toml.rulekit-tmp", "format = ").write(".sheet.txt.rulekit-tmp", "Fit");
    table.play(&["give torch --force", "show -o sheet.txt"]);
    let mut names: Vec<_> = table.path("").read_dir().unwrap().map(|file| file.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, [".hero.toml.lock", "hero.toml", "sheet.txt"]);
}

#[test]
fn only_its_own_schema_is_replaced_by_new() {
    let table = Table::new();
    table.ok("new first.toml");
    table.ok("new second.toml");
    table.write("rulekit.schema.json", "{}").fails("new third.toml", "is not rulekit's schema");
    assert!(table.read("rulekit.schema.json") == "{}" && !table.path("third.toml").exists());
}

#[test]
fn a_hint_quotes_its_path() {
    let table = Table::new();
    table.write("my game.toml", "formulas.a = 1").fails("show 'my game.toml'", "rulekit gen \"my game.toml\" --save");
}

#[test]
fn a_save_from_windows_finds_its_ruleset() {
    let table = Table::new();
    table
        .write("my rules/game.toml", "extends = 'parts\\base.toml'")
        .write("my rules/parts/base.toml", "formulas.a = 4");
    table.write("hero.toml", "format = 2\r\nruleset = 'my rules\\game.toml'\r\n[[characters]]\r\nname = 'Ada'\r\n");
    assert_eq!(table.number("a"), 4);
}
