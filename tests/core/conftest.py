import pytest

from ghirbal_core.project.project import Project
from support.synthetic_corpora import WEATHER_TASK


@pytest.fixture
def custom_task_project(tmp_path):
    """An empty project whose task and script are both new to the pack."""
    with Project.create(tmp_path / "weather.ghirbal", WEATHER_TASK) as project:
        yield project
