//! What the `i64` of a value stands for.

use std::fmt;
use std::sync::Arc;

use super::TableId;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    /// The result of a mistake that has been reported. It fits anywhere.
    #[default]
    Unknown,
    /// `none`, before it meets another type.
    None,
    Number,
    /// Millionths.
    Decimal,
    Flag,
    /// The smallest coin.
    Money,
    /// An entry of the heap.
    Text,
    /// An entry of the heap.
    Dice,
    /// A thing's id in the low half. The high half can name one held copy.
    Thing,
    /// A stat itself, not its value.
    Stat,
    /// A stat of another type than a whole number.
    Link(Arc<Type>),
    Member,
    /// A routine.
    Steps,
    /// The index of a row that has columns.
    Row(TableId),
    /// A table whose rows give this type.
    Table(Arc<Type>),
    /// An entry of the heap.
    List(Arc<Type>),
}

impl Type {
    pub fn list(self) -> Self {
        Self::List(Arc::new(self))
    }

    pub fn entry(&self) -> Option<&Type> {
        match self {
            Self::List(entry) => Some(entry),
            _ => None,
        }
    }

    /// For a stat itself, the type of its value.
    pub fn stat_type(&self) -> Option<&Type> {
        match self {
            Self::Stat => Some(&Self::Number),
            Self::Link(target) => Some(target),
            _ => None,
        }
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self, Self::Number | Self::Decimal | Self::Money)
    }

    pub fn allows_none(&self) -> bool {
        !self.is_numeric() && !matches!(self, Self::Flag | Self::List(_))
    }

    /// How deeply lists and tables are nested in it.
    pub fn depth(&self) -> usize {
        match self {
            Self::List(inner) | Self::Table(inner) => 1 + inner.depth(),
            _ => 0,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unknown => "a value",
            Self::None => "none",
            Self::Number => "a whole number",
            Self::Decimal => "a decimal",
            Self::Flag => "true or false",
            Self::Money => "money",
            Self::Text => "text",
            Self::Dice => "dice",
            Self::Thing => "an item or feature",
            Self::Stat | Self::Link(_) => "a stat",
            Self::Member => "a party member",
            Self::Steps => "steps",
            Self::Row(_) => "a table row",
            Self::Table(_) => "a table",
            Self::List(entry) => match **entry {
                Self::Number | Self::Decimal => "a list of numbers",
                Self::Thing => "a list of items or features",
                Self::Stat | Self::Link(_) => "a list of stats",
                Self::Text => "a list of texts",
                Self::Member => "a list of party members",
                _ => "a list",
            },
        })
    }
}
