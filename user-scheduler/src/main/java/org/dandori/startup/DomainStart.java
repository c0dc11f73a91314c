package org.dandori.startup;

/**
 * What one start of the domain asks for.
 *
 * @param settings kept once the start has succeeded
 * @param listen empty to listen as last time
 * @param lease seconds; 0 for the same as last time
 */
public record DomainStart(DomainSettings settings, String listen, double lease) {}
