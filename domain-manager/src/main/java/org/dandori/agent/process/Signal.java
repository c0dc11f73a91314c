package org.dandori.agent.process;

/** The signals that the agent sends, with their numbers on Linux. */
enum Signal {
    HUP(1),
    KILL(9),
    TERM(15),
    CONT(18),
    STOP(19),
    TSTP(20);

    final int number;

    Signal(int number) {
        this.number = number;
    }
}
