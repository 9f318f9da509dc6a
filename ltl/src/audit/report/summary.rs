//! The report as text for a terminal.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use super::wording::{count, list};
use super::{Finding, Report, Verdict};

/// The most findings of one verdict, and the most components, that the summary shows.
const SHOWN: usize = 30;

/// Writes text from the input with its control characters made harmless.
struct Safe<T>(T);

impl<T: Display> Display for Safe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let visible = |c: char| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c };
        f.pad(&self.0.to_string().chars().map(visible).collect::<String>())
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (events, sessions) = (count(self.events, "event"), count(self.sessions, "session"));
        let components = count(self.components.len() as u64, "component");
        writeln!(f, "Audited {events} in {sessions}, between {components}.")?;
        self.write_unread(f)?;
        for verdict in [Verdict::Violated, Verdict::Suspected, Verdict::Unknown] {
            let findings: Vec<_> = self.findings.iter().filter(|x| x.verdict == verdict).collect();
            if !findings.is_empty() {
                writeln!(f, "\n{} ({})", verdict.to_string().to_uppercase(), findings.len())?;
            }
            for finding in findings.iter().take(SHOWN) {
                self.write_finding(f, finding)?;
            }
            write_rest(f, findings.len())?;
        }
        self.write_components(f)?;
        self.write_measures(f)
    }
}

impl Report {
    fn write_unread(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for source in self.sources.iter().filter(|source| source.unread > 0) {
            let lines = count(source.unread, &source.unit.to_string());
            writeln!(
                f,
                "\nThis audit is PARTIAL: {lines} of {} could not be read.",
                Safe(&source.name)
            )?;
            for unread in &source.first_unread {
                let (reason, excerpt) = (Safe(&unread.reason), Safe(&unread.excerpt));
                writeln!(f, "  {} {}: {reason}: {excerpt}", source.unit, unread.position)?;
            }
        }
        Ok(())
    }

    fn write_finding(&self, f: &mut fmt::Formatter<'_>, finding: &Finding) -> fmt::Result {
        let Finding { measure, component, severity, title, .. } = finding;
        writeln!(f, "\n  {} on {} [{severity}] {}", Safe(measure), Safe(component), Safe(title))?;
        write!(f, "    {}", Safe(&finding.summary))?;
        match finding.occurrences {
            0 | 1 => writeln!(f)?,
            times => writeln!(f, " Seen {times} times.")?,
        }
        let mut shown: Vec<&str> = Vec::new();
        for evidence in &finding.evidence {
            let Some(message) = evidence.message.as_deref() else { break };
            if shown.len() == 2 || shown.contains(&message) {
                continue;
            }
            shown.push(message);
            match evidence.source.and_then(|id| self.sources.get(id.index())) {
                Some(source) if self.sources.len() > 1 => {
                    write!(f, "    {}, {}", Safe(&source.name), source.unit)?;
                }
                Some(source) => write!(f, "    {}", source.unit)?,
                None => write!(f, "    event")?,
            }
            writeln!(f, " {}: {}", evidence.position, Safe(message))?;
        }
        if finding.verdict == Verdict::Suspected {
            writeln!(f, "    Path: {}", Safe(finding.path_labels.join(" → ")))?;
        }
        if !finding.fix.is_empty() {
            writeln!(f, "    Fix: {}", Safe(&finding.fix))?;
        }
        Ok(())
    }

    fn write_components(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = &self.components[..self.components.len().min(SHOWN)];
        let width = shown.iter().map(|c| c.name.chars().count().min(60)).fold(9, usize::max);
        writeln!(
            f,
            "\n{:width$}  events  encrypted  states  transitions  depends on",
            "COMPONENT"
        )?;
        for c in shown {
            let (name, events, hidden) = (Safe(&c.name), c.events, c.encrypted_events);
            write!(
                f,
                "{name:width$}  {events:6}  {hidden:9}  {:6}  {:11}",
                c.states, c.transitions
            )?;
            writeln!(f, "  {}", Safe(list(&c.depends_on)))?;
        }
        write_rest(f, self.components.len())
    }

    fn write_measures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells: BTreeMap<_, _> =
            self.findings.iter().map(|x| ((&x.measure, &x.component), x)).collect();
        let mut rows: BTreeMap<_, [usize; 5]> = BTreeMap::new();
        for finding in cells.into_values() {
            rows.entry(&finding.measure).or_default()[finding.verdict as usize] += 1;
        }
        let width = rows.keys().map(|id| id.as_str().len().min(60)).fold(7, usize::max);
        let columns = ["violated", "suspected", "unknown", "holds", "not-exercised"];
        writeln!(f, "\n{:width$}  {}  (components)", "MEASURE", columns.join("  "))?;
        for (measure, counts) in rows {
            write!(f, "{:width$}", Safe(measure))?;
            for (column, count) in columns.iter().zip(counts) {
                let cell = if count == 0 { "-".to_owned() } else { count.to_string() };
                write!(f, "  {cell:>0$}", column.len())?;
            }
            f.write_char('\n')?;
        }
        Ok(())
    }
}

fn write_rest(f: &mut fmt::Formatter<'_>, total: usize) -> fmt::Result {
    if total > SHOWN {
        writeln!(f, "  … and {} more in the full report", total - SHOWN)
    } else {
        Ok(())
    }
}
