"""Reading tables as users save them, and building workbooks and charts."""

import io
import json
import re
from datetime import datetime
from typing import Any

import openpyxl
import pytest
from PIL import Image

from harness import SKILLS, Skills
from sheets import recalculated

SALES = "Date,Region,Code,Revenue,Cost\n2026-03-04,North,007,1234.5,600\n"
SALES += "2026-03-25,华南,010,-20,5\n2026-04-01,North,7,,0.5\n"
ROWS: list[list[object]] = [
    ["2026-03-04", "North", "007", 1234.5, 600],
    ["2026-03-25", "华南", "010", -20, 5],
    ["2026-04-01", "North", "7", None, 0.5],
]
GERMAN = "Date;Region;Code;Revenue;Cost\n04.03.2026;North;007;1.234,50 €;600\n"
GERMAN += "25.03.2026;华南;010;-20,00 €;5\n01.04.2026;North;7;-;0,5\n"
AMERICAN = SALES.replace("1234.5", '"$1,234.50"').replace("-20", "($20.00)").replace(",,", ",N/A,")


def saved_workbook() -> bytes:
    book, out = openpyxl.Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    body: list[list[object]] = [[datetime.fromisoformat(str(row[0])), *row[1:]] for row in ROWS]
    head: list[list[object]] = [["Sales, first quarter"], [], [*SALES.split("\n")[0].split(",")]]
    body.append(["Total", None, None, 1214.5, 605.5])
    for row in head + body:
        sheet.append([None, *row])
    sheet.merge_cells("B1:F1")
    book.create_sheet("Empty")
    book.save(out)
    return out.getvalue()


def query(skills: Skills, text: str, *options: str, sql: str = "SELECT * FROM sales") -> dict[str, Any]:
    (skills.cwd / "sales.csv").write_text(text)
    return skills.ok("spreadsheet/query.py", "sales.csv", "--sql", sql, *options)


def test_every_way_of_saving_gives_the_same_table(skills: Skills) -> None:
    files = {
        "clean.csv": SALES.encode(),
        "excel.csv": SALES.replace("\n", "\r\n").encode("utf-8-sig"),
        "unicode.txt": SALES.replace(",", "\t").encode("utf-16"),
        "german.csv": f"sep=;\n{GERMAN}".encode(),
        "american.csv": re.sub(r"2026-(\d\d)-(\d\d)", r"\1/\2/2026", AMERICAN).encode(),
        "chinese.csv": re.sub(r"2026-0(\d)-0?(\d+)", r"2026年\1月\2日", SALES).replace("600", "６００").encode(),
        "report.csv": f"Sales\nRun on:,4 May 2026\n,,,,\n{SALES}Total,,,1214.5,605.5\n\nSource: till\n".encode(),
        "padded.csv": SALES.replace(",", " , ").replace("\n", ",\n\n").encode(),
        "units.csv": SALES.replace("Cost\n", "Cost\n,,,$,(EUR)\n").encode(),
        "measures.csv": SALES.replace("Cost\n", "Cost\n,-,,kWh,Tsd. €\n").encode(),
        "book.xlsx": saved_workbook(),
    }
    for name, data in files.items():
        (skills.cwd / name).write_bytes(data)
    tables = skills.ok("spreadsheet/describe.py", *files)["tables"]
    assert {name: (table["rows"], table["first_rows"]) for name, table in tables.items()} == {
        name.split(".")[0]: (3, ROWS) for name in files
    }
    revenue = {"type": "number", "empty": 1, "distinct": 2, "min": -20, "max": 1234.5, "sum": 1214.5}
    assert all(table["columns"]["Revenue"] == revenue for table in tables.values())


@pytest.mark.parametrize(
    ("data", "code", "named", "cure", "value"),
    [
        (b"a;b\nx;03/04/2026\n", "ambiguous_date", "line 2: '03/04/2026'", ["--date-order", "dmy"], "2026-04-03"),
        (b"a;b\nx;1.234\n", "ambiguous_number", "line 2: '1.234'", ["--decimal", ","], 1234),
        ("a,b\nx,华南\n".encode("gbk"), "bad_encoding", "sales.csv", ["--encoding", "gb18030"], "华南"),
    ],
)
def test_what_is_unclear_is_asked(
    skills: Skills, data: bytes, code: str, named: str, cure: list[str], value: object
) -> None:
    (skills.cwd / "sales.csv").write_bytes(data)
    command = ("spreadsheet/query.py", "sales.csv", "--sql", "SELECT b FROM sales")
    envelope = skills.fails(*command)
    assert (
        envelope["error_code"] == code
        and named in envelope["failed_step"]
        and cure[0] in envelope["recovery_suggestion"]
    )
    assert skills.ok(*command, *cure)["rows"] == [[value]]


def test_what_does_not_fit_is_told(skills: Skills) -> None:
    result = query(skills, "a,b,b\nx,$5,10%\ny,€6,1e-2\nz,ask Finance,\n")
    assert (result["columns"], result["rows"]) == (
        ["a", "b", "b_2"],
        [["x", 5, 0.1], ["y", 6, 0.01], ["z", "ask Finance", None]],
    )
    assert (
        "'ask Finance' in sales.csv, line 4" in result["notes"]["sales"][0]
        and "mixes $, €" in result["notes"]["sales"][1]
    )


def test_merged_cells_and_formulas_without_values(skills: Skills) -> None:
    book = openpyxl.Workbook()
    sheet: Any = book.active
    for row in [["Region", "2026", None], [None, "Q1", "Q2"], ["North", 1, 2], [None, 3, "=B4*2"]]:
        sheet.append(row)
    for cells in ("A1:A2", "B1:C1", "A3:A4"):
        sheet.merge_cells(cells)
    book.save(skills.cwd / "plan.xlsx")
    result = skills.ok("spreadsheet/query.py", "plan.xlsx", "--sql", "SELECT * FROM plan")
    assert (result["columns"], result["rows"]) == (
        ["Region", "2026 Q1", "2026 Q2"],
        [["North", 1, 2], ["North", 3, None]],
    )
    assert "1 formulas with no saved value" in result["notes"]["plan"][0]


def test_bad_files_and_queries(skills: Skills) -> None:
    for name, text in {
        "open.csv": 'a,b\n1,"x\n2,y\n',
        "long.csv": "a,b\n1,2\n3,4\n5,6,7\n",
        "fake.xlsx": "a,b",
    }.items():
        (skills.cwd / name).write_text(text)
        assert skills.fails("spreadsheet/describe.py", name)["error_code"] == "bad_file"
    assert query(skills, SALES, sql="SELECT median(Cost), 0.1 + 0.2, '\"x\"' FROM sales")["rows"] == [[5, 0.3, '"x"']]
    assert query(skills, "a\n" + "1234.57\n" * 1000, sql="SELECT sum(a) FROM sales")["rows"] == [[1234570]]
    query(skills, SALES)
    for sql in ('SELECT sum("Revenu") FROM sales', "ATTACH 'other.db' AS other", "DELETE FROM sales"):
        envelope = skills.fails("spreadsheet/query.py", "sales.csv", "--sql", sql)
        assert envelope["error_code"] == "bad_sql" and "sales(Date, Region" in envelope["recovery_suggestion"]


def test_the_example_in_the_instructions_calculates(skills: Skills) -> None:
    example = (SKILLS / "spreadsheet/SKILL.md").read_text().split("```json")[1].split("```")[0]
    (skills.cwd / "book.json").write_text(example)
    (skills.cwd / "sales.csv").write_text("Region,Revenue,Cost\nNorth,150,50\nNorth,50,50\n=1+1,100,20\n")
    skills.ok("spreadsheet/build.py", "book.json", "sales.csv", "--out", "book.xlsx")
    assert [row[:5] for row in recalculated(skills.cwd / "book.xlsx")["Summary"][3:7]] == [
        ("Region", "Revenue", "Cost", "Margin", "Target"),
        ("North", 200, 100, 0.5, 210),
        ("=1+1", 100, 20, 0.8, 105),
        ("Total", 300, 120, 0.6, None),
    ]
    sheet: Any = openpyxl.load_workbook(skills.cwd / "book.xlsx")["Summary"]
    assert (sheet["A6"].data_type, sheet["A6"].quotePrefix, sheet["B7"].value) == (
        "s",
        True,
        "=SUBTOTAL(109,$B$5:$B$6)",
    )
    assert [series.val.numRef.f for series in sheet._charts[0].series] == ["Summary!$B$5:$B$6", "Summary!$C$5:$C$6"]


def test_cells_have_their_types_and_text_stays_text(skills: Skills) -> None:
    (skills.cwd / "book.json").write_text(json.dumps({"sheets": [{"name": "Data", "sql": "SELECT * FROM sales"}]}))
    query(skills, SALES.replace("华南", "@cmd"), "--out", "all.csv")
    assert "'@cmd,010,-20," in (skills.cwd / "all.csv").read_text()
    skills.ok("spreadsheet/build.py", "book.json", "sales.csv", "--out", "book.xlsx")
    assert list(openpyxl.load_workbook(skills.cwd / "book.xlsx")["Data"].values)[2] == (
        datetime(2026, 3, 25),
        "@cmd",
        "010",
        -20,
        5,
    )


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"name": "a/b"}, "31 characters"),
        ({"colums": {}}, "'colums' is not one of"),
        ({"rows": [["a", "b"], [1]]}, "row 2"),
        ({"columns": {"c": {"formula": "={nope}"}}}, "{nope}"),
        ({"columns": {"c": {"formula": "=IF({b};1;2)"}}}, "commas"),
        ({"columns": {"b": {"format": "currency"}}}, "the format must be"),
        ({"charts": [{"type": "bar", "x": "b", "y": "a"}]}, "no numbers"),
    ],
)
def test_a_bad_description_writes_nothing(skills: Skills, change: dict[str, object], named: str) -> None:
    (skills.cwd / "book.json").write_text(
        json.dumps({"sheets": [{"name": "S", "rows": [["a", "b"], ["x", 1]], **change}]})
    )
    assert named in skills.fails("spreadsheet/build.py", "book.json", "--out", "book.xlsx")["failed_step"]
    assert [path.name for path in skills.cwd.iterdir()] == ["book.json"]


@pytest.mark.parametrize("kind", ["column", "bar", "line", "area", "scatter", "pie"])
def test_pictures(skills: Skills, kind: str) -> None:
    sql = "VALUES ('2026-01-01', 3), ('2026-02-01', 5), ('2026-03-01', 4)"
    skills.ok("spreadsheet/chart.py", "--sql", sql, "--type", kind, "--title", "$5 to $\\9", "--out", "chart.png")
    with Image.open(skills.cwd / "chart.png") as picture:
        colours = picture.convert("RGB").getcolors(1 << 20) or []
    assert sum(count for count, (red, _, blue) in colours if blue - red > 90) > 200  # type: ignore[misc]


def test_chinese_labels_are_drawn_and_not_boxes(skills: Skills) -> None:
    for name in "华南":
        skills.ok("spreadsheet/chart.py", "--sql", f"VALUES ('{name}', 1)", "--type", "bar", "--out", f"{name}.png")
    assert (skills.cwd / "华.png").read_bytes() != (skills.cwd / "南.png").read_bytes()
    assert (
        skills.fails("spreadsheet/chart.py", "--sql", "VALUES ('a', -1)", "--type", "pie", "--out", "a.png")[
            "error_code"
        ]
        == "bad_chart"
    )
