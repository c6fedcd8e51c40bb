//! A table in memory, and a browser without a script.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rulekit::web::http::{Request, Response};
use rulekit::web::{Site, Subject};
use rulekit::{Campaign, Options, Origin, Rules, Save, Value};
use scraper::{ElementRef, Html, Selector};

use super::memory::{GAME, Memory};

pub const SAVE: &str = "party.toml";

/// A save that is being served.
pub struct Session {
    pub disk: Memory,
    pub site: Arc<Site>,
}

impl Session {
    /// Ash and Bo, in [`GAME`].
    pub fn new() -> Self {
        let disk = Memory::default();
        disk.write("game.toml", GAME);
        let answers = ["Ash", "Bo"].map(|name| ("name".to_owned(), name.to_owned())).to_vec();
        let rules = Rules::load(&Origin::File("game.toml".into()), &disk).unwrap();
        Self::of(
            disk,
            Campaign::new(rules, &Options { seed: 918_273, answers, ..Options::default() }, 2).unwrap(),
            "game.toml",
        )
    }

    pub fn bundled(game: &str, count: u64) -> Self {
        let campaign = Campaign::new(Rules::bundled(game).unwrap(), &Options { seed: 5, ..Options::default() }, count);
        Self::of(Memory::default(), campaign.unwrap(), game)
    }

    pub fn of(disk: Memory, campaign: Campaign, ruleset: &str) -> Self {
        disk.write(SAVE, &Save::new(campaign, ruleset).to_text().unwrap());
        Self { site: disk.serve(Subject::Save(SAVE.into())), disk }
    }

    pub fn restart(&mut self) {
        self.site = self.disk.serve(Subject::Save(SAVE.into()));
    }

    /// Whoever has the link of this name.
    pub fn visitor(&self, name: &str) -> Visitor {
        Visitor::new(&self.site, &self.site.links().unwrap().into_iter().find(|link| link.name == name).unwrap().path)
    }

    pub fn master(&self) -> Visitor {
        self.visitor("Game master")
    }

    /// A value, as the save on disk has it.
    pub fn number(&self, who: &str, name: &str) -> i64 {
        match self.disk.save(SAVE).campaign.present().unwrap().character(who).unwrap().value(name).unwrap() {
            Value::Number(number) | Value::Money(number) => number,
            other => panic!("{other:?}"),
        }
    }

    /// A change that has to be turned away with these words, and leave the save as it is.
    pub fn refuses(&self, visitor: &Visitor, fields: &str, words: &str) {
        let before = self.disk.text(SAVE);
        let page = visitor.act(fields);
        assert!(page.status >= 400 && page.text().contains(words), "{fields}: {} {}", page.status, page.text());
        assert_eq!(before, self.disk.text(SAVE));
    }
}

#[derive(Clone)]
pub struct Visitor {
    pub site: Arc<Site>,
    /// With the key.
    pub root: String,
}

pub struct Page {
    pub status: u16,
    pub address: String,
    pub source: String,
    pub html: Html,
    visitor: Visitor,
}

/// A form, as one of its buttons would send it.
#[derive(Clone, Debug)]
pub struct Press {
    pub label: String,
    pub is_post: bool,
    pub address: String,
    pub fields: Vec<(String, String)>,
}

static TOKENS: AtomicU64 = AtomicU64::new(0);

impl Visitor {
    pub fn new(site: &Arc<Site>, root: &str) -> Self {
        Self { site: site.clone(), root: root.to_owned() }
    }

    pub fn request(&self, address: &str, form: Option<&str>, headers: &[(&str, &str)]) -> Response<Vec<u8>> {
        let mut request = Request::builder().method(if form.is_some() { "POST" } else { "GET" }).uri(address);
        for (name, value) in [("host", "192.168.1.20:7420")].iter().chain(headers) {
            request
                .headers_mut()
                .unwrap()
                .insert(name.parse::<rulekit::web::http::HeaderName>().unwrap(), value.parse().unwrap());
        }
        self.site.respond(&request.body(form.unwrap_or_default().into()).unwrap())
    }

    fn fetch(&self, from: &str, link: &str, form: Option<&str>) -> Page {
        let folder = &from[..=from.split('?').next().unwrap().rfind('/').unwrap()];
        let address = match link.strip_prefix("./").unwrap_or(link) {
            "../" => self.root.clone(),
            whole if whole.starts_with('/') => whole.to_owned(),
            rest => format!("{folder}{}", rest.replace(' ', "+")),
        };
        let response = self.request(&address, form, &[]);
        if let Some(next) = response.headers().get("location") {
            return self.fetch(&address, next.to_str().unwrap(), None);
        }
        let (status, source) = (response.status().as_u16(), String::from_utf8(response.into_body()).unwrap());
        assert!(status < 500, "{address}: {source}");
        Page { status, address, html: Html::parse_document(&source), source, visitor: self.clone() }
    }

    pub fn get(&self, link: &str) -> Page {
        self.fetch(&self.root, link, None)
    }

    pub fn post(&self, link: &str, form: &str) -> Page {
        self.fetch(&self.root, link, Some(form))
    }

    /// Sends a change that no page need have offered.
    pub fn act(&self, fields: &str) -> Page {
        self.post("do", &format!("token={}&{fields}", TOKENS.fetch_add(1, Ordering::Relaxed)))
    }

    pub fn does(&self, fields: &str) -> Page {
        self.act(fields).ok()
    }
}

fn words(element: ElementRef) -> String {
    element.text().flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

impl Page {
    pub fn all(&self, selector: &str) -> Vec<ElementRef<'_>> {
        self.html.select(&Selector::parse(selector).unwrap()).collect()
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        self.all(selector).into_iter().map(words).collect()
    }

    pub fn text(&self) -> String {
        self.texts("body").concat()
    }

    pub fn ok(self) -> Self {
        assert_eq!(self.status, 200, "{}: {}", self.address, self.text());
        self
    }

    pub fn has(self, wanted: &str) -> Self {
        assert!(self.text().contains(wanted), "no `{wanted}` in: {}", self.text());
        self
    }

    pub fn lacks(self, unwanted: &str) -> Self {
        assert!(!self.source.contains(unwanted), "`{unwanted}` in: {}", self.text());
        self
    }

    pub fn follow(&self, link: &str) -> Page {
        self.visitor.fetch(&self.address, link, None)
    }

    /// Follows the first link that starts with these words.
    pub fn click(&self, start: &str) -> Page {
        let link = self.all("a").into_iter().find(|link| words(*link).starts_with(start));
        self.follow(link.unwrap_or_else(|| panic!("no link `{start}` in: {}", self.text())).attr("href").unwrap())
    }

    /// Each button, with the fields of its form as they stand. A field that is required gets a value.
    pub fn presses(&self) -> Vec<Press> {
        let press = |button: ElementRef| {
            let own = button.ancestors().filter_map(ElementRef::wrap).find(|form| form.value().name() == "form");
            let form = button.attr("form").map_or(own, |id| self.all(&format!("#{id}")).pop())?;
            let field = |field: ElementRef| {
                let is_required = field.attr("required").is_some();
                let options = Selector::parse(if is_required { "option:not([value=''])" } else { "option" }).unwrap();
                let value = match (field.select(&options).next(), field.attr("type")) {
                    (Some(option), _) => option.attr("value").map_or_else(|| words(option), str::to_owned),
                    (_, Some("checkbox" | "radio")) if field.attr("checked").is_none() && !is_required => return None,
                    _ => field
                        .attr("value")
                        .filter(|value| !value.is_empty())
                        .unwrap_or(if is_required { "1" } else { "" })
                        .to_owned(),
                };
                Some((field.attr("name")?.to_owned(), value))
            };
            let mut fields: Vec<_> =
                form.select(&Selector::parse("input, select, textarea").unwrap()).filter_map(field).collect();
            fields.extend(button.attr("name").map(|name| (name.to_owned(), button.attr("value").unwrap().to_owned())));
            let address = button.attr("formaction").or(form.attr("action"))?.to_owned();
            let label = button.attr("aria-label").map_or_else(|| words(button), str::to_owned);
            Some(Press { label, is_post: form.attr("method") == Some("post"), address, fields })
        };
        self.all("button:not([disabled]):not([type=button])").into_iter().filter_map(press).collect()
    }

    pub fn send(&self, press: &Press) -> Page {
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(&press.fields).finish();
        match press.is_post {
            true => self.visitor.fetch(&self.address, &press.address, Some(&form)),
            false => self.follow(&format!("{}?{form}", press.address)),
        }
    }

    /// Types in some fields, and presses the first button that starts with these words.
    pub fn press(&self, start: &str, typed: &[(&str, &str)]) -> Page {
        let press = self.presses().into_iter().find(|press| press.label.starts_with(start));
        let mut press = press.unwrap_or_else(|| panic!("no button `{start}` in: {}", self.text()));
        press.fields.retain(|(name, _)| typed.iter().all(|(own, _)| own != name));
        press.fields.extend(typed.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
        self.send(&press)
    }
}
