"""Three more policies in the form of `policies.py`. They were written after whole tables had been tuned on those."""

import datetime
import random

from benchmarks.policies import Job


def _job(policy, tables, query, cases, asp):
    return Job(policy, tables, [f"{name}={name}.csv" for name in tables], query, cases, asp)


def _day(rng, year, days):
    return datetime.date(year, 1, 1) + datetime.timedelta(rng.randrange(days))


def benefits(n, seed=1):
    """Households with several members and incomes: sums, counts, dates, `not` with `_`, and mostly specificity."""
    rng = random.Random(seed)
    homes = range(n)
    members = [(f"h{h}", f"p{h}_{k}", _day(rng, 1940, 30_000)) for h in homes for k in range(rng.choice([1, 1, 2, 3]))]
    tables = {
        "application": ("home rent day", [(f"h{h}", rng.randrange(300, 2000), _day(rng, 2024, 365)) for h in homes]),
        "member": ("home person born", members),
        "earns": (
            "person job amount",
            [(p, job, rng.randrange(200, 2500)) for _, p, _ in members for job in range(rng.choice([0, 1, 1, 2]))],
        ),
        "owns": ("person plot", [(p, rng.randrange(10**6)) for _, p, _ in members if rng.random() < 0.08]),
        "disabled": ("person", [(p,) for _, p, _ in members if rng.random() < 0.07]),
        "fraud": ("person day", [(p, _day(rng, 2015, 3000)) for _, p, _ in members if rng.random() < 0.02]),
    }
    return _job(
        """means(H, T) <- application(H, _, _), T = #sum{A, P, J : member(H, P, _), earns(P, J, A)}.
burdened(H) <- application(H, Rent, _), means(H, T), Rent * 10 > T * 4.
owner(H, Plot) <- member(H, P, _), owns(P, Plot).
young(H) <- application(H, _, Day), member(H, _, Born), Day - Born < 6574.
cares(H) <- member(H, P, _), disabled(P).
needy(H) -< burdened(H).
~needy(H) -< burdened(H), wealthy(H).
needy(H) -< burdened(H), wealthy(H), cares(H).
wealthy(H) <- means(H, T), T > 3000.
base: ~grant(H) -< application(H, _, _).
need: grant(H) -< needy(H), not owner(H, _).
family: grant(H) -< young(H), means(H, T), T < 1500.
cheat: ~grant(H) -< application(H, _, Day), member(H, P, _), fraud(P, When), Day - When < 1826.
need, family > base.  cheat > need, family.
""",
        tables,
        "grant(H)",
        "application(H, _, _)",
        """case(H) :- application(H,_,_).
        means(H,T) :- case(H), T = #sum{A,P,J : member(H,P,_), earns(P,J,A)}.
        cares(H) :- member(H,P,_), disabled(P).  owner(H) :- member(H,P,_), owns(P,_).
        needy(H) :- application(H,R,_), means(H,T), R*10 > T*4, T <= 3000.
        needy(H) :- cares(H), application(H,R,_), means(H,T), R*10 > T*4.
        out(H) :- fraud(P,W), member(H,P,_), application(H,_,D), D - W < 1826.
        yes(H) :- needy(H), not owner(H), not out(H).
        yes(H) :- means(H,T), T < 1500, application(H,_,D), member(H,_,B), D - B < 6574, not out(H).
        no(H) :- case(H), not yes(H).""",
    )


def sanctions(n, seed=1):
    """Payments with several parties, and sanctions that pass down a graph of ownership unless a firm is carved out."""
    rng = random.Random(seed)
    firms = max(n // 4, 50)

    def some(odds):
        return [(f"c{c}",) for c in range(firms) if rng.random() < odds] or [("c0",)]

    stakes = {(rng.randrange(firms), c): rng.randrange(5, 100) for c in range(firms) for _ in range(rng.randrange(4))}
    licences = [(f"c{c}", f"s{s}", _day(rng, 2024, 500)) for c in range(firms) for s in range(3) if rng.random() < 0.1]
    listed, carved = some(0.01), some(0.2)
    tables = {
        "payment": (
            "id sector amount day",
            [(f"t{t}", f"s{rng.randrange(8)}", rng.randrange(10**5), _day(rng, 2024, 365)) for t in range(n)],
        ),
        "party": ("payment firm", sorted({(f"t{t}", f"c{rng.randrange(firms)}") for t in range(n) for _ in range(3)})),
        "stake": ("owner firm percent", [(f"c{a}", f"c{b}", percent) for (a, b), percent in stakes.items()]),
        "listed": ("firm", listed),
        "carved": ("firm", carved),
        "revoked": ("firm", carved[::4]),
        "licence": ("firm sector until", licences),
    }
    return _job(
        """exempt(C) -< carved(C).
~exempt(C) -< carved(C), revoked(C).
blocked(C) -< listed(C).
blocked(C) -< blocked(O), stake(O, C, Percent), Percent >= 50, not exempt(C).
covered(T, C) <- payment(T, Sector, _, Day), party(T, C), licence(C, Sector, Until), Day =< Until.
usual: release(T) -< payment(T, _, _, _).
freeze: ~release(T) -< party(T, C), blocked(C), not covered(T, C).
aid: release(T) -< payment(T, Sector, Amount, _), Sector in [s0, s1], Amount < 5000.
freeze > usual.  aid > freeze.
""",
        tables,
        "release(T)",
        "payment(T, _, _, _)",
        """case(T) :- payment(T,_,_,_).  exempt(C) :- carved(C), not revoked(C).
        blocked(C) :- listed(C).  blocked(C) :- blocked(O), stake(O,C,P), P >= 50, not exempt(C).
        hit(T,C) :- blocked(C), party(T,C).  hit(T,C,S,D) :- hit(T,C), payment(T,S,_,D).
        covered(T,C) :- hit(T,C,S,D), licence(C,S,U), D <= U.
        aid(T) :- payment(T,(s0;s1),A,_), A < 5000.
        no(T) :- hit(T,C), not covered(T,C), not aid(T).  yes(T) :- case(T), not no(T).""",
    )


def enrolment(n, seed=1):
    """Requests for courses: chains of prerequisites, clashes between timetables, and a tie that blocks an exception."""
    rng = random.Random(seed)
    students, courses = max(n // 4, 10), 400

    def course():
        return f"k{int(courses * rng.random() ** 2)}"

    def taken(most):
        return sorted({(f"u{u}", course()) for u in range(students) for _ in range(rng.randrange(most))})

    needs = {(f"k{k}", f"k{rng.randrange(k // 8)}") for k in range(16, courses) for _ in range(rng.randrange(3))}
    tables = {
        "request": ("id student course", [(f"q{q}", f"u{rng.randrange(students)}", course()) for q in range(n)]),
        "needs": ("course earlier", sorted(needs)),
        "result": ("student course mark", [(u, k, rng.randrange(20, 100)) for u, k in taken(14)]),
        "attends": ("student course", taken(6)),
        "slot": ("course hour", sorted({(f"k{k}", rng.randrange(40)) for k in range(courses) for _ in range(2)})),
        "recorded": ("course", [(f"k{k}",) for k in range(courses) if rng.random() < 0.3]),
        "waiver": ("id", [(f"q{q}",) for q in range(n) if rng.random() < 0.1] or [("q0",)]),
    }
    return _job(
        """before(K, E) <- needs(K, E).
before(K, E) <- needs(K, M), before(M, E).
passed(U, K) <- result(U, K, Mark), Mark >= 40.
clash(A, B) -< slot(A, Hour), slot(B, Hour), A \\= B, not recorded(B).
open: admit(Q) -< request(Q, _, _).
unready: ~admit(Q) -< request(Q, U, K), before(K, E), not passed(U, E).
busy: ~admit(Q) -< request(Q, U, K), attends(U, Other), clash(K, Other).
waived: admit(Q) -< waiver(Q).
~admit(Q) <- request(Q, U, _), #count{K : attends(U, K)} > 4.
unready, busy > open.  waived > unready.
""",
        tables,
        "admit(Q)",
        "request(Q, _, _)",
        """case(Q) :- request(Q,_,_).  before(K,E) :- needs(K,E).  before(K,E) :- needs(K,M), before(M,E).
        passed(U,K) :- result(U,K,M), M >= 40.  clash(A,B) :- slot(A,H), slot(B,H), A != B, not recorded(B).
        student(U) :- attends(U,_).  full(U) :- student(U), #count{K : attends(U,K)} > 4.
        out(Q) :- request(Q,U,_), full(U).  busy(Q) :- request(Q,U,K), attends(U,O), clash(K,O).
        unready(Q) :- request(Q,U,K), before(K,E), not passed(U,E).
        no(Q) :- out(Q).  no(Q) :- busy(Q), not waiver(Q).  no(Q) :- unready(Q), not waiver(Q).
        no(Q) :- busy(Q), unready(Q).  yes(Q) :- case(Q), not no(Q).""",
    )
