//! The templates, the style and the script, all of which are in the program.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::Value as Json;

use super::host::digest;
use crate::diagnostic::words;

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/web/assets");

static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/web/templates");
    let mut environment = Environment::new();
    environment.set_loader(|name| Ok(FILES.get_file(name).and_then(|file| file.contents_utf8()).map(without_indents)));
    environment.add_filter("query", |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>());
    environment.add_filter("first_capital", super::words::first_capital);
    environment.add_filter("readable", super::words::readable);
    environment.add_filter("sentence", super::words::sentence);
    let version = digest(ASSETS.files().map(|file| file.contents()).collect::<Vec<_>>());
    environment.add_global("assets", minijinja::Value::from_safe_string(format!("assets/{version:x}")));
    environment
});

/// A long sheet repeats a few lines of a template hundreds of times.
fn without_indents(template: &str) -> String {
    let is_logic = |line: &str| line.ends_with("%}") && line.starts_with("{%");
    template.lines().map(str::trim).flat_map(|line| [line, if is_logic(line) { "" } else { "\n" }]).collect()
}

/// Every value is escaped.
pub fn page(template: &str, context: &Json) -> Result<Vec<u8>, minijinja::Error> {
    let page = TEMPLATES.get_template(template)?.render(Serde(context))?;
    Ok(words::printable(&page).into_owned().into_bytes())
}

/// The type and contents of the program's own file at a path such as `assets/VERSION/page.css`.
pub fn asset(path: &str) -> Option<(&'static str, &'static [u8])> {
    let name = path.split_once("assets/")?.1.split_once('/')?.1;
    let file = ASSETS.files().find(|file| file.path().as_os_str() == name)?;
    let kind = match name.rsplit('.').next()? {
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    Some((kind, file.contents()))
}
