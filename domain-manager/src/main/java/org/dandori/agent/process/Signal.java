package org.dandori.agent.process;

/** The signals that the agent sends, with their numbers on Linux. */
enum Signal {
    KILL(9),
    TERM(15),
    CONT(18),
    STOP(19);

    final int number;

    Signal(int number) {
        this.number = number;
    }
}
