//! The examples in the README and `docs/` are run, each page in a folder of its own.
//!
//! - A `toml` block is a ruleset that has to be clean and pass its tests, unless it is marked `broken`.
//! - `file=NAME` writes a block to that file, and `append=NAME` adds it to the end.
//! - In a `console` block each `$ rulekit` line is run, and has to print what follows it. A last
//!   line of `...` stands for the rest.

use std::io::Read;

use crate::support::{Table, project, project_text};

fn run_console(table: &Table, block: &str) {
    for example in format!("\n{block}").split("\n$ ").skip(1) {
        let (line, expected) = example.split_once('\n').unwrap_or((example, ""));
        let (mut reader, writer) = std::io::pipe().unwrap();
        let mut child = table
            .command(line.strip_prefix("rulekit ").unwrap())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let mut printed = String::new();
        reader.read_to_string(&mut printed).unwrap();
        let has_failed = !child.wait().unwrap().success();
        assert_eq!(has_failed, expected.contains("error["), "{line}\n{printed}");
        match expected.trim_end().strip_suffix("...") {
            Some(start) => assert!(printed.starts_with(start), "{line} printed\n{printed}"),
            None => assert_eq!(printed.trim_end(), expected.trim_end(), "{line}"),
        }
    }
}

/// Gives the number of blocks that were run.
fn run_page(page: &str) -> usize {
    let (table, text) = (Table::new(), format!("\n{}", project_text(page)));
    let run = |block: &&str| {
        let (info, body) = block.split_once('\n').unwrap();
        let option = |key| info.split(' ').find_map(|word| word.strip_prefix(key));
        let name = option("file=").or(option("append=")).unwrap_or("example.toml");
        if info == "console" {
            run_console(&table, body);
        } else if info.starts_with("toml") || option("file=").is_some() {
            table.write(name, option("append=").map(|name| table.read(name)).unwrap_or_default() + body + "\n");
        }
        if info.starts_with("toml") && option("broken").is_none() && option("editor").is_none() {
            let checked = table.run(&format!("check {name}"));
            assert_eq!(checked.out, format!("{name}: no problems\n"), "{page}\n{}", checked.err);
            table.ok(&format!("test {name}"));
        }
        info == "console" || info.starts_with("toml")
    };
    text.split("\n```").skip(1).step_by(2).filter(run).count()
}

fn pages() -> Vec<String> {
    let docs = project("docs")
        .read_dir()
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().to_str().unwrap()));
    docs.filter(|page| page.ends_with(".md")).chain(["README.md".to_owned()]).collect()
}

#[test]
fn an_adventure_hero_goes_from_level_1_to_7() {
    assert!(run_page("docs/play-adventure.md") > 5);
}

#[test]
fn a_hyrule_party_shops_arms_the_town_and_finds_treasure() {
    assert!(run_page("docs/play-hyrule.md") > 5);
}

#[test]
fn every_other_example_runs() {
    assert!(
        pages().iter().filter(|page| !page.starts_with("docs/play-")).map(|page| run_page(page)).sum::<usize>() > 40
    );
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        for target in project_text(&page)
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|target| !target.contains("://"))
        {
            assert!(project(&page).parent().unwrap().join(target).exists(), "{page} links to {target}");
        }
    }
}

#[test]
fn the_reference_has_every_key() {
    let schema: serde_json::Value = serde_json::from_str(&Table::new().ok("schema")).unwrap();
    let reference = ["language", "tables", "things"].map(|page| project_text(&format!("docs/{page}.md"))).concat();
    let records = schema["definitions"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|record| [record, &record["anyOf"][0]])
        .chain([&schema]);
    for key in records.filter_map(|record| record["properties"].as_object()).flat_map(|keys| keys.keys()) {
        assert!(
            ["`KEY`", "`[KEY", "[[KEY", "KEY = "].iter().any(|form| reference.contains(&form.replace("KEY", key))),
            "{key}"
        );
    }
}

#[test]
fn help_has_every_command_in_a_group() {
    let table = Table::new();
    let mut asking = table.command("-- rulekit ''");
    asking.env("RULEKIT_COMPLETE", "fish");
    let (help, offers) = (table.ok("--help"), crate::support::finish(asking).out);
    let commands: Vec<&str> =
        offers.lines().filter_map(|line| line.split('\t').next()).filter(|name| !name.starts_with('-')).collect();
    assert!(commands.len() > 30, "{offers}");
    for command in commands.into_iter().filter(|name| !["help", "put"].contains(name)) {
        assert_eq!(help.matches(&format!("\n  {command} ")).count(), 1, "{command}");
    }
}

#[test]
fn each_command_is_described_as_the_list_of_them_has_it() {
    let table = Table::new();
    let list = table.ok("--help");
    let lines =
        list.split("Options:").next().unwrap().lines().filter_map(|line| line.strip_prefix("  ")?.split_once(' '));
    let described = lines.inspect(|(command, about)| {
        let help = table.ok(&format!("{command} -h")).replace('\n', " ");
        assert!(help.starts_with(about.trim()), "{command}: {help}");
    });
    assert!(described.count() > 30);
}
