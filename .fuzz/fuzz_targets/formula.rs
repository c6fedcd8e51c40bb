#![no_main]

use rulekit::Roll;

libfuzzer_sys::fuzz_target!(|formula: &str| {
    if let Err(report) = Roll::new(formula).and_then(|roll| roll.roller(1)?.roll()) {
        assert!(report.to_string().contains("error["));
    }
});
