//! Leaves no temporary file, and no half-written one, when a signal ends the process.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Temporaries {
    paths: Vec<PathBuf>,
    is_watched: bool,
}

/// A signal takes effect only once it has this lock, which it never gives back.
static TEMPORARIES: Mutex<Temporaries> = Mutex::new(Temporaries { paths: Vec::new(), is_watched: false });

fn lock() -> MutexGuard<'static, Temporaries> {
    TEMPORARIES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Creates a file or a folder that a signal removes, for as long as it keeps its name.
pub(crate) fn temporary<T: AsRef<Path>>(create: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let mut temporaries = lock();
    if !temporaries.is_watched {
        #[cfg(unix)]
        signals::watch()?;
        temporaries.is_watched = true;
    }
    let created = create()?;
    temporaries.paths.retain(|path| path.exists());
    temporaries.paths.push(created.as_ref().to_owned());
    Ok(created)
}

/// Makes a signal wait for the last step of work on a [`temporary`] file.
pub(crate) fn deferred<T>(work: impl FnOnce() -> T) -> T {
    let _held = lock();
    work()
}

#[cfg(unix)]
mod signals {
    use std::{fs, io, thread};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    pub(super) fn watch() -> io::Result<()> {
        let ignored = ignored();
        let watched = [SIGHUP, SIGINT, SIGTERM, SIGXFSZ].into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
        let mut signals = Signals::new(watched)?;
        let wait = move || {
            // Once caught, a limit on a file's size is an ordinary error of the write.
            if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
                let temporaries = super::lock();
                // There is nowhere left to report a failure.
                for path in &temporaries.paths {
                    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
                }
                let _ = emulate_default_handler(signal);
            }
        };
        thread::Builder::new().spawn(wait).map(drop)
    }

    /// A bit for each signal that the parent has switched off. Where the system does not say, `nohup` may have.
    fn ignored() -> u64 {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
        mask.unwrap_or(1 << (SIGHUP - 1))
    }
}
