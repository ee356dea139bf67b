//! Tells bitcode from a linker's other inputs. Both are usually called `NAME.o`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub(crate) fn is_bitcode_file(path: &Path) -> bool {
    // Opening a named pipe would block.
    if !path.is_file() {
        return false;
    }
    let mut magic = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    read.is_ok() && pareir_bitcode::is_bitcode(&magic)
}
