//! A user's own minijinja template.

use std::sync::Mutex;

use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};
use serde_json::json;

use super::{Card, Header, markdown};
use crate::diagnostic::{Code, FileId, Problem, Span, words};
use crate::eval::Outcome;
use crate::limits;

const NAME: &str = "template";
/// Instructions that a template may run for each character.
const FUEL: u64 = 200_000;
const MOST_FUEL: u64 = 20_000_000;

/// One that mentions `characters` is filled in once, for them all. Any other is filled in for each.
#[derive(Debug)]
pub struct Template {
    environment: Environment<'static>,
    file: FileId,
    gathered: Option<Mutex<Vec<Card>>>,
}

impl Template {
    /// Values are escaped to suit the endings in `name`, such as `card.html` or `npc.md.j2`.
    pub fn new(name: &str, text: &str, file: FileId) -> Outcome<Self> {
        let name = name.to_lowercase();
        let is = |endings: &[&str]| name.split('.').skip(1).any(|ending| endings.contains(&ending));
        let mut environment = Environment::new();
        let is_markup = is(&["html", "htm", "xml", "svg"]);
        let escape: fn(&str) -> String = match () {
            () if is(&["md"]) => markdown::escape,
            () if is(&["csv"]) => super::csv::field,
            () => |text| words::printable(text).into_owned(),
        };
        environment.set_auto_escape_callback(move |_| if is_markup { AutoEscape::Html } else { AutoEscape::None });
        environment.set_formatter(move |out, state, value| match value.as_str().filter(|_| !value.is_safe()) {
            Some(text) => minijinja::escape_formatter(out, state, &Value::from(escape(text))),
            None => minijinja::escape_formatter(out, state, value),
        });
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.set_debug(true);
        environment.set_syntax(
            minijinja::syntax::SyntaxConfig::builder()
                .keep_trailing_newline(true)
                .build()
                .map_err(|error| problem(&error, file))?,
        );
        environment.add_filter("signed", |number: i64| format!("{number:+}"));
        environment.add_template_owned(NAME, text.to_owned()).map_err(|error| problem(&error, file))?;
        let is_for_all = environment
            .get_template(NAME)
            .is_ok_and(|template| template.undeclared_variables(false).contains("characters"));
        environment.set_fuel(Some(if is_for_all { MOST_FUEL } else { FUEL }));
        Ok(Self { environment, file, gathered: is_for_all.then(Mutex::default) })
    }

    /// Whether it needs all the characters at once.
    pub fn gathers(&self) -> bool {
        self.gathered.is_some()
    }

    fn render(&self, mut context: serde_json::Value, header: &Header) -> Outcome<String> {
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
        rendered.map_err(|error| problem(&error, self.file))?;
        Ok(String::from_utf8_lossy(&output.0).into_owned())
    }

    pub(super) fn render_or_gather(&self, card: &Card, header: &Header) -> Outcome<String> {
        let Some(gathered) = &self.gathered else { return self.render(json!(card), header) };
        gathered.lock().iter_mut().for_each(|cards| cards.push(card.clone()));
        Ok(String::new())
    }

    pub(super) fn render_gathered(&self, header: &Header) -> Outcome<String> {
        let cards = self.gathered.as_ref().and_then(|gathered| gathered.lock().ok());
        cards.map_or(Ok(String::new()), |cards| self.render(json!({ "characters": *cards }), header))
    }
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
            Problem::new(Code::OverLimit, "this template does too much work").help("look for a very long loop")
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
