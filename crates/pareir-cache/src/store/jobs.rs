//! The results of a link's jobs: one file for each, which holds a list of blobs.

use std::{fs, io};

use super::folder::{Folder, mark_used};
use super::format::Entry;

/// The start of every job file. Its last four bytes are the version of the format.
const HEADER: &[u8] = b"pareir-job\0\0\x01\0\0\0";

/// Each entry's key tells how many follow, so a file that is cut off between two is noticed.
fn entry_key(job: u128, entries_after: usize) -> u128 {
    job.wrapping_add(entries_after as u128)
}

impl Folder {
    /// The blobs stored under `key`, if they are all there and undamaged.
    pub fn find_job(&self, key: u128) -> Option<Vec<Vec<u8>>> {
        let path = self.job_path(key);
        let file = fs::read(&path).ok()?;
        let mut rest = file.strip_prefix(HEADER)?;
        let entries = Vec::from_iter(std::iter::from_fn(|| Entry::read(&mut rest)));
        let mut from_the_end = entries.iter().rev().enumerate();
        let is_whole = !entries.is_empty()
            && from_the_end
                .all(|(after, entry)| entry.key == entry_key(key, after) && entry.is_intact());
        if !is_whole {
            return None;
        }
        _ = mark_used(&path);
        Some(entries.iter().map(|entry| entry.blob.to_vec()).collect())
    }

    /// The folder may be over its limit afterwards, until [`Self::trim`].
    pub fn keep_job(&self, key: u128, blobs: &[&[u8]]) -> io::Result<()> {
        let mut file = HEADER.to_vec();
        for (index, blob) in blobs.iter().enumerate() {
            u32::try_from(blob.len()).map_err(|_| io::ErrorKind::FileTooLarge)?;
            Entry::new(entry_key(key, blobs.len() - 1 - index), blob).write(&mut file);
        }
        if file.len() as u64 > self.size_limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.publish(&self.job_path(key), &file)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::Folder;

    const BLOBS: [&[u8]; 3] = [b"object", b"", b"warning"];

    #[test]
    fn a_job_is_found_only_whole_and_under_its_own_key() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder { path: root.path().join("cache"), size_limit: 1 << 20 };
        folder.keep_job(7, &BLOBS).unwrap();
        assert_eq!(folder.find_job(7).unwrap(), BLOBS);

        let file = fs::read(folder.job_path(7)).unwrap();
        fs::write(folder.job_path(9), &file).unwrap();
        assert_eq!(folder.find_job(9), None);
        for position in 0..file.len() {
            fs::write(folder.job_path(7), &file[..position]).unwrap();
            assert_eq!(folder.find_job(7), None, "cut at {position}");
            let mut damaged = file.clone();
            damaged[position] ^= 1;
            fs::write(folder.job_path(7), damaged).unwrap();
            assert_eq!(folder.find_job(7), None, "damaged at {position}");
        }
    }

    #[test]
    fn jobs_are_counted_trimmed_and_cleared() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder { path: root.path().into(), size_limit: 250 };
        for key in 0..5 {
            folder.keep_job(key, &BLOBS).unwrap();
        }
        assert_eq!(folder.usage().unwrap().jobs, 5);
        folder.trim().unwrap();
        assert_eq!(folder.usage().unwrap().jobs, 2);
        folder.clear().unwrap();
        assert_eq!(folder.usage().unwrap().bytes, 0);
    }
}
