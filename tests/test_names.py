import ast
from collections import defaultdict
from pathlib import Path

import delpasp


def type_names(path):
    """Those of a module's classes and aliases, private or not."""
    for node in ast.parse(path.read_text("utf-8")).body:
        target = node.targets[0] if isinstance(node, ast.Assign) else node
        name = (node.name if isinstance(node, ast.ClassDef) else getattr(target, "id", "")).lstrip("_")
        if name[:1].isupper() and not name.isupper():
            yield name


def test_the_name_of_a_type_means_one_thing_in_the_whole_package():
    homes = defaultdict(list)
    for path in Path(delpasp.__file__).parent.rglob("*.py"):
        for name in type_names(path):
            homes[name].append(path.name)
    assert homes["Line"] == ["lines.py"]
    assert {name: files for name, files in homes.items() if files[1:]} == {}
