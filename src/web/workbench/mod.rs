//! The workbench: rulesets as they are written, and the way from one to a campaign.

mod game;
mod pages;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::answer::{Answer, Answered, Fault};
use super::host::{Host, digest, lock};
use super::keys::{KeyFile, Keys, Secret};
use super::params::Visit;
use super::reference::{self, nearby};
use crate::compile::Rules;
use crate::diagnostic::{Look, Report, Severity};
use crate::ruleset::{Origin, bundled_names};
use crate::save::Save;
use game::{Followed, Standing};
use pages::Pages;

/// Of the campaigns that were opened from a workbench, this many are served again when it starts.
const MOST_CAMPAIGNS: usize = 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct BenchKeys {
    master: Secret,
    /// Each save that was opened from here, with the token of the request that made it.
    campaigns: Vec<(PathBuf, u64)>,
}

impl Keys for BenchKeys {
    fn new(host: &dyn Host) -> Result<Self, Report> {
        Ok(Self { master: Secret::new(host)?, campaigns: Vec::new() })
    }
}

impl BenchKeys {
    fn remember(&mut self, save: PathBuf, token: u64) {
        self.campaigns.retain(|(known, _)| *known != save);
        self.campaigns.insert(0, (save, token));
        self.campaigns.truncate(MOST_CAMPAIGNS);
    }
}

pub struct Workbench {
    keys: Mutex<KeyFile<BenchKeys>>,
    /// Whether it is about one ruleset, which then has the empty id.
    is_single: bool,
    games: Mutex<BTreeMap<String, Followed>>,
}

static BUNDLED: LazyLock<Vec<Json>> = LazyLock::new(|| {
    let card = |id| {
        Rules::bundled(id).ok().map(|rules| {
        json!({ "id": id, "name": rules.name(), "about": rules.about(), "is_variant": rules.loaded().base.is_some() })
    })
    };
    bundled_names().filter_map(card).collect()
});

impl Workbench {
    /// `name` is what its keys are kept by.
    pub fn open(name: &Path, ruleset: Option<Origin>, renew: bool, host: &dyn Host) -> Result<Self, Report> {
        let games: BTreeMap<_, _> = ruleset.into_iter().map(|origin| (String::new(), Followed::new(origin))).collect();
        // The campaigns are remembered through a renewal, so that their keys are renewed too.
        let mut keys = KeyFile::<BenchKeys>::open(name, false, host)
            .or_else(|damaged| if renew { KeyFile::open(name, true, host) } else { Err(damaged) })?;
        if renew {
            keys.change(host, |keys| Secret::new(host).map(|new| keys.master = new))?;
        }
        Ok(Self { keys: Mutex::new(keys), is_single: !games.is_empty(), games: Mutex::new(games) })
    }

    pub fn key(&self, host: &dyn Host) -> Result<Secret, Report> {
        Ok(lock(&self.keys).current(host)?.master)
    }

    pub fn campaigns(&self, host: &dyn Host) -> Vec<PathBuf> {
        lock(&self.keys).current(host).iter().flat_map(|keys| &keys.campaigns).map(|(save, _)| save.clone()).collect()
    }

    fn standing(&self, id: &str, host: &dyn Host) -> Option<Standing> {
        let mut games = lock(&self.games);
        if !games.contains_key(id) {
            games.insert(id.to_owned(), Followed::new(reference::ruleset(id, host)?));
        }
        Some(games.get_mut(id)?.standing(host))
    }

    /// The answer, and what every page shows around it.
    pub fn answer(&self, visit: &Visit, host: &dyn Host) -> (Answered, Json) {
        let mut frame =
            json!({ "place": "workbench", "is_master": true, "has_games": !self.is_single, "game": "rulekit" });
        let place = if self.is_single { Some(("", visit.page)) } else { visit.page.split_once('/') };
        let Some((id, page)) = place else {
            frame["place"] = "games".into();
            return (self.games_page(visit, host), frame);
        };
        let Some(standing) = self.standing(id, host) else { return (Err(Fault::NotFound), frame) };
        if page == "pulse" {
            return (Ok(Answer::Revision(standing.revision)), frame);
        }
        let told = if standing.report.count(Severity::Error) > 0 { "broken" } else { "warned" };
        frame[told] = standing.report.render(Look::Plain).into();
        (frame["page"], frame["revision"]) = (page.into(), standing.revision.to_string().into());
        frame["file"] = json!(standing.file.as_ref().map(|file| host.identify(file).display().to_string()));
        frame["token"] = host.random().unwrap_or_default().to_string().into();
        let Some((rules, revision)) = &standing.good else { return (Ok(Answer::Page("page.html", json!({}))), frame) };
        frame["game"] = rules.name().into();
        let pages = Pages { rules, revision: *revision, params: &visit.params, host };
        let answered = match (visit.is_post, page) {
            (true, "start") if told == "broken" => Err(Fault::Broken(standing.report.clone())),
            (true, "start") => self.start(&pages),
            (true, _) => Err(Fault::NotFound),
            (false, _) => pages.get(page),
        };
        (answered, frame)
    }

    fn games_page(&self, visit: &Visit, host: &dyn Host) -> Answered {
        let files = nearby(host);
        match (visit.is_post, visit.page) {
            (false, "") => Ok(Answer::Page("games.html", json!({ "bundled": *BUNDLED, "files": files }))),
            (true, "open") => {
                let save = files.into_iter().find(|file| file.is_save && file.id == visit.params.text("save"));
                let save = host.identify(&save.ok_or(Fault::NotFound)?.path);
                lock(&self.keys)
                    .change(host, |keys| {
                        keys.remember(save.clone(), 0);
                        Ok(Answer::Table(save))
                    })
                    .map_err(Fault::Broken)
            }
            (true, "new") => self.new_ruleset(visit.params.get("base"), host),
            _ => Err(Fault::NotFound),
        }
    }

    /// Writes a ruleset to start from, as `rulekit new` does.
    fn new_ruleset(&self, base: Option<&str>, host: &dyn Host) -> Answered {
        let base = base.map(|base| bundled_names().find(|name| *name == base).ok_or(Fault::NotFound)).transpose()?;
        let _turn = lock(&self.keys);
        let path = host.free_path(&base.map_or("my-game".to_owned(), |base| format!("my-{base}")));
        let (name, rules) =
            (path.file_name().unwrap_or_default().to_string_lossy(), base.map(Rules::bundled).transpose()?);
        host.replace(&path, &crate::starter::starter(&name, rules.as_ref().zip(base))).map_err(Fault::Broken)?;
        let made =
            nearby(host).into_iter().find(|file| file.path.file_name() == path.file_name()).ok_or(Fault::NotFound)?;
        Ok(Answer::Next(format!("{}/", made.id)))
    }

    /// Keeps a character in a new save.
    fn start(&self, pages: &Pages) -> Answered {
        let (host, token) = (pages.host, digest(pages.params.without(&[])));
        let mut keys = lock(&self.keys);
        if let Some((save, _)) = keys.current(host)?.campaigns.iter().find(|&&(_, own)| own == token) {
            return Ok(Answer::Table(save.clone()));
        }
        let (campaign, origin) = (pages.made()?, pages.rules.origin());
        let stem = Path::new(&origin.name()).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let path = host.free_path(&format!("{stem}-campaign"));
        let text = Save::new(campaign, &host.reference(origin, &path)).to_text()?;
        host.replace(&path, &text).map_err(Fault::Broken)?;
        let save = host.identify(&path);
        keys.change(host, |keys| {
            keys.remember(save.clone(), token);
            Ok(Answer::Table(save))
        })
        .map_err(Fault::Broken)
    }
}
