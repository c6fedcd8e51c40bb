//! Numbers, decimals and money, and values as a program sees them.

mod arithmetic;
mod coinage;
mod decimal;
mod money;
mod purse;
mod range;
mod ratio;

pub use arithmetic::{Arithmetic, Comparison};
pub use coinage::Coinage;
pub use decimal::Decimal;
pub use money::{Coin, Currency, Notation};
pub use range::{MathError, NONE, UNSET, in_range};
pub use ratio::{Ratio, Rounding};

use serde::ser::{Serialize, Serializer};

/// What a stat or formula comes to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// `none`.
    None,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Number(i64),
    /// An exact decimal.
    Decimal(Decimal),
    /// An amount in the smallest coin.
    Money(i64),
    /// Text. Dice, things, stats and members are given by name.
    Text(String),
    /// Several values.
    List(Vec<Value>),
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::None => serializer.serialize_none(),
            Value::Bool(truth) => serializer.serialize_bool(*truth),
            Value::Number(number) | Value::Money(number) => serializer.serialize_i64(*number),
            Value::Decimal(decimal) => match decimal.whole() {
                Some(number) => serializer.serialize_i64(number),
                None => serializer.serialize_f64(decimal.approximate()),
            },
            Value::Text(text) => serializer.serialize_str(text),
            Value::List(entries) => serializer.collect_seq(entries),
        }
    }
}
