//! `rulekit shop`.

use std::path::PathBuf;

use super::flags::{Destination, Format, TextOrJson};
use super::{Done, saves};
use rulekit::view::Ware;
use rulekit::{text, view};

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
        let view::Shop { who, money, purse, wares, .. } = campaign.present()?.one(self.who.as_deref())?.shop()?;
        let (wares, later): (Vec<Ware>, Vec<Ware>) = wares.into_iter().partition(|ware| ware.for_sale);
        let (format, output) = self.destination.open()?;
        if format == Format::Json {
            let item = |Ware { id, name, price, for_sale, affordable, usable, about, .. }: &Ware| {
                serde_json::json!({
                        "id": id, "name": name, "price": price,
                        "for_sale": for_sale, "affordable": affordable, "usable": usable, "about": about,
                })
            };
            let items: Vec<_> = wares.iter().map(item).collect();
            return output.all(text::safe_json(&serde_json::json!({ "money": money, "items": items })) + "\n");
        }
        let row = |ware: &Ware| {
            let hindrances = [(ware.affordable, "too dear"), (ware.usable, "cannot use")]
                .into_iter()
                .filter(|(is_fine, _)| !is_fine)
                .map(|(_, words)| words);
            let name = if text::is_same_name(&ware.name, &ware.id) {
                ware.name.clone()
            } else {
                format!("{} ({})", ware.name, ware.id)
            };
            vec![name, ware.cost.clone(), hindrances.collect::<Vec<_>>().join(", "), ware.about.clone()]
        };
        let mut lines = vec![format!("{who} has {purse}."), String::new()];
        lines.extend(
            text::columns(&wares.iter().map(row).collect::<Vec<_>>(), text::WIDTH, &[1])
                .into_iter()
                .filter(|line| !line.is_empty()),
        );
        lines.extend(
            wares.is_empty().then(|| {
                "Nothing has a price. `rulekit buy SAVE NAME --custom --price MONEY` buys anything.".to_owned()
            }),
        );
        if !later.is_empty() {
            lines.push(format!("\n{} not for sale now.", text::count(later.len(), "more item")));
        }
        output.all(&*text::printable(&(lines.join("\n") + "\n")))
    }
}
