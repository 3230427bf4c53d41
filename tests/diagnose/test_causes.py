"""Each cause is named on its line, and its fix gets no finding. No clock is involved."""

import numpy as np
import pytest
from helpers import normal

import labkit
from labkit.course import LABS
from labkit.diagnose import CAUSES

MASK = normal(300, 300) > 0
BIG = normal(1024, 1024)
ROWS = normal(400, 6)
COUNTS = np.arange(6400).reshape(80, 80) % 3

# cause, device, arguments, the slow body with its guilty line marked, the fast body, evidence
CASES = [
    ("scalar-indexing", "cpu", ROWS, "for i in range(400):\n for j in range(6):\n  t = x[i, j] #",
     "x.sum()", "Read 2,400 single elements of `x`"),
    ("scalar-indexing", "cpu", ROWS, "for i in range(400):\n x[i, 0] = i #", "x[:, 0] = 1",
     "Wrote 400 single elements"),
    ("scalar-indexing", "cpu", normal(5001), "[v * 2 for v in x] #", "[v for v in x.tolist()]",
     "Read 5,001 single"),
    ("scalar-indexing", "cpu", normal(500), "sum(x) #", "xp.sum(x)", "Read 500 single"),
    ("scalar-indexing", "sim", ROWS, "for i in range(90):\n if x[i, 0] > 0: #\n  pass", "x > 0",
     "Read 90 single"),
    ("small-kernels", "cpu", ROWS, "for row in x:\n (row * 2).sum() #", "(x * 2).sum(axis=1)",
     "Made 800 array operations"),
    ("small-kernels", "cpu", ROWS, "xp.apply_along_axis(xp.sum, 1, x) #", "x.sum(axis=1)",
     "400 times"),
    ("small-kernels", "sim", ROWS, "for row in x:\n row * 2 #", "x * 2", "Made 400 GPU operations"),
    ("temporaries", "cpu", BIG, "a = x * 2\nb = a + x #\nc = b * b\nreturn c - 1",
     "a = x * 2\na += x\na *= a\nreturn a", "Made 3 large intermediate arrays, 12.6 MB"),
    ("temporaries", "cpu", normal(200, 40), "d = x[:, None] - x #\nreturn (d * d).sum(axis=2)",
     "return (x @ x.T).argmin(axis=1)", "200 × 200 × 40"),
    ("temporaries", "cpu", BIG, "return xp.max([x, x, x], axis=0) #", "xp.max(x, axis=0)", "list"),
    ("growing-array", "cpu", ROWS, "import functools\nfunctools.reduce(xp.append, list(x)) #",
     "xp.concatenate(list(x))", "piece by piece"),
    ("temporaries", "cpu", normal(2100, 2048), "return xp.average(x, 0, x[:, 0] ** 2) #",
     "return x[:, 0] ** 2 @ x", "`average` made about 17.2 MB"),
    ("dtype-promotion", "cpu", np.ones(9000, "uint8"), "y = xp.where(x > 0, 9, 5)\nreturn x + y #",
     "return x + 9", "uint8 data in int64"),
    ("mask-indexing", "cpu", MASK * 1.0, "m = x > 0\nx[m] = 2 #", "return x[x > 0]",
     "90,000 values"),
    ("mask-indexing", "cpu", MASK * 1.0, "xp.copyto(x, 2, where=x > 0) #", "x[x > 5] = 0", "once"),
    ("mask-indexing", "sim", ROWS, "return x[x > 0].sum() #", "(x * (x > 0)).sum()",
     "2,400 values"),
    ("dtype-promotion", "cpu", BIG, "y = x * xp.ones(1024) #\ny = y + x\nreturn y * x",
     "y = x.astype('float64')\ny += x", "float32 data in float64, because of a float64 array"),
    ("dtype-promotion", "cpu", BIG, "x *= xp.sqrt(2.0) #", "x *= 2**0.5", "float64 scalar"),
    ("dtype-promotion", "cpu", np.ones(9000, "uint8"), "return x / 255 #",
     "return x * xp.float32(0.5)", "uint8 data in float64"),
    ("object-dtype", "cpu", ROWS.astype(object), "return x * 2 #", "return x.astype(float) * 2",
     "2,400 numbers"),
    ("growing-array", "cpu", ROWS, "y = x[:0]\nfor i in range(50):\n y = xp.vstack([y, x]) #",
     "y = x\nfor i in range(9):\n y = xp.vstack([y, y])", "Rebuilt an array 50 times"),
    ("strided-access", "cpu", BIG, "for j in range(40):\n x[:, j] *= 2 #",
     "for j in range(40):\n x[j] *= 2", "4,096 bytes at a time"),
    ("strided-access", "cpu", BIG, "return x.argmax(axis=0) #", "return x.sum(axis=0)", "4,096"),
    ("slow-matmul", "cpu", COUNTS, "return x @ x #", "y = x * 1.0\nreturn y @ y", "512,000 mult"),
    ("slow-matmul", "cpu", COUNTS * 1.0, "return xp.einsum('ij,jk', x, x) #",
     "return xp.einsum('ij,ij->i', x, x), xp.einsum('ij,jk', x, x, optimize=True)", "einsum"),
    ("host-sync", "sim", BIG, "for i in range(10):\n t = x.sum()\n if t > 0: #\n  pass",
     "for i in range(10):\n t = x.sum()\nreturn float(t)", "Waited for the device 10 times"),
    ("host-transfer", "sim", BIG, "y = x.get() #\nreturn xp.asarray(y + 1)", "return (x + 1).get()",
     "Fetched 4,194,304 bytes"),
    ("host-transfer", "sim", BIG, "return x.get().sum(axis=0) #", "return x.sum(axis=0).get()",
     "only a small result"),
    ("host-transfer", "sim", BIG, "for i in range(12):\n x += xp.asarray([1.0], 'f') #", "x += 1",
     "in 12 transfers"),
]  # fmt: skip


@pytest.fixture
def diagnose(module, no_clock):
    def run(body, device, x):
        user = module("def f(xp, x):\n" + "".join(f" {line}\n" for line in body.splitlines()))
        return labkit.profile(user.f, args=(labkit.device(device).xp, x), device=device).findings

    return run


@pytest.mark.parametrize("case", CASES, ids=[f"{case[0]} {n}" for n, case in enumerate(CASES)])
def test_a_cause_and_its_fix(diagnose, case):
    cause, device, x, slow, fast, evidence = case
    line = 2 + [text.endswith("#") for text in slow.splitlines()].index(True)
    first, *rest = diagnose(slow, device, x)
    assert (first.cause, first.line) == (cause, line)
    assert evidence in first.message
    assert f"docs/causes.md#{cause}" in first.message
    assert cause not in [finding.cause for finding in rest]
    assert diagnose(fast, device, x) == ()


def test_every_cause_has_a_case_and_a_section(request):
    assert {case[0] for case in CASES} == set(CAUSES)
    manual = (request.config.rootpath / "docs/causes.md").read_text("utf-8")
    assert [cause for cause in CAUSES if f"\n## {cause}\n" not in manual] == []


def test_it_goes_by_what_was_called_and_not_by_its_name(diagnose):
    grow = "y = x\nfor i in range(30):\n y = {}"
    assert diagnose("add = xp.append\n" + grow.format("add(y, 1)"), "cpu", ROWS)
    assert not diagnose("append = xp.add\n" + grow.format("append(y, 1)"), "cpu", ROWS)


def test_the_worst_comes_first_and_a_trivial_one_not_at_all(sim):
    def work(x, steps):
        for _ in range(10):
            float(x[0].sum())
        x[x > 0] = x[x > 0] * 2
        for _ in range(steps):
            x += 1

    def causes(steps):
        report = labkit.profile(work, args=(BIG, steps), device="sim")
        assert all("of the modelled time" in finding.message for finding in report.findings)
        return sorted(finding.cause for finding in report.findings), report.findings

    names, found = causes(0)
    assert names == ["host-sync", "mask-indexing"]
    assert found[0].share > found[1].share
    assert causes(400)[0] == []


@pytest.mark.parametrize("device", ["cpu", "sim"])
@pytest.mark.parametrize("name", LABS)
def test_our_own_layers_by_the_same_rules(name, device, request):
    if device == "cpu":
        request.getfixturevalue("no_clock")
    lab = labkit.lab(name, device=device)
    found = {
        tier: [f.cause for f in labkit.profile(lab.versions[tier], lab.make_args()).findings][:1]
        for tier in ("naive", "optimized", "compiled")
    }
    expected = {
        "table": ["mask-indexing"],
        "onecold": ["scalar-indexing"],
        "batchnorm": ["temporaries"],
        "recurrent": ["dtype-promotion"],
    }
    assert found == {"naive": expected.get(name, []), "optimized": [], "compiled": []}


def test_a_finding_is_on_its_line_in_every_form():
    def work(x):
        return [float(x[i]) for i in range(60)]

    report = labkit.profile(work, args=(normal(60),), device="sim")
    (finding,) = report.findings
    assert report.to_dict()["findings"][0]["message"] == finding.message
    assert "steps" not in report.to_dict()
    assert "range(60)]   <- scalar-indexing" in str(report)
    after_the_line = report.to_html().partition('<span class="lk-n">60</span>')[2]
    assert "single elements of <code>x</code>" in after_the_line
