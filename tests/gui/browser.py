"""Headless Chromium, driven through the DevTools protocol on a pipe."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
CODES = {"Enter": 13, "PageUp": 33, "PageDown": 34, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}


class Browser:
    def __init__(self, process):
        self._process, self._count, self._session, self.events = process, 0, {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self._count += 1
        request = {"id": self._count, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while True:
            message = json.loads(b"".join(iter(lambda: self._process.stdout.read(1).strip(b"\0"), b"")))
            if message.get("id") == self._count:
                return message["result"]
            self.events.append(message)

    def value(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"].get("value")

    def wait_until(self, script):
        assert any(self.value(script) for _ in range(20_000)), script

    def open(self, path, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Page.navigate", url=path.as_uri())
        self.wait_until("document.readyState == 'complete' && location.hash")

    def press(self, *keys):
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            self.call(
                "Input.dispatchKeyEvent", type="keyDown", key=key, text=text, windowsVirtualKeyCode=CODES.get(key, 0)
            )

    @property
    def text(self):
        """What is visible of the slide."""
        return self.value("document.querySelector('main').innerText")

    @property
    def faults(self):
        """Script errors, whatever the page's policy blocked, and requests for anything outside the page."""
        asked = (one["params"]["request"]["url"] for one in self.events if one["method"] == "Network.requestWillBeSent")
        errors = [one for one in self.events if one["method"] in ("Runtime.exceptionThrown", "Log.entryAdded")]
        return errors + [url for url in asked if not url.startswith("data:")][1:]


@contextmanager
def chromium(folder):
    if os.name != "posix" or not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not on PATH")
    flags = [*FLAGS.split(), "--disable-component-update", "--remote-debugging-pipe", f"--user-data-dir={folder}"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Browser(process)  # it ends when its pipe closes
