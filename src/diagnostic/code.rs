//! The stable names of problems.

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        /// What kind of problem this is. The names are stable, so that tools can match on them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            /// The name that is printed.
            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    UnreadableFile = "unreadable-file",
    NotUtf8 = "not-utf8",
    WrongFile = "wrong-file",
    TomlSyntax = "toml-syntax",
    MissingQuotes = "missing-quotes",
    CurlyQuotes = "curly-quotes",
    DuplicateKey = "duplicate-key",
    UnknownKey = "unknown-key",
    MissingKey = "missing-key",
    WrongShape = "wrong-shape",
    BadName = "bad-name",
    DuplicateName = "duplicate-name",
    ExtendsLoop = "extends-loop",
    NotInBase = "not-in-base",
    IdTaken = "id-taken",
    AmbiguousName = "ambiguous-name",
    BasesConflict = "bases-conflict",
    FormulaSyntax = "formula-syntax",
    UnclosedBracket = "unclosed-bracket",
    AmbiguousDice = "ambiguous-dice",
    BadDice = "bad-dice",
    TwoReadings = "two-readings",
    NoEffect = "no-effect",
    UnknownName = "unknown-name",
    WrongType = "wrong-type",
    WrongArguments = "wrong-arguments",
    DiceInFormula = "dice-in-formula",
    Cycle = "cycle",
    BadStep = "bad-step",
    NotAStat = "not-a-stat",
    BadMoney = "bad-money",
    BadRow = "bad-row",
    RowsOverlap = "rows-overlap",
    RowsGap = "rows-gap",
    DieNotCovered = "die-not-covered",
    NeverSet = "never-set",
    ReadBeforeSet = "read-before-set",
    Unused = "unused",
    BonusToNothing = "bonus-to-nothing",
    NeverEqual = "never-equal",
    OverLimit = "over-limit",
    Arithmetic = "arithmetic",
    NoRow = "no-row",
    NoValue = "no-value",
    NoOptions = "no-options",
    BadAnswer = "bad-answer",
    Unqualified = "unqualified",
    BadFaces = "bad-faces",
    NoMatch = "no-match",
    Refused = "refused",
    Unanswered = "unanswered",
    LimitBroken = "limit-broken",
    EmptyTest = "empty-test",
    TestFailed = "test-failed",
    BadSave = "bad-save",
    NewerSave = "newer-save",
    DerivedEdit = "derived-edit",
    BadTemplate = "bad-template",
}
