"""The definitions of DeLP, in the order in which they build on each other.

closure      what a set of rules derives, and whether it is coherent
supports     the rules that can derive a claim, with `depths` for where they are many
arguments    minimal coherent sets of rules for a claim
criteria     which of two arguments is preferred
defeat       disagreement, points of attack, proper and blocking defeaters
lines        when a defeater extends a line
trees        dialectical trees and their marks
warrant      the mark of a line, found without building its tree
grounds      what a mark depends on
learning     which other arguments fail for the same reason as one that failed
pairing      a short proof of U where objections can come in any order
dispute    all of these for one program, and the four answers
reasoner     answers that are kept between queries and changes
"""
