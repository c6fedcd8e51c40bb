#![no_main]

use rulekit::{Command, Rules, Save};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let written = Save::parse("hero.toml", text, Rules::bundled).and_then(|mut save| {
        save.campaign.party()?.character("1")?.sheet()?;
        save.campaign.apply(Command::Undo)?;
        save.to_text()
    });
    match written {
        // What rulekit writes, it has to be able to read.
        Ok(text) => assert!(Save::parse("hero.toml", &text, Rules::bundled).is_ok()),
        Err(report) => assert!(report.to_string().contains("error[")),
    }
});
