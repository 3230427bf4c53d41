"""However a script ends, its output and status are python's, and a report follows."""

import json
import os
import signal
import sys
import zipapp

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or fork")

ENDINGS = {
    "streams closed": "print('a'); sys.stdout.close(); sys.stderr.close(); 1 / 0",
    "streams detached": "print('a'); out = sys.stdout.detach(); err = sys.stderr.detach()",
    "streams gone": "print('a'); sys.stdout = sys.stderr = None; sys.exit('why')",
    "a stream without flush": "sys.stdout = object()",
    "stderr redirected": "os.dup2(os.open(os.devnull, os.O_WRONLY), 2); sys.exit((1, 2))",
    "a hook that exits": "sys.excepthook = lambda *error: sys.exit(0); raise KeyboardInterrupt",
    "a hook that fails": "sys.excepthook = lambda *error: {}[error[2].tb_lineno]; 1 / 0",
    "a large status": "sys.exit(2**8 + 5)",
    "an interrupt": "atexit.register(print, 'bye'); signal.raise_signal(signal.SIGINT)",
    "os._exit at exit": "atexit.register(os._exit, 9)",
}


@pytest.mark.parametrize("name", ENDINGS)
def test_an_ending(project, name):
    # These messages hold an address, which differs from run to run.
    has_address = name in ("streams closed", "streams detached", "a stream without flush")
    project.compare(f"import atexit, os, signal, sys\n{ENDINGS[name]}", same_stderr=not has_address)


def test_the_error_then_threads_then_atexit_then_the_report(project):
    source = """
        import atexit, sys, threading
        from concurrent.futures import ThreadPoolExecutor
        def late():
            threading.main_thread().join()
            print("thread", file=sys.stderr)
        class Last:
            def __del__(self): print("finalized")
        last, pool = Last(), ThreadPoolExecutor()
        pool.submit(int)
        threading.Thread(target=late).start()
        atexit.register(print, "atexit", file=sys.stderr)
        raise ValueError("error")
    """
    done = project.compare(source)
    assert "ValueError: error\nthread\natexit\n" in done.stderr
    assert done.stdout == "finalized\n"


@posix_only
def test_a_broken_pipe(project):
    project.write("script.py", "print('unread')")
    reader, writer = os.pipe()
    os.close(reader)
    plain = project.python("script.py", stdout=writer)
    no_stdout = project.labkit("script.py", stdout=writer)
    no_stderr = project.labkit("script.py", stderr=writer)
    os.close(writer)
    assert (no_stdout.returncode, no_stderr.returncode) == (plain.returncode, 0)
    assert "One cold call" in no_stdout.stderr


HANDLERS_THAT_MUST_NOT_RUN = """
import atexit, contextlib, os, signal, threading, time
def ran(what):
    with open("ran.txt", "a") as file:
        print(what, file=file)
class Guard:
    def __enter__(self): pass
    def __exit__(self, *error): ran("exit"); return True
    def __del__(self): ran("del")
def items():
    try:
        yield 1
    finally:
        ran("generator")
def work():
    local = Guard()
    for _ in items():
        try:
            with Guard(), contextlib.suppress(BaseException): {stop}
        except BaseException:
            ran("except")
        finally:
            ran("finally")
def spin():
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGTERM)).start()
    while True:
        count = 1
atexit.register(ran, "atexit")
print("flushed", flush=True)
print("lost")
try:
    work()
finally:
    ran("outer finally")
"""


@pytest.mark.parametrize(
    "stop",
    [
        pytest.param("spin()", marks=posix_only),
        pytest.param("os.kill(os.getpid(), signal.SIGHUP); time.sleep(60)", marks=posix_only),
        "os._exit(4)",
    ],
)
def test_a_stopped_script_runs_no_more_of_its_code(project, stop):
    done = project.compare(HANDLERS_THAT_MUST_NOT_RUN.format(stop=stop))
    assert done.stdout == "flushed\n"
    assert not (project.folder / "ran.txt").exists()
    report = json.loads((project.folder / "report.json").read_text("utf-8"))
    assert any(stop in line["source"] for line in report["lines"])
    assert "tracer was switched off" not in done.stderr


@posix_only
def test_a_stop_while_python_waits_for_a_thread(project):
    source = """
        import os, signal, threading, time
        def late():
            threading.main_thread().join()
            # Python handles no signal that comes just as its main thread starts to wait.
            for _ in range(600):
                os.kill(os.getpid(), signal.SIGTERM)
                time.sleep(0.1)
        threading.Thread(target=late).start()
    """
    assert project.compare(source).returncode == -signal.SIGTERM


@posix_only
def test_a_scripts_own_handler_wins(project):
    source = """
        import signal
        print([signal.getsignal(s) for s in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)])
        def handler(number, frame):
            print("handled", flush=True)
            signal.signal(number, previous)
        previous = signal.signal(signal.SIGTERM, handler)
        signal.raise_signal(signal.SIGTERM)
        print(repr(previous), flush=True)
        signal.raise_signal(signal.SIGTERM)
    """
    done = project.compare(source)
    assert (done.returncode, "handled" in done.stdout) == (-signal.SIGTERM, True)


@posix_only
def test_children_end_as_under_python_and_make_no_report(project):
    source = """
        import multiprocessing, os, sys, time
        if __name__ == "__main__":
            for method in ("fork", "spawn"):
                context = multiprocessing.get_context(method)
                sleeper = context.Process(target=time.sleep, args=(60,))
                leaver = context.Process(target=os._exit, args=(3,))
                sleeper.start(); sleeper.terminate(); leaver.start()
                sleeper.join(); leaver.join()
                print(sleeper.exitcode, leaver.exitcode, flush=True)
            child = os.fork()
            if child == 0:
                sys.exit(5)
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    done = project.compare(source, same_stderr=False)
    assert done.stdout == "-15 3\n-15 3\n5\n"
    assert done.stderr.count("One cold call") == 1


@pytest.mark.parametrize("name", ["./app/__main__.py", "app", "app.pyz"])
def test_what_a_file_a_folder_and_a_zip_see_of_themselves(project, name):
    source = """
        import sys, beside, __main__
        print(sorted(globals()), __main__.__file__, __package__, __cached__)
        print(__spec__ and __spec__.origin, type(__loader__).__name__)
        print(sys.argv, sys.orig_argv[1:], sys.path)
    """
    project.write("app/__main__.py", source)
    project.write("app/beside.py", "")
    zipapp.create_archive(project.folder / "app")
    project.compare(arguments=[name, "-x"])
    assert "print(sys.argv" in (project.folder / "report.json").read_text("utf-8")


def test_a_syntax_error_is_shown_as_python_shows_it(project):
    project.write("script.py", "x = = 1\n")
    plain, profiled = project.python("script.py"), project.labkit("script.py")
    assert (profiled.returncode, profiled.stderr) == (1, plain.stderr)
