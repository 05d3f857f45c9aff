import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from foldwise.store.arrays import read_arrays, write_arrays
from foldwise.store.files import DamagedFile, is_whole, read_sealed, write_sealed
from foldwise.store.keys import imported_by

ARRAYS = hnp.arrays(st.sampled_from(["f8", "i8", "?", "U3"]).map(np.dtype), hnp.array_shapes(min_side=0, max_side=4))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.dictionaries(st.text(max_size=4), ARRAYS, max_size=4))
def test_arrays_come_back_as_they_were_written(tmp_path_factory, arrays):
    path = tmp_path_factory.getbasetemp() / "arrays"
    write_arrays(path, arrays, ["about"])
    found, about = read_arrays(path)
    assert (list(found), about) == (list(arrays), ["about"])
    for name, array in arrays.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


def test_every_truncation_and_every_flipped_byte_is_noticed(tmp_path):
    path = tmp_path / "file"
    write_sealed(path, b"some", b" content")
    whole = path.read_bytes()
    assert is_whole(path)
    assert read_sealed(path) == b"some content"
    for index in range(len(whole)):
        path.write_bytes(whole[:index])
        assert not is_whole(path)
        path.write_bytes(whole[:index] + bytes([whole[index] ^ 1]) + whole[index + 1 :])
        with pytest.raises(DamagedFile):
            read_sealed(path)


def test_a_models_key_covers_what_it_imports_and_no_report_code():
    modules = imported_by("foldwise.jobs.fit", "foldwise.ensembles.bagging:forest")
    assert {"foldwise.trees.kernels.growing", "foldwise.store.arrays", "numba", "numpy"} <= modules
    assert not [
        module for module in modules if module.startswith(("foldwise.report", "foldwise.statistics", "xgboost"))
    ]
