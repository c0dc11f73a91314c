package org.dandori.simulator;

import java.util.function.Function;
import java.util.function.Supplier;
import org.dandori.policy.Budget;
import org.dandori.policy.Policy;

/**
 * The policy under test, and what it is given.
 *
 * @param loader makes a policy for one job from its name
 * @param budget gives a fresh one for each call
 */
public record Trial(String policy, Function<String, Policy> loader, Supplier<Budget> budget, long seed) {}
