"""The textbook LTLf formula of each template, read straight off a trace, with no automaton."""


def atom(activity):
    return lambda trace: bool(trace) and trace[0] == activity


def no(formula):
    return lambda trace: not formula(trace)


def both(*formulas):
    return lambda trace: all(formula(trace) for formula in formulas)


def either(first, second):
    return no(both(no(first), no(second)))


def implies(first, second):
    return either(no(first), second)


def then(formula):
    return lambda trace: len(trace) > 1 and formula(trace[1:])


def until(first, second):
    return lambda trace: bool(trace) and (second(trace) or (first(trace) and until(first, second)(trace[1:])))


def eventually(formula):
    return until(lambda trace: True, formula)


def always(formula):
    return no(eventually(no(formula)))


def existence(count, a):
    return eventually(a if count == 1 else both(a, then(existence(count - 1, a))))


def formulas(first, second):
    a, b = atom(first), atom(second)
    response = always(implies(a, eventually(b)))
    precedence = either(until(no(b), a), always(no(b)))
    alternate_response = always(implies(a, then(until(no(a), b))))
    alternate_precedence = both(precedence, always(implies(b, no(then(no(precedence))))))
    chain_response = always(implies(a, then(b)))
    chain_precedence = both(no(b), always(implies(then(b), a)))
    together = both(eventually(a), eventually(b))
    choice = either(eventually(a), eventually(b))
    unary = {
        "Existence": existence(1, a),
        "Absence": no(existence(1, a)),
        "Exactly": both(existence(1, a), no(existence(2, a))),
        **{f"Existence{n}": existence(n, a) for n in (1, 2, 3)},
        **{f"Absence{n}": no(existence(n, a)) for n in (1, 2, 3)},
        **{f"Exactly{n}": both(existence(n, a), no(existence(n + 1, a))) for n in (1, 2, 3)},
        "Init": a,
        "End": eventually(both(a, no(then(lambda trace: True)))),
    }
    binary = {
        "Choice": choice,
        "Exclusive Choice": both(choice, no(together)),
        "Responded Existence": implies(eventually(a), eventually(b)),
        "Co-Existence": implies(choice, together),
        "Response": response,
        "Alternate Response": alternate_response,
        "Chain Response": chain_response,
        "Precedence": precedence,
        "Alternate Precedence": alternate_precedence,
        "Chain Precedence": chain_precedence,
        "Succession": both(response, precedence),
        "Alternate Succession": both(alternate_response, alternate_precedence),
        "Chain Succession": both(chain_response, chain_precedence),
        "Not Responded Existence": implies(eventually(a), no(eventually(b))),
        "Not Co-Existence": no(together),
        "Not Response": always(implies(a, no(then(eventually(b))))),
        "Not Precedence": always(implies(then(eventually(b)), no(a))),
        "Not Succession": no(eventually(both(a, then(eventually(b))))),
        "Not Chain Response": always(implies(a, no(then(b)))),
        "Not Chain Precedence": always(implies(then(b), no(a))),
        "Not Chain Succession": no(eventually(both(a, then(b)))),
    }
    return unary, binary


UNARY, BINARY = map(tuple, formulas("a", "b"))


def holds(rule, trace):
    unary, binary = formulas(rule.activities[0], rule.activities[-1])
    return (unary | binary)[rule.template](tuple(trace))
