//! Rebuilds when the bundled rulesets or the pages change.

#[expect(clippy::disallowed_macros, reason = "cargo reads this from standard output")]
fn main() {
    // These are compiled into the binary, and cargo would not notice a new file.
    for folder in ["rulesets", "src/sheet/templates", "src/web/assets", "src/web/templates"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
