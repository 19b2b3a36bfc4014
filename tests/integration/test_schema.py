"""Requests made up from the OpenAPI document, valid or not: no 5xx, and no answer outside the schema."""

import os
import subprocess

from tests.servers import COUNTERFLOW

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
QUICK = "--phases examples,fuzzing --max-examples 8"


def test_schemathesis_finds_nothing(server, tmp_path):
    """COUNTERFLOW_TEST_SCHEMATHESIS takes other options, such as `--max-examples 200`, for a longer hunt."""
    options = os.environ.get("COUNTERFLOW_TEST_SCHEMATHESIS", QUICK).split()
    command = [COUNTERFLOW.with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--checks", CHECKS]
    command += ["--seed", "0", "--suppress-health-check", "all", "--request-timeout", "120", *options]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert " passed" in run.stdout
