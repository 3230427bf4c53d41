"""In a real kernel, with no browser. CI runs these on Binder's and Colab's versions too."""

import re
import time

import ipykernel
import pytest

from benchmarks.kernel import WIDGET, kernel

SET_UP = """
import gc, pathlib, sys, threading, time, weakref, numpy as np, ipywidgets, labkit
def live():
    gc.collect()
    return sum(isinstance(o, ipywidgets.Widget) for o in gc.get_objects())
class Model:
    def forward(self, x):
        return np.negative(x) + 1
threads = set()
def sticky(x):
    threads.add(threading.current_thread().name)
    if pathlib.Path("stick").exists():
        with open("stuck", "a") as file:
            file.write("x")
        while True:
            pass
    return x
def waits(x):
    while pathlib.Path("stick").exists():
        pathlib.Path("stuck").write_text("x")
        time.sleep(0.01)
    return x
def sticky_lab():
    return labkit.Lab(sticky, abs, make_args=np.ones, sizes=[3])
"""
CATCHES_THE_INTERRUPT = """
try:
    print("busy", flush=True)
    while pathlib.Path("stick").exists():
        time.sleep(0.01)
except KeyboardInterrupt:
    while pathlib.Path("stick").exists():
        time.sleep(0.01)
"""
AWAITS = """
import asyncio
print("busy", flush=True)
while pathlib.Path("stick").exists():
    await asyncio.sleep(0.01)
"""
AFTER_AN_AWAIT = "import asyncio\nawait asyncio.sleep(0)\n"
IN_A_TASK = """
import asyncio
async def measure():
    labkit.profile(waits, args=(1,))
await asyncio.create_task(measure())
"""
# The thread that reads requests is held up for long enough that the next one arrives first.
LATE_REPLY = """
shell_thread = get_ipython().kernel.shell_channel_thread
def reply_late():
    pathlib.Path("stuck").write_text("x")
    while pathlib.Path("stick").exists():
        time.sleep(0.01)
    time.sleep(0.2)
    shell_thread.manager._send_on_shell_channel([b"a page that has gone", b""])
shell_thread.io_loop.add_callback(shell_thread.io_loop.call_later, 0.2, reply_late)
"""
AS_COLAB = "sys.modules['google.colab'] = type(sys)('google.colab')"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("course")


@pytest.fixture(scope="module")
def shared_kernel(folder):
    with kernel(folder) as python:
        assert python.run(SET_UP).error is None
        yield python


@pytest.fixture
def python(shared_kernel, folder):
    if shared_kernel.has_timed_out:
        pytest.fail("The kernel hung in an earlier test, so this one does not wait for it too.")
    yield shared_kernel
    for name in ("stick", "stuck"):
        (folder / name).unlink(missing_ok=True)
    if not shared_kernel.has_timed_out:
        shared_kernel.run("sys.modules.pop('google.colab', None); threads.clear()")
    assert (shared_kernel.stray.printed, shared_kernel.stray.error) == ("", None)


class Lab:
    """A lab as the page sees it."""

    def __init__(self, python, code):
        self.python, self.cell = python, python.start(code)
        self.ids = python.controls(self.cell)

    def state(self, name):
        return self.python.widgets[self.ids[name]]

    def press(self, name):
        self.python.click(self.ids[name])

    def finished(self):
        self.python.wait_until(lambda: self.cell.is_done)
        return self

    def wait_until_stopped(self):
        self.python.wait_until(lambda: "Stopped." in self.state("status")["value"])
        self.python.wait_until(lambda: not self.state("Run")["disabled"])

    @property
    def result(self):
        return self.cell.outputs[1]["text/plain"]


@pytest.fixture
def stuck_in(python, folder):
    def start(action):
        (folder / "stick").touch()
        started = action()
        stuck = folder / "stuck"
        python.wait_until(lambda: stuck.exists() and stuck.read_text())
        return started

    return start


@pytest.fixture(params=["Stop", "interrupt"])
def end(request, python):
    return lambda lab: (
        lab.press("Stop") if request.param == "Stop" else python.manager.interrupt_kernel()
    )


def test_a_class_from_a_cell_has_source_and_types_and_no_variable_is_touched(python):
    cell = python.run(
        "before = dict(globals())\n"
        "r = labkit.profile(Model().forward, args=(np.ones(9),))\n"
        "print(r.lines[0].source, len(r.lines[0].operands), 'No types' in str(r))\n"
        "print([k for k, v in list(globals().items()) if k not in before or before[k] is not v])"
    )
    assert cell.printed.splitlines() == ["return np.negative(x) + 1 3 False", "['before', 'r']"]


def test_a_lab_is_its_controls_and_an_ordinary_output(python):
    cell = python.run("labkit.lab('onecold', size='small')")
    controls, result = cell.outputs
    assert (WIDGET in controls, WIDGET in result, cell.printed) == (True, False, "")
    assert "Run the cell again" in controls["text/plain"]
    assert result["text/html"].count("<svg") == 2  # the roofline, and time by size
    assert "interleaved rounds" in result["text/plain"]


@pytest.mark.parametrize(("host", "thread"), [("pass", "labkit"), (AS_COLAB, "MainThread")])
def test_run_puts_its_result_in_the_ordinary_output(python, host, thread):
    python.run(host)
    lab = Lab(python, "sticky_lab()").finished()
    python.run("threads.clear()")
    python.change(lab.ids["dtype"], index=1)
    lab.press("Run")
    python.wait_until(lambda: "float32" in lab.result and not lab.state("Run")["disabled"])
    assert python.run("print(*threads)").printed.split() == [thread]


@pytest.mark.parametrize("start", ["", AFTER_AN_AWAIT], ids=["plain", "awaits"])
def test_a_cell_s_own_run_can_be_ended(python, stuck_in, end, start):
    lab = stuck_in(lambda: Lab(python, start + "sticky_lab()"))
    end(lab)
    lab.wait_until_stopped()
    assert (lab.finished().cell.error, lab.cell.printed, len(lab.cell.outputs)) == (None, "", 2)


def test_an_interrupt_also_drops_the_cells_that_are_queued(python, stuck_in):
    def start_both():  # together, or the interrupt could overtake the second on its way
        return python.start("sticky_lab()", stop_on_error=True), python.start("print('ran')")

    cell, queued = stuck_in(start_both)
    python.manager.interrupt_kernel()
    python.wait_until(lambda: queued.is_done)
    assert (cell.error, queued.printed) == (None, "")
    python.wait_until(lambda: python.run("print('again')").printed)  # once it has stopped aborting


@pytest.mark.parametrize("host", ["pass", AS_COLAB])
def test_a_run_from_the_button_can_be_ended_and_the_last_result_stays(
    python, stuck_in, end, host, folder
):
    python.run(host)
    lab = Lab(python, "sticky_lab()").finished()
    before = lab.result
    stuck_in(lambda: lab.press("Run"))
    end(lab)
    lab.wait_until_stopped()
    assert lab.result == before


@pytest.mark.parametrize("host", ["pass", AS_COLAB])
def test_a_second_click_on_run_starts_no_second_run(python, stuck_in, host, folder):
    python.run(host)
    lab = Lab(python, "sticky_lab()").finished()
    stuck_in(lambda: lab.press("Run"))
    lab.press("Run")
    lab.press("Stop")
    lab.wait_until_stopped()
    python.run("pass")
    assert (folder / "stuck").read_text() == "x"


def test_a_second_click_on_run_that_stop_overtakes_starts_no_run(python, stuck_in, folder):
    lab = Lab(python, "sticky_lab()").finished()
    stuck_in(lambda: lab.press("Run"))
    python.run("from labkit.widgets.display import _panels\nfirst = _panels[-1].panel.worker")
    busy = python.start(
        "print('busy', flush=True)\nwhile pathlib.Path('stuck').exists():\n    time.sleep(0.01)"
    )
    python.wait_until(lambda: busy.printed)
    lab.press("Run")
    lab.press("Stop")
    lab.wait_until_stopped()
    (folder / "stuck").unlink()
    assert python.run("print(_panels[-1].panel.worker is first)").printed == "True\n"
    (folder / "stick").unlink()
    python.change(lab.ids["dtype"], index=1)
    lab.press("Run")  # only the click that was made during the run is ignored
    python.wait_until(lambda: "float32" in lab.result and not lab.state("Run")["disabled"])


def test_a_run_can_be_ended_while_another_lab_s_cell_waits_for_it(python, stuck_in, end):
    first = Lab(python, "sticky_lab()").finished()
    stuck_in(lambda: first.press("Run"))
    second = Lab(python, "labkit.Lab(np.sum, np.nansum, make_args=np.ones, sizes=[3])")
    python.wait_until(lambda: "Waiting" in second.state("status")["value"])
    end(first)
    first.wait_until_stopped()
    assert second.finished().cell.error is None


def test_a_run_can_be_ended_while_a_cell_of_the_user_s_is_busy(python, stuck_in, end, folder):
    lab = Lab(python, "sticky_lab()").finished()
    stuck_in(lambda: lab.press("Run"))
    busy = python.start(
        "print('busy', flush=True)\nwhile pathlib.Path('stick').exists():\n    time.sleep(0.01)"
    )
    python.wait_until(lambda: busy.printed)
    end(lab)
    lab.wait_until_stopped()


@pytest.mark.parametrize("code", [CATCHES_THE_INTERRUPT, AWAITS], ids=["catches", "awaits"])
def test_an_interrupt_ends_a_run_whatever_the_cell_does_with_it(python, stuck_in, code, folder):
    lab = Lab(python, "sticky_lab()").finished()
    before = lab.result
    python.run("import signal; signal.set_wakeup_fd(-1)")  # as asyncio does when it cleans up
    stuck_in(lambda: lab.press("Run"))
    cell = python.start(code)
    python.wait_until(lambda: cell.printed)
    python.manager.interrupt_kernel()
    lab.wait_until_stopped()
    (folder / "stick").unlink()
    python.wait_until(lambda: cell.is_done)
    assert lab.result == before


def test_the_kernel_survives_an_interrupt_of_a_measurement_in_a_task(python, stuck_in, folder):
    cell = stuck_in(lambda: python.start(IN_A_TASK))
    python.manager.interrupt_kernel()
    time.sleep(0.2)  # so that the signal arrives during the measurement
    (folder / "stick").unlink()
    python.wait_until(lambda: cell.is_done)
    assert python.run("print('alive')").printed == "alive\n"


def test_another_library_keeps_the_socket_on_which_it_hears_signals(python):
    Lab(python, "sticky_lab()").finished()
    python.run(
        "import signal, socket\n"
        "theirs, _other_end = socket.socketpair()\n"
        "theirs.setblocking(False)\n"
        "signal.set_wakeup_fd(theirs.fileno())"
    )
    assert python.run("print(signal.set_wakeup_fd(-1) == theirs.fileno())").printed == "True\n"


def test_another_error_in_a_cell_is_shown_and_leaves_the_run_alone(python, stuck_in, folder):
    lab = Lab(python, "labkit.Lab(waits, abs, make_args=np.ones, sizes=[3])").finished()
    python.change(lab.ids["dtype"], index=1)
    stuck_in(lambda: lab.press("Run"))
    assert python.run("1 / 0").error == "ZeroDivisionError"
    (folder / "stick").unlink()
    python.wait_until(lambda: not lab.state("Run")["disabled"])
    assert "float32" in lab.result


@pytest.mark.skipif(ipykernel.version_info < (7,), reason="ipykernel 6 has no reading thread")
def test_a_request_that_arrives_during_a_reply_is_not_lost(python, stuck_in, folder):
    Lab(python, "sticky_lab()").finished()
    stuck_in(lambda: python.start(LATE_REPLY))
    cell = python.start("print('heard')")
    (folder / "stick").unlink()
    python.wait_until(lambda: cell.is_done)
    assert cell.printed == "heard\n"


@pytest.mark.parametrize(
    "code",
    [
        "labkit.profile(sticky, args=(1,))",
        AFTER_AN_AWAIT + "labkit.profile(sticky, args=(1,))",
        "%labkit sticky(1)",
        "%%labkit\nsticky(1)",
        "sticky_lab().result",
        "labkit.exercise('clamp').attempt(sticky)",
    ],
)
def test_any_other_interrupted_measurement_ends_in_one_line(python, stuck_in, code):
    python.run("%reload_ext labkit")
    cell = stuck_in(lambda: python.start(code))
    python.manager.interrupt_kernel()
    python.wait_until(lambda: cell.is_done)
    assert cell.traceback == ["KeyboardInterrupt: the measurement was stopped."]


def test_cells_go_by_their_numbers_and_a_magic_s_wrapper_is_never_shown(python):
    python.run("%reload_ext labkit")
    first = int(python.run("def double(x):\n    return x * 2\nprint(len(In) - 1)").printed)
    cell = python.run("x = np.ones(9)\nr = %labkit double(x) + 1\nprint(r)\nprint(r.to_html())")
    assert f"top level, in cell {first + 1}" in cell.printed
    assert f"double, in cell {first}" in cell.printed
    assert re.search(rf"on cell ({first}|{first + 1}), line 2\b", cell.printed)
    assert re.search(r" 2  double\(x\) \+ 1", cell.printed)
    assert not re.search("lambda|expression|ipykernel_", cell.printed)
    whole = python.run("%%labkit\ny = x + 1").outputs[0]["text/plain"]
    assert f"cell {first + 2}, line 2" in whole


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("%labkit slwo(1)", "NameError"),
        ("%labkit np.summ(1) vs abs(1)", "AttributeError"),
        ("%labkit sticky()", "TypeError"),
        ("%%labkit\nfor i in range(3)\n    pass", r"SyntaxError on cell \d+, line 2: expected"),
        ("%%labkit\nprnt(1)", "NameError"),
    ],
)
def test_a_typo_in_a_magic_gets_a_short_error(python, code, error):
    python.run("%reload_ext labkit")
    cell = python.run(code)
    shown = "\n".join(cell.traceback) + cell.printed
    assert re.search(error, shown)
    assert len(shown.splitlines()) <= 10
    assert not re.search(r"labkit[/\\]|lambda", shown)


def test_running_a_cell_again_frees_its_widgets_and_inputs(python):
    code = (
        "data = np.ones(9); refs = [*globals().get('refs', []), weakref.ref(data)]\n"
        "display(labkit.Lab(np.sum, np.nansum, make_args=lambda n, x=data: x, sizes=[1]))"
    )
    counts = []
    for _ in range(3):
        python.run(code, "same cell")
        counts.append(python.run("print(live())").printed)
    assert len(set(counts)) == 1
    assert python.run("print([ref() is None for ref in refs])").printed == "[True, True, False]\n"


def test_progress_stays_in_the_notebook_s_folder_and_outlives_the_kernel(python, folder, tmp_path):
    python.run(
        f"import os\nos.chdir({str(tmp_path)!r})\n"
        "labkit.exercise('clamp').attempt(lambda x: x.clip(-1, 1))\n"
        f"os.chdir({str(folder)!r})"
    )
    with kernel(folder) as tomorrow:
        shown = tomorrow.run("import labkit\nlabkit.progress()").outputs[0]["text/plain"]
    assert "06-table: 1 of 5\n  solved: clamp\n" in shown
