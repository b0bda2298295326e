"""The options that an error about a table advises can be pasted, and get past that error."""

import json
import re
import shlex
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("flags")

# An option with its values, up to the next word of the sentence. Placeholders are left out.
VALUE = r"""(?:'[^']*'|"[^"]*"|[^\s'"])+"""
OPTION = (
    r"--(?:range -?[\d.]+ -?\d+|(?:join|where|time|experts|dates|duplicates|loss|round|missing) "
    rf"(?![A-Z]+\b|and ){VALUE}"
    r"|decimal [.,]|row-by-row|file-order|(?:no-)?header|losses|gains)"
)
LONG = "--outcome y --round date --expert who --forecast p"
JOINED = "--outcome y --outcomes y.csv"
DATED = "date,a|2024-01-13,.1|2024-01-14,.2|2024-01-15,.4"
CASES = {
    "several dates": (
        "made on,due on,a|2024-01-12,2024-01-13,.1|2024-01-13,2024-01-14,.2",
        "date,y|2024-01-13,1|2024-01-14,0",
        JOINED,
    ),
    "no shared date": (DATED, "day,y|2023-01-13,1|2023-01-14,0|2023-01-15,0", JOINED),
    "dates and months": (DATED, "month,y|2024-01,1|2024-02,0|2024-03,0", JOINED),
    "dates in one file": ("a|.1|.2", "date,y|2024-01-14,1|2024-01-13,0", JOINED),
    "unlike keys": ("team,a|x,.1|z,.2", "club,y|p,1|q,0", JOINED),
    "the day of the forecast": (
        DATED.replace("date", "issued"),
        "date,y|2024-01-14,1|2024-01-15,0|2024-01-16,0",
        JOINED,
    ),
    "offset counts": ("t,a|0,.1|1,.2|2,.4", "round,y|1,1|2,0|3,0", JOINED),
    "another place": (
        "date,site,a|2024-01-13,x,.1|2024-01-14,x,.2",
        "date,site,y|2024-01-13,x,1|2024-01-14,z,0",
        JOINED,
    ),
    "outcomes by place": (DATED, "date,site,y|2024-01-13,St Mary's,1|2024-01-13,Ayr,0", JOINED),
    "one outcome twice": (f"{DATED}|2024-01-15,.5", "date,y|2024-01-14,1|2024-01-15,0", JOINED),
    "a doubtful key": (
        "date,a|01/02/2024,.1|02/01/2024,.2",
        "day,y|2024-01-02,1|2024-02-01,0",
        JOINED,
    ),
    "a doubtful order": ("d,y,a|01/02/2024,1,.1|02/01/2024,0,.2", "", "--outcome y"),
    "falling counts": ("my round,y,a|3,1,.1|2,0,.2", "", "--outcome y"),
    "falling labels": ("GW,y,a|GW4,1,.1|GW3,0,.2|GW2,0,.2|GW1,1,.4", "", "--outcome y"),
    "an undated end": ("date,y,a|2024-01-13,1,.1|2024-01-14,0,.2|,1,.4", "", "--outcome y"),
    "unordered counts": ("t,y,a|3,1,.1|1,0,.2|2,0,.2", "", "--outcome y"),
    "two orders": ("step,date,y,a|1,2024-02-01,0,.1|2,2024-01-01,1,.2", "", "--outcome y"),
    "unread periods": ("period,y,a|late,1,.1|early,0,.2", "", "--outcome y"),
    "unread rounds": ("date,who,p,y|late,a,.1,1|early,a,.2,0", "", LONG),
    "unread months": ("x,y,a|maj,1,.1|luty,0,.2", "", "--outcome y"),
    "weeks sorted as text": ("x,y,a|W1,1,.1|W10,0,.2|W2,0,.4", "", "--outcome y"),
    "minus one": ("y,a,b|14,15,-1|29,27,28|17,16,11", "", "--outcome y"),
    "falling years": ("term,y,a|Fall 2023,1,.1|Fall 2022,0,.2", "", "--outcome y"),
    "quantiles": ("date,who,quantile,p,y|1,a,.1,.2,1|1,a,.9,.4,1", "", LONG),
    "places": ("date,who,site,p,y|1,a,St Mary's,.2,1|1,a,Ayr,.4,0", "", LONG),
    "a place each": ("date,who,site,p,y|1,a,x,.2,1|1,b,z,.4,0", "", LONG),
    "horizons": (
        "date,made,who,p,y|2024-01-13,2024-01-11,a,.1,1|2024-01-13,2024-01-12,a,.2,1"
        "|2024-02-13,2024-02-11,a,.1,0|2024-02-13,2024-02-12,a,.2,0",
        "",
        LONG,
    ),
    "rounds by the day of the forecast": (
        "date,due,who,p,y|2024-01-13,2024-01-14,a,.1,1|2024-01-13,2024-01-15,a,.2,0"
        "|2024-02-13,2024-02-14,a,.1,0|2024-02-13,2024-02-15,a,.2,1",
        "",
        LONG,
    ),
    "duplicates": ("date,who,p,y|1,a,.2,1|1,a,.4,1", "", f"{LONG} --duplicates error"),
    "wide places": (
        "date,site,y,a|2024-01-13,x,1,.1|2024-01-13,z,0,.2|2024-01-14,x,0,.1|2024-01-14,z,0,.2",
        "",
        "--outcome y",
    ),
    "a round twice": ("race,y,a|x,1,.1|x,0,.2", "", "--outcome y --round race"),
    "missing values": ("y,a,b|4,5,-999|9,9999,8|7,6,6", "", "--outcome y --experts a,b"),
    "odds": ("y,a|1,1.5|0,3.2", "", "--outcome y"),
    "odds under log loss": ("y,a|1,1.5|0,3.2", "", "--outcome y --loss log"),
    "percentages": ("y,a|1,85|0,32|0,40", "", "--outcome y"),
    "outcomes of 1 and 2": ("y,a|1,.5|2,.2", "", "--outcome y"),
    "awkward names": (
        'x,y,it\'s,$(a b),"c,d",-e|1,.5,.1,.2,.3,.4|2,.1,.1,.2,.3,.4|3,.7,.1,.2,.3,.4',
        "",
        "--outcome y",
    ),
    "no outcome": ("a,b|.9,.8|.6,.7", "", ""),
    "prices": ("a,b|101,20.5|99,21.5", "", "--loss portfolio"),
    "a doubtful header": ("0,1,2|.5,.25,1|.1,.75,0", "", "--losses"),
    "a doubtful mark": ('y,a|"1,234","2,345"|"3,456",12', "", "--outcome y"),
    "log loss of amounts": ("y,a|3,4|5,2|4,4", "", "--outcome y --loss log"),
    "log loss of shares": ("y,a|.3,.4|.5,.2", "", "--outcome y --loss log"),
}


def advised(error):
    runs = re.findall(rf"(?:{OPTION})(?: (?:{OPTION}))*", error)
    return [shlex.split(run) for run in runs]


@pytest.mark.parametrize(("table", "outcomes", "options"), CASES.values(), ids=CASES)
def test_following_the_advice_gets_past_the_error(cli, table, outcomes, options):
    Path("t.csv").write_text(table.replace("|", "\n"))
    Path("y.csv").write_text(outcomes.replace("|", "\n"))
    command = [
        "audit",
        "t.csv",
        "--learner",
        "eg" if "--outcome" not in options else "static-expert",
        *options.split(),
    ]
    code, _, error = cli(*command)
    assert code == 2 and advised(error), error
    for advice in advised(error):
        code, _, later = cli(*command, *advice)
        if code:  # a table may have a second fault, whose advice must then work
            assert later != error and advised(later), later
            assert cli(*command, *advice, *advised(later)[0])[0] == 0, later


def hinted_experts(cli, columns):
    rows = zip(*([name, *cells] for name, cells in columns.items()), strict=True)
    Path("t.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    command = ["audit", "t.csv", "--outcome", "y", "--json"]
    (advice,) = advised(cli(*command)[2])
    return [expert["name"] for expert in json.loads(cli(*command, *advice)[1])["experts"]]


def test_a_hint_names_every_expert(cli):
    experts = {f"model {i}": [0.5, i / 50, 0.25] for i in range(1, 41)}
    assert hinted_experts(cli, {"run": [0, 5, 10], "y": [0.3, 0.9, 0.1], **experts}) == [*experts]


@pytest.mark.parametrize(("slope", "shift"), [(1, 0), (-1, 1), (2, -1), (100, 0), (0.3, 0.1)])
def test_a_hint_leaves_out_what_is_derived_from_the_outcome(cli, slope, shift):
    y = [1, 0, 0, 1]
    columns = {"run": [0, 5, 10, 15], "y": y, "p": [0.6, 0.2, 0.4, 0.9]}
    assert hinted_experts(cli, {**columns, "z": [slope * v + shift for v in y]}) == ["p"]


def test_the_outcome_s_complement_is_not_taken_for_an_expert(cli):
    y = [1, 0, 0, 1, 1, 0, 1, 0]
    assert hinted_experts(cli, {"y": y, "p": [0.6, 0.2] * 4, "z": [1 - v for v in y]}) == ["p"]
