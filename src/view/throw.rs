//! A formula, rolled with each die shown.

use serde::Serialize;

use crate::compile::{Rules, Shown};
use crate::diagnostic::{Code, Problem, Report, words};
use crate::dice::Fate;
use crate::eval::{Evaluator, Luck, Outcome, Seen, What, if_any};
use crate::game::*;
use crate::play::{Campaign, Explainer, Party, annotate, faces, thrown};
use crate::record::Thrown;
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
    /// For a row of a table, each column's heading and what is under it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<(String, Value)>,
    /// The first few dice, to be drawn.
    #[serde(skip)]
    pub thrown: Vec<Thrown>,
    /// What it came to, as a player reads it.
    #[serde(skip)]
    pub outcome: String,
}

/// Any formula, ready to be rolled on its own or by some members of a party.
#[derive(Clone, Debug)]
pub struct Throwing {
    campaign: Campaign,
    formula: FunctionId,
    columns: Vec<(String, FunctionId)>,
    /// What is added to a table's dice.
    modifier: i64,
    /// Nothing where there is no party.
    who: Option<Option<String>>,
}

/// Rolls a [`Throwing`] again and again.
pub struct Thrower<'t> {
    party: Party<'t>,
    members: Vec<MemberId>,
    throwing: &'t Throwing,
    heap: usize,
}

impl Throwing {
    /// A formula of dice and numbers alone.
    pub fn new(formula: &str) -> Result<Self, Report> {
        Self::under(Rules::none()?, formula, 0)
    }

    /// A table or formula of a ruleset, with no character. The modifier is added to a table's dice.
    pub fn under(rules: Rules, formula: &str, modifier: i64) -> Result<Self, Report> {
        let throwing = Self { who: None, ..Self::modified(Campaign::empty(rules, 0), None, formula, modifier)? };
        let (game, formulas) = (throwing.campaign.rules().game(), throwing.columns.iter().map(|&(_, column)| column));
        let reads = game.all_reads(formulas.chain([throwing.formula]).map(Read::Function));
        let stats = reads.iter().filter_map(|read| if let Read::Stored(stat) = read { Some(*stat) } else { None });
        match stats.filter(|&stat| game.values[stat].owner == Owner::Member).min() {
            Some(stat) => Err(Problem::refusal(format!("this needs a character, for `{}`", game.values[stat].name))
                .help("roll it for one with `--as SAVE`, in place of `--in`")
                .into()),
            None => Ok(throwing),
        }
    }

    /// A formula that can use the values and named rolls of the members that `who` names.
    pub fn by(campaign: Campaign, who: Option<&str>, formula: &str) -> Result<Self, Report> {
        Self::modified(campaign, who, formula, 0)
    }

    /// The same, with a modifier that is added to a table's dice.
    pub fn modified(campaign: Campaign, who: Option<&str>, formula: &str, modifier: i64) -> Result<Self, Report> {
        let (campaign, Shown { formula, columns }) = campaign.with(|additions| additions.shown(formula, modifier))?;
        Ok(Self { campaign, formula, columns, modifier, who: Some(who.map(str::to_owned)) })
    }

    /// The headings of the columns, where it gives a row of a table.
    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|(heading, _)| &**heading)
    }

    /// Whether it names any member, and so could tell of others than the one who rolls.
    pub fn names_members(&self) -> bool {
        let body = &self.campaign.rules().game().functions[self.formula].body;
        body.any(|part| *part.ty.entry().unwrap_or(&part.ty) == Type::Member)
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
        Ok(Thrower { heap: party.eval.world.heap.size(), party, members, throwing: self })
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

    /// Only the total, or each column of a row, as a spreadsheet takes them. `roller` is a place among the [`Thrower::names`].
    pub fn totals(&mut self, roller: usize) -> Result<Vec<String>, Report> {
        self.turn_to(roller);
        let (game, eval, Throwing { formula, columns, .. }) = (self.party.game(), &mut self.party.eval, self.throwing);
        let total = eval.call(*formula, &[]).map_err(|problem| game.sources.report(problem))?;
        let cell = |&(_, column): &(String, FunctionId)| Ok((column, if_any(eval.call(column, &[total]))?));
        let cells: Outcome<Vec<_>> =
            if columns.is_empty() { Ok(vec![(*formula, Some(total))]) } else { columns.iter().map(cell).collect() };
        let text = |(formula, value): (FunctionId, Option<i64>)| match (value, &game.functions[formula].body.ty) {
            (None, _) => String::new(),
            (Some(value), Type::Money) => value.to_string(),
            (Some(value), ty @ Type::List(_)) => eval.world.show(value, ty),
            (Some(value), ty) => eval.world.id_of(value, ty),
        };
        Ok(cells.map_err(|problem| game.sources.report(problem))?.into_iter().map(text).collect())
    }

    /// One roll. `roller` is a place among the [`Thrower::names`].
    pub fn throw(&mut self, roller: usize) -> Result<Throw, Report> {
        self.turn_to(roller);
        let (game, Throwing { formula, columns, modifier, .. }) = (self.party.game(), self.throwing);
        let (formula, mut cells) = (*formula, Vec::new());
        let roll = |eval: &mut Evaluator| {
            let total = eval.call(formula, &[])?;
            for (heading, column) in columns {
                cells.extend(
                    if_any(eval.call(*column, &[total]))?
                        .map(|value| (heading, value, &game.functions[*column].body.ty)),
                );
            }
            Ok(total)
        };
        let (total, seen) = self.party.eval.watched(roll).map_err(|problem| game.sources.report(problem))?;
        let eval = &self.party.eval;
        let (body, mut rolls) = (&game.functions[formula].body, Vec::new());
        seen.iter().for_each(|seen| seen.rolls(&mut rolls));
        let dice = rolls.iter().filter_map(|roll| if let What::Roll(_, dice) = &roll.what { Some(dice) } else { None });
        let (dice, kept) = dice.flatten().map(|die| (die.face, matches!(die.fate, Fate::Kept | Fate::Added))).unzip();
        let result = match body.ty {
            Type::Flag => format!("is {}", total != 0),
            Type::Row(table) if !cells.is_empty() => {
                let is_unnamed = (1..).zip(columns).all(|(place, (heading, _))| heading.parse() == Ok(place));
                let shown = cells.iter().map(|&(heading, value, ty)| (heading, eval.world.show(value, ty)));
                let shown = shown
                    .filter(|(_, value)| !value.is_empty())
                    .map(|(heading, value)| if is_unnamed { value } else { format!("{heading}: {value}") });
                let key = (!game.tables[table].is_numbered()).then(|| eval.world.id_of(total, &body.ty));
                format!("= {}", key.into_iter().chain(shown).collect::<Vec<_>>().join("; "))
            }
            _ => format!(
                "= {}",
                eval.world
                    .on_ladder(game.functions[formula].ladder, total)
                    .unwrap_or_else(|| eval.world.show(total, &body.ty))
            ),
        };
        let thrown = thrown(seen.iter());
        let seen = if columns.is_empty() { &seen[..] } else { &seen[..seen.len().min(1)] };
        let mut working = working(&self.party.explainer(), body, seen, &rolls, &result);
        if *modifier != 0 {
            working = working.replacen(" = ", &format!(" {modifier:+} = "), 1);
        }
        Ok(Throw {
            total: eval.world.export(total, &body.ty),
            dice,
            kept,
            working,
            thrown,
            outcome: match body.ty {
                Type::Flag => if total != 0 { "Success" } else { "Failure" }.to_owned(),
                _ => result.trim_start_matches("= ").to_owned(),
            },
            columns: cells
                .into_iter()
                .map(|(heading, value, ty)| (heading.clone(), eval.world.export(value, ty)))
                .collect(),
        })
    }

    /// Refuses faces that were given and not used. Otherwise says how many more had to be rolled.
    pub fn extra_dice(&self) -> Result<usize, Report> {
        Ok(self.party.eval.source.check_faces()?)
    }
}

fn working(explainer: &Explainer, body: &Expr, seen: &[Seen], rolls: &[&Seen], result: &str) -> String {
    let game = explainer.world.game;
    let (sum, inline) = match seen {
        [Seen { span, what: What::Formula(named), parts, .. }] if *span == body.span => (
            format!(
                "{}: {}",
                game.sources.quote(*span),
                annotate(game, game.functions[*named].body.span, parts) + &explainer.roll_terms(parts)
            ),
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
        if let What::Roll(pool, dice) = &roll.what {
            Some(format!("  {pool} {}", faces(dice, &roll.shown)))
        } else {
            None
        }
    });
    format!("{sum} {result}{}", others.take(20).collect::<String>())
}
