//! Playing at a table: each change happens once, on the save as it is.

use std::sync::atomic::Ordering;

use super::visitor::{SAVE, Session, Visitor};

#[test]
fn a_resource_goes_down_and_up_with_no_minus_key() {
    let session = Session::new();
    let health = || session.visitor("Ash").get("").click("Health");
    health().press("Damage", &[("in.amount", "7")]).has("Health 50 → 43");
    health().press("+ Gain", &[("amount", "2")]);
    health().press("− Lose", &[("amount", "5")]);
    health().press("Shift", &[("in.by", "10"), ("sign.in.by", "-")]);
    assert_eq!(session.number("Ash", "hp"), 30);
    health().press("Set to", &[("amount", "11")]);
    assert_eq!((session.number("Ash", "hp"), session.number("Bo", "hp")), (11, 50));
    health().has("hp 11");
}

#[test]
fn a_form_that_is_sent_twice_counts_once_even_after_a_restart_or_an_undo() {
    let mut session = Session::new();
    let send =
        |session: &Session| session.visitor("Ash").post("do", "token=t&m=1&verb=action&action=damage&in.amount=3").ok();
    send(&session);
    send(&session).has("50 → 47");
    session.restart();
    send(&session).press("Undo", &[]);
    assert_eq!(session.number("Ash", "hp"), 50);
    send(&session).has("Undone");
    session.master().does("m=2&verb=note&words=meanwhile");
    session.visitor("Bo").post("do", "token=u&m=2&verb=gain&stat=money&amount=1").press("Undo", &[]);
    session.master().does("m=2&verb=note&words=later");
    session.visitor("Bo").post("do", "token=u&m=2&verb=gain&stat=money&amount=1").ok();
    assert_eq!(session.number("Bo", "money"), 20);
    assert_eq!(session.number("Ash", "hp"), 50);
}

#[test]
fn two_pages_from_the_same_moment_both_count() {
    let session = Session::new();
    let pages = [session.visitor("Ash").get(""), session.master().get("sheet?m=1")];
    for (health, wand) in pages.map(|page| (page.click("Health"), page.click("Wand"))) {
        health.press("− Lose", &[("amount", "4")]).ok();
        wand.press("Spend", &[]).ok();
    }
    assert_eq!(session.number("Ash", "hp"), 42);
    session.visitor("Ash").get("").click("Wand").has("1 of 3 left");
}

#[test]
fn a_stale_page_rolls_nothing_back() {
    let (session, ash) = (Session::new(), |session: &Session| session.visitor("Ash"));
    ash(&session).does("m=1&verb=note&words=first");
    let result = ash(&session).does("m=1&verb=note&words=second");
    let (health, notes, wand) =
        (ash(&session).get("").click("Health"), ash(&session).get("more"), ash(&session).get("").click("Wand"));
    session.master().get("more?m=1").press("Strike out note 1", &[]).ok();
    session.master().does("m=1&verb=lose&stat=hp&amount=9");
    session.master().does("m=1&verb=give&thing=wand");
    let before = session.disk.text(SAVE);
    health.press("Set to", &[("amount", "49")]).has("changed to 41");
    notes.press("Strike out note 1", &[]).has("nothing was done");
    wand.press("Drop", &[]).has("nothing was done");
    result.press("Undo", &[]).has("Something else has happened");
    assert_eq!(before, session.disk.text(SAVE));
}

#[test]
fn undo_pressed_twice_takes_back_one_thing() {
    let session = Session::new();
    session.master().does("m=1&verb=lose&stat=hp&amount=1");
    let result = session.master().does("m=1&verb=lose&stat=hp&amount=2");
    result.press("Undo", &[]).ok();
    let undone = result.press("Undo", &[]).ok();
    assert_eq!(session.number("Ash", "hp"), 49);
    undone.press("Redo", &[]).ok();
    result.press("Undo", &[]).ok();
    assert_eq!(session.number("Ash", "hp"), 47);
}

#[test]
fn a_choice_in_an_action_is_asked_with_the_dice_so_far_and_they_stay() {
    let session = Session::new();
    let (before, question) =
        (session.disk.text(SAVE), session.visitor("Ash").get("actions").click("Gamble").press("Gamble", &[]));
    assert_eq!(before, session.disk.text(SAVE));
    session.master().does("m=2&verb=lose&stat=hp&amount=1");
    question.press("3", &[]).has(question.texts(".so-far li").last().unwrap());
    assert_eq!(session.number("Ash", "hp"), 47);
}

#[test]
fn giving_up_or_undoing_gives_a_player_the_same_dice_again() {
    let session = Session::new();
    let luck = || session.visitor("Ash").does("m=1&verb=action&action=gamble");
    let first = luck().texts(".so-far li");
    session.master().does("m=1&verb=lose&stat=hp&amount=1");
    luck().press("1", &[]).press("Undo", &[]).ok();
    assert_eq!(luck().texts(".so-far li"), first);
    luck().press("1", &[]).ok();
    assert_ne!(luck().texts(".so-far li"), first);
}

#[test]
fn a_few_ticks_are_kept_and_the_rules_choose_the_rest() {
    let session = Session::new();
    let action = "actions.pack.steps = [{ choose = 'kit', count = 3, from = [1, 2, 4, 8, 16], prefer = 'it' }, 'hp -= sum(kit)']";
    session.disk.edit("game.toml", "actions.shift", &format!("{action}\nactions.shift"));
    for (button, health) in [("Take", 25), ("Finish it", 0)] {
        session.visitor("Ash").does("m=1&verb=action&action=pack").press(button, &[("pick", "0")]).ok();
        assert_eq!(session.number("Ash", "hp"), health);
    }
}

#[test]
fn an_approach_is_rolled_from_the_sheet_and_an_aspect_is_written_where_it_stands() {
    let session = Session::bundled("fate-accelerated", 1);
    let sheet = || Visitor::new(&session.site, &session.site.links().unwrap()[2].path).get("");
    let mut result = sheet().click("Clever").press("Overcome", &[]);
    if !result.all("[data-kind=question]").is_empty() {
        result = result.press("Finish it", &[]);
    }
    assert_eq!(result.has("clever").all(".die").len(), 4);
    sheet().click("Trouble").press("Set", &[("amount", "Owes the mob")]).ok();
    sheet().has("High concept Trouble Owes the mob");
}

#[test]
fn the_partys_mule_is_everybodys() {
    let session = Session::bundled("adventure", 2);
    let player = Visitor::new(&session.site, &session.site.links().unwrap()[2].path);
    player.get("action?m=0&action=gain_porter").has("Ask the game master");
    session.master().does("m=0&verb=action&action=gain_porter&in.which=mule&finish=1");
    player.get("gear").click("Ration").press("Hand over", &[("to", "3"), ("count", "4")]).ok();
    player.get("gear").click("Mule").click("Ration ×4").press("Take", &[]).ok();
    player.get("gear").has("Ration ×4");
}

#[test]
fn a_reply_is_not_taken_for_another_option_when_the_options_have_changed() {
    let session = Session::new();
    let question = session.visitor("Ash").does("m=1&verb=action&action=gamble");
    session.disk.edit("game.toml", "[1, 2, 3]", "[10, 20, 30]");
    question.press("3", &[]).press("20", &[]);
    assert_eq!(session.number("Ash", "hp"), 30);
}

#[test]
fn a_roll_shows_its_dice_and_is_in_the_log() {
    let session = Session::new();
    let (might, result) = (session.number("Ash", "might"), session.visitor("Ash").get("").press("Roll Might", &[]));
    let [face, total] = [".die b", ".outcome"].map(|part| result.texts(part)[0].parse::<i64>().unwrap());
    assert_eq!(total, face + might);
    session.master().get("log").has(&format!("Ash Shove d20 {face} {total}"));
    session.visitor("Ash").does("m=1&verb=roll&formula=2d6%2B1&real=3+4").has("8").has("with real dice");
    let asked = session.visitor("Ash").does("m=1&verb=action&action=gamble&real=true");
    asked.press("Next", &[("text", "777")]).has("luck 777");
}

#[test]
fn gear_is_bought_handed_over_and_taken_from_the_stock() {
    let session = Session::new();
    let (ash, bo) = (session.visitor("Ash"), session.visitor("Bo"));
    ash.get("gear").click("Shop").click("Rope").press("Buy", &[("count", "3")]).ok();
    ash.get("shop").click("Rope").press("Buy", &[("count", "2")]).has("Not done");
    ash.get("gear").click("Rope").press("Hand over", &[("to", "2")]).ok();
    ash.get("gear").click("Rope").press("Hand over", &[("to", "0"), ("count", "2")]).ok();
    bo.get("gear").click("The party’s stock").click("Rope").press("Take", &[]).ok();
    bo.get("gear").has("Rope ×2");
    ash.get("gear").click("Money").press("Hand over", &[("amount", "4"), ("to", "2")]).ok();
    assert_eq!((session.number("Ash", "money"), session.number("Bo", "money")), (1, 24));
}

#[test]
fn the_game_master_overrules_makes_things_up_and_deals_with_all() {
    let session = Session::new();
    let master = session.master();
    master.get("actions?m=1").click("Feat").press("Feat", &[]).has("Not done").press("Overrule", &[]).has("overruled");
    let might = session.number("Ash", "might");
    master.get("find?m=1").press("Add", &[("thing", "Belt"), ("bonuses", "might=2")]).ok();
    master.get("").click("Damage").press("Damage", &[("in.amount", "1"), ("whom", "all")]).ok();
    master.get("tools").press("Share", &[("amount", "10")]).ok();
    assert_eq!(["hp", "might", "money"].map(|name| session.number("Ash", name)), [47, might + 2, 25]);
    master.get("more?m=2").press("Hand over", &[]).ok();
    master.get("more?m=2").press("Take out of play", &[]).ok();
    assert_eq!(session.number("Ash", "money"), 50);
    master.get("tools").press("Roll one up", &[("kind", "dog"), ("count", "2")]).press("Join", &[]).has("Dog 2");
    master.get("more?m=1").press("Odds", &[("formula", "1d4 + hp")]).has("mean 49.50");
}

#[test]
fn other_rules_are_adopted_and_given_up() {
    let session = Session::new();
    session.disk.write("gentle.toml", "extends = \"game.toml\"\ngame.name = \"Gentle\"");
    let tools = session.master().get("tools");
    let id = tools
        .all("option")
        .into_iter()
        .find(|option| option.inner_html() == "gentle.toml")
        .unwrap()
        .attr("value")
        .unwrap();
    let result = tools.press("Adopt", &[("ruleset", id)]).has("now Gentle");
    session.master().get("").has("Gentle");
    result.press("Undo", &[]).ok();
    assert_eq!(session.master().get("").texts("h1"), ["Lantern"]);
    assert_eq!(tools.press("Adopt", &[("ruleset", "gentle.toml")]).status, 404);
}

#[test]
fn an_edit_by_hand_shows_and_is_kept_with_its_comment() {
    let session = Session::new();
    let ash = session.visitor("Ash");
    let pulse = ash.get("pulse").source;
    assert_eq!(pulse, ash.get("pulse").source);
    session.disk.edit(SAVE, "\nhp = 50", "\nhp = 12 # ouch");
    assert_ne!(pulse, ash.get("pulse").source);
    ash.get("").has("12 / 50");
    ash.does("m=1&verb=lose&stat=hp&amount=1");
    ash.does("m=1&verb=lose&stat=hp&amount=1");
    assert!(session.disk.text(SAVE).contains("hp = 10 # ouch"));
    assert_eq!(session.disk.save(SAVE).campaign.log().unwrap()[1].command, "edited by hand");
}

#[test]
fn a_broken_save_or_ruleset_pauses_play_and_is_never_written_over() {
    for (file, old, new) in [(SAVE, "name = \"Bo\"", "name = \"Secretive"), ("game.toml", "+ might", "+ Secretive")] {
        let session = Session::new();
        let (ash, master) = (session.visitor("Ash"), session.master());
        session.disk.edit(file, old, new);
        ash.get("").has("50 / 50").has("Play is paused").lacks("Secretive");
        master.get("").has("Secretive").has("Ash");
        session.refuses(&ash, "m=1&verb=lose&stat=hp&amount=1", "has to mend a file");
        session.disk.edit(file, new, old);
        ash.does("m=1&verb=lose&stat=hp&amount=1");
        ash.get("").has("49 / 50").lacks("paused");
    }
}

#[test]
fn a_change_that_cannot_be_written_is_not_confirmed_or_shown() {
    let session = Session::new();
    session.disk.0.is_full.store(true, Ordering::Relaxed);
    session.refuses(&session.master(), "m=1&verb=lose&stat=hp&amount=5", "the disk is full");
    session.disk.0.is_full.store(false, Ordering::Relaxed);
    session.master().does("m=1&verb=lose&stat=hp&amount=1").has("50 → 49");
}

#[test]
fn names_and_notes_stay_text() {
    let session = Session::new();
    let (ash, words) = (session.visitor("Ash"), "<img src=x>\"'><marquee>{{7*7}}");
    ash.get("more").press("Rename", &[("name", words)]).ok();
    ash.get("more").press("Write", &[("words", words)]).ok();
    ash.get("find").press("Add", &[("thing", "<marquee>\"><img src=x>")]).ok();
    for page in [
        "",
        "log",
        "links",
        "link?id=1",
        "tools",
        "export",
        "sheet?m=1",
        "gear?m=1",
        "more?m=1",
        "print?m=1",
        "money?m=2",
    ] {
        let page = session.master().get(page).has(words);
        assert!(page.all("img, marquee").is_empty(), "{}", page.address);
    }
}
