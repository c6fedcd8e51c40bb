//! The keys in links, and the file that keeps them from one run to the next.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::host::Host;
use crate::diagnostic::{Code, Report};
use crate::ruleset::{Care, Watched};

const MOST_BYTES: usize = 10_000_000;

/// Being one number, it takes as long to compare however much of it is right.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Secret(u128);

impl Secret {
    pub fn new(host: &dyn Host) -> Result<Self, Report> {
        host.random().map(Self)
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl FromStr for Secret {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let secret = u128::from_str_radix(text, 16).ok().map(Self);
        secret.filter(|secret| secret.to_string() == text).ok_or("a key is 32 hexadecimal digits")
    }
}

impl From<Secret> for String {
    fn from(secret: Secret) -> Self {
        secret.to_string()
    }
}

impl TryFrom<String> for Secret {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

pub trait Keys: Clone + PartialEq + Serialize + DeserializeOwned {
    fn new(host: &dyn Host) -> Result<Self, Report>;
}

/// Some keys, as their file has them. Another server of the same game may change it too.
pub struct KeyFile<K> {
    path: PathBuf,
    watched: Watched,
    keys: K,
}

impl<K: Keys> KeyFile<K> {
    /// With `renew`, the old keys stop working.
    pub fn open(of: &Path, renew: bool, host: &dyn Host) -> Result<Self, Report> {
        Self::read(host.keys_path(of), renew, host)
    }

    fn read(path: PathBuf, renew: bool, host: &dyn Host) -> Result<Self, Report> {
        let (watched, bytes) = Watched::during(host, |files| files.read(&path, MOST_BYTES));
        let unreadable = |why: String| {
            Report::new(Code::UnreadableFile, format!("cannot read the keys in {}: {why}", path.display()))
                .help("`--new-keys` makes new ones, and so new links")
        };
        match bytes {
            Ok(bytes) if !renew => {
                let keys = serde_json::from_slice(&bytes).map_err(|_| unreadable("the file is damaged".to_owned()))?;
                Ok(Self { path, watched, keys })
            }
            Err(error) if !renew && error.kind() != std::io::ErrorKind::NotFound => {
                Err(unreadable(crate::text::cause(&error)))
            }
            _ => Self::write(path, K::new(host)?, host),
        }
    }

    fn write(path: PathBuf, keys: K, host: &dyn Host) -> Result<Self, Report> {
        let text = serde_json::to_string_pretty(&keys).unwrap_or_default();
        host.replace_keys(&path, &text)?;
        Ok(Self { watched: Watched::written(&path, text), path, keys })
    }

    pub fn current(&mut self, host: &dyn Host) -> Result<&K, Report> {
        if self.watched.has_changed(host, Care::Stamps) {
            *self = Self::read(self.path.clone(), false, host)?;
        }
        Ok(&self.keys)
    }

    /// A change counts only once it is written.
    pub fn change<T>(
        &mut self,
        host: &dyn Host,
        change: impl FnOnce(&mut K) -> Result<T, Report>,
    ) -> Result<T, Report> {
        let mut keys = self.current(host)?.clone();
        let done = change(&mut keys)?;
        if keys != self.keys {
            *self = Self::write(self.path.clone(), keys, host)?;
        }
        Ok(done)
    }
}
