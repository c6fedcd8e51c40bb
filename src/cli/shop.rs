//! `rulekit shop`.

use std::path::PathBuf;

use super::flags::{Destination, Format, TextOrJson};
use super::{Done, saves};
use crate::diagnostic::words;
use crate::play::Ware;
use crate::sheet::{WIDTH, columns, safe_json};

#[derive(clap::Args, Debug)]
pub struct Shop {
    /// The save
    save: PathBuf,
    /// The member who is shopping: a name or a position
    #[arg(long, value_name = "NAME")]
    who: Option<String>,
    #[command(flatten)]
    destination: Destination<TextOrJson>,
}

impl Shop {
    pub fn run(&self) -> Done {
        let campaign = saves::open(&self.save)?.campaign;
        let mut party = campaign.bind()?;
        let (currency, member) = (&party.game().currency, party.select_one(self.who.as_deref())?);
        let (purse, wares) = party.member(member).shop().map_err(|problem| campaign.rules().report(problem))?;
        let (wares, later): (Vec<Ware>, Vec<Ware>) = wares.into_iter().partition(|ware| ware.for_sale);
        let (format, output) = self.destination.open()?;
        if format == Format::Json {
            return output.all(&(safe_json(&serde_json::json!({ "money": purse, "items": wares })) + "\n"));
        }
        let row = |ware: &Ware| {
            let hindrances = [(ware.affordable, "too dear"), (ware.usable, "cannot use")]
                .into_iter()
                .filter(|(is_fine, _)| !is_fine)
                .map(|(_, words)| words);
            let name = if crate::diagnostic::Key::loose(&ware.name) == crate::diagnostic::Key::loose(&ware.id) {
                ware.name.clone()
            } else {
                format!("{} ({})", ware.name, ware.id)
            };
            vec![name, currency.show(ware.price), hindrances.collect::<Vec<_>>().join(", "), ware.about.clone()]
        };
        let mut lines = vec![format!("{} has {}.", party.machine.name_of(member), currency.show(purse)), String::new()];
        lines.extend(
            columns(&wares.iter().map(row).collect::<Vec<_>>(), WIDTH, &[1])
                .into_iter()
                .filter(|line| !line.is_empty()),
        );
        lines.extend(
            wares.is_empty().then(|| {
                "Nothing has a price. `rulekit buy SAVE NAME --custom --price MONEY` buys anything.".to_owned()
            }),
        );
        if !later.is_empty() {
            lines.push(format!("\n{} not for sale now.", words::count(later.len(), "more item")));
        }
        output.all(&*words::printable(&(lines.join("\n") + "\n")))
    }
}
