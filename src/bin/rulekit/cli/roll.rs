//! `rulekit roll`.

use std::path::PathBuf;

use serde_json::json;

use super::flags::{self, Destination, DiceFlags, Format, formats};
use super::{Done, disk, generate, output, saves};
use rulekit::view::{Throw, Thrower, Throwing};
use rulekit::{Rules, text};

formats!(RollFormats: Text, Json, Jsonl, Csv);

#[derive(clap::Args, Debug)]
pub struct Roll {
    /// Dice, a table's name, or any formula, such as 4d6kh3 or "1d20 + 5 >= 15"
    #[arg(allow_hyphen_values = true, required_unless_present = "table")]
    formula: Option<String>,
    /// Use a ruleset's tables and named rolls
    #[arg(long = "in", value_name = "RULESET", conflicts_with = "save")]
    ruleset: Option<PathBuf>,
    /// Roll on the table in a CSV, TSV, Markdown or text file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["formula", "ruleset", "save"])]
    table: Option<PathBuf>,
    /// Also roll the dice in that file's text, as in "2d6 goblins"
    #[arg(long, requires = "table")]
    roll_text: bool,
    /// Add this to a table's dice; past its end, the last row counts
    #[arg(long, short, value_name = "N", default_value = "0", allow_hyphen_values = true, value_parser = modifier)]
    modifier: i32,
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

fn modifier(text: &str) -> Result<i32, String> {
    text::read_whole(text)
        .and_then(|number| number.try_into().ok())
        .ok_or_else(|| "it has to be a whole number, such as 2 or -1".to_owned())
}

impl Roll {
    pub fn run(&self) -> Done {
        self.dice.check_single(self.count, false)?;
        let (formula, modifier) = (self.formula.as_deref().unwrap_or_default(), self.modifier.into());
        let throwing = match (&self.save, &self.ruleset, &self.table) {
            (Some(save), ..) => {
                Throwing::modified(saves::open(save)?.campaign, self.who.as_deref(), formula, modifier)?
            }
            (_, Some(ruleset), _) => Throwing::under(disk::load(ruleset)?, formula, modifier)?,
            (.., Some(file)) => {
                let (rules, table) = Rules::of_table(file, &disk::Disk, self.roll_text)?;
                Throwing::under(rules, &table, modifier)?
            }
            _ => Throwing::under(Rules::parse("", "")?, formula, modifier)?,
        };
        let seed = self.dice.seed.unwrap_or_else(flags::fresh_seed);
        let mut thrower = throwing.thrower(seed, self.dice.faces())?;
        if let Some(hint) = throwing.rolls_meant() {
            output::note(format!("note: `{formula}` rolls no dice; {hint}"));
        }
        self.write(&mut thrower, throwing.headings().collect())?;
        if self.dice.seed.is_none() && self.dice.faces().is_empty() && throwing.has_dice() {
            output::note(format!("seed {seed}"));
        }
        Ok(())
    }

    fn write(&self, thrower: &mut Thrower, headings: Vec<&str>) -> Done {
        let ((format, mut output), names) = (self.destination.open()?, thrower.names());
        let is_list = format == Format::Json && (self.count != 1 || names.len() > 1);
        let headings = if headings.is_empty() { vec!["total"] } else { headings };
        let headings = csv_line((names.len() > 1).then_some("name").into_iter().chain(headings)) + "\n";
        let mut lead = match format {
            Format::Csv => &headings,
            _ if is_list => "[",
            _ => "",
        };
        for (roller, name) in (0..self.count).flat_map(|_| names.iter().enumerate()) {
            let line = line(thrower, roller, (names.len() > 1).then_some(&**name), format)?;
            if self.count == 1 && roller + 1 == names.len() {
                generate::tell_extra_dice(thrower.extra_dice()?);
            }
            [lead, &line, "\n"].into_iter().try_for_each(|text| output.write(text))?;
            lead = if is_list { "," } else { "" };
        }
        output.write(format!("{}{}", if self.count == 0 { lead } else { "" }, if is_list { "]\n" } else { "" }))?;
        output.finish()
    }
}

fn line(thrower: &mut Thrower, roller: usize, name: Option<&str>, format: Format) -> Done<String> {
    if format == Format::Csv {
        return Ok(csv_line(name.into_iter().chain(thrower.totals(roller)?.iter().map(String::as_str))));
    }
    let Throw { total, dice, kept, working, columns, .. } = thrower.throw(roller)?;
    if format == Format::Text {
        return Ok(text::printable(&name.into_iter().chain([&*working]).collect::<Vec<_>>().join(": ")).into_owned());
    }
    let mut object = json!({ "total": total, "dice": dice, "kept": kept });
    name.into_iter().for_each(|name| object["name"] = name.into());
    columns.into_iter().for_each(|(heading, value)| object["columns"][heading] = json!(value));
    Ok(text::safe_json(&object))
}

fn csv_line<'c>(cells: impl Iterator<Item = &'c str>) -> String {
    cells.map(text::csv_field).collect::<Vec<_>>().join(",")
}
