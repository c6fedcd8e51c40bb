//! The workbench follows its ruleset.

use rulekit::Origin;
use rulekit::web::{Settings, Site, Subject};

use super::memory::Memory;
use super::visitor::{Session, Visitor};

fn open(disk: &Memory, subject: Subject) -> Visitor {
    let site = disk.serve(subject);
    Visitor::new(&site, &site.links().unwrap()[0].path)
}

#[test]
fn every_page_follows_the_files_and_the_last_good_one_stays() {
    let disk = Memory::default();
    disk.write("omens.csv", "d2,Omen\n1-2,Crows\n");
    disk.write(
        "game.toml",
        "stats.might = \"Might\"\ntables.omens.file = \"omens.csv\"\ncreate.steps = [\"might = 1d1 + 40\"]",
    );
    let bench = open(&disk, Subject::Ruleset(Origin::File("game.toml".into())));
    bench.get("").has("Might 41").click("Might").has("1d1");
    let pulse = bench.get("pulse").source;
    disk.edit("omens.csv", "Crows", "Owls");
    assert_ne!(pulse, bench.get("pulse").source);
    bench.get("tables").press("Roll on Omens", &[]).has("Owls");
    disk.edit("game.toml", "40", "mihgt");
    for (page, good) in [("", "Might 41"), ("handout", "40"), ("odds", "41.00")] {
        bench.get(page).ok().has(good).has("did you mean `might`?");
    }
    disk.edit("game.toml", "mihgt", "70");
    bench.get("").has("Might 71").lacks("has a mistake");
}

#[test]
fn a_ruleset_that_starts_broken_or_fails_as_it_runs_shows_why() {
    let disk = Memory::default();
    disk.write("game.toml", "stats.might = \"Might\"\ncreate.steps = [\"might = 3d6 +\"]");
    let bench = open(&disk, Subject::Ruleset(Origin::File("game.toml".into())));
    bench.get("").has("game.toml:2:");
    disk.edit("game.toml", "3d6 +", "6 / (1d1 - 1)");
    bench.get("").has("game.toml:2:").has("zero");
}

#[test]
fn a_variant_is_charted_against_its_base() {
    let disk = Memory::default();
    disk.write("tough.toml", "extends = \"hyrule\"\nrolls.ability = \"4d6kh3\"\nremove = [\"tests\"]");
    let bench = open(&disk, Subject::Ruleset(Origin::File("tough.toml".into())));
    for page in ["odds", "odds?formula=STR"] {
        // The means of 3d6, and of the best three of 4d6.
        assert!(!bench.get(page).has("mean 10.50").has("15869/1296").all("svg rect").is_empty());
    }
}

#[test]
fn with_no_ruleset_it_offers_the_games_and_what_is_in_the_folder() {
    let disk = Session::new().disk;
    let games = open(&disk, Subject::Games("folder".into())).get("");
    games.click("Knave").has("Armour defence").click("‹ All games").click("game.toml").has("Lantern");
    games.press("Play party.toml", &[]).has("Ash").has("Bo");
    games.press("Write the file", &[("base", "cairn")]).has("Cairn, house rules");
    assert!(disk.text("my-cairn-1.toml").contains("extends = \"cairn\""));
    assert_eq!(games.follow("game.toml/").status, 404);
}

#[test]
fn new_keys_reach_the_campaigns_that_were_opened_from_it() {
    let (disk, folder) = (Session::new().disk, || Subject::Games("folder".into()));
    let table = open(&disk, folder()).get("").press("Play party.toml", &[]).address;
    let site =
        Site::open(folder(), Settings { renews_keys: true, ..Settings::default() }, disk.clone()).unwrap().into();
    assert_eq!(Visitor::new(&site, &table).get("").status, 403);
    assert_ne!(open(&disk, folder()).get("").press("Play party.toml", &[]).ok().address, table);
}
