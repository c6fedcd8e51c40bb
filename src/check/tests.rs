//! A ruleset's own `[[tests]]`.

use crate::compile::{Additions, Rules};
use crate::diagnostic::{Code, Key, Problem, Report, Span, Text, words};
use crate::eval::Evaluator;
use crate::game::{MemberId, Type};
use crate::play::{Campaign, Options, Order};
use crate::ruleset::{Node, Stage, Test};
use crate::value::Decimal;

/// Every test uses this seed for the dice that it does not give.
const SEED: u64 = 1;

/// Reads a command as the command line does.
pub type CommandReader<'r> = &'r dyn Fn(&str) -> Result<Order, String>;

/// How a ruleset's own tests went.
#[non_exhaustive]
pub struct TestRun {
    /// How many passed.
    pub passed: usize,
    /// One for each that failed.
    pub failures: Vec<Report>,
}

pub fn place(test: &Test, rules: &Rules) -> Span {
    let first = test.name.as_ref().or(test.dice.first()).or(test.commands.first()).map(|text| text.span);
    first.or_else(|| Some(rules.loaded().tree.entry("tests")?.key.span)).unwrap_or_default()
}

impl TestRun {
    /// Such as `3 tests passed, 1 failed`.
    pub fn summary(&self) -> String {
        match (self.passed, self.failures.len()) {
            (0, 0) => "no tests".to_owned(),
            (passed, 0) => format!("{} passed", crate::diagnostic::words::count(passed, "test")),
            (passed, failed) => format!("{} passed, {failed} failed", crate::diagnostic::words::count(passed, "test")),
        }
    }
}

fn emptiness(test: &Test, rules: &Rules) -> Option<Problem> {
    let is_empty = |stage: &Stage| {
        stage.expect.is_empty() && stage.has.is_empty() && stage.lacks.is_empty() && stage.refused.is_none()
    };
    test.stages().last().is_some_and(is_empty).then(|| {
        Problem::new(Code::EmptyTest, "this test expects nothing, so it can never fail")
            .at(place(test, rules))
            .help("add `expect`, `has`, `lacks` or `refused`")
    })
}

/// What is wrong with the tests, short of running them.
pub fn check(additions: &mut Additions) -> Vec<Problem> {
    let mut problems = Vec::new();
    for test in additions.rules().loaded().ruleset.tests.clone() {
        let rules = additions.rules();
        problems.extend(emptiness(&test, rules));
        let is_inherited =
            rules.loaded().base.as_ref().is_some_and(|base| base.files.contains(&place(&test, rules).file));
        let has_own_things = |stage: &Stage| stage.commands.iter().any(|command| command.contains("--custom"));
        for test in test.stages().iter().take_while(|stage| !is_inherited && !has_own_things(stage)) {
            problems.extend(
                test.expect
                    .iter()
                    .filter_map(|(formula, _)| additions.formula(formula, Some(&Type::Unknown)).err())
                    .flat_map(|report| report.problems),
            );
            let rules = additions.rules();
            let unknown = |name: &Text| {
                Problem::new(Code::UnknownName, format!("there is no item or feature called `{name}`"))
                    .at(name.span)
                    .suggest(name, rules.game().things.iter().map(|thing| &thing.id))
            };
            let is_known = |name: &Text| {
                rules
                    .game()
                    .things
                    .iter()
                    .any(|thing| [&thing.id, &thing.name].iter().any(|known| Key::loose(known) == Key::loose(name)))
            };
            problems.extend(test.has.iter().chain(&test.lacks).filter(|name| !is_known(name)).map(unknown));
        }
    }
    problems
}

pub fn run_tests(rules: &Rules, read_command: CommandReader, is_wanted: &dyn Fn(Span) -> bool) -> TestRun {
    let mut run = TestRun { passed: 0, failures: Vec::new() };
    for test in rules.loaded().ruleset.tests.iter().filter(|test| is_wanted(place(test, rules))) {
        let (name, span) =
            (test.name.as_ref().map_or("a test".to_owned(), |name| format!("the test \"{name}\"")), place(test, rules));
        let Err(mut report) = run_one(rules, test, read_command) else {
            run.passed += 1;
            continue;
        };
        let is_inherited = span.file != rules.loaded().top && rules.loaded().base.is_some();
        for problem in &mut report.problems {
            problem.message = format!("{name} fails: {}", problem.message);
            if is_inherited {
                let retire = format!("`remove = [\"tests.{}\"]`", test.name.as_deref().unwrap_or_default());
                *problem = problem.clone().also(format!("it comes from a base; if your rules change it on purpose, retire it with {retire}, or all with `remove = [\"tests\"]`"));
            }
        }
        run.failures.push(report);
    }
    run
}

fn failure(message: String, at: Span) -> Problem {
    Problem::new(Code::TestFailed, message).at(at)
}

/// Puts a report's problems at a line of the test.
fn at_line(mut report: Report, rules: &Rules, span: Span) -> Report {
    if report.problems.iter().all(|problem| problem.labels.is_empty()) {
        report.sources = rules.game().sources.clone();
    }
    report
        .problems
        .iter_mut()
        .for_each(|problem| problem.labels.insert(0, crate::diagnostic::Label { span, text: String::new() }));
    report
}

fn run_one(rules: &Rules, test: &Test, read_command: CommandReader) -> Result<(), Report> {
    emptiness(test, rules).map_or(Ok(()), |problem| Err(rules.report(problem)))?;
    let number = |text: &Text, part: &str| {
        Decimal::parse_whole(part).ok_or_else(|| {
            rules.report(Problem::new(Code::WrongShape, format!("`{part}` is not a whole number")).at(text.span))
        })
    };
    let faces = test
        .dice
        .iter()
        .flat_map(|text| text.split([',', ' ']).filter(|part| !part.is_empty()).map(move |part| number(text, part)))
        .collect::<Result<_, _>>()?;
    let count = test.characters.as_ref().map_or(Ok(1), |count| number(count, count))?.max(1) as u64;
    let answers = test
        .set
        .iter()
        .flat_map(|(name, answers)| answers.iter().map(|answer| (name.to_string(), answer.to_string())))
        .collect();
    let made = Campaign::new(rules.clone(), &Options { seed: SEED, answers, faces, ..Options::default() }, count);
    let Some(mut campaign) =
        judge(rules, made, test.refused.as_ref().filter(|_| test.commands.is_empty()), place(test, rules))?
    else {
        return Ok(());
    };
    for stage in test.stages() {
        campaign = run_stage(rules, campaign, &stage, read_command)?;
    }
    Ok(())
}

fn run_stage(
    rules: &Rules,
    mut campaign: Campaign,
    test: &Stage,
    read_command: CommandReader,
) -> Result<Campaign, Report> {
    if let Some(words) = test.refused.as_ref().filter(|_| test.commands.is_empty()) {
        return Err(rules.report(failure("this stage has no command to refuse".to_owned(), words.span)));
    }
    for (index, command) in test.commands.iter().enumerate() {
        let order = read_command(command).map_err(|why| {
            rules.report(
                failure(format!("this is not a command: {why}"), command.span)
                    .help("write it as you would type it, without `rulekit` and the save: \"buy rope --count 2\""),
            )
        })?;
        judge(
            rules,
            campaign.apply(order),
            test.refused.as_ref().filter(|_| index + 1 == test.commands.len()),
            command.span,
        )?;
    }
    let (campaign, formulas) = campaign.with(|additions| {
        test.expect
            .iter()
            .map(|(formula, _)| additions.formula(formula, Some(&Type::Unknown)))
            .collect::<Result<Vec<_>, _>>()
    })?;
    let (mut party, report) = (campaign.party()?, |problem| campaign.rules().report(problem));
    let first = party.eval.world.run.active().next().unwrap_or(MemberId::PARTY);
    let member = test
        .who
        .as_ref()
        .map_or(Ok(first), |who| party.roster().find(who).map_err(|problem| report(problem.at(who.span))))?;
    let mut problems = Vec::new();
    for ((name, expected), formula) in test.expect.iter().zip(formulas) {
        let (eval, ty) = (party.eval.look_at(member), &campaign.rules().game().functions[formula].body.ty);
        let actual = eval.call(formula, &[]).map_err(|problem| at_line(report(problem), rules, name.span))?;
        if !is_expected(eval, actual, ty, expected) {
            let (actual, written) = (
                if *ty == Type::Flag { eval.world.id_of(actual, ty) } else { eval.world.show(actual, ty) },
                eval.game().sources.quote(expected.span),
            );
            let why = party.member(member).why_formula(formula).map(|why| why.to_string()).unwrap_or_default();
            let problem = Problem::new(Code::TestFailed, format!("{name} is {actual}, not {written}"))
                .label(name.span.to(expected.span), format!("expected {written}, got {actual}"));
            problems.push(problem.help(words::unwrappable(why.trim_end())));
        }
    }
    for (name, is_wanted) in test.has.iter().map(|name| (name, true)).chain(test.lacks.iter().map(|name| (name, false)))
    {
        party.eval.look_at(member);
        let is_held = crate::play::thing_named(&party.eval.world, name)
            .and_then(|thing| party.eval.has_version(thing.value()))
            .map_err(|problem| report(problem.or_at(name.span)))?;
        let eval = &mut party.eval;
        let held = eval.held(|_, _| true).map_err(report)?;
        let problem = failure(
            format!("{} {} `{name}`", eval.world.name_of(member), if is_held { "has" } else { "does not have" }),
            name.span,
        );
        problems.extend(
            (is_held != is_wanted)
                .then(|| problem.help(format!("held: {}", eval.world.show_list(&held, &Type::Thing)))),
        );
    }
    drop(party);
    if problems.is_empty() {
        Ok(campaign)
    } else {
        Err(Report { sources: campaign.rules().game().sources.clone(), problems })
    }
}

/// Gives nothing for a refusal that was expected.
fn judge<T>(rules: &Rules, result: Result<T, Report>, refusal: Option<&Text>, at: Span) -> Result<Option<T>, Report> {
    match (result, refusal) {
        (Ok(done), None) => Ok(Some(done)),
        (Err(report), None) => Err(at_line(report, rules, at)),
        (Ok(_), Some(words)) => {
            Err(rules.report(failure("nothing was refused".to_owned(), words.span).label(at, "this went through")))
        }
        (Err(report), Some(words)) => {
            let said = report.problems.first().map(|problem| problem.message.clone()).unwrap_or_default();
            // `refused = true` takes any refusal by the rules, but not a mistake in the test.
            let is_any = &**words == "true"
                && matches!(report.codes()[..], [Code::Refused | Code::BadAnswer | Code::Unqualified]);
            if is_any || Key::new(&said).contains(&*words.key()) {
                Ok(None)
            } else {
                Err(rules.report(failure(format!("the refusal was \"{said}\""), words.span)))
            }
        }
    }
}

fn is_expected(eval: &Evaluator, actual: i64, ty: &Type, expected: &Node) -> bool {
    let squeezed = |text: &str| Key::new(&text.replace(' ', ""));
    match (expected.text(), ty) {
        (_, Type::List(entry)) => {
            let (actual, expected) = (eval.world.entries(actual), expected.list());
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(&actual, expected)| is_expected(eval, actual, entry, expected))
        }
        (Some(text), Type::Text | Type::Dice) => squeezed(text) == squeezed(&eval.world.show(actual, ty)),
        (Some(text), Type::Money) if Decimal::parse_whole(text) == Some(actual) => true,
        (Some(text), _) => eval.world.find_option(text, &[actual], ty).is_some(),
        (None, _) => false,
    }
}
