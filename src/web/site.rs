//! From a request to the table or workbench whose key it has, and from the answer to a response.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use http::{Method, Request, Response, StatusCode, header};
use serde_json::{Value as Json, json};

use super::answer::{Answer, Answered, Fault, with};
use super::guard::{self, Content};
use super::host::{Host, lock};
use super::keys::Secret;
use super::params::{Params, Visit};
use super::render;
use super::table::Table;
use super::workbench::Workbench;
use crate::diagnostic::Report;
use crate::ruleset::Origin;

/// What a [`Site`] is about.
#[derive(Clone, Debug)]
pub enum Subject {
    /// The bundled games, and the rulesets and saves in a folder.
    Games(PathBuf),
    /// One ruleset, as it is written.
    Ruleset(Origin),
    /// A campaign, as it is played.
    Save(PathBuf),
}

/// How a [`Site`] starts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Whether every old link stops working.
    pub renews_keys: bool,
    /// Whether another program's page may show the site in a frame, as an editor's does.
    pub can_be_framed: bool,
}

/// A way into a [`Site`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Link {
    /// Whom it is for.
    pub name: String,
    /// With its key, and a slash at each end.
    pub path: String,
    /// Whether it is the one for new players.
    pub is_invitation: bool,
}

/// All the pages of one server. Threads can share it.
pub struct Site {
    host: Box<dyn Host>,
    settings: Settings,
    workbench: Option<Workbench>,
    tables: Mutex<Vec<Arc<Table>>>,
    /// The key of [`Site::link_for_once`], until it is used.
    ticket: Mutex<Option<Secret>>,
}

impl Site {
    /// A ruleset with a mistake is served, and shows it. A save has to open.
    pub fn open(subject: Subject, settings: Settings, host: impl Host + 'static) -> Result<Self, Report> {
        let renew = settings.renews_keys;
        let (workbench, tables) = match subject {
            Subject::Save(save) => (None, vec![Table::open(&save, renew, &host)?]),
            Subject::Games(folder) => {
                Workbench::open(&folder, None, renew, &host).map(|bench| (Some(bench), Vec::new()))?
            }
            Subject::Ruleset(origin) => {
                let name = if let Origin::File(path) = &origin { path.clone() } else { origin.name().into() };
                (Some(Workbench::open(&name, Some(origin), renew, &host)?), Vec::new())
            }
        };
        // The players of a campaign that was opened from here still have its links.
        let earlier = workbench.iter().flat_map(|bench| bench.campaigns(&host));
        let earlier = earlier.filter_map(|save| Table::open(&save, renew, &host).ok());
        let tables = Mutex::new(tables.into_iter().chain(earlier).map(Arc::new).collect());
        Ok(Self { host: Box::new(host), settings, workbench, tables, ticket: Mutex::default() })
    }

    /// The game master's link, and then for a save the invitation and each player's.
    pub fn links(&self) -> Result<Vec<Link>, Report> {
        let link = |name: &str, key: Secret, is_invitation| Link {
            name: name.to_owned(),
            path: format!("/{key}/"),
            is_invitation,
        };
        if let Some(bench) = &self.workbench {
            return Ok(vec![link("Game master", bench.key(&*self.host)?, false)]);
        }
        let tables = lock(&self.tables).clone();
        let keys = tables.iter().map(|table| table.keys(&*self.host)).collect::<Result<Vec<_>, _>>()?;
        Ok(keys.into_iter().flatten().enumerate().map(|(place, (name, key))| link(&name, key, place == 1)).collect())
    }

    /// A path that leads to the game master's link, once. It is for a browser's command line, which others on
    /// the machine can read for as long as the browser runs.
    pub fn link_for_once(&self) -> Result<String, Report> {
        let ticket = Secret::new(&*self.host)?;
        *lock(&self.ticket) = Some(ticket);
        Ok(format!("/{ticket}/"))
    }

    fn redeem(&self, key: &str) -> Option<Link> {
        let key: Secret = key.parse().ok()?;
        lock(&self.ticket).take_if(|ticket| *ticket == key)?;
        self.links().ok()?.into_iter().next()
    }

    fn mount(&self, save: &Path) -> Answered {
        let (mut tables, host) = (lock(&self.tables), &*self.host);
        let table = match tables.iter().find(|table| host.identify(table.path()) == host.identify(save)) {
            Some(table) => table.clone(),
            None => {
                let table = Arc::new(Table::open(save, self.settings.renews_keys, host).map_err(Fault::Broken)?);
                tables.push(table.clone());
                table
            }
        };
        Ok(Answer::Next(table.keys(host)?.first().map(|(_, key)| format!("/{key}/")).unwrap_or_default()))
    }

    /// The answer, and what every page of that place shows around it. Nothing if the key is not one.
    fn answer(&self, key: Secret, visit: &Visit) -> Option<(Answered, Json)> {
        let host = &*self.host;
        if let Some(bench) = self.workbench.as_ref().filter(|bench| bench.key(host).is_ok_and(|own| own == key)) {
            return Some(match bench.answer(visit, host) {
                (Ok(Answer::Table(save)), frame) => (self.mount(&save), frame),
                other => other,
            });
        }
        let tables = lock(&self.tables).clone();
        tables.iter().find_map(|table| table.answer(key, visit, host))
    }

    fn send(&self, status: StatusCode, content: Content, body: impl Into<Vec<u8>>) -> Response<Vec<u8>> {
        guard::response(status, content, body.into(), self.settings.can_be_framed)
    }

    /// A few words in place of a page, for a request that a server turns away itself.
    pub fn refuse(&self, status: StatusCode, why: &str) -> Response<Vec<u8>> {
        self.send(status, Content::Text, why)
    }

    fn draw(&self, status: StatusCode, template: &str, own: Json, frame: Json) -> Response<Vec<u8>> {
        match render::page(template, &with(frame, own)) {
            Ok(page) => self.send(status, Content::Page, page),
            Err(error) => self.refuse(StatusCode::INTERNAL_SERVER_ERROR, &format!("Cannot draw the page: {error}")),
        }
    }

    fn go_to(&self, address: &str) -> Response<Vec<u8>> {
        let mut response = self.send(StatusCode::SEE_OTHER, Content::Text, "");
        guard::set(&mut response, header::LOCATION, address);
        response
    }

    /// A change is in the save before this returns.
    pub fn respond(&self, request: &Request<Vec<u8>>) -> Response<Vec<u8>> {
        let origin = match guard::admit(request) {
            Ok(origin) => origin,
            Err((status, why)) => return self.refuse(status, why),
        };
        let path = request.uri().path().trim_start_matches('/');
        let (key, page) = path.split_once('/').unwrap_or((path, ""));
        if let Some(link) = self.redeem(key) {
            return self.go_to(&link.path);
        }
        let is_post = request.method() == Method::POST;
        let params =
            Params::read(request.uri().query().unwrap_or_default(), if is_post { request.body() } else { &[] });
        let visit = Visit { page, is_post, params, origin };
        let Some((answered, frame)) = key.parse().ok().and_then(|key| self.answer(key, &visit)) else {
            return self.draw(StatusCode::FORBIDDEN, "locked.html", json!({}), json!({}));
        };
        if let Some((kind, contents)) = render::asset(page) {
            return self.send(StatusCode::OK, Content::Asset(kind), contents);
        }

        match answered {
            _ if path == key => self.go_to(&format!("/{key}/")),
            Ok(Answer::Page(template, own)) => self.draw(StatusCode::OK, template, own, frame),
            Ok(Answer::Next(address)) => self.go_to(&address),
            Ok(Answer::Revision(revision)) => self.send(StatusCode::OK, Content::Text, revision.to_string()),
            Ok(Answer::Printout(page)) => self.send(StatusCode::OK, Content::Printout, page),
            Ok(Answer::Download(name, contents)) => self.send(StatusCode::OK, Content::Download(name), contents),
            Ok(Answer::Table(_)) => self.go_to(&format!("/{key}/")),
            Err(fault) => {
                let (status, own) = fault.page(frame["is_master"] == true);
                self.draw(status, "refusal.html", own, frame)
            }
        }
    }
}
