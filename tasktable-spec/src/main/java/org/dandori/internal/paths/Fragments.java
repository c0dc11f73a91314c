package org.dandori.internal.paths;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.text.Wildcards;

/** The short pieces of text by which patterns and the names that they may match find each other. */
final class Fragments {
    static final int LONGEST = 6;

    private Fragments() {}

    /** A name between slashes, so that a fragment can say where one starts or ends. */
    static String framed(String name) {
        return "/" + name + "/";
    }

    /** Pieces of one length, which every framed path has that matches the pattern or lies under a match. */
    static List<String> of(String pattern) {
        List<String> runs = new ArrayList<>();
        String rest = framed(pattern);
        while (true) {
            String run = Globs.literalPrefix(rest);
            runs.add(run);
            if (run.length() == rest.length()) {
                break;
            }
            int end = rest.charAt(run.length()) == '[' ? Wildcards.classEnd(rest, run.length()) : run.length();
            rest = rest.substring(end + 1);
        }
        int length =
                Math.min(LONGEST, runs.stream().mapToInt(String::length).max().orElse(0));
        List<String> fragments = new ArrayList<>();
        for (String run : runs) {
            for (int start = 0; start + length <= run.length(); start++) {
                fragments.add(run.substring(start, start + length));
            }
        }
        return fragments;
    }
}
