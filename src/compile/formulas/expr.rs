//! From a syntax tree to a typed expression.

use crate::compile::fit::{arithmetic, build, coerce, links, lists};
use crate::compile::formulas::typer::Typer;
use crate::compile::naming;
use crate::compile::reading::misspelt;
use crate::compile::scope::Scope;
use crate::compile::vocabulary::Want;
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::formula::{self, Form, Piece, Syntax};
use crate::game::*;
use crate::limits::{self};
use crate::ruleset::{Kind, Node};
use crate::value::{Arithmetic, Decimal, NONE};

impl Typer<'_> {
    pub fn parsed(&mut self, text: &Text) -> Expr {
        self.parsed_for(text, Want::Any)
    }

    fn parsed_for(&mut self, text: &Text, want: Want) -> Expr {
        match formula::parse(text) {
            Ok(syntax) => self.expr(&syntax, want),
            Err(problem) => self.draft.fail(problem),
        }
    }

    /// A formula, or a list of formulas.
    pub fn formula(&mut self, node: &Node) -> Expr {
        self.formula_for(node, Want::Any)
    }

    pub fn formula_for(&mut self, node: &Node, want: Want) -> Expr {
        match &node.kind {
            Kind::Quoted(text) | Kind::Bare(text) | Kind::Verbatim(text) => self.parsed_for(text, want),
            Kind::List(nodes) => {
                let entries = nodes.iter().map(|node| self.formula_for(node, want)).collect();
                lists::written_list(self.draft, entries, want, node.span)
            }
            Kind::Table(_) => self.draft.fail(
                Problem::new(Code::WrongShape, "a value belongs here, not a group of keys").at(node.span).help(
                    "write a number, text or a formula; for rows that hold steps, add `type = \"steps\"` to the table",
                ),
            ),
            Kind::Broken => Expr::unknown(node.span),
        }
    }

    pub fn typed(&mut self, node: &Node, ty: &Type) -> Expr {
        let is_thing = *ty == Type::Thing || ty.entry() == Some(&Type::Thing);
        let is_link = matches!(ty.entry().unwrap_or(ty), Type::Link(_));
        let expr = self.formula_for(
            node,
            if is_thing {
                Want::Thing
            } else if is_link {
                Want::Link
            } else {
                Want::Any
            },
        );
        coerce::coerce(self.draft, expr, ty)
    }

    /// A function of a given type that may not roll.
    pub fn steady(&mut self, scope: Scope, node: &Node, ty: &Type) -> FunctionId {
        self.function(Scope { is_steady: true, ..scope }, |typer| {
            let expr = typer.typed(node, ty);
            coerce::without_dice(typer.draft, expr, "")
        })
    }

    /// Text with holes that may not roll.
    pub fn steady_text(&mut self, scope: Scope, text: &Text) -> FunctionId {
        self.function(scope, |typer| {
            let expr = typer.template(text);
            coerce::without_dice(typer.draft, expr, "")
        })
    }

    pub fn expr(&mut self, syntax: &Syntax, want: Want) -> Expr {
        let span = syntax.span;
        self.nodes += 1;
        if self.nodes > limits::FORMULA_PARTS {
            return self.draft.fail(
                Problem::over_limit("the formulas of this ruleset are too large", limits::FORMULA_PARTS, "part")
                    .at(Span::new(self.draft.loaded.top, 0..0)),
            );
        }
        let expr = match &syntax.form {
            Form::Number(number) => Expr::constant(*number, Type::Number, span),
            Form::Decimal(decimal) => Expr::constant(decimal.0, Type::Decimal, span),
            Form::Bool(truth) => Expr::constant((*truth).into(), Type::Flag, span),
            Form::None => Expr::constant(NONE, Type::None, span),
            Form::Text(pieces) => self.pieces(pieces, span),
            Form::Name(name) => self.name(name, want),
            Form::Tag(tag) => match naming::tagged(self.draft, tag) {
                Some(things) => self.draft.list_const(things.into_iter().map(ThingId::value), Type::Thing, span),
                None => Expr::unknown(span),
            },
            Form::List(entries) => {
                let entries = entries.iter().map(|entry| self.expr(entry, want)).collect();
                lists::written_list(self.draft, entries, want, span)
            }
            Form::Dice(_) | Form::Kept(..) => self.pool(syntax),
            Form::Amounts(amounts) => self.amounts(amounts, span),
            Form::Negate(inner) => {
                let inner = self.expr(inner, Want::Any);
                arithmetic::negate(self.draft, inner, span)
            }
            Form::Not(inner) => Expr::new(Op::Not(Box::new(self.wanted(inner, &Type::Flag))), Type::Flag, span),
            Form::Binary(operator, sides) => self.binary(*operator, sides, want, span),
            Form::Call(callee, arguments) => self.call(callee, arguments, want, span),
            Form::Field(owner, name) => {
                let is_local = owner.name().is_some_and(|name| self.draft.scope.find(name).is_some());
                let owner = self.expr(owner, if is_local { Want::Link } else { self.namespace_with_fields(owner) });
                self.field_of(owner, name, span)
            }
            Form::Threshold(..) => self.draft.fail(
                Problem::new(Code::FormulaSyntax, "this test has nothing on its left")
                    .at(span)
                    .help("a threshold follows dice, as in `count(6d10, >= 7)`"),
            ),
            Form::For { each, name, list, filter } => self.comprehension(each, name, list, filter.as_deref(), span),
        };
        if want == Want::Link { expr } else { links::through_links(self.draft, expr) }
    }

    /// In `shield.price`, a number that is also called `shield` cannot be what is meant.
    fn namespace_with_fields(&self, owner: &Syntax) -> Want {
        let value = owner.name().and_then(|name| self.draft.game.value(name));
        if value
            .is_some_and(|value| matches!(self.draft.game.values[value].ty, Type::Thing | Type::Member | Type::Row(_)))
        {
            Want::Any
        } else {
            Want::Thing
        }
    }

    pub fn wanted(&mut self, syntax: &Syntax, ty: &Type) -> Expr {
        let expr = self.expr(syntax, if *ty == Type::Thing { Want::Thing } else { Want::Any });
        coerce::coerce(self.draft, expr, ty)
    }

    pub fn template(&mut self, text: &Text) -> Expr {
        if text.len() <= limits::TEXT_LENGTH
            && !text.bytes().fold(false, |found, byte| found | matches!(byte, b'{' | b'}'))
        {
            return self.draft.text_const(text, text.span);
        }
        match formula::parse_template(text) {
            Ok(pieces) => self.pieces(&pieces, text.span),
            Err(problem) => self.draft.fail(problem),
        }
    }

    pub fn pieces(&mut self, pieces: &[Piece], span: Span) -> Expr {
        let mut parts: Vec<Expr> = pieces.iter().map(|piece| self.piece(piece, span)).collect();
        match parts[..] {
            [] => self.draft.text_const("", span),
            [Expr { ty: Type::Text, op: Op::Const(_), .. }] => parts.remove(0),
            _ => Expr::new(Op::Text(parts), Type::Text, span),
        }
    }

    fn piece(&mut self, piece: &Piece, span: Span) -> Expr {
        match piece {
            Piece::Literal(literal) => self.draft.text_const(literal, span),
            Piece::Hole { formula, signed } => {
                let mut expr = self.expr(formula, Want::Any);
                if matches!(&expr.ty, Type::Table(gives) if !matches!(**gives, Type::Steps)) {
                    expr = coerce::settle(self.draft, expr);
                }
                let expr = lists::not_a_plain_list(self.draft, expr);
                if !signed && !build::is_signed(self.draft, &expr) {
                    return expr;
                }
                Expr::new(Op::Signed(Box::new(coerce::numeric(self.draft, expr))), Type::Text, formula.span)
            }
        }
    }

    fn comprehension(
        &mut self,
        each: &Syntax,
        name: &Text,
        list: &Syntax,
        filter: Option<&Syntax>,
        span: Span,
    ) -> Expr {
        let list = self.expr(list, Want::Any);
        let (list, ty) = lists::as_list(self.draft, list);
        self.nested(|typer| {
            let entry = naming::declare_local(typer.draft, name, ty);
            let filter = filter.map(|filter| typer.wanted(filter, &Type::Flag));
            let each = typer.expr(each, Want::Any);
            let each = if matches!(each.ty, Type::Table(_)) && !matches!(each.op, Op::Local(_)) {
                coerce::settle(typer.draft, each)
            } else {
                each
            };
            build::for_each(ForExpr { entry, list, filter, each }, span)
        })
    }

    /// `1 gc 15 ss` is money, and `7 rations` is a list of things.
    pub fn amounts(&mut self, amounts: &[(Syntax, Text)], span: Span) -> Expr {
        let mut parts = amounts.iter().map(|(count, unit)| self.amount(count, unit)).collect::<Vec<_>>().into_iter();
        let first = parts.next().unwrap_or_default();
        Expr {
            span,
            ..parts.fold(first, |sum, part| arithmetic::arithmetic(self.draft, Arithmetic::Add, sum, part, span))
        }
    }

    pub fn amount(&mut self, count: &Syntax, unit: &Text) -> Expr {
        let span = count.span.to(unit.span);
        let count = self.expr(count, Want::Any);
        if let Some(worth) = self.draft.game.currency.coin(unit).map(|coin| coin.worth) {
            let exact = count
                .as_const()
                .filter(|_| count.ty == Type::Decimal)
                .and_then(|count| Decimal(count.checked_mul(worth)?).whole());
            return match exact {
                Some(amount) => Expr::constant(amount, Type::Money, span),
                None => {
                    let count = coerce::coerce(self.draft, count, &Type::Number);
                    arithmetic::arithmetic(
                        self.draft,
                        Arithmetic::Multiply,
                        count,
                        Expr::constant(worth, Type::Money, unit.span),
                        span,
                    )
                }
            };
        }
        if let Some(thing) = self.draft.thing_in_plural(unit, span) {
            self.draft.refer(unit.span, self.draft.game.things[thing].span);
            let pair = [
                coerce::coerce(self.draft, count, &Type::Number),
                Expr::constant(thing.value(), Type::Thing, unit.span),
            ];
            return Expr::new(Op::Copies(Box::new(pair)), Type::Thing.list(), span);
        }
        misspelt::not_a_unit(self.draft, &count, unit, span)
    }
}
