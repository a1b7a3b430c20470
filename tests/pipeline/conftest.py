import pytest
from filelock import FileLock
from studies import Study


@pytest.fixture(scope="session")
def finished_toy(tmp_path_factory, worker_id):
    """Run once for all test workers, afresh, and committed. `first_run.txt` lists what ran."""
    root = tmp_path_factory.getbasetemp()
    root = root if worker_id == "master" else root.parent
    with FileLock(root / "toy.lock"):
        if not (root / "first_run.txt").exists():
            study = Study.toy(root / "toy")
            ran = study.recomputed("snakemake", fresh=True)
            study.commit()
            (root / "first_run.txt").write_text("\n".join(ran))
    return Study(root / "toy")


@pytest.fixture
def study(finished_toy, tmp_path):
    return finished_toy.copy(tmp_path / "study", draws=False)
