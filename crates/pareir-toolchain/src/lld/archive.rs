//! Reads the members of an archive, and writes a copy with stubs in place of its bitcode.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fs, ptr};

use anyhow::{Context, Result};
use object::read::archive::{ArchiveFile, ArchiveMember, ArchiveOffset};
use rustc_hash::FxHashMap;

use super::scratch;

pub(super) struct Archive {
    path: PathBuf,
    bytes: Vec<u8>,
}

pub(super) fn is_or_holds_bitcode(path: &Path) -> bool {
    // Opening a named pipe would block.
    let Some(Ok(bytes)) = path.is_file().then(|| fs::read(path)) else { return false };
    if pareir_bitcode::is_bitcode(&bytes) {
        return true;
    }
    let archive = Archive { path: path.to_owned(), bytes };
    let is_bitcode = |member: &ArchiveMember<'_>| {
        archive.content(member).is_ok_and(|content| pareir_bitcode::is_bitcode(&content))
    };
    archive.members().is_ok_and(|members| members.iter().any(is_bitcode))
}

impl Archive {
    pub(super) fn read(path: &str) -> Result<Self> {
        Ok(Self { path: path.into(), bytes: scratch::read(path)? })
    }

    pub(super) fn member_at(&self, offset: u64) -> Result<Vec<u8>> {
        let member = ArchiveFile::parse(&self.bytes[..])?.member(ArchiveOffset(offset))?;
        Ok(self.content(&member)?.into_owned())
    }

    /// The archive with `stubs`, by offset, in place of those members. Other bitcode is left out,
    /// since the link did not take it.
    pub(super) fn with_stubs(&self, stubs: &FxHashMap<u64, &[u8]>) -> Result<Vec<u8>> {
        let mut kept: Vec<(Vec<u8>, Cow<'_, [u8]>)> = Vec::new();
        for member in self.members()? {
            let name = member.name().rsplit(|&byte| byte == b'/').next().unwrap_or_default();
            if let Some(&stub) = stubs.get(&self.offset_of(&member)?) {
                kept.push((name.to_vec(), stub.into()));
                continue;
            }
            let content = self.content(&member)?;
            if !pareir_bitcode::is_bitcode(&content) {
                kept.push((name.to_vec(), content));
            }
        }

        let names = kept.iter().map(|(name, _)| name.clone()).collect();
        let mut builder = ar::GnuBuilder::new(Vec::new(), names);
        for (name, content) in kept {
            builder.append(&ar::Header::new(name, content.len() as u64), &content[..])?;
        }
        Ok(builder.into_inner()?)
    }

    fn members(&self) -> Result<Vec<ArchiveMember<'_>>> {
        let members = ArchiveFile::parse(&self.bytes[..])?.members();
        Ok(members.collect::<object::Result<_>>()?)
    }

    /// Where the member's header starts, by which lld tells members of one name apart.
    fn offset_of(&self, member: &ArchiveMember<'_>) -> Result<u64> {
        let header = member.header().context("the archive is in AIX's format")?;
        Ok((ptr::from_ref(header).addr() - self.bytes.as_ptr().addr()) as u64)
    }

    fn outside_file(&self, member: &ArchiveMember<'_>) -> Option<PathBuf> {
        let name = String::from_utf8_lossy(member.name());
        member.is_thin().then(|| self.path.with_file_name("").join(&*name))
    }

    fn content<'a>(&'a self, member: &ArchiveMember<'a>) -> Result<Cow<'a, [u8]>> {
        match self.outside_file(member) {
            Some(file) => Ok(scratch::read(file)?.into()),
            None => Ok(member.data(&self.bytes[..])?.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashMap;

    use super::Archive;

    #[test]
    fn stubs_replace_the_members_that_were_taken_and_other_bitcode_goes() {
        let members: [(&str, &[u8]); 4] = [
            ("same.o", b"BC\xC0\xDEleft"),
            ("same.o", b"BC\xC0\xDEtaken"),
            ("a-name-longer-than-a-header.o", b"\x7fELF!"),
            ("last.o", b"\x7fELF"),
        ];
        let names = members.iter().map(|(name, _)| name.as_bytes().to_vec()).collect();
        let mut builder = ar::GnuBuilder::new(Vec::new(), names);
        for (name, content) in members {
            builder.append(&ar::Header::new(name.into(), content.len() as u64), content).unwrap();
        }
        let archive = Archive { path: "lib.a".into(), bytes: builder.into_inner().unwrap() };
        let offset = archive.offset_of(&archive.members().unwrap()[1]).unwrap();
        assert_eq!(archive.member_at(offset).unwrap(), members[1].1);

        let stubs = FxHashMap::from_iter([(offset, &b"stub"[..])]);
        let copy = Archive { path: "copy.a".into(), bytes: archive.with_stubs(&stubs).unwrap() };
        let copied = copy.members().unwrap();
        let copied = copied.iter().map(|member| {
            (str::from_utf8(member.name()).unwrap(), member.data(&copy.bytes[..]).unwrap())
        });
        assert_eq!(Vec::from_iter(copied), [("same.o", &b"stub"[..]), members[2], members[3]]);
    }
}
