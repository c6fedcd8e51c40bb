//! Choices that set several stats at once: swapping two, placing numbers, and spending points.

use crate::diagnostic::{Code, Key, Problem, words};
use crate::eval::{Answer, Entries, Happened, How, Machine, Outcome, QuestionKind, Source};
use crate::game::*;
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

impl<'g, S: Source> Machine<'g, S> {
    #[inline]
    pub(super) fn arrange(&mut self, arrange: &'g Arrange) -> Outcome<()> {
        match &arrange.method {
            Method::Swap if !self.is_attended() => Ok(()),
            Method::Swap => self.swap(arrange),
            Method::Place(numbers) => self.place(arrange, numbers),
            Method::Spend { points, cost, default } => self.spend(arrange, points, *cost, default.as_ref()),
        }
    }

    fn wrong(&self, arrange: &Arrange, text: &str, help: String) -> Problem {
        Problem::new(
            Code::BadAnswer,
            format!("`{}` is not an answer for `{}`", words::clip(text, 60), self.game.choices[arrange.choice].name),
        )
        .help(help)
    }

    fn stat_names(&self, arrange: &Arrange) -> String {
        words::list(arrange.stats.iter().map(|&stat| &self.game.values[stat].name), "and")
    }

    /// Different stats of this choice, by name.
    fn read_stats(&self, arrange: &Arrange, text: &str) -> Option<Entries> {
        let options: Entries = arrange.stats.iter().map(|stat| stat.value()).collect();
        let stats: Entries =
            parts(text).map(|name| self.find_option(name, &options, &Type::Stat)).collect::<Option<_>>()?;
        stats.iter().enumerate().all(|(index, stat)| !stats[..index].contains(stat)).then_some(stats)
    }

    fn swap(&mut self, arrange: &'g Arrange) -> Outcome<()> {
        let read = |machine: &mut Self, Answer { text, .. }: &Answer| match machine.read_stats(arrange, text).as_deref()
        {
            Some(&[first, second]) => Ok(Some([first, second].map(ValueId::of))),
            _ if ["none", "no"].contains(&&*Key::new(text.trim())) => Ok(None),
            _ => Err(machine.wrong(
                arrange,
                text,
                format!("name two of {} with a comma between them, or `none`", machine.stat_names(arrange)),
            )),
        };
        let question = |machine: &mut Self| {
            let options = arrange.stats.iter().map(|stat| machine.offer(stat.value(), &Type::Stat)).collect();
            let leaving = Some("swap nothing".to_owned());
            Ok((arrange.label.clone(), QuestionKind::Pick { options, barred: Vec::new(), count: 2, leaving }))
        };
        let pair = match self.next_answer(arrange.choice) {
            Some(answer) => read(self, &answer)?,
            None => self.ask(None, true, question, |_, reply| {
                let places = reply.places(2, arrange.stats.len())?;
                Ok([places[0], places[1]].map(|place| arrange.stats[place]))
            })?,
        };
        let Some([first, second]) = pair else { return Ok(()) };
        let game = self.game;
        self.record(|_| Happened::Chose {
            label: arrange.label.clone(),
            answer: format!("{} and {}", game.values[first].name, game.values[second].name),
            how: How::Answered,
        });
        let kept = self.unseen(|machine| machine.stored(first, game.values[first].span))?;
        let other = self.stored(second, game.values[second].span)?;
        self.set_stat(first, other, None)?;
        self.see(0, game.values[first].span, |machine| {
            (crate::eval::What::Stored(machine.subject, first), machine.show_value(first, kept))
        });
        self.set_stat(second, kept, None)
    }

    /// Gives the highest numbers to the preferred stats, and the rest at random.
    fn place_by(&mut self, arrange: &Arrange, preferred: &[i64], numbers: &[i64]) -> Entries {
        let mut numbers: Entries = numbers.into();
        numbers.sort_unstable();
        let mut placed: Vec<Option<i64>> = vec![None; arrange.stats.len()];
        for index in preferred.iter().filter_map(|&stat| arrange.stats.iter().position(|known| known.value() == stat)) {
            placed[index] = placed[index].or_else(|| numbers.pop());
        }
        // Spare numbers are the lowest, and are left over.
        numbers.drain(..numbers.len() - placed.iter().filter(|number| number.is_none()).count());
        placed
            .into_iter()
            .map(|number| number.unwrap_or_else(|| numbers.remove(self.source.pick(numbers.len()))))
            .collect()
    }

    fn preferred(&mut self, arrange: &'g Arrange) -> Outcome<Entries> {
        self.aside(|machine| arrange.prefer.as_ref().map_or(Ok(Entries::new()), |prefer| machine.list(prefer)))
    }

    fn set_all(&mut self, arrange: &Arrange, numbers: &[i64], how: How) -> Outcome<()> {
        self.record(|machine| Happened::Chose {
            label: arrange.label.clone(),
            answer: machine.show_list(numbers, &Type::Number),
            how,
        });
        arrange.stats.iter().zip(numbers).try_for_each(|(&stat, &number)| self.set_stat(stat, number, None))
    }

    fn check_enough(&mut self, arrange: &Arrange, numbers: &[i64]) -> Outcome<()> {
        if numbers.len() < arrange.stats.len() {
            let message = format!(
                "there are {} for {}",
                words::count(numbers.len(), "number"),
                words::count(arrange.stats.len(), "stat")
            );
            return Err(Problem::new(Code::NoOptions, message).help("give one number for each stat"));
        }
        self.charge((numbers.len() * arrange.stats.len()) as u64)
    }

    fn place(&mut self, arrange: &'g Arrange, numbers: &'g Expr) -> Outcome<()> {
        let numbers = self.list(numbers)?;
        self.check_enough(arrange, &numbers)?;
        let read = |machine: &mut Self, Answer { text, .. }: &Answer| {
            let mut left = numbers.clone();
            let mut take = |part| {
                left.iter()
                    .position(|&number| Some(number) == Decimal::parse_whole(part))
                    .map(|index| left.remove(index))
            };
            let given = parts(text)
                .map(&mut take)
                .collect::<Option<Entries>>()
                .filter(|given| given.len() == arrange.stats.len());
            let by_rank = |machine: &mut Self| {
                machine
                    .read_stats(arrange, text)
                    .filter(|stats| !stats.is_empty())
                    .map(|stats| machine.place_by(arrange, &stats, &numbers))
            };
            given.or_else(|| by_rank(machine)).ok_or_else(|| {
                let help = format!(
                    "give {} in the order for {}, or name the stats, best first",
                    words::list(&numbers, "and"),
                    machine.stat_names(arrange)
                );
                machine.wrong(arrange, text, help)
            })
        };
        let answered = match self.next_answer(arrange.choice) {
            Some(answer) => Some(read(self, &answer)?),
            None => self.ask_each(arrange, |taken| numbers_left(&numbers, taken))?,
        };
        match answered {
            Some(placed) => self.set_all(arrange, &placed, How::Answered),
            None => {
                let preferred = self.preferred(arrange)?;
                let placed = self.place_by(arrange, &preferred, &numbers);
                self.set_all(arrange, &placed, How::Random)
            }
        }
    }

    fn spend(
        &mut self,
        arrange: &'g Arrange,
        points: &'g Expr,
        cost: TableId,
        default: Option<&'g Expr>,
    ) -> Outcome<()> {
        let (points, table, mut costs) = (self.eval(points)?, &self.game.tables[cost], Costs::new());
        for &(range, row) in &table.ranges {
            let cost = self.unseen(|machine| machine.cell_at(table, row, 0))?;
            costs.extend((range.low..=range.high).map(|score| (score, cost)));
        }
        let check = |machine: &Self, scores: Entries, text: &str| {
            let total =
                scores.iter().try_fold(0i64, |total, &score| Some(total.saturating_add(cost_of(&costs, score)?)));
            match total.filter(|_| scores.len() == arrange.stats.len()) {
                Some(total) if total <= points => Ok(scores),
                Some(total) => Err(machine.wrong(
                    arrange,
                    text,
                    format!("those scores cost {total} points, and there are {points}"),
                )),
                None => {
                    let prices = words::list(costs.iter().map(|(score, cost)| format!("{score} costs {cost}")), "and");
                    Err(machine.wrong(
                        arrange,
                        text,
                        format!("give a score for each of {}; {prices}", machine.stat_names(arrange)),
                    ))
                }
            }
        };
        let read = |machine: &mut Self, Answer { text, .. }: &Answer| {
            check(machine, parts(text).map(Decimal::parse_whole).collect::<Option<_>>().unwrap_or_default(), text)
        };
        let answered = match self.next_answer(arrange.choice) {
            Some(answer) => Some(read(self, &answer)?),
            None => self.ask_each(arrange, |taken| affordable(&costs, points, taken, arrange.stats.len()))?,
        };
        if let Some(scores) = answered {
            return self.set_all(arrange, &scores, How::Answered);
        }
        let scores = match default {
            Some(default) => self.list(default)?,
            None => self.spend_at_random(arrange.stats.len(), points, &costs)?,
        };
        let text = self.show_list(&scores, &Type::Number);
        let (scores, preferred) = (check(self, scores, &text)?, self.preferred(arrange)?);
        let placed = self.place_by(arrange, &preferred, &scores);
        self.set_all(arrange, &placed, How::Random)
    }

    /// Raises scores one step at a time, until none can be afforded.
    fn spend_at_random(&mut self, stats: usize, points: i64, costs: &Costs) -> Outcome<Entries> {
        let mut steps = vec![0; stats];
        loop {
            self.charge(stats as u64)?;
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
            steps[open[self.source.pick(open.len())]] += 1;
        }
    }
}
