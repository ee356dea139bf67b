//! Splits a session's module into partitions that can be compiled apart.

use std::num::NonZeroUsize;

use pareir_link::{PartitionCount, Partitions, Purpose};
use rayon::prelude::*;

use crate::{Error, ErrorKind, Session};

/// The bitcode of each partition.
pub fn split(session: &Session, count: NonZeroUsize) -> Result<Vec<Vec<u8>>, Error> {
    let cx = &*session.engine.cx;
    session.engine.pool.install(|| {
        let program = session.input.snapshot.module.clone();
        let count = PartitionCount::Exactly(count);
        let partitions =
            Partitions::new(cx, program, Purpose::GenerateCode, count).with_unique_aliases();
        let encode = |index| {
            let encoded = pareir_bitcode::encode(cx, &partitions.module(index))
                .map_err(|cause| Error::new(ErrorKind::Input, cause.to_string()))?;
            let mut bytes = Vec::new();
            encoded.write_to(&mut bytes).expect("a vector takes any bytes");
            Ok(bytes)
        };
        // The error is that of the first partition that has one, whichever thread is fastest.
        let outcomes: Vec<_> = (0..partitions.count()).into_par_iter().map(encode).collect();
        outcomes.into_iter().collect()
    })
}
