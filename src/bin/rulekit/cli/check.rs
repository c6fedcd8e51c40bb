//! `rulekit check`.

use std::path::PathBuf;

use super::disk::{self, Disk};
use super::flags::{Destination, Format, formats};
use super::{Done, Failure, output};
use rulekit::{Report, Rules, Severity, text};

formats!(CheckFormats: Text, Json, Short);

#[derive(clap::Args, Debug)]
pub struct Check {
    /// Ruleset files, or the names of bundled ones
    #[arg(required = true)]
    pub rulesets: Vec<PathBuf>,
    /// Check again whenever a file is saved
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    destination: Destination<CheckFormats>,
}

impl Check {
    pub fn run(&self) -> Done {
        if self.watch { super::watch::repeat(&self.rulesets, &[], || self.once()) } else { self.once() }
    }

    fn once(&self) -> Done {
        let check =
            |ruleset: &PathBuf| disk::origin(ruleset).map_or_else(Report::from, |origin| Rules::check(&origin, &Disk));
        let reports: Vec<Report> = self.rulesets.iter().map(check).collect();
        let written = self.write(&reports);
        if reports.iter().any(|report| report.count(Severity::Error) > 0) {
            written.or_else(Failure::unless_closed_pipe).and(Err(Failure::Told))
        } else {
            written
        }
    }

    fn write(&self, reports: &[Report]) -> Done {
        let (format, mut output) = self.destination.open()?;
        if format == Format::Json {
            let diagnostics: Vec<_> = reports.iter().flat_map(Report::json).collect();
            output.write(text::safe_json(&serde_json::json!({ "diagnostics": diagnostics })) + "\n")?;
        }
        for (ruleset, report) in self.rulesets.iter().zip(reports) {
            let counts = [(Severity::Error, "error"), (Severity::Warning, "warning")]
                .map(|(severity, noun)| (report.count(severity), noun));
            let counts: Vec<String> = counts
                .into_iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, noun)| text::count(count, noun))
                .collect();
            let summary = format!(
                "{}: {}",
                ruleset.display(),
                if counts.is_empty() { "no problems".to_owned() } else { text::list(&counts, "and") }
            );
            match format {
                Format::Short => output.write(report.short())?,
                Format::Text if counts.is_empty() || self.destination.output.is_some() => {
                    output.write(format!("{}{}\n", report.render(output.look), text::printable(&summary)))?
                }
                Format::Text => {
                    output.flush()?;
                    _ = output::tell(report.clone());
                    output::note(format!("\n{summary}"));
                }
                _ => {}
            }
        }
        output.finish()
    }
}
