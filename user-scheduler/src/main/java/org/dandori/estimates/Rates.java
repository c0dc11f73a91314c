package org.dandori.estimates;

import java.util.Map;

/**
 * By what factors finished tasks differed from their estimates.
 *
 * @param nodes how much slower than its speed says each node has been, for tasks of any kind
 */
record Rates(Map<String, Kind> kinds, Map<String, Double> nodes) {
    static final Rates NONE = new Rates(Map.of(), Map.of());

    /** A model of GPU that a kind has never run on is taken for a little faster, or it might never be tried. */
    private static final double UNTRIED_MODEL = 0.85;

    /** @param nodes what each node adds for this kind, beyond what it adds for all */
    record Kind(double factor, Map<String, Double> nodes) {}

    double ofKind(String kind, double unknown) {
        Kind known = kinds.get(kind);
        return known == null ? unknown : known.factor();
    }

    double ofNode(String kind, String node) {
        Double general = nodes.get(node);
        if (general == null) {
            return LearningKeys.isModel(node) && kinds.containsKey(kind) ? UNTRIED_MODEL : 1;
        }
        Kind known = kinds.get(kind);
        Double particular = known == null ? null : known.nodes().get(node);
        if (known != null && particular == null && LearningKeys.isModel(node)) {
            return general * UNTRIED_MODEL;
        }
        return particular == null ? general : general * particular;
    }
}
