% The defeats among some arguments. The one answer set shows which are proper, and how the other attacks end.
%
%   claim(A, L)     argument A claims L               sub(P, A)       P is a sub-argument of A
%   assumes(A, L)   a rule of A says "not L"          disagree(L, M)  Π with L and M derives a complementary pair
%   prefers(X, Y)   X > Y, for arguments whose claims disagree
#defined assumes/2. #defined disagree/2. #defined prefers/2. #defined sub/2.

% Define: an argument for L attacks A at each sub-argument P whose claim disagrees with L.
point(L, A, P) :- sub(P, A), claim(P, M), disagree(L, M).

% It is a proper defeater if it is preferred to some point, or if it denies an assumption.
proper(X, A) :- prefers(X, P), sub(P, A).
proper(X, A) :- assumes(A, L), claim(X, L).

% Otherwise it is a blocking defeater, unless every point is preferred to it. Most attackers are, so the answer lists
% only the exceptions: X blocks A if attacks(L, A) holds for its claim, and neither proper(X, A) nor weak(X, A) does.
attacks(L, A) :- point(L, A, _).
outdone(X, L, A) :- sub(P, A), prefers(P, X), claim(X, L).
weak(X, A) :- outdone(X, L, A), prefers(P, X) : point(L, A, P).

#show proper/2. #show attacks/2. #show weak/2.
