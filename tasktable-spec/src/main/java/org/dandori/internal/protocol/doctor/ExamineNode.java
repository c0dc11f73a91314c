package org.dandori.internal.protocol.doctor;

import org.dandori.internal.protocol.Request;

/** Users. Has a node's agent look at its machine now. */
public record ExamineNode(String node) implements Request<Examination>, Request.Reading {}
