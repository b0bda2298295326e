"""Every public name describes its arguments and its result, and has an example that runs."""

import doctest
import inspect
import re
import runpy
from dataclasses import fields
from typing import Any, Unpack, get_args, get_origin

import numpy as np
import pytest
from matplotlib import pyplot

import boundlab
from tests.needs import ROOT

CONTENTS = runpy.run_path(str(ROOT / "docs" / "make_api.py"))["contents"]()
PUBLIC = [item for items in CONTENTS.values() for item in items]
each_public_name = pytest.mark.parametrize("item", PUBLIC, ids=lambda item: item.__name__)


def parameters(item):
    """What a function or a constructor takes. Protocols and errors take nothing of their own."""
    if inspect.isclass(item) and (getattr(item, "_is_protocol", 0) or issubclass(item, Exception)):
        return {}
    named = dict(inspect.signature(item).parameters)
    for name, each in [*named.items()]:
        if get_origin(each.annotation) is Unpack:  # its keys are named and typed by a TypedDict
            keys = get_args(named.pop(name).annotation)[0].__annotations__
            named |= {x: inspect.Parameter(x, each.KEYWORD_ONLY, annotation=keys[x]) for x in keys}
    return named


def is_record(item):
    """A dataclass with no constructor of its own."""
    return "__dataclass_fields__" in vars(item)


def described(item):
    heading = "Attributes" if is_record(item) else "Args"
    section = inspect.getdoc(item).partition(f"\n{heading}:\n")[2].partition("\n\n")[0]
    return set(re.findall(r"^    (\w+): \S", section, re.MULTILINE))


@each_public_name
def test_it_describes_its_parameters_and_its_result(item):
    names = [field.name for field in fields(item)] if is_record(item) else parameters(item)
    needed = {name for name in names if not name.startswith("_")}
    if "The other arguments are those of `check`." in item.__doc__:
        needed -= described(boundlab.check) - described(item)
    assert described(item) == needed
    assert inspect.isclass(item) or "\nReturns:\n" in inspect.getdoc(item)


@each_public_name
def test_its_parameters_have_names_and_types(item):
    for parameter in parameters(item).values():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert parameter.annotation not in (parameter.empty, Any, "Any")


@pytest.mark.slow
@each_public_name
def test_its_examples_run(item, tmp_path, monkeypatch):
    assert "\nExample:\n    >>> " in inspect.getdoc(item)
    monkeypatch.chdir(tmp_path)
    names = {"boundlab": boundlab, "np": np, **vars(inspect.getmodule(item))}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for examples in doctest.DocTestFinder().find(item, globs=names):
        runner.run(examples)
    pyplot.close("all")
    assert runner.tries and not runner.failures


@pytest.mark.parametrize(
    "function", [boundlab.check, boundlab.assert_bound, boundlab.sharpen, boundlab.audit]
)
def test_a_misspelt_keyword_suggests_the_right_one(function):
    with pytest.raises(boundlab.BoundlabError, match=r"'asume'\. Did you mean 'assume'\?"):
        function("hedge", "hedge", asume=["n >= 2"])
