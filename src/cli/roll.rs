//! `rulekit roll`.

use std::path::PathBuf;

use serde_json::json;

use super::flags::{self, Destination, DiceFlags, Format, formats};
use super::{Done, generate, output, saves};
use crate::compile::Rules;
use crate::diagnostic::{Code, Problem, words};
use crate::dice::Fate;
use crate::eval::{Luck, Outcome, Seen, What};
use crate::game::{FunctionId, MemberId, Op, Type};
use crate::play::{Character, Party, annotate, faces};
use crate::sheet::{csv_field, safe_json};

formats!(RollFormats: Text, Json, Jsonl, Csv);

#[derive(clap::Args, Debug)]
pub struct Roll {
    /// Dice or any formula, such as 4d6kh3 or "1d20 + 5 >= 15"
    #[arg(allow_hyphen_values = true)]
    formula: String,
    /// Use a character's values and named rolls
    #[arg(long = "as", value_name = "SAVE")]
    save: Option<PathBuf>,
    /// The member: a name, a position, or `all`
    #[arg(long, value_name = "NAME", requires = "save")]
    who: Option<String>,
    /// How many times
    #[arg(short = 'n', long = "count", value_name = "N", default_value = "1", value_parser = flags::whole::<u64>)]
    count: u64,
    #[command(flatten)]
    dice: DiceFlags,
    #[command(flatten)]
    destination: Destination<RollFormats>,
}

impl Roll {
    pub fn run(&self) -> Done {
        self.dice.check_single(self.count, false)?;
        let Some(path) = &self.save else {
            let (rules, formula) = Rules::none()?.with_formula(&self.formula, None)?;
            return self.roll(Party::empty(rules.game(), Luck::default())?, &[MemberId::PARTY], formula);
        };
        let (campaign, formula) = saves::open(path)?
            .campaign
            .with(|additions| additions.typed_formula("the formula", &self.formula, None))?;
        let party = campaign.bind()?;
        let members = party.select(self.who.as_deref(), None)?;
        if let Some(hint) = self.rolls_meant(campaign.rules(), formula) {
            if !self.dice.faces().is_empty() {
                return Err(Problem::new(Code::BadFaces, format!("`{}` rolls no dice", self.formula))
                    .help(hint)
                    .into());
            }
            output::note(format!("note: `{}` rolls no dice; {hint}", self.formula));
        }
        self.roll(party, &members, formula)
    }

    /// For a formula that is only a value, the named rolls that use it.
    fn rolls_meant(&self, rules: &Rules, formula: FunctionId) -> Option<String> {
        let Op::Value(value) = rules.game().functions[formula].body.op else { return None };
        let uses =
            rules.references().iter().filter(|reference| reference.definition == rules.game().values[value].span);
        let rolls = rules
            .loaded()
            .ruleset
            .rolls
            .iter()
            .filter(|(_, roll)| uses.clone().any(|used| roll.formula.span.contains(used.at)));
        let names: Vec<_> = rolls.map(|(name, _)| name).collect();
        (!names.is_empty()).then(|| format!("it is used by the roll {}", words::names(names, "and")))
    }

    fn roll(&self, mut party: Party, members: &[MemberId], formula: FunctionId) -> Done {
        let (game, seed) = (party.game(), self.dice.seed.unwrap_or_else(flags::fresh_seed));
        let (format, mut output) = self.destination.open()?;
        party.machine.source = Luck::new(seed).with_faces(self.dice.faces());
        let (is_list, heap) =
            (format == Format::Json && (self.count != 1 || members.len() > 1), party.machine.heap.size());
        let mut lead = match format {
            Format::Csv => {
                if members.len() > 1 {
                    "name,total\n"
                } else {
                    "total\n"
                }
            }
            _ if is_list => "[",
            _ => "",
        };
        for (index, &member) in (0..self.count).flat_map(|_| members).enumerate() {
            party.machine.heap.truncate(heap);
            let line = line(&mut party.member(member), formula, format, members.len() > 1)
                .map_err(|problem| game.sources.report(problem))?;
            if self.count == 1 && index + 1 == members.len() {
                generate::tell_extra_dice(party.machine.source.check_faces()?);
            }
            [lead, &line, "\n"].into_iter().try_for_each(|text| output.write(text))?;
            lead = if is_list { "," } else { "" };
        }
        output.write(format!("{}{}", if self.count == 0 { lead } else { "" }, if is_list { "]\n" } else { "" }))?;
        output.finish()?;
        if self.dice.seed.is_none() && self.dice.faces().is_empty() && game.functions[formula].body.rolls {
            output::note(format!("seed {seed}"));
        }
        Ok(())
    }
}

fn line(character: &mut Character, formula: FunctionId, format: Format, is_named: bool) -> Outcome<String> {
    let (game, name) = (character.party.game(), is_named.then(|| character.name().to_owned()));
    let body = &game.functions[formula].body;
    if format == Format::Csv {
        let total = character.machine().call(formula, &[])?;
        let total =
            if body.ty == Type::Money { total.to_string() } else { character.party.machine.id_of(total, &body.ty) };
        return Ok(name.iter().chain([&total]).map(|text| csv_field(text)).collect::<Vec<_>>().join(","));
    }
    let (total, seen) = character.traced(|machine| machine.call(formula, &[]))?;
    let machine = &character.party.machine;
    let mut rolls = Vec::new();
    seen.iter().for_each(|seen| seen.rolls(&mut rolls));
    if format != Format::Text {
        let dice: Vec<_> = rolls
            .iter()
            .filter_map(|roll| if let What::Roll(_, dice) = &roll.what { Some(dice) } else { None })
            .flatten()
            .collect();
        let kept: Vec<bool> = dice.iter().map(|die| matches!(die.fate, Fate::Kept | Fate::Added)).collect();
        let mut object = json!({ "total": machine.export(total, &body.ty), "dice": dice.iter().map(|die| die.face).collect::<Vec<_>>(), "kept": kept });
        name.into_iter().for_each(|name| object["name"] = name.into());
        return Ok(safe_json(&object));
    }
    let total = if body.ty == Type::Flag { (total != 0).to_string() } else { machine.show(total, &body.ty) };
    let (sum, inline) = match &seen[..] {
        [Seen { span, what: What::Formula(named), parts, .. }] if *span == body.span => (
            format!("{}: {}", game.sources.quote(*span), annotate(game, game.functions[*named].body.span, parts)),
            parts,
        ),
        [only] if only.span == body.span && !matches!(only.what, What::Roll(..)) => {
            (game.sources.quote(body.span), &seen)
        }
        _ => (annotate(game, body.span, &seen), &seen),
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
    let who = name.map(|name| format!("{name}: ")).unwrap_or_default();
    Ok(words::printable(&format!(
        "{who}{sum} {} {total}{}",
        if body.ty == Type::Flag { "is" } else { "=" },
        others.take(20).collect::<String>()
    ))
    .into_owned())
}
