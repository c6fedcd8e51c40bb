//! Flags that mean the same in every command.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rand::TryRng;

use super::output::Output;
use super::{Done, Failure, disk};
use rulekit::{Options, Origin, Template, text};

pub type Pair = (String, String);

pub fn pair(text: &str) -> Result<Pair, String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

pub fn whole<T: TryFrom<i64>>(text: &str) -> Result<T, String> {
    text::read_whole(text)
        .and_then(|number| number.try_into().ok())
        .ok_or_else(|| "it has to be a whole number, and not negative".to_owned())
}

#[derive(Clone, Debug)]
pub struct FaceList(pub Vec<i64>);

pub fn faces(text: &str) -> Result<FaceList, String> {
    text::read_faces(text).map(FaceList)
}

/// Short enough to read aloud.
pub fn fresh_seed() -> u64 {
    fresh_word() % 999_999 + 1
}

pub fn fresh_word() -> u64 {
    rand::rngs::SysRng.try_next_u64().unwrap_or_else(|_| std::process::id().into())
}

#[derive(Args, Clone, Debug)]
pub struct DiceFlags {
    /// Repeat a run: the same seed gives the same dice
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Faces rolled at the table, in order, such as 5,6,3
    #[arg(long, value_name = "FACES", value_parser = faces, allow_hyphen_values = true)]
    dice: Vec<FaceList>,
    /// The total of each roll at the table, in place of its faces, such as 14,9
    #[arg(long, value_name = "TOTALS", value_parser = faces, allow_hyphen_values = true, conflicts_with = "dice")]
    total: Vec<FaceList>,
}

impl DiceFlags {
    pub fn faces(&self) -> Vec<i64> {
        let totals = self.total.iter().flat_map(|list| &list.0).copied().map(text::total_as_face);
        self.dice.iter().flat_map(|list| &list.0).copied().chain(totals).collect()
    }

    pub fn check_single(&self, count: u64, has_filter: bool) -> Done {
        match (count != 1 || has_filter) && !self.faces().is_empty() {
            true => Err(Failure::Usage(
                "`--dice` gives the faces of one go, so it cannot be used with `-n` or `--where`".to_owned(),
            )),
            false => Ok(()),
        }
    }
}

// What is asked of new characters.
#[derive(Args, Clone, Debug)]
pub struct Wishes {
    /// Answer a choice, turn on a switch or give a stat; `rulekit list RULESET` shows them
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    set: Vec<Pair>,
    /// Short for --set level=N
    #[arg(long, value_name = "N")]
    level: Option<String>,
    /// Keep only characters that pass a test, such as "STR >= 13"
    #[arg(long = "where", value_name = "FORMULA", allow_hyphen_values = true)]
    pub filter: Option<String>,
    /// One of the ruleset's other kinds, such as a monster or hireling
    #[arg(long, value_name = "KIND")]
    kind: Option<String>,
}

impl Wishes {
    pub fn options(&self, seed: u64, faces: Vec<i64>) -> Options {
        let answers =
            self.set.iter().cloned().chain(self.level.clone().map(|level| ("level".to_owned(), level))).collect();
        Options { seed, answers, faces, filter: self.filter.clone(), kind: self.kind.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.set.is_empty() && self.level.is_none() && self.filter.is_none() && self.kind.is_none()
    }
}

/// `NAME=VALUE`, or a value alone, which goes by its position.
pub fn answer(text: &str) -> Result<Pair, std::convert::Infallible> {
    Ok(pair(text).ok().filter(|(name, _)| !name.is_empty()).unwrap_or_else(|| (String::new(), text.trim().to_owned())))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[value(alias = "txt")]
    Text,
    Json,
    #[value(alias = "ndjson")]
    Jsonl,
    Csv,
    #[value(alias = "markdown")]
    Md,
    #[value(alias = "htm")]
    Html,
    Line,
    Short,
}

impl Format {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Offers only some of the formats, in help and in errors.
    pub fn parser(formats: &[Format]) -> impl clap::builder::TypedValueParser<Value = Format> + use<> {
        use clap::builder::{PossibleValuesParser, TypedValueParser};
        PossibleValuesParser::new(formats.iter().filter_map(ValueEnum::to_possible_value))
            .try_map(|name| Self::from_str(&name, true))
    }
}

/// The formats that a command offers. The first is its default.
pub trait Formats: Clone + Send + Sync + 'static {
    const ALL: &[Format];
}

/// Declares the formats of a command.
macro_rules! formats {
    ($name:ident: $($format:ident),*) => {
        #[derive(Clone, Debug)]
        pub struct $name;

        impl $crate::cli::flags::Formats for $name {
            const ALL: &[$crate::cli::flags::Format] = &[$($crate::cli::flags::Format::$format),*];
        }
    };
}
pub(super) use formats;

formats!(TextOrJson: Text, Json);
formats!(SheetFormats: Text, Json, Jsonl, Csv, Md, Html, Line);

#[derive(Args, Clone, Debug)]
pub struct Destination<F: Formats> {
    /// How to write the result
    #[arg(long, value_name = "F", ignore_case = true, value_parser = Format::parser(F::ALL))]
    format: Option<Format>,
    /// Write to a file, whose ending gives the format
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[arg(skip)]
    formats: std::marker::PhantomData<F>,
}

impl<F: Formats> Destination<F> {
    pub fn open(&self) -> Done<(Format, Output)> {
        let output = Output::open(self.output.as_deref())?;
        let ending = self.output.as_ref().and_then(|path| path.extension()).map(|ending| ending.to_string_lossy());
        let format = match (self.format, ending) {
            (Some(format), _) => format,
            (None, None) => F::ALL[0],
            (None, Some(ending)) => {
                Format::from_str(&ending, true).ok().filter(|format| F::ALL.contains(format)).ok_or_else(|| {
                    let known = text::list(F::ALL.iter().map(|format| format.name()), "or");
                    Failure::Usage(format!(
                        "this command cannot write a .{ending} file; use another ending, or `--format` with {known}"
                    ))
                })?
            }
        };
        Ok((format, output))
    }
}

// How sheets are written.
#[derive(Args, Clone, Debug)]
pub struct SheetFlags {
    #[command(flatten)]
    pub destination: Destination<SheetFormats>,
    /// Fill in a minijinja template of your own
    #[arg(long, value_name = "FILE", conflicts_with = "format")]
    pub template: Option<PathBuf>,
}

impl SheetFlags {
    pub fn open(&self) -> Done<(rulekit::Format, Output)> {
        if let Some(path) = &self.template {
            let names = [Some(path), self.destination.output.as_ref()]
                .into_iter()
                .flatten()
                .filter_map(|path| path.file_name());
            let endings = names.map(|name| name.to_string_lossy()).collect::<Vec<_>>().join(".");
            let template = Template::load(&Origin::File(path.clone()), &disk::Disk, &endings)?;
            if self.destination.output.as_ref().is_some_and(|output| disk::same_file(output, path)) {
                return Err(Failure::Usage("`-o` would write over the template".to_owned()));
            }
            return Ok((
                rulekit::Format::Template(Box::new(template)),
                Output::open(self.destination.output.as_deref())?,
            ));
        }
        let (format, output) = self.destination.open()?;
        let format = match format {
            Format::Text | Format::Short => rulekit::Format::Text(output.look),
            Format::Json => rulekit::Format::Json,
            Format::Jsonl => rulekit::Format::Jsonl,
            Format::Csv => rulekit::Format::Csv,
            Format::Md => rulekit::Format::Markdown,
            Format::Html => rulekit::Format::Html,
            Format::Line => rulekit::Format::Line,
        };
        Ok((format, output))
    }
}
