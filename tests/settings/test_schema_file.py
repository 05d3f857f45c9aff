import json

from foldwise.settings.schema import study_schema
from scripts.settings_reference import SCHEMA


def test_the_workflows_schema_is_the_one_that_the_command_prints():
    assert json.loads(SCHEMA.read_bytes()) == json.loads(json.dumps(study_schema())), (
        "run scripts/settings_reference.py"
    )
