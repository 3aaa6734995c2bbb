//! Starts `chromedriver` and speaks WebDriver to it: JSON over HTTP on the loopback interface.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::Agent;

const BROWSERS: &[&str] = &["chromium", "chromium-browser", "google-chrome"];

const FLAGS: &[&str] = &[
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

/// A running `chromedriver` and the one browser that it controls.
pub struct Session {
    driver: Child,
    agent: Agent,
    url: String,
    folder: TempDir,
}

impl Session {
    pub fn start() -> Option<Self> {
        let (Some(browser), Some(driver)) = (find(BROWSERS), find(&["chromedriver"])) else {
            crate::skip("Chromium or chromedriver is not on the PATH");
            return None;
        };

        let folder = TempDir::new().expect("cannot make a temporary folder");
        let mut flags: Vec<_> = FLAGS.iter().map(|flag| flag.to_string()).collect();
        let profile = folder.path().join("profile");
        flags.push(format!("--user-data-dir={}", profile.display()));
        // Chromium's sandbox refuses to run as root, and a new folder belongs to the current user.
        if folder.path().metadata().is_ok_and(|made| made.uid() == 0) {
            flags.push("--no-sandbox".into());
        }

        let mut driver = Command::new(driver)
            .arg("--port=0")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("cannot start chromedriver");
        let config = Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(Duration::from_secs(300)));
        let mut session = Self {
            url: format!("http://127.0.0.1:{}", port_of(&mut driver)),
            agent: config.build().into(),
            driver,
            folder,
        };
        let capabilities = json!({ "alwaysMatch": {
            "goog:chromeOptions": { "binary": browser, "args": flags },
            "goog:loggingPrefs": { "browser": "SEVERE" },
        }});
        let reply = session.post("session", json!({ "capabilities": capabilities }));
        session.url += "/session/";
        session.url += reply["sessionId"].as_str().expect("the reply has no id");
        Some(session)
    }

    /// A folder that lasts as long as the browser.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Sends a command and gives its result.
    pub fn post(&self, command: &str, body: Value) -> Value {
        let request = self.agent.post(format!("{}/{command}", self.url));
        let mut response = request
            .content_type("application/json")
            .send(body.to_string())
            .expect("chromedriver does not answer");
        let reader = BufReader::new(response.body_mut().as_reader());
        let mut reply: Value = serde_json::from_reader(reader).expect("the reply is not JSON");
        let value = reply["value"].take();
        let message = &value["message"];
        assert!(response.status().is_success(), "{command}: {message}");
        value
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.agent.delete(&self.url).call();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}

/// The first of these programs that is on the `PATH`.
fn find(names: &[&str]) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    names
        .iter()
        .flat_map(|name| env::split_paths(&path).map(move |folder| folder.join(name)))
        .find(|program| program.is_file())
}

/// Waits for `chromedriver` to say which port it took.
fn port_of(driver: &mut Child) -> u16 {
    let output = driver.stdout.take().expect("its output is piped");
    let mut lines = BufReader::new(output).lines().map_while(Result::ok);
    let port = lines.find_map(|line| {
        let (_, port) = line.split_once("started successfully on port ")?;
        port.trim_end_matches('.').parse().ok()
    });
    // A pipe that nobody reads would fill up and stop the driver.
    thread::spawn(move || lines.for_each(drop));
    port.expect("chromedriver did not start")
}
