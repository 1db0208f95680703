"""Two markers type at random over a slow link, while the rubric changes and `grade` runs."""

import os
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count, zip_longest
from threading import Event

import pytest
from msgspec import UNSET

from regretlab.files import write_whole
from regretlab.record.decisions import Marked, Reversed
from regretlab.record.opening import read
from regretlab.record.results import answer_to
from regretlab.record.tasks import find_task
from support.browser import chromium, firefox, new_tab
from support.courses import run, solved, submit
from support.marker import Marker
from support.marking import desk_server
from support.onlooker import WATCH, Onlooker, Text
from support.slow_link import slow_link

SEED, RUNS = int(os.environ.get("DESK_SEED", 0)), int(os.environ.get("DESK_RUNS", 14))
STUDENTS = [f"s{number}" for number in range(5)]  # few, so that the markers meet
WAIT = None  # for the next answer, as a marker mostly does


def random_keys(rng):
    keys = ["Escape"]
    for _ in range(rng.randint(1, 3)):
        keys += rng.choices("f0123", k=rng.randint(0, 3))
        move = rng.choices(["ArrowRight", "ArrowLeft", "Enter", "u"], [4, 4, 2, 1])[0]
        if rng.random() < 0.4:
            keys += ["c", *map(Text, rng.choice(["half of 10", "fun 2", "unclear", "3 fails"]))]
            keys += rng.choice([["Control+Enter"], ["Escape", move], ["Escape", "1", move]])
        else:
            keys.append(move)
        keys += [WAIT] * (rng.random() < 0.75)
    return [*keys, "ArrowRight"]


def write_rubric(course, rng):
    texts, points = rng.sample(["Sets out", "Sums", "Concludes"], 3), rng.sample([1, 1.5, 2.5], 3)
    items = "".join(f"- {worth} pt: {text}\n" for text, worth in zip(texts, points, strict=True))
    write_whole(course.solutions / "marking" / "tiny.md", f"## why_centre\n\n{items}")


def meanwhile(course, rng, finished):
    for version in count(2):
        student = rng.choice(STUDENTS)
        submit(course, student, solved(course, why_centre=f"Try {version} of {student}."))
        run(course.root, "regretlab", "grade", "tiny", "--jobs=1")
        write_rubric(course, rng)
        if finished.wait(1):
            return


def type_together(markers, rng):
    """A run of keys for each. They read the screen, and go on from any stop, only at its end."""
    for each in markers:
        if not each["#answer"].is_visible():
            each.page.evaluate("history.replaceState(null, '', '#')")
            each.open("why_centre", rng.choice(STUDENTS))
    runs = [random_keys(rng) for _ in markers]
    for keys in zip_longest(*runs, fillvalue=""):
        for each, key in zip(markers, keys, strict=True):
            if key is WAIT:
                each.page.wait_for_selector("body[aria-busy=false]")
            elif key:
                each.page.keyboard.press(key)
    for each, keys in zip(markers, runs, strict=True):
        screens, end = each.press().press().page.evaluate("[presses.splice(0), look()]")
        yield list(filter(None, keys)), screens, end
        while (button := each["#trouble button:visible"]).count():
            button.first.click()
        each.page.evaluate("new Promise(requestAnimationFrame)")


def is_stored_as(meant, answer, row):
    if (meant.answer, meant.comment.strip()) != (answer, row.comment):
        return False
    if row.points is UNSET:
        return not meant.is_mark
    items = {(item.text, item.points) for item in row.items}
    return (meant.items, meant.points) == (items, row.points)


def shows(screen, rows):
    """Whether the screen had the mark and the comment that these decisions leave."""
    chosen = {item["text"] for item in screen["items"] if item["chosen"]}
    marks = [row for row in rows if row.points is not UNSET and row.points is not None]
    is_marked = marks and marks[-1] is [row for row in rows if row.points is not UNSET][-1]
    if is_marked and chosen != {item.text for item in marks[-1].items}:
        return False
    return rows[-1].comment in screen["comment"] or rows[-1].comment in screen["replaces"]


def faults_in_the_log(course, onlookers):
    record = read(course)
    task = find_task(record["tiny"].tasks, "tiny", "why_centre")
    answers = {
        outcome.tasks[task.key].answer: answer_to(course, outcome, task).text
        for student in STUDENTS
        for outcome in record["tiny"].shelf(student).outcomes.values()
    }
    standing, last_of_action, undos = [], {}, []
    for row in record.log.everything:
        if isinstance(row, Reversed):
            undos.append(row.by)
            own = [each for each in standing if each.by == row.by]
            if {*row.rows} - {each.id for each in own}:
                yield f"undid another's mark: {row}"
            standing = [each for each in standing if each.id not in row.rows]
        elif isinstance(row, Marked):
            answer = answers[row.answer]
            before = [each for each in standing if each.answer == row.answer]
            screens = [
                visit.screen
                for visit in onlookers[row.by].visits
                if any(is_stored_as(meant, answer, row) for meant in visit.states)
            ]
            if not screens:
                yield f"not meant: {answer} {row}"
            elif before and before[-1].by != row.by and not any(shows(s, before) for s in screens):
                yield f"replaced unseen: {before[-1]} by {row}"
            standing.append(row)
            last_of_action[row.action] = row
    for name, onlooker in onlookers.items():
        stored = (row for row in last_of_action.values() if row.by == name)
        for meant in (v.states[-1] for v in onlooker.visits if v.went_well and v.states[1:]):
            if not any(is_stored_as(meant, answers[row.answer], row) for row in stored):
                yield f"not stored, or not in its turn: {name} {meant}"
                break
        if undos.count(name) > onlooker.undos:
            yield f"{name} did not ask for so many undos"


def has_met_everything(onlookers):
    stops = " ".join(stop for each in onlookers for stop in each.stops)
    has_marked = any(v.went_well and v.states[1:] for each in onlookers for v in each.visits)
    return has_marked and "Not saved" in stops and "before the screen was ready" in stops


@pytest.mark.slow
@pytest.mark.parametrize("launch", [chromium, firefox])
def test_every_stored_mark_was_seen_and_meant_and_no_key_vanishes(tiny, launch):
    rng, finished = random.Random(f"{SEED} {launch.__name__}"), Event()
    write_rubric(tiny, rng)
    for student in STUDENTS:
        submit(tiny, student, solved(tiny, why_centre=f"Try 1 of {student}."))
    run(tiny.root, "regretlab", "grade", "tiny", "--jobs=1")
    onlookers = {"Tam": Onlooker(), "Uma": Onlooker()}

    with ExitStack() as stack:
        desk, browser = stack.enter_context(desk_server(tiny)), stack.enter_context(launch())
        address = stack.enter_context(slow_link(desk.address, longest_delay=0.06))
        markers = [Marker(stack.enter_context(new_tab(browser)), address, n) for n in onlookers]
        for each in markers:
            each.open("why_centre").page.evaluate(WATCH)
        pool = stack.enter_context(ThreadPoolExecutor())
        changes = pool.submit(meanwhile, tiny, random.Random(SEED), finished)
        stack.callback(finished.set)
        for number in range(10 * RUNS):
            runs = type_together(markers, rng)
            for onlooker, typed in zip(onlookers.values(), runs, strict=True):
                onlooker.follow(*typed)
            if number >= RUNS and has_met_everything(onlookers.values()):
                break
    changes.result()

    faults = [fault for each in onlookers.values() for fault in each.faults]
    faults += faults_in_the_log(tiny, onlookers)
    assert not faults, "\n".join(faults)
    assert has_met_everything(onlookers.values())
    keys = sum(each.keys for each in onlookers.values())
    stops = sum(len(each.stops) for each in onlookers.values())
    print(f"{keys} keys, {stops} stops and {len(read(tiny).log.everything)} decisions.")
