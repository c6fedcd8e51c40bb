#![no_main]

#[path = "../../tests/suite/pages/memory.rs"]
#[allow(dead_code)]
mod memory;

use memory::{GAME, Memory};
use rulekit::web::Subject;
use rulekit::web::http::Request;
use rulekit::{Campaign, Options, Origin, Rules, Save};

// Each line is a request by the first player, or with `!` in front by the game master: a page, and after a space its form.
libfuzzer_sys::fuzz_target!(|lines: &str| {
    let disk = Memory::default();
    disk.write("game.toml", GAME);
    let rules = Rules::load(&Origin::File("game.toml".into()), &disk).unwrap();
    let campaign = Campaign::new(rules, &Options::default(), 2).unwrap();
    disk.write("party.toml", &Save::new(campaign, "game.toml").to_text().unwrap());
    let site = disk.serve(Subject::Save("party.toml".into()));
    let links = site.links().unwrap();
    for line in lines.lines().take(6) {
        let (link, line) = line.strip_prefix('!').map_or((&links[2], line), |line| (&links[0], line));
        let (page, form) = line.split_once(' ').map_or((line, None), |(page, form)| (page, Some(form)));
        let request =
            Request::builder().method(if form.is_some() { "POST" } else { "GET" }).header("host", "localhost");
        if let Ok(request) = request.uri(format!("{}{page}", link.path)).body(form.unwrap_or_default().into()) {
            assert!(!site.respond(&request).status().is_server_error());
        }
    }
    let save = disk.save("party.toml");
    if !lines.contains('!') {
        let mut party = save.campaign.present().unwrap();
        assert_eq!(party.numbered(2).unwrap().value("hp").unwrap(), rulekit::Value::Number(50));
    }
});
