//! The pages that a table and a workbench both have, and the rulesets and saves that they can offer.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::answer::{Answer, Answered, Fault};
use super::host::{Host, digest};
use super::params::Params;
use crate::compile::Rules;
use crate::odds::{About, InOrder, OddsTable, Sampling};
use crate::ruleset::{Origin, bundled_names, looks_like_ruleset};
use crate::save::is_save;
use crate::sheet::Extent;

/// This much of a file tells what it is.
const OPENING: usize = 100_000;

/// A file near the site. A request picks it by its `id`, and so can name no other.
#[derive(Serialize)]
pub struct Nearby {
    pub id: String,
    pub name: String,
    pub is_save: bool,
    #[serde(skip)]
    pub path: PathBuf,
}

pub fn nearby(host: &dyn Host) -> Vec<Nearby> {
    let look = |path: PathBuf| {
        let text = String::from_utf8_lossy(&host.read(&path, OPENING).ok()?).into_owned();
        let (name, is_save) = (path.file_name()?.to_string_lossy().into_owned(), is_save(&text));
        (is_save || looks_like_ruleset(&text)).then(|| Nearby {
            id: format!("{:x}", digest(&name)),
            name,
            is_save,
            path,
        })
    };
    host.nearby().into_iter().filter_map(look).collect()
}

/// A bundled ruleset by its name, or one nearby by its id.
pub fn ruleset(id: &str, host: &dyn Host) -> Option<Origin> {
    let own =
        || nearby(host).into_iter().find(|file| file.id == id && !file.is_save).map(|file| Origin::File(file.path));
    bundled_names().find(|name| *name == id).and_then(Origin::bundled).or_else(own)
}

pub fn handout(rules: &Rules, host: &dyn Host) -> Answered {
    Ok(Answer::Page("handout.html", json!({ "handout": rules.handout(host)?.html_as(Extent::Part)? })))
}

pub fn tables(rules: &Rules) -> Answered {
    Ok(Answer::Page("tables.html", json!({ "tables": rules.tables() })))
}

/// The charts of a formula, or of every number.
pub fn odds(about: About, params: &Params) -> Result<String, Fault> {
    let sampling = Sampling { samples: None, seed: 1 };
    Ok(OddsTable::new(about, params.get("formula"), sampling, &mut InOrder)?.html_as(Extent::Part)?)
}

/// What the form for wishes about new characters shows.
pub fn wishes_form(rules: &Rules, params: &Params) -> Json {
    let contents = rules.contents();
    let choice = |choice: &crate::view::ChoiceInfo| {
        let value = params.get(&format!("set.{}", choice.name));
        json!({ "name": choice.name, "label": crate::diagnostic::words::title(&choice.name), "hint": crate::text::clip(&choice.options, 90), "value": value })
    };
    let [set, filter, kind] = ["set", "where", "kind"].map(|name| params.text(name));
    let is_used = params.under("set.").next().is_some() || !(set.is_empty() && filter.is_empty() && kind.is_empty());
    let choices: Vec<Json> = contents.choices.iter().map(choice).collect();
    json!({ "choices": choices, "kinds": contents.kinds, "set": set, "where": filter, "kind": kind, "is_used": is_used })
}
