"""The oracle's option, fixtures and summary."""

from collections import Counter

import pytest


def pytest_addoption(parser):
    parser.addoption(
        "--device",
        default="cpu",
        choices=("cpu", "cuda"),
        help="where the oracle puts tensel's tensors; PyTorch always answers on the CPU",
    )


@pytest.fixture
def device(request):
    return request.config.getoption("--device")


@pytest.fixture
def judge(device, record_property):
    # Imported here, so that tests without a judge do not wait for PyTorch.
    import torch
    from oracle.judge import Judge

    torch.set_num_threads(1)
    judge = Judge(device)
    yield judge
    # Reports carry the counts, as only they come back from pytest-xdist's workers.
    record_property("counts", dict(judge.counts))


def pytest_terminal_summary(terminalreporter):
    totals, operators = Counter(), set()
    operators_by_count = {"no kernel": set(), "other class": set()}
    for reports in terminalreporter.stats.values():
        for report in reports:
            if getattr(report, "when", None) != "teardown":
                continue
            properties = dict(report.user_properties)
            totals.update(counts := properties.get("counts", {}))
            operators.update(names := properties.get("operators", ()))
            for key in operators_by_count.keys() & counts.keys():
                operators_by_count[key].update(names)
    if not totals:
        return

    write = terminalreporter.write_line
    terminalreporter.section("oracle")
    write(
        f"{len(operators)} operators, {totals['results'] + totals['refusals']} cases agree with "
        f"PyTorch ({totals['refusals']} by raising), {totals['mismatches']} do not"
    )
    if totals["overlaps"]:
        write(f"{totals['overlaps']:7} calls on overlapping views equal the same call on copies")
    for key in sorted(key for key in totals if key.startswith("skipped")):
        write(f"{totals[key]:7} {key}")
    for key, words in (
        ("other class", "raise another class of exception"),
        ("no kernel", "have no kernel for cuda"),
    ):
        if names := sorted(operators_by_count[key]):
            write(f"{totals[key]:7} cases of {len(names)} operators {words}: {' '.join(names)}")
