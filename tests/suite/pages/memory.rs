//! A machine that is only memory, and a game to play on it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use rulekit::web::{Host, Settings, Site, Subject};
use rulekit::{Code, Files, Origin, Report, Save, SaveFile};

/// A small game with a resource, uses, a companion, and an action that reaches others.
pub const GAME: &str = r#"
game.name = "Lantern"
money.coins.penny = { worth = 1, plural = "pence" }
stats.might = "Might"
stats.max_hp = "Most health"
stats.hp = { label = "Health", min = 0, max = "max_hp" }
stats.pet = { type = "member", start = "none" }
rolls.shove = "1d20 + might"
items.rope = { price = "5 pence" }
items.wand = { state.charges.uses = 3 }
features.mighty = { bonus.might = 5 }
kinds.dog = { stats = ["hp", "max_hp"], steps = ["max_hp = 4", "hp = 4"] }
create.steps = [{ choose = "name", from = ["Ash", "Bo"], other = true }, "might = 3d6", "max_hp = 50", "hp = 50", "money = 20", { give = "wand" }]
actions.damage = { inputs.amount.min = 0, steps = ["hp -= amount"] }
actions.shift = { inputs.by = {}, steps = ["hp += by"] }
actions.adopt_dog = { steps = [{ recruit = "dog", into = "pet" }] }
actions.blast = { steps = [{ each = "other", in = "players", do = ["other.hp -= 1"] }] }
actions.feat = { requires = "might > 30", steps = ["hp -= 2"] }
actions.gamble = { steps = ["let luck = 1d1000", { say = "luck {luck}" }, { choose = "stake", from = [1, 2, 3] }, "hp -= stake"] }
"#;

#[derive(Default)]
pub struct Disk {
    files: Mutex<BTreeMap<PathBuf, String>>,
    drawn: AtomicU64,
    pub is_full: AtomicBool,
}

#[derive(Clone, Default)]
pub struct Memory(pub Arc<Disk>);

impl Memory {
    pub fn write(&self, path: &str, text: &str) {
        self.0.files.lock().unwrap().insert(path.into(), text.to_owned());
    }

    pub fn text(&self, path: &str) -> String {
        self.0.files.lock().unwrap()[Path::new(path)].clone()
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) {
        assert!(self.text(path).contains(old), "{old}");
        self.write(path, &self.text(path).replacen(old, new, 1));
    }

    pub fn save(&self, path: &str) -> Save {
        let file = SaveFile::read(Path::new(path), self).unwrap();
        let rules = file.load_rules(Path::new(path), self).unwrap();
        Save::open(file, rules).unwrap()
    }

    pub fn serve(&self, subject: Subject) -> Arc<Site> {
        Arc::new(Site::open(subject, Settings::default(), self.clone()).unwrap())
    }
}

impl Files for Memory {
    fn read(&self, path: &Path, _: usize) -> std::io::Result<Vec<u8>> {
        self.0
            .files
            .lock()
            .unwrap()
            .get(path)
            .map(|text| text.clone().into())
            .ok_or(std::io::ErrorKind::NotFound.into())
    }
}

impl Host for Memory {
    fn random(&self) -> Result<u128, Report> {
        Ok(u128::from(self.0.drawn.fetch_add(1, Ordering::Relaxed) + 1)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835))
    }

    fn locked(&self, _: &Path, work: &mut dyn FnMut()) -> Result<(), Report> {
        work();
        Ok(())
    }

    fn replace(&self, save: &Path, text: &str) -> Result<(), Report> {
        if self.0.is_full.load(Ordering::Relaxed) {
            return Err(Report::new(Code::Refused, "the disk is full"));
        }
        self.replace_keys(save, text)
    }

    fn free_path(&self, stem: &str) -> PathBuf {
        (1..)
            .map(|number| format!("{stem}-{number}.toml").into())
            .find(|path: &PathBuf| self.read(path, 0).is_err())
            .unwrap()
    }

    fn reference(&self, ruleset: &Origin, _: &Path) -> String {
        match ruleset {
            Origin::Bundled(path) => Path::new(path).file_stem().unwrap().to_str().unwrap().to_owned(),
            file => file.name(),
        }
    }

    fn nearby(&self) -> Vec<PathBuf> {
        self.0
            .files
            .lock()
            .unwrap()
            .keys()
            .filter(|path| path.extension().is_some_and(|ending| ending == "toml"))
            .cloned()
            .collect()
    }

    fn keys_path(&self, of: &Path) -> PathBuf {
        of.with_extension("keys")
    }

    fn replace_keys(&self, path: &Path, text: &str) -> Result<(), Report> {
        self.write(path.to_str().unwrap(), text);
        Ok(())
    }

    fn address(&self) -> Option<String> {
        None
    }
}
