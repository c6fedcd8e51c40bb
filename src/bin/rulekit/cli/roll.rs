//! `rulekit roll`.

use std::path::PathBuf;

use serde_json::json;

use super::flags::{self, Destination, DiceFlags, Format, formats};
use super::{Done, generate, output, saves};
use rulekit::text;
use rulekit::view::{Throw, Thrower, Throwing};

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
        let throwing = match &self.save {
            Some(path) => Throwing::by(saves::open(path)?.campaign, self.who.as_deref(), &self.formula)?,
            None => Throwing::new(&self.formula)?,
        };
        let seed = self.dice.seed.unwrap_or_else(flags::fresh_seed);
        let mut thrower = throwing.thrower(seed, self.dice.faces())?;
        if let Some(hint) = throwing.rolls_meant() {
            output::note(format!("note: `{}` rolls no dice; {hint}", self.formula));
        }
        self.write(&mut thrower)?;
        if self.dice.seed.is_none() && self.dice.faces().is_empty() && throwing.has_dice() {
            output::note(format!("seed {seed}"));
        }
        Ok(())
    }

    fn write(&self, thrower: &mut Thrower) -> Done {
        let ((format, mut output), names) = (self.destination.open()?, thrower.names());
        let is_list = format == Format::Json && (self.count != 1 || names.len() > 1);
        let mut lead = match format {
            Format::Csv if names.len() > 1 => "name,total\n",
            Format::Csv => "total\n",
            _ if is_list => "[",
            _ => "",
        };
        for (roller, name) in (0..self.count).flat_map(|_| names.iter().enumerate()) {
            let line = line(thrower, roller, Some(&**name).filter(|_| names.len() > 1), format)?;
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
        let total = thrower.total(roller)?;
        return Ok(name.into_iter().chain([&*total]).map(text::csv_field).collect::<Vec<_>>().join(","));
    }
    let Throw { total, dice, kept, working, .. } = thrower.throw(roller)?;
    if format == Format::Text {
        return Ok(text::printable(&name.into_iter().chain([&*working]).collect::<Vec<_>>().join(": ")).into_owned());
    }
    let mut object = json!({ "total": total, "dice": dice, "kept": kept });
    name.into_iter().for_each(|name| object["name"] = name.into());
    Ok(text::safe_json(&object))
}
