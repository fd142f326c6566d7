//! Unpacks each `lexicon/NAME.zst` to `$OUT_DIR/NAME`, for the library to embed and read in place.

use std::fs::{self, File};
use std::path::PathBuf;
use std::{env, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=lexicon");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    for file in fs::read_dir("lexicon")? {
        let path = file?.path();
        if let (Some(name), Some(extension)) = (path.file_stem(), path.extension())
            && extension == "zst"
        {
            zstd::stream::copy_decode(File::open(&path)?, File::create(out.join(name))?)?;
        }
    }
    Ok(())
}
