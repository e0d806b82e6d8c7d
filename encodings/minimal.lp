% With arguments.lp, --heuristic=Domain and --enum-mode=domRec: only derivations whose defeasible rules are
% minimal as a set. That takes this extra step only where a strict rule can stand in for another rule.

#heuristic step(R) : defeasible(R). [1, false]
