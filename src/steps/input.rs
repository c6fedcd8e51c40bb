//! The inputs of actions.

use super::{Answer, Answers, asking, assign};
use crate::diagnostic::{Code, Problem, words};
use crate::eval::{Asks, Evaluator, Happened, How, Outcome, QuestionKind, Source, describe};
use crate::game::*;
use crate::value::UNSET;

/// The option that is meant. The game master can name anything of the right type.
fn among<S: Source>(eval: &mut Evaluator<S>, input: &Input, options: &[i64], text: &str) -> Outcome {
    let (name, ty) = (&eval.game().choices[input.choice].name, &input.ty);
    if *ty == Type::Thing {
        eval.world.check_one_called(text)?;
    }
    let all = input.options.as_ref().and_then(|all| eval.game().constant_list(all.unfiltered())).unwrap_or_default();
    let overruled =
        |eval: &mut Evaluator<S>| eval.world.find_option(text, all, ty).or_else(|| eval.world.read(text, ty).ok());
    // A whole name is never taken for the start of another.
    let guessed = |world: &crate::eval::World| {
        world.guess_option(text, options, ty).filter(|_| *ty != Type::Thing || world.game.thing(text).is_none())
    };
    let found = eval.world.find_option(text, options, ty).or_else(|| guessed(&eval.world));
    found.or_else(|| eval.world.overruled.rules.then(|| overruled(eval))?).ok_or_else(|| {
        let problem = Problem::refusal(format!("`{}` is not an option for `{name}`", words::clip(text, 60)));
        eval.world.with_options(problem, text, options, ty)
    })
}

fn pick<S: Source>(eval: &mut Evaluator<S>, input: &Input, options: &[i64]) -> Outcome<Option<i64>> {
    if options.is_empty() {
        return Ok(None);
    }
    let question = |eval: &mut Evaluator<S>| {
        let options = options.iter().map(|&option| describe::offer(eval, option, &input.ty)).collect();
        let leaving = input.default.as_ref().map(|default| eval.write(default)).transpose()?;
        Ok((input.label.clone(), QuestionKind::Pick { options, barred: Vec::new(), count: 1, leaving }))
    };
    asking::ask(eval, input.default.as_ref(), input.default.is_some(), question, |_, reply| {
        Ok(options[reply.places(1, options.len())?[0]])
    })
}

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
    let options = input.options.as_ref().map(|options| eval.unseen(|eval| eval.list(options))).transpose()?;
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
            None if let Some(options) = &options => return among(eval, input, options, &answer.text),
            None => eval.world.read(&answer.text, ty)?,
        };
        if let Some(options) = &options {
            return among(eval, input, options, &eval.world.show(value, ty));
        }
        check(eval, value)
    };
    let question = |_: &mut Evaluator<S>| Ok((input.label.clone(), QuestionKind::Text { hint: range.clone() }));
    let was_offered =
        input.default.is_some() && eval.source.dialogue().is_some_and(|dialogue| dialogue.asks == Asks::Choices);
    let answered = match answers.next(input.choice, &mut eval.world.run) {
        Some(answer) => Some(read(eval, answer)?),
        None if was_offered => None,
        None if let Some(options) = &options => pick(eval, input, options)?,
        None => asking::ask(eval, input.default.as_ref(), input.default.is_some(), question, |eval, reply| {
            let value = eval.world.read(reply.text()?, ty)?;
            check(eval, value)
        })?,
    };
    let (value, how) = match (answered, &input.default) {
        (Some(value), _) => (value, How::Answered),
        (None, Some(default)) => (eval.value_of(default)?, How::Default),
        (None, None) if let Some(options) = &options => {
            let problem = Problem::new(Code::BadAnswer, format!("this needs a value for `{name}`"));
            return Err(eval.world.with_options(
                problem.help(format!("add `{name}=...` to the command")),
                "",
                options,
                ty,
            ));
        }
        (None, None) => {
            return Err(Problem::new(Code::BadAnswer, format!("this needs a value for `{name}`"))
                .help(format!("add `{name}=...` to the command; it has to be {range}")));
        }
    };
    assign::put(eval, &input.place, value, None)?;
    eval.record(|world| Happened::Chose { label: input.label.clone(), answer: world.show(value, ty), how });
    Ok(())
}
