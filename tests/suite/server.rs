//! `rulekit serve` as a process, with real sockets and files.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::Table;

struct Server {
    process: Mutex<Child>,
    /// Such as `127.0.0.1:7420`.
    host: String,
    root: String,
}

impl Server {
    fn start(table: &Table, arguments: &str) -> Self {
        let mut command = table.command(&format!("serve {arguments}"));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let link = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, key) = link.strip_prefix("http://").unwrap().split_once('/').unwrap();
        Self { process: process.into(), host: host.to_owned(), root: format!("/{key}") }
    }

    /// The whole response. It is empty if the server is gone.
    fn send(&self, method: &str, page: &str, form: &str) -> String {
        let (Self { host, root, .. }, mut response) = (self, String::new());
        let request = format!(
            "{method} {root}{page} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{form}",
            form.len()
        );
        let _ = TcpStream::connect(host).and_then(|mut stream| {
            stream.write_all(request.as_bytes()).and_then(|()| stream.read_to_string(&mut response))
        });
        response
    }

    fn kill(&self) {
        let mut process = self.process.lock().unwrap();
        let _ = process.kill().and_then(|()| process.wait());
    }

    fn earn(&self, token: usize) -> bool {
        self.send("POST", "do", &format!("token={token}&m=1&verb=gain&stat=xp&amount=1")).starts_with("HTTP/1.1 303")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

#[test]
fn the_first_line_is_a_link_on_this_machine_that_outlasts_a_restart() {
    let table = Table::with_hero("adventure --seed 1");
    let first = Server::start(&table, "hero.toml --port 0");
    let (host, root) = (first.host.clone(), first.root.clone());
    assert!(host.starts_with("127.0.0.1:") && first.send("GET", "", "").starts_with("HTTP/1.1 200"));
    table.fails(&format!("serve hero.toml --port {}", &host[10..]), "cannot listen");
    drop(first);
    assert_eq!(Server::start(&table, "hero.toml").root, root);
    assert_ne!(Server::start(&table, "hero.toml --new-keys").root, root);
    #[cfg(target_os = "linux")]
    for file in table.path("private/rulekit").read_dir().unwrap() {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.unwrap().metadata().unwrap()) & 0o077, 0);
    }
}

#[test]
fn a_command_or_an_edit_of_the_same_length_shows_at_the_next_request() {
    let table = Table::with_hero("adventure --seed 1");
    let server = Server::start(&table, "hero.toml --port 0");
    table.ok("do hero.toml xp=700");
    for xp in 700..720 {
        assert!(server.send("GET", "sheet?m=1", "").contains(&format!("<b>{xp}</b>")), "{xp}");
        table.edit("hero.toml", &format!("xp = {xp}"), &format!("xp = {}", xp + 1));
    }
}

#[test]
fn thirty_clients_and_the_command_line_lose_nothing_even_when_the_server_is_killed() {
    const EACH: usize = 6;
    let table = Table::with_hero("adventure --seed 1");
    let (server, confirmed) = (Server::start(&table, "hero.toml --port 0"), AtomicUsize::new(0));
    let all_send = |server: &Server, meanwhile: &dyn Fn()| {
        std::thread::scope(|scope| {
            for client in 0..30 {
                let confirmed = &confirmed;
                scope.spawn(move || {
                    (0..EACH)
                        .filter(|turn| server.earn(client * EACH + turn))
                        .for_each(|_| _ = confirmed.fetch_add(1, Ordering::SeqCst))
                });
            }
            meanwhile();
        })
    };
    all_send(&server, &|| {
        while confirmed.load(Ordering::SeqCst) < 40 {
            std::thread::yield_now();
        }
        server.kill();
    });
    assert!(table.number("xp") >= confirmed.swap(0, Ordering::SeqCst) as i64);
    // Nobody knows which of the rest were saved, so all are sent again.
    all_send(&Server::start(&table, "hero.toml --port 0"), &|| {
        (0..5).for_each(|_| drop(table.ok("do hero.toml xp+=1")))
    });
    assert_eq!((confirmed.into_inner(), table.number("xp")), (30 * EACH, 30 * EACH as i64 + 5));
}

#[test]
fn requests_past_the_limits_are_refused_and_the_server_goes_on() {
    let table = Table::with_hero("adventure --seed 1");
    let server = Server::start(&table, "hero.toml --port 0");
    let mut stream = TcpStream::connect(&server.host).unwrap();
    write!(stream, "POST {}do HTTP/1.1\r\nHost: {}\r\nContent-Length: 1000000000\r\n\r\n", server.root, server.host)
        .unwrap();
    assert!(BufReader::new(stream).lines().next().unwrap().unwrap().contains("413"));
    assert!(!server.send("GET", &"x".repeat(200_000), "").starts_with("HTTP/1.1 200"));
    let idle: Vec<_> = (0..100).map(|_| TcpStream::connect(&server.host).unwrap()).collect();
    assert_eq!(server.send("GET", "pulse", ""), "");
    drop(idle);
    assert!((0..1000).any(|_| server.earn(0)));
    assert!((0..20_000).any(|_| server.send("POST", "nowhere", "").starts_with("HTTP/1.1 429")));
}
