import pytest

from foldwise.datasets.predictions.options import Options
from foldwise.datasets.predictions.score_table import read_scores
from foldwise.errors import StudyError


@pytest.fixture
def scores(tmp_path):
    def read_content(content, **options):
        (tmp_path / "scores.csv").write_text(content)
        return read_scores(tmp_path / "scores.csv", Options(scores="higher", **options))[1]

    return read_content


@pytest.mark.parametrize(
    "content",
    [
        "dataset,a,b\niris,0.9,0.8\nwine,0.5,0.7\n",
        ",a,b\niris,0.9,0.8\nwine,0.5,0.7\n",
        "a,b\n0.9,0.8\n0.5,0.7\n",
        "Name;a;b;Mean\niris;0,9;0,8;0,85\nwine;0,5;0,7;0,6\nAverage;0,7;0,75;0,7\n",
        "task,a,b\n31,0.9,0.8\n1590,0.5,0.7\n",
        "dataset,model,fold,auc\niris,a,1,1\niris,a,2,0.8\niris,b,1,0.8\nwine,a,1,0.5\nwine,b,1,0.7\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_same_scores(scores, content):
    found = scores(content)
    assert (list(found.model), list(found.value)) == (list("abab"), pytest.approx([0.9, 0.8, 0.5, 0.7]))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("dataset,a,b\nx,1,2\ny,1 ± 2,3\n", {}, "data line 2 has '1 ± 2' in column 'a'"),
        ("dataset,a,b\nx,1,2\nx,1,3\n", {}, "'x' has several lines"),
        ("dataset,a,b\nx,1,2\ny,,3\n", {}, "1 dataset with a score for each"),
        ("model,x,y\na,1,2\nb,1,3\n", {}, "Transpose it"),
        ("dataset,a,b\nx,1,2\ny,1,3\n", {"truth": "a"}, "--truth is for predictions"),
        ("dataset,a,b\nx,1,2\ny,1,3\n", {"control": "aa"}, "Did you mean 'a'"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(scores, content, options, message):
    with pytest.raises(StudyError, match=message):
        scores(content, **options)
