//! A compiled formula.

use super::{FieldId, FunctionId, LocalId, RollId, Scale, TableId, Type, ValueId};
use crate::diagnostic::Span;
use crate::dice::{Die, Pool, Suffix, Threshold};
use crate::value::{Arithmetic, Comparison, Rounding, UNSET};

#[derive(Clone, Debug, Default)]
pub struct Expr {
    pub op: Op,
    pub ty: Type,
    pub span: Span,
    /// Whether working it out can roll dice or pick at random.
    pub rolls: bool,
    /// Whether it is arithmetic on fractions, inside a rounding.
    pub is_exact: bool,
    /// The number of nodes, which is the work that it is charged.
    pub size: u32,
}

#[derive(Clone, Debug)]
pub enum Op {
    Const(i64),
    Local(LocalId),
    /// A stat or formula, with bonuses.
    Value(ValueId),
    /// A stat without bonuses.
    Stored(ValueId),
    /// The value of a stat that is only known at run time.
    Deref {
        stat: Box<Expr>,
        stored: bool,
    },
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    /// Compares numbers.
    Compare(Comparison, Box<[Expr; 2]>),
    /// Compares anything else.
    Same(Box<[Expr; 2]>),
    Not(Box<Expr>),
    If(Box<[Expr; 3]>),
    /// The arithmetic directly inside is exact.
    Round(Rounding, Box<Expr>),
    Abs(Box<Expr>),
    Call(FunctionId, Vec<Expr>),
    /// Only tuning makes this and the next.
    Scaled(Box<Expr>, Box<Scale>),
    Tabled(Box<Tabled>),
    Roll(Box<Pool>),
    /// A pool with formulas in it.
    RollShaped(Box<PoolExpr>),
    /// Rolls a value of type dice.
    RollDice(Box<Expr>),
    /// The lowest or highest total of a value of type dice. With neither, the part that is not rolled.
    DiceEnd(Option<crate::dice::End>, Box<Expr>),
    /// Gathers the pools inside without rolling them.
    BuildDice(Box<Expr>),
    /// A table, and a key. Without the key the table is rolled.
    Lookup(Box<Expr>, Option<Box<Expr>>),
    /// The number that a row goes by, in a table with two keys.
    RowNumber(TableId, Box<[Expr; 2]>),
    /// What held things add to a named roll.
    RollBonus(RollId),
    /// Something about the coins in the member's purse.
    Purse(PurseFact),
    /// A row, and one of its table's columns.
    Cell(Box<Expr>, usize),
    /// A row, and the key of a column.
    CellByKey(Box<[Expr; 2]>),
    Field(Box<Expr>, FieldId),
    HasField(Box<Expr>, FieldId),
    Property(Box<Expr>, Property),
    /// A member, and what to work out for that member.
    Of(Box<[Expr; 2]>),
    Me,
    Kind,
    Gather(Gathering),
    /// Those of a list of things that are held.
    Held(Box<Expr>),
    Has(Box<Expr>),
    /// Entries, and lists whose entries are spliced in.
    List(Vec<Expr>),
    Range(Box<[Expr; 2]>),
    /// A count, and what to repeat.
    Copies(Box<[Expr; 2]>),
    Without(Twins, Box<[Expr; 2]>),
    Different(Box<Expr>),
    Sorted(Box<Expr>),
    Contains(Box<[Expr; 2]>),
    /// A list, and a position from 1.
    Index(Box<[Expr; 2]>),
    For(Box<ForExpr>),
    Fold(Fold, Box<Expr>),
    Pick(Box<Expr>),
    /// The parts are shown and joined.
    Text(Vec<Expr>),
    /// A number as text with its sign.
    Signed(Box<Expr>),
    Hex(Box<Expr>),
}

/// An operation on one value, with its results worked out beforehand.
#[derive(Clone, Debug)]
pub struct Tabled {
    pub key: Expr,
    pub first_key: i64,
    /// [`UNSET`] where the result is not fixed.
    pub results: std::sync::Arc<[i64]>,
    /// The operation itself, for any other key.
    pub otherwise: Expr,
}

impl Tabled {
    #[inline]
    pub fn get(&self, key: i64) -> Option<i64> {
        self.results
            .get(usize::try_from(key.wrapping_sub(self.first_key)).ok()?)
            .copied()
            .filter(|&result| result != UNSET)
    }
}

impl Op {
    /// Whether it puts a list together, as against finding one that there is.
    #[inline]
    pub fn builds_list(&self) -> bool {
        matches!(
            self,
            Self::Gather(_)
                | Self::Held(_)
                | Self::List(_)
                | Self::Range(_)
                | Self::Copies(_)
                | Self::Without(..)
                | Self::Different(_)
                | Self::Sorted(_)
                | Self::For(_)
        )
    }
}

/// Visits the parts of an operation, through shared references or through `mut` ones.
macro_rules! each_child {
    ($op:expr, $visit:ident $(, $mut:tt)?) => {
        match &$($mut)? $op {
            Op::Const(_) | Op::Local(_) | Op::Value(_) | Op::Stored(_) | Op::Roll(_) => {}
            Op::Me | Op::Kind | Op::Gather(_) | Op::RollBonus(_) | Op::Purse(_) => {}
            Op::Deref { stat: inner, .. }
            | Op::Scaled(inner, _)
            | Op::Not(inner)
            | Op::Round(_, inner)
            | Op::Abs(inner)
            | Op::RollDice(inner)
            | Op::DiceEnd(_, inner)
            | Op::BuildDice(inner)
            | Op::Cell(inner, _)
            | Op::Field(inner, _)
            | Op::HasField(inner, _)
            | Op::Property(inner, _)
            | Op::Different(inner)
            | Op::Sorted(inner)
            | Op::Held(inner)
            | Op::Has(inner)
            | Op::Fold(_, inner)
            | Op::Pick(inner)
            | Op::Signed(inner)
            | Op::Hex(inner) => $visit(inner),
            Op::Arithmetic(_, pair)
            | Op::Compare(_, pair)
            | Op::Same(pair)
            | Op::CellByKey(pair)
            | Op::RowNumber(_, pair)
            | Op::Of(pair)
            | Op::Range(pair)
            | Op::Copies(pair)
            | Op::Without(_, pair)
            | Op::Contains(pair)
            | Op::Index(pair) => IntoIterator::into_iter(&$($mut)? **pair).for_each($visit),
            Op::If(parts) => IntoIterator::into_iter(&$($mut)? **parts).for_each($visit),
            Op::Call(_, parts) | Op::List(parts) | Op::Text(parts) => IntoIterator::into_iter(parts).for_each($visit),
            Op::Lookup(table, key) => std::iter::once(table).chain(key).for_each(|part| $visit(part)),
            Op::Tabled(tabled) => {
                let Tabled { key, otherwise, .. } = &$($mut)? **tabled;
                [key, otherwise].into_iter().for_each($visit)
            }
            Op::For(each) => {
                let ForExpr { list, filter, each, .. } = &$($mut)? **each;
                std::iter::once(list).chain(filter).chain([each]).for_each($visit)
            }
            Op::RollShaped(pool) => {
                let PoolExpr { count, die, suffixes } = &$($mut)? **pool;
                $visit(count);
                if let DieExpr::Sides(sides) = die {
                    $visit(sides);
                }
                for suffix in suffixes {
                    if let SuffixExpr::On(.., value) = suffix {
                        $visit(value);
                    }
                }
            }
        }
    };
}

impl Default for Op {
    fn default() -> Self {
        Self::Const(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Name,
    Count,
    Rank,
    Equipped,
    EquippedCount,
    Usable,
    ForSale,
    Slot,
    Like,
    Fills,
    SoldIn,
    StatName,
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PurseFact {
    Count,
    Weight,
    CountOf(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gathering {
    Items,
    Features,
    Members,
    Players,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Sum,
    Count,
    Min,
    Max,
    Any,
    All,
}

#[derive(Clone, Debug)]
pub struct ForExpr {
    pub entry: LocalId,
    pub list: Expr,
    pub filter: Option<Expr>,
    pub each: Expr,
}

impl ForExpr {
    /// Whether it only filters its list.
    pub fn passes_on(&self) -> bool {
        matches!(self.each.op, Op::Local(local) if local == self.entry)
    }
}

/// When an entry is taken from a list, what happens to those that are equal to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Twins {
    Stay,
    Go,
}

#[derive(Clone, Debug)]
pub struct PoolExpr {
    pub count: Expr,
    pub die: DieExpr,
    pub suffixes: Vec<SuffixExpr>,
}

#[derive(Clone, Debug)]
pub enum DieExpr {
    Fixed(Die),
    Sides(Expr),
}

#[derive(Clone, Debug)]
pub enum SuffixExpr {
    Fixed(Suffix),
    OnTopFace(fn(Threshold) -> Suffix),
    On(fn(Threshold) -> Suffix, Comparison, Expr),
}

impl PoolExpr {
    /// The pool, given a way to work out the formulas in it.
    pub fn resolve<'e, E: From<crate::diagnostic::Problem>>(
        &'e self,
        mut number: impl FnMut(&'e Expr) -> Result<i64, E>,
    ) -> Result<Pool, E> {
        let count = number(&self.count)?;
        let die = match &self.die {
            DieExpr::Fixed(die) => *die,
            DieExpr::Sides(sides) => Die::sided(number(sides)?)?,
        };
        let suffixes = self.suffixes.iter().map(|suffix| {
            Ok(match suffix {
                SuffixExpr::Fixed(suffix) => *suffix,
                SuffixExpr::OnTopFace(make) => make(Threshold::exactly(die.top())),
                SuffixExpr::On(make, comparison, value) => {
                    make(Threshold { comparison: *comparison, value: number(value)? })
                }
            })
        });
        Ok(Pool::new(count, die, suffixes.collect::<Result<_, E>>()?)?)
    }
}

impl Expr {
    pub fn new(op: Op, ty: Type, span: Span) -> Self {
        let rolls = matches!(
            op,
            Op::Roll(_) | Op::RollShaped(_) | Op::RollDice(_) | Op::Lookup(_, None) | Op::Pick(_) | Op::RollBonus(_)
        );
        let mut expr = Self { op, ty, span, rolls, is_exact: false, size: 1 };
        let (mut rolls, mut size) = (expr.rolls, 1u32);
        expr.children(&mut |child| (rolls, size) = (rolls | child.rolls, size.saturating_add(child.size)));
        (expr.rolls, expr.size) = (rolls && !matches!(expr.op, Op::BuildDice(_)), size);
        expr
    }

    #[inline]
    pub fn constant(value: i64, ty: Type, span: Span) -> Self {
        Self { op: Op::Const(value), ty, span, rolls: false, is_exact: false, size: 1 }
    }

    /// Stands in for a mistake that has been reported.
    pub fn unknown(span: Span) -> Self {
        Self::constant(0, Type::Unknown, span)
    }

    pub fn rolling(mut self, rolls: bool) -> Self {
        self.rolls |= rolls;
        self
    }

    pub fn as_const(&self) -> Option<i64> {
        match self.op {
            Op::Const(value) if self.ty != Type::Unknown => Some(value),
            _ => None,
        }
    }

    pub fn children<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        each_child!(self.op, visit)
    }

    pub fn children_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        each_child!(self.op, visit, mut)
    }

    /// For a list that is only filtered, the whole list.
    pub fn unfiltered(&self) -> &Expr {
        match &self.op {
            Op::For(each) if each.passes_on() => &each.list,
            _ => self,
        }
    }

    /// Visits this and every node below it.
    /// Whether this, or any part of it, passes a test.
    pub fn any(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= test(part));
        found
    }

    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        self.children(&mut |child| child.walk(visit));
    }
}
