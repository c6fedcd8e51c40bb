//! Colours, hints, the outline, references, renaming and tests, in an editor.

use std::path::{Path, PathBuf};

use rulekit::editor::{Colour, CompletionKind as Kind, Document, Position, Range};
use rulekit::{Files, Generator, Options, Origin, Rules};
use serde_json::json;

use crate::editor_client::Editor;
use crate::support::project_text;

/// Some files, of which the first is open.
#[derive(Clone)]
struct Folder(Vec<(PathBuf, String)>);

impl Files for Folder {
    fn read(&self, path: &Path, _: usize) -> std::io::Result<Vec<u8>> {
        Ok(self.0.iter().find(|(own, _)| own == path).ok_or(std::io::ErrorKind::NotFound)?.1.clone().into())
    }
}

fn offset(text: &str, Position { line, column }: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(line as usize).map(str::len).sum();
    start + String::from_utf16(&text[start..].encode_utf16().take(column as usize).collect::<Vec<_>>()).unwrap().len()
}

impl Folder {
    fn new(files: &[(&str, &str)]) -> Self {
        Self(files.iter().map(|&(name, text)| (name.into(), text.to_owned())).collect())
    }

    fn open(&self) -> Document {
        let mut document = Document::new(self.0[0].0.clone(), &self.0[0].1);
        document.accept(document.analyse(self));
        document
    }

    fn at(&self, start: &str) -> Position {
        let before = &self.0[0].1[..self.0[0].1.find(start).unwrap()];
        Position {
            line: before.matches('\n').count() as u32,
            column: before.rsplit('\n').next().unwrap().encode_utf16().count() as u32,
        }
    }

    /// Through the language server, which alone can read a test's commands.
    fn renamed(&self, at: Position, new: &str) -> Result<Self, String> {
        let (mut editor, mut renamed) = (Editor::start(), self.clone());
        self.0.iter().for_each(|(path, text)| _ = editor.table.write(path.to_str().unwrap(), text));
        let first = self.0[0].0.to_str().unwrap();
        editor.open(first, &self.0[0].1);
        let place = json!({ "line": at.line, "character": at.column });
        let edit = editor.ask(
            "textDocument/rename",
            json!({ "textDocument": { "uri": editor.uri(first) }, "position": place, "newName": new }),
        );
        for (path, text) in &mut renamed.0 {
            for change in edit["changes"][editor.uri(path.to_str().unwrap())].as_array().into_iter().flatten().rev() {
                let [start, end] = ["start", "end"].map(|end| {
                    let [line, column] =
                        ["line", "character"].map(|part| change["range"][end][part].as_u64().unwrap() as u32);
                    offset(text, Position { line, column })
                });
                text.replace_range(start..end, new);
            }
        }
        editor.stop();
        edit["message"].as_str().map_or(Ok(renamed), |why| Err(why.to_owned()))
    }
}

const GAME: &str = r#"stats.might = "Might, or 1d6 in prose"
stats.hp = "Health"
formulas."half(score)" = "score / 2"
rolls.shove = "2d6! + half(might)"
items.rope = { tags = ["tool"], bonus.might = 1, note = "é🎲 {if(has(#tool), \"{+might} more\", 'might')}" }
create.steps = ["might = 3d6", "let extra = 1d4", "hp = might + extra", { give = "rope" }]
actions.damage = { inputs.amount.min = 0, steps = ["hp -= amount"] }
sheet.sections = [{ title = "might", values = ["might", "hp"] }]

[[tests]]
name = "might and hp"
set.might = 9
dice = [2]
commands = ["do damage amount=1", "do might += 1", "give rope", "drop rope"]
expect = { might = 11, hp = 10 }
"#;

#[test]
fn only_formulas_and_holes_are_coloured() {
    let colours = Folder::new(&[("game.toml", GAME)]).open().colours();
    let on_line = |line: u32| -> Vec<(&str, Colour)> {
        let own = colours.iter().filter(|(range, colour)| range.start.line == line && *colour != Colour::Operator);
        own.map(|(range, colour)| (&GAME[offset(GAME, range.start)..offset(GAME, range.end)], *colour)).collect()
    };
    let [value, function, group] = [Kind::Value, Kind::Function, Kind::Group].map(Colour::Name);
    assert_eq!(on_line(0), []);
    assert_eq!(on_line(2), [("score", Colour::Local), ("2", Colour::Number)]);
    assert_eq!(on_line(3), [("2d6", Colour::Dice), ("!", Colour::Dice), ("half", function), ("might", value)]);
    let (open, close) = (("{", Colour::Hole), ("}", Colour::Hole));
    assert_eq!(
        on_line(4),
        [open, ("if", function), ("has", function), ("#tool", group), open, ("might", value), close, close]
    );
    assert_eq!(on_line(5).last(), Some(&("rope", Colour::Name(Kind::Thing))));
    assert_eq!(on_line(7), [("might", value), ("hp", value)]);
}

#[test]
fn a_roll_has_its_range_and_mean_beside_it() {
    let text = "stats.a = \"A 1d8\"\nrolls.x = \"4d6kh3\"\nrolls.y = '1d20 + a'\nrolls.z = \"1d20 >= 16\"\ncreate.steps = [\"a = 2d6 * 10\"]";
    let all = Range { start: Position { line: 0, column: 0 }, end: Position { line: 9, column: 0 } };
    let hints = Folder::new(&[("game.toml", text)]).open().hints(all);
    let hints: Vec<_> = hints.iter().map(|(at, hint)| (at.line, at.column, &**hint)).collect();
    let expected = [
        (1, 18, "3 to 18, mean 12.24"),
        (2, 20, "1d20: 1 to 20, mean 10.5"),
        (3, 22, "25.00% true"),
        (4, 30, "20 to 120, mean 70"),
    ];
    assert_eq!(hints, expected);
}

#[test]
fn a_name_is_changed_wherever_it_is_that_name_and_nowhere_else() {
    let folder = Folder::new(&[("game.toml", GAME)]);
    let text = |start: &str, new: &str| folder.renamed(folder.at(start), new).unwrap().0.remove(0).1;
    let prose = [("'brawn'", "'might'"), ("title = \"brawn\"", "title = \"might\""), ("brawn and hp", "might and hp")];
    let expected = prose.iter().fold(GAME.replace("might", "brawn"), |text, (new, old)| text.replace(new, old));
    assert_eq!([text("might = \"M", "brawn"), text("might + extra", "brawn")], [&*expected; 2]);
    for (start, old) in [
        ("half(might", "half"),
        ("score /", "score"),
        ("extra = ", "extra"),
        ("rope = ", "rope"),
        ("damage = ", "damage"),
        ("amount\"]", "amount"),
    ] {
        assert_eq!(text(start, "z"), GAME.replace(old, "z"), "{old}");
    }
    assert_eq!(folder.open().references(folder.at("hp = \"H"), &folder, &[]).len(), 5);
}

#[test]
fn renaming_reaches_bases_and_variants_and_refuses_what_would_change_the_rules() {
    let base =
        "stats.might = 'M'\nformulas.guard = '10 + might'\nformulas.reach = 'guard'\ncreate.steps = ['might = 3d6']";
    let variant = "extends = 'base.toml'\nformulas.guard = '12 + might'";
    let unrelated = "stats.might = 'M'\ncreate.steps = ['might = 1']";
    for order in [[0, 1, 2], [1, 0, 2]] {
        let files = [("base.toml", base), ("variant.toml", variant), ("other.toml", unrelated)];
        let folder = Folder::new(&order.map(|place| files[place]));
        for (start, old) in [("might'", "might"), ("guard = ", "guard")] {
            let renamed = folder.renamed(folder.at(start), "z").unwrap().0;
            assert_eq!(
                [&renamed[0].1, &renamed[1].1],
                [&folder.0[0].1.replace(old, "z"), &folder.0[1].1.replace(old, "z")]
            );
            assert_eq!(renamed[2].1, unrelated);
        }
        assert!(
            ["reach", "two words", "2d6", "and"].iter().all(|new| folder.renamed(folder.at("might'"), new).is_err())
        );
    }
    let folder = Folder::new(&[("mine.toml", "extends = 'hyrule'\nformulas.AC = '12 + DEX'")]);
    assert!(
        ["AC", "DEX"].iter().all(|name| folder.renamed(folder.at(name), "z").is_err_and(|why| why.contains("bundled")))
    );
}

#[test]
fn each_stat_and_action_of_a_real_game_can_be_renamed_and_its_tests_still_pass() {
    let table = crate::support::Table::new();
    for game in ["hyrule", "cairn"] {
        let folder = Folder::new(&[("game.toml", &project_text(&format!("rulesets/{game}.toml")))]);
        let sections =
            folder.open().outline().into_iter().filter(|section| ["stats", "actions"].contains(&&*section.name));
        for symbol in
            sections.flat_map(|section| section.parts).filter(|symbol| !["advance", "name"].contains(&&*symbol.name))
        {
            let renamed = folder
                .renamed(symbol.at.start, "another_name")
                .unwrap_or_else(|why| panic!("{game} {}: {why}", symbol.name));
            let rules = Rules::load(&Origin::File("game.toml".into()), &renamed).unwrap();
            Generator::new(rules, &Options::default()).unwrap().maker().unwrap().character(0).unwrap().sheet().unwrap();
            let ran = table.write("game.toml", &renamed.0[0].1).run("test game.toml");
            assert_eq!(ran.code, Some(0), "{game} {}: {}", symbol.name, ran.err);
        }
    }
}

#[test]
fn the_server_gives_tokens_an_outline_edits_and_runs_a_test() {
    let mut editor = Editor::start();
    let (text, file) =
        (GAME.replace("hp = 10", "hp = 12"), json!({ "textDocument": { "uri": editor.uri("game.toml") } }));
    editor.table.write("variant.toml", "extends = 'game.toml'\nformulas.twice = '2 * hp'");
    editor.open("game.toml", &text);
    // `score` is the first word that is coloured, and a parameter is the fifth type.
    assert_eq!(
        editor.ask("textDocument/semanticTokens/full", file.clone())["data"].as_array().unwrap()[..5],
        [2, 26, 5, 4, 0]
    );
    let names: Vec<_> = editor
        .ask("textDocument/documentSymbol", file.clone())
        .as_array()
        .unwrap()
        .iter()
        .map(|symbol| symbol["name"].clone())
        .collect();
    assert_eq!(
        (&names[..3], names.last()),
        (&["stats", "might", "hp"].map(|name| json!(name))[..], Some(&json!("might and hp")))
    );
    editor.table.write("game.toml", &text);
    let edit = editor.ask(
        "textDocument/rename",
        json!({ "textDocument": file["textDocument"], "position": { "line": 1, "character": 7 }, "newName": "life" }),
    );
    assert_eq!(
        [editor.uri("game.toml"), editor.uri("variant.toml")].map(|uri| edit["changes"][uri].as_array().unwrap().len()),
        [5, 1]
    );
    let run = editor.ask("textDocument/codeLens", file)[0]["command"].take();
    assert_eq!(editor.ask("workspace/executeCommand", run.clone()), "0 tests passed, 1 failed");
    editor.change("game.toml", GAME);
    assert_eq!(editor.ask("workspace/executeCommand", run), "1 test passed");
    editor.stop();
}

#[test]
fn the_extension_knows_every_section_and_its_snippets_make_a_sound_ruleset() {
    let table = crate::support::Table::new();
    let sections = serde_json::from_str::<serde_json::Value>(&table.ok("schema")).unwrap()["properties"]
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .collect::<Vec<_>>();
    assert!(project_text("editors/vscode/src/rulesets.ts").contains(&format!("\"{}\"", sections.join(" "))));
    let snippets: serde_json::Value =
        serde_json::from_str(&project_text("editors/vscode/language/snippets.json")).unwrap();
    let lines = snippets.as_object().unwrap().values().flat_map(|snippet| snippet["body"].as_array().unwrap());
    let text: String = lines.map(|line| format!("{}\n", line.as_str().unwrap())).collect();
    let mut parts = text.split("${");
    let start = parts.next().unwrap().to_owned();
    let filled = parts.fold(start, |filled, part| filled + &part.split_once(':').unwrap().1.replacen('}', "", 1));
    table.write("mine.toml", filled).ok("check mine.toml");
    table.ok("test mine.toml");
}

#[test]
fn renaming_follows_what_is_matched_by_spelling() {
    let game = "game.helpers = ['ports']\nstats = { y = 'Y', job.type = 'thing', port = 'Port' }\nfeatures.thief.tags = 'j'\n\
        items.boat_hook = {}\ntables.hd = { thief = 4 }\ntables.ports = { roll = '1d2', 1 = 'Dover', 2 = 'Rye' }\n\
        tables.finds = { file = 'finds.csv', types.prize = 'thing' }\n\
        actions.hurt = { inputs.amount = {}, steps = ['y -= amount'] }\nactions.award = { inputs.amount = {}, steps = ['y += amount'] }\n\
        create.steps = [{ choose = 'job', from = '#j', then = 'give' }, 'y = hd(job)', 'port = ports', 'let found = roll(finds)', { give = 'found.prize' }]\n\
        tests = [{ commands = ['do hurt amount=1', 'do award amount=5', 'give \"2 boat hooks\"'], expect.y = 8 }]";
    let folder = Folder::new(&[("game.toml", game), ("finds.csv", "d2,Prize,Note\n1-2,Boat hook,x\n")]);
    let renamed = |start: &str| folder.renamed(folder.at(start), "z").unwrap().0;
    assert_eq!(renamed("thief.tags")[0].1, game.replace("thief", "z"));
    assert_eq!(renamed("ports = {")[0].1, game.replace("ports", "z"));
    assert_eq!(renamed("amount = {}")[0].1, game.replacen("amount", "z", 2).replace("hurt amount", "hurt z"));
    let hook = renamed("boat_hook");
    assert_eq!(
        [&*hook[0].1, &*hook[1].1],
        [&*game.replace("boat_hook", "z").replace("boat hooks", "z"), "d2,Prize,Note\n1-2,z,x\n"]
    );
}

#[test]
fn renaming_is_refused_where_the_rules_would_quietly_change() {
    let variant = "extends = 'game.toml'\nformulas.zed = 7";
    for (game, start, why) in [
        ("formulas = { old = 1, k = 'old' }", "old = ", "variant.toml:2"),
        ("items.old.tags = 'w'\nformulas.k = \"count(w for w in #w where w.name == 'Old')\"", "old.", "compares with"),
        ("items = { old.tags = 'w', sword.tags = 'w', fine.version_of = '#w' }", "old.", "order of their ids"),
        ("stats.a.start = 1\nactions.advance.steps = ['a += 1']", "advance", "looks for"),
        ("items.a.keen = 1\nformulas.k = 'a.keen'", "keen'", "cannot be renamed"),
    ] {
        let folder =
            Folder::new(&[("game.toml", game), ("variant.toml", if why.contains("variant") { variant } else { "" })]);
        let refusal = folder.renamed(folder.at(start), "zed").err().unwrap_or_default();
        assert!(refusal.contains(why), "{game}: {refusal}");
    }
}
