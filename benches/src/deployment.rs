//! Many stories at once, on one network.

use std::io::{self, Write};
use std::net::Ipv4Addr;

use cktail::{Capture, Format, Reader};
use fastrand::Rng;
use lts::{Budget, Log};

use crate::pcap::PcapWriter;
use crate::play::{Act, Cast, Play, ROUTER, SECOND, Traffic};
use crate::values::Values;
use crate::{Error, Expectation, LOG_FORMAT, Measure, Secret, Story, text};

/// 2 March 2026, in seconds since 1970.
const EPOCH: u64 = 1_772_409_600;

/// How a deployment is recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// A pcap file of Ethernet frames.
    Capture,
    /// A line per message, which [`LOG_FORMAT`] reads.
    Log,
}

/// The truth about one measure and one component.
#[derive(Clone, Debug)]
pub struct Planted {
    /// The measure.
    pub measure: Measure,
    /// The address of the component.
    pub component: String,
    /// The component's story, and its role there.
    pub origin: String,
    /// What an audit should find.
    pub expectation: Expectation,
}

/// Stories told at overlapping times, each by components of its own so that none hides another.
#[derive(Clone, Debug)]
#[must_use]
pub struct Deployment {
    seed: u64,
    stories: Vec<Story>,
    sites: usize,
    rounds: usize,
    day: u64,
}

impl Deployment {
    /// Each story once. Equal arguments give equal bytes.
    pub fn new(seed: u64, stories: impl IntoIterator<Item = Story>) -> Self {
        Self { seed, stories: stories.into_iter().collect(), sites: 1, rounds: 1, day: 0 }
    }

    /// Gives each story this many sets of components.
    pub fn sites(self, sites: usize) -> Self {
        Self { sites, ..self }
    }

    /// Tells the stories this many times, but for those whose truth that would change.
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// Gives other traffic between the same components, with the same secrets.
    pub fn day(self, day: u64) -> Self {
        Self { day, ..self }
    }

    /// Records the traffic and counts its messages. Memory holds one round at a time.
    pub fn write(&self, medium: Medium, mut out: impl Write) -> io::Result<u64> {
        let mut messages = 0;
        let mut pcap = PcapWriter::new(self.seed);
        if medium == Medium::Capture {
            PcapWriter::write_header(&mut out)?;
        }
        self.play(medium, |traffic| {
            messages += u64::from(matches!(traffic.act, Act::Say(..)));
            match medium {
                Medium::Capture => pcap.write(traffic, &mut out),
                Medium::Log => text::write(traffic, &mut out),
            }
        })?;
        out.flush()?;
        Ok(messages)
    }

    /// Records the traffic in memory and reads it back, as a user would.
    pub fn read(&self, medium: Medium) -> Result<Log, Error> {
        let mut bytes = Vec::new();
        self.write(medium, &mut bytes)?;
        let reader: Box<dyn Reader> = match medium {
            Medium::Capture => Box::new(Capture::new()),
            Medium::Log => Box::new(LOG_FORMAT.parse::<Format>()?),
        };
        let mut log = Log::new();
        reader.read_into(&mut log, "simulated", &mut &bytes[..], &Budget::new())?;
        Ok(log)
    }

    /// The truth about every measure and component.
    pub fn truth(&self, medium: Medium) -> Vec<Planted> {
        let mut truth = Vec::new();
        let mut add =
            |address: Ipv4Addr, origin: String, of: &dyn Fn(Measure) -> Option<Expectation>| {
                truth.extend(Measure::ALL.map(|measure| Planted {
                    measure,
                    component: address.to_string(),
                    origin: origin.clone(),
                    expectation: of(measure).unwrap_or(Expectation::Bystander),
                }));
            };
        add(ROUTER, "router".into(), &|_| None);
        for Cast { story, addresses, .. } in self.casts(medium) {
            for (role, address) in addresses.into_iter().enumerate() {
                let origin = format!("{} {}", story.name(), story.roles[role]);
                add(address, origin, &|measure| story.truth.get(&(measure, role)).copied());
            }
        }
        truth
    }

    /// The secrets in the traffic.
    pub fn secrets(&self, medium: Medium) -> Vec<Secret> {
        let casts = self.play(medium, |_| Ok(())).expect("nothing is written");
        let secrets = casts.into_iter().flat_map(|Cast { story, values, .. }| {
            let origin = move |name| format!("{} {name}", story.name());
            values
                .secrets
                .into_iter()
                .map(move |(name, value)| Secret { value, origin: origin(name) })
        });
        secrets.collect()
    }

    fn casts(&self, medium: Medium) -> Vec<Cast<'_>> {
        let mut rng = Rng::with_seed(self.seed);
        let mut hosts = (0u32..).map(|n| Ipv4Addr::from(0x0a01_0002 + n / 250 * 256 + n % 250));
        let casts = (0..self.sites).flat_map(|_| &self.stories).map(|story| Cast {
            story,
            addresses: hosts.by_ref().take(story.roles.len()).collect(),
            values: Values::new(rng.fork()),
            connections: 0,
        });
        casts.filter(|cast| medium == Medium::Capture || !cast.story.needs_capture).collect()
    }

    fn play(
        &self,
        medium: Medium,
        mut record: impl FnMut(&Traffic) -> io::Result<()>,
    ) -> io::Result<Vec<Cast<'_>>> {
        let mut casts = self.casts(medium);
        let mut rng = Rng::with_seed(!self.seed ^ self.day.rotate_left(32));
        let mut start = (EPOCH + self.day * 86_400) * SECOND;
        let mut round = Vec::new();
        for index in 0..self.rounds {
            for cast in casts.iter_mut().filter(|cast| index == 0 || !cast.story.once) {
                let time = start + rng.u64(..60 * SECOND);
                Play::new(cast, time, &mut rng, &mut round).run();
            }
            round.sort_by_key(|traffic| traffic.time);
            start = round.last().map_or(start, |last| last.time) + 60 * SECOND;
            round.drain(..).try_for_each(|traffic| record(&traffic))?;
        }
        // The recording goes on, so that a component that has gone silent is seen to.
        let closing = Story::default();
        let addresses = vec![Ipv4Addr::new(10, 0, 0, 2)];
        let mut cast =
            Cast { story: &closing, addresses, values: Values::new(rng.fork()), connections: 0 };
        Play::new(&mut cast, start, &mut rng, &mut round).run();
        round.iter().try_for_each(record)?;
        Ok(casts)
    }
}
