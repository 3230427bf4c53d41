"""A script gets its own modules, and labkit gets its own."""

import os
import sys

import pytest

LIBRARIES = ["numpy", "psutil", "llvmlite", "jinja2", "markupsafe", "pygments", "markdown_it"]
ANNOUNCES_ITSELF = "print('loading', __name__)\nMINE = True\n"
WORK = """
def total(values):
    return sum(value * 2 for value in values)
print(total(range(10)))
"""


def shadow_everything(project, but=()):
    names = sorted({*sys.stdlib_module_names, *LIBRARIES, "labkit"} - set(but))
    for name in names:
        project.write(f"{name}.py", ANNOUNCES_ITSELF)
    return names


def test_no_module_beside_the_script_is_run_by_labkit(project):
    shadow_everything(project)
    done = project.compare(WORK, options=["--html", "report.html"])
    assert done.stdout == "90\n"
    assert "total" in (project.folder / "report.html").read_text("utf-8")


def test_every_module_beside_the_script_is_the_one_that_it_imports(project):
    names = shadow_everything(project)
    source = f"""
for name in {names}:
    try:
        print(name, hasattr(__import__(name), "MINE"))
    except ImportError:
        print(name, "is for another system")
{WORK}"""
    done = project.compare(source, options=["--html", "report.html"], same_stderr=False)
    assert {"statistics True", "numpy True", "sys False"} <= set(done.stdout.splitlines())


@pytest.mark.parametrize("route", ["python -m", "PYTHONPATH"])
def test_the_users_folder_may_be_on_the_path_that_labkit_starts_with(project, route):
    names = ["json", "random", "queue", "token", "signal", "numbers", "statistics", "html"]
    if route == "python -m":
        project.launcher = ["-m", "labkit"]
        names += ["argparse", "psutil"]
    else:
        inherited = project.environment.get("PYTHONPATH")
        project.environment["PYTHONPATH"] = os.pathsep.join(filter(None, [".", inherited]))
    for name in names:
        project.write(f"{name}.py", ANNOUNCES_ITSELF)
    done = project.compare("import sys, json, token; print(sys.path)", options=["--html", "r.html"])
    assert done.stdout.startswith("loading json\nloading token\n")


def test_packages_and_a_path_that_changes(project):
    project.write("json/__init__.py", "")
    project.write("json/decoder.py", ANNOUNCES_ITSELF)
    project.write("html/notes.py", "")  # a namespace package loses to the standard one
    project.write("later/statistics.py", ANNOUNCES_ITSELF)
    project.write("later/pickle.py", ANNOUNCES_ITSELF)
    project.write("random.py", ANNOUNCES_ITSELF)
    source = """
        import sys, json.decoder, html, numbers, numpy
        print(html.escape("<"), isinstance(numpy.float32(1), numbers.Real))
        sys.path.insert(0, "later")
        import statistics, pickle  # NumPy has already imported the standard pickle
        print(statistics.MINE, hasattr(pickle, "MINE"))
        try:
            import secrets
        except ImportError:
            print("the standard library met my random.py")
    """
    done = project.compare(source, options=["--html", "report.html"])
    assert "True False\nloading random\nthe standard library met" in done.stdout


def test_an_import_that_labkit_makes_during_the_script_is_its_own(project):
    project.write("colorsys.py", ANNOUNCES_ITSELF)
    project.write("sched.py", ANNOUNCES_ITSELF)
    source = """
        import colorsys
        from labkit import api
        lazy = "def lazy():\\n import colorsys, sched\\n return colorsys, sched"
        exec(lazy, vars(api))
        print([hasattr(module, "MINE") for module in api.lazy()])
        import colorsys, sched
        print(colorsys.MINE, sched.MINE)
    """
    project.write("script.py", source)
    expected = "loading colorsys\n[False, False]\nloading sched\nTrue True\n"
    assert project.labkit("script.py").stdout == expected


def test_imports_look_as_they_do_under_python(project):
    project.write("old.py", "import warnings; warnings.warn('old', FutureWarning, stacklevel=2)")
    project.write("broken.py", "1 / 0")
    source = """
        import importlib.util, pickle, sys
        spec = importlib.util.find_spec("statistics")
        print(spec.origin, type(spec.loader).__name__)
        import statistics
        print(statistics.__spec__.origin, pickle.loads(pickle.dumps(statistics.NormalDist())))
        del sys.modules["statistics"]
        print(importlib.import_module("statistics") is statistics)
        import old
        import broken
    """
    assert "script.py:9: FutureWarning" in project.compare(source).stderr


def test_the_report_survives_what_a_script_does_to_the_interpreter(project):
    source = """
        import atexit, builtins, json, os, sys, warnings
        show = print
        atexit.register(lambda: show(sys.path, json.dumps, print, sys.getrecursionlimit()))
        show(sys.getrecursionlimit())
        os.mkdir("gone"); os.chdir("gone")
        if os.name == "posix":
            os.rmdir("../gone")
        else:
            os.chdir(".."); os.rmdir("gone")
        warnings.simplefilter("error")
        sys.setrecursionlimit(30)
        sys.path.clear()
        sys.modules["jinja2"] = sys.modules["html"] = sys.modules["secrets"] = None
        json.dumps = builtins.print = builtins.open = builtins.sorted = builtins.max = None
        def double(x):
            return 2 * x
        show(double(4))
    """
    done = project.compare(source, options=["--html", "report.html"])
    assert done.stdout == "1000\n8\n[] None None 30\n"


def test_importing_the_command_loads_no_profiler(project):
    check = "import sys, labkit.cli.run; print({'numpy', 'labkit.api'} & set(sys.modules))"
    assert project.python("-c", check).stdout == "set()\n"
