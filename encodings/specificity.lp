% A counter-example to "A is at least as specific as B". An answer set shows a set H of literals from which A's rules
% derive its claim, though the strict rules G alone do not, and from which B's rules do not derive B's claim.
%
%   candidate(L)    A derives L, so H may hold it       claim(S, L)   what side S must or must not derive
%   rule(S, R, L)   side S has a rule R for L           body(R, L)    R needs L
%   The sides are a (A's rules and G), b (B's rules and G) and g (G alone).

% Generate.
{ activates(L) } :- candidate(L).

% Define: what each side derives from H.
derives(S, L) :- activates(L), claim(S, _).
derives(S, L) :- rule(S, R, L), derives(S, B) : body(R, B).

% Test.
:- claim(a, L), not derives(a, L).
:- claim(S, L), derives(S, L), S != a.

#show.
#show L : activates(L).
