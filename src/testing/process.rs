//! Running a process that may never end, or never stop printing.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

const MOST_OUTPUT_MIB: u64 = 64;

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// The output goes to files, since a pipe that nobody reads would block the process.
pub fn finish(command: &mut Command, time_limit: Duration) -> io::Result<Finished> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child = command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let status = wait(&mut child, time_limit, [&stdout, &stderr]).inspect_err(|_| {
        _ = child.kill();
        _ = child.wait();
    })?;
    Ok(Finished { status, stdout: contents(stdout)?, stderr: String::from_utf8_lossy(&contents(stderr)?).into() })
}

fn wait(child: &mut Child, time_limit: Duration, outputs: [&File; 2]) -> io::Result<ExitStatus> {
    let started = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if started.elapsed() > time_limit {
            return Err(io::Error::other(format!("no answer in {} s", time_limit.as_secs())));
        }
        if outputs[0].metadata()?.len() + outputs[1].metadata()?.len() > MOST_OUTPUT_MIB << 20 {
            return Err(io::Error::other(format!("more than {MOST_OUTPUT_MIB} MiB of output")));
        }
        thread::sleep(Duration::from_millis(2));
    }
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
