import pytest
import torch


@pytest.fixture(autouse=True, scope="session")
def _one_thread():
    # The tests' tensors are tiny; on a busy machine, threads would only wait for each other.
    torch.set_num_threads(1)
