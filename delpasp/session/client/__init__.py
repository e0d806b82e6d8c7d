"""The client's side of a session.

draft        one step under way: its questions, and its changes
adoption     taking in arguments and preferences, and withdrawing what stands in their way
obstacles    what stands in their way
withdrawal   giving up one clause, or a whole rule
restoration  undoing at the end whatever has become needless
telling      personal facts, and facts that the expert does not know
learning     taking in rules as they are written, and what can still make the two sides differ
agreements   earlier agreements that a session undoes
"""
