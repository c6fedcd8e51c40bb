//! Text flows one way through the source: from layer to layer, and from file to file in a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::support::{project, project_text};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|ending| ending == "rs"))
        .collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn code(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// What follows each `root::` in some code: one name, or all those in a group.
fn imported<'c>(code: &'c str, root: &str) -> Vec<&'c str> {
    let after = |rest: &'c str| match rest.strip_prefix('{') {
        Some(group) => words(group.split('}').next().unwrap()).collect(),
        None => Vec::from_iter(words(rest).next().filter(|_| !rest.starts_with('*'))),
    };
    code.split(&format!("{root}::")).skip(1).flat_map(after).collect()
}

#[test]
fn each_module_uses_only_those_above_it_in_the_manual() {
    let manual = project_text("docs/architecture.md");
    let rows = manual.lines().filter(|line| line.starts_with("| `")).map(|line| line.split('|').nth(1).unwrap());
    let order: Vec<&str> = rows.flat_map(words).collect();
    let place =
        |module: &str| order.iter().position(|known| *known == module).unwrap_or_else(|| panic!("{module} is missing"));
    for path in sources(&project("src")) {
        let module =
            path.strip_prefix(project("src")).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        for used in imported(&code(&path), "crate").into_iter().filter(|_| !["lib", "bin"].contains(&module)) {
            assert!(place(used) <= place(module), "{} uses {used}", path.display());
        }
    }
}

#[test]
fn no_files_of_a_folder_import_each_other_in_a_circle() {
    let mut circles = Vec::new();
    for root in sources(&project("src")).into_iter().filter(|path| path.ends_with("mod.rs")) {
        let (folder, exports) = (root.parent().unwrap(), code(&root));
        let home = |name: &str| {
            let line = exports.split(';').find(|line| line.contains("use ") && words(line).any(|word| word == name));
            let module = line.and_then(|line| words(line.split("use ").last()?).find(|word| *word != "self"));
            module.filter(|_| !exports.contains(&format!("mod {name};"))).unwrap_or(name).to_owned()
        };
        let files = sources(folder).into_iter().filter(|path| path.parent() == Some(folder) && *path != root);
        let uses = |path: PathBuf| {
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            (name.clone(), imported(&code(&path), "super").into_iter().map(home).filter(|used| *used != name).collect())
        };
        let mut left: BTreeMap<String, BTreeSet<String>> = files.map(uses).collect();
        let is_loose = |left: &BTreeMap<String, BTreeSet<String>>, file: &String| {
            left[file].iter().all(|used| !left.contains_key(used)) || left.values().all(|uses| !uses.contains(file))
        };
        while let Some(file) = left.keys().find(|file| is_loose(&left, file)).cloned() {
            left.remove(&file);
        }
        let inner = |(file, uses): (&String, &BTreeSet<String>)| {
            format!(
                "{}/{file} uses {:?}",
                folder.display(),
                Vec::from_iter(uses.iter().filter(|used| left.contains_key(*used)))
            )
        };
        circles.extend(left.iter().map(inner));
    }
    assert!(circles.is_empty(), "{circles:#?}");
}
