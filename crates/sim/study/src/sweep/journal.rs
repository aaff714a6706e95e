//! The state in a sweep's folder, from which a killed sweep continues.
//!
//! `study.json` identifies the sweep's inputs. `finished.jsonl` gets a line as each run ends. A
//! line that a kill cut short is dropped when the folder is next opened.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use flaneur_file::{AtomicFile, FileError, Place, StoredFormat, parse_json, read_text};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::results::{RunId, RunResult};

const FORMAT: StoredFormat = StoredFormat::new("sweep", 1);
const STUDY: &str = "study.json";
const FINISHED: &str = "finished.jsonl";

/// A hash of the `Debug` output of `inputs`, in hexadecimal.
pub(super) fn digest(inputs: impl std::fmt::Debug) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(format!("{inputs:?}").as_bytes()))
}

/// Identifies a sweep's inputs. Seeds are not part of it, so more can be added later.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    version: u32,
    /// The release that made the runs. Another release may simulate differently, so runs are not
    /// mixed.
    flaneur: String,
    /// A digest of the inputs that all variants share.
    inputs: String,
    varied: Vec<String>,
    variants: Vec<Variant>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Variant {
    values: Vec<String>,
    inputs: String,
}

impl Manifest {
    /// Takes a [`digest`] of the shared inputs, the varied fields, and each variant's values with a
    /// digest of its own inputs.
    pub fn new(
        inputs: String,
        varied: Vec<String>,
        variants: impl IntoIterator<Item = (Vec<String>, String)>,
    ) -> Self {
        let variants = variants.into_iter().map(|(values, inputs)| Variant { values, inputs });
        let (version, flaneur) = (FORMAT.version(), env!("CARGO_PKG_VERSION").to_owned());
        Self { version, flaneur, inputs, varied, variants: variants.collect() }
    }

    /// Adds the new variants of `asked`, and returns the number of each of its variants. If `asked`
    /// is another study, the error says how it differs.
    fn admit(&mut self, asked: &Self) -> Result<Vec<usize>, String> {
        const OTHER_INPUTS: &str = "another city, scenario or flags";
        if self.flaneur != asked.flaneur {
            return Err(format!("version {} of Flaneur", self.flaneur));
        } else if self.varied != asked.varied {
            return Err(match self.varied.join(", ") {
                fields if fields.is_empty() => "no field varied".to_owned(),
                fields => format!("{fields} varied"),
            });
        } else if self.inputs != asked.inputs {
            return Err(OTHER_INPUTS.to_owned());
        }
        let number = |variant: &Variant| match self
            .variants
            .iter()
            .position(|known| known.values == variant.values)
        {
            Some(index) if self.variants[index] == *variant => Ok(index + 1),
            Some(_) => Err(OTHER_INPUTS.to_owned()),
            None => {
                self.variants.push(variant.clone());
                Ok(self.variants.len())
            }
        };
        asked.variants.iter().map(number).collect()
    }
}

/// A sweep's finished runs. The folder is locked while this exists.
#[derive(Debug)]
pub(super) struct Journal {
    path: PathBuf,
    file: File,
    numbers: Vec<usize>,
    finished: FxHashMap<RunId, RunResult>,
}

impl Journal {
    /// Opens or creates a sweep's folder. Fails if it holds finished runs with other inputs.
    pub fn open(folder: &Path, manifest: &Manifest) -> Result<Self, FileError> {
        let (about, path) = (folder.join(STUDY), folder.join(FINISHED));
        flaneur_file::refuse_to_replace_document(&about)?;
        if !about.exists() && folder.join("runs.csv").exists() {
            let cause = format!("it has a runs.csv with no {STUDY}; choose another folder");
            return Err(FileError::new(folder, cause));
        }
        std::fs::create_dir_all(folder).map_err(|cause| FileError::io(folder, &cause))?;
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = file.map_err(|cause| FileError::io(&path, &cause))?;
        // Some cluster file systems have no locks, so only a held lock is an error.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(FileError::new(folder, "another sweep is at work in this folder"));
        }
        // Check the version first: reading repairs the journal, which must not happen to a newer
        // one.
        let described = read_text(&about);
        FORMAT.check_version_in_text(described.as_deref().unwrap_or(""), &about)?;
        let mut journal = Self { path, file, numbers: Vec::new(), finished: FxHashMap::default() };
        journal.read()?;

        let mut known = if journal.finished.is_empty() {
            manifest.clone()
        } else {
            parse_json(&described?, &about)?
        };
        journal.numbers = known.admit(manifest).map_err(|difference| {
            let cause = format!(
                "it holds the runs of another study, made with {difference}; choose another folder, or delete this one"
            );
            FileError::new(folder, cause)
        })?;
        if about.exists() {
            remove_scratch(folder);
        }
        AtomicFile::write_with(&about, |file| writeln!(file, "{:#}", serde_json::json!(known)))?;
        Ok(journal)
    }

    fn read(&mut self) -> Result<(), FileError> {
        let fault = |cause| FileError::io(&self.path, &cause);
        let (mut reader, mut line, mut sound) = (BufReader::new(&self.file), Vec::new(), 0);
        for number in 1.. {
            line.clear();
            reader.read_until(b'\n', &mut line).map_err(fault)?;
            if !line.ends_with(b"\n") {
                break;
            }
            let (id, run) = serde_json::from_slice(&line).map_err(|_| {
                let cause = "this record is damaged; delete the line, and its run is made again";
                FileError::at(&self.path, Place::Line(number), cause)
            })?;
            self.finished.insert(id, run);
            sound += line.len() as u64;
        }
        self.file.set_len(sound).map_err(fault)?;
        self.file.seek(SeekFrom::End(0)).map(drop).map_err(fault)
    }

    /// The number of each variant, from 1. Numbers do not change when more variants are added.
    pub fn numbers(&self) -> &[usize] {
        &self.numbers
    }

    /// A run, if it is finished.
    pub fn get(&self, id: RunId) -> Option<&RunResult> {
        self.finished.get(&id)
    }

    /// Appends a run, and returns once it is on disk.
    pub fn add(&mut self, id: RunId, run: RunResult) -> Result<(), FileError> {
        let mut append = || -> io::Result<()> {
            let mut line = serde_json::to_vec(&(id, &run))?;
            line.push(b'\n');
            self.file.write_all(&line)?;
            self.file.sync_data()
        };
        append().map_err(|cause| FileError::io(&self.path, &cause))?;
        self.finished.insert(id, run);
        Ok(())
    }
}

/// Removes the unfinished [`AtomicFile`]s of killed runs. Errors are ignored, because such files do
/// no harm.
fn remove_scratch(folder: &Path) {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|it| it.file_name().to_string_lossy().starts_with(".flaneur-")) {
        let _ = std::fs::remove_file(entry.path());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Figures;

    fn manifest(inputs: &str, values: &[&str]) -> Manifest {
        let variants = values.iter().map(|&it| (vec![it.to_owned()], it.to_owned()));
        Manifest::new(inputs.to_owned(), vec!["people".to_owned()], variants)
    }

    fn run(seed: u64) -> (RunId, RunResult) {
        let mut figures = Figures::default();
        figures.put("z", 0.1234);
        figures.put("a", seed as f64);
        (RunId { variant: 1, seed }, RunResult::new("0f".to_owned(), Vec::new(), figures))
    }

    #[test]
    fn a_record_that_was_cut_short_is_dropped_and_the_rest_kept() {
        let (folder, manifest) = (tempfile::tempdir().unwrap(), manifest("a", &["1"]));
        let open = || Journal::open(folder.path(), &manifest).unwrap();
        let mut journal = open();
        [1, 2].map(run).into_iter().for_each(|(id, run)| journal.add(id, run).unwrap());
        journal.file.set_len(journal.file.metadata().unwrap().len() - 5).unwrap();
        drop(journal);
        open().add(run(3).0, run(3).1).unwrap();
        let kept = [1, 2, 3].map(|seed| open().get(run(seed).0).cloned());
        assert_eq!(kept, [Some(run(1).1), None, Some(run(3).1)]);
    }

    #[test]
    fn the_frozen_sample_of_version_1_keeps_its_finished_runs() {
        let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/formats/1/sweep");
        let folder = tempfile::tempdir().unwrap();
        std::fs::copy(sample.join(FINISHED), folder.path().join(FINISHED)).unwrap();
        // Runs of two releases are never mixed, so the sample is relabelled with this release.
        let mut about: serde_json::Value =
            serde_json::from_slice(&std::fs::read(sample.join(STUDY)).unwrap()).unwrap();
        about["flaneur"] = env!("CARGO_PKG_VERSION").into();
        std::fs::write(folder.path().join(STUDY), about.to_string()).unwrap();
        let digest = |it: &serde_json::Value| it["inputs"].as_str().unwrap().to_owned();
        let variant = (vec!["4".into()], digest(&about["variants"][0]));
        let manifest = Manifest::new(digest(&about), vec!["people".into()], [variant]);
        let journal = Journal::open(folder.path(), &manifest).unwrap();
        let kept = [1, 2, 3].map(|seed| journal.get(RunId { variant: 1, seed }).is_some());
        assert_eq!(kept, [true, true, false]);
    }

    #[test]
    fn a_folder_serves_one_study_and_one_sweep_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let open = |manifest| Journal::open(folder.path(), &manifest).map_err(|fault| fault.cause);
        drop(open(manifest("nothing finished", &["5"])));
        let mut journal = open(manifest("a", &["1", "2"])).unwrap();
        journal.add(run(1).0, run(1).1).unwrap();
        assert!(open(manifest("a", &["1"])).unwrap_err().contains("another sweep"));
        drop(journal);
        assert!(open(manifest("b", &["1"])).unwrap_err().contains("another study"));
        assert_eq!(open(manifest("a", &["0", "2"])).unwrap().numbers(), [3, 2]);
    }
}
