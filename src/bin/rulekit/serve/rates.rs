//! How much one device may ask of the server.

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::IpAddr;
use std::rc::Rc;
use std::time::{Duration, Instant};

const CONNECTIONS: usize = 200;
const CONNECTIONS_OF_ONE: usize = 100;
/// A device can be this far ahead of its rates.
const BURST: Duration = Duration::from_secs(10);
const PAGE_COST: Duration = Duration::from_millis(2);
const CHANGE_COST: Duration = Duration::from_millis(10);

struct Device {
    connections: usize,
    /// When all that it has asked for is paid off.
    clear_at: Instant,
}

#[derive(Clone, Default)]
pub struct Rates(Rc<RefCell<HashMap<IpAddr, Device>>>);

/// One open connection.
pub struct Admitted(Rates, IpAddr);

impl Rates {
    pub fn admit(&self, peer: IpAddr) -> Option<Admitted> {
        let (mut devices, now) = (self.0.borrow_mut(), Instant::now());
        devices.retain(|_, device| device.connections > 0 || device.clear_at > now);
        let all: usize = devices.values().map(|device| device.connections).sum();
        let device = devices.entry(peer).or_insert(Device { connections: 0, clear_at: now });
        (all < CONNECTIONS && device.connections < CONNECTIONS_OF_ONE).then(|| {
            device.connections += 1;
            Admitted(self.clone(), peer)
        })
    }
}

impl Admitted {
    pub fn may_ask(&self, is_change: bool) -> bool {
        let (mut devices, now) = (self.0.0.borrow_mut(), Instant::now());
        devices.get_mut(&self.1).filter(|device| device.clear_at < now + BURST).is_some_and(|device| {
            device.clear_at = device.clear_at.max(now) + if is_change { CHANGE_COST } else { PAGE_COST };
            true
        })
    }
}

impl Drop for Admitted {
    fn drop(&mut self) {
        self.0.0.borrow_mut().entry(self.1).and_modify(|device| device.connections -= 1);
    }
}
