"""What columns become, how a later file is matched to them, and what is refused."""

import pytest

from logitproof import load
from logitproof.data import _dataset
from logitproof.data._text import _dialect

TABLE = "a,b,y\n1.5,4,no\n2.5,6,yes\n3.5,4,no\n4.5,7,yes\n"
MIXED = "id,size,colour,y\nA,1,red,no\nB,2,green,yes\nC,3,blue,no\nD,4,red,yes\n"


def column(*cells, separator=","):
    return f"x{separator}y\n" + "".join(f"{c}{separator}{i % 2}\n" for i, c in enumerate(cells))


@pytest.mark.parametrize(
    "labels", ["0 1", "-1 1", "(1) +1", "9 10", "0.0 1.0", "FALSE TRUE", "no Yes", "cat dog"]
)
def test_the_larger_number_or_later_word_is_class_1(text_file, labels):
    low, high = labels.split()
    data = load(text_file(f"x,y\n1.5,{high}\n2.5,{low}\n3.5,{high}\n"))
    assert (data.schema.classes, data.Y.tolist()) == ((low, high), [1, 0, 1])


def test_columns_are_chosen_by_name_or_number(text_file):
    path = text_file(MIXED)
    assert load(path, ignore="id").feature_names == ["size", "colour[green]", "colour[red]"]
    assert load(path, features=["SIZE"], target="4").feature_names == ["size"]
    assert load(path, features=[2], ignore=1, target=4).feature_names == ["size"]
    data = load(path, features="size", categorical="size")
    assert data.feature_names == ["size[2]", "size[3]", "size[4]"]


def test_case_parts_categories_only_on_request(text_file):
    path = text_file(column("AA", "Aa", "aa", "AA", "b", "b"))
    assert load(path).feature_names == ["x[b]"]
    assert "one category" in load(path).notes[0]
    assert load(path, categorical="x").feature_names == ["x[Aa]", "x[aa]", "x[b]"]


@pytest.mark.parametrize(
    "cells",
    [
        ("1970-01-14", "1970-02-01T12:00:00"),
        ("1970-01-14 00:00Z", "1970-02-01T14:00:00+02:00"),
        ("14/01/1970", "01/02/1970 12:00"),
        ("1/14/1970 12:00 AM", "2/1/1970 12:00 PM"),
        ("14.01.1970", "01.02.1970 12:00:00"),
        ("1970/01/13 8:30:00 PM GMT-3:30", "1970/02/01 1:00:00 PM GMT+1"),
        ("14 Jan 1970", "1 Feb 1970 12:00"),
    ],
)
def test_dates_become_days_since_1970(text_file, cells):
    assert load(text_file(column(*cells))).X.tolist() == [[13, 31.5]]


def test_other_columns_settle_a_doubtful_number(text_file):
    assert load(text_file("a;b;y\n1.234;0,5;0\n2.000;1,5;1\n")).X[0].tolist() == [1234, 2000]
    assert load(text_file("a;b;y\n1.234;0.5;0\n2.000;1.5;1\n")).X[0].tolist() == [1.234, 2]
    assert load(text_file(column("1.234", "2.000"))).X[0].tolist() == [1.234, 2]


REFUSED = {
    "": "empty",
    "a,b,y\n": "no rows",
    "y\n0\n1\n": "at least one feature",
    TABLE.replace("yes", "no"): "only one class, 'no'.*--target",
    TABLE + "1,2,maybe\n": "more than two classes.*'maybe'.*line 6",
    TABLE + "\n1,,no\n": r"line 7 \(data row 5\), column 'b'.*missing",
    TABLE + "NA,1,no\n": "line 6.*column 'a'.*missing.*column in --ignore",
    TABLE + "1,1,?\n": "line 6.*column 'y'.*missing.*--drop-incomplete, or name a --target",
    TABLE + "1,,no\n,1,no\n": "line 7.*column 'a'.*Also missing in: 'b'",
    TABLE + "1,x,no\nx,1,no\n": "line 7.*column 'a'.*Also at fault: 'b'",
    column("#DIV/0!", "#DIV/0!", "0"): "line 2.*'#DIV/0!' is a missing value",
    column("a", "b", "#VALUE!", "a"): "line 4.*'#VALUE!' is a missing value",
    TABLE.replace("1.5,4", "-,"): "line 2.*column 'a'.*missing",
    column("EU", "NA", "EU"): "line 3.*missing.*--ignore or --categorical",
    column("EU", r"\N", "EU"): "line 3.*column 'x'.*missing",
    TABLE.replace("a,b,y", "0.1,0.2,y"): "line 1.*if that names the columns, pass --header",
    "y,a\nno,1.5\nyes,2.5\nno,3.5\n": r"--target \(two values: 'y'\)",
    TABLE + "about 3,1,no\n": "line 6.*'about 3' is not a number",
    TABLE + "none,1,no\n" * 9: "line 6.*'none' is not a number",
    TABLE + "inf,1,no\n": "line 6.*'inf' is not a number",
    TABLE + "1,no\n": "line 6 has 2 cells",
    TABLE + '1,2,"no\n3,4,yes\n': "line 6 opens a quote",
    TABLE.replace(".", ","): "line 1, 'a,b,y', does not fit the table's 4 columns",
    TABLE.replace("a,b,y", "oops,4,no"): "line 1.*'oops' is not a number",
    TABLE.replace("b", "a"): "1 and 2 are both named 'a'",
    MIXED: "'id' looks like an identifier.*--ignore",
    "PatientId,y\n7,0\n3,1\n9,0\n4,1\n": "'PatientId' looks like an identifier",
    "red,yes\nblue,no\ngreen,yes\nblue,yes\n": "header or a sample",
    column("1.234", "2.000", separator=";"): "'1.234' could be over a thousand.*--decimal",
    column('"1,234"', "5"): "'1,234' could be over a thousand",
    **{column("950", "1.200", separator=s): "line 3.*'1.200' could be over" for s in ",;\t| "},
    column(*["950"] * 500, "2.000"): "line 502.*'2.000' could be over a thousand",
    "a,b,y\n0.5,950,0\n1.5,1.200,1\n": "line 3.*'1.200' could be over a thousand",
    "1,,0\n" * 200 + "2,5,1\n": "column 2 begins empty",
    column("06/13/65", "04/02/78"): "line 2.*century.*--date-format such as '%m/%d/%y'",
    column("13-Jun-65", "2-Apr-78"): "line 2.*century",
    column("1", "2", "4", "5").replace("x", "row.names"): "'row.names' looks like an identifier",
    **{column(*"1245").replace("x", n): "looks like an identifier" for n in ("%row.names", "(ID)")},
    column(*range(30), 3).replace("x", "Case No."): "'Case No.' looks like an identifier",
    "study hours score passed\n8.1 45 1\n2.9 56 0\n": "line 1.*does not fit the table's 3",
    "study hours score passed\n\n8.1\t45\t1\n2.9\t56\t0\n": "line 1.*does not fit the table's",
    "x,y\n1,zdał\n2,oblał\n".encode("cp1250"): "line 2.*may be garbled.*--encoding",
    column("0.517", "2.250", '"3,125"'): "'3,125' could be over a thousand",
    column("01/02/2024", "03/04/2024"): "day or the month first",
    column("2024-02-28", "2024-02-29", "2024-02-30"): "line 4.*not a date",
    column("10%", "20%", "0.3"): "line 4.*not a number in %",
    column(*[f"{i % 9} kg" for i in range(30)]): "take out any units",
    column(*[f"town{i % 1001}" for i in range(3000)]): "limit is 1,000 categories",
    b"PK\x03\x04" + bytes(60): "neither text nor HDF5",
}


@pytest.mark.parametrize("content", REFUSED, ids=REFUSED.values())
def test_a_refusal_names_the_file_and_the_cause(text_file, content):
    with pytest.raises(ValueError, match=f"data.csv: .*{REFUSED[content]}"):
        load(text_file(content))


def test_the_header_option_of_pandas_is_not_taken_for_false(text_file):
    with pytest.raises(ValueError, match="header must be True, False or None"):
        load(text_file(TABLE), header=0)


def test_limits_of_size(text_file, monkeypatch):
    monkeypatch.setattr(_dataset, "MAX_ENTRIES", 7)
    with pytest.raises(ValueError, match="4 samples of 2 features are over the limit"):
        load(text_file(TABLE))
    monkeypatch.setattr(_dialect, "MAX_BYTES", 10)
    with pytest.raises(ValueError, match="text file is limited"):
        load(text_file(TABLE))


@pytest.fixture
def later(text_file):
    """Load a file as the successor of a training file."""

    def read(content, training=MIXED, **options):
        train = load(text_file(training, "train.csv"), ignore=["id"] * (training == MIXED))
        return load(text_file(content), like=train, **options)

    return read


def test_a_test_file_takes_the_training_files_encoding(later):
    data = later("Y,notes,COLOUR,size\nYES,,Red,9\n")  # One class and category, in another order.
    assert (data.X.tolist(), data.Y.tolist()) == ([[9], [0], [1]], [1])


@pytest.mark.parametrize("row", ["Z,9,red,no", "9,red"])
def test_columns_with_no_header_are_taken_in_the_training_order(later, row):
    assert later(row, target_kind="none").X.tolist() == [[9], [0], [1]]


def test_a_first_row_of_gaps_is_not_skipped_as_units(later):
    with pytest.raises(ValueError, match=r"line 2.*missing"):
        later("a,b,name\n-,,Ann\n1,2,Bo\n3,4,Cy\n", TABLE, target_kind="none")


def test_no_header_and_two_possible_orders(later):
    with pytest.raises(ValueError, match="no header to say"):
        later("9,red,no", target_kind="none")  # Either the id or the target was left out.


def test_the_training_file_settles_doubtful_dates_and_numbers(later):
    dated = column("25/01/1970", "26/01/1970")
    assert later("x\n01/02/1970\n", dated, target_kind="none").X.item() == 31
    commas = column("0,5", "1,5", separator=";")
    assert later("x\n1,234\n", commas, target_kind="none").X.item() == 1.234
    with pytest.raises(ValueError, match="could be over a thousand"):
        later("x\n1.234\n", commas, target_kind="none")
    with pytest.raises(ValueError, match="no header"):
        later("1,5\n2,5\n", commas, target_kind="none")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("size,y\n1,no\n", "missing column 'colour'"),
        ("size,colour\n1,red\n", "missing column 'y'"),
        ("size,colour,y\n1,red,no\n2,pink,no\n", "line 3.*'pink' was not in the training data"),
        ("size,colour,y\n1,red,0\n", "line 2.*'0' is neither of the training labels"),
        ("size,colour,y\nbig,red,no\n", "line 2.*'big' is not a number"),
        ("size,colour,y\n5%,red,no\n", "line 2.*'5%' is not a number"),
    ],
)
def test_a_test_file_that_does_not_match(later, content, message):
    with pytest.raises(ValueError, match=message):
        later(content)


def test_a_date_format_settles_the_century_and_the_order(text_file):
    train = load(text_file(column("01/02/70", "03/01/70"), "train.csv"), date_format="%d/%m/%y")
    assert train.X.tolist() == [[31, 2]]
    assert load(text_file("x\n04/01/70\n"), like=train, target_kind="none").X.item() == 3


def test_a_later_file_may_not_drop_the_century(later):
    with pytest.raises(ValueError, match="century"):
        later("x\n25/01/62\n", column("25/01/1962", "26/01/1970"), target_kind="none")


@pytest.mark.parametrize(
    ("labels", "positive"), [("+ -", "+"), ("0 1", 0), ("-1 1", -1.0), ("Ill well", "ill")]
)
def test_the_positive_class_can_be_chosen(text_file, labels, positive):
    first, second = labels.split()
    path = text_file(f"x,y\n1.5,{first}\n2.5,{second}\n")
    data = load(path, positive=positive)
    assert (data.schema.classes, data.Y.tolist()) == ((second, first), [1, 0])
    with pytest.raises(ValueError, match="--positive must be one of"):
        load(path, positive="other")


@pytest.mark.parametrize("late", ["7.5", "−7", " 7", "1e1"])
def test_a_late_cell_of_another_form_is_still_read(text_file, late):
    data = load(text_file(column(*range(5, 1005, 2), late)))
    assert data.X[0, -2:].tolist() == [1003, float(late.replace("−", "-"))]


@pytest.mark.parametrize("rows", [30, 150_000])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["a", "b", "c"], ["u", "v"]),
        (["a", "b", "B"], ["u", "v"]),  # Two texts are one category.
        (["$1", "$2", "$3"], ["u", "v"]),  # Three texts are one row of numbers.
        (["a", "b", "B"], list("nopqrstuvwxyzj")),  # One column takes fewer rows, and one more.
    ],
)
def test_numbers_keep_their_rows_whatever_their_neighbours_become(text_file, before, after, rows):
    lines = (
        f"{before[i % 3]},{i}.5,{after[i % len(after)]},{-i % 7},{i % 2}\n" for i in range(rows)
    )
    data = load(text_file("p,q,r,s,y\n" + "".join(lines)))
    X = dict(zip(data.feature_names, data.X.tolist(), strict=True))
    assert X["q"] == [i + 0.5 for i in range(rows)]
    assert X["s"] == [-i % 7 for i in range(rows)]
    assert X["r[v]"] == [after[i % len(after)] == "v" for i in range(rows)]


def test_blank_lines_at_the_end_do_not_inflate_the_memory_needed(text_file, monkeypatch):
    estimates = []
    monkeypatch.setattr("logitproof.data._text._table._check_memory", estimates.append)
    rows = "".join("1.25," * 99 + f"{i % 2}\n" for i in range(1000))
    assert load(text_file(rows + "\n" * 5000)).shape == (99, 1000)
    # The last 256 KiB hold about 520 rows, so 5,000 more line ends count less than 12 times.
    assert 100_000 <= estimates[0] < 12 * 100_000
