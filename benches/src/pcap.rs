//! Traffic as a pcap file of Ethernet frames.

use std::collections::HashMap;
use std::io::{self, Write};
use std::net::SocketAddrV4;

use etherparse::{IpHeaders, Ipv4Header, PacketBuilder, TcpHeader};
use fastrand::Rng;

use crate::play::{Act, Flow, SECOND, Traffic};
use crate::story::Start;
use crate::wire::Side::{self, Client, Server};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flag {
    Syn,
    SynAck,
    Ack,
    Fin,
    Reset,
}

struct Connection {
    /// The next sequence number of each side.
    next: [u32; 2],
    segment_size: usize,
}

/// Writes TCP as a busy network shows it: some segments come twice, and some out of order.
pub(crate) struct PcapWriter {
    rng: Rng,
    connections: HashMap<Flow, Connection>,
}

impl PcapWriter {
    pub(crate) fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), connections: HashMap::new() }
    }

    pub(crate) fn write_header(out: &mut impl Write) -> io::Result<()> {
        // Version 2.4, microseconds, frames of up to 65,535 bytes, Ethernet.
        let words: [u32; 6] = [0xa1b2_c3d4, 0x0004_0002, 0, 0, 65_535, 1];
        out.write_all(words.map(u32::to_le_bytes).as_flattened())
    }

    pub(crate) fn write(&mut self, traffic: &Traffic, out: &mut impl Write) -> io::Result<()> {
        let flow = traffic.flow;
        if flow.udp {
            let Act::Say(side, message) = &traffic.act else { return Ok(()) };
            return frame(traffic, *side, None, &message.bytes, out);
        }
        let rng = &mut self.rng;
        let connection = self.connections.entry(flow).or_insert_with(|| Connection {
            next: [rng.u32(..), rng.u32(..)],
            segment_size: if rng.u8(..4) == 0 { 536 } else { 1460 },
        });
        let mut segments = Vec::new();
        let mut send = |side, flag, payload| {
            segments.push((side, header(flow, side, flag, &mut connection.next, payload), payload));
        };
        let mut closes = false;
        match &traffic.act {
            Act::Open(Start::Midway) => {}
            Act::Open(Start::Seen) => {
                send(Client, Flag::Syn, &[][..]);
                send(Server, Flag::SynAck, &[]);
                send(Client, Flag::Ack, &[]);
            }
            Act::Open(Start::Refused) => {
                send(Client, Flag::Syn, &[]);
                send(Server, Flag::Reset, &[]);
                closes = true;
            }
            Act::Close => {
                send(Client, Flag::Fin, &[]);
                send(Server, Flag::Fin, &[]);
                send(Client, Flag::Ack, &[]);
                closes = true;
            }
            Act::Say(side, message) => {
                for payload in message.bytes.chunks(connection.segment_size) {
                    send(*side, Flag::Ack, payload);
                }
                send(if *side == Client { Server } else { Client }, Flag::Ack, &[]);
                match rng.u8(..40) {
                    0 => segments.insert(1, segments[0].clone()),
                    1..5 if segments.len() > 3 => segments.swap(1, 2),
                    _ => {}
                }
            }
        }
        if closes {
            self.connections.remove(&flow);
        }
        let write = |(side, header, payload)| frame(traffic, side, Some(header), payload, out);
        segments.into_iter().try_for_each(write)
    }
}

fn ends(flow: Flow, side: Side) -> [SocketAddrV4; 2] {
    [flow.ends[side as usize], flow.ends[1 - side as usize]]
}

fn header(flow: Flow, side: Side, flag: Flag, next: &mut [u32; 2], payload: &[u8]) -> TcpHeader {
    let ([from, to], own) = (ends(flow, side), side as usize);
    let mut header = TcpHeader::new(from.port(), to.port(), next[own], 64_240);
    header.syn = matches!(flag, Flag::Syn | Flag::SynAck);
    header.fin = flag == Flag::Fin;
    header.rst = flag == Flag::Reset;
    header.psh = !payload.is_empty();
    header.ack = flag != Flag::Syn;
    header.acknowledgment_number = if header.ack { next[1 - own] } else { 0 };
    next[own] = next[own].wrapping_add(payload.len() as u32 + u32::from(header.syn || header.fin));
    header
}

fn frame(
    traffic: &Traffic,
    side: Side,
    tcp: Option<TcpHeader>,
    payload: &[u8],
    out: &mut impl Write,
) -> io::Result<()> {
    let [from, to] = ends(traffic.flow, side);
    let (source, destination) = (from.ip().octets(), to.ip().octets());
    let mac = |[a, b, c, d]: [u8; 4]| [2, 0, a, b, c, d];
    let ip = Ipv4Header { source, destination, time_to_live: 64, ..Ipv4Header::default() };
    let builder = PacketBuilder::ethernet2(mac(source), mac(destination))
        .ip(IpHeaders::Ipv4(ip, Default::default()));
    let mut frame = Vec::with_capacity(payload.len() + 54);
    match tcp {
        Some(header) => builder.tcp_header(header).write(&mut frame, payload),
        None => builder.udp(from.port(), to.port()).write(&mut frame, payload),
    }
    .map_err(io::Error::other)?;
    let length = frame.len() as u32;
    let words = [(traffic.time / SECOND) as u32, (traffic.time % SECOND) as u32, length, length];
    out.write_all(words.map(u32::to_le_bytes).as_flattened())?;
    out.write_all(&frame)
}
