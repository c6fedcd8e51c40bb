//! Which of a machine's addresses the phones at its table can reach.

use std::net::{IpAddr, Ipv4Addr};

use if_addrs::{IfAddr, Interface};

/// What the names of tunnels, and of the networks of containers and virtual machines, start with.
const ELSEWHERE_STARTS: [&str; 19] = [
    "tun", "tap", "utun", "wg", "ppp", "ipsec", "zt", "feth", "ham", "docker", "br-", "veth", "virbr", "vbox", "lxc",
    "lxd", "cni", "podman", "gpd",
];
/// Windows gives its adapters longer names, with one of these in them.
const ELSEWHERE_WORDS: [&str; 11] = [
    "vpn",
    "tailscale",
    "wireguard",
    "zerotier",
    "nordlynx",
    "mullvad",
    "warp",
    "vmnet",
    "virtual",
    "hamachi",
    "anyconnect",
];

fn is_elsewhere(name: &str, prefix: u8) -> bool {
    let name = name.to_lowercase();
    // A network with room for one or two machines is a tunnel, whatever it is called.
    prefix > 30
        || ELSEWHERE_STARTS.iter().any(|start| name.starts_with(start))
        || ELSEWHERE_WORDS.iter().any(|word| name.contains(word))
}

/// Lower for the ranges that home routers give out.
fn rank(address: Ipv4Addr) -> u8 {
    match address.octets() {
        [192, 168, ..] => 0,
        [10, ..] => 1,
        _ if address.is_private() => 2,
        [100, 64..128, ..] | [169, 254, ..] => 4,
        _ => 3,
    }
}

fn local_networks() -> Vec<(Ipv4Addr, Ipv4Addr)> {
    let local = |interface: Interface| match &interface.addr {
        IfAddr::V4(own)
            if !interface.is_loopback() && !interface.is_p2p() && !is_elsewhere(&interface.name, own.prefixlen) =>
        {
            Some((!interface.is_oper_up(), own.ip, own.netmask))
        }
        _ => None,
    };
    let mut found: Vec<_> = if_addrs::get_if_addrs().unwrap_or_default().into_iter().filter_map(local).collect();
    found.sort_by_key(|&(is_down, address, _)| (is_down, rank(address)));
    found.into_iter().map(|(_, address, mask)| (address, mask)).collect()
}

/// The machine's addresses on local networks, the likeliest first.
pub fn addresses() -> Vec<Ipv4Addr> {
    local_networks().into_iter().map(|(address, _)| address).collect()
}

/// A machine with a public address is not to be open to the whole internet.
pub fn is_near(peer: IpAddr) -> bool {
    let IpAddr::V4(peer) = peer else { return peer.is_loopback() };
    peer.is_loopback()
        || peer.is_private()
        || peer.is_link_local()
        || local_networks().into_iter().any(|(own, mask)| own & mask == peer & mask)
}
