"""What an explanation says. `render` writes it out.

crux          the few arguments on which an answer turns
gaps          why a literal has no argument, found by trying conditions with `probes`
reasons       the deciding reason, from those two
grounds       the facts and thresholds below a rule, as clauses of a sentence
phrasing      one literal or comparison in words
excerpts      the part of a dialectical tree that is worth showing
rulings       why one argument defeats another, or fails to
citations     clauses and directives with their places
suggestions   the names nearest to an unknown one
account       all of these for one answer, with `names` for its arguments
sentences     an account's proof in words, with the counts and lists of `wording`
exports       a program's arguments or defeats, for other tools
"""
