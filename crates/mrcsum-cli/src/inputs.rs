//! The documents that the command line names.

use std::io::IsTerminal;
use std::iter::once_with;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use mrcsum::formats::{Entries, Reader};

use crate::console::Console;
use crate::output_file::is_device;
use crate::overlap::check_apart;
use crate::stop::Outcome;

/// A pipe that stays open this long after its first record is taken to have more.
const PIPE_WAIT: Duration = Duration::from_millis(250);

/// The entries of all `inputs`. None, or `-`, is standard input.
pub(crate) fn entries(
    reader: Reader,
    inputs: &[PathBuf],
    console: &Console,
) -> Outcome<Entries<'static>> {
    // The shell may have sent standard output into an input, and on Unix this is its name.
    if Path::new("/dev/stdout").is_file() {
        check_apart(Path::new("/dev/stdout"), inputs)?;
    }
    let inputs = if inputs.is_empty() { vec!["-".into()] } else { inputs.to_vec() };
    if inputs.iter().any(|path| is_standard(path)) && std::io::stdin().is_terminal() {
        console.note("reading from the terminal; end with Ctrl-D");
    }
    if are_stored(&inputs) {
        let (reader, inputs) = (reader.clone(), inputs.clone());
        console.expect(move || inputs.iter().flat_map(|path| reader.open(path)).count());
    }
    Ok(Box::new(inputs.into_iter().flat_map(move |path| {
        if is_standard(&path) { reader.read("-", std::io::stdin()) } else { reader.open(path) }
    })))
}

fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether the inputs can be read twice, and never have to be waited for.
fn are_stored(inputs: &[PathBuf]) -> bool {
    !inputs.is_empty() && !inputs.iter().any(|path| is_standard(path) || is_device(path))
}

/// Whether the `entries` of `inputs` are two or more, and the entries again.
pub(crate) fn has_several(
    mut entries: Entries<'static>,
    inputs: &[PathBuf],
) -> (bool, Entries<'static>) {
    let first = entries.next();
    let (tell, told) = mpsc::channel();
    let reading = std::thread::spawn(move || {
        let second = entries.next();
        // Nobody listens if that took too long.
        let _ = tell.send(second.is_some());
        second.into_iter().chain(entries)
    });
    let wait = if are_stored(inputs) { Duration::MAX } else { PIPE_WAIT };
    let rest =
        once_with(|| reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    (told.recv_timeout(wait).unwrap_or(true), Box::new(first.into_iter().chain(rest.flatten())))
}
