"""Names the slowest test classes, and every test that was skipped, passed only when repeated, or failed."""

import sys
from pathlib import Path
from xml.etree import ElementTree

OUTCOMES = {"skipped": "SKIPPED", "flakyFailure": "FLAKY", "flakyError": "FLAKY", "failure": "FAILED", "error": "FAILED"}
SLOWEST = 12


def reason(element: ElementTree.Element) -> str:
    return " ".join((element.get("message") or element.text or "").split())[:300]


def summarise(folder: Path) -> None:
    suites = [ElementTree.parse(report).getroot() for report in sorted(folder.glob("TEST-*.xml"))]
    cases = [case for suite in suites for case in suite.iter("testcase")]
    print(f"{folder.name}: {len(cases)} tests. The slowest classes:")
    for suite in sorted(suites, key=lambda suite: -float(suite.attrib["time"]))[:SLOWEST]:
        print(f"  {float(suite.attrib['time']):5.0f} s  {suite.get('name')}")
    for tag, word in OUTCOMES.items():
        for case in cases:
            for element in case.findall(tag):
                print(f"{word} {case.get('classname')}.{case.get('name')}: {reason(element)}")


for stage in sorted(Path(sys.argv[1]).iterdir()):
    summarise(stage)
