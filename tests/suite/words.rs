//! The player's own words, and the smaller ways of choosing.

use rulekit::{Asks, Attempt, Campaign, Options, Reply, Request, Rules, Task, Value};
use serde_json::json;

use crate::support::{Table, values};

const GAME: &str = r#"
stats = { concept = "Concept", home = "Home" }
features.vow = { named = true, state = { foe = "", progress = { boxes = 3, ticks = 2 } } }
create.steps = [{ ask = "concept" }, { choose = "home", from = ["Fen", "Fell"], other = true }]
actions.swear = [{ ask = "goal" }, { give = "vow", with.name = "goal" }]
actions.strive = { inputs.oath.type = "thing", steps = ["oath.progress += 3"] }
sheet.sections = [{ values = ["concept", "home"] }, { title = "Vows", list = "held(vow)", sort = "it.name", blank = 2 }]
"#;

#[test]
fn a_prompt_takes_words_beside_the_list() {
    let mut campaign = Campaign::empty(Rules::parse("game.toml", GAME).unwrap(), 1);
    let request = Request::new(Task::Make(Options::default(), 1), Asks::OpenChoices);
    let replies = [Reply::Text("Spy, {retired}".into()), Reply::Options(vec![2]), Reply::Text("Mars".into())];
    assert!(
        matches!(campaign.attempt(&request, &replies[..2]).unwrap(), Attempt::Ask(question) if question.label == "Home")
    );
    assert!(matches!(campaign.attempt(&request, &replies).unwrap(), Attempt::Done(_)));
    let mut party = campaign.party().unwrap();
    let words = ["concept", "home"].map(|name| party.one(None).unwrap().value(name).unwrap());
    assert_eq!(words, ["Spy, {retired}", "Mars"].map(|text| Value::Text(text.into())));
}

#[test]
fn named_things_are_kept_apart_sorted_and_drawn() {
    let table = Table::new();
    table.write("game.toml", GAME).ok("gen game.toml --save hero.toml");
    table.refuses("do swear", "needs your own words for `goal`");
    table.play(&["do swear 'goal=Vow 10'", "do swear 'goal=vow 9 <b>'", "do strive 'oath=vow 10'"]);
    table.refuses("drop vow", "not clear which Vow");
    let sheet = table.play(&["show"]);
    assert!(
        sheet.find("vow 9 <b> progress □□□").unwrap() < sheet.find("Vow 10 progress (1 and 1 of 2) ■◩□").unwrap(),
        "{sheet}"
    );
    assert_eq!(sheet.lines().filter(|line| line.contains("_____")).count(), 3);
    assert!(!table.play(&["show --format html"]).contains("9 <b>"));
    table.play(&["do strive oath=vow#1", "do strive oath=vow#1", "amend 'vow 10' --with foe=Wyrm", "drop vow#2"]);
    assert_eq!(
        table.hero()["features"],
        json!([{ "id": "vow", "name": "Vow 10", "state": { "foe": "Wyrm", "progress": 6 } }])
    );
}

#[test]
fn a_choice_can_repeat_and_an_answer_can_stand() {
    let game = "stats = { a.start = 0, b.start = 0 }
        create.steps = [{ choose = 'up', from = ['a', 'b'], count = 3, repeats = true }, { each = 'one', in = 'up', do = ['one += 1'] }]";
    assert_eq!(values(game, "--set up=a,b,a"), json!({ "a": 2, "b": 1 }));
    assert_eq!(values(game, "--set up=a --set every.up=b"), json!({ "a": 1, "b": 2 }));
    assert_eq!(Table::new().write("g.toml", game).json("odds 'a == 3' --in g.toml")["mean_fraction"], "1/8");
}

#[test]
fn a_pool_is_kept_and_read() {
    let game = "stats = { pool = 'Pool', finds = { start = [] } }\nformulas.doubles = 'count(different(pool)) < 3'
        create.steps = ['pool = dice_of(3d6)', 'finds += min(pool)']";
    assert_eq!(values(game, "--dice 4,2,4"), json!({ "pool": [4, 2, 4], "finds": [2], "doubles": true }));
    assert_eq!(Table::new().write("g.toml", game).json("odds doubles --in g.toml")["mean_fraction"], "4/9");
}

#[test]
fn a_ladder_names_numbers_on_the_sheet_in_rolls_and_in_odds() {
    let table = Table::new();
    table.write(
        "game.toml",
        "stats.sly = { start = 2, ladder = 'rungs' }\ntables.rungs = { 1 = 'Average', 2 = 'Fair', 3 = 'Good' }",
    );
    assert!(table.ok("gen game.toml --save hero.toml").contains("Fair (+2)"));
    assert!(table.ok("roll '1dF + sly' --as hero.toml --dice 1").ends_with("= Good (+3)\n"));
    assert!(table.ok("odds '1dF + sly' --as hero.toml").contains("Average (+1)"));
}
