//! Running the real binary in a folder of its own, and reading characters.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use proptest::test_runner::{Config, RngSeed};
use rulekit::{Character, Generator, Options, Rules, Value};
use serde_json::Value as Json;

pub const GAMES: [&str; 10] = [
    "hyrule",
    "adventure",
    "knave",
    "cairn",
    "srd5",
    "lifepath",
    "basic-fantasy",
    "mausritter",
    "ironsworn",
    "fate-accelerated",
];

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn project_text(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

/// The same cases on every run.
pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

pub fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rulekit"));
    command
        .args(shell_words::split(line).unwrap())
        .current_dir(folder)
        .stdin(Stdio::null())
        .env("XDG_STATE_HOME", folder.join("private"))
        .env("HOME", folder.join("private"))
        .env_remove("CLICOLOR_FORCE");
    command
}

pub fn finish(mut command: Command) -> Ran {
    let output = command.output().unwrap();
    Ran {
        code: output.status.code(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

pub struct Table(tempfile::TempDir);

impl Table {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `hero.toml`, made by these arguments to `gen`.
    pub fn with_hero(arguments: &str) -> Self {
        let table = Self::new();
        table.ok(&format!("gen {arguments} --save hero.toml"));
        table
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old}");
        self.write(name, text.replacen(old, new, 1));
    }

    pub fn command(&self, line: &str) -> Command {
        command(self.0.path(), line)
    }

    pub fn run(&self, line: &str) -> Ran {
        finish(self.command(line))
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.code, Some(0), "{line}\n{}", ran.err);
        ran.out
    }

    /// Runs commands on `hero.toml`, each written without the save, and gives what the last printed.
    #[track_caller]
    pub fn play(&self, lines: &[&str]) -> String {
        lines.iter().fold(String::new(), |_, line| self.ok(&on_hero(line)))
    }

    /// Checks that a command is refused in some words.
    #[track_caller]
    pub fn fails(&self, line: &str, words: &str) {
        let ran = self.run(line);
        assert_eq!(ran.code, Some(1), "{line}\n{}{}", ran.out, ran.err);
        assert!(unwrapped(&ran.err).contains(words), "{line} said\n{}", ran.err);
    }

    /// Checks that a command on `hero.toml` is refused in some words, and leaves the file as it was.
    #[track_caller]
    pub fn refuses(&self, line: &str, words: &str) {
        let before = self.read("hero.toml");
        self.fails(&on_hero(line), words);
        assert_eq!(self.read("hero.toml"), before);
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Json {
        serde_json::from_str(&self.ok(&format!("{line} --format json"))).unwrap()
    }

    pub fn party(&self) -> Json {
        self.json("show hero.toml")
    }

    pub fn hero(&self) -> Json {
        self.party()["characters"][0].clone()
    }

    #[track_caller]
    pub fn number(&self, name: &str) -> i64 {
        self.hero()["values"][name].as_i64().unwrap()
    }
}

/// The values of a ruleset's first character.
#[track_caller]
pub fn values(ruleset: &str, flags: &str) -> Json {
    Table::new().write("game.toml", ruleset).json(&format!("gen game.toml --seed 1 {flags}"))["characters"][0]["values"]
        .take()
}

pub fn on_hero(line: &str) -> String {
    let (verb, rest) = line.split_once(' ').unwrap_or((line, ""));
    format!("{verb} hero.toml {rest}")
}

/// A message on one line, without miette's frame.
pub fn unwrapped(message: &str) -> String {
    message.split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ")
}

/// How many of a thing a character has, from its JSON.
pub fn held(character: &Json, id: &str) -> i64 {
    let things = ["items", "features"].into_iter().flat_map(|list| character[list].as_array().into_iter().flatten());
    things.filter(|thing| thing["id"] == id).map(|thing| thing["count"].as_i64().unwrap_or(1)).sum()
}

pub fn options(answers: &[(&str, &str)], faces: &[i64]) -> Options {
    Options {
        seed: 1,
        answers: answers.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
        faces: faces.to_vec(),
        ..Options::default()
    }
}

pub fn generator(game: &str, options: &Options) -> Generator {
    Generator::new(Rules::bundled(game).unwrap(), options).unwrap()
}

#[track_caller]
pub fn number(character: &mut Character, name: &str) -> i64 {
    match character.value(name).unwrap() {
        Value::Number(number) | Value::Money(number) => number,
        other => panic!("{name} is {other:?}"),
    }
}
