//! Random commands on a party, through the real binary.

use proptest::prelude::*;
use serde_json::Value as Json;

use crate::support::{Table, cases, held, on_hero};

const WARES: [(&str, i64); 6] =
    [("torch", 1), ("rope", 5), ("leather", 10), ("studded_leather", 30), ("bow", 20), ("wooden_shield", 10)];

/// Everyone's money, and all their wares at the store's prices.
fn wealth(party: &Json) -> i64 {
    let holders = party["characters"].as_array().unwrap().iter().chain([&party["party"]]);
    holders
        .map(|holder| {
            holder["values"]["money"].as_i64().unwrap_or(0)
                + WARES.iter().map(|(id, price)| held(holder, id) * price).sum::<i64>()
        })
        .sum()
}

fn commands() -> impl Strategy<Value = String> {
    let who = || prop::sample::select(vec!["1", "2", "party"]);
    (0..10u8, prop::sample::select(WARES.to_vec()), 1..4i64, who(), who()).prop_map(
        |(kind, (id, price), count, who, to)| match kind {
            0..3 => format!("buy {id} --count {count} --who {who}"),
            3 => format!("sell {id} --price {price} --who {who}"),
            4 => format!("move {id} --who {who} --to {to}"),
            5 => format!("move '{} rupees' --who {who} --to {to}", count * price),
            6 => format!("equip {id} --who {who}"),
            7 => format!("do 'STR += 1d4 - {count}' --seed {price} --who {who}"),
            8 => format!("do damage amount={price} --who all"),
            _ => ["undo", "redo", "do donate count=2"][count as usize - 1].to_owned(),
        },
    )
}

proptest! {
    #![proptest_config(cases(25))]

    #[test]
    fn refusals_change_nothing_wealth_is_conserved_and_all_can_be_undone(seed in 0..1000u32, commands in prop::collection::vec(commands(), 10..40)) {
        let table = Table::with_hero(&format!("hyrule -n 2 --seed {seed}"));
        let (sheet, first) = (table.ok("show hero.toml"), table.party());
        for command in commands {
            let before = table.read("hero.toml");
            match table.run(&on_hero(&command)).code {
                Some(0) => prop_assert_eq!(wealth(&table.party()), wealth(&first), "{}", command),
                code => prop_assert_eq!((code, table.read("hero.toml")), (Some(1), before), "{}", command),
            }
        }
        while table.run("undo hero.toml").code == Some(0) {}
        prop_assert_eq!((table.ok("show hero.toml"), table.party()), (sheet, first));
    }
}
