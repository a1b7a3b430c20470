"""Graphs as compilers write them. `opt -passes=dot-ddg` of LLVM 14 wrote the two with pi-blocks
in their names, from a loop of our own."""

import json
import re
from pathlib import Path

import networkx as nx
import pygraphviz
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import rlyard
from rlyard.families.hls.files import dot_size
from rlyard.families.hls.files.dot import parse_dot
from rlyard.families.hls.files.library import as_library
from rlyard.families.hls.files.reading import read_source
from rlyard.families.hls.generate import _design_in
from rlyard.families.hls.problem.library import two_classes

pytestmark = pytest.mark.xdist_group("hls")
GRAPHS = Path(__file__).with_name("graphs")
TIGHT = ("--latency-factor", 1)


@pytest.fixture
def read(tmp_path):
    def run(body, library=None, **options):
        (tmp_path / "g.dot").write_text(f"digraph {{ {body} }}", encoding="utf-8")
        classes = as_library(library, "library") if library else two_classes()
        source = parse_dot(tmp_path / "g.dot", options.get("attribute"))
        graph, notes = read_source(source, classes, **options)
        owners = map(classes.class_of, graph.labels)
        return dict(zip(graph.ids, owners, strict=True)), "\n".join(note.text for note in notes)

    return run


@pytest.mark.parametrize(
    ("graph", "library", "units", "operations"),
    [
        ("ref", None, {"mul": 2, "alu": 1}, {"mul": 2, "alu": 1}),
        ("fmul", None, {"mul": 2, "alu": 1}, {"mul": 2, "alu": 1}),
        ("opcode", None, {"mul": 2, "alu": 1}, {"mul": 2, "alu": 1}),
        ("glob", "glob", {"mul": 2, "alu": 1}, {"mul": 2, "alu": 1}),
        ("inputs", "free", {"mul": 2, "add": 1, "wire": 0}, {"mul": 2, "add": 1, "wire": 5}),
    ],
)
def test_two_products_and_a_sum(solve, graph, library, units, operations):
    options = ("--library", GRAPHS / f"{library}.yaml") if library else ()
    result = json.loads(solve(GRAPHS / f"{graph}.dot", *TIGHT, *options, "--json")[1])
    assert (result["units"], result["latency"], result["operations"]) == (units, 3, operations)
    assert "ii" not in result and bool(result["notes"]) == (graph == "opcode")
    table = solve(GRAPHS / f"{graph}.dot", *TIGHT, *options, "--plot", "s.svg")[1]
    assert "Operations: 2 on mul, 1 on a" in table and table.endswith("Provably optimal.\n")


@pytest.mark.parametrize(
    ("graph", "note"), [("glob", "no class lists 'mul3'"), ("delay_attr", "`latency` is not used")]
)
def test_a_doubt_is_noted_and_takes_the_proof_away(solve, graph, note):
    _, table, error = solve(GRAPHS / f"{graph}.dot", *TIGHT)
    notes = rlyard.schedule(GRAPHS / f"{graph}.dot", latency_factor=1).notes
    assert note in error and "Provably" not in table
    assert error.splitlines() == [f"rlyard: {GRAPHS / graph}.dot: {each}" for each in notes]


def test_a_multiplier_that_takes_an_operation_every_two_cycles():
    units = {"mul": 1, "alu": 1}
    result = rlyard.schedule(GRAPHS / "ref.dot", units=units, library=GRAPHS / "ii.yaml")
    assert (sorted(result.start.values()), result.latency, result.optimal) == ([0, 2, 6], 7, True)


def test_zero_delays_need_no_units(solve, tmp_path):
    free = ("--library", GRAPHS / "free.yaml")
    result = json.loads(solve(GRAPHS / "inputs.dot", "--units", "mul=1,add=1", *free, "--json")[1])
    assert (result["latency"], result["start"]["o"], result["start"]["i0"]) == (5, 5, 0)
    assert "no effect" in solve(GRAPHS / "inputs.dot", "--units", "mul=1,add=1,wire=1", *free)[2]
    (tmp_path / "g.dot").write_text("digraph { input -> output }")
    for goal in (TIGHT, ["--loop"]):
        assert "latency 0" in solve("g.dot", *goal, *free, "--plot", "s.svg")[1]


def test_a_study_reads_the_same_graphs_without_their_zero_delays():
    library = as_library({"mul": {"delay": 2}, "add": {}, "in*": {"delay": 0}, "output": {}}, "")
    design = _design_in(GRAPHS / "inputs.dot", library)
    assert (sorted(design.graph.ids), design.critical_path) == (["a", "b", "c", "o"], 4)


def test_each_instruction_of_llvms_nodes_is_an_operation():
    result = rlyard.schedule(GRAPHS / "llvm_ddg.dot", latency_factor=1)
    # phi, getelementptr, load, fmul, fadd and store
    assert (result.operations, result.units["mul"], result.latency) == ({"mul": 2, "alu": 9}, 2, 7)


@pytest.mark.parametrize("graph", ["llvm_pi_blocks", "llvm_no_pi_blocks"])
def test_llvms_recurrences_are_found_with_and_without_pi_blocks(graph):
    library = {"mul": {"delay": 2}, "load": {"delay": 4}, "alu": {"others": True}}
    result = rlyard.schedule(GRAPHS / f"{graph}.dot", loop=True, library=library)
    # The next iteration loads what this one stores.
    assert (result.operations, result.ii) == ({"mul": 3, "load": 1, "alu": 10}, 5)


@pytest.mark.parametrize(
    "attributes",
    [
        "opcode=MUL",
        "Opcode=mul, label=n7",
        "op=fmul, label=add_result",
        "type=mul",
        "type=op, opcode=fmul",
        'type="Operator", op="mul_op"',
        'type=i32, label="%5 = mul nsw i32 %add, %4"',
        "label=mul, opcode=add",
        'shape=record, label="(12) fmul"',
        r'shape=box, label=" mul add7 C=0x3BB=for.body,\n4, ASAP=1"',
        r'label="arith.muli : (i32)\n\noverflowFlags: none"',
        r'shape=Mrecord, label="{{<arg_0> %0|<arg_a> %add}|arith.mulf\l\lmax: 2\l|{<r> %1 f32}}"',
        r'label="%2 = \"arith.divsi\"(%0, %1) : (i32, i32) -> i32"',
        'label="%r = tail call fast float @llvm.fmuladd.f32(float %a, float %b, float %c)"',
        'label="%7:gpr32 = nsw G_MUL %5, %6"',
        'shape=record, label="{{<s0>0|<s1>1}|mul|t5|{<d0>i32}}"',
        'label="3: vmulps ymm0, ymm1, ymm2"',
        r'label="x.addr\nfdiv"',
        'label="n3: mul"',
        'label="t1 = a * b"',
        "label=<<table><tr><td>n3</td><td>sdiv</td></tr></table>>",
    ],
)
def test_a_multiplication_is_found_where_tools_put_it(read, attributes):
    assert read(f"a [{attributes}]")[0] == {"a": "mul"}


@pytest.mark.parametrize(
    "attributes",
    [
        'label="%mul = add i32 %mul1, %div"',
        'label="store float %mul, float* %p"',
        'label="%p = load float*, float** %mul"',
        'label=" add mul3 BB=body"',
        'label="%r = call i32 @mul(i32 %a)"',
        r'label="own.clamp : (i32)\n\nmul: 3"',
        "opcode=add",
        "opcode=frob, label=fmul",
        "label=multi",
        "label=module",
    ],
)
def test_a_name_is_not_taken_for_the_operation(read, attributes):
    library = {"mul": {"labels": "*mul, div"}, "alu": {"others": True}}
    assert read(f"mul [{attributes}]", library)[0] == {"mul": "alu"}


@pytest.mark.parametrize(
    ("owner", "labels"),
    [
        ("mul", "muli imul IMULQ mulw mulhsu multu smull umulh madd mla mul.lo.s32 comb.mul *"),
        ("fmul", "arith.mulf llvm.fmul fmul.s mulsd vmul.f32 v_mul_f32 vfmadd231ps math.fma"),
        ("div", "sdiv udiv fdiv srem arith.remui arith.ceildivsi idiv divu vdivpd remw /"),
        ("add", "fadd arith.addi addiw vaddps stablehlo.add +"),
        ("load", "memref.load affine.load ldr lw"),
    ],
)
def test_spellings_go_to_the_closest_label(owner, labels):
    library = as_library({name: {} for name in ("mul", "fmul", "div", "add", "load")}, "")
    assert {label: library.class_of(label) for label in labels.split()} == dict.fromkeys(
        labels.split(), owner
    )


def test_patterns(read):
    library = {
        "wide": {"labels": ["mul*", "i*"]},
        "narrow": {"labels": ["mul_f?", "x[0-9]", "* : (f64)"]},
        "exact": {"labels": ["mul_f1", "*", "**"]},
        "rest": {"others": True},
    }
    expected = {"MUL3": "wide", "mul_f2": "narrow", "mul_f1": "exact", "x7": "narrow", "*": "exact"}
    expected |= {"add": "rest", "premul": "rest", "arith.addf : (f64)": "narrow", "x": "rest"}
    owners, notes = read(" ".join(f'"{label}" [label="{label}"]' for label in expected), library)
    assert owners == expected
    assert "no class lists 'premul', 'x'" in notes and "the library's 'i*', '**'" in notes
    with pytest.raises(ValueError, match="'ab' fits both"):
        read("ab", {"p": {"labels": "a*"}, "q": {"labels": "*b"}})


def test_the_attribute_that_is_named_beats_all_others(read, solve, tmp_path):
    owners, notes = read("a [label=add, opcode=add, Kind=fmul]; b [label=mul]", attribute="Kind")
    assert owners == {"a": "mul", "b": "mul"}
    assert "`Kind` is missing on b" in notes and "`opcode` is not used" in notes
    code, _, error = solve("g.dot", *TIGHT, "--attribute", "knid")
    assert code == 2 and "no node has the attribute 'knid'; did you mean kind" in error
    assert "--attribute" in read("a [kind=mul]")[1]


def test_mlirs_blank_nodes_are_left_out(read):
    body = 'subgraph cluster_1 { v2 [label=" ", shape=plain]; v3 [label="arith.muli : (i8)"] }'
    assert read(body)[0] == {"v3": "mul"}


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize(
    "form",
    [
        lambda graph: graph,
        lambda graph: (graph.nodes, graph.edges),
        lambda graph: (graph.nodes(data=True), graph.edges(data=True)),
        lambda graph: (graph.nodes(data="label"), graph.edges()),
    ],
)
def test_networkx_graphs(kind, form):
    graph = kind([(1, (0, 0)), ("b", (0, 0))])
    nx.set_node_attributes(graph, {1: "mul", "b": '"fmul"', (0, 0): "frob"}, "label")
    result = rlyard.schedule(form(graph), latency_factor=1)
    assert (result.start, result.units) == ({1: 0, "b": 0, (0, 0): 2}, {"mul": 2, "alu": 1})
    assert result.notes == ("no class lists 'frob', so the class alu runs them",)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (nx.Graph([(1, 2)]), "undirected"),
        (({"a": "mul"}, [("a", "b")]), "an edge names 'b'"),
        (({"a": "mul"}, [("a", "a", 1)]), "should end in its attributes"),
        (7, "a networkx DiGraph"),
    ],
)
def test_a_bad_graph_from_python_is_named(graph, message):
    with pytest.raises(ValueError, match=message):
        rlyard.schedule(graph, latency_factor=1)


A, B = (" ".join(f"{letter}{i}" for i in range(1100)) for letter in "ab")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f"{{{A}}} -> {{{B}}}", "1,210,000 edges"),
        (f"{A.replace(' ', ',')} -> {B.replace(' ', ',')}", "1,210,000 edges"),
        (f"subgraph s {{{A}}} subgraph t {{{B}}} subgraph s {{}} -> subgraph t {{}}", "edges"),
        (" -> ".join(f"n{i}" for i in range(100_001)), "100,001 operations"),
        ("{" * 200 + "}" * 200, "inside one another"),
    ],
    ids=["braces", "commas", "names", "chain", "depth"],
)
def test_too_much_is_refused_before_graphviz_sees_it(read, monkeypatch, body, message):
    monkeypatch.delattr(pygraphviz, "AGraph")
    with pytest.raises(ValueError, match=f"{message}.*the limit is"):
        read(body)


nodes = st.sampled_from(["a", '"a"', "b:p:n", "-1.5", '"c -> {d}"', "é", "<<i>e</i>>", "f/*{*/"])
lists = st.lists(nodes, min_size=1, max_size=3).map(", ".join)
endings = st.sampled_from(["; ", "\n", ' [label="]->", x=<<b>"</b>>] ', " // ->\n", "; k=v "])


def statements(operands):
    statement = st.tuples(st.lists(operands, min_size=1, max_size=3).map(" -> ".join), endings)
    return st.lists(statement.map("".join), min_size=1, max_size=3).map("".join)


def subgraphs(inner):
    return st.builds("{} {{{}}}".format, st.sampled_from(["", "subgraph"]), statements(inner))


@settings(max_examples=60)
@example("a -> subgraph { {a} }")
@given(statements(st.recursive(lists, subgraphs, max_leaves=5)))
def test_the_count_agrees_with_graphviz(body):
    text = f"digraph g {{ node [shape=box] {body} }}"
    parsed = pygraphviz.AGraph().from_string(text)
    for limit, count in [("MOST_EDGES", len(parsed.edges())), ("MOST_OPERATIONS", len(parsed))]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(dot_size, limit, count)
            dot_size.check_dot_size("g", text)
            patch.setattr(dot_size, limit, count - 1)
            with pytest.raises(ValueError, match=re.escape(f"has {count:,} ")):
                dot_size.check_dot_size("g", text)


@pytest.mark.parametrize(
    "label",
    [
        *("MULSDrr", "VMULPSYrm", "IMUL32rri8", "FMULDrr", "SDIVWr", "smul_lohi", "sqdmulh"),
        *("smmul", "mneg", "pmulhrsw", "vfmaddsub132ps", "fdivrp", "i64.div_s", "i32.rem_u"),
        *("OpFMul", "truediv"),
        "0x4005d0: imul eax, ebx",
        "@%p1 mul.f32 %f1, %f2, %f3",
        "renamable $x1 = nsw MUL killed $x2, $x3",
        "r1 <- mul r2, r3",
        "_3 = a_1(D) * b_2(D);",
    ],
)
def test_machine_code_is_read_too(read, label):
    assert read(f'a [label="{label}"]') == ({"a": "mul"}, "")


@pytest.mark.parametrize(
    ("body", "note"),
    [
        (r'a [label="add r1, r2, r3\nmul r4, r1, r1"]', "a (add, not mul)"),
        (r'a [label="t1 = a + b\lt2 = t1 * c\l"]', "a (+, not *)"),
        ('a [shape=record, label="{add|fmul}"]', "a (add, not fmul)"),
        ('a [label="add: fmul"]', "a (add, not fmul)"),
        ('a [label="y = add + b * c"]', "no class lists 'y = add + b * c'"),
        ("a [opcode=13, label=fmul]; b [opcode=12]", "no class lists '12', '13'"),
        ("a [operation=mul, label=n1]; b [label=add]", "--attribute chooses"),
        ("a [instr=fmul]; b [label=add]", "--attribute chooses"),
        ("add -> mul [dir=back]", "`dir=back` is not used"),
        ('add -> mul [style="dotted, invis"]', "`style=invis` is not used"),
    ],
)
def test_a_reading_in_doubt_is_not_called_proven(tmp_path, body, note):
    (tmp_path / "g.dot").write_text(f"digraph {{ {body} }}")
    notes = read_source(parse_dot(tmp_path / "g.dot"), two_classes()).notes
    assert any(note in each.text and each.is_doubt for each in notes)


@pytest.mark.parametrize("phi", ["opcode=phi", 'label="%p = phi i32 [ 0, %a ], [ %m, %b ]"'])
def test_a_phi_is_one_whichever_attribute_names_its_unit(read, phi):
    body = f"p [{phi}, unit=alu]; m [unit=mul]; p -> m -> p"
    assert "back into a phi: m -> p" in read(body, attribute="unit", loop=True)[1]


def test_too_large_a_loop_is_refused_before_graphviz_sees_it(tmp_path, monkeypatch):
    monkeypatch.setattr(pygraphviz, "AGraph", None)
    (tmp_path / "g.dot").write_text(f"digraph {{ {' '.join(f'n{i}' for i in range(10_001))} }}")
    with pytest.raises(ValueError, match="10,001 operations or more; the limit is 10,000"):
        rlyard.schedule(tmp_path / "g.dot", loop=True)
