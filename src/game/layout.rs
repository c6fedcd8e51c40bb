//! What a ruleset puts on its sheet.

use super::{FunctionId, KindId, ValueId};

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub title: Option<FunctionId>,
    pub subtitle: Option<FunctionId>,
    pub line: Option<FunctionId>,
    pub glance: Option<FunctionId>,
    pub sections: Vec<SectionLayout>,
    /// Every value: those on the sheet in its order, then the rest by name.
    pub order: Vec<ValueId>,
}

/// What stands for a name in a rule that is put into words.
#[derive(Clone, Debug)]
pub struct Phrase {
    pub words: String,
    pub is_table: bool,
}

#[derive(Clone, Debug)]
pub struct SectionLayout {
    pub title: String,
    pub when: Option<FunctionId>,
    pub kinds: Vec<KindId>,
    pub content: Content,
    pub new_page: bool,
    /// How many empty lines follow.
    pub blank: Option<FunctionId>,
}

#[derive(Clone, Debug)]
pub enum Content {
    Scores { scores: Vec<ValueId>, beside: Option<FunctionId> },
    Values(Vec<Line>),
    List { list: FunctionId, columns: Vec<(String, FunctionId)>, sort: Option<FunctionId>, beside: Option<FunctionId> },
    Text(Vec<FunctionId>),
    Story,
}

#[derive(Clone, Debug)]
pub enum Line {
    Value(ValueId),
    Written(String, FunctionId),
}
