fn main() {
    // The rulesets are compiled into the binary, and cargo would not notice a new one.
    println!("cargo::rerun-if-changed=rulesets");
}
