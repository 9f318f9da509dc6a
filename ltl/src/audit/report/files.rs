//! Writing a report to a folder.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use lts::{System, TransitionId};

use super::{Report, Verdict};

/// A file of a report could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {source}", path.display())]
#[non_exhaustive]
pub struct WriteError {
    /// The file or folder.
    pub path: PathBuf,
    /// The cause.
    pub source: io::Error,
}

impl Report {
    /// Writes `report.json`, `dependencies.dot`, and in `models/` each completed model as DOT, with
    /// the paths of its findings in red, and as JSON. The folder is made if it is missing.
    pub fn write_to(&self, folder: impl AsRef<Path>) -> Result<(), WriteError> {
        let folder = folder.as_ref();
        write(&folder.join("report.json"), |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            writeln!(out)
        })?;
        if !self.dependencies_dot.is_empty() {
            write(&folder.join("dependencies.dot"), |out| {
                out.write_all(self.dependencies_dot.as_bytes())
            })?;
        }
        let mut paths: HashMap<&str, Vec<TransitionId>> = HashMap::default();
        for finding in self.findings.iter().filter(|finding| finding.verdict <= Verdict::Suspected)
        {
            paths.entry(&finding.component).or_default().extend(&finding.path);
        }
        for (index, component) in self.components.iter().enumerate() {
            let Some(model) = &component.model else { continue };
            let path = paths.get(component.name.as_str()).map_or(&[][..], Vec::as_slice);
            let file =
                |ending| folder.join("models").join(file_name(index, &component.name, ending));
            write(&file("dot"), |out| out.write_all(model.to_dot_highlighting(path).as_bytes()))?;
            write(&file("json"), |out| Ok(serde_json::to_writer(out, model)?))?;
        }
        Ok(())
    }

    /// Writes the events of the audited system as `events.jsonl`, masked as this report is.
    pub fn write_events_to(
        &self,
        system: &System,
        folder: impl AsRef<Path>,
    ) -> Result<(), WriteError> {
        let secrets = self.secrets.as_ref().unwrap_or_else(|| system.log().secrets());
        write(&folder.as_ref().join("events.jsonl"), |out| system.write_events(secrets, out))
    }
}

/// The number keeps apart names that differ only in letter case or punctuation.
fn file_name(index: usize, name: &str, ending: &str) -> String {
    let portable =
        |c: char| if c.is_ascii_alphanumeric() || matches!(c, '.' | '-') { c } else { '_' };
    format!("{}-{}.{ending}", index + 1, name.chars().take(64).map(portable).collect::<String>())
}

fn write(
    path: &Path,
    content: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), WriteError> {
    let attempt = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut out = BufWriter::new(File::create(path)?);
        content(&mut out)?;
        out.flush()
    };
    attempt().map_err(|source| WriteError { path: path.into(), source })
}
