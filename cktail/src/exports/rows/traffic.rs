//! The ends of rows, and what earlier rows tell of later ones.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use lts::Kind;

use super::{Role, Row};
use crate::exports::messages::{self, SERVER};
use crate::text::Sink;

/// The ends of a row, as it names them.
#[derive(Clone, Copy)]
pub(super) struct Ends<'a> {
    pub(super) from: &'a str,
    pub(super) to: &'a str,
    from_port: Option<&'a str>,
    to_port: Option<&'a str>,
}

impl<'a> Ends<'a> {
    pub(super) fn take(row: &mut Row<'a>, from: &'a str, to: &'a str) -> Self {
        let split = |text: &'a str| match text.parse::<std::net::SocketAddr>() {
            Ok(_) => messages::split_port(text),
            Err(_) => (text, None),
        };
        let ((from, from_port), (to, to_port)) = (split(from), split(to));
        let from_port = row.take(Role::FromPort).or(from_port);
        Self { from, to, from_port, to_port: row.take(Role::ToPort).or(to_port) }
    }

    pub(super) fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, from_port: self.to_port, to_port: self.from_port }
    }

    /// Whether nothing tells them apart.
    pub(super) fn are_equal(&self) -> bool {
        self.from == self.to && self.from_port == self.to_port
    }

    /// The connection that the row names, or else that its ports do.
    pub(super) fn take_connection(&self, row: &mut Row, sink: &Sink) -> Option<String> {
        row.take(Role::Connection).map(|id| sink.scoped(id)).or_else(|| {
            let mut ends = [(self.from, self.from_port?), (self.to, self.to_port?)];
            ends.sort_unstable();
            Some(ends.map(|(address, port)| messages::endpoint(address, port)).join("-"))
        })
    }
}

#[derive(Default)]
pub(super) struct Traffic {
    /// By sender and receiver: how many requests wait, and the path of the latest.
    waiting: HashMap<(String, String), (u32, String)>,
    /// The connections of a packet list whose start was seen.
    opened: HashSet<String>,
    /// The `address:port` of servers that share their address with a client.
    servers: HashSet<String>,
}

impl Traffic {
    pub(super) fn is_midway(&mut self, connection: Option<&str>, opens: bool) -> bool {
        if let Some(connection) = connection.filter(|_| opens) {
            self.opened.insert(connection.to_owned());
        }
        connection.is_some_and(|connection| !self.opened.contains(connection))
    }

    /// If a request waits for a response with these ends, the path of the latest.
    pub(super) fn awaited(&self, ends: &Ends) -> Option<&str> {
        let (count, path) = self.waiting.get(&(ends.to.into(), ends.from.into()))?;
        (*count > 0).then_some(path)
    }

    pub(super) fn asked(&mut self, ends: &Ends, path: &str) {
        let (count, latest) = self.waiting.entry((ends.from.into(), ends.to.into())).or_default();
        *count += 1;
        path.clone_into(latest);
    }

    pub(super) fn answered(&mut self, ends: &Ends) {
        if let Some((count, _)) = self.waiting.get_mut(&(ends.to.into(), ends.from.into())) {
            *count = count.saturating_sub(1);
        }
    }

    /// The sender and the receiver. Where they share an address, the server gets its port.
    pub(super) fn names<'a>(
        &mut self,
        ends: &Ends<'a>,
        kind: Kind,
        protocol: &str,
    ) -> (Cow<'a, str>, Cow<'a, str>) {
        if ends.from != ends.to || kind == Kind::Internal {
            return (ends.from.into(), ends.to.into());
        }
        let service = if protocol.is_empty() { SERVER.into() } else { protocol.to_lowercase() };
        let [sender, receiver] = [ends.from_port, ends.to_port]
            .map(|port| messages::endpoint(ends.from, port.unwrap_or(&service)));
        let sender_serves = match (self.servers.contains(&sender), self.servers.contains(&receiver))
        {
            (known @ true, false) | (known @ false, true) => known,
            _ => kind == Kind::Response,
        };
        self.servers.insert(if sender_serves { &sender } else { &receiver }.clone());
        if sender_serves {
            (sender.into(), ends.to.into())
        } else {
            (ends.from.into(), receiver.into())
        }
    }
}
