//! Uses, tracks, copies, slots, containers and coins, through a save.

use serde_json::{Value as Json, json};

use crate::support::{Table, held};

fn hero(game: &str) -> Table {
    let table = Table::new();
    table.write("game.toml", game).ok("gen game.toml --seed 1 --set name=Ada --save hero.toml");
    table
}

fn of(table: &Table, formula: &str) -> Json {
    table.json(&format!("roll \"{formula}\" --as hero.toml --who Ada"))["total"].take()
}

#[test]
fn bonuses_apply_in_their_order_and_say_so() {
    let table = hero(
        "formulas.speed = 25
        [features]
        boots.bonus.speed = 6
        hoof.bonus.speed.base = 30
        crawl.bonus.speed.base = 10
        slow.bonus.speed.times = 0.5
        haste.bonus.speed.times = 2",
    );
    for (thing, speed) in [("crawl", 25), ("slow", 12), ("haste", 25), ("boots", 31), ("hoof", 36)] {
        table.play(&[&format!("give {thing}")]);
        assert_eq!(table.number("speed"), speed, "{thing}");
    }
    assert!(
        table
            .play(&["why speed"])
            .starts_with("speed 36 = 25, Hoof raises its base to 30 + Boots 6, × Haste 2, × Slow 0.5")
    );
}

#[test]
fn dice_that_a_thing_adds_are_rolled_told_and_in_the_odds() {
    let table = hero(
        "rolls.attack = '1d20 + 1'\nfeatures.bless.bonus.attack = '1d4'\ncreate.steps = [{ if = '1d2 == 1', give = 'bless' }]",
    );
    assert_eq!(table.json("odds attack --in game.toml")["mean_fraction"], "51/4");
    table.write("hero.toml", "format = 2\nruleset = 'game.toml'\n[[characters]]\nname = 'Ada'\nfeatures = ['bless']");
    assert_eq!(table.ok("roll attack --as hero.toml --dice 9,3"), "attack: 1d20 [9] + 1 + Bless 3 = 13  1d4 [3]\n");
}

const USES: &str = r#"
stats.level.start = 2
features.ki = { when = "level >= 2", state.points = { uses = "level", restored_by = "rest" }, on_use = "it.points -= 1" }
items.wand = { state.charges = { uses = 2, restored_by = "dawn" }, on_use = "it.charges -= 1", bonus.glow = "it.charges" }
formulas.glow = 0
actions = { rest = [{ restore = "rest" }], dawn = [{ restore = "dawn" }] }
"#;

#[test]
fn uses_are_spent_refused_restored_and_undone() {
    let table = hero(USES);
    table.play(&["do 'level = 3'", "use ki", "use ki -n 2"]);
    table.refuses("use ki", "Ki has no points left");
    table.play(&["do dawn", "do 'level = 1'"]);
    assert_eq!(held(&table.hero(), "ki"), 0);
    table.play(&["do 'level = 3'"]);
    assert_eq!(of(&table, "ki.points"), 0);
    assert_eq!(table.play(&["do rest"]), "Ki points 0 -> 3\n");
    table.play(&["undo", "undo", "redo"]);
    assert!(table.play(&["show"]).contains("points (0 left) ■■■"));
}

#[test]
fn one_copy_among_several_is_picked_out() {
    let table = hero(USES);
    table.play(&["give wand -n 3", "use 'wand #2'", "use wand#2", "use wand#3"]);
    assert_eq!([of(&table, "held(wand).charges"), of(&table, "glow")], [json!([2, 0, 1]), json!(3)]);
    table.refuses("use wand#2", "Wand #2 has no charges left");
    table.refuses("drop wand#4", "has no Wand #4");
    table.play(&["drop wand#1", "use wand"]);
    assert_eq!(of(&table, "held(wand).charges"), json!([0, 0]));
}

#[test]
fn odds_follow_uses_that_are_spent_in_creation() {
    let game = format!("create.steps = ['ki.points -= 1d2', {{ if = '1d2 == 1', restore = 'rest' }}]\n{USES}");
    assert_eq!(Table::new().write("g.toml", game).json("odds ki.points --in g.toml")["mean_fraction"], "5/4");
}

#[test]
fn an_item_takes_a_free_slot_and_what_it_pushes_out_moves_on() {
    let table = hero(
        "slots = { paw = 2, pack = 2 }\nitems = { torch.slot = 'paw or pack', pike.slot = 'paw and paw or pack and pack' }",
    );
    table.play(&["give torch -n 2", "give pike", "equip torch", "equip pike"]);
    assert_eq!(of(&table, "items.slot"), json!(["paw", "", "pack"]));
    table.play(&["equip pike --in paw", "equip torch"]);
    assert_eq!(of(&table, "items.slot"), json!(["pack", "pack", "paw"]));
    table.play(&["give torch"]);
    table.refuses("equip torch", "no room for Torch");
    table.refuses("equip torch --in head", "does not go in `head`");
}

#[test]
fn a_container_holds_so_much_and_takes_its_contents_along() {
    let table = hero(
        "[items]
        sack = { weight = 1, container = { holds = 10, each = 'it.weight' } }
        pouch = { weight = 1, container = 3 }
        stone.weight = 2
        wand = { weight = 0, state.charges = 3 }",
    );
    table.play(&["give sack", "give pouch", "give stone -n 6", "give wand", "give wand --with charges=7"]);
    table.play(&[
        "put stone -n 2 --in pouch",
        "put wand#2 --in pouch",
        "put pouch --in sack",
        "put stone -n 2 --in sack",
    ]);
    table.refuses("put stone --in sack", "Sack holds 10, and that would make 11");
    table.refuses("put stone --in pouch", "Pouch holds 3, and that would make 4");
    table.refuses("put sack --in pouch", "no more Sack to put in Pouch");
    table.play(&["drop wand#1", "drop stone -n 3"]);
    assert_eq!(of(&table, "[count(sack.contents), count(pouch.contents)]"), json!([3, 2]));
    table.ok("gen game.toml --join hero.toml --set name=Bo");
    table.play(&["move sack --who Ada --to Bo"]);
    let party = table.party();
    assert_eq!(party["characters"][0]["items"], json!([]));
    assert_eq!(
        table.json("roll '[stone.count, wand.charges, count(pouch.contents)]' --as hero.toml --who Bo")["total"],
        json!([3, 7, 2])
    );
    table.play(&["undo"]);
    assert_eq!(of(&table, "count(sack.contents)"), 3);
}

#[test]
fn coins_stay_the_coins_that_they_are() {
    let table = hero(
        "items = { lamp.price = '7 sp', arrow = { price = '1 gp', sold_in = 20 } }
        [money]
        coins = { gp = { worth = 100, weight = 0.1 }, sp = { worth = 10, weight = 0.1 }, cp = { worth = 1, weight = 0.1 } }
        keep_coins = true
        sell_rate = 0.5
        debt = '1 gp'",
    );
    let purse = || of(&table, "[money.gp, money.sp, money.cp]");
    table.play(&["give '2 gp 250 cp'", "do 'money += 5 sp'", "drop '245 cp'"]);
    assert_eq!((purse(), of(&table, "money.weight")), (json!([2, 5, 5]), json!(1.2)));
    table.play(&["buy lamp"]);
    assert_eq!(purse(), json!([1, 8, 5]));
    table.play(&["buy arrow -n 2"]);
    assert_eq!((table.number("money"), held(&table.hero(), "arrow")), (-15, 40));
    table.refuses("buy arrow", "costs 1 gp");
    table.play(&["sell arrow -n 10"]);
    assert_eq!(purse(), json!([0, 1, 0]));
    table.edit("hero.toml", "money = \"1 sp\"", "money = \"30 sp\"");
    assert_eq!(purse(), json!([0, 30, 0]));
}

#[test]
fn a_custom_thing_is_like_another_and_can_be_corrected() {
    let table = hero(
        "formulas.hit = 0\nitems.hammer = { tags = 'weapon', damage = '1d8', bonus.hit = 1 }\nsheet.sections = [{ list = 'held(#weapon)', columns = '{it.damage}' }]",
    );
    table.play(&["give Whelm --custom --like hammer"]);
    assert_eq!(of(&table, "'{hit} {whelm.damage} {whelm.like} {has(#weapon)} {has(hammer)}'"), "1 1d8 Hammer yes no");
    table.play(&["amend whelm --bonus hit=3 --field damage=2d6 --name Wave"]);
    assert_eq!(of(&table, "'{hit} {whelm.damage} {whelm}'"), "3 2d6 Wave");
    table.refuses("amend wave --bonus hti=1", "hti");
    table.refuses("amend hammer --bonus hit=2", "no custom thing");
    table.play(&["undo"]);
    assert_eq!(table.number("hit"), 1);
}

#[test]
fn what_stays_goes_only_by_steps_or_force() {
    let table = hero(
        r#"items = { curse = { stays = true, slot = "hand" }, sword.slot = "hand", ring.stays = true }
        create.steps = [{ give = "curse", then = "equip" }, { give = ["sword", "ring"] }]
        actions.cure = [{ take = "curse" }]"#,
    );
    for command in ["drop", "unequip"].map(|verb| format!("{verb} hero.toml curse")) {
        table.fails(&command, "Curse stays with Ada");
    }
    table.fails("move hero.toml curse --to party", "Curse stays with Ada");
    table.fails("equip hero.toml sword", "Curse stays with Ada");
    table.play(&["do cure", "equip sword", "drop ring --force"]);
    assert_eq!(of(&table, "count(different(items))"), 1);
}

#[test]
fn a_where_can_say_why_an_option_is_kept_out() {
    let table = hero(
        r#"stats.reach.start = 2
        actions.leap = [{ choose = "far", from = [1, 2, 3], where = { rule = "it <= reach", message = "{name} reaches {reach}" } }]"#,
    );
    table.fails("do hero.toml leap far=3", "Ada reaches 2");
    table.play(&["do leap far=2", "do 'reach = 0'"]);
    table.fails("do hero.toml leap", "Ada reaches 0");
}

#[test]
fn a_default_names_a_row_by_its_word() {
    let table = hero(
        r#"stats.pace = {}
        tables.ranks = { columns = ["ticks"], Mild = [12], Grave = [4] }
        create.steps = [{ choose = "level", from = "ranks", default = "Grave" }, "pace = level.ticks"]"#,
    );
    assert_eq!(table.number("pace"), 4);
}

const CLOCKS: &str = r#"features.clock = { named = true, state.progress.boxes = 8 }
    features.armor = { state.uses.uses = 3, on_use = "it.uses -= 1" }
    create.steps = [{ give = "armor" }, { give = "clock", with = { name = "Alarm", progress = 2 } }]
    actions.tick = [{ choose = "which", from = "held(clock)" }, "which.progress += 1"]"#;

#[test]
fn why_gives_what_is_left_of_uses_and_tracks() {
    let table = hero(CLOCKS);
    table.play(&["use armor"]);
    let why = |what: &str| table.json(&format!("why hero.toml {what}"));
    assert_eq!([&why("armor.uses")["text"], &why("clock.progress")["text"]], ["armor.uses 2", "clock.progress 2"]);
    assert_eq!(why("alarm")["parts"][0]["text"], "progress 2");
}

#[test]
fn one_of_several_copies_is_never_guessed() {
    let table = hero(CLOCKS);
    table.play(&["give clock --name Alarm"]);
    for command in ["do hero.toml 'clock.progress += 1'", "do hero.toml tick which=alarm", "drop hero.toml alarm"] {
        table.fails(command, "it is not clear which");
    }
    table.play(&["do tick 'which=Alarm #2'"]);
    assert_eq!(of(&table, "held(clock).progress"), json!([2, 1]));
}

#[test]
fn an_option_that_is_a_formula_goes_by_its_name_too() {
    let table = hero(
        r#"stats.pool.start = 0
        formulas = { insight = 1, prowess = 3 }
        actions.resist = [{ choose = "by", from = ["insight", "prowess"] }, "pool += 10 * by"]
        create.steps = [{ choose = "knack", from = ["insight", "prowess"], default = 1 }, "pool = knack"]"#,
    );
    table.play(&["do resist by=prowess"]);
    assert_eq!(table.number("pool"), 31);
    let rows = table.ok("gen game.toml -n 3000 --set knack=prowess --format csv");
    assert_eq!(rows.lines().filter(|row| row.split(',').nth(1) == Some("3")).count(), 3000);
}

#[test]
fn an_action_is_listed_with_the_words_that_it_asks_for() {
    let table = hero(
        r#"[actions.harm]
        inputs.level = {}
        steps = [{ ask = "what" }, { if = "level > 2", ask = "scar" }]"#,
    );
    assert!(table.ok("do hero.toml").contains("harm level= what= [scar=]"));
}

#[test]
fn why_traces_a_rank() {
    let table = hero("features.stealth.ranked = true\ncreate.steps = [{ give = 'stealth', count = 2 }]");
    table.play(&["give stealth"]);
    let why = table.json("why hero.toml stealth");
    assert_eq!(
        [&why["text"], &why["parts"][0]["text"], &why["parts"][1]["text"]],
        ["Stealth rank 3", "gained 2 ranks", "gained 1 rank (give stealth)"]
    );
}

#[test]
fn mistakes_in_things_are_named() {
    let table = Table::new();
    for (game, words) in [
        ("items = { a.like = 'b', b.like = 'a' }", "based on itself"),
        ("items = { hammer = 'H', a.like = 'hamer' }", "did you mean `hammer`?"),
        ("items.a.state.n = { uses = 1, restored_by = 'rest' }", "no step restores `rest`"),
        ("actions.a = [{ restore = 'rest' }]", "nothing is restored by `rest`"),
        ("items.a.state.n = { uses = 1, boxes = 2 }", "both uses and a track"),
        ("items.a = 'A'\ncreate.steps = [{ give = 'a', with.name = 'x' }]", "named = true"),
        ("rolls.save = '1d20 > 9'\nitems.a.bonus.save = 1", "nothing can be added to it"),
        ("stats.a = { start = 1, ladder = 't' }\ntables.t = { 1 = 2 }", "a ladder is a table of plain words"),
    ] {
        table.write("game.toml", game).fails("check game.toml", words);
    }
}
