//! Makes characters, to find what only goes wrong with some dice or some answers.

use crate::diagnostic::{Code, Problem};
use crate::eval::{Luck, Outcome, conditions};
use crate::game::*;
use crate::limits;
use crate::play::{Maker, Party, Patience, Plan};
use crate::steps::Answer;

/// Every other one leaves all the choices alone.
const TRIALS: u64 = 400;

/// A choice with a default, or a switch, is tried at each of its options in turn.
fn vary(game: &Game, plan: &mut Plan) -> Outcome<Vec<String>> {
    let eval = Party::empty(game, Luck::default())?.eval;
    let mut stream = crate::dice::Stream::open(crate::dice::StreamKey::seed(plan.seed));
    let mut flags = Vec::new();
    for kind in [KindId::CHARACTER, KindId::PARTY] {
        for instruction in &game.routines[game.kinds[kind].create].code {
            let Does::Choose(choose) = &instruction.does else { continue };
            let answers = if kind == KindId::PARTY { &mut plan.party_answers } else { &mut plan.answers };
            let is_fixed = choose.default.is_some()
                && choose.count.is_none()
                && choose.choice != ChoiceId::NAME
                && answers.iter().all(|answer| answer.choice != choose.choice);
            if let Some(options) = game.constant_list(&choose.options).filter(|options| is_fixed && !options.is_empty())
            {
                let text = eval.world.answer_for(options[stream.below(options.len() as u64) as usize], &choose.ty);
                flags.push(format!("{}={text}", game.choices[choose.choice].name));
                answers.push(Answer { choice: choose.choice, text, formula: None, is_standing: false });
            }
        }
    }
    for (switch, value) in
        game.stats().filter(|(_, stat)| matches!(stat.source, ValueSource::Switch) && stream.below(2) == 1)
    {
        plan.switches.push((switch, 1));
        flags.push(format!("{}=yes", value.name));
    }
    Ok(flags)
}

/// Gives the work that it took, and any limit that the new character breaks.
fn trial(game: &Game, plan: &Plan) -> Outcome<(u64, Option<Problem>)> {
    let mut maker = Maker::new(Party::empty(game, Luck::default())?, plan)?;
    maker.patience = Patience::None;
    maker.with_own_party(0)?;
    let (mut work, mut broken) = (maker.spent.work, None);
    for member in maker.party.eval.world.run.members.indices() {
        let mut character = maker.party.member(member);
        character.card()?;
        let eval = &mut character.party.eval;
        for limit in conditions::breaches(eval)?
            .into_iter()
            .map(|breach| &game.limits[breach.limit])
            .filter(|limit| !limit.only_warns)
        {
            let problem = Problem::new(
                Code::LimitBroken,
                format!(
                    "a new character can start past this limit: {}",
                    conditions::why_unmet(eval, limit.condition, &[])?
                ),
            )
            .warning();
            broken = Some(
                problem
                    .at(game.functions[limit.condition.rule].body.span)
                    .help("give less in creation, or add `warn = true` to the limit"),
            );
        }
        work += eval.work + 200 * (game.values.len() + game.layout.sections.len()) as u64;
    }
    Ok((work, broken))
}

pub fn run(game: &Game) -> Vec<Problem> {
    let (mut found, mut work): (Vec<(Problem, u64)>, u64) = (Vec::new(), 0);
    for seed in 1..=TRIALS {
        let mut plan = Plan { seed, ..Plan::default() };
        let flags = if seed % 2 == 0 { vary(game, &mut plan).unwrap_or_default() } else { Vec::new() };
        let (spent, problem) = trial(game, &plan).unwrap_or_else(|problem| {
            (if problem.code == Code::OverLimit { limits::SIMULATION_WORK } else { 0 }, Some(problem))
        });
        // An answer that was made up here may not suit this character, and a ruleset may refuse one.
        if let Some(problem) = problem.filter(|problem| {
            flags.is_empty() || !matches!(problem.code, Code::BadAnswer | Code::Unqualified | Code::Refused)
        }) {
            match found.iter_mut().find(|(known, _)| known.span() == problem.span()) {
                Some((_, count)) => *count += 1,
                None => {
                    let flags: String = flags
                        .iter()
                        .map(|flag| format!(" --set {}", crate::diagnostic::words::argument(flag)))
                        .collect();
                    found.push((problem.also(format!("`rulekit gen` repeats it with `--seed {seed}{flags}`")), 1));
                }
            }
        }
        work += spent;
        if work >= limits::SIMULATION_WORK / 2 {
            return tell(found, seed);
        }
    }
    tell(found, TRIALS)
}

fn tell(found: Vec<(Problem, u64)>, trials: u64) -> Vec<Problem> {
    found
        .into_iter()
        .map(|(problem, count)| match trials {
            1 => problem,
            _ => problem.also(format!("it happened to {count} of {trials} trial characters")),
        })
        .collect()
}
