% The claims that attack a point. An answer set shows a literal that disagrees with the point's claim: with Π, the
% two derive a complementary pair. Literals that Π alone derives have been left out of the bodies.
%
%   point(L)        the claim under attack, or what follows from it
%   candidate(L)    L might disagree with it
%   strict(R, L)    strict R derives L                  body(R, L)      R needs L
%   opposite(L, M)  L and M are complements             refuted(L)      Π derives the complement of L

% Generate: the attacker's claim.
1 { attacker(L) : candidate(L) } 1.

% Define: the closure of both claims.
closure(L) :- point(L).
closure(L) :- attacker(L).
closure(L) :- strict(R, L), closure(B) : body(R, B).
disagree :- closure(L), closure(M), opposite(L, M).
disagree :- closure(L), refuted(L).

% Test.
:- not disagree.

#show.
#show L : attacker(L).
