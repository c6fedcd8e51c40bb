//! Mangled formulas, rulesets and saves are answered, never crashed on. `.fuzz/` searches further.

use proptest::prelude::*;
use rulekit::{Campaign, Command, Generator, Options, Roll, Rules, Save};

use crate::support::{cases, project_text};

const PIECES: [&str; 60] = [
    "1",
    "0",
    "-",
    "+",
    "*",
    "/",
    "%",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ".",
    "'",
    "\"",
    " ",
    "\n",
    "=",
    "==",
    ">=",
    "<",
    "!",
    "d",
    "d6",
    "2d",
    "kh",
    "rr",
    "0.5",
    "9223372036854775807",
    "none",
    "true",
    "it",
    "me",
    "party",
    "items",
    "#item",
    " in ",
    " to ",
    " and ",
    " for x in ",
    " where ",
    "if(",
    "max(",
    "sum(",
    "has(",
    "base(",
    "dice(",
    "ceil(",
    "pick(",
    "STR",
    "money",
    "name",
    ".count",
    "é",
    "×",
    "’",
    "🎲",
    "\\",
];

fn pieces(most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES.to_vec()), 0..most).prop_map(|pieces| pieces.concat())
}

type Edit = (prop::sample::Index, prop::sample::Index, u8, String);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>(), 0..6u8, pieces(3)), 1..3)
}

/// Most edits put one quoted string or word in another's place, which leaves valid TOML.
fn mangle(text: &str, edits: &[Edit]) -> String {
    edits.iter().fold(text.to_owned(), |text, (at, from, kind, new)| {
        let mut parts: Vec<&str> = text
            .split_inclusive(if *kind < 2 {
                &['"'][..]
            } else if *kind < 5 {
                &[' ', '"', '(', ')'][..]
            } else {
                &['\n'][..]
            })
            .collect();
        let (at, from) = (at.index(parts.len()), from.index(parts.len()));
        let ending = parts[at].chars().last().unwrap_or(' ').to_string();
        let replacement = match kind {
            0 | 2 | 3 => parts[from].trim_end_matches([' ', '"', '(', ')']).to_owned() + &ending,
            5 => String::new(),
            _ => new.clone() + &ending,
        };
        parts[at] = &replacement;
        parts.concat()
    })
}

fn without_comments(text: &str) -> String {
    text.lines()
        .filter(|line| !line.trim_start().starts_with('#') && !line.contains(".price = "))
        .map(|line| format!("{line}\n"))
        .collect()
}

proptest! {
    #![proptest_config(cases(1_500))]

    #[test]
    fn formulas(formula in pieces(12)) {
        match Roll::new(&formula) {
            Ok(roll) => prop_assert!(roll.roller(1).unwrap().roll().is_ok() || roll.odds().is_err() || formula.contains('d')),
            Err(report) => prop_assert!(report.to_string().contains("error[")),
        }
    }

    #[test]
    fn rulesets(game in prop::sample::select(vec!["hyrule", "adventure", "knave", "cairn", "lifepath"]), edits in edits()) {
        let text = mangle(&without_comments(&project_text(&format!("rulesets/{game}.toml"))), &edits);
        let sheet = Rules::parse("game.toml", &text).and_then(|rules| Generator::new(rules, &Options::default())?.maker()?.character(0)?.sheet());
        prop_assert!(!sheet.unwrap_or_else(|report| report.to_string()).is_empty());
    }

    #[test]
    fn saves(edits in edits()) {
        static SAVE: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
            let mut campaign = Campaign::new(Rules::bundled("adventure").unwrap(), &crate::support::options(&[("level", "3")], &[]), 1).unwrap();
            campaign.apply(Command::Do("recruit".into())).unwrap();
            Save::new(campaign, "adventure").to_text().unwrap()
        });
        let (readable, history) = SAVE.split_once("[history]").unwrap();
        for text in [mangle(readable, &edits) + "[history]" + history, format!("{readable}[history]{}", mangle(history, &edits))] {
            let written = Save::parse("hero.toml", &text, Rules::bundled).and_then(|mut save| {
                save.campaign.party()?.character("1")?.why("max_lp")?;
                save.campaign.apply(Command::Undo)?;
                save.to_text()
            });
            // What rulekit writes, it has to be able to read.
            match written {
                Ok(text) => prop_assert!(Save::parse("hero.toml", &text, Rules::bundled).is_ok(), "{}", text),
                Err(report) => prop_assert!(report.to_string().contains("error[")),
            }
        }
    }
}
