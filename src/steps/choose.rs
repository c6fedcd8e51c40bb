//! Choosing one option, or several.

use super::{Answers, asking, assign, equipping};
use crate::diagnostic::{Code, Key, Problem, words};
use crate::eval::{Entries, Evaluator, Happened, How, Outcome, Source};
use crate::game::*;
use crate::value::NONE;

/// One choice among options, as it is being made.
pub(super) struct Chooser<'a, 'g, S> {
    pub eval: &'a mut Evaluator<'g, S>,
    pub answers: &'a Answers,
    pub choose: &'a Choose,
}

impl<S: Source> Chooser<'_, '_, S> {
    pub(super) fn run(&mut self) -> Outcome<()> {
        let listed;
        let mut options = match self.eval.game().constant_list(&self.choose.options) {
            Some(options) => options,
            None => {
                listed = if self.choose.options.rolls {
                    self.eval.list(&self.choose.options)?
                } else {
                    self.eval.unseen(|eval| eval.list(&self.choose.options))?
                };
                &listed
            }
        };
        let allowed;
        if self.choose.may_require {
            allowed = self.without_unmet(options)?;
            options = &allowed;
        }
        let ty = &self.choose.answer_type;
        let (value, how) = match &self.choose.count {
            None => self.choose_one(options)?,
            Some(count) => {
                let count = usize::try_from(self.eval.value_of(count)?).unwrap_or(0);
                let (chosen, how) = if self.choose.repeats {
                    self.choose_repeating(options, count)?
                } else if self.choose.wishes {
                    self.grant_wishes(options, count)?
                } else {
                    self.choose_many(options, count)?
                };
                let flat = if self.choose.ty.entry().is_some() {
                    chosen.iter().flat_map(|&group| self.eval.world.entries(group)).copied().collect()
                } else {
                    chosen[..].into()
                };
                (self.eval.world.keep(Object::List(flat)), how)
            }
        };
        let label = self.eval.trace.is_some().then(|| asking::label(self.eval, self.choose)).transpose()?;
        self.eval.record(|world| Happened::Chose {
            label: label.unwrap_or_default(),
            answer: world.show(value, ty),
            how,
        });
        assign::put(self.eval, &self.choose.into, value, None)
    }

    /// A feature's requirements say who may choose it. An item's only say who may use it.
    fn without_unmet(&mut self, options: &[i64]) -> Outcome<Entries> {
        self.eval.charge(4 * options.len() as u64)?;
        let mut allowed = Entries::new();
        for &option in options {
            if option == NONE
                || self.eval.world.overruled.rules && self.is_asked_for(option)
                || self.eval.game().things[ThingId::of(option)].is_item()
                || self.eval.unmet_requirement(option)?.is_none()
            {
                allowed.push(option);
            }
        }
        Ok(allowed)
    }

    /// The game master overrules for what a person picks, and not for what rulekit does.
    fn is_asked_for(&mut self, option: i64) -> bool {
        let world = &self.eval.world;
        let names_it = |text: &str| {
            text.split(',').chain([text]).any(|part| world.find_option(part, &[option], &self.choose.ty).is_some())
        };
        self.answers.waiting(self.choose.choice, &world.run).iter().any(|(_, answer)| names_it(&answer.text))
    }

    #[inline]
    fn choose_one(&mut self, options: &[i64]) -> Outcome<(i64, How)> {
        if asking::is_attended(self.eval, self.answers)
            && let Some(value) = self.answered_one(options)?
        {
            return Ok((value, How::Answered));
        }
        let is_name = self.choose.choice == ChoiceId::NAME;
        if let Some(default) = &self.choose.default {
            let value = self.eval.value_of(default)?;
            if self.choose.is_open
                || options.iter().any(|&option| self.eval.world.same(option, value, &self.choose.ty))
                || self.choose.optional && value == self.eval.world.none_of(&self.choose.ty)
            {
                return Ok((value, if default.rolls { How::Random } else { How::Default }));
            }
        }
        let value = match options {
            [] if self.choose.is_open && self.can_be_blank() => {
                return Ok((self.eval.world.keep_text(""), How::Default));
            }
            [] if self.choose.is_open => {
                let name = &self.eval.game().choices[self.choose.choice].name;
                let problem = Problem::new(Code::BadAnswer, format!("this needs your own words for `{name}`"));
                return Err(problem.help(format!("add `{name}=\"...\"` to the command")));
            }
            [] if self.choose.optional => self.eval.world.none_of(&self.choose.ty),
            [] => return Err(self.too_few(0, 1)),
            _ if is_name && self.choose.prefer.is_none() => self.deal_name(options),
            _ if self.choose.prefer.is_none() && self.choose.weights.is_none() => {
                options[self.eval.source.pick(options.len())]
            }
            _ => self.pick_best(options, 1)?[0],
        };
        Ok((value, How::Random))
    }

    /// A new character can leave its words to be written on the sheet.
    fn can_be_blank(&self) -> bool {
        self.choose.optional || self.eval.world.run.frames.iter().any(|frame| frame.creating.is_some())
    }

    /// Chooses one at a time, from all the options each time.
    fn choose_repeating(&mut self, options: &[i64], count: usize) -> Outcome<(Entries, How)> {
        if count > crate::limits::LIST_LENGTH {
            return Err(Problem::over_limit("this list is too long", crate::limits::LIST_LENGTH, "entry"));
        }
        if options.is_empty() && count > 0 {
            return if self.choose.optional { Ok((Entries::new(), How::Default)) } else { Err(self.too_few(0, count)) };
        }
        if let Some(answer) =
            (count > 0).then(|| self.answers.next(self.choose.choice, &mut self.eval.world.run)).flatten()
        {
            return Ok((self.read_options(options, count, &answer.text)?, How::Answered));
        }
        let mut chosen = Entries::new();
        while let Some(one) =
            (chosen.len() < count).then(|| asking::ask_among(self.eval, self.choose, options, 1)).transpose()?.flatten()
        {
            chosen.extend(one);
        }
        let how = if chosen.len() == count { How::Answered } else { How::Random };
        if let Some(default) = self.choose.default.as_ref().filter(|_| chosen.is_empty()) {
            let default = self.eval.list(default)?;
            if default.len() == count && default.iter().all(|one| options.contains(one)) {
                return Ok((default, How::Default));
            }
        }
        while chosen.len() < count {
            chosen.extend(self.pick_best(options, 1)?);
        }
        Ok((chosen, how))
    }

    #[inline]
    fn deal_name(&mut self, names: &[i64]) -> i64 {
        let first = self.eval.source.deal(names.len());
        let is_free = |name: &&i64| {
            self.eval.world.run.members.len() <= 2 || !self.eval.world.name_is_taken(self.eval.world.text(**name))
        };
        *names[first..].iter().chain(&names[..first]).take(200).find(is_free).unwrap_or(&names[first])
    }

    /// Takes the answers that are options now, and chooses the rest.
    fn grant_wishes(&mut self, options: &[i64], count: usize) -> Outcome<(Entries, How)> {
        let mut chosen = Entries::new();
        for (at, answer) in self.answers.waiting(self.choose.choice, &self.eval.world.run) {
            match self.read_option(options, &answer.text) {
                Ok(option) if chosen.len() < count && option != NONE && !chosen.contains(&option) => {
                    chosen.push(option);
                    self.eval.world.run.answered[at] = true;
                }
                Err(problem) if problem.code == Code::BadAnswer => return Err(problem),
                _ => {}
            }
        }
        let left: Entries = options.iter().copied().filter(|option| !chosen.contains(option)).collect();
        let (rest, how) = self.choose_many(&left, count - chosen.len())?;
        let how = if chosen.is_empty() { how } else { How::Answered };
        chosen.extend(rest);
        Ok((chosen, how))
    }

    fn choose_many(&mut self, options: &[i64], count: usize) -> Outcome<(Entries, How)> {
        self.eval.charge(4 * options.len() as u64)?;
        let distinct: indexmap::IndexSet<i64> = options.iter().copied().collect();
        if distinct.len() < count && !self.choose.optional {
            return Err(self.too_few(distinct.len(), count));
        }
        let count = count.min(distinct.len());
        let answered = match (count > 0 && !self.choose.wishes)
            .then(|| self.answers.next(self.choose.choice, &mut self.eval.world.run))
            .flatten()
        {
            Some(answer) => Some(self.read_options(options, count, &answer.text)?),
            None if count > 0 && asking::is_attended(self.eval, self.answers) => {
                asking::ask_among(self.eval, self.choose, options, count)?
            }
            None => None,
        };
        if let Some(mut chosen) = answered {
            if chosen.len() < count {
                let left: Entries = options.iter().copied().filter(|option| !chosen.contains(option)).collect();
                chosen.extend(self.pick_best(&left, count - chosen.len())?);
            }
            return Ok((chosen, How::Answered));
        }
        if let Some(default) = &self.choose.default {
            let chosen = self.eval.list(default)?;
            if chosen.len() == count && chosen.iter().all(|one| distinct.contains(one)) {
                return Ok((chosen, How::Default));
            }
        }
        let mut chosen = self.pick_best(options, count)?;
        chosen.sort_by_key(|one| distinct.get_index_of(one));
        Ok((chosen, How::Random))
    }

    fn too_few(&mut self, options: usize, count: usize) -> Problem {
        if let Some(message) = asking::why_not(self.eval, self.choose) {
            return Problem::new(Code::NoOptions, message);
        }
        let message = format!(
            "`{}` has {} left, and needs {count}",
            self.eval.game().choices[self.choose.choice].name,
            words::count(options, "option")
        );
        Problem::new(Code::NoOptions, message)
            .help("give it more options, loosen its `where`, or add `optional = true`")
    }

    /// Picks different options: the preferred ones first, and at random among equals.
    fn pick_best(&mut self, options: &[i64], count: usize) -> Outcome<Entries> {
        self.eval.charge((options.len() * count.max(1)) as u64)?;
        let scores: Entries = match &self.choose.prefer {
            None => options.iter().map(|_| 0).collect(),
            Some(Preference::Highest(local, score)) => {
                self.eval.charge(options.len() as u64 * u64::from(score.size))?;
                let score = |&option: &i64| {
                    *self.eval.local(*local) = option;
                    self.eval.aside(|eval| eval.value_of(score))
                };
                options.iter().map(score).collect::<Outcome<_>>()?
            }
            Some(Preference::Earliest(order)) => {
                let order = self.eval.aside(|eval| eval.list(order))?;
                self.eval.charge((options.len() * order.len()) as u64)?;
                options
                    .iter()
                    .map(|&option| {
                        order
                            .iter()
                            .position(|&other| self.eval.world.same(option, other, &self.choose.ty))
                            .map_or(i64::MIN, |place| -(place as i64))
                    })
                    .collect()
            }
        };
        let (mut left, mut chosen): (Vec<(i64, i64)>, Entries) =
            (options.iter().copied().zip(scores).collect(), Entries::new());
        while let Some(best) = left.iter().map(|&(_, score)| score).max().filter(|_| chosen.len() < count) {
            let equals: Entries = left.iter().filter(|&&(_, score)| score == best).map(|&(option, _)| option).collect();
            let picked = self.pick_among(&equals)?;
            left.retain(|&(option, _)| option != picked);
            chosen.push(picked);
        }
        Ok(chosen)
    }

    /// One of some options, with the chances that their table gives them.
    fn pick_among(&mut self, options: &[i64]) -> Outcome {
        let rows = self.choose.weights.as_deref().unwrap_or_default();
        self.eval.charge((rows.len() * options.len()) as u64)?;
        let (open, weights): (Vec<i64>, Vec<u64>) =
            rows.iter().filter(|(option, weight)| *weight > 0 && options.contains(option)).copied().unzip();
        Ok(if open.is_empty() {
            options[self.eval.source.pick(options.len())]
        } else {
            open[self.eval.source.weighted(&weights)]
        })
    }

    fn answered_one(&mut self, options: &[i64]) -> Outcome<Option<i64>> {
        let is_for_another = self.choose.choice == ChoiceId::NAME && self.leader_is_unnamed();
        match (!is_for_another).then(|| self.answers.next(self.choose.choice, &mut self.eval.world.run)).flatten() {
            Some(answer) => self.read_option(options, &answer.text).map(Some),
            None if self.choose.choice == ChoiceId::NAME || self.choose.is_open && options.is_empty() => {
                let default = self.choose.default.as_ref();
                let can_be_left = default.is_some() || !options.is_empty() || self.can_be_blank();
                asking::ask_words(self.eval, self.choose, default, can_be_left)
            }
            None if self.eval.source.dialogue().is_some() => {
                Ok(asking::ask_among(self.eval, self.choose, options, 1)?.map(|one| one[0]))
            }
            None => Ok(None),
        }
    }

    /// Whether the subject comes with a new member who has no name yet, and so has the first claim to one.
    fn leader_is_unnamed(&self) -> bool {
        let (world, name) = (&self.eval.world, ValueId::NAME.index());
        let leader =
            world.run.frames.iter().filter_map(|frame| frame.creating).find(|&member| member != MemberId::PARTY);
        leader
            .filter(|&leader| leader != world.subject)
            .map(|leader| &world.run.members[leader])
            .is_some_and(|leader| leader.stats[name] == world.game.kinds[leader.kind].blank[name])
    }

    fn read_option(&mut self, options: &[i64], text: &str) -> Outcome {
        let name = &self.eval.game().choices[self.choose.choice].name;
        if self.choose.is_open {
            // The options may be the names of things, which can be given as things are.
            let (game, world) = (self.eval.game(), &self.eval.world);
            let things: Vec<i64> =
                game.things.indices().filter(|_| self.choose.choice != ChoiceId::NAME).map(ThingId::value).collect();
            let thing =
                world.find_option(text, &things, &Type::Thing).map(|thing| &*game.things[ThingId::of(thing)].name);
            let names = [Some(text.trim()), thing];
            let listed = names
                .iter()
                .flatten()
                .find_map(|name| options.iter().find(|&&option| Key::same(world.text(option), name)));
            let listed = listed.filter(|_| self.choose.choice != ChoiceId::NAME);
            return listed.map_or_else(|| asking::read_words(self.eval, self.choose, text), |&option| Ok(option));
        }
        if self.choose.ty == Type::Thing {
            self.eval.world.check_one_called(text)?;
        }
        if let Some(option) = self.eval.world.find_option(text, options, &self.choose.ty) {
            return Ok(option);
        }
        if let Some(option) = self.formula_called(text)?.filter(|value| options.contains(value)) {
            return Ok(option);
        }
        if self.choose.optional && Key::same(text.trim(), "none") {
            return Ok(self.eval.world.none_of(&self.choose.ty));
        }
        // Another character may be able to take it, if it is ever an option.
        let all = self.eval.game().constant_list(self.choose.options.unfiltered());
        let known = all
            .map(|all| self.eval.world.find_option(text, all, &self.choose.ty))
            .unwrap_or_else(|| self.eval.world.read(text, &self.choose.ty).ok());
        let is_whole = all.is_none() && self.choose.ty == Type::Text;
        let guessed = self.eval.world.guess_option(text, all.unwrap_or(options), &self.choose.ty);
        let known = if is_whole { guessed.or(known) } else { known.or(guessed) };
        if let Some(option) = guessed.filter(|option| known == Some(*option) && options.contains(option)) {
            return Ok(option);
        }
        let code = if known.is_some() || all.is_none() && self.choose.ty.entry().is_some() {
            Code::Unqualified
        } else {
            Code::BadAnswer
        };
        if code == Code::Unqualified && self.answers.is_terse {
            return Err(Problem::unqualified());
        }
        if let Some(feature) = known.filter(|&thing| {
            self.choose.ty == Type::Thing && thing != NONE && !self.eval.game().things[ThingId::of(thing)].is_item()
        }) {
            equipping::check_requirements(self.eval, feature).map_err(|mut problem| {
                problem.code = if problem.code == Code::Refused { code } else { problem.code };
                problem
            })?;
        }
        let filter = self.choose.filter().filter(|_| known.is_some() || self.choose.ty == Type::Member);
        let why = filter.and_then(|_| asking::why_not(self.eval, self.choose));
        let need = filter
            .filter(|_| why.is_none())
            .map(|filter| format!("an option needs `{}`", self.eval.game().sources.quote(filter.span)));
        let why = why.map(|why| format!(": {why}")).unwrap_or_default();
        let problem = Problem::new(code, format!("`{}` is not an option for `{name}`{why}", words::clip(text, 60)));
        let offered = all.filter(|_| code == Code::BadAnswer).unwrap_or(options);
        Err(need.into_iter().fold(self.eval.world.with_options(problem, text, offered, &self.choose.ty), Problem::also))
    }

    /// An option that is a formula is its value, and can be asked for by name.
    fn formula_called(&mut self, text: &str) -> Outcome<Option<i64>> {
        let values = &self.eval.game().values;
        let is_called = |id: &&ValueId| {
            [&values[**id].name, &values[**id].label].iter().any(|name| Key::loose(name) == Key::loose(text))
        };
        let called = self.choose.formulas.iter().find(is_called);
        called.map(|&id| self.eval.unseen(|eval| eval.value(id, values[id].span))).transpose()
    }

    /// Several options are given with commas between them, or in several answers.
    fn read_options(&mut self, options: &[i64], count: usize, text: &str) -> Outcome<Entries> {
        let (mut chosen, mut text) = (Entries::new(), Some(text.to_owned()));
        while let Some(answer) = text {
            let is_one = self.eval.world.find_option(&answer, options, &self.choose.ty).is_some();
            for part in answer.split(|c| c == ',' && !is_one) {
                chosen.push(self.read_option(options, part)?);
            }
            text = (chosen.len() < count)
                .then(|| self.answers.next(self.choose.choice, &mut self.eval.world.run))
                .flatten()
                .map(|answer| answer.text.clone());
        }
        let (different, sort) = match self.choose.repeats {
            true => (chosen.len(), ""),
            false => (chosen.iter().collect::<indexmap::IndexSet<_>>().len(), "different "),
        };
        if chosen.len() != count || different != count {
            let message = format!(
                "`{}` takes {count} {sort}options, and was given {}",
                self.eval.game().choices[self.choose.choice].name,
                self.eval.world.show_list(&chosen, &self.choose.ty)
            );
            let varies =
                different == chosen.len() && self.choose.count.as_ref().is_some_and(|count| count.as_const().is_none());
            return Err(self.eval.world.with_options(
                Problem::new(if varies { Code::Unqualified } else { Code::BadAnswer }, message),
                "",
                options,
                &self.choose.ty,
            ));
        }
        Ok(chosen)
    }
}
