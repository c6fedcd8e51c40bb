use proptest::prelude::*;

use super::neat::Neat;
use super::parse::{by_grammar, parse_template, statement_by_grammar};
use crate::diagnostic::{Span, Text};

/// Gives whether the short way read it.
fn compare(written: &str) -> bool {
    let text = Text::new(written, Span::new(Default::default(), 0..written.len()));
    let neat = || Neat::new(&text, parse_template).unwrap();
    let (formula, statement) = (neat().formula(), neat().statement());
    if let Some(short) = &formula {
        assert_eq!(format!("{:?}", Ok::<_, ()>(short)), format!("{:?}", by_grammar(&text)), "{written}");
    }
    if let Some(short) = &statement {
        assert_eq!(format!("{:?}", Ok::<_, ()>(short)), format!("{:?}", statement_by_grammar(&text)), "{written}");
    }
    formula.is_some() || statement.is_some()
}

fn formulas() -> impl Strategy<Value = String> {
    let leaf = "[0-9]{1,3}|[1-9]d(4|6|11|20|66|00)|#?(a|d|x|dc|dF|it|in|not|none|True|kh)(\\.[a-d]{1,2})?|'(a|\\{a\\}|\\{\\+a\\}| )*'";
    leaf.prop_recursive(4, 24, 3, |inner| {
        let shape = " (or|and|==|!=|<|<=|>|>=|in|not in|to|\\+|-|\\*|/|%|x) ".prop_map(|operator| format!("A{operator}B"));
        let other = "not A|-A|\\+A|\\(A\\)|\\[A\\]|\\[A, B\\]|f\\(A, ?B\\)|\\(A\\)d(6|\\(B\\))|A\\.b\\(B\\)|A for n in B( where A)?";
        (prop_oneof![shape, other], inner.clone(), inner)
            .prop_map(|(shape, a, b)| shape.replace('A', "\0").replace('B', &b).replace('\0', &a))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_short_way_reads_scraps_as_the_grammar_does(
        written in "(#|[0-9]{1,2}| |d|D|x|F|_|4|20|gp|to|in|not|true|let|kh|é|\\.|none|\\(|\\)|,|-|!|'| = ){1,6}"
    ) {
        compare(&written);
    }

    #[test]
    fn the_short_way_reads_formulas_as_the_grammar_does(start in "|(let )?(a|a\\.b|none) (=|\\+=|-=) ", written in formulas()) {
        compare(&format!("{start}{written}"));
    }
}

#[test]
fn what_rulesets_mostly_have_takes_the_short_way() {
    let written = ["5 gp", "(2 + bonus)d8 + it.edge", "x.y for x in held(#z) where not has(x)", "4d6kh3"];
    assert_eq!(written.map(compare), [true, true, true, false]);
    assert!(compare("let a = if(b, 'c {e.f}', 'g')"));
}
