"""How soon each view of the workbench is drawn.

One server on Postgres holds the demo, with a day of replayed cases and 100,000 open ones, and a model of
400 activities.
"""

import time
from statistics import median

from app.bundle.bundle import load_bundle
from app.cases.replay import adviser_of, replay
from app.demo.history import last_day
from app.settings import read_settings
from benchmarks.open_cases import fill
from benchmarks.servers import CACHE, serving, trained
from benchmarks.tables import markdown
from tests.web.browser import chromium, go_to, long_trace, paste, settled, train_wide

MODELS = CACHE / "workbench"
ROUNDS, OPEN_CASES = 3, 100_000

# The page keeps the time itself, so that the driver's delay is left out. A search may use its whole budget,
# so "drawn" does not wait for counterfactuals, and "complete" does.
STOPWATCH = """
let began = 0;
window.laps = {};
for (const type of ["click", "submit"]) addEventListener(type, (event) => {
  began = event.timeStamp;
  window.laps = {};
}, true);
const unfinished = "[aria-busy], .chart:empty, .diff:empty";
(function watch() {
  const waiting = [...document.querySelectorAll(unfinished)];
  const searching = (place) => place.closest("[aria-label^='What would change']");
  if (!document.querySelector("main h2") || !waiting.every(searching)) window.laps = {};
  else laps.drawn ??= performance.now() - began;
  if (waiting.length) delete laps.complete;
  else if (laps.drawn) laps.complete ??= performance.now() - began;
  requestAnimationFrame(watch);
})();
"""


def models():
    MODELS.mkdir(parents=True, exist_ok=True)
    if not (MODELS / "demo").exists():
        (trained("demo") / "demo").copy_into(MODELS)
    if not (MODELS / "wide").exists():
        train_wide(MODELS)
    return MODELS


def laps(page):
    return settled(page).wait_for_function("() => laps.complete && laps").json_value()


def tour(browser, url, model, trace):
    """In a new profile, so nothing is cached."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.add_init_script(STOPWATCH)
        page.goto(f"{url}/#?model={model}")
        times = {"First load": laps(page)}
        if trace:
            paste(page, trace)
        else:
            page.get_by_role("button", name="Next").first.click()
            times["Next page"] = laps(page)
            page.locator("tbody a").first.click()
            times["Open a case"] = laps(page)
        for view in ("worklist", "uncertainty", "monitor", "model", "case"):
            times[f"{view.capitalize()} view"] = laps(go_to(page, view))
        page.get_by_label("Remove step 2", exact=True).click()
        return times | {"Edit a step": laps(page)}


def print_views(url):
    with chromium() as browser:
        subjects = [("demo", None), ("wide", long_trace())]
        tours = [[tour(browser, url, *subject) for _ in range(ROUNDS)] for subject in subjects]
    columns = [(rounds, lap) for rounds in tours for lap in ("drawn", "complete")]

    def cell(action, rounds, lap):
        return f"{median(each[action][lap] for each in rounds):,.0f}" if action in rounds[0] else ""

    rows = [(action, *(cell(action, *column) for column in columns)) for action in tours[0][0]]
    print(
        markdown(("Milliseconds", "Demo, drawn", "Demo, complete", "Large, drawn", "Large, complete"), rows)
    )


def main():
    with serving(models()) as server:
        settings = read_settings(database_url=server.settings["database_url"])
        bundle = load_bundle(MODELS / "demo")
        replay(settings, bundle, *last_day(time.time(), adviser_of(bundle)))
        fill(server, OPEN_CASES)
        print_views(server.url)


if __name__ == "__main__":
    main()
