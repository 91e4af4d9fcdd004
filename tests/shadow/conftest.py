import io
import json
from dataclasses import dataclass

import pytest
from django.core.management import CommandError, call_command


@dataclass
class Finished:
    status: int
    output: str
    errors: str

    @property
    def json(self):
        return json.loads(self.output)


@pytest.fixture
def evaluate(site, tmp_path, settings):
    """Runs `askai evaluate` on a list of cases, or on a dataset's name."""
    settings.ASKAI_HOME = tmp_path

    def run(dataset, *arguments):
        if isinstance(dataset, list):
            lines, dataset = "\n".join(map(json.dumps, dataset)), tmp_path / "cases.jsonl"
            dataset.write_text(lines)
        output, errors, status = io.StringIO(), io.StringIO(), 0
        try:
            call_command("evaluate", str(dataset), *map(str, arguments), stdout=output, stderr=errors)
        except CommandError as error:
            status = error.returncode
            errors.write(str(error))
        except SystemExit as ended:
            status = ended.code
        return Finished(status, output.getvalue(), errors.getvalue())

    return run
