//! The file system, as the gate asks about it.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use authlens_gate::Disk;

const LARGEST_FILE: u64 = 1 << 20;

pub(crate) struct RealDisk {
    home: Option<String>,
}

impl RealDisk {
    pub(crate) fn with_home(home: &Path) -> Self {
        RealDisk { home: home.to_str().map(str::to_owned) }
    }
}

impl Disk for RealDisk {
    fn exists(&self, path: &str) -> bool {
        fs::symlink_metadata(path).is_ok()
    }

    fn link(&self, path: &str) -> Option<String> {
        let target = fs::read_link(path).ok()?;
        // A name that is not text cannot be followed further, so it is made a loop, which leads nowhere.
        Some(dunce::simplified(&target).to_str().unwrap_or(path).to_owned())
    }

    fn read(&self, path: &str) -> Option<String> {
        // What `/proc` holds differs for each reader, and there a file's size is 0.
        fs::metadata(path).ok().filter(|file| file.is_file() && (1..=LARGEST_FILE).contains(&file.len()))?;
        let mut bytes = Vec::new();
        File::open(path).ok()?.take(LARGEST_FILE).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn home(&self) -> Option<&str> {
        self.home.as_deref()
    }
}
