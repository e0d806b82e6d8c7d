"""Why an answer holds: as sentences, trees, pictures and exports.

excerpts      the part of a dialectical tree that is worth showing
reasons       why one argument defeats another, or fails to
gaps          why a literal has no argument
suggestions   the names nearest to an unknown one
citations     clauses and directives with their places
account       all of these for one answer
sentences     an account in words, with the phrases of `wording`
cards         a tree as rows for `outline`, `dot`, `mermaid` and `svg` to draw, in lines cut by `fitting`
changes       the cards of a tree, marked with what differs from an earlier version of it
records       an account and its trees as JSON
page          an account as HTML
tree          the tree that users hold
explanation   the explanation that users hold
asp_export    a program's arguments as a problem for clingo
defeat_graph  a program's defeats as APX, ICCMA and GraphML
exports       either of those, for a program or a query
"""
