//! Choices that set several stats at once: swapping two, placing numbers, and spending points.

use super::{Answers, asking, assign};
use crate::diagnostic::{Code, Key, Problem, words};
use crate::eval::{Entries, Evaluator, Happened, How, Outcome, QuestionKind, Source, describe};
use crate::game::*;
use crate::steps::Answer;
use crate::value::Decimal;

/// Each score that can be bought and its cost, lowest score first.
type Costs = Vec<(i64, i64)>;

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ' ', ';']).filter(|part| !part.is_empty())
}

fn cost_of(costs: &Costs, score: i64) -> Option<i64> {
    costs.iter().find(|(known, _)| *known == score).map(|&(_, cost)| cost)
}

/// The different numbers that are still to be placed, highest first.
fn numbers_left(numbers: &[i64], taken: &[i64]) -> Vec<(i64, String)> {
    let times = |list: &[i64], number: i64| list.iter().filter(|&&other| other == number).count();
    let different: std::collections::BTreeSet<i64> = numbers.iter().copied().collect();
    let left = different.into_iter().rev().filter(|&number| times(numbers, number) > times(taken, number));
    left.map(|number| (number, String::new())).collect()
}

/// The scores that the next of so many stats can have, and still leave enough for the cheapest in each of the rest.
fn affordable(costs: &Costs, points: i64, taken: &[i64], stats: usize) -> Vec<(i64, String)> {
    let left = taken.iter().filter_map(|&score| cost_of(costs, score)).fold(points, i64::saturating_sub);
    let cheapest = costs.iter().map(|&(_, cost)| cost).min().unwrap_or(0);
    let most = left.saturating_sub(cheapest.saturating_mul((stats - taken.len() - 1) as i64));
    let open = costs.iter().filter(|&&(_, cost)| cost <= most);
    open.map(|&(score, cost)| (score, format!("costs {cost} of the {left} left"))).collect()
}

/// One choice for several stats, as it is being made.
pub(super) struct Arranger<'a, 'g, S> {
    pub eval: &'a mut Evaluator<'g, S>,
    pub answers: &'a Answers,
    pub arrange: &'a Arrange,
}

impl<S: Source> Arranger<'_, '_, S> {
    #[inline]
    pub(super) fn run(&mut self) -> Outcome<()> {
        match &self.arrange.method {
            Method::Swap if !asking::is_attended(self.eval, self.answers) => Ok(()),
            Method::Swap => self.swap(),
            Method::Place(numbers) => self.place(numbers),
            Method::Spend { points, cost, default } => self.spend(points, *cost, default.as_ref()),
        }
    }

    fn wrong(&self, text: &str, help: String) -> Problem {
        Problem::new(
            Code::BadAnswer,
            format!(
                "`{}` is not an answer for `{}`",
                words::clip(text, 60),
                self.eval.game().choices[self.arrange.choice].name
            ),
        )
        .help(help)
    }

    fn stat_names(&self) -> String {
        words::list(self.arrange.stats.iter().map(|&stat| &self.eval.game().values[stat].name), "and")
    }

    /// Different stats of this choice, by name.
    fn read_stats(&self, text: &str) -> Option<Entries> {
        let options: Entries = self.arrange.stats.iter().map(|stat| stat.value()).collect();
        let stats: Entries =
            parts(text).map(|name| self.eval.world.find_option(name, &options, &Type::Stat)).collect::<Option<_>>()?;
        stats.iter().enumerate().all(|(index, stat)| !stats[..index].contains(stat)).then_some(stats)
    }

    fn swap(&mut self) -> Outcome<()> {
        let read = |this: &mut Self, Answer { text, .. }: &Answer| match this.read_stats(text).as_deref() {
            Some(&[first, second]) => Ok(Some([first, second].map(ValueId::of))),
            _ if ["none", "no"].contains(&&*Key::new(text.trim())) => Ok(None),
            _ => {
                Err(this.wrong(text, format!("name two of {} with a comma between them, or `none`", this.stat_names())))
            }
        };
        let question = |eval: &mut Evaluator<S>| {
            let options =
                self.arrange.stats.iter().map(|stat| describe::offer(eval, stat.value(), &Type::Stat)).collect();
            let leaving = Some("swap nothing".to_owned());
            Ok((self.arrange.label.clone(), QuestionKind::Pick { options, barred: Vec::new(), count: 2, leaving }))
        };
        let pair = match self.answers.next(self.arrange.choice, &mut self.eval.world.run) {
            Some(answer) => read(self, answer)?,
            None => asking::ask(self.eval, None, true, question, |_, reply| {
                let places = reply.places(2, self.arrange.stats.len())?;
                Ok([places[0], places[1]].map(|place| self.arrange.stats[place]))
            })?,
        };
        let Some([first, second]) = pair else { return Ok(()) };
        let game = self.eval.game();
        self.eval.record(|_| Happened::Chose {
            label: self.arrange.label.clone(),
            answer: format!("{} and {}", game.values[first].name, game.values[second].name),
            how: How::Answered,
        });
        let kept = self.eval.unseen(|eval| eval.stored(first, game.values[first].span))?;
        let other = self.eval.stored(second, game.values[second].span)?;
        assign::set_stat(self.eval, first, other, None)?;
        self.eval.see(0, game.values[first].span, |world| {
            (crate::eval::What::Stored(world.subject, first), world.show_value(first, kept))
        });
        assign::set_stat(self.eval, second, kept, None)
    }

    /// Gives the highest numbers to the preferred stats, and the rest at random.
    fn place_by(&mut self, preferred: &[i64], numbers: &[i64]) -> Entries {
        let mut numbers: Entries = numbers.into();
        numbers.sort_unstable();
        let mut placed: Vec<Option<i64>> = vec![None; self.arrange.stats.len()];
        for index in
            preferred.iter().filter_map(|&stat| self.arrange.stats.iter().position(|known| known.value() == stat))
        {
            placed[index] = placed[index].or_else(|| numbers.pop());
        }
        // Spare numbers are the lowest, and are left over.
        numbers.drain(..numbers.len() - placed.iter().filter(|number| number.is_none()).count());
        placed
            .into_iter()
            .map(|number| number.unwrap_or_else(|| numbers.remove(self.eval.source.pick(numbers.len()))))
            .collect()
    }

    fn preferred(&mut self) -> Outcome<Entries> {
        self.eval.aside(|eval| self.arrange.prefer.as_ref().map_or(Ok(Entries::new()), |prefer| eval.list(prefer)))
    }

    fn set_all(&mut self, numbers: &[i64], how: How) -> Outcome<()> {
        self.eval.record(|world| Happened::Chose {
            label: self.arrange.label.clone(),
            answer: world.show_list(numbers, &Type::Number),
            how,
        });
        self.arrange
            .stats
            .iter()
            .zip(numbers)
            .try_for_each(|(&stat, &number)| assign::set_stat(self.eval, stat, number, None))
    }

    fn check_enough(&mut self, numbers: &[i64]) -> Outcome<()> {
        if numbers.len() < self.arrange.stats.len() {
            let message = format!(
                "there are {} for {}",
                words::count(numbers.len(), "number"),
                words::count(self.arrange.stats.len(), "stat")
            );
            return Err(Problem::new(Code::NoOptions, message).help("give one number for each stat"));
        }
        self.eval.charge((numbers.len() * self.arrange.stats.len()) as u64)
    }

    fn place(&mut self, numbers: &Expr) -> Outcome<()> {
        let numbers = self.eval.list(numbers)?;
        self.check_enough(&numbers)?;
        let read = |this: &mut Self, Answer { text, .. }: &Answer| {
            let mut left = numbers.clone();
            let mut take = |part| {
                left.iter()
                    .position(|&number| Some(number) == Decimal::parse_whole(part))
                    .map(|index| left.remove(index))
            };
            let given = parts(text)
                .map(&mut take)
                .collect::<Option<Entries>>()
                .filter(|given| given.len() == self.arrange.stats.len());
            let by_rank = |this: &mut Self| {
                this.read_stats(text).filter(|stats| !stats.is_empty()).map(|stats| this.place_by(&stats, &numbers))
            };
            given.or_else(|| by_rank(this)).ok_or_else(|| {
                let help = format!(
                    "give {} in the order for {}, or name the stats, best first",
                    words::list(&numbers, "and"),
                    this.stat_names()
                );
                this.wrong(text, help)
            })
        };
        let answered = match self.answers.next(self.arrange.choice, &mut self.eval.world.run) {
            Some(answer) => Some(read(self, answer)?),
            None => asking::ask_each(self.eval, self.arrange, |taken| numbers_left(&numbers, taken))?,
        };
        match answered {
            Some(placed) => self.set_all(&placed, How::Answered),
            None => {
                let preferred = self.preferred()?;
                let placed = self.place_by(&preferred, &numbers);
                self.set_all(&placed, How::Random)
            }
        }
    }

    fn spend(&mut self, points: &Expr, cost: TableId, default: Option<&Expr>) -> Outcome<()> {
        let (points, table, mut costs) = (self.eval.value_of(points)?, &self.eval.game().tables[cost], Costs::new());
        for &(range, row) in &table.ranges {
            let cost = self.eval.unseen(|eval| eval.cell_at(table, row, 0))?;
            costs.extend((range.low..=range.high).map(|score| (score, cost)));
        }
        let check = |this: &Self, scores: Entries, text: &str| {
            let total =
                scores.iter().try_fold(0i64, |total, &score| Some(total.saturating_add(cost_of(&costs, score)?)));
            match total.filter(|_| scores.len() == self.arrange.stats.len()) {
                Some(total) if total <= points => Ok(scores),
                Some(total) => {
                    Err(this.wrong(text, format!("those scores cost {total} points, and there are {points}")))
                }
                None => {
                    let prices = words::list(costs.iter().map(|(score, cost)| format!("{score} costs {cost}")), "and");
                    Err(this.wrong(text, format!("give a score for each of {}; {prices}", this.stat_names())))
                }
            }
        };
        let read = |this: &mut Self, Answer { text, .. }: &Answer| {
            check(this, parts(text).map(Decimal::parse_whole).collect::<Option<_>>().unwrap_or_default(), text)
        };
        let answered = match self.answers.next(self.arrange.choice, &mut self.eval.world.run) {
            Some(answer) => Some(read(self, answer)?),
            None => asking::ask_each(self.eval, self.arrange, |taken| {
                affordable(&costs, points, taken, self.arrange.stats.len())
            })?,
        };
        if let Some(scores) = answered {
            return self.set_all(&scores, How::Answered);
        }
        let scores = match default {
            Some(default) => self.eval.list(default)?,
            None => self.spend_at_random(self.arrange.stats.len(), points, &costs)?,
        };
        let text = self.eval.world.show_list(&scores, &Type::Number);
        let (scores, preferred) = (check(self, scores, &text)?, self.preferred()?);
        let placed = self.place_by(&preferred, &scores);
        self.set_all(&placed, How::Random)
    }

    /// Raises scores one step at a time, until none can be afforded.
    fn spend_at_random(&mut self, stats: usize, points: i64, costs: &Costs) -> Outcome<Entries> {
        let mut steps = vec![0; stats];
        loop {
            self.eval.charge(stats as u64)?;
            let left = i128::from(points)
                - steps.iter().filter_map(|&step| costs.get(step)).map(|&(_, cost)| i128::from(cost)).sum::<i128>();
            let can_rise = |&index: &usize| {
                costs
                    .get(steps[index] + 1)
                    .is_some_and(|next| i128::from(next.1) - i128::from(costs[steps[index]].1) <= left)
            };
            let open: Vec<usize> = (0..stats).filter(can_rise).collect();
            if open.is_empty() {
                return Ok(steps.iter().filter_map(|&step| costs.get(step)).map(|&(score, _)| score).collect());
            }
            steps[open[self.eval.source.pick(open.len())]] += 1;
        }
    }
}
