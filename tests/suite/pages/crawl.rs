//! Every link and button of every bundled game.

use std::collections::BTreeSet;

use rulekit::web::Subject;
use rulekit::{Campaign, Options, Origin, Rules, bundled_names};

use super::memory::Memory;
use super::visitor::{Page, SAVE, Session, Visitor};

/// A shop's wares all have one page, so a few stand for them all.
const MOST_OF_A_KIND: usize = 45;

fn check_markup(page: &Page) {
    assert!(page.all("script:not([src]), [onclick], [onerror], iframe").is_empty(), "{}", page.address);
    for address in page
        .all("[src], [href], [action]")
        .iter()
        .filter_map(|part| part.attr("src").or(part.attr("href")).or(part.attr("action")))
    {
        assert!(!address.contains("//"), "{} fetches {address}", page.address);
    }
    // What the policy would block, and so never be seen to be missing.
    assert!(page.all("script").is_empty() || page.all("style, [style]").is_empty(), "{}", page.address);
}

/// Follows every link, and gives the pages.
fn crawl(visitor: &Visitor) -> Vec<Page> {
    let (mut pages, mut seen, mut next) = (vec![visitor.get("").ok()], BTreeSet::<String>::new(), 0);
    while let Some(page) = pages.get(next) {
        check_markup(page);
        let links = page
            .all("a[href], link[href], script")
            .into_iter()
            .filter_map(|link| link.attr("href").or(link.attr("src")));
        let mut is_new = |link: &&str| {
            let kind = link.split('?').next().unwrap();
            let is_endless = link.contains("seed=")
                && kind != "detail"
                && seen.iter().any(|old| old.starts_with(&format!("{kind}?")));
            let is_wanted = !link.starts_with('#') && !link.contains("m=2") && !is_endless;
            is_wanted
                && seen.iter().filter(|old| old.starts_with(kind)).count() < MOST_OF_A_KIND
                && seen.insert((*link).to_owned())
        };
        let found: Vec<Page> = links.filter(&mut is_new).map(|link| page.follow(link).ok()).collect();
        pages.extend(found.into_iter().filter(|page| page.source.starts_with("<!doctype")));
        next += 1;
    }
    pages
}

#[test]
fn every_page_of_every_workbench_is_drawn() {
    for game in bundled_names() {
        let site = Memory::default().serve(Subject::Ruleset(Origin::bundled(game).unwrap()));
        let pages = crawl(&Visitor::new(&site, &site.links().unwrap()[0].path));
        assert!(pages.len() > 8, "{game}");
        let tables = pages.iter().find(|page| page.address.ends_with("/tables")).unwrap();
        for press in tables.presses().iter().filter(|press| press.label.starts_with("Roll on")) {
            assert!(!tables.send(press).ok().texts(".outcome").concat().is_empty(), "{game}: {}", press.label);
        }
    }
}

#[test]
fn every_button_at_every_table_does_something_or_says_why_not() {
    for game in bundled_names() {
        let session = Session::bundled(game, 2);
        let (start, links) = (session.disk.text(SAVE), session.site.links().unwrap());
        assert!(crawl(&session.master()).len() > 20 && crawl(&session.visitor("New players")).len() > 2);
        let (mut done, mut tried) = (0, BTreeSet::new());
        for page in
            crawl(&Visitor::new(&session.site, &links[2].path)).iter().filter(|page| !page.address.contains("build"))
        {
            for press in page.presses().into_iter().filter(|press| press.is_post && tried.insert(press.label.clone())) {
                let mut answer = page.send(&press);
                // Only a step that needs the player's own words can be left after this.
                for button in ["Finish it", "Next", "Next", "Next"] {
                    if !answer.all("[data-kind=question]").is_empty() {
                        answer = answer.press(button, if button == "Next" { &[("text", "1")] } else { &[] });
                    }
                }
                let is_for_all = answer.text().contains("would change");
                assert!([200, 409].contains(&answer.status) || is_for_all, "{game}: {press:?}: {}", answer.text());
                assert!(
                    !answer.text().contains("--") && !answer.text().contains('`'),
                    "{game}: {press:?}: {}",
                    answer.text()
                );
                assert_eq!(
                    answer.status == 200,
                    session.disk.text(SAVE) != start,
                    "{game}: {press:?}: {}",
                    answer.text()
                );
                done += usize::from(answer.status == 200);
                assert!(session.disk.save(SAVE).notices.is_empty());
                session.disk.write(SAVE, &start);
            }
        }
        assert!(done > 10, "{game}");
    }
}

#[test]
fn a_first_visit_to_a_level_20_wizard_is_under_150_kb() {
    let answers =
        [("level", "20"), ("class", "wizard")].map(|(name, value)| (name.to_owned(), value.to_owned())).to_vec();
    let campaign =
        Campaign::new(Rules::bundled("srd5").unwrap(), &Options { answers, ..Options::default() }, 6).unwrap();
    let session = Session::of(Memory::default(), campaign, "srd5");
    let page = session.master().get("sheet?m=1").has("Cast");
    let assets: u64 = crate::support::project("src/web/assets")
        .read_dir()
        .unwrap()
        .map(|file| file.unwrap().metadata().unwrap().len())
        .sum();
    assert!(page.source.len() as u64 + assets < 150_000);
}
