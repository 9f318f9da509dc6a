//! Telling a story: its steps become timed traffic between addresses.

use std::net::{Ipv4Addr, SocketAddrV4};

use fastrand::Rng;

use crate::Story;
use crate::story::{Start, Step};
use crate::values::Values;
use crate::wire::{Encoded, Encoder, Protocol, Side};

/// The router, which answers DNS and NTP for every component.
pub(crate) const ROUTER: Ipv4Addr = Ipv4Addr::new(10, 0, 0, 1);
pub(crate) const SECOND: u64 = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Flow {
    /// The client, then the server.
    pub(crate) ends: [SocketAddrV4; 2],
    pub(crate) udp: bool,
}

pub(crate) enum Act {
    Open(Start),
    Say(Side, Encoded),
    Close,
}

pub(crate) struct Traffic {
    /// Microseconds since 1970.
    pub(crate) time: u64,
    pub(crate) flow: Flow,
    pub(crate) act: Act,
}

/// A story with addresses for its roles.
pub(crate) struct Cast<'a> {
    pub(crate) story: &'a Story,
    pub(crate) addresses: Vec<Ipv4Addr>,
    pub(crate) values: Values,
    pub(crate) connections: u32,
}

/// One telling of a story.
pub(crate) struct Play<'a, 'b> {
    cast: &'a mut Cast<'b>,
    rng: &'a mut Rng,
    out: &'a mut Vec<Traffic>,
    time: u64,
    /// The open connections, the current one last.
    open: Vec<(Flow, Encoder)>,
}

impl<'a, 'b> Play<'a, 'b> {
    pub(crate) fn new(
        cast: &'a mut Cast<'b>,
        time: u64,
        rng: &'a mut Rng,
        out: &'a mut Vec<Traffic>,
    ) -> Self {
        Self { cast, rng, out, time, open: Vec::new() }
    }

    /// Each component sets its clock, plays its part, and half a minute later shows that it lives.
    pub(crate) fn run(mut self) {
        let (story, addresses) = (self.cast.story, self.cast.addresses.clone());
        for &address in &addresses {
            self.ask_router(address, Protocol::Ntp, 123, "time");
        }
        self.time += 3 * SECOND;
        self.steps(&story.steps, 0);
        self.time += 30 * SECOND;
        for (role, &address) in addresses.iter().enumerate() {
            if !story.silent.contains(&role) {
                let names = ["pool.ntp.org", "login.example", "update.example", "api.example"];
                let name = names[self.rng.usize(..names.len())];
                self.ask_router(address, Protocol::Dns, 53, name);
            }
        }
        while let Some((flow, _)) = self.open.pop() {
            self.emit(flow, Act::Close);
        }
    }

    fn ask_router(&mut self, client: Ipv4Addr, protocol: Protocol, port: u16, question: &str) {
        self.time += self.rng.u64(SECOND / 2..SECOND);
        self.connect(protocol, client, SocketAddrV4::new(ROUTER, port), Start::Seen);
        self.say(Side::Client, &[question.into()]);
        self.say(Side::Server, &[question.into()]);
    }

    fn steps(&mut self, steps: &[Step], turn: u32) {
        for step in steps {
            match step {
                Step::Connect { protocol, roles, port, start } => {
                    let [client, server] = roles.map(|role| self.cast.addresses[role]);
                    self.connect(*protocol, client, SocketAddrV4::new(server, *port), *start);
                }
                Step::Resume(roles) => {
                    let found = self.find(roles.map(|role| self.cast.addresses[role]), None);
                    self.open[found.expect("an open connection")..].rotate_left(1);
                }
                Step::Say(side, parts) => {
                    let fill = |part: &String| self.cast.values.fill(part, turn, self.rng);
                    let parts: Vec<_> = parts.iter().map(fill).collect();
                    self.say(*side, &parts);
                }
                Step::Wait(millis) => self.time += millis * 1000,
                Step::Repeat(least, most, body) => {
                    for turn in 0..self.rng.u32(least..=most) {
                        self.steps(body, turn);
                    }
                }
            }
        }
    }

    fn find(&self, hosts: [Ipv4Addr; 2], port: Option<u16>) -> Option<usize> {
        self.open.iter().rposition(|(Flow { ends, .. }, _)| {
            ends.map(|end| *end.ip()) == hosts && port.is_none_or(|port| port == ends[1].port())
        })
    }

    /// A new connection replaces the client's last one to that port.
    fn connect(&mut self, protocol: Protocol, client: Ipv4Addr, to: SocketAddrV4, start: Start) {
        if let Some(index) = self.find([client, *to.ip()], Some(to.port())) {
            let (flow, _) = self.open.remove(index);
            self.emit(flow, Act::Close);
        }
        self.cast.connections += 1;
        let from = SocketAddrV4::new(client, 49_152 + (self.cast.connections % 16_384) as u16);
        let flow = Flow { ends: [from, to], udp: protocol.is_udp() };
        self.emit(flow, Act::Open(start));
        if start != Start::Refused {
            self.open.push((flow, Encoder::new(protocol, self.rng)));
        }
    }

    fn say(&mut self, side: Side, parts: &[Vec<u8>]) {
        let (flow, encoder) = self.open.last_mut().expect("a connection before a message");
        let (flow, encoded) = (*flow, encoder.encode(side, parts, self.rng));
        self.emit(flow, Act::Say(side, encoded));
    }

    fn emit(&mut self, flow: Flow, act: Act) {
        self.time += self.rng.u64(1_000..20_000);
        self.out.push(Traffic { time: self.time, flow, act });
    }
}
