"""The fast reader. It takes the simple statements that make up a large program, and leaves the rest to the parser.

`scanning` checks the text against `patterns` and cuts it into runs, and `heads` knows which runs a name is in.
`statements` and `facts` read a run only when a query needs it, with `literals`. `rules` reads what has labels or
variables.
"""
