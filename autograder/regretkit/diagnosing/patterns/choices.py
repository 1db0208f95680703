"""What wrong decisions, and wrong random draws, have in common."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from regretkit.arrays import Array
from regretkit.checks.chance import straying
from regretkit.diagnosing.patterns.seen import Explanation, Merit, Pattern, Seen, first_that_holds
from regretkit.diagnosing.patterns.values import shapes

# That many errors all fall on one given side by chance about once in sixty times.
_ENOUGH_FOR_A_LEANING = 6


def rule(results: Sequence[Seen]) -> Pattern:
    """What the answer returns in place of the best option. It must fit the right results too."""
    explanations = [
        explanation
        for explanation in _rules(results[0])
        if all(explanation.fits(seen) for seen in results if not seen.wrong)
    ]
    return first_that_holds(explanations, results) if len(results) > 3 else Pattern()


def _rules(first: Seen) -> Iterator[Explanation]:
    noun, measure = first.case.noun, first.case.measure

    def right_after(change: Callable[..., Any]) -> Callable[[Seen], bool]:
        return lambda seen: not seen.case.judge(change(seen.got, seen.case.scores)).problem

    yield Explanation(
        f"it finds the right {noun}, but returns it in another shape",
        right_after(lambda got, scores: got.reshape(scores.shape[:-1])),
        Merit.NEAR_MISS,
    )
    yield Explanation(
        f"it finds the right {noun}, but counts from 1 and not from 0",
        right_after(lambda got, scores: got - 1),
        Merit.NEAR_MISS,
    )
    yield Explanation(
        f"it returns a number for every {noun}, where only the best one's position is wanted",
        right_after(lambda got, scores: got.argmax(-1) if got.shape == scores.shape else None),
    )
    yield Explanation(
        f"it returns the highest {measure} itself, where its position is wanted",
        lambda seen: np.allclose(seen.got, seen.case.scores.max(axis=-1), atol=1e-5),
    )
    yield Explanation(
        f"it picks the {noun} with the lowest {measure}",
        lambda seen: _picks_highest(seen, -seen.case.scores),
    )
    for name in _traits(first):
        for sign, end in ((1, "highest"), (-1, "lowest")):
            yield Explanation(
                f"it picks the {noun} with the {end} {name}, whatever its {measure}",
                lambda seen, n=name, s=sign: _picks_highest(seen, s * _traits(seen)[n]),  # type: ignore[misc]
                Merit.NONE,
            )


def leaning(results: Sequence[Seen]) -> str:
    """How the options that it wrongly picks differ from the best ones."""
    wrong = [seen for seen in results if seen.wrong]
    if not all(map(_is_valid, wrong)):
        misshapen = [seen for seen in wrong if seen.got.shape != seen.case.scores.shape[:-1]]
        return shapes(misshapen, lambda seen: seen.case.scores.shape[:-1])
    noun, measure = wrong[0].case.noun, wrong[0].case.measure
    finite = [seen for seen in wrong if np.isfinite(seen.case.scores).all()]
    if not finite:
        return f"it only ever errs by passing over the {noun} whose {measure} is infinite"
    text = _same_pick(finite) or _by_trait(finite) or _close_calls(finite, results)
    if text and len(finite) < len(wrong):
        return f"it can pass over an infinite {measure}. Otherwise, {text}"
    return text


def _same_pick(wrong: Sequence[Seen]) -> str:
    picks = np.concatenate([seen.got.ravel()[_losses(seen) > 0] for seen in wrong])
    if len(picks) >= 2 * _ENOUGH_FOR_A_LEANING and np.ptp(picks) == 0:
        return f"every wrong choice is {wrong[0].case.noun} {picks[0]:g}"
    return ""


def _by_trait(wrong: Sequence[Seen]) -> str:
    leanings, shares = [], []
    for name in _traits(wrong[0]):
        leads = np.concatenate([_lead(seen, name) for seen in wrong])
        for word, count in (("higher", (leads > 0).sum()), ("lower", (leads < 0).sum())):
            every = count == len(leads) >= _ENOUGH_FOR_A_LEANING
            if every or count >= max(0.85 * len(leads), 2 * _ENOUGH_FOR_A_LEANING):
                leanings.append(f"a {word} {name}")
                shares.append(every)
    which = f"{'each' if all(shares) else 'nearly every'} {wrong[0].case.noun}"
    text = f"{which} that it wrongly picks has {' and '.join(leanings)} than the best one"
    return text if leanings else ""


def _close_calls(wrong: Sequence[Seen], results: Sequence[Seen]) -> str:
    worst = max(_losses(seen).max() for seen in wrong)
    spans = [np.ptp(s.case.scores, axis=-1).max() for s in results]
    if len(wrong) < 2 or not worst < 0.02 * np.median([span for span in spans if span < np.inf]):
        return ""
    measure = wrong[0].case.measure
    return f"it errs only in close calls, where the {measure} falls short by {worst:.2g} or less"


def _losses(seen: Seen) -> Array:
    """How far each decision falls short of the best, and 0 where it is right."""
    losses = seen.case.scores.max(axis=-1).ravel() - _at(seen.case.scores, seen.got)
    return np.where(losses > seen.case.margin, losses, 0.0)


def _traits(seen: Seen) -> dict[str, Array]:
    """What is known of each option: the case's own traits, or else arguments of that shape."""
    shape = seen.case.scores.shape
    given = {name: np.asarray(trait) for name, trait in (seen.case.traits or {}).items()}
    found = {f"value in {name}": a for name, a in seen.arrays.items() if a.shape == shape}
    return {
        name: trait.astype(float)
        for name, trait in (given or found).items()
        if trait.shape != shape or not np.array_equal(trait, seen.case.scores)
    }


def _is_valid(seen: Seen) -> bool:
    *rows, n_options = seen.case.scores.shape
    return seen.got.shape == tuple(rows) and bool(np.isin(seen.got, range(n_options)).all())


def _at(table: Array, options: Array) -> Array:
    return np.take_along_axis(table, np.asarray(options, dtype=int)[..., None], axis=-1).ravel()


def _picks_highest(seen: Seen, table: Array) -> bool:
    return _is_valid(seen) and bool((_at(table, seen.got) >= table.max(axis=-1).ravel()).all())


def _lead(seen: Seen, name: str) -> Array:
    """At each wrong decision, the trait of the chosen option minus the best option's."""
    scores = seen.case.scores
    trait = _traits(seen).get(name, np.zeros(scores.shape))
    return (_at(trait, seen.got) - _at(trait, scores.argmax(axis=-1)))[_losses(seen) > 0]


def frequencies(results: Sequence[Seen]) -> str:
    """How random choices depart from their probabilities."""
    wrong = [seen for seen in results if seen.wrong]
    if len(wrong) < 2 or not all(
        seen.got.shape == (seen.case.repeats,)
        and np.isin(seen.got, range(len(seen.case.probabilities))).all()
        for seen in wrong
    ):
        return ""
    noun = wrong[0].case.noun
    explanations: dict[str, Callable[[Array, Array, Array], Any]] = {
        f"returns the same {noun} on every call, though the choice should be random": (
            lambda shares, least, most: shares.max() == 1 and most.max() < 1
        ),
        f"picks one of the {noun}s that it must never pick there": (
            lambda shares, least, most: shares[most == 0].any()
        ),
        f"never picks the last {noun}": lambda shares, least, most: shares[-1] == 0 < least[-1],
        f"never picks the first {noun}": lambda shares, least, most: shares[0] == 0 < least[0],
        f"picks the likeliest {noun} too often": (
            lambda shares, least, most: shares[most.argmax()] > most.max()
        ),
        f"picks the likeliest {noun} too seldom": (
            lambda shares, least, most: (
                shares[most == most.max()].sum() < least[most == most.max()].sum()
            )
        ),
    }
    for text, holds in explanations.items():
        if all(holds(_shares(s), s.case.probabilities, s.case.at_most) for s in wrong):
            return f"where it is wrong, it {text}"
    return ""


def _shares(seen: Seen) -> Array:
    return np.bincount(seen.got.astype(int), minlength=len(seen.case.at_most)) / len(seen.got)


def distribution(results: Sequence[Seen]) -> str:
    """How random values depart from their distribution."""
    wrong = [seen for seen in results if seen.wrong]
    if any(s.got.shape != (s.case.repeats, *s.case.quantiles.shape[1:]) for s in wrong):
        return ""
    if all((seen.got == seen.got[0]).all() for seen in wrong):
        return "it returns the same values on every call, where they should be drawn afresh"
    # For each entry that is off: are its lowest and its highest quantile above the right ones?
    departures: set[tuple[bool, bool]] = set()
    for seen in wrong:
        levels, right = seen.case.levels, seen.case.quantiles.reshape(len(seen.case.levels), -1)
        draws = seen.got.reshape(len(seen.got), -1)
        shares, due = (draws[:, None] <= right).mean(axis=0), levels[:, None]
        off = (straying(shares, due, due, len(draws)) > 0).any(axis=0)
        above = (shares < due)[:, off]
        departures |= set(zip(above[levels.argmin()], above[levels.argmax()], strict=True))
    if len(departures) != 1:
        return ""
    return f"the draws that are off are {_DEPARTURES[departures.pop()]}"


_DEPARTURES = {
    (True, True): "too large",
    (False, False): "too small",
    (True, False): "spread too narrowly",
    (False, True): "spread too widely",
}
