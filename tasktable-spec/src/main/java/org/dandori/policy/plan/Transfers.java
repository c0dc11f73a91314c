package org.dandori.policy.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.dandori.policy.Resources;

/** Where a schedule's files are, from when, and what its shared links carry. */
final class Transfers {
    private static final Resources LINE = new Resources(1, 0, 0);

    private final Data data;
    private final List<Timeline> links = new ArrayList<>();
    private final int[][] sites;
    private final double[][] times;
    private final int[] copies;

    /** Per link, how far the inputs of the task being looked at have already booked it. */
    private double[] booked = new double[0];

    Transfers(Data data) {
        this.data = data;
        sites = new int[data.files.size()][2];
        times = new double[data.files.size()][2];
        copies = new int[data.files.size()];
    }

    void clear() {
        links.forEach(Timeline::clear);
        Arrays.fill(copies, 0);
        for (int file = 0; file < copies.length; file++) {
            for (int site : data.holders.get(file)) {
                add(file, site, data.available.get(file));
            }
        }
    }

    void forget(int file) {
        copies[file] = 0;
    }

    void add(int file, int site, double time) {
        if (copies[file] == sites[file].length) {
            sites[file] = Arrays.copyOf(sites[file], 2 * copies[file]);
            times[file] = Arrays.copyOf(times[file], 2 * copies[file]);
        }
        sites[file][copies[file]] = site;
        times[file][copies[file]++] = time;
    }

    /** When the last of the task's inputs can be on the node, if none leaves before {@code from}. */
    double arrival(int task, int node, double from, boolean commit) {
        Arrays.fill(booked, 0);
        double last = from;
        for (int file : data.inputs[task]) {
            last = Math.max(last, fetch(file, node, data.prefetches ? from : last, commit, !data.prefetches));
        }
        return last;
    }

    /** Sends the file to the node ahead of need. */
    void replicate(int file, int node) {
        Arrays.fill(booked, 0);
        fetch(file, node, 0, true, true);
    }

    private double fetch(int file, int node, double from, boolean commit, boolean remember) {
        double best = Double.POSITIVE_INFINITY;
        double bestSeconds = 0;
        int bestLink = -1;
        for (int copy = 0; copy < copies[file]; copy++) {
            int site = sites[file][copy];
            if (site == node) {
                return times[file][copy];
            }
            double seconds = data.seconds(file, site, node);
            int link = seconds > 0 ? data.link(site, node) : -1;
            double start = Math.max(from, times[file][copy]);
            if (link >= 0) {
                Timeline line = line(link);
                start = line.earliest(Math.max(start, booked[link]), seconds, LINE);
            }
            if (start + seconds < best) {
                best = start + seconds;
                bestSeconds = seconds;
                bestLink = link;
            }
        }
        if (bestLink >= 0) {
            booked[bestLink] = best;
            if (commit) {
                line(bestLink).take(Math.max(0, best - bestSeconds), best, LINE);
            }
        }
        // Where nothing is shared and all is prefetched, each node fetches from the first holders and copies add
        // nothing.
        if (commit && (remember || bestLink >= 0)) {
            add(file, node, best);
        }
        return best;
    }

    private Timeline line(int link) {
        while (links.size() <= link) {
            links.add(new Timeline(LINE));
            booked = Arrays.copyOf(booked, links.size());
        }
        return links.get(link);
    }
}
