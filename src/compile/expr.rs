//! From a syntax tree to a typed expression.

use super::Compiler;
use super::names::Want;
use super::scope::Scope;
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::formula::{self, Form, Piece, Syntax};
use crate::game::*;
use crate::limits;
use crate::ruleset::{Kind, Node};
use crate::value::NONE;

impl Compiler {
    pub(super) fn parsed(&mut self, text: &Text) -> Expr {
        self.parsed_for(text, Want::Any)
    }

    fn parsed_for(&mut self, text: &Text, want: Want) -> Expr {
        match formula::parse(text) {
            Ok(syntax) => self.expr(&syntax, want),
            Err(problem) => self.fail(problem),
        }
    }

    /// A formula, or a list of formulas.
    pub(super) fn formula(&mut self, node: &Node) -> Expr {
        self.formula_for(node, Want::Any)
    }

    pub(super) fn formula_for(&mut self, node: &Node, want: Want) -> Expr {
        match &node.kind {
            Kind::Quoted(text) | Kind::Bare(text) => self.parsed_for(text, want),
            Kind::List(nodes) => {
                let entries = nodes.iter().map(|node| self.formula_for(node, want)).collect();
                self.written_list(entries, want, node.span)
            }
            Kind::Table(_) => self.fail(
                Problem::new(Code::WrongShape, "a value belongs here, not a group of keys").at(node.span).help(
                    "write a number, text or a formula; for rows that hold steps, add `type = \"steps\"` to the table",
                ),
            ),
            Kind::Broken => Expr::unknown(node.span),
        }
    }

    pub(super) fn typed(&mut self, node: &Node, ty: &Type) -> Expr {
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
        self.coerce(expr, ty)
    }

    /// A function of a given type that may not roll.
    pub(super) fn steady(&mut self, scope: Scope, node: &Node, ty: &Type) -> FunctionId {
        self.function(Scope { is_steady: true, ..scope }, |compiler| {
            let expr = compiler.typed(node, ty);
            compiler.without_dice(expr, "")
        })
    }

    /// Text with holes that may not roll.
    pub(super) fn steady_text(&mut self, scope: Scope, text: &Text) -> FunctionId {
        self.function(scope, |compiler| {
            let expr = compiler.template(text);
            compiler.without_dice(expr, "")
        })
    }

    /// Refuses dice in something that is worked out at every look.
    pub(super) fn without_dice(&mut self, expr: Expr, name: &str) -> Expr {
        if !expr.rolls {
            return expr;
        }
        let mut culprit = &expr;
        loop {
            let mut inner = None;
            culprit.children(&mut |child| inner = inner.or(Some(child).filter(|child| child.rolls)));
            let Some(inner) = inner else { break };
            culprit = inner;
        }
        let whole = self.quote(expr.span);
        let (subject, keep) = match name {
            "" => ("this".to_owned(), "roll it once into a stat, in a step, and use that stat here".to_owned()),
            _ if name.contains('(') => {
                (format!("`{name}`"), "to roll it afresh at each use, move it to [rolls]".to_owned())
            }
            _ => (
                format!("`{name}`"),
                format!(
                    "to roll it once, move `{name}` to [stats] and add the step \"{name} = {whole}\" to [create]\nto roll it afresh at each use, move it to [rolls]"
                ),
            ),
        };
        let problem =
            Problem::new(Code::DiceInFormula, format!("{subject} is worked out at every look, so it cannot roll dice"))
                .label(culprit.span, "this rolls")
                .help(keep);
        let can_show = expr.ty == Type::Number && self.is_sum_of_dice(&expr);
        self.problems.push(if can_show {
            problem.also(format!("to show the dice without rolling them, write `dice({whole})`"))
        } else {
            problem
        });
        Expr { rolls: false, ..expr }
    }

    pub(super) fn expr(&mut self, syntax: &Syntax, want: Want) -> Expr {
        let span = syntax.span;
        self.nodes += 1;
        if self.nodes > limits::FORMULA_PARTS {
            return self.fail(
                Problem::over_limit("the formulas of this ruleset are too large", limits::FORMULA_PARTS, "part")
                    .at(Span::new(self.loaded.top, 0..0)),
            );
        }
        let expr = match &syntax.form {
            Form::Number(number) => Expr::constant(*number, Type::Number, span),
            Form::Decimal(decimal) => Expr::constant(decimal.0, Type::Decimal, span),
            Form::Bool(truth) => Expr::constant((*truth).into(), Type::Flag, span),
            Form::None => Expr::constant(NONE, Type::None, span),
            Form::Text(pieces) => self.pieces(pieces, span),
            Form::Name(name) => self.name(name, want),
            Form::Tag(tag) => match self.tagged(tag) {
                Some(things) => self.list_const(things.into_iter().map(ThingId::value), Type::Thing, span),
                None => Expr::unknown(span),
            },
            Form::List(entries) => {
                let entries = entries.iter().map(|entry| self.expr(entry, want)).collect();
                self.written_list(entries, want, span)
            }
            Form::Dice(_) | Form::Kept(..) => self.pool(syntax),
            Form::Amounts(amounts) => self.amounts(amounts, span),
            Form::Negate(inner) => {
                let inner = self.expr(inner, Want::Any);
                self.negate(inner, span)
            }
            Form::Not(inner) => Expr::new(Op::Not(Box::new(self.wanted(inner, &Type::Flag))), Type::Flag, span),
            Form::Binary(operator, sides) => self.binary(*operator, sides, want, span),
            Form::Call(callee, arguments) => self.call(callee, arguments, want, span),
            Form::Field(owner, name) => {
                let is_local = owner.name().is_some_and(|name| self.scope.find(name).is_some());
                let owner = self.expr(owner, if is_local { Want::Link } else { self.namespace_with_fields(owner) });
                self.field_of(owner, name, span)
            }
            Form::Threshold(..) => self.fail(
                Problem::new(Code::FormulaSyntax, "this test has nothing on its left")
                    .at(span)
                    .help("a threshold follows dice, as in `count(6d10, >= 7)`"),
            ),
            Form::For { each, name, list, filter } => self.comprehension(each, name, list, filter.as_deref(), span),
        };
        if want == Want::Link { expr } else { self.through_links(expr) }
    }

    fn written_list(&mut self, mut entries: Vec<Expr>, want: Want, span: Span) -> Expr {
        if want == Want::Link {
            self.prefer_links(&mut entries);
        }
        self.list(entries, span)
    }

    /// In `shield.price`, a number that is also called `shield` cannot be what is meant.
    fn namespace_with_fields(&self, owner: &Syntax) -> Want {
        let value = owner.name().and_then(|name| self.game.value(name));
        if value.is_some_and(|value| matches!(self.game.values[value].ty, Type::Thing | Type::Member | Type::Row(_))) {
            Want::Any
        } else {
            Want::Thing
        }
    }

    pub(super) fn wanted(&mut self, syntax: &Syntax, ty: &Type) -> Expr {
        let expr = self.expr(syntax, if *ty == Type::Thing { Want::Thing } else { Want::Any });
        self.coerce(expr, ty)
    }

    pub(super) fn template(&mut self, text: &Text) -> Expr {
        match formula::parse_template(text) {
            Ok(pieces) => self.pieces(&pieces, text.span),
            Err(problem) => self.fail(problem),
        }
    }

    fn pieces(&mut self, pieces: &[Piece], span: Span) -> Expr {
        let mut parts: Vec<Expr> = pieces.iter().map(|piece| self.piece(piece, span)).collect();
        match parts[..] {
            [] => self.text_const("", span),
            [Expr { ty: Type::Text, op: Op::Const(_), .. }] => parts.remove(0),
            _ => Expr::new(Op::Text(parts), Type::Text, span),
        }
    }

    fn piece(&mut self, piece: &Piece, span: Span) -> Expr {
        match piece {
            Piece::Literal(literal) => self.text_const(literal, span),
            Piece::Hole { formula, signed } => {
                let mut expr = self.expr(formula, Want::Any);
                if matches!(&expr.ty, Type::Table(gives) if !matches!(**gives, Type::Steps)) {
                    expr = self.settle(expr);
                }
                let expr = self.not_a_plain_list(expr);
                if !signed && !self.is_signed(&expr) {
                    return expr;
                }
                Expr::new(Op::Signed(Box::new(self.numeric(expr))), Type::Text, formula.span)
            }
        }
    }

    /// Whether an expression is just a value that is shown with its sign.
    pub(super) fn is_signed(&self, expr: &Expr) -> bool {
        expr.ty.is_numeric()
            && match &expr.op {
                Op::Value(value) | Op::Stored(value) => self.game.values[*value].signed,
                Op::Call(function, ..) => self.game.functions[*function].signed,
                Op::Lookup(table, _) => table
                    .as_const()
                    .and_then(|table| self.game.tables.get(TableId::of(table)))
                    .is_some_and(|table| table.signed),
                _ => false,
            }
    }

    /// A list of entries, with the lists among them spliced in.
    pub(super) fn list(&mut self, mut entries: Vec<Expr>, span: Span) -> Expr {
        self.prefer_stats(&mut entries);
        let entry_type = |expr: &Expr| expr.ty.entry().unwrap_or(&expr.ty).clone();
        let ty = self.common_type(entries.iter().map(|entry| (entry_type(entry), entry.span)));
        if ty.depth() >= limits::FORMULA_DEPTH {
            return self.fail(
                Problem::over_limit("these lists are nested too deeply", limits::FORMULA_DEPTH, "level").at(span),
            );
        }
        let list = ty.clone().list();
        let fit = |entry: Expr| {
            let wanted = if entry.ty.entry().is_some() { &list } else { &ty };
            self.coerce(entry, wanted)
        };
        let entries: Vec<Expr> = entries.into_iter().map(fit).collect();
        self.list_of(entries, ty, span)
    }

    /// A list whose parts are entries of this type, or lists of them.
    pub(super) fn list_of(&mut self, parts: Vec<Expr>, entry: Type, span: Span) -> Expr {
        let constants = |part: &Expr| {
            if part.ty == entry {
                part.as_const().map(|value| vec![value])
            } else {
                self.game.constant_list(part).map(<[i64]>::to_vec)
            }
        };
        let mut all = Some(Vec::new());
        for part in &parts {
            all = all.filter(|all| all.len() <= limits::LIST_LENGTH).zip(constants(part)).map(|(mut all, more)| {
                all.extend(more);
                all
            });
        }
        match all {
            Some(all) if all.len() > limits::LIST_LENGTH => {
                self.fail(Problem::over_limit("this list is too long", limits::LIST_LENGTH, "entry").at(span))
            }
            Some(all) => self.list_const(all, entry, span),
            None if entry == Type::Unknown => Expr::new(Op::List(parts), Type::Unknown, span),
            None => Expr::new(Op::List(parts), entry.list(), span),
        }
    }

    /// Where every entry names a stat, the entries are the stats themselves.
    pub(super) fn prefer_stats(&self, entries: &mut [Expr]) {
        let is_stat = |entry: &Expr| {
            self.as_stat(entry).is_some() || entry.ty == Type::None || entry.ty.entry() == Some(&Type::Stat)
        };
        if entries.iter().all(is_stat) {
            for entry in entries {
                if let Some(stat) = self.as_stat(entry) {
                    *entry = stat;
                }
            }
        }
    }

    /// A list, and the type of its entries. Anything else is taken as a list of one.
    pub(super) fn as_list(&mut self, expr: Expr) -> (Expr, Type) {
        let expr = if matches!(&expr.ty, Type::Table(_)) { self.settle(expr) } else { expr };
        let span = expr.span;
        let list =
            if expr.ty.entry().is_some() || expr.ty == Type::Unknown { expr } else { self.list(vec![expr], span) };
        let entry = list.ty.entry().cloned().unwrap_or_default();
        (list, entry)
    }

    /// A list made from each entry of another.
    pub(super) fn map(
        &mut self,
        list: Expr,
        entry: &Type,
        span: Span,
        each: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let local = self.scope.temporary();
        let each = each(self, Expr::new(Op::Local(local), entry.clone(), Span { end: span.start, ..span }));
        Self::for_each(ForExpr { entry: local, list, filter: None, each }, span)
    }

    pub(super) fn for_each(each: ForExpr, span: Span) -> Expr {
        let ty = match &each.each.ty {
            Type::Unknown => Type::Unknown,
            ty => ty.entry().unwrap_or(ty).clone().list(),
        };
        Expr::new(Op::For(Box::new(each)), ty, span)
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
        let (list, ty) = self.as_list(list);
        self.nested(|compiler| {
            let entry = compiler.declare_local(name, ty);
            let filter = filter.map(|filter| compiler.wanted(filter, &Type::Flag));
            let each = compiler.expr(each, Want::Any);
            let each = if matches!(each.ty, Type::Table(_)) && !matches!(each.op, Op::Local(_)) {
                compiler.settle(each)
            } else {
                each
            };
            Self::for_each(ForExpr { entry, list, filter, each }, span)
        })
    }
}
