//! What depends on what. Cycles, lints and the slicing of odds are all found from this.

use rustc_hash::FxHashSet;

use super::{
    Bonus, Expr, FieldId, FunctionId, Game, Gathering, Object, Op, Owner, Property, TableId, ThingId, Type, ValueId,
};
use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    /// With its bonuses.
    Value(ValueId),
    Stored(ValueId),
    Function(FunctionId),
    Field(FieldId),
    Table(TableId),
    RollBonus(super::RollId),
    /// Whether a thing is held, or comes with its `when`.
    Thing(ThingId),
    /// A stat, thing, requirement or table that is only known at run time.
    AnyStat,
    AnyLink,
    AnyThing,
    AnyRequirement,
    AnyTable,
    /// The members of the party, or the values of another member.
    Members,
    /// The member's identity or kind.
    Me,
}

impl Game {
    /// The things that a formula names outright, if it is only that.
    pub fn named_things(&self, expr: &Expr) -> Option<Vec<ThingId>> {
        match &expr.ty {
            Type::Thing => Some(vec![ThingId::of(expr.as_const()?)]),
            Type::List(entry) if **entry == Type::Thing => {
                Some(self.constant_list(expr)?.iter().map(|&thing| ThingId::of(thing)).collect())
            }
            _ => None,
        }
        .map(|things| things.into_iter().filter(|&thing| self.things.get(thing).is_some()).collect())
    }

    pub fn constant_list(&self, expr: &Expr) -> Option<&[i64]> {
        expr.ty.entry().and(self.heap.get(expr.as_const()?)).and_then(Object::list)
    }

    /// What a formula reads directly, and where.
    pub fn reads_of_expr(&self, expr: &Expr, found: &mut impl FnMut(Read, Span)) {
        expr.walk(&mut |node| {
            let mut note = |read| found(read, node.span);
            match &node.op {
                Op::Value(value) => note(Read::Value(*value)),
                Op::Stored(value) => note(Read::Stored(*value)),
                Op::Deref { stat, .. } => note(if stat.ty == Type::Stat { Read::AnyStat } else { Read::AnyLink }),
                Op::Call(function, ..) => note(Read::Function(*function)),
                Op::Lookup(table, _) => {
                    note(table.as_const().map_or(Read::AnyTable, |table| Read::Table(TableId::of(table))))
                }
                Op::Cell(..) | Op::CellByKey(_) => node.children(&mut |row| {
                    if let Type::Row(table) = row.ty {
                        note(Read::Table(table));
                    }
                }),
                Op::Field(_, field) => note(Read::Field(*field)),
                Op::RollBonus(roll) => note(Read::RollBonus(*roll)),
                Op::Property(things, Property::Name) if self.own_state.name.is_some() => self
                    .named_things(things)
                    .into_iter()
                    .flatten()
                    .filter(|&thing| self.things[thing].is_named)
                    .map(Read::Thing)
                    .for_each(note),
                Op::Purse(_) => self.money.map(Read::Stored).into_iter().for_each(note),
                Op::Property(_, Property::Usable) => note(Read::AnyRequirement),
                Op::Property(_, Property::ForSale) => note(Read::Field(FieldId::FOR_SALE)),
                Op::Has(things)
                | Op::Held(things)
                | Op::Property(
                    things,
                    Property::Count
                    | Property::Rank
                    | Property::Equipped
                    | Property::EquippedCount
                    | Property::Slot
                    | Property::Fills,
                ) => match self.named_things(things) {
                    Some(things) => self.with_versions(things).into_iter().map(Read::Thing).for_each(note),
                    None => note(Read::AnyThing),
                },
                Op::Gather(Gathering::Items | Gathering::Features) => note(Read::AnyThing),
                Op::Gather(_) | Op::Of(_) => note(Read::Members),
                Op::Me | Op::Kind => note(Read::Me),
                // These read only through their parts.
                Op::Const(_)
                | Op::Local(_)
                | Op::Arithmetic(..)
                | Op::Scaled(..)
                | Op::Tabled(_)
                | Op::Compare(..)
                | Op::Same(_)
                | Op::Not(_)
                | Op::If(_)
                | Op::Round(..)
                | Op::Abs(_)
                | Op::DiceEnd(..)
                | Op::Roll(_)
                | Op::RollShaped(_)
                | Op::RollDice(_)
                | Op::BuildDice(_)
                | Op::HasField(..)
                | Op::Property(
                    _,
                    Property::Name | Property::Like | Property::SoldIn | Property::StatName | Property::Label,
                )
                | Op::RowNumber(..)
                | Op::Sorted(_)
                | Op::List(_)
                | Op::Range(_)
                | Op::Copies(_)
                | Op::Without(..)
                | Op::Different(_)
                | Op::Contains(_)
                | Op::Index(_)
                | Op::For(_)
                | Op::Fold(..)
                | Op::Pick(_)
                | Op::Text(_)
                | Op::Signed(_)
                | Op::Hex(_) => {}
            }
        });
    }

    fn reads_of_bonuses(&self, bonuses: &[Bonus], found: &mut impl FnMut(Read, Span)) {
        for bonus in bonuses {
            let span = self.functions[bonus.amount].body.span;
            found(Read::Thing(bonus.from), span);
            bonus.when.into_iter().chain([bonus.amount]).for_each(|function| found(Read::Function(function), span));
        }
    }

    /// What is certain to be read in reading something.
    pub fn reads_of(&self, read: Read, found: &mut impl FnMut(Read, Span)) {
        let mut functions = |functions: &mut dyn Iterator<Item = FunctionId>| {
            functions.for_each(|function| found(Read::Function(function), self.functions[function].body.span));
        };
        match read {
            Read::Function(function) => self.reads_of_expr(&self.functions[function].body, found),
            Read::Table(table) => functions(&mut self.tables.get(table).into_iter().flat_map(|table| table.formulas())),
            Read::Thing(thing) => functions(&mut self.things[thing].when.into_iter()),
            Read::Field(field) => {
                functions(&mut self.fields[field].formulas.iter().copied());

                if self.fields[field].is_state {
                    found(Read::AnyThing, Span::default());
                }
                self.fields[field].gauge.into_iter().for_each(|gauge| found(Read::Field(gauge.most), Span::default()));
                self.reads_of_bonuses(&self.fields[field].bonuses, found);
            }
            Read::RollBonus(roll) => self.reads_of_bonuses(&self.rolls[roll].bonuses, found),
            Read::Value(id) => {
                let value = &self.values[id];
                found(value.formula().map_or(Read::Stored(id), Read::Function), value.span);
                self.reads_of_bonuses(&value.bonuses, found);
            }
            _ => {}
        }
    }

    /// Everything that may be read, however indirectly, in reading these.
    pub fn all_reads(&self, start: impl IntoIterator<Item = Read>) -> FxHashSet<Read> {
        let (mut seen, mut pending): (FxHashSet<Read>, Vec<Read>) = (FxHashSet::default(), start.into_iter().collect());
        while let Some(read) = pending.pop() {
            if !seen.insert(read) {
                continue;
            }
            match read {
                Read::AnyStat | Read::AnyLink => pending.extend(
                    self.stats()
                        .filter(|(_, stat)| (stat.ty == Type::Number) == (read == Read::AnyStat))
                        .map(|(id, _)| Read::Value(id)),
                ),
                Read::AnyThing => pending.extend(self.things.indices().map(Read::Thing)),
                Read::AnyTable => pending.extend(self.tables.indices().map(Read::Table)),
                Read::AnyRequirement => pending.extend(
                    self.things
                        .iter()
                        .flat_map(|thing| &thing.requires)
                        .map(|condition| Read::Function(condition.rule)),
                ),
                _ => self.reads_of(read, &mut |read, _| pending.push(read)),
            }
        }
        seen
    }

    /// Whose state a read touches, if anyone's.
    pub fn owner_of(&self, read: Read) -> Option<Owner> {
        match read {
            Read::Stored(stat) => Some(self.values[stat].owner),
            Read::Members => Some(Owner::Party),
            Read::Thing(_) | Read::AnyStat | Read::AnyLink | Read::AnyThing | Read::AnyRequirement | Read::Me => {
                Some(Owner::Member)
            }
            _ => None,
        }
    }
}
