//! `rulekit serve`.

use std::io::{IsTerminal, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use super::machine::{self, Machine};
use super::{Done, disk, output, refusal, replace, saves};
use rulekit::web::{Link, Settings, Site, Subject, qr_code};
use rulekit::{Look, Origin, text};

const USUAL_PORTS: std::ops::Range<u16> = 7420..7440;

#[derive(clap::Args, Debug)]
pub struct Serve {
    /// A ruleset to work on, or a save to play; with neither, or a folder, the games to choose from
    #[arg(value_name = "RULESET|SAVE")]
    file: Option<PathBuf>,
    /// Let phones on the local network in, and show a QR code
    #[arg(long)]
    lan: bool,
    /// The port, or 0 for any free one; without this, the one that it had last time
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Make new links, and stop all the old ones from working
    #[arg(long)]
    new_keys: bool,
    /// For an editor: let it show the pages in a frame, and stop when standard input ends
    #[arg(long)]
    embedded: bool,
}

/// A QR code as text, with two squares to a letter. Its colours are its own, since it has to be dark on light.
fn drawn(address: &str, look: Look) -> String {
    let (start, end) = if look == Look::Colour { ("\x1b[38;5;231;48;5;16m", "\x1b[0m") } else { ("", "") };
    let line = |rows: &[Vec<bool>]| {
        let is_light = |row: usize, x: usize| rows.get(row).is_none_or(|row| !row[x]);
        let squares = (0..rows[0].len())
            .map(|x| [' ', '▄', '▀', '█'][2 * usize::from(is_light(0, x)) + usize::from(is_light(1, x))]);
        format!("{start}{}{end}\n", squares.collect::<String>())
    };
    qr_code(address).chunks(2).map(line).collect()
}

impl Serve {
    /// What is served, what its port is remembered by, and the folder that new files go in.
    fn subject(&self) -> Done<(Subject, PathBuf, PathBuf)> {
        let path = self.file.clone().unwrap_or_else(|| ".".into());
        let is_bundled = Origin::bundled(&path.to_string_lossy()).is_some();
        if path.is_dir() && !is_bundled {
            return Ok((Subject::Games(path.clone()), path.clone(), path));
        }
        let folder = replace::folder(&path).to_owned();
        let subject = if saves::looks_like_save(&path) {
            Subject::Save(path.clone())
        } else {
            Subject::Ruleset(disk::origin(&path)?)
        };
        Ok((subject, path, folder))
    }

    /// A link has the port in it, so the last one is tried first.
    fn listen(&self, memory: &Path) -> Done<(TcpListener, u16)> {
        let address = if self.lan { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
        let last: Option<u16> = std::fs::read_to_string(memory).ok().and_then(|port| port.trim().parse().ok());
        let usual = USUAL_PORTS.filter(|_| self.port.is_none());
        let mut earlier = last.into_iter().chain(usual).filter(|_| self.port.is_none_or(|port| port == 0));
        let wanted = self.port.unwrap_or(0);
        let listener = earlier
            .find_map(|port| TcpListener::bind((address, port)).ok())
            .map_or_else(|| TcpListener::bind((address, wanted)), Ok);
        let (port, listener) =
            listener.and_then(|listener| Ok((listener.local_addr()?.port(), listener))).map_err(|error| {
                refusal(format!("cannot listen on port {wanted}: {}", text::cause(&error)))
                    .help("if rulekit is serving already, use that; `--port 0` takes any free port")
            })?;
        if let Some(last) = last.filter(|&last| last != port && self.port.is_none()) {
            output::note(format!("note: port {last} is in use, so the links from last time do not lead here"));
        }
        if last != Some(port) {
            machine::write_private(memory, &port.to_string())?;
        }
        Ok((listener, port))
    }

    fn announce(&self, links: &[Link], port: u16) -> Done {
        let addresses = if self.lan { crate::serve::addresses() } else { Vec::new() };
        let whole =
            |link: &Link| format!("http://{}:{port}{}", addresses.first().unwrap_or(&Ipv4Addr::LOCALHOST), link.path);
        let Some((own, others)) = links.split_first() else { return Ok(()) };
        let others = others.iter().map(|link| format!("{}  {}", whole(link), link.name.replace('\n', " ")));
        output::print_lines(std::iter::once(whole(own)).chain(others)).or_else(super::Failure::unless_closed_pipe)?;
        output::note("\nThe first link is the game master's, and can do everything. Ctrl-C stops the server.");
        match (&addresses[..], links.iter().find(|link| link.is_invitation)) {
            ([], _) if self.lan => output::note("This machine is on no local network, so no phone can reach it yet."),
            ([], _) => output::note("Only this machine can open these. `--lan` lets phones in."),
            ([_, others @ ..], invitation) => {
                let code = drawn(&whole(invitation.unwrap_or(own)), output::look(&std::io::stderr()));
                let whose = invitation.map_or(
                    "For your own phone. Players get theirs from a campaign's Links page",
                    |_| "For new players. The Links page has a code for each character",
                );
                let _ = write!(anstream::stderr(), "\n{code}{whose}.\n");
                output::note("The connection is not encrypted, so use a network that you trust.");
                if !others.is_empty() {
                    output::note(format!(
                        "If a phone cannot reach it, this machine is also at {}.",
                        text::list(others, "and")
                    ));
                }
            }
        }

        Ok(())
    }

    pub fn run(&self) -> Done {
        let ((subject, name, folder), private) = (self.subject()?, machine::private_folder()?);
        let (listener, port) = self.listen(&machine::private_file(&private, &name, "port"))?;
        let host = Machine { folder, private, open_port: self.lan.then_some(port), turn: Default::default() };
        let site = Site::open(subject, Settings { renews_keys: self.new_keys, can_be_framed: self.embedded }, host)?;
        self.announce(&site.links()?, port)?;
        if std::io::stdout().is_terminal() {
            let _ = open::that_detached(format!("http://127.0.0.1:{port}{}", site.link_for_once()?));
        }
        if self.embedded {
            std::thread::spawn(|| {
                let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
                std::process::exit(0)
            });
        }
        let Err(error) = crate::serve::run(listener, site);
        Err(refusal(format!("the server stopped: {}", text::cause(&error))).into())
    }
}
