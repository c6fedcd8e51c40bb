//! The pages of a table, as one visitor sees them.

use serde_json::{Value as Json, json};

use super::access::{Access, PARTY, Role};
use super::seats::Leave;
use super::store::Moment;
use super::told::{Teller, marked};
use crate::odds::About;
use crate::play::Character;
use crate::sheet::{Format, Shown};
use crate::view::{Living, MemberInfo, PanelKind, Row};
use crate::web::answer::{Answer, Answered, Fault, with};
use crate::web::host::{Host, digest};
use crate::web::params::Params;
use crate::web::reference;

const LOG_PAGE: usize = 40;
/// Entries beside a sheet, where there is room.
const LOG_BESIDE: usize = 8;
const MOST_FOUND: usize = 40;
const MOST_VITALS: usize = 4;

pub struct Pages<'p> {
    pub moment: &'p Moment,
    pub access: &'p Access,
    pub params: &'p Params,
    pub host: &'p dyn Host,
}

/// The first figures that have a most, which stay in view.
fn vitals(sheet: &Living) -> Vec<&Row> {
    let of_kind = |kind| sheet.panels.iter().filter(move |panel| panel.kind == kind).flat_map(|panel| &panel.rows);
    let rows = of_kind(PanelKind::Values).chain(of_kind(PanelKind::Scores));
    // A track matters once it has a mark.
    rows.filter(|row| row.most.is_some() && row.boxes.iter().all(|boxes| boxes.marks.first() > Some(&0)))
        .take(MOST_VITALS)
        .collect()
}

impl Pages<'_> {
    fn teller(&self) -> Teller<'_> {
        Teller { moment: self.moment, access: self.access }
    }

    /// Of a player's characters, the first that is in play.
    fn home(&self) -> Option<u32> {
        let mut own = self.access.own.iter().filter_map(|&number| self.moment.member(number));
        own.find(|member| member.is_player && !member.retired).map(|member| member.number).or(self.access.player())
    }

    /// What every page shows around its own part.
    pub fn frame(&self) -> Json {
        let (access, rules) = (self.access, self.moment.campaign.rules());
        let member = |member: &MemberInfo| {
            let MemberInfo { number, name, retired, .. } = member;
            json!({ "number": number, "name": name, "retired": retired, "is_own": access.controls(*number), "is_seen": access.sees(*number) })
        };
        let company = self
            .moment
            .company
            .iter()
            .filter(|member| access.role != Role::Guest && (member.is_player || access.sees(member.number)));
        json!({
            "place": if access.role == Role::Guest { "door" } else { "table" },
            "game": rules.name(),
            "is_master": access.is_master(),
            "may_overrule": access.may(Leave::Overrule),
            "may_reach": access.may(Leave::Reach),
            "may_join": access.may(Leave::Join),
            "home": self.home(),
            "company": company.map(member).collect::<Vec<_>>(),
            "coins": rules.coins(),
            "usual_coin": rules.usual_coin(),
        })
    }

    pub fn get(&self, page: &str) -> Answered {
        let rules = self.moment.campaign.rules();
        match (page, self.home()) {
            ("", Some(_)) => self.of_member("sheet"),
            ("" | "party", _) => self.party(),
            ("log", _) if !self.params.has("m") && self.access.may(Leave::Read) => {
                Ok(Answer::Page("log.html", self.log(None)?))
            }
            ("result", _) => {
                let told = marked(self.moment, self.params.text("mark"))
                    .and_then(|(number, entry)| self.teller().tell(number, entry));
                Ok(Answer::Page("result.html", json!({ "told": told })))
            }
            ("handout", _) => reference::handout(rules, self.host),
            ("tables", _) => self.access.check_master().and_then(|()| reference::tables(rules)),
            ("tools" | "export", _) => {
                self.access.check_master().and_then(|()| if page == "tools" { self.tools() } else { self.export() })
            }
            _ => self.of_member(page),
        }
    }

    fn party(&self) -> Answered {
        let Moment { campaign, company, notices, .. } = self.moment;
        let (mut party, mut cards, mut actions) = (campaign.present()?, Vec::new(), Vec::new());
        for member in company
            .iter()
            .skip(1)
            .chain(company.first())
            .filter(|member| self.access.sees(member.number) && !member.retired)
        {
            let mut character = party.numbered(member.number).ok_or(Fault::NotFound)?;
            let (sheet, state) = (character.living()?, character.glance()?.state);
            if self.access.is_master() && member.is_player && actions.is_empty() {
                actions = character
                    .forms()
                    .into_iter()
                    .filter(|form| !form.has_options)
                    .map(|form| (member.number, form))
                    .collect();
            }
            let Living { title, subtitle, warnings, .. } = &sheet;
            cards.push(json!({ "number": member.number, "name": title, "about": subtitle, "state": state, "warnings": warnings, "vitals": vitals(&sheet), "is_due": character.is_due() }));
        }
        let own: Vec<&MemberInfo> = company.iter().filter(|member| self.access.sees(member.number)).collect();
        let log = self.teller().log((!self.access.may(Leave::Read)).then_some(&own), None, LOG_BESIDE * 2);
        let notices = if self.access.is_master() { &notices[..] } else { &[] };
        Ok(Answer::Page(
            "party.html",
            json!({ "page": "party", "cards": cards, "has_log": true, "log": log, "actions": actions, "notices": notices }),
        ))
    }

    fn log(&self, members: Option<&[&MemberInfo]>) -> Result<Json, Fault> {
        let log = self.teller().log(members, self.params.number("before")?, LOG_PAGE);
        Ok(json!({ "has_older": log.len() == LOG_PAGE, "history": log }))
    }

    fn tools(&self) -> Answered {
        let rules = self.moment.campaign.rules();
        let files =
            reference::nearby(self.host).into_iter().filter(|file| !file.is_save).map(|file| (file.id, file.name));
        let bundled = crate::ruleset::bundled_names().map(|name| (name.to_owned(), name.to_owned()));
        let (rulesets, wishes) = (files.chain(bundled).collect::<Vec<_>>(), reference::wishes_form(rules, self.params));
        Ok(Answer::Page(
            "tools.html",
            json!({ "rulesets": rulesets, "wishes": wishes, "example": rules.contents().assignment }),
        ))
    }

    fn export(&self) -> Answered {
        let document = |format| self.moment.campaign.document(Shown::Everyone, format);
        Ok(match self.params.text("format") {
            "md" => Answer::Download("party.md", document(Format::Markdown)?),
            "csv" => Answer::Download("party.csv", document(Format::Csv)?),
            "json" => Answer::Download("party.json", document(Format::Json)?),
            _ => Answer::Printout(document(Format::Html)?),
        })
    }

    fn of_member(&self, page: &str) -> Answered {
        let campaign = &self.moment.campaign;
        let member = self
            .params
            .number("m")?
            .or(self.home())
            .and_then(|number| self.moment.member(number))
            .ok_or(Fault::NotFound)?;
        if !self.access.sees(member.number) {
            return Err(Fault::forbidden("the game master has not let players read each other’s sheets"));
        }
        if page == "print" {
            return Ok(Answer::Printout(campaign.document(Shown::Own(&member.who), Format::Html)?));
        }
        let mut party = if page == "detail" { campaign.party()? } else { campaign.present()? };
        let mut character = party.numbered(member.number).ok_or(Fault::NotFound)?;
        let is_own = self.access.controls(member.number);
        let me = json!({ "me": { "number": member.number, "name": member.name, "retired": member.retired, "is_own": is_own,
            "can_act": is_own && !member.retired, "is_shared": self.access.shares(member.number) } });
        let (template, own) = match page {
            "detail" | "action" | "ware" | "money" | "why" => self.panel(page, member, &mut character)?,
            _ => self.tab(page, member, &mut character)?,
        };
        Ok(Answer::Page(template, with(own, me)))
    }

    /// What opens over a page.
    fn panel(&self, page: &str, member: &MemberInfo, character: &mut Character) -> Result<(&'static str, Json), Fault> {
        let (campaign, params) = (&self.moment.campaign, self.params);
        Ok(match page {
            "detail" => {
                let detail =
                    character.detail(&params.text("topic").into(), campaign.rules())?.ok_or(Fault::NotFound)?;
                ("detail.html", json!({ "detail": detail, "topic": params.text("topic") }))
            }
            "action" => {
                ("action.html", json!({ "form": character.form(params.text("action"))?, "whom": params.text("whom") }))
            }
            "ware" => (
                "ware.html",
                json!({ "ware": character.ware(params.text("thing"))?, "has_purse": character.purse().is_some() }),
            ),
            "money" => ("money.html", json!({ "stat": character.purse().ok_or(Fault::NotFound)? })),
            _ => {
                self.access.check_master()?;
                let formula = params.needed("formula", "a formula")?;
                let (why, odds) = match params.has("odds") {
                    true => (
                        None,
                        Some(reference::odds(
                            About::Member(Box::new(campaign.clone()), Some(member.who.clone())),
                            params,
                        )?),
                    ),
                    false => (Some(campaign.clone().why(formula, Some(&member.who))?), None),
                };
                ("why.html", json!({ "formula": formula, "why": why, "odds": odds }))
            }
        })
    }

    fn tab(&self, page: &str, member: &MemberInfo, character: &mut Character) -> Result<(&'static str, Json), Fault> {
        let (campaign, teller) = (&self.moment.campaign, self.teller());
        let (rules, circle) = (campaign.rules(), teller.circle(member));
        let is_played = matches!(page, "sheet" | "gear") && self.access.controls(member.number) && !member.retired;
        let sheet = if is_played { character.playable(rules)? } else { character.living()? };
        let (template, own) = match page {
            "sheet" => ("sheet.html", json!({ "sheet": sheet })),
            "actions" => {
                let scores = sheet
                    .panels
                    .iter()
                    .flat_map(|panel| &panel.rows)
                    .filter_map(|row| Some((row.number_name.as_ref()?, row)));
                let scores: Vec<Json> =
                    scores.map(|(name, row)| json!([name, format!("{} {}", row.name, row.value)])).collect();
                ("actions.html", json!({ "forms": character.forms(), "rolls": rules.rolls(), "scores": scores }))
            }
            "gear" => {
                let mut seen = rustc_hash::FxHashSet::default();
                // A list says more of a thing than a table does.
                let rows = sheet
                    .panels
                    .iter()
                    .rev()
                    .flat_map(|panel| &panel.rows)
                    .filter(|row| row.is_item && seen.insert(&row.topic));
                let mut items: Vec<&Row> = rows.collect();
                items.sort_by_key(|row| row.name.to_lowercase());
                ("gear.html", json!({ "items": items, "purse": character.purse(), "has_shop": rules.has_shop() }))
            }
            "shop" => ("shop.html", json!({ "shop": character.shop()? })),
            "find" => {
                let mut found = rules.things_called(self.params.text("words"));
                found.retain(|thing| thing.is_item || self.access.may(Leave::Overrule));
                let more = found.len().saturating_sub(MOST_FOUND);
                found.truncate(MOST_FOUND);
                ("find.html", json!({ "found": found, "more": more, "words": self.params.text("words") }))
            }
            "log" => ("log.html", self.log(Some(&circle))?),
            "more" => {
                let notes = campaign.notes(member.number).iter().map(|note| (note, digest(note).to_string()));
                (
                    "more.html",
                    json!({ "notes": notes.collect::<Vec<_>>(), "example": self.access.is_master().then(|| rules.contents().assignment) }),
                )
            }
            _ => return Err(Fault::NotFound),
        };
        let Living { title, subtitle, warnings, .. } = &sheet;
        let head = json!({ "title": title, "subtitle": subtitle, "warnings": warnings, "vitals": vitals(&sheet), "is_due": member.number != PARTY && character.is_due() });
        let log = (page != "log").then(|| teller.log(Some(&circle), None, LOG_BESIDE));
        Ok((template, with(own, json!({ "page": page, "head": head, "has_log": log.is_some(), "log": log }))))
    }
}
