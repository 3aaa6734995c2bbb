//! A library to race against, in a Python process that lives as long as the benchmark.
//!
//! The process keeps its own time, so neither its start nor the pipe counts against it.
//! `peers/serve.py` has the protocol.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use mountain_goat_runtime::Tensor;
use mountain_goat_tensor::npy;
use serde_json::{Value, from_value, json};
use tempfile::TempDir;

use crate::affinity::on_first_cpu;
use crate::turns::Runner;
use crate::workbench::root;

pub struct Peer {
    /// The library and its version.
    pub description: String,
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Peer {
    /// numpy on one thread. OpenBLAS chooses its kernels for this CPU, or for the `core` named.
    pub fn numpy(core: Option<&str>) -> Result<Self> {
        let mut command = Self::command("with_numpy.py");
        command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        command.envs(core.map(|it| ("OPENBLAS_CORETYPE", it)));
        command.envs([("OPENBLAS_NUM_THREADS", "1"), ("VECLIB_MAXIMUM_THREADS", "1")]);
        Self::start(command)
    }

    /// The command for a script in `peers/`.
    pub fn command(script: &str) -> Command {
        Self::command_in("target/python", script)
    }

    /// A script that needs the environment which has PyTorch and JAX, on one thread.
    pub fn beside_pytorch(script: &str) -> Result<Self> {
        Self::start(Self::command_beside_pytorch(script))
    }

    /// The command for such a script.
    pub fn command_beside_pytorch(script: &str) -> Command {
        Self::command_in("target/pytorch", script)
    }

    fn command_in(environment: &str, script: &str) -> Command {
        let mut command = Command::new(root().join(environment).join("bin/python"));
        command.arg("-B").arg(root().join("shared/bench/peers").join(script));
        command
    }

    /// Starts one for a single thread.
    pub fn start(command: Command) -> Result<Self> {
        on_first_cpu(|| Self::start_on_any_cpu(command))?
    }

    pub fn onnx_runtime(threads: usize) -> Result<Self> {
        let mut command = Self::command("with_onnxruntime.py");
        command.arg(threads.to_string());
        if threads == 1 { Self::start(command) } else { Self::start_on_any_cpu(command) }
    }

    fn start_on_any_cpu(mut command: Command) -> Result<Self> {
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process =
            process.context("cannot start Python; `./run-all.sh bench` sets it up")?;
        let replies = BufReader::new(process.stdout.take().expect("it is piped"));
        let mut peer = Self { description: String::new(), process, replies };
        peer.description = from_value(peer.reply()?)?;
        Ok(peer)
    }

    /// Chooses what is timed from now on, and gives the results of one call.
    pub fn prepare(&mut self, task: &str, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
        let (folder, mut files) = (TempDir::new()?, Vec::new());
        for (i, input) in inputs.iter().enumerate() {
            files.push(folder.path().join(format!("input_{i}.npy")));
            fs::write(&files[i], npy::write(input.view()))?;
        }
        let request = json!({ "task": task, "inputs": files, "folder": folder.path() });
        let results: Vec<String> = from_value(self.ask(&request)?)?;
        results.iter().map(|file| Ok(npy::read(&fs::read(file)?)?)).collect()
    }

    fn ask(&mut self, request: &Value) -> Result<Value> {
        writeln!(self.process.stdin.as_ref().expect("it is piped"), "{request}")?;
        self.reply()
    }

    fn reply(&mut self) -> Result<Value> {
        let mut line = String::new();
        ensure!(self.replies.read_line(&mut line)? > 0, "the Python peer has ended");
        Ok(line.parse()?)
    }
}

impl Runner for Peer {
    fn time(&mut self, calls: u32) -> Result<f64> {
        Ok(from_value(self.ask(&json!({ "calls": calls }))?)?)
    }
}

impl Drop for Peer {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}
