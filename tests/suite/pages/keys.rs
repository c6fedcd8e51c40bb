//! What each key opens, and what no key does.

use rulekit::web::{Settings, Site, Subject};

use super::visitor::{SAVE, Session, Visitor};

fn allow(session: &Session, leave: &str) {
    session.master().post("links", &format!("leave={leave}&give=1")).ok();
}

#[test]
fn nothing_opens_without_a_key() {
    let session = Session::new();
    let (master, before) = (session.master(), session.disk.text(SAVE));
    let style = master.get("").all("link[rel=stylesheet]")[0].attr("href").unwrap().to_owned();
    let near = format!("{}{}/", &master.root[..32], if master.root.ends_with("0/") { 1 } else { 0 });
    for root in ["/", "/party/", &near, &master.root.to_uppercase(), &master.root[..20]] {
        for page in ["", "party", "pulse", "sheet?m=1", "do", &style] {
            for form in [None, Some("token=t&m=1&verb=retire")] {
                let response = master.request(&format!("{root}{page}"), form, &[]);
                assert_eq!(response.status(), 403, "{root}{page}");
                assert!(!String::from_utf8_lossy(response.body()).contains("Ash"));
            }
        }
    }
    assert_eq!(before, session.disk.text(SAVE));
    assert!(session.site.links().unwrap().iter().all(|link| !before.contains(link.path.trim_matches('/'))));
}

#[test]
fn the_link_that_a_browser_is_started_with_works_once() {
    let session = Session::new();
    let (master, once) = (session.master(), session.site.link_for_once().unwrap());
    assert_ne!(once, master.root);
    assert_eq!(master.request(&once, None, &[]).headers()["location"], master.root);
    assert_eq!(master.request(&once, None, &[]).status(), 403);
}

#[test]
fn another_site_cannot_act_by_a_form_or_by_a_name() {
    let session = Session::new();
    let (master, before, form) = (session.master(), session.disk.text(SAVE), "token=t&m=1&verb=retire");
    let address = format!("{}do", master.root);
    let foreign = [
        ("origin", "http://elsewhere.example"),
        ("origin", "null"),
        ("origin", "http://192.168.1.20:80"),
        ("sec-fetch-site", "same-site"),
    ];
    for header in foreign
        .into_iter()
        .chain(["elsewhere.example:7420", "127.0.0.1.example", "localhost.example"].map(|name| ("host", name)))
    {
        assert_eq!(master.request(&address, Some(form), &[header]).status(), 403, "{header:?}");
    }
    assert_eq!(master.request(&master.root, None, &[("host", "elsewhere.example:7420")]).status(), 403);
    assert_eq!(master.get(&format!("do?{form}")).status, 404);
    assert_eq!(before, session.disk.text(SAVE));
    let response = master.request(&address, Some(form), &[("origin", "http://192.168.1.20:7420")]);
    let policy = response.headers()["content-security-policy"].to_str().unwrap();
    assert!(response.status() == 303 && !policy.contains("unsafe") && policy.contains("frame-ancestors 'none'"));
}

#[test]
fn no_address_names_a_file() {
    let master = Session::new().master();
    for page in [
        SAVE,
        "party.keys",
        "../party.toml",
        "assets/x/../../party.toml",
        "assets/x/%2e%2e/templates/page.html",
        "assets/x//etc/passwd",
    ] {
        assert_eq!(master.request(&format!("{}{page}", master.root), None, &[]).status(), 404, "{page}");
    }
}

#[test]
fn a_player_changes_only_their_own_and_overrules_nothing() {
    let session = Session::new();
    let ash = session.visitor("Ash");
    for (fields, words) in [
        ("m=2&verb=lose&stat=hp&amount=1", "Bo is not yours"),
        ("m=2&verb=pay&to=1&amount=5", "Bo is not yours"),
        ("m=2&verb=roll&formula=shove", "Bo is not yours"),
        ("m=0&verb=pay&to=2&amount=5", "Bo is not yours"),
        ("m=1&verb=action&action=blast", "would change Bo"),
        ("m=1&verb=action&action=damage&in.amount=1&whom=all", "Only the game master"),
        ("m=1&verb=action&action=feat&force=1", "overrules"),
        ("m=1&verb=gain&stat=might&amount=1", "overrules"),
        ("m=1&verb=buy&thing=rope&price=0", "overrules"),
        ("m=1&verb=give&thing=mighty", "overrules"),
        ("m=1&verb=amend&topic=thing-wand&with=charges%3D3", "overrules"),
        ("m=1&verb=invent&thing=Belt&bonuses=might%3D9", "Only the game master"),
        ("m=1&verb=assign&formula=might%3D18", "Only the game master"),
        ("m=1&verb=split&from=2&amount=5&whom=all", "Only the game master"),
        ("m=1&verb=roll&formula=sum(one.might+for+one+in+players)", "cannot look at other"),
        ("m=1&verb=action&action=damage&in.amount=sum(one.might+for+one+in+players)", "neither a number nor dice"),
        ("m=1&verb=lose&stat=hp&amount=sum(one.might+for+one+in+players)", "neither a number nor dice"),
    ] {
        session.refuses(&ash, fields, words);
    }
    for (page, form) in [("links", "leave=read&give=1"), ("adopt", "ruleset=knave")] {
        assert_eq!(ash.post(page, form).status, 403);
    }
    ash.get("").click("Might").lacks("Set to");
    ash.act("m=1&verb=action&action=feat").lacks("Overrule");
    allow(&session, "overrule");
    allow(&session, "reach");
    ash.does("m=1&verb=action&action=feat&force=1");
    ash.does("m=1&verb=action&action=blast");
    assert_eq!((session.number("Ash", "hp"), session.number("Bo", "hp")), (47, 49));
    session.refuses(&ash, "m=2&verb=lose&stat=hp&amount=1", "Bo is not yours");
}

#[test]
fn a_name_that_reads_as_somebody_else_still_means_its_own() {
    for name in ["1", "all", "party", "everyone", "Ash,Bo"] {
        let session = Session::new();
        let bo = session.visitor("Bo");
        bo.act(&format!("m=2&verb=rename&name={name}"));
        bo.does("m=2&verb=lose&stat=hp&amount=4");
        bo.get("").has("46 / 50");
        assert_eq!(session.number("Ash", "hp"), 50, "{name}");
    }
}

#[test]
fn a_player_reads_nothing_of_the_others_until_that_is_allowed() {
    let session = Session::new();
    let (ash, bo, master) = (session.visitor("Ash"), session.visitor("Bo"), session.master());
    let secret = bo.does("m=2&verb=note&words=Secretive");
    bo.does("m=2&verb=gain&stat=money&amount=7751");
    master.does("verb=roll&formula=7700%2B71");
    master.does("m=1&verb=action&action=blast&remark=Secretive");
    ash.does("m=1&verb=pay&to=2&amount=1").lacks("7771");
    bo.does("m=2&verb=rename&name=Cy");
    ash.does("m=1&verb=rename&name=Bo");
    ash.get("log").lacks("Secretive").lacks("7771");
    ash.does("m=1&verb=rename&name=Ash");
    let mark = secret.address.rsplit('/').next().unwrap();
    for page in ["", "party", "log", "log?m=0", "more", "print", "gear?m=0", "detail?topic=value-hp", mark] {
        ash.get(page).ok().lacks("Secretive").lacks("7771").lacks("918273").lacks("Bo: Health");
    }
    let pages = ["sheet", "gear", "log", "more", "print", "shop", "money", "detail", "action"]
        .map(|page| format!("{page}?m=2&topic=value-hp&action=damage"));
    for page in pages.iter().map(String::as_str).chain([
        "links",
        "link?id=master",
        "export",
        "tools",
        "tables",
        "why?formula=hp",
    ]) {
        assert_eq!(ash.get(page).status, 403, "{page}");
    }
    allow(&session, "read");
    ash.get("more?m=2").has("Secretive").lacks("Strike out");
    assert!(
        ash.get("sheet?m=2").has("not change it").presses().iter().all(|press| press.label == "Undo" || !press.is_post)
    );
    assert_eq!(ash.get("links").status, 403);
}

#[test]
fn a_player_undoes_only_what_they_did_themselves() {
    let session = Session::new();
    let ash = session.visitor("Ash");
    let hit = session.master().does("m=1&verb=lose&stat=hp&amount=9");
    let undo = format!("verb=undo&{}", hit.address.split_once('?').unwrap().1);
    ash.get("log").has("50 → 41").lacks("Undo");
    session.refuses(&ash, &undo, "only what you did yourself");
    let own = ash.does("m=1&verb=gain&stat=money&amount=5");
    let mark = own.address.split_once('?').unwrap().1;
    session.master().does(&format!("verb=undo&{mark}"));
    session.refuses(&ash, &format!("verb=redo&{mark}"), "only what you did yourself");
    allow(&session, "undo");
    ash.does(&undo);
    assert_eq!(session.number("Ash", "hp"), 50);
}

#[test]
fn a_companion_is_its_players_and_nobody_elses() {
    let session = Session::new();
    session.visitor("Ash").does("m=1&verb=action&action=adopt_dog").press("Finish it", &[]).ok();
    session.visitor("Ash").get("").click("Dog").click("Health").press("− Lose", &[]).has("4 → 3");
    session.refuses(&session.visitor("Bo"), "m=3&verb=lose&stat=hp&amount=1", "not yours");
}

#[test]
fn an_invitation_only_joins_and_can_be_closed() {
    let session = Session::new();
    let guest = session.visitor("New players");
    guest.get("").lacks("Ash");
    for page in ["party", "log", "sheet?m=1", "sheet?m=0", "links"] {
        assert_eq!(guest.get(page).lacks("Ash").status, 403, "{page}");
    }
    session.refuses(&guest, "m=0&verb=note&words=x", "only for joining");
    let ready = guest.get("build").press("Finish it", &[]);
    session.master().post("links", "leave=join").ok();
    assert_eq!(ready.press("Join", &[]).status, 403);
}

#[test]
fn a_link_outlasts_a_restart_and_a_new_name_but_not_a_renewal() {
    let mut session = Session::new();
    let roots: Vec<String> = session.site.links().unwrap().into_iter().map(|link| link.path).collect();
    let mut save = session.disk.save(SAVE);
    let mut rename = rulekit::Order::from(rulekit::Command::Rename("Elm".into()));
    rename.who = Some("Ash".into());
    save.campaign.apply(rename).unwrap();
    session.disk.write(SAVE, &save.to_text().unwrap());
    session.restart();
    let statuses = |site: &std::sync::Arc<Site>| {
        roots.iter().map(|root| Visitor::new(site, root).get("").status).collect::<Vec<_>>()
    };
    Visitor::new(&session.site, &roots[2]).get("").has("Elm");
    session.master().get("link?id=1").press("Renew", &[]).ok();
    assert_eq!(statuses(&session.site), [200, 200, 403, 200]);
    session.visitor("Elm").get("").ok();
    session.master().get("link?id=master").press("Renew", &[]).has("Players may");
    assert_eq!(statuses(&session.site), [403, 200, 403, 200]);
    let renewed = Site::open(
        Subject::Save(SAVE.into()),
        Settings { renews_keys: true, ..Settings::default() },
        session.disk.clone(),
    );
    assert_eq!(statuses(&renewed.unwrap().into()), [403; 4]);
    assert_eq!(statuses(&session.site), [403; 4]);
}

#[test]
fn the_link_of_a_joining_that_was_undone_does_not_open_the_next_to_join() {
    let session = Session::new();
    let join = |name| {
        let named = session.visitor("New players").get("build").press("Next", &[("text", name)]);
        Visitor::new(&session.site, &named.press("Finish it", &[]).press("Join", &[]).has(name).address)
    };
    let first = join("Cy");
    session.master().get("").press("Undo", &[]).ok();
    assert_eq!(first.get("").status, 403);
    let second = join("Cy");
    assert_eq!((first.get("").status, second.get("").status), (403, 200));
}
