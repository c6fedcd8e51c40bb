//! The table: one save, played by a game master and some players at once.

mod access;
mod change;
mod links;
mod orders;
mod pages;
mod seats;
mod store;
mod told;

use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::{Value as Json, json};

use super::answer::{Answer, Answered, Fault, mistake, with};
use super::builder::{self, Builder};
use super::host::{Host, digest, lock};
use super::keys::{KeyFile, Secret};
use super::params::{Params, Visit, address};
use super::reference;
use crate::diagnostic::{Look, Report};
use crate::play::Options;

use crate::sheet::{Format, Shown};
use access::{Access, Role};
use change::{Change, Spent, Ticket};
pub use links::qr_code;
use pages::Pages;
use seats::{Claim, Leave, Seats};
use store::{Moment, Store, Turn};

pub struct Table {
    store: Store,
    keys: Mutex<KeyFile<Seats>>,
    spent: Mutex<Spent>,
}

/// One request by somebody who has a key.
struct Caller<'c> {
    key: Secret,
    seats: Seats,
    access: Access,
    moment: Arc<Moment>,
    params: &'c Params,
    host: &'c dyn Host,
}

impl Table {
    pub fn open(save: &Path, renew: bool, host: &dyn Host) -> Result<Self, Report> {
        Ok(Self {
            store: Store::open(save, host)?,
            keys: Mutex::new(KeyFile::open(save, renew, host)?),
            spent: Mutex::default(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.store.path
    }

    /// The keys and the game as they are now, with what is wrong with its files.
    fn now(&self, host: &dyn Host) -> Result<(Seats, Arc<Moment>, Option<Report>), Report> {
        // The game is read under this lock, so that keys never follow an older one than they have.
        let mut keys = lock(&self.keys);
        let (moment, fault) = self.store.now(host);
        let seats = keys.change(host, |seats| seats.follow(&moment, host).map(|()| seats.clone()))?;
        Ok((seats, moment, fault))
    }

    /// Whom each key is for. The game master's is first, and the invitation next.
    pub fn keys(&self, host: &dyn Host) -> Result<Vec<(String, Secret)>, Report> {
        let (seats, moment, _) = self.now(host)?;
        Ok(links::all(&seats, &moment).into_iter().map(|(_, name, key)| (name, key)).collect())
    }

    /// The answer, and what every page shows around it. Nothing if the key is not of this table.
    pub fn answer(&self, key: Secret, visit: &Visit, host: &dyn Host) -> Option<(Answered, Json)> {
        lock(&self.keys).current(host).ok()?.holder(key)?;
        let (seats, moment, fault) = match self.now(host) {
            Ok(now) => now,
            Err(report) => return Some((Err(Fault::Broken(report)), json!({}))),
        };
        let access = Access::new(seats.holder(key)?, &seats, &moment)?;
        let mistaken = fault.as_ref().map(|report| report.render(Look::Plain));
        let revision = digest((moment.revision, mistaken, serde_json::to_string(&seats).ok()));
        if visit.page == "pulse" {
            return Some((Ok(Answer::Revision(revision)), Json::Null));
        }
        let caller = Caller { key, seats, access, moment, params: &visit.params, host };
        let pages = Pages { moment: &caller.moment, access: &caller.access, params: caller.params, host };
        let (token, broken) = (
            host.random().ok().map(|token| format!("{:x}", token as u64)),
            fault.map(|report| mistake(&report, caller.access.is_master())),
        );
        let frame = with(
            pages.frame(),
            json!({ "page": visit.page, "revision": revision.to_string(), "token": token, "broken": broken }),
        );
        let answered = match (visit.is_post, visit.page) {
            (false, "build") => self.build(&caller),
            (false, "print") if visit.params.has("at") => self.print(&caller),
            (true, "join") => self.join(&caller),
            (false, "") if caller.access.role == Role::Guest => {
                Ok(Answer::Page("door.html", json!({ "about": caller.moment.campaign.rules().about() })))
            }
            (false, "handout") => pages.get("handout"),
            _ if caller.access.role == Role::Guest => Err(Fault::forbidden("this link is only for joining")),
            (false, page @ ("links" | "link")) => caller.access.check_master().map(|()| {
                let id = (page == "link").then(|| visit.params.text("id"));
                Answer::Page(
                    if id.is_some() { "link.html" } else { "links.html" },
                    links::page(&caller.seats, &caller.moment, id, &visit.origin, host),
                )
            }),
            (false, page) => pages.get(page),
            (true, "do") => self.play(&caller),
            (true, "links") => self.change_links(&caller),
            (true, "adopt") => self.adopt(&caller),
            (true, _) => Err(Fault::NotFound),
        };
        Some((answered, frame))
    }

    /// Does some work with what the caller may do once it is the caller's turn, which is not always what it was.
    fn change(&self, caller: &Caller, work: impl FnOnce(&Change, &Turn) -> Result<(bool, Answer), Fault>) -> Answered {
        let Caller { key, params, host, .. } = *caller;
        self.store.alone(host, |turn| {
            let (moment, seats, mut spent) =
                (turn.moment()?, lock(&self.keys).current(host)?.clone(), lock(&self.spent));
            let access = seats.holder(key).and_then(|holder| Access::new(holder, &seats, &moment));
            let (access, ticket) = (
                access.ok_or_else(|| Fault::forbidden("this link no longer works"))?,
                Ticket::new(seats.dice, key, params)?,
            );
            let (is_done, answer) =
                work(&Change { moment: &moment, access: &access, params, ticket: &ticket, spent: &spent }, &turn)?;
            if is_done {
                spent.add(&ticket);
            }
            Ok(answer)
        })
    }

    fn play(&self, caller: &Caller) -> Answered {
        self.change(caller, |change, turn| {
            let (campaign, answer) = change.make()?;
            let Some(campaign) = campaign else { return Ok((false, answer)) };
            let after = turn.write(change.moment, campaign)?;
            let history = &after.campaign.history;
            let made = change.access.player().and_then(|_| history.at(history.signed(&change.ticket.token)?));
            let gained =
                made.map(|entry| change::unlinked(change.access, change.moment, &after, &entry)).unwrap_or_default();
            // The change is made, so it is confirmed even if the keys cannot be written.
            drop(lock(&self.keys).change(caller.host, |seats| {
                for seat in seats.seats.iter_mut().filter(|seat| seat.key == caller.key) {
                    seat.others.retain(|claim| gained.iter().all(|member| member.number != claim.number));
                    seat.others.extend(gained.iter().copied().map(Claim::of));
                }
                Ok(())
            }));
            Ok((true, answer))
        })
    }

    fn builder<'p>(caller: &Caller<'p>) -> Result<Builder<'p>, Fault> {
        if !caller.access.may(Leave::Join) {
            return Err(Fault::forbidden("the game master is not taking new players"));
        }
        let seed = Ticket::new(caller.seats.dice, caller.key, caller.params)?.seed;
        match caller.access.is_master() {
            true => Builder::new(
                caller.params,
                builder::wishes(caller.params, seed)?,
                caller.params.number("count")?.unwrap_or(1).max(1),
            ),
            false => Builder::new(caller.params, Options { seed, ..Options::default() }, 1),
        }
    }

    fn build(&self, caller: &Caller) -> Answered {
        if !caller.params.has("token") {
            let token = ("token".to_owned(), Secret::new(caller.host)?.to_string());
            return Ok(Answer::Next(address("build", &[vec![token], caller.params.without(&[])].concat())));
        }
        Ok(Answer::Page(
            "build.html",
            Self::builder(caller)?.page(caller.moment.campaign.clone(), caller.moment.rules)?,
        ))
    }

    fn print(&self, caller: &Caller) -> Answered {
        let mut campaign = caller.moment.campaign.clone();
        let after = campaign.members().count();
        Self::builder(caller)?.finish(&mut campaign, caller.moment.rules)?;
        let new = campaign.present()?.company().into_iter().nth(after + 1).ok_or(Fault::NotFound)?;
        Ok(Answer::Printout(campaign.document(Shown::Own(&new.who), Format::Html)?))
    }

    fn join(&self, caller: &Caller) -> Answered {
        let builder = Self::builder(caller)?;
        self.change(caller, |change, turn| {
            let token = Some(change.ticket.token.clone());
            if change.earlier().is_none() {
                let mut campaign = change.moment.campaign.clone();
                let entry = builder.finish(&mut campaign, change.moment.rules)?;
                let new = campaign
                    .present()?
                    .company()
                    .into_iter()
                    .nth(change.moment.company.len())
                    .ok_or(Fault::NotFound)?;
                change.sign(&mut campaign, entry, Some(new.number))?;
                turn.write(change.moment, campaign)?;
                if new.is_player {
                    lock(&self.keys).change(caller.host, |seats| seats.seat(&new, token.clone(), caller.host))?;
                }
            }
            match lock(&self.keys).current(caller.host)?.seats.iter().find(|seat| seat.joined == token) {
                _ if change.access.is_master() => Ok((false, Answer::Next("party".to_owned()))),
                Some(seat) => Ok((false, Answer::Next(format!("/{}/", seat.key)))),
                None => Err(Fault::refusal("this character has joined already; ask the game master for its link")),
            }
        })
    }

    fn change_links(&self, caller: &Caller) -> Answered {
        caller.access.check_master()?;
        let change = |seats: &mut Seats| links::change(seats, caller.params, caller.host).map(|()| seats.master);
        let master = lock(&self.keys).change(caller.host, change).map_err(Fault::Broken)?;
        Ok(Answer::Next(format!("/{master}/links")))
    }

    fn adopt(&self, caller: &Caller) -> Answered {
        caller.access.check_master()?;
        let origin = reference::ruleset(caller.params.text("ruleset"), caller.host).ok_or(Fault::NotFound)?;
        let (number, entry) = self.store.alone(caller.host, |turn| turn.adopt(&origin))?;
        Ok(change::result(number, &entry))
    }
}
