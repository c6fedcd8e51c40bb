//! Questions as data, and as menus in a terminal.

use rulekit::{Asks, Attempt, Campaign, Command, Options, Question, Reply, Request, Rules, Task, Value};
use serde_json::json;

const GAME: &str = r##"
    stats = { STR = "Strength", DEX = "Dexterity", WIT = "Wits", luck = "Luck", gifts = "Gifts" }
    tables.cost = { 8 = 0, 10 = 2, 12 = 5 }
    features.giant = { tags = "folk", requires = "STR >= 13" }
    features.elf = { tags = "folk", bonus.DEX = 1 }
    features.human.tags = "folk"
    actions.heal = { inputs.amount = { min = 1, max = 6 }, steps = ["luck += amount"] }
    create.steps = [
      { spend = 7, on = ["STR", "DEX", "WIT"], cost = "cost", id = "scores", label = "Scores" },
      { choose = "folk", from = "#folk", then = "give" },
      { choose = "gifts", from = ["Bread, stale", "Wine, sour", "Salt"], count = 2 },
      "luck = 2d6",
    ]"##;

fn pick(places: &[usize]) -> Reply {
    Reply::Options(places.to_vec())
}

fn attempt(replies: &[Reply]) -> (Campaign, Option<Question>) {
    let mut campaign = Campaign::empty(Rules::parse("game.toml", GAME).unwrap(), 1);
    let request = Request::new(Task::Make(Options::default(), 1), Asks::Everything);
    match campaign.attempt(&request, replies).unwrap() {
        Attempt::Ask(question) => (campaign, Some(*question)),
        Attempt::Done(_) => (campaign, None),
    }
}

/// 12 Strength, 10 Dexterity, which leaves 8 Wits; a human with bread and wine; real dice.
fn replies() -> Vec<Reply> {
    vec![
        pick(&[2]),
        pick(&[1]),
        pick(&[1]),
        pick(&[0, 1]),
        pick(&[1]),
        Reply::Text("6 5".into()),
        Reply::Text("Ada".into()),
    ]
}

#[test]
fn replies_make_the_character_and_nothing_changes_before_the_last() {
    let replies = replies();
    for given in 0..replies.len() {
        let (campaign, question) = attempt(&replies[..given]);
        assert_eq!((question.unwrap().place, campaign.log().unwrap().len()), (given, 0));
    }
    let (campaign, question) = attempt(&replies);
    let mut party = campaign.party().unwrap();
    let mut ada = party.character("Ada").unwrap();
    let values = ["STR", "DEX", "WIT", "luck", "gifts"].map(|name| ada.value(name).unwrap());
    assert!(question.is_none());
    assert_eq!(json!(values), json!([12, 10, 8, 11, ["Bread, stale", "Wine, sour"]]));
}

#[test]
fn a_question_says_what_is_open_and_why_the_rest_is_not() {
    let asked = |given: usize| json!(attempt(&replies()[..given]).1.unwrap());
    let notes =
        json!([{ "name": "8", "note": "costs 0 of the 2 left" }, { "name": "10", "note": "costs 2 of the 2 left" }]);
    assert_eq!((&asked(1)["label"], &asked(1)["options"]), (&json!("Scores: DEX"), &notes));
    let folk = asked(2);
    assert_eq!(
        (&folk["kind"], &folk["options"][0]["name"], &folk["barred"][0]["name"]),
        (&json!("pick"), &json!("Elf"), &json!("Giant"))
    );
    assert!(folk["barred"][0]["note"].as_str().unwrap().contains("STR >= 13"));
    assert_eq!((&asked(5)["kind"], &asked(5)["dice"]), (&json!("faces"), &json!("2d6")));
    assert_eq!(asked(5)["label"], "Roll 2d6 for Luck");
}

#[test]
fn a_wrong_reply_brings_its_question_back() {
    for (place, wrong, why) in [
        (0, pick(&[3]), "pick 1 option"),
        (1, Reply::Leave, "pick 1 option"),
        (3, pick(&[0, 0]), "pick 2 options"),
        (3, Reply::Text("Salt".into()), "pick 2 options"),
        (5, Reply::Text("7 1".into()), "a d6 cannot show 7"),
        (5, Reply::Text("1".into()), "2d6 cannot come to 1"),
        (5, Reply::Text("1 2 3".into()), "type 2 faces"),
    ] {
        let mut replies = replies();
        replies[place] = wrong;
        let question = attempt(&replies).1.unwrap();
        assert!(question.place == place && question.refusal.as_ref().unwrap().contains(why), "{question:?}");
    }
}

#[test]
fn an_action_asks_for_its_input() {
    let (mut campaign, request) = (attempt(&replies()).0, Request::new(Command::Do("heal".into()), Asks::OpenChoices));
    for replies in [vec![], vec![Reply::Leave], vec![Reply::Text("9".into())]] {
        assert!(matches!(campaign.attempt(&request, &replies).unwrap(), Attempt::Ask(question) if question.place == 0));
    }
    assert!(matches!(campaign.attempt(&request, &[Reply::Text("4".into())]).unwrap(), Attempt::Done(_)));
    assert_eq!(campaign.party().unwrap().character("1").unwrap().value("luck").unwrap(), Value::Number(15));
}

#[test]
fn threads_share_rules_and_each_adds_its_own_formulas() {
    let rules = Rules::parse("game.toml", GAME).unwrap();
    let luck = |least: i64| {
        let options = Options { filter: Some(format!("luck == {least}")), ..Options::default() };
        let mut campaign = Campaign::new(rules.clone(), &options, 1).unwrap();
        campaign.apply(Command::Assign(format!("luck *= {least}"))).unwrap();
        campaign.party().unwrap().character("1").unwrap().value("luck").unwrap()
    };
    let both = std::thread::scope(|scope| {
        [3, 11].map(|least| scope.spawn(move || luck(least))).map(|thread| thread.join().unwrap())
    });
    assert_eq!(both, [9, 121].map(Value::Number));
}

#[cfg(unix)]
#[test]
fn menus_in_a_terminal_take_keys_and_go_back() {
    const DOWN: &str = "\x1b[B";
    let table = crate::support::Table::new();
    table.write("game.toml", GAME);
    let mut command = std::process::Command::new("sh");
    let script = "stty cols 100 rows 40; exec \"$0\" gen game.toml -i --save hero.toml";
    command.args(["-c", script, env!("CARGO_BIN_EXE_rulekit")]).current_dir(table.path(""));
    let mut terminal = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
    for (asked, keys) in [
        ("Scores: STR", format!("{DOWN}\r")),
        ("Scores: DEX", "\x1b".to_owned()),
        ("Scores: STR", format!("{DOWN}{DOWN}{DOWN}\r")),
        ("costs 2 of the 2 left", format!("{DOWN}\r")),
        ("Not Giant", String::new()),
        ("Folk", "hum\r".to_owned()),
        ("Gifts", format!(" {DOWN} \r")),
        ("Who rolls", format!("{DOWN}\r")),
        ("Roll 2d6", "9 9\r".to_owned()),
        ("cannot show 9", String::new()),
        ("Roll 2d6", "6 5\r".to_owned()),
        ("Name", "Ada\r".to_owned()),
        ("Ada saved in hero.toml", String::new()),
    ] {
        terminal.exp_string(asked).unwrap();
        terminal.send(&keys).unwrap();
        terminal.flush().unwrap();
    }
    let ada = table.hero();
    assert_eq!(
        ada["values"],
        json!({ "STR": 12, "DEX": 10, "WIT": 8, "luck": 11, "gifts": ["Bread, stale", "Wine, sour"] })
    );
    assert_eq!(ada["features"][0]["id"], "human");
}
