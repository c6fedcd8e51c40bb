#![no_main]

use std::path::Path;

use rulekit::Files;
use rulekit::editor::{Document, Position, Range};

struct Open<'t>(&'t str);

impl Files for Open<'_> {
    fn read(&self, path: &Path, _: usize) -> std::io::Result<Vec<u8>> {
        (path == Path::new("game.toml")).then(|| self.0.into()).ok_or(std::io::ErrorKind::NotFound.into())
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut document = Document::new("game.toml".into(), text);
    document.accept(document.analyse(&Open(text)));
    let colours = document.colours();
    let place = |position: Position| (position.line, position.column);
    assert!(colours.is_sorted_by(|(one, _), (next, _)| place(one.end) <= place(next.start)));
    let (start, end) = (Position { line: 0, column: 0 }, Position { line: u32::MAX, column: 0 });
    drop((document.findings(), document.outline(), document.hints(Range { start, end })));
    if let Some((range, _)) = colours.get(text.len() % colours.len().max(1)) {
        drop((
            document.completions(range.end),
            document.rename(range.start, "renamed", &Open(text), &[], &|_| Err(String::new())),
        ));
    }
});
