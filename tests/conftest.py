import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from tests import user

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
# Hypothesis also draws on the constants in whatever modules are loaded, so a test's examples would depend on
# which tests ran before it. It has no setting for this.
providers._get_local_constants = lambda: providers._local_constants

DATA = Path(os.environ.get("SASLM_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")


@pytest.fixture(autouse=True)
def frozen_heap():
    """Commands collect garbage after each model. That would search all the libraries' objects, every time."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SASLM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared_models():
    if not (folder := DATA.parent / "models").is_dir():
        pytest.skip("the two small training runs are absent; they lie in models/ beside SASLM_DATA")
    return folder


@pytest.fixture(scope="session")
def shared_cases():
    if not (folder := DATA.parent / "cases").is_dir():
        pytest.skip("the awkward input files are absent; they lie in cases/ beside SASLM_DATA")
    return folder


@pytest.fixture(scope="session")
def shared_data():
    if not DATA.is_dir():
        pytest.skip("the evaluation data is absent; set SASLM_DATA to its folder")
    return DATA


@pytest.fixture(scope="session")
def run():
    return user.run


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    """A folder holding a random two-layer GPT-2 that reads bytes."""
    from tests.models import save_tiny

    return save_tiny(tmp_path_factory.mktemp("tiny"))
