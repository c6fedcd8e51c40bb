//! Text with its holes filled in.

use super::{Evaluator, Outcome, Source};
use crate::diagnostic::{Code, Problem};
use crate::game::*;
use crate::limits;

fn digit(number: i64) -> Outcome<char> {
    let digit = u32::try_from(number).ok().and_then(|number| char::from_digit(number, 36));
    digit.map(|digit| digit.to_ascii_uppercase()).ok_or_else(|| {
        Problem::new(Code::Arithmetic, format!("{number} has no single digit")).help("`hex` takes numbers from 0 to 35")
    })
}

impl<S: Source> Evaluator<'_, S> {
    /// Works out a value, as text.
    pub fn write(&mut self, expr: &Expr) -> Outcome<String> {
        let mut text = String::with_capacity(if matches!(expr.op, Op::Text(_)) { 128 } else { 0 });
        self.append(expr, &mut text).map(|()| text)
    }

    /// Works out a function, as text.
    pub fn write_call(&mut self, function: FunctionId, arguments: &[i64]) -> Outcome<String> {
        self.in_frame(function, arguments, |eval, body| eval.write(body).map_err(|problem| problem.or_at(body.span)))
    }

    #[inline(never)]
    pub(super) fn keep_written(&mut self, expr: &Expr) -> Outcome {
        let text = self.write(expr)?;
        Ok(self.world.keep(Object::Text(text.into())))
    }

    fn append(&mut self, expr: &Expr, text: &mut String) -> Outcome<()> {
        let start = text.len();
        match &expr.op {
            Op::Text(parts) => {
                for part in parts {
                    self.append(part, text)?;
                    if text.len() - start > limits::TEXT_LENGTH {
                        return Err(Problem::over_limit("this text is too long", limits::TEXT_LENGTH, "byte"));
                    }
                }
            }
            Op::Signed(number) => {
                let value = self.value_of(number)?;
                *text += &self.world.show_signed(value, &number.ty, true);
            }
            Op::Hex(numbers) => *text += &self.list(numbers)?.into_iter().map(digit).collect::<Outcome<String>>()?,
            _ => match (self.operand(expr)?, &expr.ty) {
                (value, Type::Text) => *text += self.world.text(value),
                (value, ty) => *text += &self.world.show(value, ty),
            },
        }
        self.charge((text.len() - start) as u64)
    }
}
