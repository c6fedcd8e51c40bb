//! What may never change: the character that a seed gives, and the meaning of a save.
//!
//! The files under `tests/data/seeds` and `tests/data/format-1` were written by the first release.
//! They are never regenerated, and `tests/data/released` has the rulesets that they were made with.
//! If one of these tests fails, the change breaks a promise.

use serde_json::Value as Json;

use crate::support::{Table, project, project_text};

/// Whether all of `old` is in `new`. A later release may add keys.
fn is_within(old: &Json, new: &Json) -> bool {
    match (old, new) {
        (Json::Object(old), _) => old.iter().all(|(key, old)| is_within(old, &new[key])),
        (Json::Array(old), Json::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_within(old, new))
        }
        _ => old == new,
    }
}

/// An `srd5` party without what the game has gained: features that come by themselves, the weight of coins, and
/// a count of no spells for those who cast none.
fn as_released(party: &Json, old: &Json) -> Json {
    let mut party = party.clone();
    for (one, old) in party
        .get_mut("characters")
        .and_then(Json::as_array_mut)
        .into_iter()
        .flatten()
        .zip(old["characters"].as_array().into_iter().flatten())
    {
        let values = &mut one["values"];
        let coins = values["money"].as_f64().unwrap() / 100.0;
        assert_eq!(values["load"].as_f64().unwrap(), old["values"]["load"].as_f64().unwrap() + coins / 50.0);
        values["load"] = old["values"]["load"].clone();
        for name in ["cantrips", "prepared", "spell_slots"].into_iter().filter(|name| old["values"][name].is_null()) {
            assert!(values[name] == 0 || values[name] == serde_json::json!([]));
            values[name] = Json::Null;
        }
        let features = one["features"].as_array().unwrap();
        let kept = |old: &Json| features.iter().find(|new| new["id"] == old["id"]).cloned().unwrap_or_default();
        one["features"] = old["features"].as_array().unwrap().iter().map(kept).collect();
    }
    party
}

fn stored(path: &str) -> Json {
    serde_json::from_str(&project_text(&format!("tests/data/{path}"))).unwrap()
}

/// `ruleset` gives the ruleset to run for the name of a released one.
fn check_seeds(ruleset: impl Fn(&str) -> Option<String>) {
    let table = Table::new();
    for file in project("tests/data/seeds").read_dir().unwrap() {
        let file = file.unwrap().file_name().into_string().unwrap();
        let Some(ruleset) = ruleset(file.trim_end_matches(".json")) else { continue };
        for (flags, old) in stored(&format!("seeds/{file}")).as_object().unwrap() {
            assert!(is_within(old, &table.json(&format!("gen {ruleset} {flags}"))), "gen {ruleset} {flags}");
        }
    }
}

/// A failure here is a change in the engine.
#[test]
fn seeds_keep_their_characters_under_the_released_rulesets() {
    check_seeds(|name| {
        Some(shell_words::quote(project(&format!("tests/data/released/{name}.toml")).to_str().unwrap()).into())
    });
}

/// A failure here alone is a change in a game.
#[test]
fn seeds_keep_their_characters_under_the_bundled_rulesets() {
    // The changelog says that `srd5` has grown.
    check_seeds(|name| (name != "srd5").then(|| name.to_owned()));
}

/// The stream is worked out here from its definition in `docs/architecture.md`, without the engine.
#[test]
fn a_steps_dice_follow_from_the_seed_and_its_name() {
    let mix = |key: u64, number: u64| {
        let word = key.wrapping_add((number + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        word ^ word >> 31
    };
    let name = "str"
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
    let batch = Table::new().json("gen hyrule -n 20 --seed 42");
    for (index, character) in (0..).zip(batch["characters"].as_array().unwrap()) {
        let key = mix(mix(mix(mix(0, 42), index), 0) ^ name, 0);
        let state = (u128::from(key) << 64 | u128::from(!key.rotate_left(32)) | 1)
            .wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645);
        let word = ((state >> 64) as u64 ^ state as u64).rotate_right((state >> 122) as u32);
        let way = (u128::from(word) * 216) >> 64;
        assert_eq!(character["values"]["STR"], (way / 36 + way / 6 % 6 + way % 6 + 3) as u64);
    }
}

#[test]
fn saves_of_every_format_open_whole() {
    let saved = ["hyrule", "adventure", "knave", "cairn", "srd5", "lifepath"];
    for (format, game) in [1, 2].into_iter().flat_map(|format| saved.map(|game| (format, game))) {
        let table = Table::new();
        std::fs::copy(project(&format!("tests/data/format-{format}/{game}.toml")), table.path("hero.toml")).unwrap();
        let known = stored(&format!("format-{format}/{game}.json"));
        let is_within =
            |old: &Json, new: &Json| is_within(old, &if game == "srd5" { as_released(new, old) } else { new.clone() });
        assert!(
            is_within(&known["last"], &table.party()) && is_within(&known["log"], &table.json("log hero.toml")),
            "{game}"
        );
        assert!(
            table.ok(&format!("why hero.toml {} --who 1", known["rolled"].as_str().unwrap())).contains("d6"),
            "{game}"
        );
        table.play(&["redo", "undo"]);
        while table.run("undo hero.toml").code == Some(0) {}
        assert!(is_within(&known["first"], &table.party()), "{game}");
    }
}
