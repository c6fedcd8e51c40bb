//! The guided builder.

use rulekit::web::Subject;
use rulekit::{Campaign, Options, Origin, Rules, Value, bundled_names};

use super::memory::Memory;
use super::visitor::{SAVE, Session, Visitor};

const GAME: &str = r#"
stats = { might = "Might", calling = "Calling" }
features.smith = { tags = ["calling"], note = "works iron", requires = "might >= 13" }
features.scribe = { tags = ["calling"], note = "keeps the books" }
features.tinker = { tags = ["calling"] }
create.steps = ["might = 3d6", { choose = "calling", from = '#calling', then = "give" }]
"#;

fn workbench(disk: &Memory, origin: Origin) -> Visitor {
    let site = disk.serve(Subject::Ruleset(origin));
    Visitor::new(&site, &site.links().unwrap()[0].path)
}

#[test]
fn real_dice_notes_reasons_the_sheet_so_far_and_the_way_back() {
    let disk = Memory::default();
    disk.write("game.toml", GAME);
    let dice =
        workbench(&disk, Origin::File("game.toml".into())).get("build").press("I roll real dice", &[]).has("Roll 3d6");
    let callings =
        dice.press("Next", &[("text", "1 2 7")]).has("7").press("Next", &[("text", "1 2 3")]).has("keeps the books");
    assert!(callings.texts(".barred li")[0].contains("Smith") && callings.texts(".barred li")[0].contains("13"));
    assert!(callings.texts(".whole")[0].contains("Might 6"));
    let ready = callings
        .press("‹ Back", &[])
        .press("Next", &[("text", "15")])
        .press("Smith", &[])
        .press("Next", &[])
        .has("is ready");
    ready.click("Print").has("Smith");
    let tables = [(); 2].map(|()| ready.press("Start a campaign", &[]).has("Invite players").address);
    assert_eq!(tables[0], tables[1]);
    let save = disk.save("game-campaign-1.toml");
    assert_eq!(save.campaign.party().unwrap().character("1").unwrap().value("might").unwrap(), Value::Number(15));
    // The workbench serves its campaigns again when it starts.
    workbench(&disk, Origin::File("game.toml".into())).get(&tables[0]).has("Invite players");
}

#[test]
fn finishing_at_once_gives_the_seeds_own_character() {
    for game in bundled_names() {
        let (disk, options) = (Memory::default(), Options { seed: 11, ..Options::default() });
        let ready = workbench(&disk, Origin::bundled(game).unwrap()).get("build?seed=11").press("Finish it", &[]);
        ready.press("Start a campaign", &[]).ok();
        let sheet = |campaign: Campaign| campaign.party().unwrap().character("1").unwrap().sheet().unwrap();
        let expected = Campaign::new(Rules::bundled(game).unwrap(), &options, 1).unwrap();
        assert_eq!(sheet(disk.save(&format!("{game}-campaign-1.toml")).campaign), sheet(expected), "{game}");
    }
}

#[test]
fn a_new_player_joins_once_as_the_character_that_was_shown() {
    let session = Session::new();
    let named = session.visitor("New players").get("build").press("Next", &[("text", "Cy")]);
    let ready = named.press("Finish it", &[]);
    session.master().does("m=1&verb=lose&stat=hp&amount=1");
    let pages = [(); 2].map(|()| ready.press("Join", &[]).has("Cy").address);
    assert_eq!([&pages[0], &pages[1]], [&session.visitor("Cy").root; 2]);
    assert_eq!(session.disk.save(SAVE).campaign.members().count(), 3);
    ready.has(&format!("Might {}", session.number("Cy", "might")));
}
