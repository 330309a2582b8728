"""Firefox and WebKitGTK on Linux, each with a window of a phone's size.

Playwright drives only its own builds of these engines. The system's builds are driven through
Marionette and Selenium, whose clients have almost the same methods. The classes here cover the
rest: starting, running a script, taking a screenshot, and reading the page's errors. Firefox
reads those from its console. WebKit keeps no console under automation, so there the page collects
them, from the first time that they are asked for after it has loaded.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import time
import warnings
from contextlib import contextmanager
from ctypes.util import find_library

import pytest
from selenium import webdriver
from selenium.common import exceptions as selenium_errors
from selenium.webdriver.common.proxy import Proxy, ProxyType
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.remote_connection import RemoteConnection

from tests.support.browser import PHONE
from tests.support.internet import free_port
from tests.support.processes import TIMEOUT

# Marionette imports modules that Python has deprecated.
with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from marionette_driver import errors as marionette_errors
    from marionette_driver.marionette import Marionette

# A name for loopback that is no secure context, as a LAN address is none.
HOST_NAME = "lan.test"
# A click raises one of these if its element has gone, or was covered, since it was found.
MISSED_CLICKS = (
    marionette_errors.StaleElementException,
    marionette_errors.ElementClickInterceptedException,
    marionette_errors.ElementNotInteractableException,
    selenium_errors.StaleElementReferenceException,
    selenium_errors.ElementClickInterceptedException,
    selenium_errors.ElementNotInteractableException,
)

_FIREFOX_PREFERENCES = {
    "marionette.port": 0,
    "intl.accept_languages": "en",
    # A phone's scroll bars take no room.
    "ui.useOverlayScrollbars": 1,
    # No other name resolves, and the services that would ask for one are off.
    "network.dns.localDomains": HOST_NAME,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.safebrowsing.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.unified": False,
}
# Firefox's window cannot be as narrow as a phone, but the tab inside it can.
_SIZE_FIREFOX_TAB = """
    const [width, height] = arguments;
    gBrowser.selectedBrowser.style.cssText =
        `min-width: ${width}px; max-width: ${width}px;
         min-height: ${height}px; max-height: ${height}px`;
"""
_FIREFOX_ERRORS = """
    return Services.console.getMessageArray()
        .filter(each => each instanceof Ci.nsIScriptError && each.flags === each.errorFlag)
        .filter(each => /^content javascript|^CSP/i.test(each.category))
        .map(each => `${each.sourceName}:${each.lineNumber}: ${each.errorMessage}`);
"""
_COLLECT_ERRORS = """
    if (!window.collectsErrors) {
        window.collectsErrors = true;
        sessionStorage.errors ??= "";
        const note = error => { sessionStorage.errors += `${error}\\n` };
        addEventListener("error", event => note(`${event.filename}: ${event.message}`));
        addEventListener("unhandledrejection", ({reason}) => {
            note(`${reason?.stack?.split("\\n")[0]}: ${reason}`);
        });
        addEventListener("securitypolicyviolation", event => note(event.violatedDirective));
    }
    return sessionStorage.errors;
"""


def wait_until(condition, what):
    """Return the first true result of `condition`."""
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}."
        time.sleep(0.05)
    return result


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def open(self, url):
        self.driver.navigate(url)

    def back(self):
        self.driver.go_back()

    def run(self, script, *arguments):
        return self.driver.execute_script(script, arguments, sandbox=None)

    def screenshot(self):
        return self.driver.screenshot(format="binary", full=False)

    def script_errors(self):
        with self.driver.using_context("chrome"):
            return self.driver.execute_script(_FIREFOX_ERRORS)


class WebKit:
    def __init__(self, driver):
        self.driver = driver

    def open(self, url):
        self.driver.get(url)

    def back(self):
        self.driver.back()

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def screenshot(self):
        return self.driver.get_screenshot_as_png()

    def script_errors(self):
        return self.run(_COLLECT_ERRORS).splitlines()


@contextmanager
def firefox(folder):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    _require("Firefox", {"firefox-esr": program})
    with (folder / "user.js").open("w", encoding="utf-8") as preferences:
        for name, value in _FIREFOX_PREFERENCES.items():
            print(f'user_pref("{name}", {json.dumps(value)});', file=preferences)
    # The last flag lets Marionette size the tab and read the console.
    flags = ["--headless", "--no-remote", "--marionette", "--remote-allow-system-access"]
    command = [program, "--profile", folder, *flags]
    with _running(command, folder, MOZ_DISABLE_NONLOCAL_CONNECTIONS="1") as process:
        port_file = folder / "MarionetteActivePort"
        port = _until_started(process, folder, lambda: port_file.exists() and port_file.read_text())
        driver = Marionette(port=int(port))
        driver.start_session()
        try:
            with driver.using_context("chrome"):
                driver.execute_script(_SIZE_FIREFOX_TAB, PHONE)
            yield Firefox(driver)
        finally:
            driver.delete_session()


@contextmanager
def webkit(folder):
    """WebKitGTK's small browser has no updates, telemetry or captive-portal check to turn off."""
    resolver = find_library("nss_wrapper")
    needs = {
        "webkit2gtk-driver": shutil.which("WebKitWebDriver"),
        "xvfb": shutil.which("Xvfb"),
        "libnss-wrapper": resolver,
    }
    _require("WebKit", needs)
    hosts = folder / "hosts"
    hosts.write_text(f"127.0.0.1 {HOST_NAME}\n")
    # With its usual padding, the toolbar keeps the window wider than a phone.
    theme = folder / ".config" / "gtk-3.0" / "gtk.css"
    theme.parent.mkdir(parents=True)
    theme.write_text("* { padding: 0; margin: 0; min-width: 0; }")
    port = free_port()
    command = ["WebKitWebDriver", "--host=127.0.0.1", f"--port={port}"]
    env = {"LD_PRELOAD": resolver, "NSS_WRAPPER_HOSTS": str(hosts), "GDK_BACKEND": "x11"}
    options = webdriver.WebKitGTKOptions()
    options.add_argument("--automation")
    url = f"http://127.0.0.1:{port}"
    direct = ClientConfig(url, proxy=Proxy({"proxyType": ProxyType.DIRECT}), timeout=TIMEOUT)
    with _display(folder) as display, _running(command, folder, DISPLAY=display, **env) as process:
        _until_started(process, folder, lambda: _is_listening(port))
        with webdriver.Remote(RemoteConnection(client_config=direct), options=options) as driver:
            frame = driver.execute_script(
                "return [outerWidth - innerWidth, outerHeight - innerHeight]"
            )
            driver.set_window_size(PHONE[0] + frame[0], PHONE[1] + frame[1])
            yield WebKit(driver)


def _require(engine, found_by_package):
    missing = " ".join(package for package, found in found_by_package.items() if not found)
    if missing:
        advice = f"On Debian, install what is missing with: sudo apt install {missing}"
        pytest.fail(f"{engine} cannot be started. {advice}", pytrace=False)


def _log_of(command, folder):
    return folder / f"{os.path.basename(command[0])}.log"


@contextmanager
def _running(command, folder, **more_env):
    """Run a program that has `folder` as its home, and none of the user's proxies or settings."""
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", **more_env}
    with _log_of(command, folder).open("wb") as log:
        with subprocess.Popen(command, stdout=log, stderr=log, env=env) as process:
            try:
                yield process
            finally:
                process.terminate()


def _until_started(process, folder, condition):
    def has_started():
        assert process.poll() is None, _log_of(process.args, folder).read_text("utf-8")
        return condition()

    return wait_until(has_started, f"the start of {process.args[0]}")


@contextmanager
def _display(folder):
    """Start an X server without a screen, and yield its name."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x1024x24"]
    with _running(command, folder) as process:
        log = _log_of(command, folder)
        number = _until_started(process, folder, lambda: re.search(r"(?m)^\d+$", log.read_text()))
        yield f":{number[0]}"


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
