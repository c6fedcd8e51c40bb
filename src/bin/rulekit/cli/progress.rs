//! A progress bar that appears only on a terminal, and only once work has run past a second.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Progress {
    start: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// `is_wanted` is false where results are scrolling past on the same terminal.
    pub fn new(is_wanted: bool) -> Self {
        Self { start: (is_wanted && std::io::stderr().is_terminal()).then(Instant::now), bar: None }
    }

    pub fn set(&mut self, done: u64, total: u64) {
        if self.start.is_some_and(|start| start.elapsed() > Duration::from_secs(1)) {
            let style = || {
                ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")
                    .unwrap_or_else(|_| ProgressStyle::default_bar())
            };
            let bar = self.bar.get_or_insert_with(|| {
                let bar = ProgressBar::new(total)
                    .with_style(style())
                    .with_finish(ProgressFinish::AndClear)
                    .with_position(done);
                bar.reset_eta();
                bar
            });
            bar.set_position(done);
        }
    }
}
