//! The schema, the language server over its real transport, and watching files.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::{Value as Json, json};

use crate::editor_client::Editor;
use crate::support::{Table, project};

fn files_under(folder: PathBuf) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(path) } else { vec![path] }).collect()
}

fn bundled_files() -> Vec<PathBuf> {
    let is_ruleset = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "toml");
    files_under(project("rulesets")).into_iter().filter(is_ruleset).collect()
}

#[test]
fn every_bundled_file_fits_the_schema_and_mistakes_do_not() {
    let table = Table::new();
    table.ok("new mine.toml");
    assert!(
        table.read("mine.toml").starts_with("#:schema ./rulekit.schema.json\n")
            && table.read("rulekit.schema.json") == table.ok("schema")
    );
    let validator = jsonschema::validator_for(&serde_json::from_str(&table.ok("schema")).unwrap()).unwrap();
    let as_json = |text: &str| json!(text.parse::<toml::Table>().unwrap());
    for path in bundled_files().into_iter().chain([table.path("mine.toml")]) {
        let ruleset = as_json(&std::fs::read_to_string(&path).unwrap());
        assert_eq!(validator.validate(&ruleset).map_err(|error| error.to_string()), Ok(()), "{path:?}");
    }
    for mistake in [
        "[stat]",
        "stats.hp.lable = 'x'",
        "create.steps = [{ giv = 'x' }]",
        "formulas.a.signed = 3",
        "stats.a.type = 'word'",
    ] {
        assert!(!validator.is_valid(&as_json(mistake)), "{mistake}");
    }
}

#[test]
fn diagnostics_and_fixes_count_utf16_units() {
    let mut editor = Editor::start();
    let found = editor.open("mes règles.toml", "extends = 'hyrule'\r\nsheet.subtitle = 'é🎲 {STRR}'\r\n");
    let range = json!({ "start": { "line": 1, "character": 23 }, "end": { "line": 1, "character": 27 } });
    assert_eq!(
        (&found[0]["range"], &found[0]["code"], found.as_array().unwrap().len()),
        (&range, &json!("unknown-name"), 1)
    );
    let uri = editor.uri("mes règles.toml");
    let fixes = editor.ask(
        "textDocument/codeAction",
        json!({ "textDocument": { "uri": uri }, "range": range, "context": { "diagnostics": [] } }),
    );
    assert_eq!(fixes[0]["edit"]["changes"][&uri], json!([{ "range": range, "newText": "STR" }]));
    assert_eq!(editor.change("mes règles.toml", "extends = 'hyrule'"), json!([]));
    assert_eq!(
        editor.open("Cargo.toml", "[package]\nname = 'x'\n[dependencies]\n[dev-dependencies]\n[features]"),
        json!([])
    );
    editor.stop();
}

#[test]
fn an_unsaved_change_to_a_base_reaches_its_variant() {
    let mut editor = Editor::start();
    editor.table.write("base.toml", "formulas.a = 1");
    assert_eq!(editor.open("variant.toml", "extends = 'base.toml'\nformulas.twice = 'a * 2'"), json!([]));
    editor.open("base.toml", "formulas.b = 1");
    assert_eq!(editor.diagnostics("variant.toml")[0]["range"]["start"], json!({ "line": 1, "character": 18 }));
    editor.change("base.toml", "formulas.a = '1 +'");
    let found = editor.diagnostics("variant.toml");
    assert_eq!(
        (&found[0]["range"]["start"]["line"], &found[0]["relatedInformation"][0]["location"]["uri"]),
        (&json!(0), &json!(editor.uri("base.toml")))
    );
    editor.stop();
}

#[test]
fn keys_and_names_are_completed_in_a_half_typed_file() {
    let mut editor = Editor::start();
    let rows = [
        ("[sta‸", "stats", "label"),
        ("[stats]\nhp = { label = 'x', m‸", "max", "stats"),
        ("[create]\nsteps = [\n  'a = 1',\n  { if = 'a', do = [{ ch‸", "choose", "steps"),
        ("[stats]\nluck = 'Luck'\n[formulas]\nedge = \"lu‸\n[rolls]\nfate = '1d6'", "fate", "stats"),
        ("extends = 'hyrule'\nformulas.edge = \"max(1, mo‸", "mod", "label"),
        ("extends = 'hyrule'\nformulas.edge = \"count(held(#‸", "weapon", "STR"),
        ("extends = 'hyrule'\nformulas.edge = 'bow.‸'", "damage", "clamp"),
        ("extends = 'hyrule'\n[items]\nring = { bonus = { ‸", "AC", "price"),
        ("extends = 'hyrule'\n[rolls]\n‸", "ability", "STR"),
        ("extends = \"‸", "adventure", "max"),
    ];
    for (text, wanted, unwanted) in rows {
        let offered = editor.ask_at("completion", text);
        let has = |label: &str| offered.as_array().unwrap().iter().any(|item| item["label"] == label);
        assert!(has(wanted) && !has(unwanted), "{text}");
    }
    editor.stop();
}

#[test]
fn hover_shows_definitions_and_odds_and_a_name_leads_to_its_definition() {
    let mut editor = Editor::start();
    let rows = [
        ("extends = 'hyrule'\nformulas.melee = 'A‸C - 10'", "10 + mod(DEX)"),
        ("rolls.ability = '4d‸6kh3'", "mean 12.24 (15869/1296), spread 2.85, range 3 to 18\n3 ▁"),
        ("extends = 'hyrule'\ncreate.replace = ['max_hp = STR + 1d‸4']", "mean 13.00"),
        ("[stats]\nhp = { m‸in = 0 }", "would take it lower"),
    ];
    for (text, words) in rows {
        let hover = editor.ask_at("hover", text);
        assert!(hover["contents"]["value"].as_str().is_some_and(|shown| shown.contains(words)), "{text}: {hover}");
    }
    editor.table.write("base.toml", "\n[formulas]\n\"half(n)\" = 'n / 2'");
    let place = editor.ask_at("definition", "extends = 'base.toml'\nformulas.a = 'ha‸lf(4)'");
    assert_eq!(
        (&place["uri"], &place["range"]["start"]),
        (&json!(editor.uri("base.toml")), &json!({ "line": 2, "character": 1 }))
    );
    editor.stop();
}

#[test]
fn an_old_version_of_a_file_does_not_stand_in_for_it() {
    let mut editor = Editor::start();
    editor.table.write("base.toml", "formulas.a = 1");
    let old = editor.uri("base.toml").replacen("file:", "git:", 1) + "?ref=HEAD";
    editor.tell(
        "textDocument/didOpen",
        json!({ "textDocument": { "uri": old, "languageId": "toml", "version": 1, "text": "formulas.z = 1" } }),
    );
    assert_eq!(editor.open("game.toml", "extends = 'base.toml'\nformulas.b = 'a + 1'"), json!([]));
    editor.stop();
}

#[test]
fn a_bad_message_is_answered_and_the_server_goes_on() {
    let mut editor = Editor::start();
    editor.send("{ not json");
    assert_eq!(editor.next()["error"]["code"], -32700);
    let open = json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": { "textDocument": {
        "uri": editor.uri("game.toml"), "languageId": "toml", "version": 1, "text": "formulas = { a = \"'HALF'\", b = 'c + 1' }",
    } } });
    editor.send(&open.to_string().replace("HALF", r"\ud83d"));
    assert_eq!(editor.diagnostics("game.toml")[0]["range"]["start"]["character"], 29);
    editor.ask("shutdown", json!(null));
    editor.send(r#"{ "jsonrpc": "2.0", "id": 9, "method": "textDocument/hover", "params": {} }"#);
    assert_eq!(editor.next()["error"]["code"], -32600);
    editor.tell("exit", json!(null));
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn an_editor_gets_only_what_it_can_take_and_asks_for() {
    let fixes = |mut editor: Editor, context: Json| {
        let range = editor.open("game.toml", "formulas = { speed = 1, b = 'sped + 1' }")[0]["range"].take();
        let asked = json!({ "textDocument": { "uri": editor.uri("game.toml") }, "range": range, "context": context });
        let count = editor.ask("textDocument/codeAction", asked).as_array().unwrap().len();
        editor.stop();
        count
    };
    assert_eq!(fixes(Editor::start(), json!({ "diagnostics": [], "only": ["quickfix"] })), 1);
    assert_eq!(fixes(Editor::start(), json!({ "diagnostics": [], "only": ["source.organizeImports"] })), 0);
    assert_eq!(fixes(Editor::with(json!({})), json!({ "diagnostics": [] })), 0);
    let mut plain = Editor::with(json!({}));
    assert_eq!(plain.ask_at("hover", "formulas = { a = 1, b = '‸a + 1' }")["contents"]["kind"], "plaintext");
    plain.stop();
}

#[test]
fn keystrokes_that_wait_share_a_compilation() {
    let mut editor = Editor::start();
    editor.open("game.toml", "extends = 'srd5'");
    let uri = editor.uri("game.toml");
    for version in 2..=200 {
        let text = format!("extends = 'srd5'\nformulas.own = '{}'", if version == 200 { "1 +" } else { "1" });
        editor.tell(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [{ "text": text }] }),
        );
    }
    assert!(
        std::iter::repeat_with(|| editor.diagnostics("game.toml")).take_while(|found| *found == json!([])).count()
            < 198
    );
    editor.stop();
}

#[test]
fn each_bundled_file_is_plain_toml_and_opens_without_an_error() {
    let mut editor = Editor::start();
    let name = |path: &PathBuf| path.strip_prefix(project("rulesets")).unwrap().to_string_lossy().into_owned();
    for path in &files_under(project("rulesets")) {
        editor.table.write(&name(path), std::fs::read(path).unwrap());
    }
    for path in &bundled_files() {
        let text = std::fs::read_to_string(path).unwrap();
        let found = editor.open(&name(path), &text);
        assert!(found.as_array().unwrap().iter().all(|problem| problem["severity"] != 1), "{path:?}: {found}");
        assert_eq!(newer_toml(&text), None, "{path:?}");
    }
    editor.stop();
}

/// Where a text has a line break or last comma in an inline table, which editors underline since TOML 1.0 forbids them.
fn newer_toml(text: &str) -> Option<usize> {
    use toml_parser::lexer::TokenKind::*;
    let (mut open, mut last) = (Vec::new(), Eof);
    for token in toml_parser::Source::new(text).lex().filter(|token| token.kind() != Whitespace) {
        match (token.kind(), open.last()) {
            (Newline, Some(LeftCurlyBracket)) => return Some(token.span().start()),
            (RightCurlyBracket, _) if last == Comma => return Some(token.span().start()),
            (kind @ (LeftCurlyBracket | LeftSquareBracket), _) => open.push(kind),
            (RightCurlyBracket | RightSquareBracket, _) => open.truncate(open.len() - 1),
            _ => {}
        }
        last = token.kind();
    }
    None
}

#[test]
fn watching_outlasts_its_folder() {
    let table = Table::new();
    table.write("rules/game.toml", "formulas.luck = 1");
    let mut child = table
        .command("gen rules/game.toml --watch --format jsonl")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let seen = [1, 22, 333].map(|luck| {
        let line = lines.next().unwrap();
        std::fs::remove_dir_all(table.path("rules")).unwrap();
        table.write("rules/game.toml", format!("formulas.luck = {}", luck * 10));
        serde_json::from_str::<Json>(&line).unwrap()["values"]["luck"].as_i64().unwrap()
    });
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(seen, [1, 10, 220]);
}

#[test]
fn watching_follows_a_base_that_is_saved_by_renaming() {
    let table = Table::new();
    table
        .write("rules/base.toml", "stats.luck = 'Luck'\ncreate.steps = ['luck = 1d1000']")
        .write("game.toml", "extends = 'rules/base.toml'");
    let mut child = table
        .command("gen game.toml --watch --format jsonl")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut luck =
        || serde_json::from_str::<Json>(&lines.next().unwrap().unwrap()).unwrap()["values"]["luck"].as_i64().unwrap();
    let first = luck();
    let later = [1000, 2000].map(|bonus| {
        table.write("rules/new", format!("stats.luck = 'Luck'\ncreate.steps = ['luck = 1d1000 + {bonus}']"));
        std::fs::rename(table.path("rules/new"), table.path("rules/base.toml")).unwrap();
        luck()
    });
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(later, [first + 1000, first + 2000]);
}

#[test]
fn each_shell_gets_completions() {
    ["bash", "zsh", "fish", "powershell"]
        .into_iter()
        .for_each(|shell| assert!(Table::new().ok(&format!("completions {shell}")).contains("RULEKIT_COMPLETE")));
    let table = Table::with_hero("hyrule --set name=Tarin");
    let offered = |line: &str| {
        let mut command = table.command(&format!("-- rulekit {line}"));
        command.env("RULEKIT_COMPLETE", "fish");
        crate::support::finish(command)
            .out
            .lines()
            .map(|line| line.split('\t').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(offered("uneq"), ["unequip"]);
    assert_eq!(offered("do hero.toml da"), ["damage"]);
    assert_eq!(offered("do hero.toml damage am"), ["amount="]);
    assert_eq!(offered("buy hero.toml to"), ["torch"]);
    assert_eq!(offered("drop hero.toml b"), ["backpack"]);
    assert_eq!(offered("retire hero.toml --who t"), ["Tarin"]);
    assert_eq!(offered("retire hero.toml --who 2,t"), ["2,Tarin"]);
    assert_eq!(offered("gen hyrule --set or"), ["origin="]);
}
