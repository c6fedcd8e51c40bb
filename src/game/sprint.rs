//! A run of the plainest steps, laid out to be done in one tight loop. Only tuning makes one.
//!
//! The steps themselves follow it, one instruction for each. Where a sprint meets anything unusual it stops,
//! and they take over from there.

use super::{Scale, StreamId, Tabled, ThingId, ValueId};
use crate::diagnostic::Span;
use crate::dice::{Pool, StreamKey};

#[derive(Clone, Debug)]
pub struct Stride {
    pub stream: Option<(StreamId, StreamKey)>,
    pub does: Plain,
    pub span: Span,
    pub work: u64,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every stride sets, and a box would cost each a load")]
pub enum Plain {
    Set(Setting),
    /// Deals the name, from these.
    Name(Box<[i64]>),
    /// Gives different things, which have no state or steps.
    Gain(Box<[(ThingId, i64)]>),
}

/// `into = stat + draw`, with each part and the whole scaled.
#[derive(Clone, Debug)]
pub struct Setting {
    pub into: ValueId,
    pub stat: Option<(ValueId, Option<Scale>)>,
    pub draw: Draw,
    pub scale: Option<Scale>,
    /// What is within these, and not above `cap`, is stored with no more checks.
    pub safe: std::ops::RangeInclusive<i64>,
    pub cap: Option<ValueId>,
}

#[derive(Clone, Debug)]
pub enum Draw {
    Fixed(i64),
    Roll(Pool),
    Pick(Box<[i64]>),
    /// A table that has a result for every total.
    Row(Pool, Box<Tabled>),
}
