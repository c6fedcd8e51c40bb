//! Making characters, one after another.

use super::search::{Effort, Patience, Search};
use super::{Character, Party, Plan};
use crate::diagnostic::{Code, Problem, Report};
use crate::eval::{Luck, Outcome};
use crate::game::*;
use crate::record::Entry;
use crate::steps::{Given, Runner, members};

/// The party's own steps draw as this character, whom no batch reaches.
const PARTY_DRAW: u64 = u64::MAX;

/// Makes characters, and reuses its memory from one to the next.
pub struct Maker<'g> {
    pub(crate) party: Party<'g>,
    plan: &'g Plan,
    runner: Runner,
    /// The party's own stats before anyone was made, where making someone can change them.
    fresh: Option<crate::eval::Member>,
    fresh_heap: usize,
    /// What the last character took, with all its tries.
    pub(crate) spent: Effort,
    pub(crate) patience: Patience,
}

impl<'g> Maker<'g> {
    pub(crate) fn new(mut party: Party<'g>, plan: &'g Plan) -> Outcome<Self> {
        party.eval.source = Luck::new(plan.seed).with_faces(plan.faces.clone());
        let mut runner = Runner { given: Given::new(plan.given.clone()), ..Runner::default() };
        runner.answers.give(plan.answers.clone(), &mut party.eval.world.run);
        plan.turn_on_switches(&mut party.eval)?;
        let is_shared = plan.kind.is_some() || party.game().creation_is_shared();
        let fresh = is_shared.then(|| party.eval.world.run.members[MemberId::PARTY].clone());
        Ok(Self {
            fresh_heap: party.eval.world.heap.size(),
            party,
            plan,
            runner,
            fresh,
            spent: Effort::default(),
            patience: Patience::Unqualified,
        })
    }

    /// Makes character number `index`, from 0. It does not depend on which others have been made.
    #[inline]
    pub fn character(&mut self, index: u64) -> Result<Character<'_, 'g>, Report> {
        match self.alone(index) {
            Ok(member) => Ok(Character { party: &mut self.party, member }),
            Err(problem) => Err(self.party.game().sources.report(problem)),
        }
    }

    pub(crate) fn keep_trace(&mut self) {
        self.party.eval.trace = Some(Box::default());
        self.party.eval.form = Form::plain(self.party.game());
    }

    /// Makes a character in place of the last one.
    pub(crate) fn alone(&mut self, index: u64) -> Outcome<MemberId> {
        let eval = &mut self.party.eval;
        if let Some(fresh) = &self.fresh {
            eval.world.run.members[MemberId::PARTY].clone_from(fresh);
        }
        eval.world.heap.truncate(self.fresh_heap);
        eval.trace.iter_mut().for_each(|trace| **trace = Default::default());
        if eval.world.run.members.len() < 2 {
            members::add_member(eval, self.plan.kind())?;
        }
        let member = MemberId::new(1);
        self.make(member, index)?;
        Ok(member)
    }

    /// Makes one more character for the party.
    pub(crate) fn join(&mut self, index: u64) -> Outcome<MemberId> {
        let member = members::add_member(&mut self.party.eval, self.plan.kind())?;
        self.make(member, index)?;
        Ok(member)
    }

    #[inline(always)]
    fn make(&mut self, member: MemberId, index: u64) -> Outcome<()> {
        let (plan, eval) = (self.plan, &mut self.party.eval);
        if !plan.names.is_empty() {
            self.runner.answers.give(plan.answers_for(index), &mut eval.world.run);
        }
        eval.source.turn_to(index);
        let is_sure = plan.filter.is_none()
            && (self.patience == Patience::None
                || self.runner.answers.given().is_empty()
                    && plan.given.is_empty()
                    && self.patience != Patience::Refused);
        let mut search = Search { eval, runner: &mut self.runner, member, kind: plan.kind() };
        self.spent =
            if is_sure { search.attempt()? } else { search.find(plan.filter, self.patience, self.fresh.is_some())? };
        let name = ValueId::NAME.index();
        if plan.kind.is_none()
            && eval.world.run.members[member].stats[name] == eval.game().kinds[KindId::CHARACTER].blank[name]
        {
            let number = index.saturating_add(1).max(eval.world.run.players().count() as u64);
            eval.world.member_mut().stats[name] = eval.world.keep_text(&format!("Character {number}"));
        }
        Ok(())
    }

    /// Makes a character as the only one of a new party.
    pub(crate) fn with_own_party(&mut self, index: u64) -> Outcome<MemberId> {
        let game = self.party.game();
        if game.routines[game.kinds[KindId::PARTY].create].code.is_empty() {
            return self.alone(index);
        }
        self.fresh.get_or_insert_with(|| self.party.eval.world.run.members[MemberId::PARTY].clone());
        self.runner.answers.give(self.plan.answers.clone(), &mut self.party.eval.world.run);
        let member = self.alone(index)?;
        self.found_party(index)?;
        Ok(member)
    }

    /// The same, as one of the characters that can be made.
    pub(crate) fn sample(&mut self, index: u64) -> Outcome<MemberId> {
        self.patience = Patience::Refused;
        self.with_own_party(index)
    }

    /// Runs the party's own steps. `number` tells apart the parties of one seed.
    pub(crate) fn found_party(&mut self, number: u64) -> Outcome<()> {
        let eval = self.party.eval.look_at(MemberId::PARTY);
        self.runner.answers.give(self.plan.party_answers.clone(), &mut eval.world.run);
        eval.source.turn_to(PARTY_DRAW - number);
        members::begin_creating(eval, MemberId::PARTY, 0)?;
        self.runner.finish(eval)?;
        self.runner.answers.check_used(&eval.world)
    }

    /// Makes several characters as one party. With `is_new`, the party's own steps run too.
    pub(crate) fn assemble(&mut self, count: u64, is_new: bool) -> Outcome<Entry> {
        self.party.eval.look_at(MemberId::PARTY);
        let eval = &self.party.eval;
        let first = eval.world.run.members.len();
        members::check_room(eval, count)?;
        let given = self.plan.names.iter().chain(&self.plan.answers).filter(|answer| answer.choice == ChoiceId::NAME);
        if let Some(taken) = given.clone().find(|name| eval.world.name_is_taken(name.text.trim())) {
            return Err(Problem::refusal(format!("the party has a {} already", taken.text)).help("choose another name"));
        }
        self.plan.check_names_used(count)?;
        if let Some(answer) = self.plan.party_answers.first().filter(|_| !is_new) {
            return Err(Problem::new(
                Code::BadAnswer,
                format!("`{}` is chosen only when a party is first made", eval.game().choices[answer.choice].name),
            ));
        }
        (0..count).try_for_each(|index| self.join(index).map(drop))?;
        if is_new {
            self.found_party(0)?;
        }
        members::make_names_distinct(&mut self.party.eval.world, first);
        Ok(self.party.narrate())
    }
}
