//! The inputs of actions.

use super::{Answer, Answers, asking, assign};
use crate::diagnostic::{Code, Problem};
use crate::eval::{Evaluator, Happened, How, Outcome, QuestionKind, Source};
use crate::game::*;
use crate::value::UNSET;

pub(super) fn input<S: Source>(eval: &mut Evaluator<S>, answers: &Answers, input: &Input) -> Outcome<()> {
    let (name, ty) = (&eval.game().choices[input.choice].name, &input.ty);
    let mut bound = |bound: &Option<Expr>| bound.as_ref().map(|bound| eval.value_of(bound)).transpose();
    let (min, max) = (bound(&input.min)?, bound(&input.max)?);
    let range = match (min.map(|min| eval.world.show(min, ty)), max.map(|max| eval.world.show(max, ty))) {
        (Some(min), Some(max)) => format!("from {min} to {max}"),
        (Some(min), None) => format!("at least {min}"),
        (None, Some(max)) => format!("at most {max}"),
        (None, None) => ty.to_string(),
    };
    let check = |eval: &Evaluator<S>, value: i64| match !eval.world.overruled.rules
        && (min.is_some_and(|min| value < min) || max.is_some_and(|max| value > max))
    {
        true => Err(Problem::refusal(format!("{name} has to be {range}, and {} is not", eval.world.show(value, ty)))),
        false => Ok(value),
    };
    if let Place::Local(local) = input.place
        && *eval.local(local) != UNSET
    {
        let given = *eval.local(local);
        return check(eval, given).map(drop);
    }
    let read = |eval: &mut Evaluator<S>, answer: &Answer| {
        let value = match answer.formula {
            Some(formula) => eval.call(formula, &[])?,
            None => eval.world.read(&answer.text, ty)?,
        };
        check(eval, value)
    };
    let question = |_: &mut Evaluator<S>| Ok((input.label.clone(), QuestionKind::Text { hint: range.clone() }));
    let answered = match answers.next(input.choice, &mut eval.world.run) {
        Some(answer) => Some(read(eval, answer)?),
        None => asking::ask(eval, input.default.as_ref(), input.default.is_some(), question, |eval, reply| {
            let value = eval.world.read(reply.text()?, ty)?;
            check(eval, value)
        })?,
    };
    let (value, how) = match (answered, &input.default) {
        (Some(value), _) => (value, How::Answered),
        (None, Some(default)) => (eval.value_of(default)?, How::Default),
        (None, None) => {
            return Err(Problem::new(Code::BadAnswer, format!("this needs a value for `{name}`"))
                .help(format!("add `{name}=...` to the command; it has to be {range}")));
        }
    };
    assign::put(eval, &input.place, value, None)?;
    eval.record(|world| Happened::Chose { label: input.label.clone(), answer: world.show(value, ty), how });
    Ok(())
}
