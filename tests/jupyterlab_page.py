"""A real JupyterLab in Chromium, for the browser tests and the README's screenshot."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

BROWSERS = ["chromium", "chromium-browser", "google-chrome", "chrome"]
# JupyterLab would otherwise look for news and updates, and draw only the cells in view.
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


def find_browser():
    return os.environ.get("LABKIT_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)


@contextlib.contextmanager
def server(folder):
    home, token = Path(folder, ".jupyter"), secrets.token_hex()
    for name, values in SETTINGS.items():
        path = home / "settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    environment = {
        **os.environ,
        "JUPYTER_TOKEN": token,
        "JUPYTER_CONFIG_DIR": str(home),
        "JUPYTER_RUNTIME_DIR": str(home),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
    }
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--LabApp.extension_manager=readonly",
    ]
    with open(home / "log", "w") as log:
        command = [sys.executable, "-m", "jupyterlab", *options]
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not list(home.glob("jpserver-*-open.html")):
            assert process.poll() is None and time.monotonic() < deadline, (
                home / "log"
            ).read_text()
            time.sleep(0.1)
        time.sleep(0.5)
        yield json.loads(next(home.glob("jpserver-*.json")).read_text())["url"], token
    finally:
        process.terminate()
        process.wait(60)


def write_notebook(path, cells):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    code = [nbformat.v4.new_code_cell(source) for source in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=code, metadata=kernel), path)


def notebook(folder, cells, width=1100, height=1400):
    """A page with these cells, all set running."""
    write_notebook(Path(folder, "lab.ipynb"), cells)
    return opened(folder, "lab.ipynb", width, height)


@contextlib.contextmanager
def opened(folder, name, width=1100, height=1400, runs=True):
    with server(folder) as (url, token), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(60_000)
        page.on("dialog", lambda dialog: dialog.accept())  # which asks whether to leave the page
        page.goto(f"{url}doc/tree/{name}?token={token}")
        wait_until_idle(page)
        if page.locator("#filebrowser").is_visible():
            page.locator(".lm-TabBar-tab[data-id='filebrowser']").click()
        if runs:
            choose(page, "Run", "runmenu:run-all")
        yield page
        browser.close()


def wait_until_idle(page):
    page.get_by_text("| Idle").wait_for()
    page.locator("#jupyterlab-splash").wait_for(state="detached")


def choose(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f".lm-Menu [data-command='{command}']").click()


def set_theme(page, scheme):
    page.emulate_media(color_scheme=scheme)
    is_light = "true" if scheme == "light" else "false"
    page.locator(f"body[data-jp-theme-light={is_light}]").wait_for(state="attached")
    page.locator("#jupyterlab-splash").wait_for(state="detached")
