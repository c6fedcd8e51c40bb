//! `gen`, and the flags that it shares with other commands.

use std::io::Read;
use std::process::Stdio;

use crate::support::{GAMES, Table, finish};

#[test]
fn a_character_depends_on_neither_the_batch_nor_the_threads() {
    let table = Table::new();
    for game in GAMES {
        let with_threads = |threads: &str| {
            let mut command = table.command(&format!("gen {game} -n 700 --seed 9 --format jsonl"));
            command.env("RAYON_NUM_THREADS", threads);
            finish(command).out
        };
        let many = with_threads("1");
        assert_eq!(many.lines().count(), 700);
        assert!(
            many == with_threads("5")
                && many.starts_with(&table.ok(&format!("gen {game} -n 3 --seed 9 --format jsonl"))),
            "{game}"
        );
    }
}

#[test]
fn a_seed_gives_the_same_character_saved_or_not() {
    for game in GAMES {
        let table = Table::with_hero(&format!("{game} -n 3 --seed 5"));
        assert_eq!(table.party(), table.json(&format!("gen {game} -n 3 --seed 5")), "{game}");
    }
    let table = Table::with_hero("hyrule --seed 5 --where 'STR >= 17'");
    assert_eq!(table.party(), table.json("gen hyrule --seed 5 --where 'STR >= 17'"));
}

#[test]
fn a_batch_whose_characters_bring_companions_is_not_one_party() {
    let table = Table::new();
    table.write(
        "pets.toml",
        r#"stats.STR = {}
        kinds.pet.steps = ["STR = 1"]
        create.steps = ["STR = 9", { recruit = "pet", into = "mine" }, { as = "mine", do = ["STR += 1"] }]"#,
    );
    let rows = table.ok("gen pets.toml -n 2000 --format csv");
    assert_eq!(["Pet,2", ",9"].map(|row| rows.lines().filter(|line| line.ends_with(row)).count()), [2000; 2]);
    assert_eq!(table.ok("gen pets.toml --set name=Ada --format csv"), "name,STR\nAda,9\nPet,2\n");
}

#[test]
fn the_sheet_ends_with_a_seed_that_repeats_it() {
    let table = Table::new();
    let sheet = table.ok("gen hyrule");
    let seed = sheet.lines().last().unwrap().strip_prefix("seed ").unwrap();
    assert!(seed.len() <= 6);
    assert_eq!(table.ok(&format!("gen hyrule --seed {seed}")), sheet);
    assert!(table.run("gen hyrule --format csv").err.starts_with("seed "));
}

#[test]
fn a_filter_keeps_only_those_who_pass() {
    let batch = Table::new().json("gen hyrule -n 50 --seed 1 --where 'STR >= 16 and money > 40'");
    let passes = |one: &&serde_json::Value| {
        one["values"]["STR"].as_i64().unwrap() >= 16 && one["values"]["money"].as_i64().unwrap() > 40
    };
    assert_eq!(batch["characters"].as_array().unwrap().iter().filter(passes).count(), 50);
    Table::new().fails("gen hyrule --where 'DEX > 5 and STR > 18'", "STR was between 3 and 18");
}

#[test]
fn a_batch_has_distinct_names_while_they_last() {
    let table = Table::with_hero("hyrule -n 60 --seed 1");
    let names: std::collections::BTreeSet<String> =
        table.party()["characters"].as_array().unwrap().iter().map(|one| one["name"].to_string()).collect();
    assert_eq!(names.len(), 60);
    assert_eq!(names.iter().filter(|name| name.contains(" 2")).count(), 60 - 48);
    assert_eq!(table.json("gen hyrule -n 2 --set name=Ada --set name=Bo")["characters"][1]["name"], "Bo");
}

#[test]
fn given_dice_have_to_fit() {
    let table = Table::new();
    assert!(table.run("gen hyrule --dice 3,3,3").err.contains("rolled 10 more"));
    table.fails("gen hyrule --dice 3,3,3,6,6,5,1,1,1,8,6,6,6,2", "1 face left over");
    table.fails("gen hyrule --dice 3,3,3,6,6,5,1,1,1,9", "a d8 cannot show 9");
    for line in [
        "gen hyrule --dice 1 -n 2",
        "gen hyrule --dice 1 --where true",
        "gen hyrule -i",
        "gen",
        "gen hyrule --format pdf",
        "gen hyrule -o x.pdf",
    ] {
        let ran = table.run(line);
        assert_eq!((ran.code, &*ran.out), (Some(2), ""), "{line}");
    }
}

#[test]
fn answers_have_to_be_known_legal_and_used() {
    let table = Table::new();
    table.fails("gen hyrule --level 2", "its choices are `name`, `origin`, `swap`");
    table.fails("gen adventure --set porter=ox", "`none`, `mule` and `follower`");
    table.fails("gen hyrule --set swap=STR,STR", "name two of");
    table.fails("gen adventure --set age=20 --set age=30", "`age=30` was not used");
    assert_eq!(
        table.json("gen HYRULE --set ORIGIN='kakariko village'")["characters"][0]["values"]["origin"],
        "Kakariko Village"
    );
}

#[test]
fn nothing_is_generated_from_a_broken_ruleset() {
    let table = Table::new();
    table.write("broken.toml", "extends = 'hyrule'\nactions.nap.steps = ['hp += STRR']");
    let ran = table.run("gen broken.toml --save hero.toml -o out.json");
    assert_eq!(
        (ran.code, &*ran.out, table.path("hero.toml").exists(), table.path("out.json").exists()),
        (Some(1), "", false, false)
    );
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let table = Table::new();
    for line in ["gen hyrule -n 1000000000000 --seed 1 --format csv", "roll 3d6 -n 1000000000000 --seed 1"] {
        let mut child = table.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn colour_follows_the_environment() {
    let table = Table::new();
    let has_colour = |variables: &[&str]| {
        let mut command = table.command("gen hyrule");
        command.env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1")));
        finish(command).out.contains('\x1b')
    };
    assert_eq!(
        [has_colour(&[]), has_colour(&["CLICOLOR_FORCE"]), has_colour(&["CLICOLOR_FORCE", "NO_COLOR"])],
        [false, true, false]
    );
}

#[test]
fn an_empty_file_makes_nobody() {
    Table::new().write("game.toml", "").fails("gen game.toml", "has no rules");
}

#[test]
fn a_stat_in_a_loop_keeps_its_dice_however_many_join_it() {
    let first_thirty = |count: usize| {
        let names: Vec<String> = (0..count).map(|index| format!("s{index}")).collect();
        let stats: String = names.iter().map(|name| format!("stats.{name} = 'S'\n")).collect();
        let values = crate::support::values(
            &format!("{stats}create.steps = [{{ each = 'one', in = {names:?}, do = ['one = 1d1000'] }}]"),
            "",
        );
        Vec::from_iter(names[..30].iter().map(|name| values[name].as_i64().unwrap()))
    };
    assert_eq!(first_thirty(30), first_thirty(40));
}
