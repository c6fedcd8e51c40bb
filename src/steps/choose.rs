//! Choosing one option, or several.

use crate::diagnostic::{Code, Key, Problem, words};
use crate::eval::{Entries, Happened, How, Machine, Outcome, QuestionKind, Source};
use crate::game::*;
use crate::value::NONE;

impl<'g, S: Source> Machine<'g, S> {
    pub(super) fn choose(&mut self, choose: &'g Choose) -> Outcome<()> {
        let listed;
        let mut options = match self.game.constant_list(&choose.options) {
            Some(options) => options,
            None => {
                listed = if choose.options.rolls {
                    self.list(&choose.options)?
                } else {
                    self.unseen(|machine| machine.list(&choose.options))?
                };
                &listed
            }
        };
        let allowed;
        if choose.may_require {
            allowed = self.without_unmet(options)?;
            options = &allowed;
        }
        let ty = &choose.answer_type;
        let (value, how) = match &choose.count {
            None => self.choose_one(choose, options)?,
            Some(count) => {
                let count = usize::try_from(self.eval(count)?).unwrap_or(0);
                let (chosen, how) = self.choose_many(choose, options, count)?;
                let flat = if choose.ty.entry().is_some() {
                    chosen.iter().flat_map(|&group| self.entries(group)).copied().collect()
                } else {
                    chosen[..].into()
                };
                (self.keep(Object::List(flat)), how)
            }
        };
        self.record(|machine| Happened::Chose { label: choose.label.clone(), answer: machine.show(value, ty), how });
        self.put(&choose.into, value, None)
    }

    /// A feature's requirements say who may choose it. An item's only say who may use it.
    fn without_unmet(&mut self, options: &[i64]) -> Outcome<Entries> {
        self.charge(4 * options.len() as u64)?;
        let mut allowed = Entries::new();
        for &option in options {
            if option == NONE
                || self.force
                || self.game.things[ThingId::of(option)].is_item()
                || self.unmet_requirement(option)?.is_none()
            {
                allowed.push(option);
            }
        }
        Ok(allowed)
    }

    pub(super) fn none_of(&mut self, ty: &Type) -> i64 {
        if ty.entry().is_some() { self.keep(Object::List(Box::default())) } else { NONE }
    }

    #[inline]
    fn choose_one(&mut self, choose: &'g Choose, options: &[i64]) -> Outcome<(i64, How)> {
        if self.is_attended()
            && let Some(value) = self.answered_one(choose, options)?
        {
            return Ok((value, How::Answered));
        }
        let is_name = choose.choice == ChoiceId::NAME;
        if let Some(default) = &choose.default {
            let value = self.eval(default)?;
            if is_name
                || options.iter().any(|&option| self.same(option, value, &choose.ty))
                || choose.optional && value == self.none_of(&choose.ty)
            {
                return Ok((value, if default.rolls { How::Random } else { How::Default }));
            }
        }
        let value = match options {
            [] if choose.optional => self.none_of(&choose.ty),
            [] => return Err(self.too_few(choose, 0, 1)),
            _ if is_name && choose.prefer.is_none() => self.deal_name(options),
            _ if choose.prefer.is_none() && choose.weights.is_none() => options[self.source.pick(options.len())],
            _ => self.pick_best(choose, options, 1)?[0],
        };
        Ok((value, How::Random))
    }

    #[inline]
    fn deal_name(&mut self, names: &[i64]) -> i64 {
        let first = self.source.deal(names.len());
        let is_free = |name: &&i64| self.run.members.len() <= 2 || !self.name_is_taken(self.text(**name));
        *names[first..].iter().chain(&names[..first]).take(200).find(is_free).unwrap_or(&names[first])
    }

    fn choose_many(&mut self, choose: &'g Choose, options: &[i64], count: usize) -> Outcome<(Entries, How)> {
        self.charge(4 * options.len() as u64)?;
        let distinct: indexmap::IndexSet<i64> = options.iter().copied().collect();
        if distinct.len() < count && !choose.optional {
            return Err(self.too_few(choose, distinct.len(), count));
        }
        let count = count.min(distinct.len());
        let answered = match (count > 0).then(|| self.next_answer(choose.choice)).flatten() {
            Some(answer) => Some(self.read_options(choose, options, count, &answer.text)?),
            None if count > 0 && self.is_attended() => self.ask_among(choose, options, count)?,
            None => None,
        };
        if let Some(chosen) = answered {
            return Ok((chosen, How::Answered));
        }
        if let Some(default) = &choose.default {
            let chosen = self.list(default)?;
            if chosen.len() == count && chosen.iter().all(|one| distinct.contains(one)) {
                return Ok((chosen, How::Default));
            }
        }
        let mut chosen = self.pick_best(choose, options, count)?;
        chosen.sort_by_key(|one| distinct.get_index_of(one));
        Ok((chosen, How::Random))
    }

    fn too_few(&self, choose: &Choose, options: usize, count: usize) -> Problem {
        let message = format!(
            "`{}` has {} left, and needs {count}",
            self.game.choices[choose.choice].name,
            words::count(options, "option")
        );
        Problem::new(Code::NoOptions, message)
            .help("give it more options, loosen its `where`, or add `optional = true`")
    }

    /// Picks different options: the preferred ones first, and at random among equals.
    fn pick_best(&mut self, choose: &'g Choose, options: &[i64], count: usize) -> Outcome<Entries> {
        self.charge((options.len() * count.max(1)) as u64)?;
        let scores: Entries = match &choose.prefer {
            None => options.iter().map(|_| 0).collect(),
            Some(Preference::Highest(local, score)) => {
                self.charge(options.len() as u64 * u64::from(score.size))?;
                let score = |&option: &i64| {
                    self.run.locals[self.base + local.index()] = option;
                    self.aside(|machine| machine.eval(score))
                };
                options.iter().map(score).collect::<Outcome<_>>()?
            }
            Some(Preference::Earliest(order)) => {
                let order = self.aside(|machine| machine.list(order))?;
                self.charge((options.len() * order.len()) as u64)?;
                options
                    .iter()
                    .map(|&option| {
                        order
                            .iter()
                            .position(|&other| self.same(option, other, &choose.ty))
                            .map_or(i64::MIN, |place| -(place as i64))
                    })
                    .collect()
            }
        };
        let (mut left, mut chosen): (Vec<(i64, i64)>, Entries) =
            (options.iter().copied().zip(scores).collect(), Entries::new());
        while let Some(best) = left.iter().map(|&(_, score)| score).max().filter(|_| chosen.len() < count) {
            let equals: Entries = left.iter().filter(|&&(_, score)| score == best).map(|&(option, _)| option).collect();
            let picked = self.pick_among(choose, &equals)?;
            left.retain(|&(option, _)| option != picked);
            chosen.push(picked);
        }
        Ok(chosen)
    }

    /// One of some options, with the chances that their table gives them.
    fn pick_among(&mut self, choose: &Choose, options: &[i64]) -> Outcome {
        let rows = choose.weights.as_deref().unwrap_or_default();
        self.charge((rows.len() * options.len()) as u64)?;
        let (open, weights): (Vec<i64>, Vec<u64>) =
            rows.iter().filter(|(option, weight)| *weight > 0 && options.contains(option)).copied().unzip();
        Ok(if open.is_empty() {
            options[self.source.pick(options.len())]
        } else {
            open[self.source.weighted(&weights)]
        })
    }

    fn answered_one(&mut self, choose: &'g Choose, options: &[i64]) -> Outcome<Option<i64>> {
        match self.next_answer(choose.choice) {
            Some(answer) => self.read_option(choose, options, &answer.text).map(Some),
            None if choose.choice == ChoiceId::NAME => {
                let hint = "type one, or nothing to leave it to rulekit".to_owned();
                let question = |_: &mut Self| Ok((choose.label.clone(), QuestionKind::Text { hint }));
                self.ask(choose.default.as_ref(), true, question, |machine, reply| {
                    machine.read_option(choose, options, reply.text()?)
                })
            }
            None if self.source.dialogue().is_some() => Ok(self.ask_among(choose, options, 1)?.map(|one| one[0])),
            None => Ok(None),
        }
    }

    fn read_option(&mut self, choose: &Choose, options: &[i64], text: &str) -> Outcome {
        let name = &self.game.choices[choose.choice].name;
        if choose.choice == ChoiceId::NAME {
            return match text.trim() {
                "" => Err(Problem::new(Code::BadAnswer, "a name cannot be empty")),
                text => self.read(text, &Type::Text),
            };
        }
        if let Some(option) = self.find_option(text, options, &choose.ty) {
            return Ok(option);
        }
        if choose.optional && Key::same(text.trim(), "none") {
            return Ok(self.none_of(&choose.ty));
        }
        // Another character may be able to take it, if it is ever an option.
        let all = self.game.constant_list(choose.options.unfiltered());
        let known =
            all.map(|all| self.find_option(text, all, &choose.ty)).unwrap_or_else(|| self.read(text, &choose.ty).ok());
        let code = if known.is_some() || all.is_none() && choose.ty.entry().is_some() {
            Code::Unqualified
        } else {
            Code::BadAnswer
        };
        if code == Code::Unqualified && self.is_terse {
            return Err(Problem::unqualified());
        }
        if let Some(feature) = known.filter(|&thing| {
            choose.ty == Type::Thing && thing != NONE && !self.game.things[ThingId::of(thing)].is_item()
        }) {
            self.check_requirements(feature).map_err(|mut problem| {
                problem.code = if problem.code == Code::Refused { code } else { problem.code };
                problem
            })?;
        }
        let problem = Problem::new(code, format!("`{}` is not an option for `{name}`", words::clip(text, 60)));
        let offered = all.filter(|_| code == Code::BadAnswer).unwrap_or(options);
        Err(self.with_options(problem, text, offered, &choose.ty))
    }

    /// Several options are given with commas between them, or in several answers.
    fn read_options(&mut self, choose: &Choose, options: &[i64], count: usize, text: &str) -> Outcome<Entries> {
        let (mut chosen, mut text) = (Entries::new(), Some(text.to_owned()));
        while let Some(answer) = text {
            let is_one = self.find_option(&answer, options, &choose.ty).is_some();
            for part in answer.split(|c| c == ',' && !is_one) {
                chosen.push(self.read_option(choose, options, part)?);
            }
            text = (chosen.len() < count).then(|| self.next_answer(choose.choice)).flatten().map(|answer| answer.text);
        }
        let different = chosen.iter().collect::<indexmap::IndexSet<_>>().len();
        if chosen.len() != count || different != count {
            let message = format!(
                "`{}` takes {count} different options, and was given {}",
                self.game.choices[choose.choice].name,
                self.show_list(&chosen, &choose.ty)
            );
            let varies =
                different == chosen.len() && choose.count.as_ref().is_some_and(|count| count.as_const().is_none());
            return Err(self.with_options(
                Problem::new(if varies { Code::Unqualified } else { Code::BadAnswer }, message),
                "",
                options,
                &choose.ty,
            ));
        }
        Ok(chosen)
    }
}
