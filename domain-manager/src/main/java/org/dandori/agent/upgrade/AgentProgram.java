package org.dandori.agent.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.dandori.agent.process.OwnProcess;

/**
 * The command line of a JVM that is there to run an agent, and so may be made to run another build of one.
 *
 * @param options for Java, less the class path and what belongs to one handover
 * @param arguments for the main class
 */
record AgentProgram(List<String> options, String mainClass, List<String> arguments) {
    static final String HANDOVER = "dandori.handover";
    static final String FAILURE = HANDOVER + ".failure";

    /** Empty where the agent shares its process, or the system cannot replace a program. */
    static Optional<AgentProgram> ofThisProcess() {
        List<String> command =
                List.of(System.getProperty("sun.java.command", "").split(" ", 3));
        if (command.size() < 2 || !command.get(1).equals("agent") || !OwnProcess.canBeReplaced()) {
            return Optional.empty();
        }
        List<String> words;
        try {
            words = List.of(new String(Files.readAllBytes(Path.of("/proc/self/cmdline")), UTF_8).split("\0", -1));
        } catch (IOException withoutProc) {
            return Optional.empty();
        }
        int main = words.indexOf(command.get(0));
        int classPath = words.indexOf("-cp");
        if (classPath < 1 || main < classPath + 2) {
            return Optional.empty();
        }
        List<String> options = new ArrayList<>(words.subList(1, classPath));
        options.addAll(words.subList(classPath + 2, main));
        options.removeIf(option -> option.startsWith("-D" + HANDOVER));
        return Optional.of(new AgentProgram(options, command.get(0), words.subList(main + 1, words.size() - 1)));
    }

    /** Without the invite and the options, which the node's identity has taken in. */
    AgentProgram rejoining(String node) {
        return new AgentProgram(options, mainClass, List.of("agent", "--name", node));
    }

    List<String> from(List<String> classPath, String... moreOptions) {
        List<String> argv = new ArrayList<>();
        argv.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        argv.addAll(options);
        argv.addAll(List.of(moreOptions));
        argv.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), mainClass));
        argv.addAll(arguments);
        return argv;
    }
}
