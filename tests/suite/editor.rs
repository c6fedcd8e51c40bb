//! The schema, the language server over its real transport, and watching files.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value as Json, json};

use crate::support::{Table, project};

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
    let files = ["rulesets", "rulesets/srd5", "rulesets/variants"]
        .into_iter()
        .flat_map(|folder| project(folder).read_dir().unwrap())
        .map(|entry| entry.unwrap().path());
    for path in files.filter(|path| path.is_file()).chain([table.path("mine.toml")]) {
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

struct Editor {
    table: Table,
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Editor {
    fn start() -> Self {
        Self::with(json!({ "textDocument": {
        "hover": { "contentFormat": ["markdown"] },
        "codeAction": { "codeActionLiteralSupport": {}, "isPreferredSupport": true },
        "publishDiagnostics": { "relatedInformation": true },
    } }))
    }

    fn with(capabilities: Json) -> Self {
        let table = Table::new();
        let mut server = table.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut editor = Self { replies: BufReader::new(server.stdout.take().unwrap()), table, server };
        assert_eq!(
            editor.ask("initialize", json!({ "capabilities": capabilities }))["capabilities"]["hoverProvider"],
            true
        );
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        url::Url::from_file_path(self.table.path("").canonicalize().unwrap().join(name)).unwrap().into()
    }

    fn tell(&mut self, method: &str, params: Json) {
        Message::from(Notification::new(method.to_owned(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn next(&mut self) -> Json {
        json!(Message::read(&mut self.replies).unwrap().unwrap())
    }

    fn ask(&mut self, method: &str, params: Json) -> Json {
        Message::from(Request::new(1.into(), method.to_owned(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        std::iter::repeat_with(|| self.next()).find(|message| message["id"] == 1).unwrap()["result"].take()
    }

    fn diagnostics(&mut self, name: &str) -> Json {
        let uri = self.uri(name);
        std::iter::repeat_with(|| self.next()).find(|message| message["params"]["uri"] == uri).unwrap()["params"]["diagnostics"].take()
    }

    fn open(&mut self, name: &str, text: &str) -> Json {
        self.tell(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": self.uri(name), "languageId": "toml", "version": 1, "text": text } }),
        );
        self.diagnostics(name)
    }

    fn change(&mut self, name: &str, text: &str) -> Json {
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.uri(name), "version": 2 }, "contentChanges": [{ "text": text }] }),
        );
        self.diagnostics(name)
    }

    /// Opens a text, and asks at the place that `‸` marks in it.
    fn ask_at(&mut self, method: &str, text: &str) -> Json {
        let before = text.split('‸').next().unwrap();
        let position = json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() });
        self.open("asked.toml", &text.replace('‸', ""));
        self.ask(
            &format!("textDocument/{method}"),
            json!({ "textDocument": { "uri": self.uri("asked.toml") }, "position": position }),
        )
    }

    fn stop(mut self) {
        self.ask("shutdown", json!(null));
        self.tell("exit", json!(null));
        assert!(self.server.wait().unwrap().success());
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
        .for_each(|shell| assert!(Table::new().ok(&format!("completions {shell}")).contains("unequip")));
}
