"""Files as people save them give the clean file's records, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest

from anomaly_lib.errors import InputError
from anomaly_lib.own_data.arrangement import as_series, as_table, hourly_load
from anomaly_lib.reading import records as limits
from anomaly_lib.reading.columns import ReadOptions
from anomaly_lib.reading.records import read_records

TIMES = pd.date_range("2024-03-05", periods=40, freq="6h")
CLEAN = pd.DataFrame(
    {"time": TIMES, "flow °": np.arange(40) * 7 % 11 - 2.5, "load": 1000.25 + np.arange(40) ** 2}
)


@pytest.fixture
def read(tmp_path):
    def read_content(content, **options):
        path = tmp_path / "file.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_records(path, ReadOptions(**options))

    return read_content


def csv(frame=CLEAN, **options):
    return frame.to_csv(**{"index": False} | options)


def assert_clean(records):
    assert list(records.values) == ["flow °", "load"]
    assert np.array_equal(records.values, CLEAN.iloc[:, 1:])
    assert list(records.times) == list(TIMES.tz_localize("UTC"))


FORMS = {
    "plain": csv(),
    "tabs": csv(sep="\t"),
    "decimal commas": csv(sep=";", decimal=","),
    "quoted decimal commas": csv(decimal=","),
    "grouped digits": csv(CLEAN.assign(load=CLEAN["load"].map("{:,.2f}".format))),
    "minus signs": csv().replace(",-", ",−"),
    "byte-order mark": csv(lineterminator="\r\n").encode("utf-8-sig"),
    "utf-16": csv(sep="\t").encode("utf-16"),
    "windows": csv().encode("cp1252"),
    "title": "Pump 3, north hall\nExported 2024\n\n" + csv(),
    "padded title": "Pump 3;;\n;;\n" + csv(sep=";"),
    "units": csv().replace("load\n", "load\n,l/s,kW\n"),
    "dashes for units": csv().replace("load\n", "load\n,-,-\n"),
    "empty rows": csv().replace("\n", "\n\n,,\n"),
    "spaces": csv().replace(",", ", "),
    "trailing separators": csv().replace("\n", ",\n"),
    "row numbers": csv(index=True),
    "totals": csv() + "Total,100,60000\n",
    "day first": csv(date_format="%d/%m/%Y %H:%M"),
    "month first": csv(date_format="%m/%d/%Y %I:%M %p"),
    "dotted dates": csv(date_format="%d.%m.%Y %H:%M:%S"),
    "month names": csv(date_format="%d %b %Y %H:%M"),
    "no time at midnight": csv(date_format="%d/%m/%Y %H:%M").replace(" 00:00", ""),
    "zones": csv(CLEAN.assign(time=TIMES.tz_localize("UTC").tz_convert("America/New_York"))),
    "unix times": csv(CLEAN.assign(time=TIMES.as_unit("s").astype(int))),
    "date apart from time": csv(CLEAN.assign(time=TIMES.time, Date=TIMES.date)),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_spelling_gives_the_clean_records(read, form):
    assert_clean(read(FORMS[form]))


def test_excel_with_a_title_and_a_sheet_of_notes(tmp_path):
    with pd.ExcelWriter(tmp_path / "log.xlsx") as book:
        pd.DataFrame({"About": ["Pump 3", "Ask the foreman"]}).to_excel(
            book, sheet_name="Notes", index=False
        )
        CLEAN.to_excel(book, sheet_name="Log", index=False, startrow=3, startcol=1)
        book.sheets["Log"]["A1"] = "Pump 3"
    assert_clean(read_records(tmp_path / "log.xlsx", ReadOptions()))


def test_parquet_with_the_time_as_its_index(tmp_path):
    CLEAN.set_index("time").rename_axis(None).to_parquet(tmp_path / "log.parquet")
    assert_clean(read_records(tmp_path / "log.parquet", ReadOptions()))


def test_arrays_load_and_pickles_do_not(tmp_path):
    np.save(tmp_path / "x.npy", CLEAN["load"])
    assert np.array_equal(read_records(tmp_path / "x.npy", ReadOptions()).values, CLEAN[["load"]])
    np.save(tmp_path / "x.npy", np.array([{}, {}]))
    with pytest.raises(InputError, match="cannot be read"):
        read_records(tmp_path / "x.npy", ReadOptions())


@pytest.mark.parametrize(
    ("text", "columns", "first"),
    [
        ("1.5,2\n3.5,7\n0.5,1\n", ["column 1", "column 2"], [1.5, 2]),
        ("1.5   2\n 3.5  7\n0.5 1\n", ["column 1", "column 2"], [1.5, 2]),
        ("15 20\n35 70\n5 10\n", ["column 1", "column 2"], [15, 20]),
        ("15,20\n35,70\n5,10\n", ["column 1", "column 2"], [15, 20]),
        ("kWh\n1,5\n2,25\n3\n", ["kWh"], [1.5]),
        ("0,1\n3.5,7\n0.5,1\n", ["0", "1"], [3.5, 7]),
        (",value\n0,3.5\n1,0.5\n2,7\n", ["value"], [3.5]),
        ("user,2019,2021\nA,5,6\nB,7,9\nC,1,1\n", ["2019", "2021"], [5, 6]),
        ("x,x,pump\n5,6,on\n7,9,off\n1,1,on\n", ["x", "x (column 2)", "pump"], [5, 6, 1]),
    ],
)
def test_headers_are_told_from_data(read, text, columns, first):
    values = read(text).values
    assert (list(values), values.iloc[0].tolist()) == (columns, first)


def test_identifiers_labels_and_text_are_never_features(read):
    text = "MeterID,use,town,label,zip\n007,5,Bern,0,30\n012,9,Bern,1,80\n003,2,Thun,0,36\n"
    records = read(text, drop=["ZIP"])
    assert (list(records.values), list(records.identifiers)) == (["use"], ["007", "012", "003"])
    assert all(name in records.notes[0] for name in ("town (text)", "label (looks", "zip (dropped"))
    assert list(read(text, label="label").labels) == [False, True, False]
    assert list(read(text, identifier="zip", keep=["MeterID"]).values) == ["MeterID", "use"]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "is empty"),
        ("a,b\nx,y\nz,w\n", {}, "no column of numbers"),
        (b"\x89PNG\0\0\1\2" * 9, {}, "is not CSV"),
        ("Title\n\n" + csv().replace("1009.25", "about 9"), {}, "column 'load', row 7: 'about9'"),
        (csv().replace("2024-03-05 06:00:00", "soon"), {}, "column 'time', row 3: 'soon'"),
        (csv().replace("2024-03-05 06:00:00", ""), {}, "column 'time', row 3: the time is empty"),
        (csv().replace(",1009.25", ""), {}, "row 5: 2 cells where the other rows have 3"),
        ("a\tb\n1,234\t5\n987\t9\n3\t1\n", {}, "row 2.*--decimal"),
        ("date,x\n01/02/2024,5\n02/01/2024,9\n", {}, "--dates"),
        (csv(), {"label": "fault"}, "no column 'fault'"),
        (csv(), {"label": "load"}, "column 'load', row 2: the label"),
    ],
)
def test_a_bad_file_gets_its_place_and_cause(read, text, options, cause):
    with pytest.raises(InputError, match=rf"file\.csv.*{cause}"):
        read(text, **options)


def test_options_settle_what_is_ambiguous(read):
    assert read("a\tb\n1,234\t5\n987\t9\n3\t1\n", decimal=",").values.iloc[0, 0] == 1.234
    assert read("date,x\n01/02/2024,5\n02/01/2024,9\n", day_first=True).times.iloc[0].month == 2


def test_too_many_columns_are_refused(read):
    row = ",".join(["1.5"] * (limits.MOST_COLUMNS + 1)) + "\n"
    with pytest.raises(InputError, match="2,001 columns, and the limit is 2,000"):
        read(3 * row)


def test_a_series_is_sorted_bridged_and_rid_of_copies(read):
    order = [5, 0, 1, 2, 2, 3, 4, *range(8, 20), *range(35, 40)]
    arranged = as_series(read(csv(CLEAN.iloc[order])))
    assert arranged.place.tolist() == [5, 0, 1, 2, 2, 3, 4, *range(8, 25)]
    assert np.array_equal(arranged.values.iloc[arranged.place], CLEAN.iloc[order, 1:])
    assert np.flatnonzero(arranged.values["load"].isna()).tolist() == [6, 7]
    assert [order[row] for row in np.flatnonzero(arranged.after_gap)] == [8, 35]


def test_long_form_becomes_a_row_for_each_user_or_a_channel_for_each_sensor(read):
    times = pd.date_range("2024-01-01", periods=96, freq="30min")
    use = np.r_[times.hour + times.day, np.ones(96)]
    records = read(
        csv(pd.DataFrame({"who": ["z"] * 96 + ["a"] * 96, "when": [*times, *times], "kWh": use}))
    )
    table = as_table(records)
    assert (table.keys["who"].tolist(), table.values.columns[7]) == (["z", "a"], "07:00")
    assert np.array_equal(table.values, [np.arange(24) + 1.5, np.ones(24)])
    assert as_series(records).values["z"].tolist() == use[:96].tolist()
    assert hourly_load(records)[:, 1, 5].tolist() == [2, 14]


def test_a_row_of_gaps_is_kept_where_it_cannot_be_an_empty_line(read, tmp_path):
    column = pd.DataFrame({"x": [4.5, np.nan, 2.5, 7.5]})
    np.save(tmp_path / "x.npy", column)
    for records in (read(csv(column) + "\n"), read_records(tmp_path / "x.npy", ReadOptions())):
        assert np.array_equal(records.values, column, equal_nan=True)
