//! A ruleset's own tests, as they are written.

use super::{Formula, Map};
use crate::diagnostic::Text;

record! {
    /// A worked example.
    Test("a test") {
        /// What it shows, and its name for variants.
        name "name": Option<Text>,
        /// The faces rolled in creation, in order.
        dice "dice": Vec<Text>,
        /// Answers to choices, as with `--set`.
        set "set": Map<Vec<Text>>,
        /// How many characters are made, if more than one.
        characters "characters": Option<Text>,
        /// Commands to run, as typed but without `rulekit` and the save: `buy rope`.
        commands "commands": Vec<Text>,
        /// The member that is looked at, if not the first.
        who "who": Option<Text>,
        /// Values or formulas, and what each should come to.
        expect "expect": Map<Formula>,
        /// Things that should be held.
        has "has": Vec<Text>,
        /// Things that should not be held.
        lacks "lacks": Vec<Text>,
        /// Words of the refusal that the last command should get.
        refused "refused": Option<Text>,
        /// Later stages, each with more commands and what should hold after them.
        then "then": Vec<Stage>,
    }
}

record! {
    /// A test goes on with the same party.
    Stage("a stage of a test") {
        /// Commands to run, as typed but without `rulekit` and the save: `buy rope`.
        commands "commands": Vec<Text>,
        /// The member that is looked at, if not the first.
        who "who": Option<Text>,
        /// Values or formulas, and what each should come to.
        expect "expect": Map<Formula>,
        /// Things that should be held.
        has "has": Vec<Text>,
        /// Things that should not be held.
        lacks "lacks": Vec<Text>,
        /// Words of the refusal that the last command should get.
        refused "refused": Option<Text>,
    }
}

impl Test {
    /// Its own commands and expectations, then the later ones.
    pub fn stages(&self) -> Vec<Stage> {
        let Self { commands, who, expect, has, lacks, refused, then, .. } = self.clone();
        [Stage { commands, who, expect, has, lacks, refused }].into_iter().chain(then).collect()
    }
}
