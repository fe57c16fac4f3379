import csv

import numpy as np
import pandas as pd

from pestolab.io.write_csv import write_csv


def test_formulas_become_text_and_numbers_keep_every_digit(tmp_path):
    frame = pd.DataFrame(
        {
            "=SUM(A1)": ["=1+1", " @cmd", "-2.5", 'a;"b",\nc', None],
            "Höhe": [0.1 + 0.2, -1e-300, np.nan, 3.0, 0.1 + 0.2],
        }
    )
    write_csv(frame, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=SUM(A1)", "Höhe"],
            ["'=1+1", "0.30000000000000004"],
            ["' @cmd", "-1e-300"],
            ["-2.5", ""],
            ['a;"b",\nc', "3.0"],
            ["", "0.30000000000000004"],
        ]


def test_a_file_never_starts_with_a_bare_id(tmp_path):
    write_csv(pd.DataFrame({"ID_site": [1], "ID": [2]}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == '"ID_site",ID\n1,2\n'
