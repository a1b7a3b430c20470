"""The report names results that came from different versions of a library."""

from rlyard.report.versions import requirements, version_notes


def test_the_rarer_version_is_named_and_the_usual_one_is_pinned():
    same = {"python": {"3.11.7": ["a"]}, "numpy": {"2.5": ["a", "b"]}}
    sections = [{"name": "first", "versions": same}]
    assert version_notes(sections) == []
    sections.append({"name": "second", "versions": {"numpy": {"2.4": ["old"]}}})
    [note] = version_notes(sections)
    assert "numpy: 2.4 for second old; and otherwise 2.5" in note
    pins = requirements(sections).splitlines()[1:]
    assert pins == ["numpy==2.5  # 2.4 for second old", "# python==3.11.7"]
