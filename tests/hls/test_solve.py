import csv
import gzip
import json
import math
import re
import signal
import subprocess
import sys
from itertools import count
from types import SimpleNamespace

import pytest
from matplotlib.figure import Figure
from studies import CHECKOUT

import rlyard
from rlyard.families.hls.files.dot import read_dot
from rlyard.families.hls.search import exact
from rlyard.families.hls.solving import methods
from rlyard.families.hls.solving.methods import shipped_weights

pytestmark = pytest.mark.xdist_group("hls")
FILTER, UNITS = CHECKOUT / "examples/filter.dot", CHECKOUT / "examples/units.yaml"
TIGHT = {"latency_factor": 1, "library": UNITS}
PLAIN = """digraph {
 a [label=mul]; b [label=mul]
 é [label=add]; d [label=div]
 a -> b; b -> é
}
"""
SPELLINGS = {
    "clusters": """digraph {
        subgraph cluster_0 { label=add; node [label=mul]; a -> b; d [label=div] }
        é [label=add]; b -> é }""",
    "ports": """digraph { node [label=mul] a; b; é [label=add]; d [label=div];
        a:s0:e -> b:n; b:out -> é }""",
    "chains and repeats": """digraph { node [label=MUL] a -> b -> é; a -> b [name=2];
        é [label=Add]; d [label=DiV] }""",
    "quotes and comments": """# 1 "x"
        /* a -> d */ strict DiGraph "g" { "a" [label=" mul\\n"]; b [label=<mul>] // d -> a
        "é" [label="a" + "dd"]; d [label="div", color="1,2"]; "a" -> {b}; b -> "é"; }""",
    "braces in labels": PLAIN.replace("d [", 'd [xlabel=<<i>}"</i>>, tooltip="\\"}", ') + "; // }",
    "a declared charset": PLAIN.replace("{", "{ charset=latin1;"),
    "no-break spaces": PLAIN.replace(" ", "\xa0"),
    "html": PLAIN.replace("=div", "=<<b>div</b>>"),
}


def contents(path):
    graph = read_dot(path)
    labels = {key: label.lower() for key, label in zip(graph.ids, graph.labels, strict=True)}
    return labels, sorted(graph.ids[a] + graph.ids[b] for a, b in graph.edges)


@pytest.mark.parametrize(
    "data",
    [
        *(pytest.param(text.encode(), id=name) for name, text in SPELLINGS.items()),
        *(
            pytest.param(PLAIN.replace("\n", "\r\n").encode(code), id=code)
            for code in ("utf-8-sig", "utf-16", "cp1252")
        ),
        pytest.param(gzip.compress(PLAIN.encode(), mtime=0), id="gzip"),
    ],
)
def test_dot_reads_as_graphviz_means_it(tmp_path, data):
    (tmp_path / "g.dot").write_bytes(data)
    assert contents(tmp_path / "g.dot") == (
        {"a": "mul", "b": "mul", "é": "add", "d": "div"},
        ["ab", "bé"],
    )


def test_an_operation_without_a_label_is_labelled_with_its_id(tmp_path, solve):
    (tmp_path / "g.dot").write_text('digraph { mul -> x; x [label="\\N"] }')
    assert contents(tmp_path / "g.dot")[0] == {"mul": "mul", "x": "x"}
    (tmp_path / "g.dot").write_text("digraph { MUL_1 -> x }")
    assert "no operation has a label" in solve("g.dot", "--deadline", 2)[2]


def test_llvms_ids_are_kept_and_a_doubtful_label_gets_a_note(tmp_path, solve):
    (tmp_path / "g.dot").write_text(
        'digraph { "%1" [label=MUL_3]; "%2" [label=mul]; "%1" -> "%2" }'
    )
    _, out, error = solve("g.dot", "--deadline", 3, "--json")
    assert json.loads(out)["start"] == {"%1": 0, "%2": 1} and "no class lists 'MUL_3'" in error


def test_a_library_as_people_type_it(tmp_path):
    text = "slow: &slow\n  labels: mul, div\n\xa0 delay: 3\nport: {<<: *slow, labels: load}\nadd:\n"
    (tmp_path / "units.yaml").write_text(text)
    graph = {"a": "load", "b": "div", "c": "add"}, ["ab", "bc"]
    assert rlyard.schedule(graph, latency_factor=1, library=tmp_path / "units.yaml").latency == 7


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (
            "digraph { s -> a -> b -> c -> a; c -> t }",
            "--deadline 9",
            "has a cycle: (a -> b -> c -> a|b -> c -> a -> b|c -> a -> b -> c)",
        ),
        ("digraph { a -> a }", "--deadline 9", "has a cycle: a -> a"),
        ("graph { a -- b }", "--deadline 9", "g.dot: the graph is undirected"),
        ("digraph {\n a -> b\n c -> ;\n}", "--deadline 9", "g.dot: syntax error in line 3"),
        ("digraph { 2a -> b }", "--deadline 9", "badly delimited number '2a'"),
        ("digraph { a } digraph { b }", "--deadline 9", "a file holds one graph"),
        ("digraph { a }\n b -> c }", "--deadline 9", "line 2: text follows"),
        ('digraph { "" -> a }', "--deadline 9", "an empty id"),
        ("digraph {}", "--deadline 9", "has no operation"),
        ("// nothing", "--deadline 9", "holds no graph"),
        (PLAIN, "--deadline 4", "the critical path takes 5 cycles"),
        (PLAIN, "--latency-factor 0.9", "the critical path takes 5 cycles"),
        (PLAIN, "--latency-factor nan", "should be a number"),
        (PLAIN, "", "just one of --latency-factor"),
        (PLAIN, "--deadline 9 --units mul=1", "just one of --latency-factor"),
        (PLAIN, "--units mul=2", "the class alu has no units"),
        (PLAIN, "--units mul=0,alu=1", "the class mul has no units, but 3"),
        (PLAIN, "--units mul=1,add=1", "no class add; it has mul, alu"),
        (PLAIN, "--units mul=1.5,alu=1", "expected class=count"),
        (PLAIN, "--units mul=1,MUL=2", "given twice"),
        (PLAIN, "--units mul=1,alu=1 --method move", "needs a deadline"),
        (PLAIN, "--deadline 9 --method cpsat", "did you mean cp_sat"),
        (PLAIN, "--deadline 9 --method list --seconds 1", "cannot use more seconds"),
        (PLAIN, "--deadline 9 --method priority --weights MOVE", "are for move, not priority"),
        (PLAIN, "--deadline 9 --out g.dot", "would overwrite g.dot"),
        (
            "digraph { a [label=xor] }",
            "--deadline 9 --library UNITS",
            "operation a has the label 'xor'",
        ),
    ],
)
def test_bad_input_gets_one_line(tmp_path, solve, text, options, message):
    (tmp_path / "g.dot").write_text(text, encoding="utf-8")
    paths = {"MOVE": shipped_weights("move"), "UNITS": UNITS}
    code, out, error = solve("g.dot", *(paths.get(word, word) for word in options.split()))
    assert (code, out, len(error.splitlines())) == (2, "", 1) and re.search(message, error), error
    assert len(read_dot(FILTER)) == 26  # the parser has recovered


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mul: {dealy: 2}", "mul.dealy: unknown key; did you mean delay"),
        ("mul: {delay: -1}", "mul.delay: should be greater than or equal to 0"),
        ("mul: {area: 1e-9}", "mul.area: should be 0, or at least"),
        ("mul: {area: [&a [x], [*a, *a]]}", "mul.area: should not be nested"),
        ("mul: {ii: 0}", "mul.ii: should be greater than or equal to 1"),
        ("mul: {ii: 2, pipelined: true}", "mul.ii: contradicts"),
        ("mul: {delay: 0, ii: 1}", "mul.ii: cannot go with"),
        pytest.param(f"mul: {{labels: [{'a, ' * 40_000}]}}", "limit of", id="long"),
        ("mul: {delay: 1.5}", "mul.delay: should be a valid integer"),
        ("mul: {labels: [*, /]}", "needs quotes"),
        ("mul: 2", "mul: should be a block"),
        ("- mul", "expected a block for each class"),
        ("a: {labels: [Add]}\nadd: {}", "both a and add have the label add"),
        ("a: {others: true}\nb: {others: yes}", "both a and b have `others: true`"),
        ("a: {}\na: {}", "line 2: found duplicate key"),
        ("a: {\n", "line 2"),
    ],
)
def test_a_bad_library_is_named(tmp_path, text, message):
    (tmp_path / "units.yaml").write_text(text)
    with pytest.raises(ValueError, match=f"units.yaml.*{message}"):
        rlyard.schedule(FILTER, deadline=99, library=tmp_path / "units.yaml")


def test_areas_and_pipelines_count(tmp_path):
    (tmp_path / "units.yaml").write_text(
        "big: {labels: ['*', null], delay: 4, area: 2.5, pipelined: yes}"
    )
    graph = {"a": "*", "b": "null", "c": "*"}, []
    result = rlyard.schedule(graph, deadline=5, library=tmp_path / "units.yaml")
    assert (result.units, result.area, result.latency, result.optimal) == ({"big": 2}, 5, 5, True)


def test_every_output_has_the_same_schedule(tmp_path, solve, monkeypatch):
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: figures.append(f) or save(f, *a, **k))
    _, table, _ = solve(FILTER, "--units", "mul=2, ALU=1", "--out", "s.csv", "--plot", "s.png")
    result = json.loads(solve(FILTER, "--units", "mul=2,alu=1", "--json")[1])
    assert {"start", "units", "latency", "lower_bound", "method", "seconds"} <= set(result)
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    assert {row["operation"]: int(row["start"]) for row in rows} == result["start"]
    assert [line.split() for line in table.splitlines()[1:27]] == [[*row.values()] for row in rows]
    assert ("Provably optimal" in table) == (result["latency"] == result["lower_bound"])
    assert (tmp_path / "s.png").read_bytes().startswith(b"\x89PNG")
    bars = figures[0].axes[0].collections[0].get_paths()
    drawn = [bar.vertices[:, 0].min() for bar in bars]
    assert dict(zip(read_dot(FILTER).ids, drawn, strict=True)) == result["start"]


def test_ids_stay_text(tmp_path, solve):
    (tmp_path / "g.dot").write_text(
        'digraph { "=1+1" -> "$x^$" -> "\x1b[2J" -> -1; "=1+1" [label="@a"] }'
    )
    code, table, _ = solve("g.dot", "--deadline", 4, "--out", "s.csv", "--plot", "s.svg")
    rows = list(csv.reader((tmp_path / "s.csv").read_text().splitlines()))
    assert code == 0 and "\x1b" not in table
    assert rows[1][:2] == ["'=1+1", "'@a"] and rows[4][0] == "-1"


@pytest.mark.parametrize("method", methods.SEARCHES)
def test_more_seconds_buy_more_passes_and_no_worse_a_schedule(monkeypatch, method):
    passes, prepare = [], methods._search

    def counted(*arguments):
        search = prepare(*arguments)
        return lambda more, known: passes.append(more) or search(more, known)

    def area(seconds):
        passes.clear()
        result = rlyard.schedule(FILTER, method=method, seconds=seconds, **TIGHT)
        assert seconds <= sum(passes) < seconds + methods.FIRST_PASSES
        return result.area

    monkeypatch.setattr(methods, "_search", counted)
    # On this clock a pass takes a second.
    monkeypatch.setattr(methods, "time", SimpleNamespace(monotonic=lambda: sum(passes)))
    monkeypatch.setattr(methods, "lower_bound", lambda _: 0)  # meeting it would end the search
    assert area(500) <= area(30) <= rlyard.schedule(FILTER, method="list", **TIGHT).area


def test_cp_sat_gets_the_seconds_that_are_left(monkeypatch):
    from ortools.sat.python import cp_model

    limits, readings = [], count(step=2)

    def give_up(solver, _):
        parameters = solver.parameters
        limits.append((parameters.max_time_in_seconds, parameters.max_deterministic_time))
        return cp_model.UNKNOWN

    monkeypatch.setattr(cp_model.CpSolver, "solve", give_up)
    monkeypatch.setattr(methods, "time", SimpleNamespace(monotonic=lambda: next(readings)))
    monkeypatch.setattr(exact, "lower_bound", lambda _: 0)  # meeting it would end the search
    for seconds in (7, None):
        rlyard.schedule(FILTER, method="cp_sat", seconds=seconds, **TIGHT)
    assert limits == [(5, math.inf), (math.inf, methods.PROOF_WORK)]


def test_cp_sat_proves_a_schedule_that_is_no_worse_than_the_lists():
    proven = rlyard.schedule(FILTER, method="cp_sat", **TIGHT)
    assert proven.lower_bound == proven.area <= rlyard.schedule(FILTER, method="list", **TIGHT).area


def test_ctrl_c_still_raises_after_cp_sat(monkeypatch):
    monkeypatch.setattr(exact, "lower_bound", lambda _: 0)  # meeting it would end the search
    rlyard.schedule(FILTER, method="cp_sat", **TIGHT)
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def test_the_default_needs_neither_torch_nor_cp_sat():
    script = f"import sys, rlyard; rlyard.schedule({str(FILTER)!r}, deadline=20);"
    script += "print({'torch', 'ortools'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
