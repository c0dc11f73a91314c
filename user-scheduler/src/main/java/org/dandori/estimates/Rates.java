package org.dandori.estimates;

import java.util.Map;

/**
 * By what factors finished tasks differed from their estimates.
 *
 * @param nodes how much slower than its speed says each node has been, for tasks of any kind
 */
record Rates(Map<String, Kind> kinds, Map<String, Double> nodes) {
    static final Rates NONE = new Rates(Map.of(), Map.of());

    /** @param nodes what each node adds for this kind, beyond what it adds for all */
    record Kind(double factor, Map<String, Double> nodes) {}

    double ofKind(String kind, double unknown) {
        Kind known = kinds.get(kind);
        return known == null ? unknown : known.factor();
    }

    double ofNode(String kind, String node) {
        Double general = nodes.get(node);
        if (general == null) {
            return 1;
        }
        Kind known = kinds.get(kind);
        Double particular = known == null ? null : known.nodes().get(node);
        return particular == null ? general : general * particular;
    }
}
