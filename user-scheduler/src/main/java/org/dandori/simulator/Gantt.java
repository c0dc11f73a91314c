package org.dandori.simulator;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Printable;

/** Draws runs on nodes over time, as SVG without scripts. Its size is bounded however many runs there are. */
public final class Gantt {
    private static final int LEFT = 130;
    private static final int WIDTH = 1000;
    private static final int TOP = 24;
    private static final int MOST_LANES = 600;
    private static final int MOST_BARS = 30_000;
    private static final int MOST_IN_LEGEND = 24;
    private static final List<String> COLOURS = List.of(
            "#3b6ea5", "#e08a2e", "#4c9a5f", "#8d6bb1", "#3fa3a3", "#b5a02f", "#c76fa0", "#8a6a52", "#7fa8d6",
            "#9bbf63");
    private static final String WASTED = "#c9392f";

    private final List<Span> spans;
    private final List<String> nodes;
    private final double end;
    private final Function<Span, String> subject;
    private final Map<String, String> colours = new LinkedHashMap<>();

    /** @param nodes the rows, from the top; times count from 0 */
    public Gantt(List<Span> spans, List<String> nodes) {
        this.spans =
                spans.stream().sorted(Comparator.comparingDouble(Span::start)).toList();
        this.nodes = nodes;
        end = Math.max(1e-3, spans.stream().mapToDouble(Span::finish).max().orElse(0));
        subject = spans.stream().map(Span::job).distinct().count() > 1 ? Span::job : Span::kind;
        for (Span span : this.spans) {
            colours.putIfAbsent(subject.apply(span), COLOURS.get(colours.size() % COLOURS.size()));
        }
    }

    /** A whole page: the title, some paragraphs of plain text, the chart and its legend. */
    public String html(String title, List<String> paragraphs) {
        StringBuilder page = new StringBuilder("<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n<title>")
                .append(escape(title))
                .append(
                        "</title>\n<style>body{font:14px sans-serif;margin:2em;color:#222}svg{max-width:100%;height:auto}")
                .append("i{display:inline-block;width:.8em;height:.8em;margin:0 .3em 0 1em}</style>\n<h1>")
                .append(escape(title))
                .append("</h1>\n");
        paragraphs.forEach(text -> page.append("<p>").append(escape(text)).append("</p>\n"));
        page.append(svg()).append("<p>");
        colours.entrySet().stream()
                .limit(MOST_IN_LEGEND)
                .forEach(entry -> page.append(key(entry.getValue(), entry.getKey())));
        if (spans.stream().anyMatch(Gantt::wasted)) {
            page.append(key(WASTED, "failed or lost"));
        }
        if (spans.stream().anyMatch(span -> span.computing() > span.start())) {
            page.append(key("#ccc", "waiting for inputs"));
        }
        return page.append("</p>\n</html>\n").toString();
    }

    private static String key(String colour, String text) {
        return "<i style=\"background:" + colour + "\"></i>" + escape(text.isEmpty() ? "tasks" : text) + "\n";
    }

    public String svg() {
        Map<String, List<List<Span>>> rows = rows();
        int lanes = rows.values().stream().mapToInt(List::size).sum();
        double lane = Math.max(3, Math.min(20, 700.0 / Math.max(1, lanes)));
        // Runs narrower than this are drawn together with their neighbours.
        double finest = spans.size() <= MOST_BARS ? 0 : Math.max(1, (double) lanes * WIDTH / MOST_BARS);
        StringBuilder body = new StringBuilder();
        double y = TOP;
        double labelled = 0;
        for (Map.Entry<String, List<List<Span>>> row : rows.entrySet()) {
            double middle = y + lane * row.getValue().size() / 2 + 4;
            if (middle - labelled >= 12) {
                body.append(text(LEFT - 8, middle, "end", Printable.shorten(row.getKey(), 18)));
                labelled = middle;
            }
            for (List<Span> runs : row.getValue()) {
                drawLane(runs, y, lane - 1, finest, body);
                y += lane;
            }
            y += lane / 5;
        }
        if (rows.size() < nodes.size()) {
            y += 16;
            body.append(text(LEFT, y, "start", (nodes.size() - rows.size()) + " more nodes are not shown"));
        }
        return String.format(
                Locale.ROOT,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%1$d\" height=\"%2$.0f\""
                        + " viewBox=\"0 0 %1$d %2$.0f\" font-family=\"sans-serif\" font-size=\"11\">%n%3$s%4$s</svg>%n",
                LEFT + WIDTH + 40,
                y + 8,
                axis(y),
                body);
    }

    /** Each node's runs, in as many lanes as ran at once. */
    private Map<String, List<List<Span>>> rows() {
        Map<String, List<Span>> byNode = spans.stream().collect(Collectors.groupingBy(Span::node));
        Map<String, List<List<Span>>> rows = new LinkedHashMap<>();
        int total = 0;
        for (Iterator<String> each = nodes.iterator(); each.hasNext() && total < MOST_LANES; ) {
            String node = each.next();
            List<List<Span>> lanes = new ArrayList<>(List.of(new ArrayList<>()));
            for (Span span : byNode.getOrDefault(node, List.of())) {
                Optional<List<Span>> free = lanes.stream()
                        .filter(runs ->
                                runs.isEmpty() || runs.get(runs.size() - 1).finish() <= span.start())
                        .findFirst();
                free.ifPresentOrElse(runs -> runs.add(span), () -> lanes.add(new ArrayList<>(List.of(span))));
            }
            rows.put(node, lanes);
            total += lanes.size();
        }
        return rows;
    }

    private void drawLane(List<Span> runs, double y, double height, double finest, StringBuilder out) {
        for (int first = 0, last = 0; first < runs.size(); first = ++last) {
            Span span = runs.get(first);
            while (last + 1 < runs.size() && x(runs.get(last + 1).finish()) - x(span.start()) < finest) {
                last++;
            }
            double finish = runs.get(last).finish();
            String tip = (last > first ? (last - first + 1) + " runs from " : "") + span.job() + "/" + span.task()
                    + " on " + span.node() + ": " + Durations.format(span.start()) + " to " + Durations.format(finish)
                    + ", " + span.outcome().name().toLowerCase(Locale.ROOT);
            if (span.computing() > span.start()) {
                out.append(bar(span.start(), span.computing(), y, height, "#ccc", tip));
            }
            String colour = wasted(span) ? WASTED : colours.getOrDefault(subject.apply(span), WASTED);
            out.append(bar(span.computing(), finish, y, height, colour, tip));
        }
    }

    private static boolean wasted(Span span) {
        return span.outcome() == Span.Outcome.LOST || span.outcome() == Span.Outcome.FAILED;
    }

    private String bar(double from, double to, double y, double height, String colour, String tip) {
        double width = x(to) - x(from);
        return String.format(
                Locale.ROOT,
                "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"><title>%s</title></rect>%n",
                x(from),
                y,
                width > 3 ? width - 0.7 : Math.max(0.5, width),
                height,
                colour,
                escape(tip));
    }

    private String axis(double bottom) {
        double unit = end > 4 * 86_400 ? 86_400 : end > 4 * 3600 ? 3600 : end > 600 ? 60 : 1;
        double power = unit * Math.pow(10, Math.floor(Math.log10(end / unit / 5)));
        double step = power * (end / power > 25 ? 5 : end / power > 10 ? 2 : 1);
        StringBuilder out = new StringBuilder();
        for (int tick = 0; tick * step <= end; tick++) {
            out.append(String.format(
                            Locale.ROOT,
                            "<path d=\"M%.1f %dV%.0f\" stroke=\"#ddd\"/>",
                            x(tick * step),
                            TOP - 6,
                            bottom))
                    .append(text(x(tick * step), TOP - 10, "middle", Durations.format(tick * step)));
        }
        return out.toString();
    }

    private double x(double time) {
        return LEFT + time / end * WIDTH;
    }

    private static String text(double x, double y, String anchor, String text) {
        return String.format(
                Locale.ROOT, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>%n", x, y, anchor, escape(text));
    }

    private static String escape(String text) {
        return Printable.line(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
