package org.dandori.internal.protocol.node;

/**
 * What an agent says of its own program when it registers.
 *
 * @param id differs whenever any of its classes does
 * @param handsOver it can run another build in its place and keep its tasks
 * @param rolledBack the number of the upgrade that it has come back from; 0 for none
 * @param failure what became of the other build then
 */
public record AgentBuild(String id, boolean handsOver, long rolledBack, String failure) {}
