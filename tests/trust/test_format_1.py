"""A contract and a signed report of format 1. Users keep such files for years: never make these again to pass."""

from pathlib import Path

import pytest

from evalpact import release
from evalpact.compiler.compile import compile_file
from evalpact.compiler.fingerprint import fingerprint
from evalpact.reports.verification import stored_results

KEPT = Path(__file__).with_name("format-1")
FINGERPRINT = "6298608629f075642b7090b2c6555b0d0ea884a333dd7fb641ecf5f370591c69"


@pytest.mark.parametrize("name", ["contract.yaml", "report/contract.yaml"])
def test_the_contract_keeps_its_fingerprint(name):
    assert fingerprint(compile_file(KEPT / name)) == FINGERPRINT


def test_the_results_open():
    results = stored_results(KEPT / "report")
    assert (results.verdict, results.rows.read, results.rows.evaluated) == ("pass", 102, 100)
    assert results.gates[0].value == pytest.approx(45 / 50)


@pytest.mark.parametrize(("version", "how"), [("0.1.0", "recomputed the estimates"), ("99.0", "Checked digests only")])
def test_later_code_verifies_the_report(bench, monkeypatch, version, how):
    monkeypatch.setattr(release, "__version__", version)
    monkeypatch.setattr(release, "build", lambda: "later")
    outcome = bench("verify", KEPT / "report", "--signers", KEPT / "signers")
    assert (outcome.status, outcome.err) == (0, "")
    assert how in outcome.out
    assert "Signed by fixture@example.com: approved" in outcome.out
    assert "Verified, and signed off." in outcome.out


def test_history_lists_it(bench):
    outcome = bench("history", KEPT / "contract.yaml", "--reports", KEPT, "--signers", KEPT / "signers")
    assert outcome.status == 0
    assert "recall 0.90" in outcome.out
