//! What a face is given to show, through the library alone.

use rulekit::editor::{Document, Position};
use rulekit::view::Throwing;
use rulekit::{Campaign, Command, Files, GearVerb, Options, Rules};
use serde_json::{json, to_value};

const GAME: &str = r#"
stats = { might = { start = 3 }, hp = { start = 5, max = 5 }, money = { start = 10 } }
money.coins = { gp = 1 }
formulas.guard = "10 + might"
items.shield = { price = 4, bonus.guard = 2 }
items.maul = { price = 12, requires = "might >= 5" }
actions.rest = { requires = "hp < 5", steps = ["hp = 5"] }
actions.hurt = { inputs = { amount = "number" }, steps = ["hp -= amount"] }
"#;

fn campaign() -> Campaign {
    Campaign::new(Rules::parse("game.toml", GAME).unwrap(), &Options::default(), 1).unwrap()
}

#[test]
fn the_shop_says_what_a_member_can_afford_and_use() {
    let shop = campaign().party().unwrap().one(None).unwrap().shop().unwrap();
    let wares: Vec<_> = shop.wares.iter().map(|ware| (&*ware.id, ware.price, ware.affordable, ware.usable)).collect();
    assert_eq!((shop.money, wares), (10, vec![("maul", 12, false, false), ("shield", 4, true, true)]));
}

#[test]
fn an_action_is_barred_until_its_need_is_met() {
    let mut campaign = campaign();
    let barred = |campaign: &Campaign| {
        let actions = campaign.party().unwrap().one(None).unwrap().forms();
        Vec::from_iter(actions.into_iter().filter(|open| open.barred.is_some()).map(|open| open.name))
    };
    assert_eq!(barred(&campaign), ["rest"]);
    campaign.apply(Command::Assign("hp -= 1".into())).unwrap();
    assert!(barred(&campaign).is_empty());
}

#[test]
fn a_command_gives_each_value_that_it_moved() {
    let mut campaign = campaign();
    let buy = Command::Gear { verb: GearVerb::Buy, thing: "shield".into(), count: None, price: None, custom: None };
    let moves = to_value(campaign.apply(buy).unwrap().moves).unwrap();
    let moves: Vec<_> = moves.as_array().unwrap().iter().map(|it| json!([it["name"], it["old"], it["new"]])).collect();
    assert_eq!(moves, [json!(["money", 10, 6]), json!(["guard", 13, 15])]);
    assert_eq!(campaign.recent(Some(1)).unwrap().entries[0].command, "buy shield");
}

#[test]
fn a_roll_gives_its_dice() {
    let throwing = Throwing::by(campaign(), None, "3d6kh2 + might").unwrap();
    let throw = to_value(throwing.thrower(1, vec![6, 1, 4]).unwrap().throw(0).unwrap()).unwrap();
    assert_eq!(json!([throw["total"], throw["dice"], throw["kept"]]), json!([13, [6, 1, 4], [true, false, true]]));
}

struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &std::path::Path, _: usize) -> std::io::Result<Vec<u8>> {
        Err(std::io::ErrorKind::NotFound.into())
    }
}

#[test]
fn an_editor_is_told_of_a_mistake_in_text_that_is_not_saved() {
    let mut document = Document::new("game.toml".into(), "stats.might.start = 1\nformulas.guard = \"10 + mihgt\"\n");
    document.accept(document.analyse(&NoFiles));
    let findings = document.findings();
    assert_eq!(Vec::from_iter(findings.iter().map(|finding| finding.range.start)), [Position { line: 1, column: 23 }]);
}
