//! What a name, a dotted path or a lookup means.

use crate::compile::draft::Draft;
use crate::compile::fit::{build, coerce};
use crate::compile::formulas::typer::Typer;
use crate::compile::known::Symbol;
use crate::compile::naming;
use crate::compile::vocabulary::{THING_PROPERTIES, Want, property_names};
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::dice::End;
use crate::formula::Syntax;
use crate::game::*;

const DICE_FACTS: [(&str, Option<End>); 3] =
    [("lowest", Some(End::Lowest)), ("highest", Some(End::Highest)), ("fixed", None)];

impl Typer<'_> {
    pub fn name(&mut self, name: &Text, want: Want) -> Expr {
        let span = name.span;
        if let Some(local) = self.draft.scope.find(name).cloned() {
            self.draft.refer(span, local.name.span);
            return Expr::new(local.op, local.ty, span);
        }
        let thing = self.draft.thing_called(name, span);
        if let Some((symbol, definition)) =
            Key::find(&self.draft.known.symbols, name).filter(|_| thing.is_none() || want != Want::Thing)
        {
            let symbol = *symbol;
            self.draft.refer(span, definition.span);
            return self.symbol(symbol, name);
        }
        if let Some(thing) = thing {
            self.draft.refer(span, self.draft.game.things[thing].span);
            return Expr::constant(thing.value(), Type::Thing, span);
        }
        let (op, ty) = match &*name.key() {
            "items" => (Op::Gather(Gathering::Items), Type::Thing.list()),
            "features" => (Op::Gather(Gathering::Features), Type::Thing.list()),
            "members" => (Op::Gather(Gathering::Members), Type::Member.list()),
            "players" => (Op::Gather(Gathering::Players), Type::Member.list()),
            "party" => (Op::Const(MemberId::PARTY.value()), Type::Member),
            "me" => (Op::Me, Type::Member),
            "kind" => (Op::Kind, Type::Text),
            _ if let Some(amount) = self.draft.game.currency.read_notation(name) => (Op::Const(amount), Type::Money),
            _ => return naming::unknown_name(self.draft, name, want),
        };
        Expr::new(op, ty, span)
    }

    pub fn symbol(&mut self, symbol: Symbol, name: &Text) -> Expr {
        match symbol {
            Symbol::Value(id) => self.read_value(id, name.span),
            Symbol::Template(template) => self.call_template(template, name, &[], name.span),
            Symbol::Table(table) => {
                Expr::constant(table.value(), Type::Table(self.table_type(table, name.span).into()), name.span)
            }
            Symbol::List(table) => {
                self.draft.usage.named_lists.insert(name.span);
                self.plain_list(table, name.span)
            }
        }
    }

    fn read_value(&mut self, id: ValueId, span: Span) -> Expr {
        self.value_type(id, span);
        crate::compile::fit::build::read(self.draft, id, false, span)
    }

    /// `owner.name`.
    pub fn field_of(&mut self, owner: Expr, name: &Text, span: Span) -> Expr {
        let key = name.key();
        let is_only_column = |table: &Table| !table.has_columns() && table.column(name).is_some();
        match owner.ty.clone() {
            _ if matches!(&owner.op, Op::Lookup(table, _) if build::named_table(self.draft, table).is_some_and(is_only_column)) => {
                owner
            }
            Type::Money if matches!(owner.op, Op::Value(id) | Op::Stored(id) if Some(id) == self.draft.game.money) => {
                purse_fact(self.draft, name, span)
            }
            Type::Money if let Op::Of(parts) = owner.op.clone() => {
                let [member, money] = *parts;
                let fact = self.field_of(money, name, span);
                let ty = fact.ty.clone();
                Expr::new(Op::Of(Box::new([member, fact])), ty, span)
            }
            Type::Unknown => {
                naming::mark_field_read(self.draft, name);
                Expr::new(Op::Abs(Box::new(owner)), Type::Unknown, span)
            }
            Type::Link(target)
                if &*key == "label" || &*key == "name" && *target != Type::Thing && *target != Type::Member =>
            {
                self.field_of(Expr { ty: Type::Stat, ..owner }, name, span)
            }
            Type::Table(_) | Type::Link(_) => {
                let row = coerce::settle(self.draft, owner);
                self.field_of(row, name, span)
            }
            Type::List(entry) => {
                let (local, one) = build::entry_of(self.draft, &entry, span);
                let each = self.field_of(one, name, span);
                build::for_each(ForExpr { entry: local, list: owner, filter: None, each }, span)
            }
            Type::Member => {
                let outer = (std::mem::take(&mut self.draft.scope.locals), self.draft.scope.assigning.take());
                let inner = self.name(name, Want::Any);
                (self.draft.scope.locals, self.draft.scope.assigning) = outer;
                let ty = inner.ty.clone();
                Expr::new(Op::Of(Box::new([owner, inner])), ty, span)
            }
            Type::Thing => match THING_PROPERTIES.iter().find(|(known, ..)| **known == *key) {
                Some((_, Property::Fills, entry)) => {
                    Expr::new(Op::Property(Box::new(owner), Property::Fills), entry.clone().list(), span)
                }
                Some((_, property, ty)) => Expr::new(Op::Property(Box::new(owner), *property), ty.clone(), span),
                None => self.thing_field(owner, name, span),
            },
            Type::Row(table) => cell(self.draft, owner, table, name, span),
            Type::Dice if let Some((_, end)) = DICE_FACTS.into_iter().find(|(known, _)| **known == *key) => {
                Expr::new(Op::DiceEnd(end, Box::new(owner)), Type::Number, span)
            }
            _ if matches!(&*key, "name" | "label") && build::as_stat(self.draft, &owner).is_some() => {
                let stat = build::as_stat(self.draft, &owner).unwrap_or(owner);
                Expr::new(
                    Op::Property(Box::new(stat), if &*key == "name" { Property::StatName } else { Property::Label }),
                    Type::Text,
                    span,
                )
            }
            ty => {
                let problem = Problem::new(
                    Code::WrongType,
                    format!("`{}` is {ty}, so it has no `{name}`", self.draft.quote(owner.span)),
                );
                self.draft.fail(problem.at(name.span).help("items, features, table rows and party members have fields"))
            }
        }
    }

    fn thing_field(&mut self, thing: Expr, name: &Text, span: Span) -> Expr {
        let Some(field) = naming::mark_field_read(self.draft, name) else {
            let known = self
                .draft
                .game
                .fields
                .iter()
                .map(|field| &*field.name)
                .chain(property_names().map(|name| name as &str));
            let problem = Problem::new(Code::UnknownName, format!("no item or feature has a field `{name}`"))
                .at(name.span)
                .suggest(name, known);
            return self.draft.fail(problem.or_help(format!("give some of them one: `{name} = ...`")));
        };
        self.compile_field(field, span);
        let Field { ty, rolls, .. } = &self.draft.game.fields[field];
        Expr::new(Op::Field(Box::new(thing), field), ty.clone(), span).rolling(*rolls)
    }

    pub fn key(&mut self, key: &Syntax, is_numbered: Option<bool>) -> Expr {
        let key = self.expr(key, Want::Any);
        match is_numbered {
            Some(true) => coerce::coerce(self.draft, key, &Type::Number),
            Some(false) if build::as_stat(self.draft, &key).is_some() => {
                build::as_stat(self.draft, &key).unwrap_or(key)
            }
            Some(false) if !matches!(key.ty, Type::Thing | Type::Flag) => coerce::coerce(self.draft, key, &Type::Text),
            _ => coerce::settle(self.draft, key),
        }
    }

    pub fn lookup(&mut self, table: Expr, gives: Type, keys: &[Syntax], span: Span) -> Expr {
        let too_many = |typer: &mut Self, most| {
            let problem = Problem::new(
                Code::WrongArguments,
                format!("this table is looked up by {most}, but is given {}", keys.len()),
            );
            typer.draft.fail(problem.at(span).help("put the row's number or word in the brackets"))
        };
        let [row, rest @ ..] = keys else { return too_many(self, "1 value") };
        let named = build::named_table(self.draft, &table).filter(|_| gives != Type::Unknown);
        let is_numbered = named.map(Table::is_numbered);
        let (key, rest) = match (named.and_then(|named| named.groups.first()), rest, table.as_const()) {
            (Some(group), [inner, rest @ ..], Some(id)) => {
                let are_numbers = [Some(&group.heading), group.rows.first().map(|(key, _)| key)]
                    .map(|key| key.map(|key| !key.ranges.is_empty()));
                let keys = [self.key(row, are_numbers[0]), self.key(inner, are_numbers[1])];
                (Expr::new(Op::RowNumber(TableId::of(id), Box::new(keys)), Type::Number, span), rest)
            }
            (Some(_), ..) => return too_many(self, "2 values"),
            _ => (self.key(row, is_numbered), rest),
        };
        let word =
            key.as_const().filter(|_| key.ty == Type::Text).and_then(|text| self.draft.game.heap.get(text)?.text());
        if let Some((word, named)) = word.zip(build::named_table(self.draft, &table)).filter(|(word, named)| {
            is_numbered == Some(false) && !named.rows.iter().any(|row| row.heading.is_called(word))
        }) {
            let problem = Problem::new(Code::NoRow, format!("`{}` has no row `{word}`", named.name)).at(key.span);
            return self.draft.fail(problem.among(word, named.rows.iter().map(|row| &row.heading.written)));
        }
        let rolls = build::entries_roll(self.draft, &table);
        let found = Expr::new(Op::Lookup(Box::new(table), Some(Box::new(key))), gives.clone(), span).rolling(rolls);
        match (rest, gives) {
            ([], _) | (_, Type::Unknown) => found,
            ([position], Type::List(_)) => self.index(found, position, span),
            ([column], Type::Row(id)) => {
                let columns = self.draft.game.tables[id].columns.clone();
                let key = self.key(column, Some(columns.iter().all(|column| !column.heading.ranges.is_empty())));
                if let Some(other) = columns.iter().find(|column| column.ty != columns[0].ty) {
                    let problem = Problem::new(
                        Code::WrongType,
                        "a table that is looked up by two values needs columns of one type",
                    )
                    .at(span);
                    return self.draft.fail(
                        problem
                            .label(other.heading.span, format!("this is {}", other.ty))
                            .help("give the table a `type`"),
                    );
                }
                Expr::new(Op::CellByKey(Box::new([found, key])), columns[0].ty.clone(), span)
                    .rolling(columns.iter().any(|column| column.rolls))
            }
            (_, Type::Row(_) | Type::List(_)) => too_many(self, "1 or 2 values"),
            _ => too_many(self, "1 value"),
        }
    }
}

/// `money.count`, `money.weight` or `money.gold`.
fn purse_fact(draft: &mut Draft, name: &Text, span: Span) -> Expr {
    let currency = &draft.game.currency;
    let (fact, ty) = match (&*name.key(), currency.place_of(name)) {
        (_, Some(coin)) => (PurseFact::CountOf(coin), Type::Number),
        ("count", _) => (PurseFact::Count, Type::Number),
        ("weight", _) if currency.coins.iter().any(|coin| coin.weight.0 > 0) => (PurseFact::Weight, Type::Decimal),
        ("weight", _) => {
            let problem = Problem::new(Code::NoEffect, "no coin has a weight").at(name.span);
            return draft.fail(problem.help("give each one, as in `gold = { worth = 10, weight = 0.05 }`"));
        }
        _ => {
            let known = currency.coins.iter().map(|coin| &*coin.name).chain(["count", "weight"]);
            let problem =
                Problem::new(Code::UnknownName, format!("money has no `{name}`")).at(name.span).among(name, known);
            return draft.fail(problem);
        }
    };
    Expr::new(Op::Purse(fact), ty, span)
}

pub fn cell(draft: &mut Draft, row: Expr, table: TableId, name: &Text, span: Span) -> Expr {
    let Table { columns, name: table_name, .. } = &draft.game.tables[table];
    let Some(index) = draft.game.tables[table].column(name) else {
        // A row that goes by a word is shown as that word.
        let is_key = |key: &str| crate::diagnostic::Key::loose(key) == crate::diagnostic::Key::loose(name);
        if !draft.game.tables[table].is_numbered()
            && (is_key("name") || draft.known.tables[table].declaration.by.iter().any(|key| is_key(key)))
        {
            return Expr::new(Op::Text(vec![row]), Type::Text, span);
        }
        let known = || columns.iter().map(|column| column.heading.written.replace(' ', "_"));
        return draft.fail(
            Problem::new(Code::UnknownName, format!("`{table_name}` has no column `{name}`"))
                .at(name.span)
                .among(name, known())
                .suggest(name, known()),
        );
    };
    let Column { ty, rolls, heading } = columns[index].clone();
    draft.refer(name.span, heading.span);
    Expr::new(Op::Cell(Box::new(row), index), ty, span).rolling(rolls)
}
