"""The two halves of the simulation lemma, and a proof of each."""

import json

from regretkit.theory.proofs import check_proof
from regretkit.theory.trials import lab_for

_DISCOUNT = {"gamma": "number in [0, 1)", "H": "1 / (1 - gamma)"}
BOUND = {
    "symbols": {"M D": "matrix", "Q": "vector", "beta": "number in [0, inf)", **_DISCOUNT},
    "facts": {
        "resolvent": ["l1(M) <= H", "M = M * share * H / l1(M)"],
        "zero_rows": ["D @ ones = 0", "D = D - diag(D @ ones)"],
        "close": "l1(D) <= beta",
        "bounded": ["0 <= Q <= H", "Q = shares * H"],
    },
    "goal": "norm(gamma * M @ D @ Q) <= gamma * beta * H**2 / 2",
    "weaker": {"gamma * beta * H**2": 0.5},
}
BOUND_PROOF = """\
norm(gamma * M @ D @ Q)
<= gamma * l1(M) * norm(D @ Q)
<= gamma * H * norm(D @ Q)  # resolvent
= gamma * H * norm(D @ (Q - H / 2))  # zero_rows
<= gamma * H * l1(D) * norm(Q - H / 2)
<= gamma * H * beta * norm(Q - H / 2)  # close
<= gamma * beta * H**2 / 2  # bounded"""
IDENTITY = {
    "symbols": {"P P_hat": "stochastic", "Q Q_hat R": "vector", **_DISCOUNT},
    "facts": {
        "bellman": ["Q = R + gamma * P @ Q", "Q = inv(I - gamma * P) @ R"],
        "bellman_hat": ["Q_hat = R + gamma * P_hat @ Q_hat", "Q_hat = inv(I - gamma * P_hat) @ R"],
    },
    "goal": "Q - Q_hat = gamma * inv(I - gamma * P_hat) @ (P - P_hat) @ Q",
    "weaker": {},
}
IDENTITY_PROOF = """\
Q - Q_hat
= Q - inv(I - gamma * P_hat) @ R  # bellman_hat
= inv(I - gamma * P_hat) @ (Q - gamma * P_hat @ Q - R)
= gamma * inv(I - gamma * P_hat) @ (P - P_hat) @ Q  # bellman"""


def checked(text, theorem=BOUND, seed="public"):
    return check_proof(text, lab_for(json.dumps(theorem), seed))
