//! Why a value is what it is: today's formulas, and under them the history of each stat.

use super::{Campaign, Character, annotate};
use crate::diagnostic::{Key, Problem, Report};
use crate::eval::{Outcome, Seen, What};
use crate::game::*;
use crate::record::Why;

impl Character<'_, '_> {
    /// Explains a stat or formula, down to each die, choice and held thing.
    pub fn why(&mut self, name: &str) -> Result<Why, Report> {
        let game = self.party.game();
        self.why_value(game.value_named(name)?).map_err(|problem| game.sources.report(problem))
    }

    pub(crate) fn why_value(&mut self, id: ValueId) -> Outcome<Why> {
        let seen = self.eval().watched(|eval| eval.value(id, eval.game().values[id].span))?.1;
        let why = seen.last().map(|seen| self.party.explainer().explain(seen)).unwrap_or_default();
        Ok(self.party.past.complete(why))
    }

    /// Explains a formula that was typed.
    pub(crate) fn why_formula(&mut self, formula: FunctionId) -> Outcome<Why> {
        let (game, body) = (self.party.game(), &self.party.game().functions[formula].body);
        if let Op::Value(id) = body.op {
            return self.why_value(id);
        }
        let (value, seen) = self.eval().watched(|eval| eval.call(formula, &[]))?;
        let why = match &seen[..] {
            [only] if only.span == body.span => self.party.explainer().explain(only),
            _ => {
                let text =
                    format!("{} = {}", self.party.eval.world.show(value, &body.ty), annotate(game, body.span, &seen));
                Why { parts: self.party.explainer().explain_parts(body.span, &seen), ..Why::line(text) }
            }
        };
        Ok(self.party.past.complete(why))
    }

    /// Explains the holes in a line of the sheet.
    pub(crate) fn why_text(&mut self, text: FunctionId) -> Outcome<Why> {
        let (value, seen) = self.eval().watched(|eval| eval.call(text, &[]))?;
        let parts = self.party.explainer().explain_parts(Default::default(), &seen);
        Ok(self.party.past.complete(Why {
            parts,
            ..Why::line(self.party.eval.world.show(value, &self.party.game().functions[text].body.ty))
        }))
    }

    /// Explains only the numbers and dice in some text of the sheet, and not how its words were put together.
    pub(crate) fn why_figures(&mut self, text: FunctionId, arguments: &[i64]) -> Outcome<Vec<Why>> {
        fn figures<'s>(seen: &'s [Seen], found: &mut Vec<&'s Seen>) {
            for part in seen {
                let digits = part.shown.trim_start_matches(['+', '-', 'd']);
                let is_figure = digits.starts_with(|c: char| c.is_ascii_digit()) && !digits.contains(' ');
                let is_worked_out = !part.parts.is_empty() || matches!(part.what, What::Value(_) | What::Stored(..));
                if is_figure && is_worked_out { found.push(part) } else { figures(&part.parts, found) }
            }
        }
        let (seen, mut found) = (self.eval().watched(|eval| eval.call(text, arguments))?.1, Vec::new());
        figures(&seen, &mut found);
        Ok(found.into_iter().map(|seen| self.party.past.complete(self.party.explainer().explain(seen))).collect())
    }

    /// What one copy of a thing keeps.
    fn why_copy(&mut self, copy: i64) -> Outcome<Why> {
        let (game, mut parts) = (self.party.game(), Vec::new());
        let thing = &game.things[ThingId::of(copy)];
        for &(field, _) in &thing.fields {
            let Field { name, ty, is_state, .. } = &game.fields[field];
            if *is_state && !game.own_state.has(field) {
                let value = self.eval().field(copy, field)?;
                parts.push(Why::line(format!("{name} {}", self.eval().world.show(value, ty))));
            }
        }
        let text = format!("{}: {}", self.eval().world.copy_name(copy), thing.name);
        Ok(Why { parts, place: game.sources.place(thing.span), ..Why::line(text) })
    }
}

impl Campaign {
    /// Explains the copy that has this name or number, if one does.
    fn why_copy(&self, what: &str, who: Option<&str>) -> Result<Option<Why>, Report> {
        if self.rules().game().own_state.name.is_none() && !what.contains('#') {
            return Ok(None);
        }
        let mut party = self.party()?;
        let Ok(member) = party.roster().select_one(who) else { return Ok(None) };
        let mut character = party.member(member);
        let Some(copy) = character.eval().world.copy_called(what) else { return Ok(None) };
        let why = character.eval().world.check_one_called(what).and_then(|()| character.why_copy(copy));
        why.map(Some).map_err(|problem| self.rules().report(problem))
    }
    /// Explains a stat, a formula, or a sum of them. `who` can be left out where it is clear.
    pub fn why(self, what: &str, who: Option<&str>) -> Result<Why, Report> {
        let game = self.rules().game();
        let value = game
            .value_named(what)
            .ok()
            .filter(|_| !what.contains(['(', '.', '+', '-']))
            .map(|value| &game.values[value]);
        let ranked = game.things.iter().find(|thing| {
            thing.nature == Nature::RankedFeature
                && [&thing.id, &thing.name].iter().any(|name| Key::loose(name) == Key::loose(what))
        });
        if value.is_none()
            && ranked.is_none()
            && let Some(why) = self.why_copy(what, who)?
        {
            return Ok(why);
        }
        let what =
            &ranked.filter(|_| value.is_none()).map_or_else(|| what.to_owned(), |thing| format!("{}.rank", thing.id));
        let (text, is_shared) =
            value.map_or((what.to_owned(), false), |value| (value.name.clone(), value.owner == Owner::Party));
        let (campaign, formula) =
            self.with(|additions| additions.typed_formula("the name", &text, Some(&Type::Unknown)))?;
        if campaign.rules().game().functions[formula].body.rolls {
            let problem = Problem::refusal(format!("`{text}` rolls dice, so it has no one value"));
            return Err(problem.help("`rulekit roll --as` rolls it, and `rulekit odds --as` gives its odds").into());
        }
        let mut party = campaign.party()?;
        let member = match who {
            Some(who) => party.roster().find(who)?,
            None if is_shared => MemberId::PARTY,
            None => party.roster().select_one(None)?,
        };
        party.member(member).why_formula(formula).map_err(|problem| campaign.rules().report(problem))
    }
}
