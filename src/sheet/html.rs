//! Self-contained HTML pages, from the templates beside this file.

use std::sync::LazyLock;

use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::json;

use super::Header;
use crate::diagnostic::{Code, Problem};
use crate::eval::Outcome;
use crate::view::{Body, Sheet};

/// A sheet with no more lines than this shares a printed page with others.
const SMALL_SHEET: usize = 30;

static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    static FILES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src/sheet/templates");
    let mut environment = Environment::new();
    environment.set_loader(|name| Ok(FILES.get_file(name).and_then(|file| file.contents_utf8()).map(str::to_owned)));
    environment
});

/// Fills in one of the built-in templates. Every value is escaped.
pub fn page(template: &str, context: &impl serde::Serialize) -> Outcome<String> {
    let rendered = TEMPLATES.get_template(template).and_then(|template| template.render(Serde(context)));
    rendered
        .map(|page| crate::diagnostic::words::printable(&page).into_owned() + "\n")
        .map_err(|error| Problem::new(Code::BadTemplate, format!("cannot draw the page: {error}")))
}

/// Whether some HTML is a file of its own, or goes inside another page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Page,
    #[cfg_attr(not(feature = "web"), expect(dead_code))]
    Part,
}

/// Fills in a template that has only what goes inside a page. The context has a `title`.
pub fn part(template: &str, mut context: serde_json::Value, extent: Extent) -> Outcome<String> {
    context["body"] = template.into();
    page(if extent == Extent::Page { "page.html" } else { template }, &context)
}

pub fn head(header: &Header) -> Outcome<String> {
    page("sheets-head.html", header)
}

pub fn tail(header: &Header) -> Outcome<String> {
    page("sheets-tail.html", header)
}

pub fn sheet(sheet: &Sheet, header: &Header) -> Outcome<String> {
    let lines = |body: &Body| match body {
        Body::Scores(figures) => 2 * figures.len().div_ceil(3),
        Body::Values(figures) => 1 + figures.len().div_ceil(3),
        Body::Gear(entries) | Body::List(entries) => 1 + entries.len().div_ceil(2),
        Body::Table(rows) => rows.len(),
        Body::Text(lines) | Body::Story(lines) => lines.iter().map(|line| line.len().div_ceil(70)).sum(),
    };
    let lines: usize =
        sheet.sections.iter().map(|section| lines(&section.body) + section.blank + usize::from(section.grows)).sum();
    page(
        "sheet.html",
        &json!({ "sheet": sheet, "small": lines <= SMALL_SHEET, "paged": sheet.sections.iter().any(|section| section.new_page), "lines": lines.max(1), "ruleset": header.ruleset, "credit": header.credit, "blank": header.is_blank, "seed": (!header.is_blank && !header.hides_seed).then(|| header.seed.to_string()) }),
    )
}
