//! Traffic as a text log, in the style of the logs of CkTail's authors.

use std::io::{self, Write};

use jiff::Timestamp;

use crate::play::{Act, Traffic};

/// The format file that reads a [`Medium::Log`](crate::Medium::Log).
pub const LOG_FORMAT: &str = include_str!("log.regex");

pub(crate) fn write(traffic: &Traffic, out: &mut impl Write) -> io::Result<()> {
    let Act::Say(side, message) = &traffic.act else { return Ok(()) };
    let ends = traffic.flow.ends;
    let (from, to) = (ends[*side as usize].ip(), ends[1 - *side as usize].ip());
    let time = Timestamp::from_microsecond(traffic.time as i64).map_err(io::Error::other)?;
    let time = time.strftime("%b %d, %Y %H:%M:%S%.6f");
    writeln!(out, "{time} UTC;Host={from};Dest={to};{}", message.line)
}
