#![no_main]

use std::path::Path;

use rulekit::view::Throwing;
use rulekit::{Files, Rules};

/// The first byte picks the sort of file, and whether its text is rolled.
struct Table<'t>(&'t [u8]);

impl Files for Table<'_> {
    fn read(&self, _: &Path, _: usize) -> std::io::Result<Vec<u8>> {
        Ok(self.0.to_vec())
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&sort, text)) = bytes.split_first() else { return };
    let name = ["table.csv", "table.tsv", "table.md", "table.txt"][usize::from(sort % 4)];
    let thrown = Rules::of_table(Path::new(name), &Table(text), sort & 4 != 0)
        .and_then(|(rules, table)| Throwing::under(rules, &table, 0)?.thrower(1, Vec::new())?.throw(0));
    if let Err(report) = thrown {
        assert!(report.to_string().contains("error["));
    }
});
