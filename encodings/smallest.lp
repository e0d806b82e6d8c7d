% With arguments.lp: the best answer set is an argument with the fewest rules.

#minimize { 1, R : step(R), defeasible(R) }.
