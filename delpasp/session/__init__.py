"""Sessions in which a client learns from an expert (Agis, Gottifredi and García 2019).

messages       all that the two sides share, with `contents` and `rulebook` to read and write them
state          (C, I, F, P, D), with `introspection` for what the client thinks in a state
transitions    the rules t1 to t13
driver         which rule comes next, with `cases` for sessions about many literals
client/        how the client changes, and what it tells
expert/        how the expert replies, and what it hides
reach          which ground literals a query rests on, and which a change can affect
transcript     the record, which `dialogue` puts into words and `page` into HTML
"""
