"""The definitions of DeLP, in the order in which they build on each other. What makes them quick is in `search`.

closure      what a set of rules derives, and whether it is coherent
arguments    minimal coherent sets of rules for a claim, and sub-arguments
specificity  whether one argument is at least as specific as another
criteria     which of two arguments is preferred
defeat       disagreement, points of attack, proper and blocking defeaters
lines        when a defeater extends a line
marking      the marks of a dialectical tree
answers      the four answers to a query
"""
