use proptest::prelude::*;

use super::parse::{by_grammar, plain};
use crate::diagnostic::{Span, Text};

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_short_way_reads_as_the_grammar_does(written in "(#|[0-9]{1,2}| |d|D|x|F|_|4|20|gp|to|in|not|true|let|kh|é|\\.|none){1,4}") {
        let text = Text::new(&written, Span::new(Default::default(), 0..written.len()));
        if let Some(short) = plain(&text) {
            prop_assert_eq!(format!("{short:?}"), format!("{:?}", by_grammar(&text).unwrap()));
        }
    }
}
