//! A user's own minijinja template.

use std::sync::Mutex;

use minijinja::machinery::{Token, tokenize};
use minijinja::value::Serde;
use minijinja::value::ValueKind;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};
use serde_json::json;

use super::{Header, markdown};
use crate::diagnostic::{Code, FileId, Problem, Report, Sources, Span, words};
use crate::eval::Outcome;
use crate::limits;
use crate::view::Card;

const NAME: &str = "template";
const MARKDOWN: &str = "markdown";
const CSV: &str = "csv";

/// A user's own minijinja template.
///
/// One that mentions `characters` is filled in once, for them all. Any other is filled in for each.
#[derive(Debug)]
pub struct Template {
    environment: Environment<'static>,
    /// Holds just its own text.
    sources: Sources,
    gathered: Option<Mutex<Vec<Card>>>,
}

/// A copy is for another document, so it has gathered nobody.
impl Clone for Template {
    fn clone(&self) -> Self {
        let gathered = self.gathered.as_ref().map(|_| Mutex::default());
        Self { environment: self.environment.clone(), sources: self.sources.clone(), gathered }
    }
}

impl Template {
    /// Reads a template. Values are escaped to suit the endings in `endings`, such as `card.html` or `npc.md.j2`.
    pub fn load(
        origin: &crate::ruleset::Origin,
        files: &dyn crate::ruleset::Files,
        endings: &str,
    ) -> Result<Self, Report> {
        let (name, mut sources) = (origin.name(), Sources::default());
        let text = crate::ruleset::decode(origin.read(files, limits::FILE_BYTES)?, &name, None, &mut sources);
        let text = text.map_err(|problem| sources.report(problem))?;
        sources.add(name, text, None);
        Self::new(endings, &sources).map_err(|problem| sources.report(problem))
    }

    fn new(name: &str, sources: &Sources) -> Outcome<Self> {
        let (file, text) = (FileId::default(), &*sources.get(FileId::default()).text);
        let name = name.to_lowercase();
        let is = |endings: &[&str]| name.split('.').skip(1).any(|ending| endings.contains(&ending));
        let mut environment = Environment::new();
        // Under any mode but `None`, what a macro has written is not escaped a second time.
        let mode = match () {
            () if is(&["html", "htm", "xml", "svg"]) => AutoEscape::Html,
            () if is(&["md"]) => AutoEscape::Custom(MARKDOWN.into()),
            () if is(&["csv"]) => AutoEscape::Custom(CSV.into()),
            () => AutoEscape::None,
        };
        environment.set_auto_escape_callback(move |_| mode.clone());
        environment.set_formatter(write_value);
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.set_debug(true);
        environment.set_syntax(
            minijinja::syntax::SyntaxConfig::builder()
                .keep_trailing_newline(true)
                .build()
                .map_err(|error| problem(&error, file))?,
        );
        environment.add_filter("signed", |number: Value| {
            let sign = if f64::try_from(number.clone())? < 0.0 { "" } else { "+" };
            Ok::<_, minijinja::Error>(format!("{sign}{number}"))
        });
        let is_for_all = mentions_characters(text, file)?;
        // minijinja compiles by recursion, a level for each operator and `elif`.
        stacker::grow(16 << 20, || environment.add_template_owned(NAME, text.to_owned()))
            .map_err(|error| problem(&error, file))?;
        environment.set_fuel(Some(if is_for_all { limits::PARTY_TEMPLATE_WORK } else { limits::TEMPLATE_WORK }));
        Ok(Self { environment, sources: sources.clone(), gathered: is_for_all.then(Mutex::default) })
    }

    /// Whether it needs all the characters at once.
    pub(super) fn gathers(&self) -> bool {
        self.gathered.is_some()
    }

    fn render(&self, mut context: serde_json::Value, header: &Header) -> Result<String, Report> {
        for (key, value) in [
            ("ruleset", json!(header.ruleset)),
            ("credit", json!(header.credit)),
            ("seed", json!(header.seed)),
            ("party", json!(header.party)),
        ] {
            context[key] = value;
        }
        let mut output = Bounded(Vec::new());
        let rendered = self
            .environment
            .get_template(NAME)
            .and_then(|template| template.render_captured_to(Serde(&context), &mut output).map(drop));
        rendered.map_err(|error| self.sources.report(problem(&error, FileId::default())))?;
        Ok(String::from_utf8_lossy(&output.0).into_owned())
    }

    pub(super) fn render_or_gather(&self, card: &Card, header: &Header) -> Result<String, Report> {
        let Some(gathered) = &self.gathered else { return self.render(json!(card), header) };
        gathered.lock().iter_mut().for_each(|cards| cards.push(card.clone()));
        Ok(String::new())
    }

    pub(super) fn render_gathered(&self, header: &Header) -> Result<String, Report> {
        let cards = self.gathered.as_ref().and_then(|gathered| gathered.lock().ok());
        cards.map_or(Ok(String::new()), |cards| self.render(json!({ "characters": *cards }), header))
    }
}

fn write_value(
    out: &mut minijinja::Output,
    state: &mut minijinja::State,
    value: &Value,
) -> Result<(), minijinja::Error> {
    if is_too_deep(value, 0) {
        let why = format!("this value is inside itself, or more than {} deep", limits::NESTING);
        return Err(minijinja::Error::new(minijinja::ErrorKind::InvalidOperation, why));
    }
    let is_text =
        !value.is_safe() && !matches!(value.kind(), ValueKind::Number | ValueKind::Bool | ValueKind::Undefined);
    let text = match state.auto_escape() {
        AutoEscape::Custom(_) if !is_text => value.to_string(),
        AutoEscape::Custom(mode) if **mode == *MARKDOWN => markdown::escape(&in_words(value)),
        AutoEscape::Custom(_) => super::csv::field(&in_words(value)).into_owned(),
        _ if is_text && value.kind() == ValueKind::String => {
            return minijinja::escape_formatter(out, state, &Value::from(&*words::printable(&value.to_string())));
        }
        _ => return minijinja::escape_formatter(out, state, value),
    };
    Ok(out.write_str(&text)?)
}

fn is_too_deep(value: &Value, depth: usize) -> bool {
    let part =
        |entry: Value| if value.kind() == ValueKind::Map { value.get_item(&entry).unwrap_or_default() } else { entry };
    let mut parts = matches!(value.kind(), ValueKind::Seq | ValueKind::Map)
        .then(|| value.try_iter())
        .into_iter()
        .flatten()
        .flatten();
    depth > limits::NESTING || parts.any(|entry| is_too_deep(&part(entry), depth + 1))
}

/// A list is one cell, as in the built-in CSV.
fn in_words(value: &Value) -> String {
    match (value.kind(), value.try_iter()) {
        (ValueKind::Seq | ValueKind::Iterable, Ok(entries)) => {
            entries.map(|entry| entry.to_string()).collect::<Vec<_>>().join(", ")
        }
        _ => value.to_string(),
    }
}

/// Goes through the template's words, and refuses one that is too deep to compile. minijinja's own list of
/// names misses one that is sliced, or set from itself.
fn mentions_characters(text: &str, file: FileId) -> Outcome<bool> {
    let (mut found, mut in_tag, mut branches, mut is_field) = (false, 0, 0, false);
    let mut cycle = 0;
    for (token, span) in tokenize(text, false, Default::default()).map_while(Result::ok) {
        found |= matches!(token, Token::Ident("characters")) && !is_field;
        is_field = matches!(token, Token::Dot);
        in_tag = if matches!(token, Token::VariableEnd | Token::BlockEnd) { 0 } else { in_tag + 1 };
        branches += usize::from(matches!(token, Token::Ident("elif")));
        // minijinja would divide by the number of values.
        cycle = match (cycle, &token) {
            (_, Token::Ident("cycle")) => 1,
            (1, Token::ParenOpen) => 2,
            (2, Token::ParenClose | Token::Mul) => 3,
            _ => 0,
        };
        let problem = match () {
            () if cycle == 3 => Problem::new(Code::BadTemplate, "`cycle` needs its values written out")
                .help("write it like `loop.cycle('odd', 'even')`"),
            () if in_tag > limits::TEMPLATE_TAG => {
                Problem::over_limit("this tag of the template is too long", limits::TEMPLATE_TAG, "part")
            }
            () if branches > limits::TEMPLATE_BRANCHES => {
                Problem::over_limit("this template has too many `elif`", limits::TEMPLATE_BRANCHES, "tag")
            }
            () => continue,
        };
        return Err(problem.at(Span::new(file, span.start_offset as usize..span.end_offset as usize)));
    }
    Ok(found)
}

struct Bounded(Vec<u8>);

impl std::io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if self.0.len() + bytes.len() > limits::TEMPLATE_OUTPUT {
            Err(std::io::ErrorKind::FileTooLarge.into())
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn problem(error: &minijinja::Error, file: FileId) -> Problem {
    use minijinja::ErrorKind;
    let problem = match error.kind() {
        ErrorKind::OutOfFuel => {
            let most = words::grouped(limits::PARTY_TEMPLATE_WORK);
            Problem::over_limit("this template does too much work", limits::TEMPLATE_WORK, "instruction")
                .help(format!("look for a very long loop; one that is filled in for all the characters may run {most}"))
        }
        ErrorKind::WriteFailure => {
            Problem::over_limit("this template writes too much", limits::TEMPLATE_OUTPUT, "byte")
        }
        ErrorKind::UndefinedError => {
            Problem::new(Code::BadTemplate, "the template asks for something that the character does not have")
                .help("`--format json` shows the names, and here their letter case counts")
        }
        kind => Problem::new(
            Code::BadTemplate,
            format!("the template has a mistake: {}", error.detail().map_or(kind.to_string(), str::to_owned)),
        ),
    };
    problem.at(Span::new(file, error.range().unwrap_or(0..0)))
}
