//! A save on disk, and the campaign that was last read from it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use crate::compile::Rules;
use crate::diagnostic::Report;
use crate::play::Campaign;
use crate::record::Entry;
use crate::ruleset::{Care, Files, Origin, Watched};
use crate::save::{Save, SaveFile};
use crate::view::MemberInfo;
use crate::web::answer::Fault;
use crate::web::host::{Host, digest, lock};

/// The game at one moment. Pages are drawn from it while the next change is made.
pub struct Moment {
    pub campaign: Campaign,
    pub company: Vec<MemberInfo>,
    /// What a change of the ruleset, or an edit by hand, has done.
    pub notices: Vec<String>,
    pub revision: u64,
    /// Changes only when the ruleset does.
    pub rules: u64,
    /// Each member's place in the company, by name.
    places: FxHashMap<String, usize>,
    renamings: OnceLock<Vec<(u32, String)>>,
}

impl Moment {
    pub fn called(&self, name: &str) -> Option<&MemberInfo> {
        self.company.get(*self.places.get(name)?)
    }

    /// The members that have been renamed from a name, or to it.
    pub fn once_called<'m>(&'m self, name: &'m str) -> impl Iterator<Item = u32> {
        let renamings = self.renamings.get_or_init(|| self.campaign.history.renamings());
        renamings.iter().filter(move |(_, own)| own == name).map(|&(number, _)| number)
    }
    pub fn member(&self, number: u32) -> Option<&MemberInfo> {
        self.company.iter().find(|member| member.number == number)
    }
}

/// A ruleset, by the name that the save has for it.
struct Loaded {
    name: String,
    rules: Result<Rules, Report>,
    watched: Watched,
}

struct State {
    /// It is kept for the file's layout and comments. Its campaign is out of date.
    save: Save,
    watched: Watched,
    ruleset: Option<Loaded>,
    /// The last that could be read.
    moment: Arc<Moment>,
    /// What is wrong with the files now.
    fault: Option<Report>,
}

pub struct Store {
    pub path: PathBuf,
    state: Mutex<State>,
}

fn load_rules(file: &SaveFile, path: &Path, files: &dyn Files) -> Result<Rules, Report> {
    file.load_rules(&files.identify(path), files)
}

/// Reads a save, with the rules that are at hand if they are still its own.
fn read(path: &Path, ruleset: &mut Option<Loaded>, host: &dyn Host) -> (Watched, Result<(Save, Moment), Report>) {
    let (watched, file) = Watched::during(host, |files| SaveFile::read(path, files));
    let open = |file: SaveFile| {
        let loaded = match ruleset.take().filter(|loaded| loaded.name == file.ruleset) {
            Some(loaded) => ruleset.insert(loaded),
            None => {
                let (watched, rules) = Watched::during(host, |files| load_rules(&file, path, files));
                ruleset.insert(Loaded { name: file.ruleset.clone(), rules, watched })
            }
        };
        let save = Save::open(file, loaded.rules.clone()?)?;
        let rules = digest((&loaded.name, &loaded.watched));
        let moment = moment(save.campaign.clone(), save.notices.clone(), rules, host)?;
        Ok((save, moment))
    };
    (watched, file.and_then(open))
}

fn moment(campaign: Campaign, notices: Vec<String>, rules: u64, host: &dyn Host) -> Result<Moment, Report> {
    let company = campaign.present()?.company();
    let places = company.iter().map(|member| member.name.clone()).zip(0..).collect();
    Ok(Moment {
        places,
        campaign,
        company,
        notices,
        revision: host.random()? as u64,
        rules,
        renamings: OnceLock::new(),
    })
}

impl State {
    fn refresh(&mut self, path: &Path, host: &dyn Host, care: Care) {
        let has_new_rules = self.ruleset.take_if(|loaded| loaded.watched.has_changed(host, care)).is_some();
        if has_new_rules || self.watched.has_changed(host, care) {
            self.reread(path, host);
        }
    }

    fn reread(&mut self, path: &Path, host: &dyn Host) {
        let opened;
        (self.watched, opened) = read(path, &mut self.ruleset, host);
        match opened {
            Ok((save, moment)) => (self.save, self.moment, self.fault) = (save, Arc::new(moment), None),
            Err(report) => self.fault = Some(report),
        }
    }

    fn write(&mut self, campaign: Campaign, path: &Path, host: &dyn Host) -> Result<(), Report> {
        let old = std::mem::replace(&mut self.save.campaign, campaign);
        // Undoing an `adopt` changes the rules.
        if self.ruleset.as_ref().is_none_or(|loaded| loaded.name != self.save.ruleset()) {
            let followed = self.save.follow_ruleset("the save", |file| load_rules(file, path, host));
            let written = followed.and_then(|_| host.replace(path, &self.save.to_text()?));
            self.reread(path, host);
            return written;
        }
        let (text, campaign) = (self.save.to_text(), std::mem::replace(&mut self.save.campaign, old));
        let (text, moment) = (text?, moment(campaign, Vec::new(), self.moment.rules, host)?);
        host.replace(path, &text)?;
        (self.watched, self.moment) = (Watched::written(path, text), Arc::new(moment));
        Ok(())
    }
}

impl Store {
    pub fn open(path: &Path, host: &dyn Host) -> Result<Self, Report> {
        let mut ruleset = None;
        let (watched, opened) = read(path, &mut ruleset, host);
        let (save, moment) = opened?;
        let state = State { save, watched, ruleset, moment: Arc::new(moment), fault: None };
        Ok(Self { path: path.to_owned(), state: Mutex::new(state) })
    }

    /// The game as the disk has it, or else as it last had it, and why not.
    pub fn now(&self, host: &dyn Host) -> (Arc<Moment>, Option<Report>) {
        let mut state = lock(&self.state);
        state.refresh(&self.path, host, Care::Stamps);
        (state.moment.clone(), state.fault.clone())
    }

    /// Does some work while nothing else can change the save.
    pub fn alone<T>(&self, host: &dyn Host, work: impl FnOnce(Turn) -> Result<T, Fault>) -> Result<T, Fault> {
        let (mut work, mut done) = (Some(work), Err(Fault::NotFound));
        let mut turn = || done = work.take().map_or(Err(Fault::NotFound), |work| work(Turn { store: self, host }));
        host.locked(&self.path, &mut turn).map_err(|busy| Fault::Refused(busy, Vec::new()))?;
        done
    }
}

/// The right to change a save.
pub struct Turn<'t> {
    store: &'t Store,
    host: &'t dyn Host,
}

impl Turn<'_> {
    /// The game as the disk has it, whatever the times of its files say.
    pub fn moment(&self) -> Result<Arc<Moment>, Fault> {
        let mut state = lock(&self.store.state);
        state.refresh(&self.store.path, self.host, Care::Contents);
        state.fault.clone().map_or_else(|| Ok(state.moment.clone()), |report| Err(Fault::Broken(report)))
    }

    /// Writes what has become of the campaign of a moment, and gives the next moment.
    pub fn write(&self, from: &Moment, campaign: Campaign) -> Result<Arc<Moment>, Fault> {
        let mut state = lock(&self.store.state);
        // A text editor takes no lock.
        state.refresh(&self.store.path, self.host, Care::Stamps);
        if state.moment.revision != from.revision || state.fault.is_some() {
            return Err(Fault::stale("the save has just been edited by hand"));
        }
        state.write(campaign, &self.store.path, self.host).map_err(Fault::Broken)?;
        Ok(state.moment.clone())
    }

    /// Moves the save to other rules, and gives the entry's number with it.
    pub fn adopt(&self, origin: &Origin) -> Result<(usize, Entry), Fault> {
        let (path, host) = (&self.store.path, self.host);
        let (rules, file) = (Rules::load(origin, host).map_err(Fault::Broken)?, SaveFile::read(path, host)?);
        let old = load_rules(&file, path, host).ok();
        let (save, entry) = Save::adopt(file, old.as_ref(), rules, &host.reference(origin, path))?;
        host.replace(path, &save.to_text()?).map_err(Fault::Broken)?;
        Ok((save.campaign.history.done.len(), entry))
    }
}
