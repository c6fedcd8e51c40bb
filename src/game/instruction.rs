//! Steps, compiled to a flat list.

use super::{ChoiceId, Condition, Expr, FieldId, KindId, LocalId, Op, StreamId, ThingId, Type, ValueId};
use crate::diagnostic::Span;

#[derive(Clone, Debug, Default)]
pub struct Routine {
    pub code: Vec<Instruction>,
    /// The number of locals.
    pub frame: usize,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub does: Does,
    pub span: Span,
    pub stream: Option<StreamId>,
    /// What running it is charged.
    pub work: u64,
}

#[derive(Clone, Debug)]
pub enum Does {
    Assign(Place, Expr),
    /// Goes on if the test is true, else jumps. All that it controls lies in `controls`.
    Branch {
        test: Expr,
        otherwise: usize,
        controls: std::ops::Range<usize>,
    },
    Jump(usize),
    /// Does the same as the instructions that follow, and skips those that it has done.
    Sprint(Box<[super::Stride]>),
    Choose(Box<Choose>),
    Input(Box<Input>),
    Arrange(Box<Arrange>),
    Handle {
        handling: Handling,
        things: Expr,
        count: Option<Expr>,
        manner: Manner,
    },
    /// Fills these uses and clears these tracks, on whatever has them.
    Restore(Box<[(ThingId, FieldId)]>),
    Call {
        routine: Expr,
        arguments: Vec<(LocalId, Expr)>,
        as_party: bool,
    },
    /// The rule is given the first `inputs` locals.
    Require {
        condition: Condition,
        inputs: usize,
    },
    Tell(Telling, Expr),
    Recruit {
        kind: KindId,
        into: Option<Place>,
    },
    Retire(Expr),
    Become(KindId),
    /// Makes a member the one that the following steps are about.
    Focus(Expr),
    Share {
        amount: Expr,
        among: Expr,
        into: ValueId,
    },
}

#[derive(Clone, Debug)]
pub enum Place {
    Local(LocalId),
    Stat(ValueId),
    /// A stat that a formula names, of this or another member.
    Named {
        member: Option<Box<Expr>>,
        stat: Box<Expr>,
    },
    /// The state of a held thing.
    State(Box<Expr>, FieldId),
    /// The money, which gains or loses this coin first.
    Purse(ValueId, usize),
}

/// What a step says of how things are given or equipped.
#[derive(Clone, Debug, Default)]
pub struct Manner {
    /// The state that they start with.
    pub state: Vec<(FieldId, Expr)>,
    /// The name of a slot, or a container.
    pub inside: Option<Box<Expr>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handling {
    Give,
    Take,
    /// Takes every piece, or every rank.
    TakeAll,
    Buy,
    Equip,
    Unequip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Telling {
    Say,
    Story,
    Refuse,
    Restart,
}

#[derive(Clone, Debug)]
pub struct Choose {
    pub choice: ChoiceId,
    pub label: String,
    /// The label, where it has holes.
    pub worded: Option<Expr>,
    /// What to say of an option that its `where` keeps out.
    pub why_not: Option<Expr>,
    pub options: Expr,
    /// The formulas that are listed among the options.
    pub formulas: Vec<ValueId>,
    /// The type of one option.
    pub ty: Type,
    /// With a count, this is a list.
    pub answer_type: Type,
    pub count: Option<Expr>,
    pub default: Option<Expr>,
    pub prefer: Option<Preference>,
    /// The weight of each option, where they come from a table whose rows are not equally likely.
    pub weights: Option<Vec<(i64, u64)>>,
    pub optional: bool,
    /// Whether any text is an answer.
    pub is_open: bool,
    pub repeats: bool,
    /// Whether its answers wait until they are options, and need not be as many as it takes.
    pub wishes: bool,
    /// Whether an option may be a feature with requirements.
    pub may_require: bool,
    pub into: Place,
}

impl Choose {
    /// The test that its options have to pass.
    pub fn filter(&self) -> Option<&Expr> {
        if let Op::For(each) = &self.options.op { each.filter.as_ref() } else { None }
    }
}

#[derive(Clone, Debug)]
pub enum Preference {
    /// The option that scores highest, with the option in this local.
    Highest(LocalId, Expr),
    /// The earliest of a list.
    Earliest(Expr),
}

#[derive(Clone, Debug)]
pub struct Input {
    pub choice: ChoiceId,
    pub label: String,
    pub place: Place,
    pub ty: Type,
    pub min: Option<Expr>,
    pub max: Option<Expr>,
    pub options: Option<Expr>,
    pub default: Option<Expr>,
}

/// A choice that sets several stats at once.
#[derive(Clone, Debug)]
pub struct Arrange {
    pub choice: ChoiceId,
    pub label: String,
    pub stats: Vec<ValueId>,
    /// The stats that get the best numbers, best first.
    pub prefer: Option<Expr>,
    pub method: Method,
}

#[derive(Clone, Debug)]
pub enum Method {
    Swap,
    Place(Expr),
    Spend { points: Expr, cost: super::TableId, default: Option<Expr> },
}

/// The formulas of an instruction, through shared references or through `mut` ones.
macro_rules! exprs_of {
    ($does:expr $(, $mut:tt)?) => {{
        let (mut exprs, place): (Vec<&$($mut)? Expr>, Option<&$($mut)? Place>) = match $does {
            Does::Jump(_) | Does::Sprint(_) | Does::Require { .. } | Does::Become(_) | Does::Restore(_) => (Vec::new(), None),
            Does::Recruit { into, .. } => (Vec::new(), IntoIterator::into_iter(into).next()),
            Does::Assign(place, expr) => (vec![expr], Some(place)),
            Does::Branch { test: expr, .. } | Does::Tell(_, expr) | Does::Retire(expr) | Does::Focus(expr) => (vec![expr], None),
            Does::Choose(choose) => {
                let Choose { options, count, default, prefer, into, worded, why_not, .. } = &$($mut)? **choose;
                let prefer = IntoIterator::into_iter(prefer).map(|(Preference::Highest(_, expr) | Preference::Earliest(expr))| expr);
                ([options].into_iter().chain(count).chain(default).chain(prefer).chain(worded).chain(why_not).collect(), Some(into))
            }
            Does::Input(input) => {
                let Input { min, max, options, default, place, .. } = &$($mut)? **input;
                ([min, max, options, default].into_iter().flatten().collect(), Some(place))
            }
            Does::Arrange(arrange) => {
                let Arrange { prefer, method, .. } = &$($mut)? **arrange;
                let own = match method {
                    Method::Swap => Vec::new(),
                    Method::Place(numbers) => vec![numbers],
                    Method::Spend { points, default, .. } => [points].into_iter().chain(default).collect(),
                };
                (IntoIterator::into_iter(prefer).chain(own).collect(), None)
            }
            Does::Handle { things, count, manner: Manner { state, inside }, .. } => {
                let state = IntoIterator::into_iter(state).map(|(_, value)| value);
                let inside = IntoIterator::into_iter(inside).map(|inside| &$($mut)? **inside);
                (IntoIterator::into_iter(count).chain([things]).chain(state).chain(inside).collect(), None)
            }
            Does::Call { routine, arguments, .. } => {
                (IntoIterator::into_iter(arguments).map(|(_, argument)| argument).chain([routine]).collect(), None)
            }
            Does::Share { amount, among, .. } => (vec![amount, among], None),
        };
        match place {
            None | Some(Place::Local(_) | Place::Stat(_) | Place::Purse(..)) => {}
            Some(Place::Named { member, stat }) => exprs.extend(IntoIterator::into_iter(member).chain([stat]).map(|part| &$($mut)? **part)),
            Some(Place::State(thing, _)) => exprs.push(thing),
        }
        exprs
    }};
}

impl Does {
    /// Every formula that it works out.
    pub fn exprs(&self) -> Vec<&Expr> {
        exprs_of!(self)
    }

    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        exprs_of!(self, mut)
    }

    /// The instruction that it may jump to.
    pub fn target_mut(&mut self) -> Option<&mut usize> {
        if let Self::Jump(target) | Self::Branch { otherwise: target, .. } = self { Some(target) } else { None }
    }

    /// Where it puts its result.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Assign(place, _) => Some(place),
            Self::Choose(choose) => Some(&choose.into),
            Self::Input(input) => Some(&input.place),
            Self::Recruit { into, .. } => into.as_ref(),
            Self::Branch { .. }
            | Self::Jump(_)
            | Self::Sprint(_)
            | Self::Arrange(_)
            | Self::Handle { .. }
            | Self::Call { .. }
            | Self::Require { .. }
            | Self::Tell(..)
            | Self::Retire(_)
            | Self::Restore(_)
            | Self::Become(_)
            | Self::Focus(_)
            | Self::Share { .. } => None,
        }
    }

    /// The stats that it names as the ones that it sets.
    pub fn stats_set(&self) -> Vec<ValueId> {
        match (self, self.place()) {
            (Self::Arrange(arrange), _) => arrange.stats.clone(),
            (Self::Share { into: stat, .. }, _) | (_, Some(Place::Stat(stat) | Place::Purse(stat, _))) => vec![*stat],
            (_, Some(Place::Named { stat, .. })) => stat.as_const().map(ValueId::of).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn choice(&self) -> Option<ChoiceId> {
        match self {
            Self::Choose(choose) => Some(choose.choice),
            Self::Input(input) => Some(input.choice),
            Self::Arrange(arrange) => Some(arrange.choice),
            _ => None,
        }
    }
}
