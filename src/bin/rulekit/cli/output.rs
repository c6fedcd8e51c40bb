//! Where results and messages go.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anstream::stream::RawStream;

use super::{Done, Failure, disk, refusal, replace};
use rulekit::{Look, text};
use std::process::ExitCode;

/// Colour follows the terminal and `NO_COLOR`.
pub fn look(stream: &impl RawStream) -> Look {
    if anstream::AutoStream::choice(stream) == anstream::ColorChoice::Never { Look::Plain } else { Look::Colour }
}

/// A message, on standard error.
pub fn note(text: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", text::printable(text.as_ref()));
}

/// A whole result, on standard output.
pub fn print(text: &str) -> Done {
    Output::open(None)?.all(text)
}

/// Lines of a result that hold users' text.
pub fn print_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Done {
    print(&lines.into_iter().map(|line| format!("{}\n", text::printable(line.as_ref()))).collect::<String>())
}

pub struct Output {
    name: String,
    sink: BufWriter<Sink>,
    pub look: Look,
}

enum Sink {
    Stream(Box<dyn Write>),
    /// A file without a name, which goes if the command is killed, and the path that it is for.
    File(File, PathBuf),
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stream(stream) => stream.write(bytes),
            Self::File(file, _) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Self::Stream(stream) = self { stream.flush() } else { Ok(()) }
    }
}

/// Whether a file is, or is named like, a save or a ruleset.
fn is_precious(path: &Path) -> bool {
    let is_toml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
    let read = |limit| String::from_utf8_lossy(&disk::read(path, limit).unwrap_or_default()).into_owned();
    // Most files are told from TOML by their first line, and need not be read to the end.
    let start = read(10_000);
    let first = start
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#'));
    let may_be_toml =
        first.is_none_or(|line| line.contains('=') || line.starts_with('[') || start.trim_end().ends_with(line));
    let text = if may_be_toml { read(rulekit::limits::SAVE_BYTES) } else { start.clone() };
    is_toml || text::is_save(&text) || text::looks_like_ruleset(&text)
}

impl Output {
    /// A file appears only when it is finished.
    pub fn open(path: Option<&Path>) -> Done<Self> {
        // Opened again by its name, a redirected standard output would be written at a place of its own.
        let is_stdout = |path: &Path| {
            replace::links(path)
                .any(|link| ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new).contains(&&*link))
        };
        let Some(path) = path.filter(|path| path.as_os_str() != "-" && !is_stdout(path)) else {
            let look = look(&io::stdout());
            let stream: Box<dyn Write> =
                if look == Look::Colour { Box::new(anstream::stdout()) } else { Box::new(io::stdout()) };
            return Ok(Self { name: "the output".to_owned(), sink: BufWriter::new(Sink::Stream(stream)), look });
        };
        let name = path.display().to_string();
        if is_precious(path) {
            return Err(refusal(format!("`-o` does not write over a save or a ruleset, and {name} looks like one"))
                .help("choose another name; characters are kept with `--save`")
                .into());
        }
        if disk::was_read(path) {
            return Err(refusal(format!("`-o` would write over {name}, which this command reads"))
                .help("choose another name")
                .into());
        }
        let sink = if replace::is_stream(path) {
            File::options().append(true).open(path).map(|stream| Sink::Stream(Box::new(stream)))
        } else {
            replace::destination(path)
                .and_then(|real| Ok(Sink::File(tempfile::tempfile_in(super::replace::folder(&real))?, real)))
        };
        Ok(Self {
            sink: BufWriter::new(sink.map_err(|error| Failure::writing(&name, &error))?),
            name,
            look: Look::Plain,
        })
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Done {
        self.sink.write_all(bytes.as_ref()).map_err(|error| Failure::writing(&self.name, &error))
    }

    pub fn flush(&mut self) -> Done {
        self.sink.flush().map_err(|error| Failure::writing(&self.name, &error))
    }

    pub fn finish(mut self) -> Done {
        let finished = self.sink.flush().and_then(|()| match self.sink.into_inner()? {
            Sink::File(mut file, path) => file.rewind().and_then(|()| replace::replace(&path, &mut file)),
            Sink::Stream(_) => Ok(()),
        });
        finished.map_err(|error| Failure::writing(&self.name, &error))
    }

    pub fn all(mut self, text: impl AsRef<[u8]>) -> Done {
        self.write(text)?;
        self.finish()
    }
}

/// Says what went wrong, and gives the exit status for it.
pub fn tell(failure: impl Into<Failure>) -> ExitCode {
    match failure.into() {
        Failure::Report(report) => drop(anstream::stderr().write_all(report.render(look(&io::stderr())).as_bytes())),
        Failure::Usage(message) => {
            note(format!("error: {message}"));
            return ExitCode::from(2);
        }
        Failure::Told => {}
        Failure::ClosedPipe => return ExitCode::SUCCESS,
    }
    ExitCode::FAILURE
}
