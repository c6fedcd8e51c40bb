//! Rebuilds when the bundled rulesets change.

#[expect(clippy::disallowed_macros, reason = "cargo reads this from standard output")]
fn main() {
    // The rulesets are compiled into the binary, and cargo would not notice a new one.
    println!("cargo::rerun-if-changed=rulesets");
}
