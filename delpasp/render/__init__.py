"""Explanations, trees and sessions as text, data, pictures and pages.

explanation   the explanation that users hold
tree          the tree that users hold
cards         a tree as rows, for `outline`, `dot`, `mermaid`, `svg` and `pages` to draw, in lines cut by `fitting`
figures       the cards of an account, with its deciding line
changes       the cards of a tree, marked with what differs from an earlier version of it
records       an account and its trees as JSON
pages         HTML, from templates/
"""
