//! Where results and messages go.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstream::stream::RawStream;
use atomic_write_file::AtomicWriteFile;

use super::{Done, Failure, disk};
use crate::diagnostic::{Look, Problem, words};

/// Colour follows the terminal and `NO_COLOR`.
pub fn look(stream: &impl RawStream) -> Look {
    if anstream::AutoStream::choice(stream) == anstream::ColorChoice::Never { Look::Plain } else { Look::Colour }
}

/// A message, on standard error.
pub fn note(text: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", words::printable(text.as_ref()));
}

/// A whole result, on standard output.
pub fn print(text: &str) -> Done {
    Output::open(None)?.all(text)
}

/// Lines of a result that hold users' text.
pub fn print_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Done {
    print(&lines.into_iter().map(|line| format!("{}\n", words::printable(line.as_ref()))).collect::<String>())
}

pub struct Output {
    name: String,
    sink: BufWriter<Sink>,
    pub look: Look,
}

enum Sink {
    Stream(Box<dyn Write>),
    File(AtomicWriteFile),
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stream(stream) => stream.write(bytes),
            Self::File(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Self::Stream(stream) = self { stream.flush() } else { Ok(()) }
    }
}

/// Whether a file is, or is named like, a save or a ruleset.
fn is_precious(path: &Path) -> bool {
    let is_toml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
    let start = crate::ruleset::Files::read(&disk::Disk, path, 100_000).unwrap_or_default();
    let start = String::from_utf8_lossy(&start);
    is_toml || crate::save::is_save(&start) || crate::ruleset::looks_like_ruleset(&start)
}

impl Output {
    /// A file appears only when it is finished.
    pub fn open(path: Option<&Path>) -> Done<Self> {
        let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
            let look = look(&io::stdout());
            let stream: Box<dyn Write> =
                if look == Look::Colour { Box::new(anstream::stdout()) } else { Box::new(io::stdout()) };
            return Ok(Self { name: "the output".to_owned(), sink: BufWriter::new(Sink::Stream(stream)), look });
        };
        let name = path.display().to_string();
        if is_precious(path) {
            return Err(Problem::refusal(format!(
                "`-o` does not write over a save or a ruleset, and {name} looks like one"
            ))
            .help("choose another name; characters are kept with `--save`")
            .into());
        }
        let is_device = path.exists() && !path.is_file();
        let sink = if is_device {
            File::options().write(true).open(path).map(|device| Sink::Stream(Box::new(device)))
        } else {
            disk::begin_replacing(path).map(Sink::File)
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
            Sink::File(file) => file.commit(),
            Sink::Stream(_) => Ok(()),
        });
        finished.map_err(|error| Failure::writing(&self.name, &error))
    }

    pub fn all(mut self, text: &str) -> Done {
        self.write(text)?;
        self.finish()
    }
}
