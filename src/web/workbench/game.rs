//! One ruleset, followed as its files are saved.

use crate::check::{Effort, check};
use crate::compile::Rules;
use crate::diagnostic::{Report, Severity};
use crate::ruleset::{Care, Origin, Watched};
use crate::web::host::{Host, digest};

/// A ruleset as it stands.
#[derive(Clone, Default)]
pub struct Standing {
    /// The last that had no mistake, with the digest of its files.
    pub good: Option<(Rules, u64)>,
    /// The mistakes and warnings of the files as they are now.
    pub report: Report,
    pub revision: u64,
    /// Nothing for a bundled ruleset.
    pub file: Option<std::path::PathBuf>,
}

pub struct Followed {
    origin: Origin,
    watched: Option<Watched>,
    standing: Standing,
}

impl Followed {
    pub fn new(origin: Origin) -> Self {
        Self { origin, watched: None, standing: Standing::default() }
    }

    pub fn standing(&mut self, host: &dyn Host) -> Standing {
        if self.watched.as_mut().is_none_or(|watched| watched.has_changed(host, Care::Stamps)) {
            let (watched, (rules, report)) = Watched::during(host, |files| match &self.origin {
                Origin::File(_) => check(&self.origin, files, Effort::Lints),
                bundled => Rules::load(bundled, files)
                    .map_or_else(|report| (None, report), |rules| (Some(rules), Report::default())),
            });
            let revision = digest(&watched);
            // An editor may empty a file before it writes it.
            let rules = rules.filter(|rules| !rules.loaded().tree.entries().is_empty() || self.standing.good.is_none());
            let good = rules.filter(|_| report.count(Severity::Error) == 0).map(|rules| (rules, revision));
            self.standing = Standing {
                good: good.or(self.standing.good.take()),
                report,
                revision,
                file: if let Origin::File(path) = &self.origin { Some(path.clone()) } else { None },
            };
            self.watched = Some(watched);
        }
        self.standing.clone()
    }
}
