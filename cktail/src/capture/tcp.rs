//! The open TCP connections.

use std::net::SocketAddr;

use super::conversation::Conversation;
use super::flows::{Flow, Pair, Table};
use super::reassembly::{Reassembly, Segment};
use super::sink::Sink;
use super::wire::Ends;

struct Connection {
    /// The sender of direction 0.
    first: SocketAddr,
    reassembly: Reassembly,
    conversation: Conversation,
    was_reset: bool,
}

impl Connection {
    fn new([from, to]: [SocketAddr; 2], segment: &Segment<'_>, sink: &Sink) -> Self {
        let is_from_client =
            if segment.syn { segment.ack.is_none() } else { Ends::is_client_port(from, to) };
        let [client, server] = if is_from_client { [from, to] } else { [to, from] };
        let ends = Ends::new(client, server, sink.connection_name(segment.stamp), !segment.syn);
        let conversation = Conversation::new(ends);
        Self { first: client, reassembly: Reassembly::default(), conversation, was_reset: false }
    }
}

impl Flow for Connection {
    fn held(&self) -> usize {
        self.reassembly.held() + self.conversation.held()
    }

    fn has_ended(&self) -> bool {
        self.was_reset || self.reassembly.has_ended()
    }

    fn finish(&mut self, sink: &mut Sink) {
        let Self { reassembly, conversation, .. } = self;
        reassembly.finish(&mut |way, piece, stamp| conversation.read(way, piece, stamp, sink));
    }
}

#[derive(Default)]
pub(super) struct Connections(Table<Pair, Connection>);

impl Connections {
    pub(super) fn read(&mut self, ends: [SocketAddr; 2], segment: Segment<'_>, sink: &mut Sink) {
        let [from, to] = ends;
        let open = |sink: &Sink| Connection::new(ends, &segment, sink);
        self.0.with(Pair::new(from, to), segment.stamp, sink, open, |connection, sink| {
            let way = |connection: &Connection| usize::from(from != connection.first);
            if segment.syn
                && (connection.has_ended()
                    || connection.reassembly.is_restart(way(connection), &segment))
            {
                connection.finish(sink);
                *connection = open(sink);
            }
            let (way, limit) = (way(connection), sink.limits.max_reordered);
            let Connection { reassembly, conversation, was_reset, .. } = connection;
            *was_reset |= segment.reset;
            if segment.syn {
                conversation.saw_syn(if segment.ack.is_none() { way } else { 1 - way });
            }
            reassembly.push(way, segment, limit, &mut |way, piece, stamp| {
                conversation.read(way, piece, stamp, sink);
            });
        });
    }

    pub(super) fn finish(self, sink: &mut Sink) {
        self.0.finish(sink);
    }
}
