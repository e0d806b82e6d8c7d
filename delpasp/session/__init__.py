"""Sessions in which a client learns from an expert (Agis, Gottifredi and García 2019).

messages     all that the two sides share
obstacles    the strict clauses behind a failure, which both sides look for
expert       how the expert replies, with `moves` and `strategies` for what it may send
state        (C, I, F, P, D), with `view` for what the client thinks in a state
adoption     how the client changes
transitions  the rules t1 to t9
transcript   the record, which `dialogue` puts into words and `page` into HTML
"""
