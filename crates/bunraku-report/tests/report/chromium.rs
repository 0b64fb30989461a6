//! Headless Chromium without a network, driven through its DevTools pipe.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use tempfile::TempDir;

/// Chromium reads commands from descriptor 3 and answers on 4. The time limit ends a hung browser.
const LAUNCH: &str = "exec timeout 120 unshare --net --map-root-user chromium --headless --no-sandbox --disable-gpu \
    --remote-debugging-pipe --user-data-dir=\"$1\" 3<&0 4>&1 >/dev/null 2>&1";

pub struct Chromium {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    last_id: u64,
    _profile: TempDir,
}

impl Chromium {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", LAUNCH, "sh"]).arg(profile.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Chromium { process, answers, session: Value::Null, last_id: 0, _profile: profile };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}));
        browser.session = attached["sessionId"].clone();
        browser.call("Page.enable", json!({}));
        browser
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        let mut request = json!({"id": id, "method": method, "params": params});
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        let answer = self.wait(|message| message["id"] == id);
        assert!(answer["error"].is_null() && answer["result"]["exceptionDetails"].is_null(), "{answer}");
        answer["result"].clone()
    }

    fn wait(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium ended, or is not installed");
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            assert_ne!(message["method"], "Page.javascriptDialogOpening", "a catalog's text ran as a script");
            if is_wanted(&message) {
                return message;
            }
        }
    }

    pub fn open(&mut self, page: &Path) {
        self.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        self.evaluate("new Promise((done) => document.readyState == 'complete' ? done() : onload = () => done())");
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        self.call("Runtime.evaluate", params)["result"]["value"].clone()
    }

    pub fn type_keys(&mut self, keys: &str) {
        for key in keys.chars() {
            self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key, "text": key}));
        }
    }

    pub fn press(&mut self, key: &str) {
        self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key}));
    }

    /// The text of each element of that kind which can be seen.
    pub fn visible(&mut self, selector: &str) -> Value {
        self.evaluate(&format!(
            "[...document.querySelectorAll('{selector}')].filter((e) => e.checkVisibility()).map((e) => e.textContent)"
        ))
    }
}

impl Drop for Chromium {
    /// The browser closes when its pipe does.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
