//! A formula, rolled with each die shown.

use serde::Serialize;

use crate::compile::Rules;
use crate::diagnostic::{Code, Problem, Report, words};
use crate::dice::Fate;
use crate::eval::{Luck, Seen, What};
use crate::game::*;
use crate::play::{Campaign, Party, annotate, faces};
use crate::value::Value;

/// One roll, and how it came to its total.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Throw {
    /// What it came to.
    pub total: Value,
    /// Every face, in the order rolled.
    pub dice: Vec<i64>,
    /// For each face, whether it counts.
    pub kept: Vec<bool>,
    /// The formula with its dice and values written in, then the total.
    pub working: String,
}

/// Any formula, ready to be rolled on its own or by some members of a party.
#[derive(Clone, Debug)]
pub struct Throwing {
    campaign: Campaign,
    formula: FunctionId,
    /// Nothing where there is no party.
    who: Option<Option<String>>,
}

/// Rolls a [`Throwing`] again and again.
pub struct Thrower<'t> {
    party: Party<'t>,
    members: Vec<MemberId>,
    formula: FunctionId,
    heap: usize,
}

impl Throwing {
    /// A formula of dice and numbers alone.
    pub fn new(formula: &str) -> Result<Self, Report> {
        Ok(Self { who: None, ..Self::by(Campaign::empty(Rules::none()?, 0), None, formula)? })
    }

    /// A formula that can use the values and named rolls of the members that `who` names.
    pub fn by(campaign: Campaign, who: Option<&str>, formula: &str) -> Result<Self, Report> {
        let (campaign, formula) = campaign.with(|additions| additions.typed_formula("the formula", formula, None))?;
        Ok(Self { campaign, formula, who: Some(who.map(str::to_owned)) })
    }

    /// Whether there is any chance in it.
    pub fn has_dice(&self) -> bool {
        self.campaign.rules().game().functions[self.formula].body.rolls
    }

    /// For a formula that is only a value, which named rolls use it, in words.
    pub fn rolls_meant(&self) -> Option<String> {
        let rules = self.campaign.rules();
        let Op::Value(value) = rules.game().functions[self.formula].body.op else { return None };
        let uses =
            rules.references().iter().filter(|reference| reference.definition == rules.game().values[value].span);
        let rolls = rules.loaded().ruleset.rolls.iter();
        let rolls = rolls.filter(|(_, roll)| uses.clone().any(|used| roll.formula.span.contains(used.at)));
        let names: Vec<_> = rolls.map(|(name, _)| name).collect();
        (!names.is_empty()).then(|| format!("it is used by the roll {}", words::names(names, "and")))
    }

    /// A thrower that takes the given faces first, and then those of a seed.
    pub fn thrower(&self, seed: u64, faces: Vec<i64>) -> Result<Thrower<'_>, Report> {
        let mut party = self.campaign.present()?;
        let members =
            self.who.as_ref().map_or(Ok(vec![MemberId::PARTY]), |who| party.roster().select(who.as_deref(), None))?;
        if let Some(hint) = self.rolls_meant().filter(|_| !faces.is_empty()) {
            let written = party.game().sources.quote(party.game().functions[self.formula].body.span);
            return Err(Problem::new(Code::BadFaces, format!("`{written}` rolls no dice")).help(hint).into());
        }
        party.eval.source = Luck::new(seed).with_faces(faces);
        Ok(Thrower { heap: party.eval.world.heap.size(), party, members, formula: self.formula })
    }
}

impl Thrower<'_> {
    /// The names of those who roll.
    pub fn names(&self) -> Vec<String> {
        self.members.iter().map(|&member| self.party.eval.world.name_of(member).to_owned()).collect()
    }

    fn turn_to(&mut self, roller: usize) {
        self.party.eval.world.heap.truncate(self.heap);
        self.party.eval.world.touch();
        self.party.eval.look_at(self.members.get(roller).copied().unwrap_or(MemberId::PARTY));
    }

    /// Only the total, as a spreadsheet takes it. `roller` is a place among the [`Thrower::names`].
    pub fn total(&mut self, roller: usize) -> Result<String, Report> {
        self.turn_to(roller);
        let (game, eval) = (self.party.game(), &mut self.party.eval);
        let total = eval.call(self.formula, &[]).map_err(|problem| game.sources.report(problem))?;
        Ok(match &game.functions[self.formula].body.ty {
            Type::Money => total.to_string(),
            ty => eval.world.id_of(total, ty),
        })
    }

    /// One roll. `roller` is a place among the [`Thrower::names`].
    pub fn throw(&mut self, roller: usize) -> Result<Throw, Report> {
        self.turn_to(roller);
        let (game, eval, formula) = (self.party.game(), &mut self.party.eval, self.formula);
        let (total, seen) =
            eval.watched(|eval| eval.call(formula, &[])).map_err(|problem| game.sources.report(problem))?;
        let (body, mut rolls) = (&game.functions[formula].body, Vec::new());
        seen.iter().for_each(|seen| seen.rolls(&mut rolls));
        let dice = rolls.iter().filter_map(|roll| if let What::Roll(_, dice) = &roll.what { Some(dice) } else { None });
        let (dice, kept) = dice.flatten().map(|die| (die.face, matches!(die.fate, Fate::Kept | Fate::Added))).unzip();
        let result = match body.ty {
            Type::Flag => format!("is {}", total != 0),
            _ => format!("= {}", eval.world.show(total, &body.ty)),
        };
        Ok(Throw {
            total: eval.world.export(total, &body.ty),
            dice,
            kept,
            working: working(game, body, &seen, &rolls, &result),
        })
    }

    /// Refuses faces that were given and not used. Otherwise says how many more had to be rolled.
    pub fn extra_dice(&self) -> Result<usize, Report> {
        Ok(self.party.eval.source.check_faces()?)
    }
}

fn working(game: &Game, body: &Expr, seen: &[Seen], rolls: &[&Seen], result: &str) -> String {
    let (sum, inline) = match seen {
        [Seen { span, what: What::Formula(named), parts, .. }] if *span == body.span => (
            format!("{}: {}", game.sources.quote(*span), annotate(game, game.functions[*named].body.span, parts)),
            &parts[..],
        ),
        [only] if only.span == body.span && !matches!(only.what, What::Roll(..)) => {
            (game.sources.quote(body.span), seen)
        }
        _ => (annotate(game, body.span, seen), seen),
    };
    // Dice inside a table or a named roll have no place in the formula, so they follow it.
    let is_in_formula = |roll: &Seen| {
        let is_inside = |outer: &Seen| outer.span != roll.span && outer.span.contains(roll.span);
        inline.iter().any(|part| std::ptr::eq(part, roll))
            && !inline.iter().any(is_inside)
            && inline.iter().filter(|part| part.span == roll.span).count() == 1
    };
    let others = rolls.iter().filter(|roll| !is_in_formula(roll)).filter_map(|roll| {
        if let What::Roll(pool, dice) = &roll.what { Some(format!("  {pool} {}", faces(dice))) } else { None }
    });
    format!("{sum} {result}{}", others.take(20).collect::<String>())
}
