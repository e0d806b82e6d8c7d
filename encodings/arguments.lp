% Arguments for one claim. An answer set is a coherent derivation of the claim; it shows the defeasible rules.
% Literals that Π alone derives have been left out of the bodies.
%
%   claim(L)          the literal to argue for
%   rule(R, L)        R may be chosen to derive L       body(R, L)      R needs L
%   defeasible(R)                                       assumes(R, L)   R says "not L"
%   strict(R, L)      strict R leads on to L            opposite(L, M)  L and M are complements
%   refuted(L)        Π derives the complement of L

% Generate: one rule for each literal that is needed.
need(L) :- claim(L).
1 { step(R) : rule(R, L) } 1 :- need(L).
need(L) :- step(R), body(R, L).

% Define: what the chosen rules derive without going round in a circle, and its closure under the strict rules.
holds(L) :- step(R), rule(R, L), holds(B) : body(R, B).
closure(L) :- need(L).
closure(L) :- strict(R, L), closure(B) : body(R, B).

% Test: the claim is derived, and the rules are coherent.
:- need(L), not holds(L).
:- closure(L), closure(M), opposite(L, M).
:- closure(L), refuted(L).
:- step(R), assumes(R, L), closure(L).

#show.
#show R : step(R), defeasible(R).
