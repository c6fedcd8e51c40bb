#![no_main]

use rulekit::{Generator, Options, Rules};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let sheet = Rules::parse("game.toml", text)
        .and_then(|rules| Generator::new(rules, &Options::default())?.maker()?.character(0)?.sheet());
    if let Err(report) = sheet {
        assert!(report.to_string().contains("error["));
    }
});
